#include <fmt/format.h>

#include "cache/store.hpp"
#include "index/catalog/search_index.hpp"
#include "index/layout.hpp"
#include "index/local_registry.hpp"
#include "index/maintenance.hpp"
#include "index/reading/folder_registry.hpp"
#include "index/registry_client.hpp"
#include "registry-schema/discovery.hpp"
#include "support/files/file_moves.hpp"
#include "support/http/http.hpp"
#include "support/text/text.hpp"
#include "tests/harness/errors.hpp"
#include "tests/harness/registry_builder.hpp"

namespace skills::test {
namespace {

RegistryReport verifyFolder(const Path& folder, Time now, Reporter& reporter) {
  FolderRegistry registry(folder, now);
  return verifyRegistry(registry, reporter);
}

using std::chrono::days;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::SizeIs;

struct WarningLog : Reporter {
  void warn(std::string_view message) override { text += fmt::format("{}\n", message); }
  std::string text;
};

/// One run of a client on the sandbox's machine.
struct Visit {
  Visit(const Sandbox& sandbox, RegistryAddress address, bool offline = false)
      : http(sandbox.environment, log),
        store(sandbox.environment.cacheFolder()),
        spool(sandbox.root),
        client(std::move(address), {sandbox.environment, http, store, spool, log, offline}) {}

  std::shared_ptr<SourceTree> openLatest(const std::string& name) {
    return client.openArchive({client.plugin(name)->latest()->archive, name});
  }

  WarningLog log;
  HttpClient http;
  CacheStore store;
  Spool spool;
  RegistryClient client;
};

class SignedRegistry : public SandboxTest {
 protected:
  RegistryAddress address() const { return {"acme", {registry.location()}, registry.fingerprint}; }

  void addMany(int from, int to) {
    Publisher publisher(registry.publisherOptions(), log);
    const ArchiveReference archive = publisher.addArchive({{RelativePath::require("a"), {Blob("text")}}});
    for (int number = from; number < to; ++number) {
      publisher.addDocument(
          {{.name = fmt::format("p{}", number)}, {{.version = "1.0.0", .archive = archive}}});
    }
    publisher.commit();
  }

  PublisherOptions inDays(int count) const {
    PublisherOptions options = registry.publisherOptions();
    options.now += days(count);
    return options;
  }

  /// The files that `step` adds to the served folder or changes there.
  std::vector<std::string> writtenBy(const std::function<void()>& step) const {
    Files before = readFiles(registry.folder);
    step();
    std::vector<std::string> written;
    for (const auto& [path, content] : readFiles(registry.folder)) {
      if (!path.starts_with('.') && before[path] != content) {
        written.push_back(path);
      }
    }
    return written;
  }

  RegistryBuilder registry{*this};
  WarningLog log;
};

TEST_F(SignedRegistry, KeepsEveryPluginAsItsBinsAndShardsSplit) {
  SearchIndex index({});
  int count = 0;
  for (const int next : {10, 200, 1100}) {
    addMany(count, next);
    count = next;
    Visit visit(*this, address());
    visit.client.updateCatalog(index);
    EXPECT_EQ(index.size(), count);
    EXPECT_NE(visit.client.plugin("p3"), nullptr);
    EXPECT_EQ(visit.client.plugin(fmt::format("p{}", count)), nullptr);
  }
  EXPECT_TRUE(statusOf(registry.folder / "metadata/1.plugins-3.json").exists());
  EXPECT_EQ(verifyFolder(registry.folder, currentTime(), log).plugins, count);

  // An archive, a document, a shard, the two bins that list those, a snapshot and the timestamp.
  EXPECT_THAT(writtenBy([&] { registry.publish({.name = "pdf"}); }), SizeIs(7));
  EXPECT_THAT([&] { addMany(3, 4); }, FailsWith(ExitCode::Refused, "in the registry already"));
}

TEST_F(SignedRegistry, OrdersVersionsAndIsDescribedByTheLatestRelease) {
  for (const char* version : {"1.9.0", "1.10.0", "2.0.0-beta.1", "1.2.0"}) {
    registry.publish({.name = "pdf", .version = version, .description = version});
  }
  const PluginDocument document = registry.document("pdf");
  std::vector<std::string> versions;
  for (const PublishedVersion& release : document.versions) {
    versions.push_back(release.version);
  }
  EXPECT_THAT(versions, ElementsAre("2.0.0-beta.1", "1.10.0", "1.9.0", "1.2.0"));
  EXPECT_EQ(document.listing.description, "1.10.0");
  EXPECT_EQ(registry.yank("pdf", "1.10.0").document("pdf").latest()->version, "1.9.0");
}

TEST_F(SignedRegistry, PrunesOnlyAfterTheGracePeriodAndNeverWhatIsInUseAgain) {
  registry.publish({.name = "pdf"}).yank("pdf", "1.0.0");
  const auto documents = [&] { return listFolder(registry.folder / "targets/plugins").size(); };
  {
    Publisher publisher(inDays(6), log);
    publisher.setYanked("pdf", "1.0.0", false);
    publisher.commit();
  }
  EXPECT_EQ(documents(), 2);
  EXPECT_TRUE(statusOf(registry.folder / "metadata/1.snapshot.json").exists());

  refreshRegistry(inDays(8), log);
  EXPECT_FALSE(statusOf(registry.folder / "metadata/1.snapshot.json").exists());
  EXPECT_EQ(documents(), 2);
  refreshRegistry(inDays(14), log);
  EXPECT_EQ(documents(), 1);
  EXPECT_EQ(verifyFolder(registry.folder, inDays(14).now, log).plugins, 1);
}

TEST_F(SignedRegistry, RefreshRevivesEveryRoleAndTheRoot) {
  registry.publish({.name = "pdf"});
  EXPECT_EQ(refreshRegistry(inDays(1), log).otherRoles, 0);
  for (const int later : {400, 4000}) {
    EXPECT_THAT([&] { verifyFolder(registry.folder, inDays(later).now, log); },
                FailsWith(ExitCode::Unverified, "expired"));
    const Renewal renewal = refreshRegistry(inDays(later), log);
    EXPECT_EQ(renewal.otherRoles, 7);
    EXPECT_EQ(renewal.root.has_value(), later == 4000);
    EXPECT_NO_THROW(verifyFolder(registry.folder, inDays(later + 29).now, log));
  }
}

TEST_F(SignedRegistry, WarnsAPublisherWhoNeverRefreshes) {
  EXPECT_FALSE(Publisher(inDays(600), log).plugin("pdf"));
  EXPECT_EQ(log.text, "");
  EXPECT_FALSE(Publisher(inDays(700), log).plugin("pdf"));
  EXPECT_THAT(log.text, HasSubstr("skills registry refresh"));
}

TEST_F(SignedRegistry, DoesNotSignWhatWasSlippedIntoItsFolder) {
  registry.publish({.name = "pdf"});
  const Path bin =
      registry.folder / layout::metadataPath(layout::binsFor("plugins", 1).roleOf("plugins/pdf.json"), 2);
  replaceFile(bin, replaceAll(readFile(bin), "\"length\":", "\"length\":1"));
  EXPECT_THAT([&] { registry.publish({.name = "pdf", .version = "2.0.0"}); },
              FailsWith(ExitCode::Unverified, "0 valid"));
}

TEST_F(SignedRegistry, ArchivesOnlyThePartsOfAPluginThatIsCutFromAMarketplace) {
  const Path source = folderWith(
      "source",
      {{".claude-plugin/marketplace.json",
        R"({"name": "m", "plugins": [{"name": "one", "version": "1.0.0", "source": "./", "skills": ["./skills/a"],
                      "dependencies": ["two@^1"], "mcpServers": {"db": {"command": "serve", "args": ["-x"]}}}]})"},
       {"skills/a/SKILL.md", skillText("a")},
       {"skills/a/run.sh*", "#!/bin/sh\n"},
       {"skills/b/SKILL.md", skillText("b")},
       {"commands/go.md", "Go."},
       {"LICENSE", "MIT"}});
  Spool spool(root);
  const auto tree = openFolderTree(source, spool);
  const Plugin original = findPlugins(*tree, {}, log).at(0);
  const Submission submission = prepareSubmission(*tree, original, log);

  writeTree(submission.files, root / "archive");
  EXPECT_THAT(
      readFiles(root / "archive"),
      ElementsAre(::testing::Key(".claude-plugin/plugin.json"), ::testing::Key("LICENSE"),
                  ::testing::Key("commands/go.md"), ::testing::Key("skills/a/SKILL.md"),
                  ::testing::Key(platform.hasExecutableBit ? "skills/a/run.sh*" : "skills/a/run.sh")));
  const auto archive = openMemoryTree(submission.files);
  const Plugin packed = readPlugin(*archive, {}).value();
  EXPECT_THAT(discoverPluginSkills(*archive, packed).skills, SizeIs(1));
  EXPECT_EQ(packed.manifest.dependencies, original.manifest.dependencies);
  EXPECT_EQ(readPluginComponents(*archive, packed, log).mcpServers, original.manifest.mcpServers);
}

TEST_F(SignedRegistry, AsksOnlyForWhatChanged) {
  registry.publishAll({{.name = "pdf"}, {.name = "sql"}});
  mock::Server& server = registry.serve();
  Visit(*this, address()).openLatest("pdf");
  // Two roots, timestamp, snapshot, targets, plugins, one bin, the document and the archive.
  EXPECT_THAT(server.takeRequests(), SizeIs(9));
  Visit(*this, address()).openLatest("pdf");
  EXPECT_THAT(server.takeRequests(), SizeIs(2));
  EXPECT_NE(Visit(*this, address(), true).openLatest("pdf"), nullptr);
  EXPECT_THAT([&] { Visit(*this, address(), true).openLatest("sql"); },
              FailsWith(ExitCode::Failed, "not in the cache"));
  EXPECT_THAT(server.takeRequests(), SizeIs(0));
}

TEST_F(SignedRegistry, KeepsTheOldCopyWhenARefreshFailsMidway) {
  mock::Server& server = registry.publish({.name = "pdf"}).serve();
  Visit(*this, address()).openLatest("pdf");
  registry.publish({.name = "pdf", .version = "2.0.0"});
  server.addFault({.pathContains = "snapshot", .status = 404});
  EXPECT_THAT([&] { Visit(*this, address()).client.refresh(); },
              FailsWith(ExitCode::Failed, "this machine's copy is"));
  EXPECT_EQ(Visit(*this, address(), true).client.plugin("pdf")->latest()->version, "1.0.0");
}

TEST_F(SignedRegistry, FetchesAgainWhatWasDamagedOnThisMachine) {
  registry.publish({.name = "pdf"}).serve();
  Visit(*this, address()).openLatest("pdf");
  for (const Path& folder : {environment.cacheFolder(), environment.stateFolder()}) {
    for (const Path& entry : filesBelow(folder)) {
      if (statusOf(entry).size > 0) {
        std::string bytes = readFile(entry);
        bytes[bytes.size() / 2] ^= 1;
        replaceFile(entry, bytes);
      }
    }
  }
  Visit visit(*this, address());
  EXPECT_NE(visit.openLatest("pdf")->find(RelativePath::require("skills/pdf/SKILL.md")), nullptr);
  EXPECT_THAT(visit.log.text, HasSubstr("was damaged"));
}

TEST_F(SignedRegistry, MovesToAMirrorWhicheverFileIsBad) {
  registry.publish({.name = "pdf"}).serve();
  mock::Server faulty(registry.folder);
  RegistryAddress mirrored = address();
  mirrored.locations.insert(mirrored.locations.begin(), faulty.url());
  for (const auto kind : {mock::Fault::Kind::Corrupt, mock::Fault::Kind::Fail}) {
    for (const char* file :
         {"1.root", "timestamp", "snapshot", "targets.json", "plugins-", "pdf.json", ".tar.gz", ".json.gz"}) {
      SCOPED_TRACE(file);
      faulty.clearFaults();
      faulty.addFault({.kind = kind, .pathContains = file, .status = 404});
      removeTree(home);
      Visit visit(*this, mirrored);
      SearchIndex index({});
      EXPECT_NO_THROW(visit.openLatest("pdf"); visit.client.updateCatalog(index));
      EXPECT_THAT(visit.log.text, HasSubstr("failed, so trying"));
    }
  }
}

TEST_F(SignedRegistry, KeepsItsTokenFromAMirrorOnAnotherHost) {
  mock::Server& mirror = registry.publish({.name = "pdf"}).serve();
  Visit(*this, {"acme", {mock::unreachableUrl(), mirror.url()}, registry.fingerprint, "secret"})
      .openLatest("pdf");
  for (const mock::LoggedRequest& request : mirror.requests()) {
    EXPECT_FALSE(request.headers.contains("authorization"));
  }
}

TEST_F(SignedRegistry, ResumesADownloadAndDistrustsWhatWasLeft) {
  mock::Server& server = registry.publish({.name = "pdf"}).serve();
  const ArchiveReference archive = registry.document("pdf").versions[0].archive;
  const std::string bytes = readFile(registry.archivePath("pdf", "1.0.0"));
  for (const auto& [left, requests] : {std::pair{bytes.substr(0, 40), 1}, {std::string(40, 'x'), 2}}) {
    removeTree(home);
    CacheStore(environment.cacheFolder()).begin(archive.digest).write(left);
    Visit(*this, address()).client.openArchive({{archive.digest}, "pdf"});
    const auto asked = server.takeRequests();
    ASSERT_THAT(asked, SizeIs(requests));
    EXPECT_EQ(asked[0].headers.at("range"), "bytes=40-");
  }
}

TEST_F(SignedRegistry, OpensMoreArchivesThanItKeepsReady) {
  std::vector<TestPlugin> plugins(70);
  for (std::size_t number = 0; number < plugins.size(); ++number) {
    plugins[number].name = fmt::format("p{}", number);
  }
  registry.publishAll(plugins);
  Visit visit(*this, address());
  std::vector<WantedArchive> archives;
  for (const TestPlugin& plugin : plugins) {
    archives.insert(archives.begin(), {visit.client.plugin(plugin.name)->latest()->archive, plugin.name});
  }
  visit.client.prefetchArchives(archives);
  removeTree(registry.folder / "archives");
  for (const TestPlugin& plugin : plugins) {
    EXPECT_NE(visit.openLatest(plugin.name)->find(RelativePath::require("skills") / plugin.name), nullptr);
  }
}

TEST_F(SignedRegistry, RemembersARevocationThatTheRegistryTakesBack) {
  registry.publish({.name = "pdf"});
  copyEntry(registry.folder, root / "before");
  registry.revoke("pdf", "1.0.0", "steals tokens");
  const Digest archive = Visit(*this, address()).client.plugin("pdf")->versions[0].archive.digest;

  removeTree(registry.folder);
  renamePath(root / "before", registry.folder);
  registry.publish({.name = "a"}).publish({.name = "b"}).yank("pdf", "1.0.0");
  removeTree(environment.cacheFolder());
  Visit visit(*this, address());
  EXPECT_EQ(visit.client.plugin("pdf")->versions[0].revoked, "steals tokens");
  EXPECT_EQ(visit.client.knownRevocation("pdf", "9.9.9", archive), "steals tokens");
  EXPECT_FALSE(visit.client.knownRevocation("pdf", "9.9.9", std::nullopt));
}

TEST_F(SignedRegistry, CanBePinnedByALaterRoot) {
  rotateKeys(registry.publish({.name = "pdf"}).publisherOptions(), {"root"}, log);
  RegistryAddress pinned = address();
  pinned.fingerprint = Digest::of(readFile(registry.folder / "metadata/2.root.json"));
  EXPECT_NE(Visit(*this, pinned).client.plugin("pdf"), nullptr);
  pinned.fingerprint = Digest::of("another");
  EXPECT_THAT([&] { Visit(*this, pinned).client.refresh(); },
              FailsWith(ExitCode::Unverified, "not the pinned"));
}

TEST(PluginDocumentFormat, RefusesWhatCannotBeRight) {
  const std::string sound = writePluginDocument(
      {{.name = "pdf"},
       {{.version = "2.0.0",
         .archive = {{}, 7},
         .skills = {{.name = "a", .path = RelativePath::require("s/a")}}},
        {.version = "1.0.0", .archive = {{}, 1}, .dependencies = {{"sql", "", "^1"}}, .revoked = "why"}}});
  EXPECT_EQ(writePluginDocument(parsePluginDocument(sound, "it")), sound);
  for (const auto& [from, to] : {std::pair{"\"pdf\"", "\"../pdf\""},
                                 {"2.0.0", "latest"},
                                 {"2.0.0", "1.0.0"},
                                 {"s/a", "../a"},
                                 {":7", ":-7"},
                                 {"^1", "^^"},
                                 {"sha256:", "md5:"},
                                 {"1970-", "x"}}) {
    const std::string broken = replaceAll(sound, from, to);
    EXPECT_THAT([&] { parsePluginDocument(broken, "it"); }, FailsWith(ExitCode::Unverified, "it: ")) << to;
  }
  EXPECT_THAT([] { parsePluginDocument(R"({"formatVersion": 2})", "it"); },
              FailsWith(ExitCode::Failed, "newer"));
}

}  // namespace
}  // namespace skills::test
