#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "index/submission.hpp"
#include "support/reporter.hpp"

namespace skills {

/// Gives the passphrase of an encrypted key file.
using PassphraseSource = std::function<std::string(const Path& keyFile)>;

struct PublisherOptions {
  Path folder;  ///< What is served.
  Path keys;    ///< Never inside `folder`.
  PassphraseSource passphrase;
  /// Runs a signer's script on a message, and gives what it prints.
  std::function<std::string(const Path& script, std::string_view message)> runSigner;
  /// Encrypts the keys that are made from now on. Empty leaves them plain.
  std::string newKeyPassphrase;
  Time now = currentTime();
  /// Checks everything and writes nothing.
  bool dryRun = false;
  /// How long the timestamp lasts from now on. Unset keeps the registry's own: 30 days at first.
  std::optional<std::chrono::seconds> timestampLifetime;
  /// How long superseded files stay, for readers and mirrors that are behind.
  std::chrono::seconds gracePeriod = std::chrono::days(7);
};

struct NewRegistry {
  std::string name;
  int rootKeys = 1;
  int rootThreshold = 1;
};

/// Makes the keys and an empty registry. Returns the fingerprint of its root.
Digest createRegistry(const PublisherOptions& options, const NewRegistry& registry);

/// Changes a registry. Other publishers wait while it lives, and readers see nothing until `commit`.
class Publisher {
 public:
  Publisher(PublisherOptions options, Reporter& reporter);
  ~Publisher();

  /// As it stands, with the changes not yet committed.
  std::optional<PluginDocument> plugin(const std::string& name);

  /// False if this version is already published with these files. Other files are `Refused`.
  bool add(const Submission& submission);
  /// Packs an archive that any number of `addDocument` calls may name.
  ArchiveReference addArchive(const FileTree& files);
  /// Adds a new plugin whose archives are already there. Memory grows with what is uncommitted: commit about
  /// every 100,000 plugins.
  void addDocument(const PluginDocument& document);

  /// These return false if the version was in that state already.
  bool setYanked(const std::string& name, const std::string& version, bool yanked);
  bool revoke(const std::string& name, const std::string& version, const std::string& reason);

  bool addReview(const std::string& name, const std::string& version, const PublishedReview& review);
  /// These two return false if the plugin was in that state already.
  bool setDeprecated(const std::string& name, const std::optional<Deprecation>& deprecation);
  bool setImported(const std::string& name, const std::optional<ImportChoice>& choice);

  /// Throws `Refused` if there is none.
  PluginDocument require(const std::string& name);

  /// Prunes, signs what changed, and writes the timestamp last. Does nothing if nothing changed.
  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace skills
