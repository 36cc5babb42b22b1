#include "client/commands/registry/unignored_files.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "client/agents/destinations.hpp"
#include "support/collections.hpp"
#include "support/files/tree_views.hpp"
#include "support/process/checkout.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::vector<std::string> askForIgnored(const Path& folder, const Environment& environment,
                                       std::vector<std::string> before,
                                       const std::vector<std::string>& after) {
  append(before, std::vector<std::string>{"ls-files", "-z", "--others", "--ignored", "--exclude-standard",
                                          "--directory"});
  append(before, after);
  const auto output = askGit(folder, environment, before);
  if (!output) {
    throw Error(ExitCode::Failed,
                fmt::format("git cannot say what it ignores in {}", environment.display(folder)),
                "make `git status` work there, or publish a copy that lies outside the repository");
  }
  auto names = mapped(split(*output, '\0'), [](std::string_view name) { return std::string(name); });
  std::erase(names, "");
  return names;
}

/// From `folder`. A folder that is ignored as a whole stands for all that it holds.
std::vector<std::string> ignoredIn(const Path& folder, const Environment& environment) {
  const std::vector<Path> chain = foldersUpToGitRoot(folder);
  if (!statusOf(chain.back() / ".git").exists()) {
    return {};
  }
  if (chain.size() == 1 ||
      ignoredAmong(chain.back(), {chain.front().relativeTo(chain.back()).string()}, environment).empty()) {
    return askForIgnored(folder, environment, {}, {});
  }
  // The folder itself is ignored, as a build's output often is, but was asked for by name. So it counts as
  // the top of a work tree, to which the patterns of the folders above still apply.
  std::vector<std::string> patternFiles;
  for (auto above = chain.rbegin(); *above != chain.front(); ++above) {
    if (isReachable(*above / ".gitignore")) {
      patternFiles.push_back("--exclude-from=" + (*above / ".gitignore").string());
    }
  }
  return askForIgnored(
      folder, environment,
      {"--git-dir=" + (chain.back() / ".git").string(), "--work-tree=" + chain.front().string()},
      patternFiles);
}

class UnignoredFiles : public TreeView {
 public:
  UnignoredFiles(std::shared_ptr<SourceTree> tree, Path folder, const Environment& environment,
                 Reporter& reporter)
      : TreeView(std::move(tree)),
        folder_(std::move(folder)),
        environment_(environment),
        reporter_(reporter) {
    askAbout({});
  }

  const std::vector<SourceEntry>& list(const RelativePath& folder) override {
    if (const auto known = listings_.find(folder); known != listings_.end()) {
      return known->second;
    }
    std::vector<SourceEntry> entries;
    if (folder.empty() || find(folder) != nullptr) {
      entries = viewed().list(folder);
    }
    // A repository inside another has rules of its own.
    if (!folder.empty() && !entries.empty() && isReachable(folder_ / folder.text() / ".git")) {
      askAbout(folder);
    }
    std::erase_if(entries, [&](const SourceEntry& entry) { return ignored_.contains(folder / entry.name); });
    return listings_[folder] = std::move(entries);
  }

 private:
  void askAbout(const RelativePath& inner) {
    const Path place = inner.empty() ? folder_ : folder_ / inner.text();
    const std::vector<std::string> names = ignoredIn(place, environment_);
    for (const std::string& name : names) {
      if (const auto path = RelativePath::parse(name)) {
        ignored_.insert(inner / *path);
      }
    }
    if (!names.empty()) {
      reporter_.note(fmt::format("Left out what git ignores in {}: {}", environment_.display(place),
                                 printableLine(foldedList(names, 10))));
    }
  }

  Path folder_;
  const Environment& environment_;
  Reporter& reporter_;
  std::set<RelativePath> ignored_;
  std::map<RelativePath, std::vector<SourceEntry>> listings_;
};

}  // namespace

std::shared_ptr<SourceTree> withoutIgnoredFiles(std::shared_ptr<SourceTree> tree, const Path& folder,
                                                const Environment& environment, Reporter& reporter) {
  return std::make_shared<UnignoredFiles>(std::move(tree), folder, environment, reporter);
}

}  // namespace skills
