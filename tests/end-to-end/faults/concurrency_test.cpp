#include <fmt/format.h>

#include <atomic>
#include <thread>

#include "support/files/file_lock.hpp"
#include "support/json/json.hpp"
#include "support/parallel.hpp"
#include "tests/harness/locations.hpp"
#include "tests/harness/registry_builder.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

constexpr std::size_t commands = 32;

class Concurrency : public SandboxTest {
 protected:
  static std::string pluginName(std::size_t index) { return fmt::format("plugin-{}", index); }

  void publish(std::size_t plugins) {
    for (std::size_t index = 0; index < plugins; ++index) {
      registry.publish({.name = pluginName(index)});
    }
    registry.serve();
    registry.addTo(*this);
  }

  static void runAtOnce(const std::function<Outcome(std::size_t)>& command) {
    forEachInParallel(commands, commands, [&](std::size_t index) {
      const Outcome outcome = command(index);
      EXPECT_THAT(outcome, Succeeds());
      EXPECT_THAT(outcome.err, testing::Not(testing::HasSubstr("locked")));
    });
  }

  RegistryBuilder registry{*this};
};

TEST_F(Concurrency, CommandsInOneProjectLoseNoRecord) {
  publish(commands);
  runAtOnce([&](std::size_t index) {
    return run({"add", pluginName(index), "-y", "-a", "claude-code", "codex"});
  });
  EXPECT_EQ(run({"list", "--json"}).json().size(), commands);
  EXPECT_EQ(run({"history", "--json"}).json().size(), commands);
  EXPECT_THAT(run({"install", "--frozen"}), Succeeds());
  runAtOnce([&](std::size_t index) {
    return index % 2 == 0 ? run({"remove", pluginName(index), "-y"}) : run({"list", "--json"});
  });
  EXPECT_EQ(run({"list", "--json"}).json().size(), commands / 2);
  EXPECT_EQ(listFolder(project / ".agents/skills").size(), commands / 2);
  EXPECT_THAT(run({"verify"}), Succeeds());
}

TEST_F(Concurrency, ProjectsShareOneCache) {
  constexpr std::size_t plugins = 4;
  publish(plugins);
  std::vector<Path> projects;
  for (std::size_t index = 0; index < commands / plugins; ++index) {
    projects.push_back(newRepository(fmt::format("project-{}", index)));
  }
  runAtOnce([&](std::size_t index) {
    return runIn(projects[index / plugins], {"add", pluginName(index % plugins), "-y", "-a", "claude-code"});
  });
  for (const Path& folder : projects) {
    EXPECT_EQ(runIn(folder, {"list", "--json"}).json().size(), plugins);
    EXPECT_THAT(runIn(folder, {"verify"}), Succeeds());
  }
}

TEST_F(Concurrency, AWriterSaysThatItWaitsAndAReaderDoesNotWait) {
  const Path source = folderWith("source", {{"SKILL.md", skillText("alpha")}});
  ASSERT_THAT(run({"add", source, "-y", "-a", "claude-code"}), Succeeds());
  const Path scopes = environment.stateFolder() / "scopes";
  std::optional lock =
      FileLock::acquire(scopes / listFolder(scopes).at(0).name / "lock", FileLock::Mode::Exclusive);
  EXPECT_THAT(run({"list"}), Succeeds("alpha"));
  std::atomic<bool> ended = false;
  const std::jthread writer([&] {
    EXPECT_THAT(execute(project, {"sh", "-c", R"("$0" remove alpha -y 2>../said)", builtProgram("skills")}),
                Succeeds());
    ended = true;
  });
  while (!ended && readFileIfExists(root / "said").value_or("").find("waiting for") == std::string::npos) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  EXPECT_FALSE(ended);
  EXPECT_TRUE(statusOf(project / ".claude/skills/alpha").exists());
  lock.reset();
}

}  // namespace
}  // namespace skills::test
