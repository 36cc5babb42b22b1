#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "registry-schema/dependency.hpp"
#include "support/digest.hpp"
#include "support/files/relative_path.hpp"
#include "support/time.hpp"

/// What a registry signs about one plugin: `targets/plugins/NAME.json`.
namespace skills {

struct ArchiveReference {
  Digest digest;
  std::uint64_t size = 0;
};

struct PublishedSkill {
  std::string name;  ///< Of the folder that it installs as.
  std::string description;
  RelativePath path;  ///< Its folder in the archive.
  Digest treeDigest;
};

/// A part other than a skill.
struct PublishedPart {
  std::string name;  ///< Such as "command /review".
  std::string description;
};

/// What the audit said when the version was published.
struct PublishedFinding {
  std::string id;
  std::string level;  ///< "error", "warning" or "info".
  std::string skill;
  std::string file;
  std::int64_t line = 0;
  std::string message;
};

/// What describes a plugin.
struct PluginListing {
  std::string name;
  std::string description;
  std::vector<std::string> keywords;
  std::string category;
  std::string license;
  std::string author;
  std::string homepage;
};

/// Someone has read this version, and the registry vouches for that.
struct PublishedReview {
  std::string reviewer;
  std::string note;
  Time date;
};

struct PublishedVersion {
  std::string version;  ///< A semantic version.
  Time date;
  ArchiveReference archive;
  std::vector<PublishedSkill> skills;
  std::vector<Dependency> dependencies;
  std::vector<PublishedFinding> findings;
  /// For an imported release: where it came from, and a digest of its content there.
  std::string upstream;
  std::string upstreamDigest;
  bool yanked = false;
  std::optional<std::string> revoked;  ///< The reason.
  std::vector<PublishedPart> parts;
  /// As this version had it. Earlier publishers kept only the plugin's.
  std::optional<PluginListing> listing;
  /// For a submitted release: the team, and the key that signed for it.
  std::string publisher;
  std::vector<PublishedReview> reviews;
};

struct Deprecation {
  std::string reason;
  std::string successor;  ///< A plugin of the same registry. May be empty.

  /// Such as "Too slow; use pdf2".
  std::string text() const { return reason + (successor.empty() ? "" : "; use " + successor); }
  bool operator==(const Deprecation&) const = default;
};

/// How `registry import` gets a plugin again.
struct ImportChoice {
  std::string source;
  std::string fingerprint;  ///< Set if the source is another registry.
  std::string plugin;       ///< Its name there.
  /// Whether all of the source was asked for, and so what it adds later.
  bool takesAll = false;

  bool operator==(const ImportChoice&) const = default;
};

struct PluginDocument {
  PluginListing listing;
  std::vector<PublishedVersion> versions;  ///< Newest first.
  std::optional<Deprecation> deprecated;
  std::optional<ImportChoice> imported;

  /// Null if there is no such version.
  const PublishedVersion* find(std::string_view version) const;
  /// The newest version that is neither yanked nor revoked, a pre-release only if there is no other. Or null.
  const PublishedVersion* latest() const;
};

/// Lower-case ASCII letters, digits, '.', '_' and '-', starting with a letter or digit; at most 128 bytes.
bool isRegistryName(std::string_view name);
constexpr const char* registryNameRule =
    "use lower-case letters, digits, `.`, `_` and `-`, starting with a letter or a digit";

/// Throws `Unverified` for a malformed document, and `Failed` for one of a newer format.
PluginDocument parsePluginDocument(std::string_view json, std::string_view origin);
std::string writePluginDocument(const PluginDocument& document);

}  // namespace skills
