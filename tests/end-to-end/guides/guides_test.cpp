#include <fmt/format.h>

#include <cctype>

#include "support/text/text.hpp"
#include "tests/harness/locations.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

/// The content of each block fenced as `sh`, in order. Blocks that cannot run in a test are fenced as
/// `console`.
std::string scriptOf(const std::string& page) {
  std::string script;
  bool inside = false;
  for (const std::string_view line : splitLines(page)) {
    if (line.starts_with("```")) {
      inside = line == "```sh";
    } else if (inside) {
      script.append(line).push_back('\n');
    }
  }
  return script;
}

class Guide : public SandboxTest, public ::testing::WithParamInterface<std::string> {};

TEST_P(Guide, CommandsRunAsWritten) {
  const std::string script = scriptOf(readFile(sourceFolder() / "docs/guides" / (GetParam() + ".md")));
  ASSERT_THAT(script, ::testing::HasSubstr("skills "));
  for (const char* tool : {"sed -i", "sha256sum", "md5sum"}) {
    EXPECT_THAT(script, ::testing::Not(::testing::HasSubstr(tool))) << "it would fail on macOS";
  }
  environment.variables["PATH"] =
      builtProgram("skills").parent().string() + ":" + environment.variables["PATH"];
  EXPECT_THAT(execute(project, {"bash", "-euxo", "pipefail", "-c", script}), Succeeds());
}

INSTANTIATE_TEST_SUITE_P(Manual, Guide,
                         ::testing::Values("getting-started", "finding-plugins", "updating", "context",
                                           "teams", "following", "patching", "reviewing", "troubleshooting",
                                           "authoring", "registry"),
                         [](const auto& page) { return replaceAll(page.param, "-", "_"); });

using AuthoringGuide = SandboxTest;

TEST_F(AuthoringGuide, ItsTagsAndItsRenameReachUsers) {
  const Path author = newRepository("author");
  const Path kit = author / "docs-kit";
  const std::string script = scriptOf(readFile(sourceFolder() / "docs/guides/authoring.md"));
  const std::size_t rename = script.rfind("perl -pi");
  environment.variables["PATH"] =
      builtProgram("skills").parent().string() + ":" + environment.variables["PATH"];
  ASSERT_THAT(execute(author, {"bash", "-e", "-c", script.substr(0, rename)}), Succeeds());
  const std::string url = "file://" + kit.string();
  EXPECT_THAT(run({"add", url + "#^0.1", "-y", "--dry-run"}), Succeeds("0.1.0"));
  ASSERT_THAT(run({"marketplace", "add", url}), Succeeds());
  EXPECT_THAT(run({"add", "docs-kit@^0.1", "-y", "--dry-run"}), Succeeds("0.1.0"));
  ASSERT_THAT(run({"add", "docs-kit", "-y", "-a", "codex"}), Succeeds("0.2.0"));

  ASSERT_THAT(execute(kit, {"bash", "-e", "-c", script.substr(rename)}), Succeeds());
  git(kit, {"commit", "-qam", "Rename"});
  EXPECT_THAT(run({"update", "-y"}), Succeeds("writing-kit@docs-kit"));
}

class TeamsGuide : public SandboxTest {
 protected:
  TeamsGuide() {
    environment.variables["PATH"] =
        fmt::format("{}:{}:{}", (root / "bin").string(), builtProgram("skills").parent().string(),
                    environment.variables["PATH"]);
  }

  /// What lies between the `number`th `start` of the page, from 0, and the next `end`.
  static std::string excerpt(const std::string& start, const std::string& end, int number = 0) {
    std::string text = readFile(sourceFolder() / "docs/guides/teams.md");
    for (int count = 0; count <= number; ++count) {
      text = text.substr(text.find(start)).substr(start.size());
    }
    return text.substr(0, text.find(end));
  }

  Outcome runJob(int number, const Path& clone) const {
    return execute(clone, {"bash", "-e", "-c", excerpt("run: |\n", "```", number)});
  }
};

TEST_F(TeamsGuide, ItsJobsOpenAnUpgradeAndCheckIt) {
  const Path upstream = newRepository("upstream");
  const auto release = [&](const std::string& body) {
    writeFiles(upstream, {{"SKILL.md", skillText("review", body)}});
    git(upstream, {"add", "-A"});
    git(upstream, {"commit", "-qm", "release"});
  };
  release("One.\n");
  ASSERT_THAT(run({"add", "file://" + upstream.string(), "-a", "codex"}), Succeeds());
  git(project, {"add", "-A"});
  git(project, {"commit", "-qm", "add"});
  writeFiles(root, {{"bin/gh*", "#!/bin/sh\nfor file; do :; done\ncat \"$file\" > \"$RUNNER_TEMP/body\"\n"}});
  environment.variables.insert({{"RUNNER_TEMP", root},
                                {"GITHUB_RUN_ID", "7"},
                                {"GITHUB_BASE_REF", "main"},
                                {"GITHUB_STEP_SUMMARY", root / "summary"}});
  git(root, {"clone", "-q", project, "weekly"});

  release("Run `npx tool`.\n");
  EXPECT_THAT(runJob(1, root / "weekly"), Exits(3, "npm:tool"));
  EXPECT_FALSE(isReachable(root / "body"));
  release("Two.\n");
  ASSERT_THAT(runJob(1, root / "weekly"), Succeeds());
  EXPECT_THAT(readFile(root / "body"), ::testing::HasSubstr("-One.\n+Two.\n"));

  git(root, {"clone", "-q", "--branch", "upgrade-plugins-7", project, "check"});
  ASSERT_THAT(runJob(0, root / "check"), Succeeds());
  EXPECT_THAT(readFile(root / "summary"), ::testing::HasSubstr("-One.\n+Two.\n"));
}

/// What may follow the `#` of a link to this page, as GitHub derives it from the headings.
std::vector<std::string> anchorsOf(const std::string& page) {
  std::vector<std::string> anchors;
  bool inCode = false;
  for (const std::string_view line : splitLines(page)) {
    if (line.starts_with("```")) {
      inCode = !inCode;
    } else if (!inCode && line.starts_with('#')) {
      std::string anchor = replaceAll(lowerAscii(line.substr(line.find(' ') + 1)), " ", "-");
      std::erase_if(anchor,
                    [](unsigned char each) { return std::isalnum(each) == 0 && each != '-' && each != '_'; });
      anchors.push_back(anchor);
    }
  }
  return anchors;
}

TEST(Manual, EveryLinkBetweenPagesLeadsSomewhere) {
  std::vector<Path> pages{sourceFolder() / "README.md", sourceFolder() / "CONTRIBUTING.md",
                          sourceFolder() / "CHANGELOG.md"};
  const std::string readme = readFile(pages.front());
  for (const Path& entry : filesBelow(sourceFolder() / "docs")) {
    if (entry.extension() == ".md") {
      pages.push_back(entry);
      EXPECT_THAT(readme, ::testing::HasSubstr(entry.relativeTo(sourceFolder()).string()))
          << "the README must list it";
    }
  }
  for (const Path& page : pages) {
    const std::string text = readFile(page);
    for (std::size_t start = text.find("]("); start != std::string::npos;
         start = text.find("](", start + 2)) {
      const std::string link = text.substr(start + 2, text.find(')', start) - start - 2);
      if (link.find(':') != std::string::npos) {
        continue;
      }
      const std::size_t hash = link.find('#');
      const Path target = hash == 0 ? page : page.parent() / link.substr(0, hash);
      if (!statusOf(target).exists()) {
        ADD_FAILURE() << page << " links to " << link;
      } else if (hash != std::string::npos) {
        EXPECT_THAT(anchorsOf(readFile(target)), ::testing::Contains(link.substr(hash + 1)))
            << page << " links to " << link;
      }
    }
  }
}

}  // namespace
}  // namespace skills::test
