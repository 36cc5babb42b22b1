#include "client/sources/version_tags.hpp"

#include <algorithm>

#include "support/collections.hpp"
#include "support/files/relative_path.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::string_view tagSeparators = "-_/@";

/// "kit" for "kit--", "kit-", "kit_", "kit/", "kit@" and "@scope/kit@", and "" for no prefix.
std::string_view packageOfTag(const VersionTag& tag) {
  std::string_view name = tag.prefix;
  name.remove_prefix(name.starts_with('@') ? name.find('/') + 1 : 0);
  return name.substr(0, name.find_last_not_of(tagSeparators) + 1);
}

using TagNames = std::vector<std::string>;

/// What tags may call the source's folder and each one above it, the nearest first.
std::vector<TagNames> packagesAround(const Source& source) {
  std::vector<TagNames> packages;
  for (RelativePath folder = RelativePath::require(source.subpath); !folder.empty();
       folder = folder.parent()) {
    packages.push_back({folder.text(), std::string(folder.fileName())});
  }
  return packages;
}

}  // namespace

std::vector<VersionTag> versionTagsOf(const std::map<std::string, std::string>& tags) {
  std::vector<VersionTag> found;
  for (const auto& [name, commit] : tags) {
    for (std::size_t start = 0; start < name.size(); ++start) {
      const bool startsWord = start == 0 || contains(tagSeparators, name[start - 1]);
      if (const auto version = startsWord ? Version::parse(name.substr(start)) : std::nullopt) {
        found.push_back({name, commit, *version, name.substr(0, start)});
        break;
      }
    }
  }
  std::ranges::stable_sort(found, std::greater<>(), &VersionTag::version);
  return found;
}

std::vector<VersionTag> seriesOfTags(const std::vector<VersionTag>& tags, const Source& source,
                                     const PluginNameFinder& findPluginName) {
  const VersionRange range = VersionRange::parse(source.ref).value_or(VersionRange());
  std::vector<VersionTag> chosen;
  const auto meetsRange = [&](const TagNames& names) {
    const auto series =
        filtered(tags, [&](const VersionTag& tag) { return contains(names, packageOfTag(tag)); });
    const bool meets =
        std::ranges::any_of(series, [&](const VersionTag& tag) { return range.matches(tag.version); });
    if (meets || chosen.empty()) {
      chosen = series;
    }
    return meets;
  };
  const auto pluginMeetsRange = [&] {
    const bool anyIsNamed =
        std::ranges::any_of(tags, [](const VersionTag& tag) { return !tag.prefix.empty(); });
    const std::string name = anyIsNamed && findPluginName ? findPluginName() : "";
    return !name.empty() && meetsRange({name});
  };
  const TagNames unnamed{""};
  if (source.subpath.empty()) {
    if (!meetsRange(unnamed) && !meetsRange({nameOfGitSource(source)})) {
      pluginMeetsRange();
    }
  } else if (std::ranges::none_of(packagesAround(source), meetsRange) && !pluginMeetsRange()) {
    meetsRange(unnamed);
  }
  return chosen;
}

std::string nameOfGitSource(const Source& source) {
  std::string_view path = source.subpath.empty() ? source.location : source.subpath;
  for (const std::string_view ending : {"/.git", ".git"}) {
    path.remove_suffix(path.ends_with(ending) ? ending.size() : 0);
  }
  return printableLine(path.substr(path.find_last_of("/:") + 1));
}

}  // namespace skills
