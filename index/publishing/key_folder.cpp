#include "index/publishing/key_folder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "index/layout.hpp"
#include "support/collections.hpp"
#include "support/files/file_moves.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr const char* fingerprintsFile = "fingerprints";
constexpr std::uint64_t maxKeyBytes = 64ULL << 10;

Path signerScriptOf(const Path& keyFile) {
  return keyFile.parent() / (std::string(keyFile.stem()) + ".sign");
}

bool mayHoldKeyOf(std::string_view fileName, const std::string& role) {
  const auto isNamedFor = [&](const std::string& each) { return fileName.starts_with(each); };
  return fileName.ends_with(".pem") && (isNamedFor(role) || std::ranges::none_of(keyRoles(), isNamedFor));
}

}  // namespace

const std::vector<std::string>& keyRoles() {
  static const std::vector<std::string> roles{tuf::rootRole, tuf::targetsRole, layout::pluginsRole,
                                              tuf::snapshotRole, tuf::timestampRole};
  return roles;
}

KeyFolder::KeyFolder(const PublisherOptions& options, Reporter& reporter)
    : options_(options), reporter_(reporter) {
  // A server follows links, so a link inside the folder exposes the keys too.
  if (isWithin(realPath(options.keys), realPath(options.folder)) || isWithin(options.keys, options.folder)) {
    throw Error(ExitCode::Refused,
                fmt::format("the keys in {} are inside the registry, where anyone could download them",
                            options.keys.string()),
                fmt::format("give --keys a folder outside {}", options.folder.string()));
  }
}

SigningKeys KeyFolder::find(const std::string& role, const tuf::Signers& signers) {
  // Keys at hand come first: those of a dry run have no file, and none of them costs a question.
  std::vector<std::string> names;
  for (const auto& [name, key] : keys_) {
    names.push_back(name);
  }
  std::vector<FolderEntry> entries = listFolder(options_.keys);
  std::stable_partition(entries.begin(), entries.end(),
                        [&](const FolderEntry& entry) { return entry.name.starts_with(role); });
  for (const FolderEntry& entry : entries) {
    addOnce(names, entry.name);
  }

  SigningKeys found;
  for (const std::string& name : names) {
    if (found.size() == signers.keys.size() || !mayHoldKeyOf(name, role)) {
      continue;
    }
    const std::optional<tuf::SigningKey>& key = keyIn(name);
    const auto isSame = [&](const tuf::SigningKey& other) { return other.id() == key->id(); };
    if (key && signers.keys.contains(key->id()) && std::ranges::none_of(found, isSame)) {
      found.push_back(*key);
    }
  }
  return found;
}

SigningKeys KeyFolder::require(const std::string& role, const tuf::Signers& signers) {
  SigningKeys found = find(role, signers);
  if (std::ssize(found) < signers.threshold) {
    throw Error(ExitCode::Refused,
                fmt::format("this needs {} of the registry, and {} has {}",
                            countOf(signers.threshold, role + " key"), options_.keys.string(), found.size()),
                fmt::format("give --keys the folder that holds the keys; a lost one is replaced by "
                            "`skills registry rotate DIR {}`",
                            role));
  }
  return found;
}

SigningKeys KeyFolder::scriptedFor(const std::string& role) {
  SigningKeys found;
  for (const FolderEntry& entry : listFolder(options_.keys)) {
    if (entry.name.starts_with(role) && entry.name.ends_with(".sign")) {
      if (const auto& key = keyIn(std::string(Path(entry.name).stem()) + ".pem")) {
        found.push_back(*key);
      }
    }
  }
  return found;
}

tuf::SigningKey KeyFolder::create(const std::string& role) {
  tuf::SigningKey key = tuf::SigningKey::generate();
  const std::string fileName = fmt::format("{}-{:.8}.pem", role, key.id());
  if (!options_.dryRun) {
    if (!createFolders(options_.keys).empty()) {
      makePrivate(options_.keys);
    }
    replaceFile(options_.keys / fileName, key.pem(options_.newKeyPassphrase), Durability::Synced, 0600);
  }
  keys_[fileName] = key;
  return key;
}

void KeyFolder::retire(const std::string& role, const tuf::Signers& before, const tuf::Signers& after) {
  for (const tuf::SigningKey& key : find(role, before)) {
    for (const auto& [fileName, held] : keys_) {
      if (held && held->id() == key.id() && !after.keys.contains(key.id()) && !options_.dryRun &&
          fileName.starts_with(role)) {
        createFolders(options_.keys / "retired");
        renamePath(options_.keys / fileName, options_.keys / "retired" / fileName);
        if (const Path script = signerScriptOf(options_.keys / fileName); statusOf(script).exists()) {
          renamePath(script, options_.keys / "retired" / script.fileName());
        }
      }
    }
  }
}

void KeyFolder::recordRegistry(const Digest& fingerprint) const {
  if (!options_.dryRun) {
    const Path file = options_.keys / fingerprintsFile;
    replaceFile(file, readFileIfExists(file).value_or("") + fingerprint.hex() + "\n", Durability::Synced);
  }
}

void KeyFolder::requireRegistry(const Digest& fingerprint) const {
  const auto recorded = readFileIfExists(options_.keys / fingerprintsFile);
  if (recorded && recorded->find(fingerprint.hex()) == std::string::npos) {
    throw Error(ExitCode::Refused,
                fmt::format("the keys in {} were made for another registry than the one in {}",
                            options_.keys.string(), options_.folder.string()),
                "give --keys this registry's own folder; if it is that folder, the registry's first root was "
                "replaced");
  }
}

const std::optional<tuf::SigningKey>& KeyFolder::keyIn(const std::string& fileName) {
  const auto known = keys_.find(fileName);
  return known != keys_.end() ? known->second
                              : keys_.emplace(fileName, read(options_.keys / fileName)).first->second;
}

std::optional<tuf::SigningKey> KeyFolder::read(const Path& file) {
  const std::string pem = readFile(file, maxKeyBytes);
  if (const Path script = signerScriptOf(file); isReachable(script)) {
    auto key = tuf::PublicKey::fromPem(pem);
    if (!key) {
      throw Error(ExitCode::Refused,
                  fmt::format("{} is not an Ed25519, P-256 or RSA public key in PEM form", file.string()),
                  fmt::format("export the public half of the key that {} signs with", script.fileName()));
    }
    return tuf::SigningKey::heldBy(
        std::move(*key),
        [run = options_.runSigner, script](std::string_view message) { return run(script, message); },
        script);
  }
  if (pem.find("BEGIN PUBLIC KEY") != std::string::npos) {
    return std::nullopt;
  }
  if (const auto command = commandToMakePrivate(file)) {
    reporter_.warn(fmt::format("other users can read a key: run `{}`", *command));
  }
  if (pem.find("BEGIN ENCRYPTED PRIVATE KEY") == std::string::npos) {
    auto key = tuf::SigningKey::fromPem(pem);
    if (!key) {
      reporter_.warn(
          fmt::format("{} is not an Ed25519 private key in PEM form, and was passed over", file.string()));
    }
    return key;
  }
  // Keys that were made together share a passphrase, which is then asked for once.
  auto key = passphrase_.empty() ? std::nullopt : tuf::SigningKey::fromPem(pem, passphrase_);
  if (!key && options_.passphrase) {
    passphrase_ = options_.passphrase(file);
    key = tuf::SigningKey::fromPem(pem, passphrase_);
  }
  if (!key) {
    throw Error(ExitCode::Failed, fmt::format("the passphrase does not open {}", file.string()),
                "try again with the passphrase that the key was made with");
  }
  return key;
}

}  // namespace skills
