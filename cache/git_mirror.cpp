#include "cache/git_mirror.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/collections.hpp"
#include "support/digest.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// The one ref of a mirror: the last tip fetched, which lets a server leave out what is here already.
constexpr std::string_view tipRef = "refs/mirror/tip";
constexpr std::string_view peeledMark = "^{}";

bool saidAny(const ProcessResult& result, std::initializer_list<const char*> phrases) {
  return std::ranges::any_of(
      phrases, [&](const char* phrase) { return result.errors.find(phrase) != std::string::npos; });
}

/// Old and "dumb" servers refuse a depth. They, JGit and Gerrit refuse an object that no ref points at.
bool needsFullFetch(const ProcessResult& result) {
  return saidAny(result, {"does not support shallow", "unadvertised object", " not valid"});
}

/// A server may offer filters and then ban some, and a proxy before it may refuse any request that has one.
bool refusesFilter(const ProcessResult& result) {
  return result.exitCode != 0 &&
         saidAny(result, {"filter '", "filter \"", "object filter", "filter allows", "filter-spec",
                          "filtering capability", "RPC failed; HTTP 400"});
}

bool showsDamage(const ProcessResult& result) {
  return saidAny(result,
                 {"corrupt", "bad object", "not a git repository", "packfile", "inflate", "index file",
                  "bad config", "invalid shallow", "unresolved delta", "did not send all necessary"});
}

std::vector<std::string> fetchArguments(std::initializer_list<std::string> more) {
  std::vector<std::string> arguments{
      "fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head"};
  append(arguments, more);
  return arguments;
}

std::optional<std::string> sshAddressOf(const GitRemote& remote) {
  constexpr std::string_view github = "https://github.com/";
  if (!remote.url.starts_with(github) || !remote.credentials.empty()) {
    return std::nullopt;
  }
  return "git@github.com:" + remote.url.substr(github.size());
}

Time committerDate(std::string_view commit) {
  for (const std::string_view line : splitLines(commit)) {
    const auto words = split(line, ' ');
    if (words.size() > 2 && words.front() == "committer") {
      return Time(std::chrono::seconds(parseUnsigned(words[words.size() - 2]).value_or(0)));
    }
  }
  return {};
}

}  // namespace

GitMirror::GitMirror(Path folder, GitRemote remote, Environment environment)
    : folder_(std::move(folder)),
      repository_(folder_ / "repository"),
      remote_(std::move(remote)),
      route_(remote_),
      environment_(std::move(environment)) {}

bool GitMirror::isEmpty() const {
  return listFolder(repository_ / "objects").empty();
}

/// What `git init --bare` would make, less a process and the user's template with its hooks.
void GitMirror::create() {
  if (!statusOf(repository_ / "HEAD").exists()) {
    createFolders(repository_ / "objects");
    createFolders(repository_ / "refs");
    replaceFile(repository_ / "config", "[core]\n\trepositoryformatversion = 1\n\tbare = true\n");
    replaceFile(repository_ / "HEAD", "ref: refs/heads/unborn\n");
  }
}

void GitMirror::discard() {
  removeTree(repository_);
  present_.clear();
}

FileLock GitMirror::lockForFetch() {
  if (remote_.offline) {
    throw Error(ExitCode::Failed, fmt::format("the cache lacks what is needed from {}", remote_.url),
                "run the command once without --offline");
  }
  auto lock = FileLock::acquire(folder_ / "fetch.lock", FileLock::Mode::Exclusive);
  // A fetch that was killed leaves locks, which would bar every later one, and half a pack.
  removeTree(repository_ / "shallow.lock");
  removeTree(repository_ / fmt::format("{}.lock", tipRef));
  for (const FolderEntry& entry : listFolder(repository_ / "objects/pack")) {
    if (entry.name.starts_with("tmp_")) {
      removeTree(repository_ / "objects/pack" / entry.name);
    }
  }
  return lock;
}

ProcessResult GitMirror::contact(const GitCall& call) {
  const auto runBy = [&](const GitRemote& route) {
    create();
    GitCall routed = call;
    routed.remote = &route;
    return runGit(repository_, environment_, std::move(routed));
  };
  ProcessResult result = runBy(route_);
  if (result.exitCode != 0 && showsDamage(result)) {
    discard();
    result = runBy(route_);
  }
  if (result.exitCode != 0 && wasDeniedAccess(result) && route_.credentials.find(':') == std::string::npos) {
    findLogin(route_, ProcessResult(result), environment_, [&](const GitLogin& login) {
      GitRemote signedIn = route_;
      signedIn.login = login;
      ProcessResult second = runBy(signedIn);
      if (second.exitCode != 0 && wasDeniedAccess(second)) {
        return false;
      }
      route_ = signedIn;
      result = std::move(second);
      return true;
    });
  }
  // Many people reach their private GitHub repositories by an SSH key alone.
  if (const auto ssh = sshAddressOf(route_); ssh && result.exitCode != 0 && wasDeniedAccess(result)) {
    const GitRemote overSsh{.url = *ssh, .isGuessed = true};
    if (ProcessResult second = runBy(overSsh); second.exitCode == 0) {
      route_ = overSsh;
      return second;
    }
  }
  return result;
}

void GitMirror::listRefs(const std::vector<std::string>& arguments) {
  const ProcessResult result = contact({.arguments = arguments});
  if (result.exitCode != 0) {
    throw gitFailure(remote_, result);
  }
  for (const std::string_view line : splitLines(result.output)) {
    const auto fields = split(line, '\t');
    if (fields.size() == 2 && Digest::parse(fields[0])) {
      throw unsupportedObjectIds(remote_);
    }
    if (fields.size() == 2 && isGitObjectId(fields[0])) {
      // An annotated tag is followed by the commit that it points at, which replaces it here.
      const std::size_t mark = fields[1].ends_with(peeledMark) ? peeledMark.size() : 0;
      refs_[std::string(fields[1].substr(0, fields[1].size() - mark))] = fields[0];
    }
  }
}

void GitMirror::listBranchesAndTags() {
  if (!listedBranchesAndTags_ && !remote_.offline) {
    listRefs({"ls-remote", "--heads", "--tags", gitRemoteName});
    listedBranchesAndTags_ = true;
  }
}

std::map<std::string, std::string> GitMirror::tags() {
  listBranchesAndTags();
  constexpr std::string_view prefix = "refs/tags/";
  std::map<std::string, std::string> commits;
  for (const auto& [name, commit] : refs_) {
    if (name.starts_with(prefix)) {
      commits[name.substr(prefix.size())] = commit;
    }
  }
  return commits;
}

std::optional<std::string> GitMirror::resolve(const std::string& ref) {
  if (remote_.offline) {
    return recall(ref);
  }
  std::vector<std::string> names{"refs/heads/" + ref, "refs/tags/" + ref};
  if (ref.empty() || ref == "HEAD" || ref.starts_with("refs/")) {
    names = {ref.empty() ? "HEAD" : ref};
    if (!refs_.contains(names[0])) {
      listRefs({"ls-remote", gitRemoteName, names[0], names[0] + std::string(peeledMark)});
    }
  } else {
    listBranchesAndTags();
  }
  for (const std::string& name : names) {
    if (const auto found = refs_.find(name); found != refs_.end()) {
      return found->second;
    }
  }
  return std::nullopt;
}

std::vector<std::string> GitMirror::refNames() const {
  std::vector<std::string> names;
  for (const auto& [name, commit] : refs_) {
    for (const std::string_view prefix : {"refs/heads/", "refs/tags/"}) {
      if (name.starts_with(prefix)) {
        names.push_back(name.substr(prefix.size()));
      }
    }
  }
  return names;
}

Path GitMirror::memoryOf(const std::string& ref) const {
  return folder_ / "seen" / Digest::of(ref).hex();
}

std::optional<std::string> GitMirror::recall(const std::string& ref) const {
  const auto commit = readFileIfExists(memoryOf(ref));
  return commit && isGitObjectId(*commit) ? commit : std::nullopt;
}

void GitMirror::remember(const std::string& ref, const std::string& commit) {
  if (readFileIfExists(memoryOf(ref)) != commit) {
    replaceFile(memoryOf(ref), commit);
  }
}

std::optional<GitCommit> GitMirror::findCommit(const std::string& revision) {
  if (isEmpty()) {
    return std::nullopt;
  }
  const ProcessResult result =
      runGit(repository_, environment_, {.arguments = {"cat-file", "--batch"}, .input = revision + "\n"});
  const auto header = split(std::string_view(result.output).substr(0, result.output.find('\n')), ' ');
  if (result.exitCode != 0 || header.size() != 3 || header[1] != "commit") {
    return std::nullopt;
  }
  GitCommit commit{.id = std::string(header[0]), .date = committerDate(result.output)};
  present_[commit.id] = commit;
  return commit;
}

ProcessResult GitMirror::fetchFiltered(const char* filter, std::vector<std::string> arguments) {
  arguments.emplace_back(filter);
  ProcessResult result = contact({.arguments = arguments});
  if (!refusesFilter(result)) {
    return result;
  }
  // Git would tell the server of the commits here, and so never get the files that they lack.
  if (std::ranges::any_of(listFolder(repository_ / "objects/pack"),
                          [](const FolderEntry& entry) { return entry.name.ends_with(".promisor"); })) {
    discard();
  }
  arguments.pop_back();
  return contact({.arguments = arguments});
}

ProcessResult GitMirror::fetchTip(const std::string& wanted) {
  const std::string refspec = fmt::format("+{}:{}", wanted, tipRef);
  ProcessResult result = fetchFiltered(withoutFiles, fetchArguments({"--depth=1", gitRemoteName, refspec}));
  if (result.exitCode != 0 && needsFullFetch(result)) {
    fetchEverything();
    result = contact({.arguments = fetchArguments({gitRemoteName, refspec})});
  }
  return result;
}

/// Fetches into a repository with no refs, as git takes all that its refs reach to be here already.
void GitMirror::fetchEverything() {
  discard();
  const ProcessResult result = contact(
      {.arguments = fetchArguments({"--update-shallow", gitRemoteName, "+refs/heads/*:refs/all/heads/*",
                                    "+refs/tags/*:refs/all/tags/*"})});
  if (result.exitCode != 0) {
    throw gitFailure(remote_, result);
  }
}

GitCommit GitMirror::fetchDefaultBranch() {
  const FileLock lock = lockForFetch();
  const ProcessResult result = fetchTip("HEAD");
  if (result.exitCode != 0 && !saidAny(result, {"couldn't find remote ref"})) {
    throw gitFailure(remote_, result);
  }
  const auto commit = result.exitCode == 0 ? takeTipAsDefault() : std::nullopt;
  if (!commit) {
    throw Error(ExitCode::Refused, fmt::format("{} is empty, or has no default branch", remote_.url),
                "name a branch, as in SOURCE#main");
  }
  return *commit;
}

std::optional<GitCommit> GitMirror::takeTipAsDefault() {
  auto commit = findCommit(fmt::format("{}^{{commit}}", tipRef));
  if (commit) {
    refs_["HEAD"] = commit->id;
  }
  return commit;
}

std::optional<std::string> GitMirror::guessDefaultBranch() const {
  return remote_.offline || refs_.contains("HEAD") ? std::nullopt : recall("");
}

void GitMirror::fetchDefaultBranchWith(const std::vector<std::string>& blobs) {
  const FileLock lock = lockForFetch();
  const ProcessResult result =
      fetchNamed(blobs, {"--depth=1", gitRemoteName, fmt::format("+HEAD:{}", tipRef)});
  if (result.exitCode == 0) {
    takeTipAsDefault();
  } else if (result.timedOut || wasDeniedAccess(result) ||
             saidAny(result, {"ssh: ", "unable to access", "unable to connect"})) {
    throw gitFailure(remote_, result);  // Nobody should wait for the same failure twice.
  }
}

std::string GitMirror::nameToFetch(const std::string& commit) const {
  const auto* ref = findIf(refs_, [&](const auto& entry) { return entry.second == commit; });
  return ref != nullptr && isGitRefName(ref->first) ? ref->first : commit;
}

std::vector<std::string> GitMirror::parentsOf(const std::string& commit) {
  constexpr std::string_view label = "parent ";
  const std::string object =
      runGit(repository_, environment_, {.arguments = {"cat-file", "commit", commit}}).output;
  std::vector<std::string> parents;
  for (const std::string_view line :
       splitLines(std::string_view(object).substr(0, object.find("\nauthor ")))) {
    if (line.starts_with(label)) {
      parents.emplace_back(line.substr(label.size()));
    }
  }
  return parents;
}

GitMirror GitMirror::historyOf(const std::string& commit) {
  // Apart from the mirror, where a commit that is present must have its trees.
  GitMirror history(folder_ / "history", route_, environment_);
  if (!history.findCommit(commit)) {
    const FileLock lock = history.lockForFetch();
    const ProcessResult fetched = history.fetchFiltered(
        onlyCommits, fetchArguments({"--update-shallow", gitRemoteName,
                                     fmt::format("+{}:{}", nameToFetch(commit), tipRef)}));
    if (fetched.exitCode != 0) {
      throw gitFailure(remote_, fetched);
    }
  }
  return history;
}

std::vector<std::string> GitMirror::readLines(std::vector<std::string> arguments) {
  std::string output;
  read({.arguments = std::move(arguments), .onOutput = [&](std::string_view chunk) { output += chunk; }});
  return mapped(splitLines(output), [](std::string_view line) { return std::string(line); });
}

bool GitMirror::descends(const std::string& commit, const std::string& ancestor) {
  return contains(parentsOf(commit), ancestor) ||
         contains(historyOf(commit).readLines({"rev-list", commit}), ancestor);
}

std::vector<std::string> GitMirror::subjectsSince(const std::string& commit, const std::string& ancestor) {
  const auto subjectsIn = [&](GitMirror& mirror, const std::string& bound) {
    auto lines = mirror.readLines({"rev-list", "--encoding=UTF-8", "--format=>%s", commit, bound, "--"});
    std::erase_if(lines, [](const std::string& line) { return !line.starts_with('>'); });
    return mapped(lines, [](const std::string& line) { return printableLine(line.substr(1)); });
  };
  const std::vector<std::string> parents = parentsOf(commit);
  // Offline, `descends` knows a merge's parents, but not what the other branch held.
  if (contains(parents, ancestor) && (parents.size() == 1 || remote_.offline)) {
    return subjectsIn(*this, "--max-count=1");
  }
  GitMirror history = historyOf(commit);
  return history.findCommit(ancestor) ? subjectsIn(history, "^" + ancestor) : std::vector<std::string>();
}

GitCommit GitMirror::require(const std::string& commit) {
  if (const auto known = present_.find(commit); known != present_.end()) {
    return known->second;
  }
  if (const auto found = findCommit(commit)) {
    return *found;
  }
  const FileLock lock = lockForFetch();
  // Every server gives what a ref points at. The id is for a commit that no ref names, or names no longer.
  std::vector<std::string> ways{nameToFetch(commit)};
  addOnce(ways, commit);
  ProcessResult result;
  for (const std::string& way : ways) {
    result = fetchTip(way);
    // Whatever the server sent, only an object with this very id counts.
    if (const auto found = findCommit(commit)) {
      return *found;
    }
  }
  if (result.exitCode != 0 && !needsFullFetch(result) && !saidAny(result, {"not our ref", "Cannot obtain"})) {
    throw gitFailure(remote_, result);
  }
  throw MissingCommit(ExitCode::Refused, fmt::format("{} has no commit {}", remote_.url, commit),
                      "its history may have been rewritten; name a branch, a tag or another commit");
}

ProcessResult GitMirror::fetchNamed(const std::vector<std::string>& blobs,
                                    const std::vector<std::string>& more) {
  std::vector<std::string> arguments = fetchArguments({withoutFiles, "--stdin"});
  append(arguments, more);
  // Were git to say which commits are here, the server would leave out their files.
  return contact({.arguments = std::move(arguments),
                  .input = join(blobs, "\n") + "\n",
                  .settings = {{"fetch.negotiationAlgorithm", "noop"}}});
}

void GitMirror::fetchBlobs(const std::vector<std::string>& ids) {
  const FileLock lock = lockForFetch();
  const ProcessResult result = fetchNamed(ids, {gitRemoteName});
  if (refusesFilter(result) || (result.exitCode != 0 && needsFullFetch(result))) {
    fetchEverything();
  } else if (result.exitCode != 0) {
    throw gitFailure(remote_, result);
  }
}

void GitMirror::read(GitCall call) {
  if (runGit(repository_, environment_, std::move(call)).exitCode != 0) {
    const auto lock = FileLock::acquire(folder_ / "fetch.lock", FileLock::Mode::Exclusive);
    discard();
    throw DamagedMirror(ExitCode::Failed, fmt::format("git cannot read the cached copy of {}", remote_.url),
                        "the copy was removed; run the command again");
  }
}

}  // namespace skills
