#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

#include "cache/git_mirror.hpp"
#include "cache/git_remote.hpp"
#include "client/sources/provider.hpp"
#include "client/sources/version_tags.hpp"
#include "registry-schema/plugins/foreign_plugins.hpp"
#include "registry-schema/tree_links.hpp"
#include "registry-schema/version.hpp"
#include "support/collections.hpp"
#include "support/http/url.hpp"
#include "support/parallel.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::size_t parallelRemotes = 8;

Error noTagInRange(GitMirror& mirror, const Source& source, const PluginNameFinder& findPluginName) {
  const std::vector<VersionTag> all = versionTagsOf(mirror.tags());
  const std::vector<VersionTag> own = seriesOfTags(all, source, findPluginName);
  const std::string names = printableLine(foldedList(mapped(own.empty() ? all : own, &VersionTag::name), 10));
  return {
      ExitCode::Refused, fmt::format("{} has no tag in the range {}", source.location, source.ref),
      all.empty() ? "it has no tags such as v1.2.3; name a branch or a commit"
      : own.empty()
          ? fmt::format("the tags {} bear other names; add the folder of one, or name a tag in full", names)
          : "its versions are " + names};
}

Error unknownRef(GitMirror& mirror, const Source& source, const PluginNameFinder& findPluginName) {
  if (mirror.remote().offline) {
    return {ExitCode::Failed, fmt::format("{} is not in the cache", source.text()),
            "run the command once without --offline"};
  }
  if (isRangeRef(source.ref)) {
    return noTagInRange(mirror, source, findPluginName);
  }
  if (source.ref.empty()) {
    return {ExitCode::Refused, fmt::format("{} is empty, or has no default branch", source.location),
            "name a branch, as in SOURCE#main"};
  }
  return {ExitCode::Refused, fmt::format("{} has no branch or tag `{}`", source.location, source.ref),
          didYouMean(source.ref, mirror.refNames()) + "a commit needs all 40 digits of its id"};
}

Release releaseOfTag(const Source& source, const VersionTag& tag) {
  Release release{.source = source,
                  .name = nameOfGitSource(source),
                  .pin = {.version = tag.version.text(), .commit = tag.commit},
                  .trust = Trust::Commit};
  release.source.ref = tag.name;
  return release;
}

/// A branch or a tag of that very name wins over a range.
std::optional<std::string> commitOfRef(GitMirror& mirror, const Source& source,
                                       const PluginNameFinder& findPluginName) {
  auto commit = mirror.resolve(source.ref);
  if (const auto range = commit || source.ref.empty() ? std::nullopt : VersionRange::parse(source.ref)) {
    for (const VersionTag& tag : seriesOfTags(versionTagsOf(mirror.tags()), source, findPluginName)) {
      if (range->matches(tag.version)) {
        return tag.commit;
      }
    }
  }
  return commit;
}

/// A web page's URL does not show where a branch such as "fix/one" ends and the path starts, so `source`
/// is changed to the first reading that exists.
std::string resolveRef(GitMirror& mirror, Source& source, const PluginNameFinder& findPluginName) {
  for (Source reading = source;;) {
    if (const auto commit = commitOfRef(mirror, reading, findPluginName)) {
      source = reading;
      return *commit;
    }
    if (reading.ref.empty() || reading.subpath.empty()) {
      throw unknownRef(mirror, source, findPluginName);
    }
    const std::size_t slash = reading.subpath.find('/');
    reading.ref += "/" + reading.subpath.substr(0, slash);
    reading.subpath.erase(0, slash == std::string::npos ? slash : slash + 1);
  }
}

Release currentRelease(GitMirror& mirror, const Source& source, bool willOpen,
                       const PluginNameFinder& findPluginName = {}) {
  Release release{.source = source, .trust = Trust::Commit};
  if (isGitObjectId(source.ref)) {
    release.pin.commit = lowerAscii(source.ref);
  } else if (source.ref.empty() && willOpen && !mirror.remote().offline && mirror.isEmpty()) {
    release.pin.commit = mirror.fetchDefaultBranch().id;
  } else {
    release.pin.commit = resolveRef(mirror, release.source, findPluginName);
  }
  if (willOpen) {
    release.date = mirror.require(release.pin.commit).date;
  }
  release.name = nameOfGitSource(release.source);
  return release;
}

RelativePath baseOf(SourceTree& tree, const Release& release) {
  const RelativePath subpath = RelativePath::require(release.source.subpath);
  const ResolvedPath resolved = resolveLinks(tree, subpath);
  if (resolved.isFolder() || (resolved.isFile() && !promptFolderFor(resolved.path.text()).empty())) {
    return resolved.path;
  }
  std::vector<std::string> siblings;
  for (const SourceEntry& entry : tree.list(subpath.parent())) {
    if (entry.kind == SourceEntry::Kind::Folder) {
      siblings.push_back(entry.name);
    }
  }
  throw Error(ExitCode::Refused,
              fmt::format("{} has no folder `{}` at commit {:.7}", release.source.location, subpath.text(),
                          release.pin.commit),
              didYouMean(subpath.fileName(), siblings) + "to choose a skill by its name, use --skill");
}

class GitProvider : public Provider {
 public:
  explicit GitProvider(SourceContext& context) : context_(context) {}

  std::vector<Release> releases(const Source& source) override {
    Repository& repository = repositoryOf(source);
    if (repository.unreachable) {
      throw Error(*repository.unreachable);
    }
    try {
      fetchWithGuess(source);
      return {currentRelease(*repository.mirror, source, willOpen(), [&] { return pluginNameOf(source); })};
    } catch (const Error& error) {
      throw withLocalHint(error, source);
    }
  }

  std::vector<Release> taggedReleases(const Source& source, const std::string& prefix) override {
    std::vector<VersionTag> tags = versionTagsOf(repositoryOf(source).mirror->tags());
    if (prefix.empty()) {
      tags = seriesOfTags(tags, source, [&] { return pluginNameOf(source); });
    } else {
      std::erase_if(tags, [&](const VersionTag& tag) { return tag.name != prefix + tag.version.text(); });
    }
    return mapped(tags, [&](const VersionTag& tag) { return releaseOfTag(source, tag); });
  }

  void prefetchReleases(const std::vector<Source>& sources) override {
    Work work;
    for (const Source& source : sources) {
      Repository& repository = repositoryOf(source);
      work[&repository].emplace_back(
          [&, fetch = willOpen()] { currentRelease(*repository.mirror, source, fetch); });
    }
    runSideBySide(work);
  }

  void prefetchPackages(const std::vector<Release>& releases) override {
    Work work;
    for (const Release& release : releases) {
      if (isGitObjectId(release.pin.commit)) {
        Repository& repository = repositoryOf(release.source);
        work[&repository].emplace_back([&] { repository.mirror->require(lowerAscii(release.pin.commit)); });
      }
    }
    runSideBySide(work);
  }

  Package open(const Release& release) override {
    Package package = read(release);
    if (!isGitObjectId(release.source.ref)) {
      repositoryOf(release.source).mirror->remember(release.source.ref, release.pin.commit);
    }
    return package;
  }

  Package restore(const Source& source, const Pin& pin) override {
    if (!isGitObjectId(pin.commit)) {
      throw Error(ExitCode::Unverified, fmt::format("the pin of {} holds no full commit id", source.text()),
                  "restore the lock from version control, or add the source again");
    }
    Release release{.source = source, .name = nameOfGitSource(source), .pin = pin, .trust = Trust::Commit};
    release.pin.commit = lowerAscii(pin.commit);
    return read(release);
  }

  bool descends(const Source& source, const Pin& pin, const Pin& ancestor) override {
    return repositoryOf(source).mirror->descends(pin.commit, lowerAscii(ancestor.commit));
  }

  std::vector<std::string> commitSubjects(const Source& source, const Pin& newer, const Pin& older) override {
    if (!isGitObjectId(newer.commit) || !isGitObjectId(older.commit)) {
      return {};
    }
    return repositoryOf(source).mirror->subjectsSince(lowerAscii(newer.commit), lowerAscii(older.commit));
  }

 private:
  /// A commit without and with its submodules.
  using Trees = std::pair<std::shared_ptr<GitTree>, std::shared_ptr<SourceTree>>;
  struct Repository {
    std::shared_ptr<GitMirror> mirror;
    std::map<std::string, Trees> trees;  ///< By commit.
    /// By commit and base, the last demand that its tree was told of.
    std::map<std::pair<std::string, RelativePath>, std::optional<Demand>> announced;
    /// Kept from a prefetch, so that a dead host is waited for once.
    std::optional<Error> unreachable;
  };
  using Work = std::map<Repository*, std::vector<std::function<void()>>>;

  bool willOpen() const { return context_.demand.extent != Demand::Extent::Versions; }

  Repository& repositoryOf(const Source& source) {
    Repository& repository = repositories_[{source.location, source.credentials}];
    if (!repository.mirror) {
      repository.mirror = std::make_shared<GitMirror>(
          cacheFolderFor(context_, "git", fmt::format("{}\n{}", GitMirror::layout, source.location),
                         source.location),
          GitRemote{.url = source.location,
                    .credentials = source.credentials,
                    .offline = context_.options.offline,
                    .interactive = context_.options.interactive,
                    .isOwnHost = context_.isOwnHost(source.location)},
          context_.environment);
    }
    return repository;
  }

  /// Each repository's jobs run in order, on one thread.
  static void runSideBySide(const Work& work) {
    if (work.size() < 2) {
      return;
    }
    forEachInParallel(work.size(), parallelRemotes, [&](std::size_t index) {
      const auto& [repository, jobs] = *std::next(work.begin(), static_cast<std::ptrdiff_t>(index));
      try {
        std::ranges::for_each(jobs, [](const auto& job) { job(); });
      } catch (const Error& error) {
        if (error.code() == ExitCode::Failed && !repository->mirror->remote().offline) {
          repository->unreachable = error;
        }
      }
    });
  }

  const Trees& treesOf(const Source& source, const std::string& commit) {
    Repository& repository = repositoryOf(source);
    if (!repository.trees.contains(commit)) {
      const auto tree = std::make_shared<GitTree>(repository.mirror, commit, context_.spool);
      repository.trees[commit] = {
          tree, withSubmodules(tree, source, [this](const Source& inner, const std::string& pinned) {
            return openSubmodule(inner, pinned);
          })};
    }
    return repository.trees.at(commit);
  }

  /// A branch has mostly not moved, or not changed a given plugin. So the files that its last commit would
  /// need are asked for along with it, which saves a contact.
  void fetchWithGuess(const Source& source) {
    Repository& repository = repositoryOf(source);
    const auto guess = source.ref.empty() && willOpen() && !context_.demand.plugins.empty()
                           ? repository.mirror->guessDefaultBranch()
                           : std::nullopt;
    const auto base = RelativePath::parse(source.subpath);
    if (!guess || !base || !repository.mirror->holds(*guess)) {
      return;
    }
    GitTree& tree = *treesOf(source, *guess).first;
    announce(repository, *guess, *base);
    try {
      if (const std::vector<std::string> missing = tree.readAnticipated(); !missing.empty()) {
        repository.mirror->fetchDefaultBranchWith(missing);
      }
    } catch (const DamagedMirror&) {
      return;  // It was emptied, and what follows fetches afresh.
    }
  }

  void announce(Repository& repository, const std::string& commit, const RelativePath& base) const {
    if (auto& demand = repository.announced[{commit, base}]; demand != context_.demand) {
      GitTree& tree = *repository.trees.at(commit).first;
      tree.anticipate(likelyFiles(tree, base, demand.emplace(context_.demand)));
    }
  }

  /// As the default branch has it, since no tag is chosen yet.
  std::string pluginNameOf(const Source& source) {
    const auto commit = repositoryOf(source).mirror->resolve("");
    if (!commit) {
      return {};
    }
    SourceTree& tree = *treesOf(source, *commit).second;
    try {
      const auto plugin = readPlugin(tree, RelativePath::require(source.subpath));
      return plugin ? plugin->manifest.name : "";
    } catch (const Error& error) {
      // That branch's manifest may be broken where the tagged one is sound.
      rethrowIfUnread(error);
      return {};
    }
  }

  std::shared_ptr<SourceTree> openSubmodule(const Source& source, const std::string& commit);

  Package read(const Release& release) {
    Repository& repository = repositoryOf(release.source);
    const auto& whole = treesOf(release.source, release.pin.commit).second;
    Package package{.release = release, .tree = whole, .base = baseOf(*whole, release)};
    package.release.date = repository.mirror->require(release.pin.commit).date;
    announce(repository, release.pin.commit, package.base);
    return package;
  }

  /// "tools/pdf" is a GitHub repository, also where a folder has that path.
  Error withLocalHint(const Error& error, const Source& source) const {
    const std::string typed = source.identity();
    if (typed.find(':') != std::string::npos || !statusOf(context_.environment.resolve(typed)).exists()) {
      return error;
    }
    return {error.code(), error.what(), fmt::format("for the local path, write ./{}", typed)};
  }

  SourceContext& context_;
  std::map<std::pair<std::string, std::string>, Repository> repositories_;
};

std::shared_ptr<SourceTree> GitProvider::openSubmodule(const Source& source, const std::string& commit) {
  context_.permit(source.identity(), Trust::Commit);
  return treesOf(source, commit).second;
}

std::string gitIdentity(const Source& source) {
  constexpr std::string_view github = "https://github.com/";
  constexpr std::string_view ending = ".git";
  const std::string_view url = source.location;
  if (url.starts_with(github) && url.ends_with(ending)) {
    const std::string_view repository = url.substr(github.size(), url.size() - github.size() - ending.size());
    if (split(repository, '/').size() == 2) {
      return std::string(repository) + (source.subpath.empty() ? "" : "/" + escapeSourcePart(source.subpath));
    }
  }
  const auto parts = Url::parse(url);
  const bool readsAsWeb =
      parts && parts->isHttp() && !url.ends_with(ending) && url.find("/_git/") == std::string_view::npos;
  return (readsAsWeb ? "git+" : "") + source.location +
         (source.subpath.empty() ? "" : "//" + escapeSourcePart(source.subpath));
}

}  // namespace

const SourceKind gitKind{.name = "git", .trust = Trust::Commit, .hasRefs = true, .identity = gitIdentity};

std::unique_ptr<Provider> makeGitProvider(SourceContext& context) {
  return std::make_unique<GitProvider>(context);
}

}  // namespace skills
