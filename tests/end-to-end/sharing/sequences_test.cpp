// Seeded sequences of local files, patches, pulls and branch switches.

#include <array>
#include <random>

#include "tests/end-to-end/sharing/sharing_fixture.hpp"

namespace skills::test {
namespace {

class SharedSequences : public SharingTest, public ::testing::WithParamInterface<unsigned> {
 protected:
  struct LocalFile {
    Path path;
    std::string content;
    std::uint32_t mode = 0;
  };

  SharedSequences() {
    release({});
    addUpstream();
    // Claude Code's copy is ignored, and Codex's is committed.
    replaceFile(project / ".gitignore", ".claude/\nlocal-*\n");
    commitAll(project);
    git(project, {"branch", "side"});
  }

  std::string addLocalFile() {
    std::string name = fmt::format("local-{}", ++count);
    const Path path =
        (random() % 2 == 0 ? claudeAlpha : codexAlpha) / (random() % 2 == 0 ? name : "cache/" + name);
    const LocalFile& file =
        locals.emplace_back(LocalFile{path, "<" + name + ">", std::array{0600U, 0640U, 0755U}[random() % 3]});
    replaceFile(file.path, file.content);
    setMode(file.path, file.mode);
    return name;
  }

  /// Each patch adds a line at the top, and upstream changes only the end.
  std::string patchOn(const Sandbox& machine) {
    std::string line = fmt::format("patched {}", ++count);
    replaceIn(machine.project / ".claude/skills/alpha/SKILL.md", "\ntop\n", "\ntop\n" + line + "\n");
    EXPECT_THAT(machine.run({"patch", "alpha"}), Succeeds());
    patched[branch].push_back(line);
    return line;
  }

  std::string updateOn(const Sandbox& machine) {
    releaseAlpha("top", "middle", fmt::format("end {}", ++count));
    EXPECT_THAT(machine.run({"update"}), Succeeds());
    return "update";
  }

  std::string catchUp() {
    // `update` could also move the lock, which is tried elsewhere.
    const Words command = random() % 2 == 0 ? Words{"install", "--frozen"} : Words{"doctor", "--fix"};
    EXPECT_THAT(run(command), Succeeds());
    return command.front();
  }

  std::string pull() {
    cloneForTeammate();
    EXPECT_THAT(teammate.run({"install", "--frozen"}), Succeeds());
    const std::string change = random() % 2 == 0 ? patchOn(teammate) : updateOn(teammate);
    commitAll(teammate.project);
    git(project, {"pull", "-q", "--ff-only", teammate.project, branch});
    return fmt::format("pull of {}, {}", change, catchUp());
  }

  std::string switchBranch() {
    cloneForTeammate();
    branch = branch == "main" ? "side" : "main";
    git(project, {"switch", "-q", branch});
    return fmt::format("switch to {}, {}", branch, catchUp());
  }

  std::string takeStep() {
    switch (random() % 8) {
      case 0:
      case 1:
        return addLocalFile();
      case 2:
        return patchOn(*this);
      case 3:
        return updateOn(*this);
      case 4:
        return pull();
      case 5:
        return switchBranch();
      case 6:
        updateOn(*this);
        given({"undo"});
        return "update, undo";
      default:
        EXPECT_THAT(run({"patch", "alpha", "--remove"}), Exits(patched[branch].empty() ? 3 : 0));
        patched[branch].clear();
        return "unpatch";
    }
  }

  void expectNothingLostOrLeaked() {
    Files everything = readFiles(project);
    everything.merge(readFiles(teammate.root));
    everything["backups"] = backups();
    for (const LocalFile& file : locals) {
      EXPECT_EQ(readFileIfExists(file.path), file.content) << file.path;
      EXPECT_TRUE(keepsMode(file.path, file.mode)) << file.path;
      EXPECT_EQ(std::ranges::count_if(
                    everything,
                    [&](const auto& each) { return each.second.find(file.content) != std::string::npos; }),
                1)
          << file.path;
    }
    const std::vector<std::string> lines(patched[branch].rbegin(), patched[branch].rend());
    for (const Path& copy : {claudeAlpha, codexAlpha}) {
      EXPECT_THAT(readFile(copy / "SKILL.md"),
                  HasSubstr("\ntop\n" + join(lines, "\n") + (lines.empty() ? "\n1" : "\n\n1")));
    }
    const Json verdict = run({"verify", "--json"}).json();
    for (const Json& mismatch : verdict["mismatches"]) {
      EXPECT_THAT(mismatch["message"].get<std::string>(), HasSubstr("has added files"));
    }
  }

  std::mt19937 random{GetParam()};
  int count = 0;
  std::string branch = "main";
  std::vector<LocalFile> locals;
  /// By branch.
  std::map<std::string, std::vector<std::string>> patched;
};

TEST_P(SharedSequences, LoseAndLeakNothing) {
  std::string trail;
  for (int step = 0; step < 25 && !HasFailure(); ++step) {
    SCOPED_TRACE(trail);
    trail += takeStep() + "; ";
    SCOPED_TRACE(trail);
    expectNothingLostOrLeaked();
  }
}

INSTANTIATE_TEST_SUITE_P(Seeded, SharedSequences, ::testing::Range(1U, 9U));

}  // namespace
}  // namespace skills::test
