#include "index/export/skill_index.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cache/archive.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_files.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr const char* wellKnownFolder = ".well-known/agent-skills/";

// `npx skills` passes over a skill beyond these, without a word.
constexpr std::size_t longestIndexedName = 64;
constexpr std::size_t longestIndexedDescription = 1024;
constexpr std::size_t mostIndexedFiles = 1000;
constexpr std::uint64_t largestIndexedSkill = 50 << 20;

bool isIndexableName(const std::string& name) {
  return name.size() <= longestIndexedName &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos &&
         !contains(split(name, '-'), "");
}

/// The limit counts UTF-16 units, of which a character of four bytes has two.
std::string indexedDescription(const std::string& description) {
  const bool hasPairs = std::ranges::any_of(description, [](unsigned char byte) { return byte >= 0xF0; });
  return shorten(printableLine(description), longestIndexedDescription / (hasPairs ? 2 : 1));
}

Time firstPublished(const PluginDocument& plugin, const std::string& skill) {
  Time first = Time::max();
  for (const PublishedVersion& release : plugin.versions) {
    if (findNamed(release.skills, skill) != nullptr) {
      first = std::min(first, release.date);
    }
  }
  return first;
}

}  // namespace

SkillIndex::SkillIndex(const std::vector<PluginDocument>& plugins, std::string url, Spool& spool,
                       ExportSummary& summary)
    : url_(std::move(url)), spool_(spool), summary_(summary) {
  for (const PluginDocument& plugin : plugins) {
    const PublishedVersion* latest = plugin.latest();
    for (const PublishedVersion& release : plugin.versions) {
      for (const PublishedSkill& skill : release.skills) {
        if (release.revoked) {
          revoked_.insert(skill.name);
        }
        // A revoked skill keeps its name, or its users would be updated to another plugin's.
        if (release.revoked || &release == latest) {
          const Claim claim{plugin.listing.name, firstPublished(plugin, skill.name)};
          Claim& holder = claims_.try_emplace(skill.name, claim).first->second;
          holder = claim.since < holder.since ? claim : holder;
        }
      }
    }
  }
}

std::string SkillIndex::obstacleTo(const std::string& plugin, const PublishedSkill& skill,
                                   const FileTree& files) const {
  if (const std::string& holder = claims_.at(skill.name).plugin; holder != plugin) {
    return holder + " has a skill of that name";
  }
  if (!isIndexableName(skill.name)) {
    return fmt::format("a name there is up to {} lower-case letters and digits, with single hyphens between",
                       longestIndexedName);
  }
  if (findFile(files, skillFileName) == nullptr || printableLine(skill.description).empty()) {
    return "it has no SKILL.md with a description";
  }
  if (files.size() > mostIndexedFiles || treeSize(files) > largestIndexedSkill) {
    return fmt::format("it has over {} files or {}", mostIndexedFiles, formatBytes(largestIndexedSkill));
  }
  return "";
}

void SkillIndex::add(const std::string& plugin, const PublishedVersion& release, SourceTree& tree) {
  for (const PublishedSkill& skill : release.skills) {
    const FileTree files = collectFolder(tree, skill.path).files;
    if (const std::string obstacle = obstacleTo(plugin, skill, files); obstacle.empty()) {
      entries_[skill.name] = {indexedDescription(skill.description), packTree(files, spool_)};
    } else {
      summary_.leftOut.push_back(
          fmt::format("the skill {} of {} is left out for `npx skills`: {}", skill.name, plugin, obstacle));
    }
  }
}

FileTree SkillIndex::finish() {
  const std::string base = url_.empty() ? "" : url_ + (url_.ends_with('/') ? "" : "/") + wellKnownFolder;
  const RelativePath folder = RelativePath::require(wellKnownFolder);
  FileTree files;
  Json listed = Json::array();
  for (const auto& [name, entry] : entries_) {
    // With the digest in its name, a cache cannot pair a new index with an old archive.
    const std::string archive = fmt::format("{}-{:.12}.tar.gz", name, entry.archive.digest().hex());
    files[folder / archive] = {entry.archive};
    listed.push_back({{"name", name},
                      {"description", entry.description},
                      {"type", "archive"},
                      {"url", base + archive},
                      {"digest", "sha256:" + entry.archive.digest().hex()}});
    summary_.skills.push_back(name);
  }
  summary_.revokedSkills = filtered(
      revoked_, [&](const std::string& name) { return isIndexableName(name) && !entries_.contains(name); });
  const Json index{{"$schema", "https://schemas.agentskills.io/discovery/0.2.0/schema.json"},
                   {"skills", std::move(listed)}};
  files[folder / "index.json"] = {Blob(prettyJson(index))};
  return files;
}

}  // namespace skills
