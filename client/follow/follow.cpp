#include "client/follow/follow.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "client/agents/destinations.hpp"
#include "client/follow/catch_up.hpp"
#include "client/follow/start_hooks.hpp"
#include "client/workspace/consent/launcher.hpp"
#include "support/collections.hpp"
#include "support/files/files.hpp"

namespace skills {
namespace {

/// One agent's unreadable file does not hold up the others.
void forAgent(const std::string& key, const Path& file, Following& result,
              const std::function<void()>& work) {
  try {
    work();
    result.agents.emplace_back(key, file);
  } catch (const Error& error) {
    result.failures.push_back(error.within("cannot change the start hook of " + key));
  }
}

void addOwnEntry(const Agent& agent, const Setting& entry, MachineRecord& machine) {
  auto* known = findIf(machine.entries, [&](const auto& each) { return each.setting.file == entry.file; });
  if (known != nullptr && known->setting.value != entry.value) {
    removeStartEntry(known->setting, known->note);
  }
  const bool isThere = hasStartEntry(entry);
  const MachineRecord::StartEntry written{agent.key, entry, isThere ? "" : addStartEntry(entry)};
  if (known == nullptr) {
    machine.entries.push_back(written);
  } else if (!isThere) {
    *known = written;
  }
}

void addOwnEntries(MachineRecord& machine, const Environment& environment, Following& result) {
  const Scope home = globalScope(environment);
  for (const Agent& agent : agentTable()) {
    if (const auto entry = startEntryOf(agent, home, environment);
        entry && isAgentDetected(agent, home, environment)) {
      forAgent(agent.key, entry->file, result, [&] { addOwnEntry(agent, *entry, machine); });
    }
  }
  if (findLauncherFault(environment)) {
    result.failures.emplace_back(ExitCode::Refused,
                                 "the hooks do nothing while the `skills` on your PATH is not this program",
                                 "install it there");
  }
}

void removeUnneededEntries(MachineRecord& machine, Following& result) {
  // One that is not in its place may have moved, so it stays on the list.
  if (!machine.followsGlobal &&
      std::ranges::none_of(machine.clones, [](const auto& each) { return isReachable(each.gitFolder); })) {
    std::erase_if(machine.entries, [&](const MachineRecord::StartEntry& entry) {
      const std::size_t failures = result.failures.size();
      forAgent(entry.agent, entry.setting.file, result, [&] { removeStartEntry(entry.setting, entry.note); });
      return result.failures.size() == failures;
    });
  }
}

}  // namespace

Following followGlobal(bool isOn, const Environment& environment) {
  const FileLock lock = MachineRecord::lock(environment);
  MachineRecord machine = MachineRecord::read(environment);
  machine.followsGlobal = isOn;
  Following result;
  isOn ? addOwnEntries(machine, environment, result) : removeUnneededEntries(machine, result);
  machine.write(environment);
  return result;
}

GitFolders requireGitFolders(const Scope& project) {
  if (const auto git = gitFoldersOf(project)) {
    return *git;
  }
  throw Error(ExitCode::Usage, project.root.string() + " is in no git repository", "run `git init` there");
}

Following follow(const std::vector<Scope>& projects, const Environment& environment) {
  const GitFolders git = requireGitFolders(projects.front());
  const FileLock lock = MachineRecord::lock(environment);
  MachineRecord machine = MachineRecord::read(environment);
  CloneRecord clone = CloneRecord::read(git).value_or(CloneRecord());
  for (const Scope& project : projects) {
    addOnce(clone.projects, project.root.relativeTo(git.top).string());
  }
  Following result{addGitHooks(git, environment, clone)};
  clone.write(git);

  addOwnEntries(machine, environment, result);
  machine.remember(git);
  machine.write(environment);
  return result;
}

Following unfollow(const GitFolders& git, const Environment& environment) {
  const FileLock lock = MachineRecord::lock(environment);
  MachineRecord machine = MachineRecord::read(environment);
  const CloneRecord clone = CloneRecord::read(git).value_or(CloneRecord());
  Following result;
  for (const Path& file : removeGitHooks(git, environment, clone)) {
    result.warnings.push_back(environment.display(file) +
                              " was edited, so it stays; our line in it now does nothing");
  }
  CloneRecord::remove(git);
  forgetCatchUps(git);

  machine.forget(git);
  removeUnneededEntries(machine, result);
  machine.write(environment);
  return result;
}

Following shareFollowing(const Scope& project, const std::vector<std::string>& agents, bool isOn,
                         const Environment& environment) {
  Following result;
  for (const std::string& key : agents) {
    const auto entry = startEntryOf(requireAgent(key), project, environment);
    if (!entry && isOn) {
      result.warnings.push_back(fmt::format("{} takes no such entry from a project", requireAgent(key).name));
    } else if (entry && (isOn || isReachable(entry->file))) {
      forAgent(key, entry->file, result, [&] {
        if (!isWithin(realPath(entry->file), project.root)) {
          throw Error(ExitCode::Refused, environment.display(entry->file) + " leads outside the project",
                      "remove the link");
        }
        if (!isOn) {
          removeStartEntry(*entry, std::nullopt);
        } else if (!hasStartEntry(*entry)) {
          addStartEntry(*entry);
        }
      });
    }
  }
  return result;
}

}  // namespace skills
