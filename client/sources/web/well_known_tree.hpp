#pragma once

#include <map>
#include <memory>
#include <vector>

#include "client/sources/web/downloader.hpp"
#include "client/sources/web/well_known.hpp"

namespace skills {

/// A well-known index as a tree with a folder for each skill. A skill is fetched and checked when its folder
/// is first looked into, so that a bad one fails alone.
class WellKnownTree : public SourceTree {
 public:
  WellKnownTree(SourceContext& context, const Source& source, std::vector<IndexedSkill> skills);

  /// Downloads together what the cache lacks of these skills.
  void fetch(const std::vector<FoundSkill>& skills);

  const std::vector<SourceEntry>& list(const RelativePath& folder) override;
  TreeFile read(const RelativePath& file) override;
  std::string linkTarget(const RelativePath& link) override;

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
};

}  // namespace skills
