#include "client/operations/supplier.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/operations/reading.hpp"
#include "client/operations/restore_checks.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

bool installs(const Family& family, const Digest& digest) {
  return std::ranges::any_of(family.skills, [&](const auto& skill) { return skill.digest == digest; }) ||
         std::ranges::any_of(family.prompts, [&](const auto& prompt) { return prompt.digest == digest; }) ||
         std::ranges::any_of(family.servers, [&](const auto& server) { return server.files == digest; });
}

Error differsFromPin(const Family& family, const Digest& digest) {
  const FamilySkill* skill = findIf(family.skills, [&](const auto& each) { return each.digest == digest; });
  const std::string what = skill == nullptr ? "a file" : "the skill " + skill->folder.text();
  return {ExitCode::Unverified, fmt::format("{} of {} does not match its locked digest", what, family.id),
          fmt::format(
              "{}; if that is meant, `skills update {}` pins it anew",
              isLocal(family.source) ? "the source has changed since" : "the lock or the source was altered",
              shellQuote(family.id))};
}

class Supplier {
 public:
  explicit Supplier(Change& change) : change_(change) {}

  std::optional<FileTree> operator()(const std::string& id, const Digest& digest) {
    const auto wanted = change_.wanted().find(id);
    const Family* installed = change_.workspace.find(id);
    if (change_.files.contains(digest)) {
      return change_.files.at(digest);
    }
    if (wanted != change_.wanted().end() && installs(wanted->second, digest)) {
      readWanted(wanted->second);
      if (!change_.files.contains(digest)) {
        throw differsFromPin(wanted->second, digest);
      }
    } else if (installed != nullptr && installs(*installed, digest) && !change_.dropped().contains(id) &&
               askedForBase_.insert(id).second) {
      try {
        change_.files.merge(readPinnedFiles(change_.workspace.session(), *installed));
      } catch (const Error&) {
        // With no earlier version to merge against, the installer keeps the user's copy safe by other means.
        return std::nullopt;
      }
    }
    return change_.files.contains(digest) ? std::optional(change_.files.at(digest)) : std::nullopt;
  }

 private:
  void readWanted(const Family& family) {
    fetchAhead();
    try {
      change_.files.merge(readPinnedFiles(change_.workspace.session(), family));
    } catch (const Error& error) {
      // An archive is also missing when it was revoked, or never signed, and that is the better answer.
      if (error.code() == ExitCode::Failed && family.trust == Trust::Signed) {
        checkWithRegistry(change_, family);
      }
      throw;
    }
  }

  /// A restore that lacks one registry plugin usually lacks them all, so they are fetched side by side.
  void fetchAhead() {
    if (std::exchange(fetchedAhead_, true)) {
      return;
    }
    std::vector<Release> releases;
    for (const auto& [id, family] : change_.wanted()) {
      if (family.trust == Trust::Signed) {
        releases.push_back(
            {.source = family.source, .name = family.name, .pin = family.pin, .trust = family.trust});
      }
    }
    if (releases.size() > 1) {
      change_.workspace.session().sources().prefetch(releases);
    }
  }

  Change& change_;
  std::set<std::string> askedForBase_;
  bool fetchedAhead_ = false;
};

}  // namespace

decltype(Request::supply) supplierFor(Change& change) {
  return Supplier(change);
}

}  // namespace skills
