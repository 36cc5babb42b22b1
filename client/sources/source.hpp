#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "registry-schema/dependency.hpp"
#include "support/files/source_tree.hpp"
#include "support/process/environment.hpp"
#include "support/time.hpp"

namespace skills {

/// Where skills come from, as the user asked for it.
struct Source {
  enum class Kind {
    Marketplace,  ///< A plugin's name, in a signed registry or a git or local marketplace.
    Git,
    Folder,
    File,  ///< A local archive or a lone SKILL.md.
    Web,   ///< A well-known index or a direct download.
  };

  Kind kind = Kind::Marketplace;
  /// The plugin's name, the clone URL, the absolute path or the URL. Never holds a credential.
  std::string location;
  std::string marketplace;  ///< Empty until resolved, if none was named.
  std::string range;        ///< Empty follows the newest release.
  std::string ref;
  std::string subpath;
  std::vector<std::string> skills;  ///< From "@skill" or a link to one SKILL.md.
  std::string credentials;          ///< "user:password" as typed in a URL. Never stored or shown.

  /// Parses back to this source, less `range`, `skills` and `credentials`: "pdf@acme", "owner/repo/path#v1".
  std::string text() const;
  /// `text()` less the ref: what a family is known by.
  std::string identity() const;
};

/// Throws a `Usage` error for text that is no source. Touches neither disk nor network.
Source parseSource(std::string_view text, const Environment& environment);
/// For `text()` that was stored in a file: a relative path starts at `folder`, and no variable has a say.
Source parseStoredSource(std::string_view text, const fs::path& folder);

/// What makes a release exact. Members that a kind of source has no use for are empty.
struct Pin {
  std::string version;
  std::string commit;
  std::string digest;  ///< Of the archive, the download or a well-known index's entries.
  /// Where a git marketplace's entry pointed, as source text, so that it restores without the marketplace.
  std::string resolved;

  bool operator==(const Pin&) const = default;
};

enum class Trust { Signed, Commit, Digest, Local };
/// "signed", "pinned to a commit", "pinned to a digest" or "local".
std::string_view describe(Trust trust);
/// For all but a plugin's name, which is trusted as its marketplace is.
Trust trustOf(Source::Kind kind);

/// One version of what a source offers. Making one fetches as little as the kind of source allows.
struct Release {
  Source source;  ///< With its marketplace, ref and subpath resolved.
  std::string name;
  std::string description;
  Pin pin;  ///< All empty for a folder, which must be read to know whether it changed.
  Trust trust = Trust::Local;
  std::optional<Time> date;
  bool yanked = false;
  std::optional<std::string> revoked;  ///< The reason.
  std::vector<Dependency> dependencies;
};

}  // namespace skills
