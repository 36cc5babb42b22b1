#include "tests/end-to-end/faults/fault_scenario.hpp"

#include <algorithm>
#include <stdexcept>

#include "support/collections.hpp"
#include "support/files/file_moves.hpp"

namespace skills::test {
namespace {

constexpr const char* usersNote = "a note that only the user has\n";

Files release(const std::string& version, const std::string& sibling, bool isPlugin) {
  Files files{{"skills/alpha/SKILL.md", skillText("alpha", "Version " + version + ".\n")},
              {"skills/alpha/scripts/run.sh*", "echo " + version + "\n"},
              {"skills/" + sibling + "/SKILL.md", skillText(sibling)}};
  if (isPlugin) {
    files[".claude-plugin/plugin.json"] = R"({"name": "kit"})";
    files["commands/go.md"] = "Go to " + version + ".\n";
    files["hooks/hooks.json"] =
        R"({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}})";
  }
  return files;
}

void require(const Outcome& outcome) {
  if (outcome.exitCode != 0) {
    throw std::runtime_error("the scenario could not be set up: " + outcome.out + outcome.err);
  }
}

Files below(const Files& files, const std::string& path) {
  Files part;
  for (const auto& [name, content] : files) {
    if (name == path || name.starts_with(path + "/")) {
      part.emplace(name, content);
    }
  }
  return part;
}

bool holdsUsersNote(const Files& files) {
  return std::ranges::any_of(files, [](const auto& file) { return file.second == usersNote; });
}

}  // namespace

FaultScenario::FaultScenario(Operation operation, Layout layout)
    : layout_(std::move(layout)), changing_{project, home, root / "skills-home"} {
  environment.variables["SKILLS_HOME"] = root / "skills-home";
  createFolders(root / "skills-home");
  if (!layout_.otherFilesystem.empty()) {
    elsewhere_ = std::make_unique<TemporaryFolder>(layout_.otherFilesystem);
    changing_.push_back(elsewhere_->path() / "agents");
    createFolders(changing_.back());
    createLink(home / ".agents", changing_.back().string());
  }
  prepare(operation);
  before_ = visible();
  listBefore_ = run(scoped({"list", "--json"})).out;
  createFolders(root / "start");
  for (const Path& folder : changing_) {
    copyEntry(folder, root / "start" / folder.fileName());
  }
  rewind();
  require(runWith({}, command_));
  calls_ = loggedCalls(*this);
  after_ = visible();
  listAfter_ = run(scoped({"list", "--json"})).out;
}

Words FaultScenario::scoped(Words words) const {
  if (layout_.global) {
    words.emplace_back("-g");
  }
  return words;
}

void FaultScenario::prepare(Operation operation) {
  const bool isPlugin = !layout_.ofPlugin.empty();
  const Path source = folderWith("source", release("1", "beta", isPlugin));
  const Path skillsFolder = (layout_.global ? home : project) / ".claude/skills";
  const auto addingAs = [&](const std::string& layout) {
    Words words{"add", source, "-y", "--force", "-a", "claude-code", "cline"};
    append(words, layout.empty() ? Words() : Words{"--layout", layout});
    append(words, layout == "plugin" ? Words{"--hooks"} : Words());
    return scoped(words);
  };
  const Words add = addingAs(layout_.ofPlugin);
  if (operation != Operation::Add) {
    require(runWith({}, add));
  }
  const bool isIntact = layout_.ofPlugin == "plugin";
  writeFiles(isIntact ? skillsFolder / "kit/skills" : skillsFolder, {{"alpha/notes.md", usersNote}});
  if (operation == Operation::Update) {
    folderWith("source", release("2", "gamma", isPlugin));
  }
  undoable_ = operation != Operation::Undo;
  const std::map<Operation, Words> commands{
      {Operation::Add, add},
      {Operation::ChangeLayout, addingAs(isIntact ? "loose" : "plugin")},
      {Operation::Update, scoped({"update", "-y"})},
      {Operation::Remove, scoped({"remove", "--all", "-y"})},
      {Operation::Park, scoped({"disable", "alpha", "beta", "-y"})},
      {Operation::Undo, scoped({"undo", "-y"})}};
  command_ = commands.at(operation);
}

void FaultScenario::rewind() const {
  for (const Path& folder : changing_) {
    removeTree(folder);
    copyEntry(root / "start" / folder.fileName(), folder);
  }
  if (layout_.lacks == "folder-renames") {
    for (const Path& folder : {project / ".claude/skills", project / ".agents/skills"}) {
      for (const FolderEntry& skill : listFolder(folder)) {
        setMode(folder / skill.name, 01755);
      }
    }
  }
}

Outcome FaultScenario::runWith(const Fault& fault, const Words& arguments) const {
  return runUnderShim(*this, {fault.kind, fault.at, layout_.lacks}, arguments);
}

Files FaultScenario::visible() const {
  Files files = readFiles(layout_.global ? home : project);
  if (elsewhere_) {
    files.erase(".agents");
    for (const auto& [name, content] : readFiles(changing_.back())) {
      files[".agents/" + name] = content;
    }
  }
  return files;
}

void FaultScenario::expectWholeSkills() const {
  const Files now = visible();
  for (const std::string folder : {".claude/skills", ".agents/skills"}) {
    for (const FolderEntry& entry : listFolder((layout_.global ? home : project) / folder)) {
      const std::string path = folder + "/" + entry.name;
      const bool isBeingRemovedByCopy =
          layout_.lacks == "folder-renames" && !now.contains(path + "/SKILL.md");
      if (!isBeingRemovedByCopy) {
        EXPECT_THAT(below(now, path), testing::AnyOf(below(before_, path), below(after_, path)));
      }
    }
    const bool mustStay =
        !below(before_, folder + "/alpha").empty() && !below(after_, folder + "/alpha").empty();
    if (mustStay && (layout_.lacks.empty() || layout_.lacks == "links")) {
      EXPECT_THAT(below(now, folder + "/alpha"), testing::Not(testing::IsEmpty()));
    }
  }
}

void FaultScenario::expectNoLeftovers() const {
  for (const auto& [name, content] : readFiles(root / "skills-home/state")) {
    EXPECT_THAT(name, testing::Not(testing::ContainsRegex("staging|pending/.|prepared|decided")));
  }
}

void FaultScenario::expectNothingBroken(const Outcome& outcome) const {
  expectWholeSkills();
  const Outcome next = runWith({}, scoped({"list", "--json"}));
  ASSERT_THAT(next, Succeeds());
  const Files now = visible();
  const bool happened = now == after_;
  ASSERT_EQ(now, happened || outcome.exitCode == 0 ? after_ : before_) << outcome << next;
  EXPECT_EQ(next.out, happened ? listAfter_ : listBefore_);
  if (outcome.exitCode == 1) {
    EXPECT_THAT(outcome.err, testing::HasSubstr("hint: "));
    EXPECT_TRUE(!happened || outcome.err.find("the next command will settle it") != std::string::npos)
        << outcome;
  }
  expectNoLeftovers();
  Files backups = readFiles(root / "skills-home/state");
  std::erase_if(backups, [](const auto& file) { return file.first.find("/backups/") == std::string::npos; });
  EXPECT_TRUE(holdsUsersNote(now) || holdsUsersNote(backups));
  // The records and the history must be as sound as the files.
  if (!happened || undoable_) {
    ASSERT_THAT(runWith({}, happened ? scoped({"undo", "-y"}) : command_), Succeeds());
    EXPECT_EQ(visible(), happened ? before_ : after_);
  }
}

}  // namespace skills::test
