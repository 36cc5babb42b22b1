// One version must mean one set of files: agents update a plugin only when its version changes.

#include <fmt/format.h>

#include <algorithm>

#include "client/audit/plugins/plugin_subject.hpp"
#include "registry-schema/plugins/foreign_plugins.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/process/checkout.hpp"
#include "support/text/text.hpp"

namespace skills::audit {
namespace {

/// Empty if there is none, or the text cannot be read. Other checks report that.
std::string versionIn(std::string_view manifest) {
  try {
    const JsonOrigin origin;
    const Json document = parseEditedJson(manifest, origin);
    return JsonReader(document, origin).stringOr("version");
  } catch (const Error&) {
    return {};
  }
}

void compareManifests(const PluginSubject& subject) {
  std::vector<std::string_view> places = pluginManifestPlaces();
  addOnce(places, geminiManifestPath);
  for (const std::string_view place : places) {
    const std::string version = subject.hasFile(place) ? versionIn(subject.read(place)) : "";
    if (!version.empty() && trim(version) != subject.plugin.manifest.version) {
      subject.report("H5", FindingLevel::Warning,
                     fmt::format("{}: has the version {}, but the plugin's is {}; give both the same", place,
                                 version, subject.plugin.manifest.version));
    }
  }
}

/// The plugin's folder in its git repository.
class PluginHistory {
 public:
  explicit PluginHistory(const PluginSubject& subject)
      : subject_(subject), environment_(subject.environment) {
    environment_.variables["GIT_NO_LAZY_FETCH"] = "1";
  }

  std::optional<std::string> ask(const std::vector<std::string>& arguments) const {
    return askGit(subject_.audit.folder, environment_, arguments);
  }

  /// The tag of the plugin's present version, or "".
  std::string findTag() const {
    const PluginManifest& manifest = subject_.plugin.manifest;
    const std::string listed = ask({"tag", "--list"}).value_or("");
    const std::vector<std::string_view> tags = splitLines(listed);
    if (std::string own = manifest.name + "--v" + manifest.version; contains(tags, own)) {
      return own;
    }
    for (const std::string& tag : {"v" + manifest.version, manifest.version}) {
      if (contains(tags, tag) && isAboutThePlugin(tag)) {
        return tag;
      }
    }
    return {};
  }

  /// From the plugin's folder, with uncommitted changes. Absent if git cannot tell.
  std::optional<std::vector<std::string>> changesSince(const std::string& tag) const {
    std::vector<std::string> arguments;
    // A filter is a program that the audited folder's own settings can name.
    for (const std::string& key : askForList({"config", "-z", "--name-only", "--get-regexp", "^filter[.]"})) {
      if (contains(key, '=')) {
        return std::nullopt;
      }
      append(arguments, std::vector<std::string>{"-c", key + "="});
    }
    // Unlike `git diff`, this never writes the index.
    append(arguments, std::vector<std::string>{"diff-index", "-z", "--numstat", "--relative",
                                               "--ignore-submodules=dirty", "refs/tags/" + tag, "--", "."});
    const auto rows = ask(arguments);
    if (!rows) {
      return std::nullopt;
    }
    std::vector<std::string> files = askForList({"ls-files", "-z", "--others", "--exclude-standard"});
    for (const std::string_view row : split(*rows, '\0')) {
      files.emplace_back(row.substr(row.rfind('\t') + 1));
    }
    std::erase_if(files, [&](const std::string& file) { return !reachesUsers(file); });
    std::ranges::sort(files);
    return files;
  }

 private:
  std::vector<std::string> askForList(const std::vector<std::string>& arguments) const {
    return askGitForList(subject_.audit.folder, environment_, arguments);
  }

  /// In a larger repository, a plain tag may be about something else.
  bool isAboutThePlugin(const std::string& tag) const {
    return statusOf(subject_.audit.folder / ".git").exists() ||
           std::ranges::any_of(pluginManifestPlaces(), [&](std::string_view place) {
             const auto then = subject_.hasFile(place)
                                   ? ask({"cat-file", "blob", fmt::format("refs/tags/{}:./{}", tag, place)})
                                   : std::nullopt;
             return then && versionIn(*then) == subject_.plugin.manifest.version;
           });
  }

  bool reachesUsers(const std::string& file) const {
    const auto path = RelativePath::parse(file);
    const auto holdsIt = [&](const RelativePath& skill) { return path->isWithin(skill); };
    return path && !path->empty() && !file.starts_with(".github/") &&
           !contains(marketplaceManifestPlaces(), file) &&
           (!subject_.plugin.onlyListedSkills ||
            std::ranges::any_of(subject_.plugin.manifest.skills, holdsIt));
  }

  const PluginSubject& subject_;
  Environment environment_;
};

void compareWithTag(const PluginSubject& subject) {
  const PluginHistory history(subject);
  const auto isShallow = history.ask({"rev-parse", "--is-shallow-repository"});
  if (!isShallow) {
    if (statusOf(subject.audit.folder / ".git").exists()) {
      subject.report("H5", FindingLevel::Skip, "git is absent or cannot read the repository's tags");
    }
    return;
  }
  const std::string tag = history.findTag();
  if (tag.empty()) {
    if (trim(*isShallow) == "true") {
      subject.report("H5", FindingLevel::Skip,
                     "a shallow clone may lack this version's tag; `git fetch --unshallow --tags` brings it");
    }
    return;
  }
  const auto changes = history.changesSince(tag);
  if (!changes) {
    subject.report("H5", FindingLevel::Skip, "git could not compare the plugin with the tag " + tag);
  } else if (!changes->empty()) {
    const std::string_view* manifest =
        findIf(pluginManifestPlaces(), [&](std::string_view place) { return subject.hasFile(place); });
    subject.report("H5", FindingLevel::Warning,
                   fmt::format("{} {} changed since the tag {}, and the version is still {}: {}; raise it",
                               manifest == nullptr ? "" : *manifest, countOf(changes->size(), "file"), tag,
                               subject.plugin.manifest.version, foldedList(*changes, 5)));
  }
}

}  // namespace

void checkVersion(const PluginSubject& subject) {
  // A tree that is not on the disk is a release, whose version its publisher has settled.
  if (!subject.plugin.manifest.version.empty() && !subject.audit.folder.empty()) {
    compareManifests(subject);
    compareWithTag(subject);
  }
}

}  // namespace skills::audit
