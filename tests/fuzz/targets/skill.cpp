// A SKILL.md: its frontmatter, the edits to it, and the audit.
#include "client/audit/audit.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_edits.hpp"
#include "tests/fuzz/targets/targets.hpp"

namespace skills::fuzz {
namespace {

void mendAndRename(FileTree files) {
  mendSkill(files);
  const auto read = [&] { return parseSkillDocument(findFile(files, skillFileName)->content.bytes()); };
  const SkillDocument before = read();
  if (!before.problems.empty() || !attempt([&] { setFrontmatterKey(files, "name", "renamed"); })) {
    return;
  }
  const SkillDocument after = read();
  require(after.name() == "renamed", "a key has the value that it was set to");
  require(after.description() == before.description() && after.body == before.body,
          "setting a key keeps the rest");
}

}  // namespace

void fuzzSkill(std::string_view input) {
  const TreeFile file{Blob(std::string(input))};
  FileTree files{{RelativePath::require(skillFileName), file}};
  mendAndRename(files);

  files[RelativePath::require("references/guide.md")] = file;
  files[RelativePath::require("scripts/run")] = file;
  // With nothing on PATH, no interpreter is started.
  const Environment environment{{{"PATH", "/dev/null"}, {"HOME", "/dev/null"}}, "/"};
  const auto tree = openMemoryTree(files);
  for (const Finding& finding : auditSkill(*tree, {}, "demo", environment)) {
    require(printable(finding.message) == finding.message, "a finding is safe for a terminal");
  }
  findOutsideReferences({files, RelativePath::require("skills/demo"), true, RelativePath(), {}}, *tree);
}

}  // namespace skills::fuzz
