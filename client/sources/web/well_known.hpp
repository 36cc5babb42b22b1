#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/sources/web/downloader.hpp"
#include "registry-schema/skill_name.hpp"
#include "support/digest.hpp"
#include "support/files/relative_path.hpp"
#include "support/reporter.hpp"

/// The indexes that web sites publish under `/.well-known/`, in versions 0.1 and 0.2.

namespace skills {

struct IndexedFile {
  RelativePath path;  ///< In the skill's folder. Empty for an archive of the whole skill.
  std::string url;
  /// Version 0.1 states none, so it is only known once the file has been fetched.
  std::optional<Digest> digest;
};

struct IndexedSkill {
  SkillName name;
  std::string description;
  std::vector<IndexedFile> files;
};

/// Where an index for `url` may be, in order.
std::vector<std::string> wellKnownPlaces(const std::string& url);
/// A bad entry is left out with a warning. Throws `Refused` for a document that is no index.
std::vector<IndexedSkill> parseWellKnownIndex(std::string_view bytes, const std::string& indexUrl,
                                              Reporter& reporter);

/// An index with every digest filled in, in a fixed form. Its own digest is the source's pin.
std::string writeIndexSnapshot(std::vector<IndexedSkill> skills);
bool isIndexSnapshot(std::string_view firstBytes);
std::vector<IndexedSkill> readIndexSnapshot(std::string_view bytes);

/// A well-known index as a tree with a folder for each skill. A skill is fetched and checked when its folder
/// is first looked into, so that one which is not chosen cannot fail.
class WellKnownTree : public SourceTree {
 public:
  WellKnownTree(SourceContext& context, const Source& source, std::vector<IndexedSkill> skills);

  /// Downloads together what the cache lacks of these skills.
  void fetch(const std::vector<FoundSkill>& skills);

  const std::vector<SourceEntry>& list(const RelativePath& folder) override;
  TreeFile read(const RelativePath& file) override;
  std::string linkTarget(const RelativePath& link) override;
  void requireSafe(const RelativePath& folder) override;
  std::shared_ptr<SourceTree> asFirstRead() override;

 private:
  void fetchFiles(const std::vector<IndexedFile>& files);
  const Blob& contentOf(const IndexedFile& file);
  std::shared_ptr<SourceTree> openSkill(const IndexedSkill& skill);
  /// The tree of the skill that holds `path`, and the path inside it.
  std::pair<SourceTree&, RelativePath> enter(const RelativePath& path);

  SourceContext& context_;
  Downloader downloader_;
  std::map<std::string, IndexedSkill> skills_;
  std::vector<SourceEntry> folders_;
  std::map<Digest, Download> contents_;
  std::map<std::string, std::shared_ptr<SourceTree>> trees_;
  bool isFirstRead_ = false;
};

}  // namespace skills
