#include <fmt/format.h>

#include <random>
#include <set>

#include "support/text/text.hpp"
#include "tests/end-to-end/teams/team.hpp"
#include "tests/harness/clone_rule.hpp"

namespace skills::test {
namespace {

/// Runs seeded sequences of add, update, remove, edit and undo, and checks the project after each step.
class Sequences : public TeamTest, public ::testing::WithParamInterface<unsigned> {
 protected:
  static Files releaseOf(const std::string& plugin, int number) {
    const std::string body = fmt::format("top\n\nmiddle\n\nend {}\n", number);
    const std::string passing = fmt::format("{}-{}", plugin, number % 3);
    return {{fmt::format("skills/{}/SKILL.md", plugin), skillText(plugin, body)},
            {fmt::format("skills/{}/SKILL.md", passing), skillText(passing, body)}};
  }

  void publishNext(const std::string& plugin) {
    const int number = ++releases[plugin];
    TestPlugin release{plugin, fmt::format("1.{}.0", number), releaseOf(plugin, number)};
    if (plugin == "app" && number % 2 == 1) {
      release.dependencies["core"] = "^1";
    }
    registry.publish(release);
  }

  /// Adds a file, or a line where upstream never or always changes one.
  void edit(const Path& skill) {
    const std::string mark = fmt::format("edit-{}{}", edits.size(), editMark);
    edits.push_back(mark);
    const std::string text = readFile(skill / "SKILL.md");
    switch (random() % 3) {
      case 0:
        replaceFile(skill / (mark + ".md"), mark);
        break;
      case 1:
        replaceFile(skill / "SKILL.md", replaceAll(text, "\ntop\n", "\ntop\n" + mark + "\n"));
        break;
      default:
        replaceFile(skill / "SKILL.md", replaceAll(text, "\nend ", "\nend " + mark + " "));
    }
  }

  std::set<Path> foldersOnDisk() const {
    std::set<Path> folders;
    for (const Path& parent : {project / ".agents/skills", project / ".claude/skills"}) {
      for (const FolderEntry& entry : listFolder(parent)) {
        folders.insert(parent / entry.name);
      }
    }
    return folders;
  }

  std::vector<std::string> nextCommand() {
    const std::string plugin = random() % 2 == 0 ? "app" : "core";
    const std::string runtime = random() % 2 == 0 ? "codex" : "claude-code";
    const std::set<Path> folders = foldersOnDisk();
    switch (folders.empty() ? random() % 2 * 9 : random() % 10) {
      case 0:
      case 1:
        return {"add", plugin, "-a", runtime};
      case 2:
      case 3:
        publishNext(plugin);
        return {"update"};
      case 4:
        return {"remove", plugin};
      case 5:
        return {"remove", plugin, "-a", runtime};
      case 6:
      case 7:
      case 8:
        edit(*std::next(folders.begin(), static_cast<long>(random() % folders.size())));
        return {"list"};
      default:
        return {"undo"};
    }
  }

  void expectAgreement() const {
    std::set<Path> listed;
    for (const Json& row : run({"list", "--json"}).json()) {
      EXPECT_EQ(row["managed"], true) << row;
      for (const Json& place : row["destinations"]) {
        listed.insert(place.get<std::string>());
      }
    }
    EXPECT_EQ(listed, foldersOnDisk());
    // With the lock as its reference, `verify` may find nothing but the user's edits.
    const Json verdict = run({"verify", "--json"}).json();
    for (const Json& mismatch : verdict["mismatches"]) {
      EXPECT_THAT(mismatch["message"].get<std::string>(),
                  ::testing::AnyOf(HasSubstr("is edited"), HasSubstr("has added files")));
      EXPECT_THAT(textBelow(mismatch["path"].get<std::string>()), HasSubstr(editMark));
    }
    std::string everything = textBelow(project);
    for (const auto& [path, content] : readFiles(environment.stateFolder())) {
      everything += path.find("backups/") == std::string::npos ? "" : content;
    }
    for (const std::string& mark : edits) {
      EXPECT_NE(everything.find(mark), std::string::npos) << mark << " is lost";
    }
  }

  static std::string textBelow(const Path& folder) {
    std::string text;
    for (const auto& [path, content] : readFiles(folder)) {
      text += content;
    }
    return text;
  }

  std::mt19937 random{GetParam()};
  std::map<std::string, int> releases;
  std::vector<std::string> edits;
};

TEST_P(Sequences, DiskRecordsAndLockAgreeAndNoEditIsLost) {
  publishNext("core");
  publishNext("app");
  std::string trail;
  for (int step = 0; step < 30 && !HasFailure(); ++step) {
    const std::vector<std::string> command = nextCommand();
    trail += join(command, " ") + "; ";
    SCOPED_TRACE(trail);
    const Outcome outcome = run(command);
    EXPECT_THAT(outcome, ::testing::AnyOf(Succeeds(), Exits(3)));
    expectAgreement();
    EXPECT_TRUE(cloneGetsTheSameParts(*this));
  }
  // The records alone must now know every folder.
  removeTree(project / "skills.lock");
  ASSERT_THAT(run({"remove", "--all"}), Succeeds());
  EXPECT_THAT(foldersOnDisk(), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Seeded, Sequences, ::testing::Range(1U, 9U));

/// Runs seeded sequences on plugins with every kind of part, whose names clash.
class ClashingSequences : public TeamTest, public ::testing::WithParamInterface<unsigned> {
 protected:
  /// Each release has parts of its own name, and most have one or two of those that all plugins call `go`.
  void publishNext(const std::string& plugin) {
    const std::string version = fmt::format("1.{}.0", ++releases[plugin]);
    TestPlugin release = withEveryPart(plugin, version, plugin);
    for (const auto& [path, text] : withEveryPart(plugin, version, "go").files) {
      if (path == ".mcp.json") {
        Json servers = Json::parse(release.files[path]);
        servers.merge_patch(Json::parse(text));
        release.files[path] = prettyJson(servers);
      } else if (random() % 2 == 0) {
        release.files[path] = text;
      }
    }
    if (plugin == "app" && random() % 2 == 0) {
      release.dependencies["core"] = "^1";
    }
    registry.publish(release);
  }

  std::string oneOf(const std::vector<std::string>& words) { return words[random() % words.size()]; }

  std::vector<std::string> nextCommand() {
    const std::string plugin = oneOf(plugins);
    const std::string part = oneOf({plugin, "go"});
    // Windsurf has no switch, and no servers in a project.
    const std::string agent = oneOf({"claude-code", "claude-code", "codex", "windsurf"});
    const std::vector<std::vector<std::string>> commands{
        {"add", plugin, "-a", agent},
        {"add", plugin, "-a", agent, "--force"},
        {"add", plugin, "-a", "claude-code", "--force"},
        {"add", plugin, "-a", agent, "--mcp", part, "--force"},
        {"add", plugin, "-a", agent, "-s", "*", "--mcp", part, "--force"},
        {"update", "--mcp", "go", "core", "app", "tool"},
        {"update", "--force", "--mcp", "go", "core", "app", "tool"},
        {"install"},
        {"remove", plugin},
        {"remove", plugin, "-a", agent},
        {"remove", "-s", part},
        {"remove", "--mcp", part},
        {"disable", part},
        {"disable", part, oneOf({"--manual", "--agent=" + agent})},
        {"enable", part},
        {"undo"},
        {"undo"}};
    // Most commands need something to work on.
    const std::vector<std::string>& command =
        commands[random() % (locked().size() < 2 ? 5 : commands.size())];
    if (command[0] == "update") {
      publishNext(plugin);
    }
    return command;
  }

  const std::vector<std::string> plugins{"core", "app", "tool"};
  std::mt19937 random{GetParam()};
  std::map<std::string, int> releases;
};

TEST_P(ClashingSequences, AFreshCloneGetsTheSamePartsAfterEveryStep) {
  for (const std::string& plugin : plugins) {
    publishNext(plugin);
  }
  std::string trail;
  for (int step = 0; step < 40 && !HasFailure(); ++step) {
    const std::vector<std::string> command = nextCommand();
    const Outcome outcome = run(command);
    trail += fmt::format("{} ({}); ", join(command, " "), outcome.exitCode);
    SCOPED_TRACE(trail);
    EXPECT_THAT(outcome, ::testing::AnyOf(Succeeds(), Exits(3)));
    // The clone agrees to every server, and an `add` can bring a new version of one that it does not name.
    for (const std::string name : {"go", "core", "app", "tool"}) {
      if (outcome.err.find("agree to it: `skills install --mcp " + name) != std::string::npos) {
        EXPECT_THAT(run({"install", "--mcp", name}), Succeeds());
      }
    }
    EXPECT_THAT(run({"verify"}), Succeeds());
    EXPECT_TRUE(cloneGetsTheSameParts(*this));
  }
  ASSERT_THAT(run({"remove", "--all"}), Succeeds());
  EXPECT_THAT(readFiles(project), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Seeded, ClashingSequences, ::testing::Range(1U, 9U));

}  // namespace
}  // namespace skills::test
