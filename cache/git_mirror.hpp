#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cache/git_remote.hpp"
#include "support/files/file_lock.hpp"
#include "support/time.hpp"

namespace skills {

struct GitCommit {
  std::string id;
  Time date;
};

/// A shallow bare repository in the cache that holds commits and trees, and only the files that were asked
/// for. Processes may share it: one fetches at a time, and readers take no lock. For one thread at a time.
class GitMirror {
 public:
  /// The version of a mirror's layout. Make it part of the folder's key, so that no other version reads it.
  static constexpr std::string_view layout = "mirror-1";

  GitMirror(Path folder, GitRemote remote, Environment environment);

  const GitRemote& remote() const { return remote_; }
  bool isEmpty() const;

  /// Asks which commit a branch or else a tag is at; "" is the default branch. Nothing is fetched. Offline,
  /// the answer is the commit that was last `remember`ed.
  std::optional<std::string> resolve(const std::string& ref);
  /// The branches and tags that `resolve` has heard of.
  std::vector<std::string> refNames() const;
  /// From each tag to its commit. Empty offline.
  std::map<std::string, std::string> tags();
  void remember(const std::string& ref, const std::string& commit);

  /// Resolves and fetches the default branch in one request.
  GitCommit fetchDefaultBranch();
  /// The commit that was last `remember`ed for the default branch, unless the server has been asked since.
  std::optional<std::string> guessDefaultBranch() const;
  /// Fetches files of that guess, and the branch as it is now, in one request. Where the server will not do
  /// that, this does nothing.
  void fetchDefaultBranchWith(const std::vector<std::string>& blobs);
  /// Fetches the commit, with its trees, unless it is here.
  GitCommit require(const std::string& commit);
  bool holds(const std::string& commit) { return findCommit(commit).has_value(); }
  void fetchBlobs(const std::vector<std::string>& ids);
  /// Unless `ancestor` is its parent, this fetches the history of `commit`, without trees or files.
  bool descends(const std::string& commit, const std::string& ancestor);
  /// The subjects of the commits after `ancestor` up to `commit`, newest first. This fetches as `descends`
  /// does.
  std::vector<std::string> subjectsSince(const std::string& commit, const std::string& ancestor);

  /// Runs a command that only reads. If git finds the mirror damaged, the mirror is emptied and this throws.
  /// Several threads may do this at once.
  void read(GitCall call);
  /// The same for a command whose failure says nothing about the mirror.
  void readLeniently(GitCall call) { runGit(repository_, environment_, std::move(call)); }

 private:
  void create();
  FileLock lockForFetch();
  ProcessResult contact(const GitCall& call);
  /// Asks for less with `filter`, or else for all if the server bans that.
  ProcessResult fetchFiltered(const char* filter, std::vector<std::string> arguments);
  void discard();
  ProcessResult fetchTip(const std::string& wanted);
  void fetchEverything();
  ProcessResult fetchNamed(const std::vector<std::string>& blobs, const std::vector<std::string>& more);
  std::optional<GitCommit> takeTipAsDefault();
  std::optional<std::string> recall(const std::string& ref) const;
  /// The name of a ref that points at it, or else its id.
  std::string nameToFetch(const std::string& commit) const;
  /// A mirror with the commits up to `commit`, without trees or files.
  GitMirror historyOf(const std::string& commit);
  std::vector<std::string> parentsOf(const std::string& commit);
  std::vector<std::string> readLines(std::vector<std::string> arguments);
  void listRefs(const std::vector<std::string>& arguments);
  void listBranchesAndTags();
  std::optional<GitCommit> findCommit(const std::string& revision);
  Path memoryOf(const std::string& ref) const;

  Path folder_;
  Path repository_;
  GitRemote remote_;
  /// As `remote_`, or with a login or its SSH address once that has proved to be the way in.
  GitRemote route_;
  Environment environment_;
  /// Full names to commits, as the server gave them.
  std::map<std::string, std::string> refs_;
  bool listedBranchesAndTags_ = false;
  std::map<std::string, GitCommit> present_;
};

class MissingCommit : public Error {
 public:
  using Error::Error;
};

/// Thrown once a damaged mirror has been emptied. Asking again fetches afresh.
class DamagedMirror : public Error {
 public:
  using Error::Error;
};

}  // namespace skills
