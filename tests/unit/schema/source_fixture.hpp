#pragma once

#include <set>

#include "support/files/source_tree.hpp"
#include "support/process/environment.hpp"
#include "support/reporter.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {

/// A real folder that also counts the requests which a remote tree would have made for it.
class CountingTree : public SourceTree {
 public:
  CountingTree(const Path& root, Spool& spool) : folder_(openFolderTree(root, spool)) {}

  const std::vector<SourceEntry>& list(const RelativePath& folder) override { return folder_->list(folder); }
  TreeFile read(const RelativePath& file) override {
    prefetch({file});
    return folder_->read(file);
  }
  std::string linkTarget(const RelativePath& link) override {
    prefetch({link});
    return folder_->linkTarget(link);
  }
  void prefetch(const std::vector<RelativePath>& paths) override {
    const std::size_t before = fetched.size();
    for (const RelativePath& path : paths) {
      fetched.insert(path.text());
    }
    requests += fetched.size() > before ? 1 : 0;
  }

  std::set<std::string> fetched;
  int requests = 0;

 private:
  std::shared_ptr<SourceTree> folder_;
};

class SourceTest : public ::testing::Test, public Reporter {
 protected:
  /// Ends the life of the previous tree.
  CountingTree& treeOf(const Files& files) {
    const Path root = scratch.path() / std::to_string(++trees_);
    writeFiles(root, files);
    tree_ = std::make_unique<CountingTree>(root, spool);
    return *tree_;
  }
  void warn(std::string_view message) override { warnings.emplace_back(message); }

  TemporaryFolder scratch{Environment::ofThisProcess().temporaryFolder()};
  Spool spool{scratch.path()};
  std::vector<std::string> warnings;

 private:
  int trees_ = 0;
  std::unique_ptr<CountingTree> tree_;
};

}  // namespace skills::test
