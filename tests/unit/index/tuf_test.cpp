#include <functional>

#include "index/catalog/shards.hpp"
#include "index/layout.hpp"
#include "index/reading/remotes.hpp"
#include "index/tuf/canonical_json.hpp"
#include "index/tuf/metadata_writer.hpp"
#include "index/tuf/updater.hpp"
#include "support/files/file_moves.hpp"
#include "support/files/gzip.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"
#include "tests/harness/errors.hpp"
#include "tests/harness/locations.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::tuf {
namespace {

using std::chrono::days;
using test::FailsWith;

constexpr Time today = std::chrono::sys_days(std::chrono::year(2030) / 1 / 1);

struct RememberingStore : MetadataStore {
  std::optional<std::string> load(const std::string& role) override {
    return files.contains(role) ? std::optional(files[role]) : std::nullopt;
  }
  void save(const std::string& role, const std::string& bytes) override { files[role] = bytes; }
  ByName<std::string> files;
};

/// A repository in a folder that signs whatever it is told to, and one client of it.
struct Repository {
  Repository() {
    for (const char* role : {rootRole, timestampRole, snapshotRole, targetsRole}) {
      replaceKey(role);
    }
    writeRoot(keys[rootRole]);
    client.files[rootRole] = readFile(sandbox.root / "1.root.json");
    writeRole(targetsRole);
    release();
  }

  void replaceKey(const std::string& role) {
    keys[role] = {SigningKey::generate()};
    root.roles[role] = signersOf(keys[role]);
  }

  template <typename Document>
  std::string write(const std::string& role, Document& document, const std::vector<SigningKey>& signers) {
    ++document.version;
    document.expires = document.expires == Time() ? today + days(10) : document.expires;
    std::string bytes = signBody(bodyOf(document), signers);
    const bool versioned = role == rootRole || (root.consistentSnapshot && role != timestampRole);
    replaceFile(sandbox.root / (versioned ? versionedName(role, document.version) : role + ".json"), bytes);
    return bytes;
  }

  void writeRoot(const std::vector<SigningKey>& signers) { write(rootRole, root, signers); }
  void writeTimestamp() { write(timestampRole, timestamp, keys[timestampRole]); }
  void writeRole(const std::string& role) {
    write(role, roles[role], keys[role]);
    snapshot.roles[role].version = roles[role].version;
  }
  void release() {
    const std::string bytes = write(snapshotRole, snapshot, keys[snapshotRole]);
    timestamp.snapshot = {snapshot.version, FileFacts::of(bytes)};
    writeTimestamp();
  }

  void delegate(const std::string& from, const std::string& to, const std::string& pattern,
                bool terminating = false) {
    keys.try_emplace(to, std::vector{SigningKey::generate()});
    roles[from].delegations.push_back({to, signersOf(keys[to]), terminating, {pattern}});
    roles.try_emplace(to);
  }
  void releaseAllRoles() {
    for (const auto& [role, content] : roles) {
      writeRole(role);
    }
    release();
  }

  /// One run of the client.
  Updater& refresh(Time now = today) {
    updater.emplace(client.files[rootRole], *remote, client, UpdaterOptions{now});
    updater->refresh();
    updater->topTargets();
    return *updater;
  }

  test::Sandbox sandbox;
  ByName<std::vector<SigningKey>> keys;
  Root root;
  Timestamp timestamp;
  Snapshot snapshot;
  ByName<Targets> roles;
  RememberingStore client;
  std::unique_ptr<Remote> remote = folderRemote(sandbox.root);
  std::optional<Updater> updater;
};

TEST(CanonicalJson, SortsKeysAndEscapesOnlyQuotesAndBackslashes) {
  const Json value = Json::parse(R"({"z": [1, -2, true, null], "é": {}, "a": "line\n\"two\"\\\t"})");
  EXPECT_EQ(canonicalJson(value), "{\"a\":\"line\n\\\"two\\\"\\\\\t\",\"z\":[1,-2,true,null],\"é\":{}}");
  EXPECT_THAT([] { canonicalJson(Json::parse("[1.5]")); }, FailsWith(ExitCode::Unverified, "not whole"));
}

TEST(SigningKey, SurvivesEncryptionAndVerifiesOnlyItsOwnMessage) {
  const SigningKey key = SigningKey::generate();
  const std::string sealed = key.pem("correct horse");
  EXPECT_FALSE(SigningKey::fromPem(sealed, "wrong horse"));
  EXPECT_FALSE(SigningKey::fromPem(sealed));
  EXPECT_FALSE(SigningKey::fromPem(""));
  const std::string signature = SigningKey::fromPem(sealed, "correct horse").value().sign("message");

  EXPECT_TRUE(key.publicKey().verifies("message", signature));
  EXPECT_FALSE(key.publicKey().verifies("massage", signature));
  for (const std::string& malformed :
       {std::string(), std::string("zz"), signature.substr(2), signature + "00"}) {
    EXPECT_FALSE(key.publicKey().verifies("message", malformed)) << malformed;
  }
  for (const PublicKey& other :
       std::vector<PublicKey>{{"ed25519", "ed25519", ""},
                              {"ecdsa", "ecdsa-sha2-nistp256", key.publicKey().value},
                              {"rsa", "rsassa-pss-sha256", ""},
                              {"ed25519", "other", key.publicKey().value}}) {
    EXPECT_FALSE(other.verifies("message", signature)) << other.type << ' ' << other.scheme;
  }
}

TEST(FileFacts, NeedOneKnownHashAndAllKnownOnesRight) {
  const std::string sha512 = hashWith("sha512", "abc").value();
  EXPECT_TRUE(sha512.starts_with("ddaf35a193617aba"));
  EXPECT_TRUE((FileFacts{3, {{"sha512", sha512}, {"future", "00"}}}.matches("abc")));
  EXPECT_FALSE((FileFacts{3, {{"future", "00"}}}.matches("abc")));
  EXPECT_FALSE((FileFacts{3, {{"sha512", sha512}, {"sha256", "00"}}}.matches("abc")));
  EXPECT_FALSE((FileFacts{4, {{"sha512", sha512}}}.matches("abc")));
}

struct Attack {
  const char* name;
  std::function<void(Repository&)> carryOut;
  const char* message;
};

void editFile(const Path& file, const std::function<void(Json&)>& edit) {
  Json json = Json::parse(readFile(file));
  edit(json);
  replaceFile(file, json.dump());
}

std::vector<Attack> attacksOnRoots() {
  return {
      {"a root that the old key did not sign",
       [](Repository& r) {
         r.replaceKey(rootRole);
         r.writeRoot(r.keys[rootRole]);
       },
       "root metadata has 0 valid signatures"},
      {"a root that its own key did not sign",
       [](Repository& r) {
         const auto old = r.keys[rootRole];
         r.replaceKey(rootRole);
         r.writeRoot(old);
       },
       "root metadata has 0 valid signatures"},
      {"one key under two IDs",
       [](Repository& r) {
         r.root.roles[rootRole].keys["alias"] = r.keys[rootRole][0].publicKey();
         r.root.roles[rootRole].threshold = 2;
         r.writeRoot(r.keys[rootRole]);
         editFile(r.sandbox.root / "2.root.json", [](Json& json) {
           json["signatures"].push_back({{"keyid", "alias"}, {"sig", json["signatures"][0]["sig"]}});
         });
       },
       "has 1 valid signature from trusted keys, and needs 2"},
      {"an old root under a new name",
       [](Repository& r) { copyEntry(r.sandbox.root / "1.root.json", r.sandbox.root / "2.root.json"); },
       "where version 2 was expected"},
      {"an expired last root",
       [](Repository& r) {
         r.root.expires = today;
         r.writeRoot(r.keys[rootRole]);
       },
       "root metadata expired"},
  };
}

std::vector<Attack> attacksOnFreshness() {
  return {
      {"an older timestamp",
       [](Repository& r) {
         r.timestamp.version -= 2;
         r.writeTimestamp();
       },
       "timestamp metadata was rolled back"},
      {"an older snapshot",
       [](Repository& r) {
         r.snapshot.version -= 2;
         r.release();
       },
       "snapshot metadata was rolled back"},
      {"an older role",
       [](Repository& r) {
         r.snapshot.roles[targetsRole].version = 1;
         r.release();
       },
       "targets metadata was rolled back"},
      {"a dropped role",
       [](Repository& r) {
         r.snapshot.roles.clear();
         r.release();
       },
       "no longer lists"},
      {"an expired timestamp",
       [](Repository& r) {
         r.timestamp.expires = today;
         r.writeTimestamp();
       },
       "timestamp metadata expired"},
      {"an expired snapshot",
       [](Repository& r) {
         r.snapshot.expires = today;
         r.release();
       },
       "snapshot metadata expired"},
      {"an expired role",
       [](Repository& r) {
         r.roles[targetsRole].expires = today;
         r.releaseAllRoles();
       },
       "targets metadata expired"},
      {"an old role under a new name",
       [](Repository& r) {
         r.releaseAllRoles();
         replaceFile(r.sandbox.root / "3.targets.json", readFile(r.sandbox.root / "2.targets.json"));
       },
       "where version 3 was expected"},
  };
}

std::vector<Attack> attacksOnFiles() {
  const auto onTimestamp = [](const std::function<void(Json&)>& edit) {
    return [edit](Repository& r) { editFile(r.sandbox.root / "timestamp.json", edit); };
  };
  return {
      {"an added field", onTimestamp([](Json& json) { json["signed"]["extra"] = 1; }), "0 valid signatures"},
      {"a repeated signature",
       onTimestamp([](Json& json) { json["signatures"].push_back(Json(json["signatures"][0])); }),
       "repeats a key ID"},
      {"another role's type", onTimestamp([](Json& json) { json["signed"]["_type"] = "snapshot"; }), "_type"},
      {"a later specification", onTimestamp([](Json& json) { json["signed"]["spec_version"] = "2.0"; }),
       "1.x"},
      {"an endless timestamp", onTimestamp([](Json& json) { json["padding"] = std::string(1 << 20, ' '); }),
       "larger"},
      {"another role's key",
       [](Repository& r) {
         r.keys[snapshotRole] = r.keys[timestampRole];
         r.release();
       },
       "snapshot metadata has 0 valid signatures"},
      {"a swapped snapshot",
       [](Repository& r) {
         r.release();
         replaceFile(r.sandbox.root / "3.snapshot.json", readFile(r.sandbox.root / "2.snapshot.json"));
       },
       "does not match its signed digest"},
      {"a delegation named like a top-level role",
       [](Repository& r) {
         r.roles[targetsRole].delegations.push_back({.role = rootRole, .patterns = {"*"}});
         r.releaseAllRoles();
       },
       "reserved"},
  };
}

TEST(Updater, RefusesEachAttack) {
  for (const auto& attacks : {attacksOnRoots(), attacksOnFreshness(), attacksOnFiles()}) {
    for (const Attack& attack : attacks) {
      SCOPED_TRACE(attack.name);
      Repository repository;
      repository.releaseAllRoles();
      repository.refresh();
      attack.carryOut(repository);
      EXPECT_THAT([&] { repository.refresh(); }, FailsWith(ExitCode::Unverified, attack.message));
    }
  }
}

TEST(Updater, NoticesThatAnUnchangedTimestampHasExpired) {
  Repository repository;
  repository.timestamp.expires = today + days(1);
  repository.writeTimestamp();
  repository.refresh();
  EXPECT_THAT([&] { repository.refresh(today + days(2)); },
              FailsWith(ExitCode::Unverified, "timestamp metadata expired"));
}

TEST(Updater, PassesThroughAnExpiredRoot) {
  Repository repository;
  for (const Time expires : {today - days(1), today + days(1)}) {
    repository.root.expires = expires;
    repository.writeRoot(repository.keys[rootRole]);
  }
  EXPECT_EQ(repository.refresh().trust().root().version, 3);
}

TEST(Updater, RecoversFromAForgedVersionOnceTheKeyIsReplaced) {
  Repository repository;
  repository.timestamp.version = 9999;
  repository.writeTimestamp();
  repository.refresh();

  repository.timestamp.version = 1;
  repository.replaceKey(timestampRole);
  repository.writeRoot(repository.keys[rootRole]);
  repository.writeTimestamp();
  EXPECT_EQ(repository.refresh().trust().timestamp().version, 2);
}

TEST(Updater, WorksWithoutConsistentSnapshots) {
  Repository repository;
  repository.root.consistentSnapshot = false;
  repository.writeRoot(repository.keys[rootRole]);
  repository.roles[targetsRole].files["a b/c"] = FileFacts::of("text");
  repository.releaseAllRoles();
  Updater& updater = repository.refresh();
  EXPECT_EQ(updater.targetRequest("a b/c", updater.findTarget("a b/c").value()).path, "a%20b/c");
}

TEST(Delegations, AreSearchedInOrderWithinTheirPatterns) {
  Repository repository;
  repository.delegate(targetsRole, "first", "*/*");
  repository.delegate(targetsRole, "closed", "closed/*", true);
  repository.delegate(targetsRole, "last", "*/*");
  repository.delegate("first", "first", "*/*");
  repository.roles["first"].files = {{"both/x", FileFacts::of("first")},
                                     {"too/deep/x", FileFacts::of("first")}};
  for (const char* path : {"both/x", "only/x", "closed/x"}) {
    repository.roles["last"].files[path] = FileFacts::of("last");
  }
  repository.releaseAllRoles();

  Updater& updater = repository.refresh();
  EXPECT_EQ(updater.findTarget("both/x"), FileFacts::of("first"));
  EXPECT_EQ(updater.findTarget("only/x"), FileFacts::of("last"));
  EXPECT_FALSE(updater.findTarget("closed/x"));
  EXPECT_FALSE(updater.findTarget("too/deep/x"));
}

TEST(Delegations, CheckASharedRoleAgainstEachDelegator) {
  Repository repository;
  for (const std::string parent : {"a", "b"}) {
    repository.delegate(targetsRole, parent, parent + "/*");
    repository.delegate(parent, "shared", parent + "/*");
    repository.roles["shared"].files[parent + "/x"] = FileFacts::of("text");
  }
  repository.roles["b"].delegations[0].signers = signersOf({SigningKey::generate()});
  repository.releaseAllRoles();

  Updater& updater = repository.refresh();
  EXPECT_TRUE(updater.findTarget("a/x"));
  EXPECT_THAT([&] { updater.findTarget("b/x"); }, FailsWith(ExitCode::Unverified, "0 valid signatures"));
}

TEST(Delegations, EndAtALimit) {
  Repository repository;
  for (int depth = 0; depth < 320; ++depth) {
    repository.delegate(depth == 0 ? targetsRole : std::to_string(depth), std::to_string(depth + 1), "*");
  }
  repository.releaseAllRoles();
  EXPECT_THAT([&] { repository.refresh().findTarget("x"); },
              FailsWith(ExitCode::Unverified, "delegated roles"));
}

TEST(RegistryLimits, TooManyNewRoots) {
  Repository repository;
  for (int count = 0; count < 2560; ++count) {
    repository.writeRoot(repository.keys[rootRole]);
  }
  EXPECT_THAT([&] { repository.refresh(); }, FailsWith(ExitCode::Unverified, "new roots in one refresh"));
}

TEST(RegistryLimits, SignedSizesAreRefusedBeforeAnyDownload) {
  Repository repository;
  const FileFacts huge{10 * layout::documentBytes.value, FileFacts::of("").hashes};
  EXPECT_THAT(
      [&] { layout::targetRequest(repository.refresh(), "plugins/pdf.json", huge, layout::documentBytes); },
      FailsWith(ExitCode::Unverified, "size of a plugin's document"));

  repository.release();
  repository.timestamp.snapshot.facts.length = huge.length;
  repository.writeTimestamp();
  EXPECT_THAT([&] { repository.refresh(); }, FailsWith(ExitCode::Unverified, "size of signed metadata"));
}

TEST(RegistryLimits, TooManyBins) {
  Repository repository;
  repository.delegate(targetsRole, "plugins", "plugins/*");
  HashedBins& bins = repository.roles["plugins"].bins.emplace(HashedBins{"bin", 20});
  bins.signers = signersOf(repository.keys["plugins"]);
  repository.releaseAllRoles();
  EXPECT_THAT([&] { layout::binsOf(repository.refresh(), "plugins"); },
              FailsWith(ExitCode::Unverified, "hashed bins of a role"));
}

TEST(RegistryLimits, AShardThatUnpacksTooFar) {
  std::string mebibyte;
  GzipWriter writer([&](std::string_view chunk) { mebibyte += chunk; });
  writer.write(std::string(1 << 20, ' '));
  writer.finish();
  const std::string shard = replaceAll(std::string(10 * (shardBytes.value >> 20), '.'), ".", mebibyte);
  EXPECT_THAT([&] { decodeShard(shard, {}); }, FailsWith(ExitCode::Unverified, "size of a catalogue shard"));
}

TEST(Delegations, FollowHashPrefixesAndSuccinctBins) {
  // The SHA-256 of "abc" starts with ba78.
  EXPECT_TRUE((Delegation{.hashPrefixes = {"00", "ba7"}}.covers("abc")));
  EXPECT_FALSE((Delegation{.hashPrefixes = {"bb"}}.covers("abc")));
  for (const auto& [bits, role] :
       {std::pair{1U, "bin-1"}, {4U, "bin-b"}, {5U, "bin-17"}, {11U, "bin-5d3"}, {32U, "bin-ba7816bf"}}) {
    EXPECT_EQ((HashedBins{"bin", bits}.roleOf("abc")), role);
  }
}

TEST(Updater, VerifiesARealRepository) {
  const auto folder = test::sharedPath("data/tuf/tuf-on-ci-0.11");
  if (!folder) {
    GTEST_SKIP() << "the real repository is not beside the checkout";
  }
  const auto remote = folderRemote(*folder);
  MetadataStore nothing;
  const std::string root = readFile(*folder / "initial_root.json");
  Updater updater(root, *remote, nothing, {parseTime("2025-02-09T09:17:23Z").value(), "metadata/"});
  updater.refresh();

  const std::string target = "delegatedrole/artifact";
  const FileFacts facts = updater.findTarget(target).value();
  RemoteRequest request = updater.targetRequest(target, facts);
  request.path.insert(0, "targets/");
  EXPECT_NO_THROW(checkTarget(target, facts, remote->fetch(request).take()));
  EXPECT_THAT([&] { Trust(replaceAll(root, "@jku", "@ukj"), Time()); },
              FailsWith(ExitCode::Unverified, "0 valid"));
}

}  // namespace
}  // namespace skills::tuf
