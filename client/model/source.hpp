#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/digest.hpp"

namespace skills {

enum class Trust { Signed, Commit, Digest, Local };

/// "signed", "pinned to a commit", "pinned to a digest" or "local".
std::string_view describe(Trust trust);

struct Source;

/// What callers may ask about a kind of source. Each provider in `sources/` defines its own.
struct SourceKind {
  std::string_view name;  ///< As a lock spells it.
  /// A plugin from a marketplace is trusted as that marketplace is.
  Trust trust = Trust::Local;
  bool local = false;        ///< Its location is a path on this machine.
  bool linkable = false;     ///< Its skills are folders there, which a link can lead to.
  bool hasVersions = false;  ///< It is one plugin of a marketplace, and a range chooses its release.
  bool hasRefs = false;      ///< A branch or a tag chooses its release.
  /// Null where the location says it all.
  std::string (*identity)(const Source&) = nullptr;
};

/// Where a plugin comes from, as the user asked for it.
struct Source {
  const SourceKind* kind = nullptr;
  /// The plugin's name, the clone URL, the absolute path or the URL. Never holds a credential.
  std::string location;
  std::string marketplace;  ///< Empty until resolved, if none was named.
  std::string range;        ///< Empty follows the newest release.
  std::string ref;
  std::string subpath;
  std::vector<std::string> skills;  ///< From "@skill" or a link to one SKILL.md.
  std::string credentials;          ///< "user:password" as typed in a URL. Never stored or shown.
  /// The whole URL, if `location` has a mask for a credential in its query. Kept on this machine alone.
  std::string secretUrl;

  /// Parses back to this source, less `range`, `skills` and its secrets: "pdf@acme", "owner/repo/path#v1".
  std::string text() const;
  /// `text()` less the ref: what a plugin is known by.
  std::string identity() const;
};

/// Escapes what has a meaning in a source's text.
std::string escapeSourcePart(std::string_view part);

/// What makes a release exact. Members that a kind of source has no use for are empty.
struct Pin {
  std::string version;
  std::string commit;
  std::string digest;  ///< Of the archive, the download or a well-known index's entries.
  /// Where a git marketplace's entry pointed, as source text, so that it restores without the marketplace.
  std::string resolved;

  /// The version, a short commit or a short digest; empty for a folder that states no version.
  std::string revision() const;

  bool operator==(const Pin&) const = default;
};

}  // namespace skills
