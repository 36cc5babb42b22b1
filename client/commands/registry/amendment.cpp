#include "client/commands/registry/amendment.hpp"

#include <fmt/format.h>

#include "registry-schema/version.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// A pre-release is in a range if its release is, since a recall must miss nothing.
std::vector<std::string> versionsNamed(const Amendment& amendment, const PluginDocument& document) {
  if (Version::parse(amendment.versions)) {
    return {amendment.versions};
  }
  const VersionRange range = VersionRange::require(amendment.versions);
  std::vector<std::string> versions;
  for (const PublishedVersion& release : document.versions) {
    Version version = Version::parse(release.version).value_or(Version());
    const bool matches = range.matches(version);
    version.preRelease.clear();
    if (matches || range.matches(version)) {
      versions.push_back(release.version);
    }
  }
  if (versions.empty()) {
    throw Error(ExitCode::Refused,
                fmt::format("{} has no version in {}", amendment.name, printableLine(amendment.versions)),
                "it has " + shorten(join(mapped(document.versions, &PublishedVersion::version), ", "), 200));
  }
  return versions;
}

}  // namespace

Amendment parseAmendment(const std::string& action, const std::string& word, const Arguments& arguments) {
  const std::size_t at = word.find('@');
  const bool hasVersions = at != std::string::npos;
  Amendment amendment{action, word.substr(0, at), hasVersions ? word.substr(at + 1) : "",
                      printableLine(arguments.value("reason").value_or("")),
                      arguments.value("successor").value_or("")};
  if (action.ends_with("deprecate") && hasVersions) {
    throw Error(ExitCode::Usage, "a plugin is deprecated as a whole", "leave out the version, or yank it");
  }
  if (amendment.name.empty() ||
      (hasVersions ? amendment.versions.empty() || !VersionRange::parse(amendment.versions)
                   : action.ends_with("yank"))) {
    throw Error(ExitCode::Usage,
                fmt::format("`{}` does not name one version of a plugin, or a range", printableLine(word)),
                "write it as NAME@VERSION, such as pdf@1.2.0 or 'pdf@<2'");
  }
  if ((action == "revoke" || action == "deprecate") && amendment.reason.empty()) {
    throw Error(ExitCode::Usage, "the reason is empty",
                "say in --reason what users who installed it should know");
  }
  return amendment;
}

std::vector<std::string> applyAmendment(const Amendment& amendment, Publisher& publisher) {
  const std::string& name = amendment.name;
  const bool isUndone = amendment.action.starts_with("un");
  const auto line = [&](const std::string& subject, bool isChanged, std::string_view state) {
    return fmt::format("{} is {} {}{}", subject, isChanged ? "now" : "already", isUndone ? "not " : "",
                       state);
  };
  if (amendment.action.ends_with("deprecate")) {
    const Deprecation deprecation{amendment.reason, amendment.successor};
    return {line(name, publisher.setDeprecated(name, isUndone ? std::nullopt : std::optional(deprecation)),
                 "deprecated")};
  }
  return mapped(versionsNamed(amendment, publisher.require(name)), [&](const std::string& version) {
    return amendment.action == "revoke"
               ? line(name + " " + version, publisher.revoke(name, version, amendment.reason), "revoked")
               : line(name + " " + version, publisher.setYanked(name, version, !isUndone), "yanked");
  });
}

}  // namespace skills
