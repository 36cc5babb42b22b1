#include "client/follow/git_hooks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "client/parts/hooks/launcher_entries.hpp"
#include "support/collections.hpp"
#include "support/digest.hpp"
#include "support/error.hpp"
#include "support/files/files.hpp"
#include "support/process/checkout.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// The last fires on every change of the files, also for `reset` and `stash`, and no hook manager takes it.
constexpr std::array<std::string_view, 5> gitEvents{"post-checkout", "post-merge", "post-rewrite",
                                                    "post-commit", "post-index-change"};
constexpr std::string_view catchUpWords = "install --auto";

/// A failing `post-checkout` would fail the switch.
std::string gitHookLine(std::string_view event) {
  return fmt::format("{}({}) </dev/null || true", event == gitEvents.back() ? R"([ "$1" != 1 ] || )" : "",
                     lineCallingUs(fmt::format("{} --caller {}", catchUpWords, gitCaller)));
}

std::string sectionOf(std::string_view event) {
  return fmt::format("hook.skills-{}", event);
}

/// Git 2.54 added hooks in its config. They run beside any manager's, and in every worktree.
bool hasConfigHooks(const GitFolders& git, const Environment& environment) {
  const std::string text =
      replaceAll(askGit(git.top, environment, {"--version"}).value_or(""), "git version ", "");
  const auto numbers =
      mapped(split(text, '.'), [](std::string_view each) { return parseUnsigned(each).value_or(0); });
  return numbers >= std::vector<std::uint64_t>{2, 54};
}

Path hooksFolderOf(const GitFolders& git, const Environment& environment) {
  const auto answer = askGit(git.top, environment, {"rev-parse", "--git-path", "hooks"});
  if (!answer) {
    throw Error(ExitCode::Failed, "git cannot say where the hooks of this repository are",
                "check that `git status` works here");
  }
  return realPath(git.top / trim(*answer));
}

/// Husky owns the hooks in `.husky/_`, each of which runs its namesake one folder up.
Path hookFileOf(const Path& folder, std::string_view event) {
  const bool isHuskys =
      folder.fileName() == "_" && statusOf(folder / "h").exists() && event != gitEvents.back();
  return (isHuskys ? folder.parent() : folder) / event;
}

bool callsUs(const Path& file) {
  return kindIfReachable(file) == FileKind::File && readFile(file).find(catchUpWords) != std::string::npos;
}

void excludeHookFiles(const GitFolders& git, const std::vector<std::string>& patterns) {
  const std::string before = readFileIfExists(git.excludeFile()).value_or("");
  if (const std::string after = IgnoreBlock{"the hooks of `skills follow`"}.write(before, patterns);
      after != before) {
    replaceFile(realPath(git.excludeFile()), after);
  }
}

void addConfigHooks(const GitFolders& git, const Environment& environment) {
  for (const std::string_view event : gitEvents) {
    // Git appends its arguments to the command.
    const std::string command = fmt::format("sh -c {} skills", shellQuote(gitHookLine(event)));
    if (!askGit(git.top, environment, {"config", "--local", sectionOf(event) + ".command", command}) ||
        !askGit(git.top, environment,
                {"config", "--local", sectionOf(event) + ".event", std::string(event)})) {
      throw Error(ExitCode::Failed, "git cannot change " + environment.display(git.common / "config"),
                  "check that you may write there");
    }
  }
}

}  // namespace

GitCoverage addGitHooks(const GitFolders& git, const Environment& environment, CloneRecord& record) {
  if (hasConfigHooks(git, environment)) {
    addConfigHooks(git, environment);
    return {environment.display(git.common / "config")};
  }
  const Path folder = hooksFolderOf(git, environment);
  // Any other folder serves other repositories too.
  const bool isClones = isWithin(folder, git.common) || isWithin(folder, git.top);
  GitCoverage coverage{.place = environment.display(hookFileOf(folder, gitEvents.front()).parent()),
                       .line = gitHookLine(gitEvents.front())};
  for (const std::string_view event : gitEvents) {
    const Path file = hookFileOf(folder, event);
    if (isClones && !statusOf(file).exists()) {
      const std::string text = fmt::format(
          "#!/bin/sh\n# `skills follow` wrote this for you alone, and `skills follow --off` removes "
          "it.\n{}\n",
          gitHookLine(event));
      replaceFile(file, text, Durability::Unsynced, 0777);
      record.hookFiles[file.relativeTo(git.common).string()] = Digest::of(text).hex();
    } else if (!callsUs(file)) {
      coverage.taken.emplace_back(event);
    }
  }
  coverage.coversChanges = coverage.taken.empty() || coverage.taken.back() != gitEvents.back();

  std::vector<std::string> patterns;
  for (const auto& each : record.hookFiles) {
    if (const Path file = (git.common / each.first).normal();
        isWithin(file, git.top) && !isWithin(file, git.common)) {
      patterns.push_back(ignorePatternOf(file, git.top));
    }
  }
  excludeHookFiles(git, patterns);
  return coverage;
}

std::vector<Path> removeGitHooks(const GitFolders& git, const Environment& environment,
                                 const CloneRecord& record) {
  for (const std::string_view event : gitEvents) {
    askGit(git.top, environment, {"config", "--local", "--remove-section", sectionOf(event)});
  }
  std::vector<Path> edited;
  for (const auto& [path, digest] : record.hookFiles) {
    // Lefthook and pre-commit rename a hook that is in their way.
    for (const char* ending : {"", ".old", ".legacy"}) {
      const Path file = (git.common / (path + ending)).normal();
      if (callsUs(file) && Digest::of(readFile(file)).hex() == digest) {
        removeTree(file);
      } else if (callsUs(file)) {
        edited.push_back(file);
      }
    }
  }
  excludeHookFiles(git, {});
  return edited;
}

bool gitCallsUs(const GitFolders& git, const Environment& environment) {
  const Path folder = hooksFolderOf(git, environment);
  return askGit(git.top, environment, {"config", "--get", sectionOf(gitEvents.front()) + ".command"}) ||
         std::ranges::any_of(gitEvents,
                             [&](std::string_view event) { return callsUs(hookFileOf(folder, event)); });
}

}  // namespace skills
