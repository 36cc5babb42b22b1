#include "support/collections.hpp"
#include "tests/end-to-end/sources/remotes.hpp"
#include "tests/harness/locations.hpp"
#include "tests/harness/registry_builder.hpp"

namespace skills::test {
namespace {

class Permissions : public RemotesTest {
 protected:
  void SetUp() override {
    // Root is bound by permissions only once it has given up its capabilities.
    if (execute(root, {"id", "-u"}).out == "0\n") {
      launcher_ = {"setpriv", "--bounding-set=-all", "--inh-caps=-all"};
    }
    if (runBound({"--version"}).exitCode != 0) {
      GTEST_SKIP() << "root cannot drop its capabilities here";
    }
  }

  Outcome runBound(const std::vector<std::string>& arguments) const {
    std::vector<std::string> command = launcher_;
    command.push_back(builtProgram("skills"));
    append(command, arguments);
    return execute(project, command);
  }

  void changeMode(const std::string& mode, const Path& path) const {
    ASSERT_THAT(execute(root, {"chmod", "-R", mode, path.string()}), Succeeds());
  }

 private:
  std::vector<std::string> launcher_;
};

TEST_F(Permissions, AReadOnlyCacheIsSearchedOffline) {
  RegistryBuilder acme(*this);
  acme.publish({.name = "pdf-forms"}).serve();
  acme.addTo(*this);
  push("o/shop", {{".claude-plugin/marketplace.json",
                   R"({"name": "shop", "plugins": [{"name": "pdf-tools", "source": "./a"}]})"},
                  {"a/SKILL.md", skillText("a")}});
  ASSERT_THAT(run({"marketplace", "add", "o/shop"}), Succeeds());
  const Outcome online = run({"search", "pdf"});
  ASSERT_THAT(online, testing::AllOf(Succeeds("pdf-forms"), Succeeds("pdf-tools")));

  changeMode("a-w", environment.cacheFolder());
  const Outcome offline = runBound({"search", "pdf", "--offline"});
  EXPECT_EQ(offline.out + offline.err, online.out + online.err);

  changeMode("a-r", environment.cacheFolder() / "marketplaces");
  EXPECT_THAT(runBound({"search", "pdf", "--offline"}), Exits(1, "could not be searched"));
  EXPECT_THAT(runBound({"find", "pdf", "--offline", "--json"}), Exits(1, "could not be searched"));
}

TEST_F(Permissions, AnUnreadableFileOfASourceIsNotTakenForGone) {
  const Path source = folderWith("source", below("skills", skillsNamed({"a", "b"})) +
                                               Files{{".claude-plugin/plugin.json", R"({"name": "kit"})"}});
  ASSERT_THAT(add({source.string()}), Succeeds());
  const Files before = readFiles(project);
  for (const char* file : {"skills/b/SKILL.md", ".claude-plugin/plugin.json"}) {
    changeMode("a-r", source / file);
    EXPECT_THAT(runBound({"update", "-y"}), Exits(1, file));
    changeMode("u+r", source / file);
    EXPECT_EQ(readFiles(project), before);
  }
}

}  // namespace
}  // namespace skills::test
