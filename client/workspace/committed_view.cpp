#include "client/workspace/committed_view.hpp"

#include <fmt/format.h>

#include <map>
#include <optional>
#include <set>

#include "client/installer/merge/merge.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_files.hpp"
#include "support/files/tree_views.hpp"
#include "support/platform.hpp"
#include "support/process/checkout.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

class CommittedView : public TreeView {
 public:
  CommittedView(const Path& folder, const Environment& environment, Spool& spool, Reporter& reporter)
      : TreeView(openFolderTree(folder, spool)),
        folder_(folder),
        environment_(environment),
        reporter_(reporter) {}

  const std::vector<SourceEntry>& list(const RelativePath& folder) override {
    const auto [listing, isNew] = listings_.try_emplace(folder);
    if (!isNew) {
      return listing->second;
    }
    for (const SourceEntry& entry : viewed().list(folder)) {
      const RelativePath path = folder / entry.name;
      if (!ignored_.contains(path) || !isPartOfPlugin(path)) {
        listing->second.push_back(entry);
      } else if (!isStrayFile(entry.name) && entry.name != "__pycache__") {
        reporter_.warn(fmt::format("left out {}: git ignores it, so a clone would lack it",
                                   environment_.display(folder_ / path.text())));
      }
    }
    return listing->second;
  }

  TreeFile read(const RelativePath& path) override {
    TreeFile file = viewed().read(path);
    file.executable = countsAsExecutable(file.executable, [&] { return isExecutableInGit(path); });
    const TreeFile plain = withLineEndings(file, "\n");
    return plain == file || keepsCarriageReturns(path) ? file : plain;
  }

 private:
  /// A whole skill that git ignores was asked for as it is, and is left so.
  bool isPartOfPlugin(const RelativePath& path) {
    if (path.fileName() == skillFileName) {
      return false;
    }
    for (RelativePath folder = path.parent();; folder = folder.parent()) {
      for (const std::string_view mark : {skillFileName, std::string_view(".claude-plugin/plugin.json")}) {
        if (viewed().find(folder / mark) != nullptr) {
          return !ignored_.contains(folder / mark) && !(folder / mark).isWithin(path);
        }
      }
      if (folder.empty()) {
        return false;
      }
    }
  }

  std::set<RelativePath> listIgnored() const {
    std::set<RelativePath> paths;
    for (const std::string& name :
         askGitForList(folder_, environment_,
                       {"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"})) {
      paths.insert(RelativePath::parse(name).value_or(RelativePath()));
    }
    return paths;
  }

  /// Reads rows such as "i/lf    w/crlf  attr/text=auto<TAB>path". A file that is not yet added has a bare
  /// "i/".
  std::set<std::string> listNormalised() const {
    const std::string setting =
        lowerAscii(trim(askGit(folder_, environment_, {"config", "core.autocrlf"}).value_or("")));
    std::set<std::string> paths;
    for (const std::string& row :
         askGitForList(folder_, environment_,
                       {"ls-files", "-z", "--eol", "--cached", "--others", "--exclude-standard"})) {
      const std::string facts = row.substr(0, row.find('\t'));
      const auto says = [&](const char* fact) { return facts.find(fact) != std::string::npos; };
      const bool converts = says("attr/text") || setting == "true" || setting == "input";
      if (converts && !says("-text") && !says("eol=crlf") && !says("i/crlf") && !says("i/mixed")) {
        paths.insert(row.substr(facts.size() + 1));
      }
    }
    return paths;
  }

  bool isExecutableInGit(const RelativePath& path) {
    if (!tracked_) {
      tracked_ = trackedFilesIn(folder_, environment_);
    }
    const auto file = tracked_->find(folder_ / path.text());
    return file != tracked_->end() && file->second;
  }

  bool keepsCarriageReturns(const RelativePath& path) {
    if (!normalised_) {
      normalised_ = listNormalised();
    }
    return !normalised_->contains(path.text());
  }

  Path folder_;
  const Environment& environment_;
  Reporter& reporter_;
  std::set<RelativePath> ignored_ = listIgnored();
  std::optional<std::map<Path, bool>> tracked_;
  std::optional<std::set<std::string>> normalised_;
  std::map<RelativePath, std::vector<SourceEntry>> listings_;
};

}  // namespace

std::shared_ptr<SourceTree> openAsCommitted(const Path& folder, const Environment& environment, Spool& spool,
                                            Reporter& reporter) {
  return std::make_shared<CommittedView>(folder, environment, spool, reporter);
}

}  // namespace skills
