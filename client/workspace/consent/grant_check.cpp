#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "client/installer/merge/merge.hpp"
#include "client/workspace/consent/consent_store.hpp"
#include "client/workspace/consent/grant.hpp"
#include "client/workspace/personal_layer.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"
#include "support/files/blob.hpp"
#include "support/files/stamp.hpp"
#include "support/limits.hpp"
#include "support/process/checkout.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// File times advance in ticks, so a file this fresh could change again and keep its time.
constexpr std::chrono::milliseconds freshTime{20};

/// Compares a grant with the disk.
class GrantCheck {
 public:
  GrantCheck(const Grant& grant, const Path& root, const Environment& environment)
      : grant_(grant), root_(root), environment_(environment) {}

  /// Looks at names alone. Returns a path that is amiss, or "".
  std::string survey() {
    for (const std::string& place : grant_.places) {
      const FileKind kind = statusOfTarget(root_ / place).kind;
      const std::size_t before = present_.size();
      if (kind == FileKind::Missing && &place != &grant_.places.front()) {
        watched_ += place + "\n";
        continue;
      }
      visit(place, kind);
      if (std::string lack = findLack(place, before); !lack.empty()) {
        return lack;
      }
    }
    if (const auto git = extras_.empty() ? std::nullopt : gitFoldersOf(root_)) {
      watched_ += (git->own / "index").string() + "\n";
    }
    return {};
  }

  /// One on each line: the paths whose statuses say that the result still holds.
  const std::string& watched() const { return watched_; }

  /// Reads what `survey` found. Returns a path that is amiss, or "".
  std::string compare() const {
    for (const auto* file : present_) {
      if (file->second.digest && !holds(root_ / file->first, *file->second.digest)) {
        return file->first;
      }
    }
    // What a hook or its user left there is theirs, but what git tracks can have come from anyone.
    for (const std::string& place : grant_.places) {
      if (std::ranges::none_of(extras_,
                               [&](const std::string& path) { return path.starts_with(place + "/"); })) {
        continue;
      }
      const Path real = realPath(root_ / place);
      for (const auto& tracked : trackedFiles(real, environment_)) {
        std::string path = place + "/" + tracked.first.relativeTo(real).string();
        if (!grant_.files.contains(path) && statusOf(tracked.first).exists()) {
          return path;
        }
      }
    }
    return {};
  }

 private:
  /// A checkout may have changed its line endings.
  static bool holds(const Path& path, const Digest& digest) {
    const TreeFile file{Blob(readFile(path, limits::fileBytes.value))};
    return file.content.digest() == digest || withLineEndings(file, "\n").content.digest() == digest ||
           withLineEndings(file, "\r\n").content.digest() == digest;
  }

  void visit(const std::string& path, FileKind kind) {
    if (const auto file = grant_.files.find(path); file != grant_.files.end() && kind == FileKind::File) {
      present_.push_back(&*file);
      watched_ += path + "\n";
      return;
    }
    const auto inner = grant_.files.lower_bound(path + "/");
    if (kind == FileKind::Folder && inner != grant_.files.end() && inner->first.starts_with(path + "/")) {
      watched_ += path + "\n";
      for (const FolderEntry& entry : listFolder(root_ / path)) {
        visit(path + "/" + entry.name, entry.kind);
      }
    } else {
      extras_.push_back(path);
    }
  }

  std::string findLack(const std::string& place, std::size_t first) {
    std::sort(present_.begin() + static_cast<std::ptrdiff_t>(first), present_.end());
    for (auto file = grant_.files.lower_bound(place);
         file != grant_.files.end() && file->first.starts_with(place); ++file) {
      const bool isInPlace = file->first.size() == place.size() || file->first[place.size()] == '/';
      if (isInPlace &&
          !std::binary_search(present_.begin() + static_cast<std::ptrdiff_t>(first), present_.end(),
                              &*file) &&
          (!file->second.isOptional || statusOf(root_ / file->first).exists())) {
        return file->first;
      }
    }
    return {};
  }

  const Grant& grant_;
  const Path& root_;
  const Environment& environment_;
  std::vector<const std::pair<const std::string, Grant::GrantedFile>*> present_;
  std::vector<std::string> extras_;
  std::string watched_;
};

/// Returns a path that is amiss, or "". If none is, it notes that in `seenFile`, whose loss costs only time.
std::string findAmiss(const Path& grantFile, const Path& root, const Path& seenFile,
                      const Environment& environment) {
  const std::int64_t settled =
      (std::chrono::system_clock::now().time_since_epoch() - freshTime) / std::chrono::nanoseconds(1);
  const Grant grant = parseGrant(readFile(grantFile), grantFile);
  GrantCheck check(grant, root, environment);
  std::string amiss = check.survey();
  const Stamp stamp = stampOfPaths(root, check.watched());
  amiss = amiss.empty() ? check.compare() : amiss;
  try {
    if (amiss.empty() && stamp.newest < settled) {
      replaceFile(seenFile,
                  fmt::format("{} {}\n{}", grantFile.fileName(), stamp.digest.hex(), check.watched()));
    }
  } catch (const Error&) {
    return amiss;  // An agent may run its hooks where they cannot write.
  }
  return amiss;
}

/// This runs before every hook, so it lists no folder and reads no file.
bool isAsSeen(std::string_view seen, const std::string& grantName, const Path& root) {
  const std::size_t end = seen.find('\n');
  return seen.starts_with(grantName) && end != std::string_view::npos &&
         seen.substr(0, end).ends_with(stampOfPaths(root, seen.substr(end + 1)).digest.hex());
}

/// The entry that calls the launcher may be the team's, and so stays where it is.
void requireOn(const SwitchesByPlugin& switches, const Grant& grant, const std::string& name) {
  const auto own = switches.find(grant.origin.id);
  const std::string part = grant.commands.at(name).isHook ? "hooks/all" : name;
  if (own != switches.end() && own->second.isOn(part, PersonalSwitches::all) == false &&
      std::ranges::none_of(own->second.choices, [&](const auto& choice) {
        return (choice.first == part || choice.first == PersonalSwitches::all) &&
               std::ranges::any_of(choice.second, [](const auto& each) { return each.second; });
      })) {
    throw TurnedOff(ExitCode::Refused, "you have turned it off",
                    fmt::format("`skills enable --local {}` turns it on", shellQuote(grant.origin.id)));
  }
}

void requireAllowed(Session& session, const Grant& grant, bool isHook) {
  if (const std::string file = isHook ? session.policy().barsHooks() : session.policy().barsServers();
      !file.empty()) {
    throw Error(ExitCode::Refused,
                fmt::format("{} sets {} to false", file, isHook ? "allowHooks" : "allowServers"),
                "ask whoever keeps that policy");
  }
  requirePermitted(grant.origin, session.policy(), session.environment);
  if (const auto reason = knownRevocation(grant.origin, session.environment)) {
    throw Error(ExitCode::Refused,
                fmt::format("{} {} is revoked: {}", grant.origin.id, grant.origin.pin.version, *reason),
                "move to another version with `skills update`");
  }
}

}  // namespace

Grant requireGrant(Session& session, const Scope& scope, const std::string& site, const std::string& name) {
  const Environment& environment = session.environment;
  const ConsentStore store(scope, environment);
  const Path folder = store.grantsFolder(site);
  const Path seenFile = folder.parent().parent() / "seen" / Digest::of((scope.root / site).string()).hex();
  const std::string seen = readFileIfExists(seenFile).value_or("");
  std::vector<FolderEntry> entries = listFolder(folder);
  std::ranges::stable_partition(entries,
                                [&](const FolderEntry& entry) { return seen.starts_with(entry.name); });
  const std::string current = readFileIfExists(store.currentGrantsFile(scope.root / site)).value_or("");
  std::ranges::stable_partition(
      entries, [&](const FolderEntry& entry) { return current.find(entry.name) != std::string::npos; });

  const char* flag = scope.isGlobal() ? " -g" : "";
  Error refusal(ExitCode::Refused, "you have not agreed to it",
                fmt::format("`skills install{}` shows what it runs, and asks", flag));
  bool isBarred = false;
  const SwitchesByPlugin switches = PersonalLayerFiles(scope).readSwitches();
  for (const FolderEntry& entry : entries) {
    if (entry.kind != FileKind::File || !Digest::parse(entry.name)) {
      continue;
    }
    const std::string text = readFile(folder / entry.name);
    Grant grant = parseGrant(std::string_view(text).substr(0, text.find('\n')), folder / entry.name);
    const auto command = grant.commands.find(name);
    if (command == grant.commands.end() || !statusOf(store.fileOf(command->second.content)).exists()) {
      continue;
    }
    requireOn(switches, grant, name);
    const std::string amiss = isAsSeen(seen, entry.name, scope.root)
                                  ? ""
                                  : findAmiss(folder / entry.name, scope.root, seenFile, environment);
    if (!amiss.empty()) {
      if (!isBarred) {
        refusal = Error(ExitCode::Refused, fmt::format("{} is not as you agreed to it", amiss),
                        fmt::format("after a pull, run `skills install{0}`; to agree to what `skills "
                                    "diff{0}` shows, run `skills {1}{0}`",
                                    flag, commandAgreeingTo(grant, name)));
      }
      continue;
    }
    try {
      requireAllowed(session, grant, command->second.isHook);
    } catch (const Error& error) {
      refusal = error;
      isBarred = true;
      continue;
    }
    return grant;
  }
  throw refusal;
}

}  // namespace skills
