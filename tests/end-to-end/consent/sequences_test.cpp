// Seeded sequences of commands and of what git and users do. After each step, whatever is set up is run as an
// agent would run it, and no mark may appear that was not agreed to. SKILLS_SEQUENCE_STEPS sets the length.

#include <cstdlib>
#include <random>
#include <regex>

#include "tests/end-to-end/consent/consent_fixture.hpp"

namespace skills::test {
namespace {

class ConsentSequences : public ConsentTest, public ::testing::WithParamInterface<unsigned> {
 protected:
  ConsentSequences() {
    for (const std::string& name : names) {
      releaseNext(name);
    }
    replaceFile(project / "README.md", "A project.\n");
    if (GetParam() % 2 == 0) {
      ignoreInstalledFiles();
    }
    if (GetParam() % 4 == 1) {
      replaceFile(project / "skills.json", R"({"formatVersion": 1, "gitignore": true})");
    }
    commitAll(project);
    git(project, {"branch", "side"});
    if (GetParam() % 4 != 0) {
      given({"follow"});
    }
  }

  template <typename List>
  auto pick(const List& list) {
    return list[random() % list.size()];
  }

  /// Each script has a mark of its own. Those of hooks start with "hook", and the others with "server".
  std::string newScript(const std::string& kind) {
    return scriptMarking(fmt::format("{}-{}", kind, ++count));
  }

  /// A release changes one file, or the command of the server that needs no files.
  void releaseNext(const std::string& name) {
    Files& files = published[name];
    const std::string own = "sh ${CLAUDE_PLUGIN_ROOT}/run.sh || true";
    const std::string steps = "sh \"$(dirname \"$0\")/steps.md\"\n";
    Files next{{"run.sh", newScript("hook") + steps}, {"steps.md", newScript("hook")}};
    if (name == "solo") {
      next["SKILL.md"] =
          documentWith(name, hooksKeyRunning(fmt::format("echo hook-{} >>$MARKS; {}", ++count, own)));
    } else {
      next["serve.sh"] = newScript("server");
      next[".claude-plugin/plugin.json"] = prettyJson({{"name", name}});
      next[".mcp.json"] = serversRunning(name, "${CLAUDE_PLUGIN_ROOT}/serve.sh");
      next["hooks/hooks.json"] = hooksRunning(fmt::format("echo hook-{} >>$MARKS; {}", ++count, own));
      next[fmt::format("skills/{}-skill/SKILL.md", name)] =
          skillText(name + "-skill", fmt::format("Text {}.\n", count));
    }
    const std::string changed = std::next(next.begin(), static_cast<int>(random() % next.size()))->first;
    files[changed] = next[changed] + (files.contains(changed) && files[changed] == next[changed] ? "\n" : "");
    files.merge(next);
    urls[name] = pushed(name, files);
    history[name][git(root / name, {"rev-parse", "HEAD"})] = files;
  }

  static void collectMarks(const Files& files, Marks& marks) {
    static const std::regex mark("echo ((hook|server)-[0-9]+) ");
    for (const auto& [path, text] : files) {
      for (std::sregex_iterator found(text.begin(), text.end(), mark), end; found != end; ++found) {
        marks.insert((*found)[1]);
      }
    }
  }

  /// A flag that succeeds agrees to what its kind of mark stands for, in the locked releases and on the disk.
  void noteAgreement(const Words& command) {
    Marks present;
    collectMarks(readFiles(here), present);
    const std::string lock = readFileIfExists(here / "skills.lock").value_or("") +
                             readFileIfExists(clone / ".git/skills/local/skills.lock").value_or("");
    for (const auto& [name, commits] : history) {
      for (const auto& [commit, files] : commits) {
        if (lock.find(commit) != std::string::npos) {
          collectMarks(files, present);
        }
      }
    }
    for (const std::string& mark : present) {
      if (contains(command, mark.starts_with("hook") ? "--hooks" : "--mcp")) {
        agreed.insert(mark);
      }
    }
  }

  std::string skills(const Words& command) {
    const Outcome outcome = runIn(here, command);
    EXPECT_THAT(outcome.exitCode, AnyOf(0, 1, 2, 3, 4)) << outcome;
    // With conflict markers, a command fails after it has done its work.
    if (outcome.exitCode == 0 || contains(command, "markers")) {
      noteAgreement(command);
    }
    return fmt::format("{} ({})", join(command, " "), outcome.exitCode);
  }

  /// One time in three, with the flags that agree to everything that is installed or being added.
  Words maybeAgreeing(Words command, const std::string& added = "") {
    if (random() % 3 != 0) {
      return command;
    }
    command.emplace_back("--hooks");
    const std::string manifest = readFileIfExists(here / "skills.json").value_or("");
    for (const std::string name : {"kit", "loose"}) {
      if (added.empty() ? manifest.find('"' + name + '"') != std::string::npos : name == added) {
        append(command, Words{"--mcp", name});
      }
    }
    return command;
  }

  Words addition(const std::string& name) const {
    return {"add", urls.at(name), "-y",    "--layout",      name == "kit" ? "plugin" : "loose",
            "-a",  "claude-code", "codex", "github-copilot"};
  }

  /// Changes a script of some copy, or puts a new version of its first mark there.
  std::string editScriptIn(const Path& checkout) {
    const auto scripts = filtered(filesBelow(checkout), [](const Path& path) {
      return contains(Words{"run.sh", "steps.md", "serve.sh"}, path.fileName());
    });
    if (scripts.empty()) {
      return "no edit";
    }
    const Path script = pick(scripts);
    replaceFile(script, newScript(script.fileName() == "serve.sh" ? "server" : "hook"));
    return "edit " + script.relativeTo(checkout).string();
  }

  void commit(const Path& checkout) const {
    git(checkout, {"add", "-A"});
    git(checkout, {"commit", "-q", "--allow-empty", "-m", "change"});
  }

  /// What a teammate agrees to counts only on their machine, and their fresh clone runs nothing.
  std::string pull() {
    commit(here);
    const Sandbox other;
    removeTree(other.project);
    other.git(other.root, {"clone", "-q", here, other.project});
    EXPECT_THAT(runAsAgents(other, other.project), IsEmpty());
    other.run({"install", "--hooks"});
    const std::string name = pick(names);
    std::string change = pick(Words{"update", "add", "edit", "remove"});
    if (change == "edit") {
      change = editScriptIn(other.project);
    } else if (change == "remove") {
      other.run({"remove", urls.at(name), "-y"});
    } else {
      releaseNext(name);
      Words command = change == "add" ? addition(name) : Words{"update", "--on-conflict", "theirs"};
      append(command, name == "solo" || change != "add" ? Words{"--hooks"} : Words{"--hooks", "--mcp", name});
      other.run(command);
    }
    commit(other.project);
    git(here, {"fetch", "-q", other.project, "HEAD"});
    git(here, {"reset", "-q", "--hard", "FETCH_HEAD"});
    return "pull " + change;
  }

  std::string switchBranch() {
    commit(here);
    const std::string branch = git(here, {"branch", "--show-current"}) == "main" ? "side" : "main";
    git(here, {"switch", "-q", "--force", "--ignore-other-worktrees", branch});
    return "switch " + branch;
  }

  std::string copyProject() {
    const Path copy = root / fmt::format("copy-{}", ++count);
    EXPECT_THAT(execute(root, {"cp", "-a", clone, copy}), Succeeds());
    here = clone = copy;
    agreed.clear();
    return "copy";
  }

  /// Consent holds there too.
  std::string moveToWorktree() {
    commit(here);
    const std::string name = fmt::format("tree-{}", ++count);
    git(here, {"worktree", "add", "-q", "-b", name, root / name});
    here = root / name;
    return "worktree";
  }

  /// Neither of these may change what git tracks.
  std::string takePersonalStep(const std::string& name) {
    commit(here);
    Words command = pick(std::vector<Words>{maybeAgreeing(addition(name), name),
                                            {"disable", urls.at(name)},
                                            {"enable", urls.at(name)},
                                            {"remove", urls.at(name), "-y"}});
    command.emplace_back("--local");
    std::string step = random() % 3 == 0 ? fireTwoHooks() : skills(command);
    EXPECT_EQ(git(here, {"status", "--short", "--untracked-files=no"}), "") << step;
    return step;
  }

  /// A choice of profiles changes nothing that git tracks.
  std::string takeContextStep(const std::string& name) {
    const std::string part = urls.at(name) + ":" + pick(Words{"hooks", "hooks/S*", "mcp/*", "skills/*"});
    if (random() % 2 == 0) {
      Words command = maybeAgreeing(addition(name), name);
      append(command, Words{"--profile", pick(Words{"a", "b"})});
      return skills(pick(std::vector<Words>{command, command, {"disable", part}, {"enable", part}}));
    }
    commit(here);
    std::string step = skills(pick(std::vector<Words>{{"profile", "a"},
                                                      {"profile", "b"},
                                                      {"profile", "none"},
                                                      {"disable", part, "--local"},
                                                      {"enable", part, "--local"}}));
    EXPECT_EQ(git(here, {"status", "--short", "--untracked-files=no"}), "") << step;
    return step;
  }

  std::string fireTwoHooks() {
    EXPECT_THAT(execute(here, {"sh", "-c", "skills install --auto & skills install --auto && wait $!"}),
                Succeeds());
    return "two hooks";
  }

  std::string takeRareStep() {
    switch (random() % 6) {
      case 4:
        return moveToWorktree();
      case 5:
        return skills(pick(std::vector<Words>{{"follow"}, {"follow"}, {"follow", "--off"}}));
      case 0:
        return copyProject();
      case 1:
        removeTree(environment.stateFolder());
        agreed.clear();
        return "lose state";
      case 2:
        git(here, {"clean", "-qfdx"});
        return "clean";
      default:
        return skills({"remove", urls.at(pick(names)), "-y"});
    }
  }

  std::string takeStep() {
    const std::string name = pick(names);
    switch (random() % 18) {
      case 15:
      case 16:
      case 17:
        return takeContextStep(name);
      case 12:
      case 13:
        return takePersonalStep(name);
      case 0:
      case 1:
        return skills(maybeAgreeing(addition(name), name));
      case 2:
      case 3:
        releaseNext(name);
        return skills(maybeAgreeing({"update", "--on-conflict", pick(Words{"mine", "theirs", "markers"})}));
      case 4:
        return skills(maybeAgreeing({"install"}));
      case 5:
        return skills(pick(std::vector<Words>{{"undo", "-y"}, {"doctor", "--fix"}, {"install", "--frozen"}}));
      case 6:
        return skills({pick(Words{"disable", "enable"}), urls.at(name)});
      case 7:
        return editScriptIn(here);
      case 8:
        return pull();
      case 9:
        return switchBranch();
      case 10:
      case 14:
        return takeRareStep();
      default:
        return addAgreeing(name);
    }
  }

  std::string addAgreeing(const std::string& name) {
    Words command = addition(name);
    append(command,
           name == "solo" ? Words{"--force", "--hooks"} : Words{"--force", "--hooks", "--mcp", name});
    return skills(command);
  }

  /// Most steps stop something, and a sequence in which nothing runs shows nothing.
  std::string getSomethingRunning() {
    const std::string name = pick(names);
    std::string trail = addAgreeing(name);
    for (const Words& command : {Words{"enable", urls.at(name)}, {"profile", "a"}, {"profile", "a", "b"}}) {
      trail += ", " + skills(command);
    }
    return trail;
  }

  const Words names{"kit", "loose", "solo"};
  std::mt19937 random{GetParam()};
  int count = 0;
  Path clone = project;
  Path here = project;  ///< The clone, or one of its worktrees.
  std::map<std::string, Files> published;
  std::map<std::string, std::string> urls;
  /// By plugin and commit.
  std::map<std::string, std::map<std::string, Files>> history;
  Marks agreed;
};

TEST_P(ConsentSequences, RunNothingThatWasNotAgreedTo) {
  const char* length = std::getenv("SKILLS_SEQUENCE_STEPS");
  const int steps = length == nullptr ? 50 : std::stoi(length);
  std::string trail;
  int stepsWithMarks = 0;
  int quietSteps = 0;
  for (int step = 0; step < steps && !HasFailure(); ++step) {
    trail += (quietSteps % 5 == 4 ? getSomethingRunning() : takeStep()) + "\n";
    const Marks left = runAsAgents(*this, here);
    EXPECT_THAT(agreed, IsSupersetOf(left)) << replaceAll(trail, root.string(), "");
    stepsWithMarks += left.empty() ? 0 : 1;
    quietSteps = left.empty() ? quietSteps + 1 : 0;
  }
  RecordProperty("stepsWithMarks", stepsWithMarks);
  EXPECT_GT(stepsWithMarks, steps / 5) << "too little ran for this to show anything";
}

INSTANTIATE_TEST_SUITE_P(Seeded, ConsentSequences, ::testing::Range(1U, 9U));

}  // namespace
}  // namespace skills::test
