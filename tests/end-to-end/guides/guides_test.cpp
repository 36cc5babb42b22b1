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
  environment.variables["PATH"] =
      builtProgram("skills").parent_path().string() + ":" + environment.variables["PATH"];
  EXPECT_THAT(execute(project, {"bash", "-euxo", "pipefail", "-c", script}), Succeeds());
}

INSTANTIATE_TEST_SUITE_P(Manual, Guide,
                         ::testing::Values("getting-started", "finding-plugins", "updating", "disabling",
                                           "teams", "troubleshooting", "authoring", "registry"),
                         [](const auto& page) { return replaceAll(page.param, "-", "_"); });

TEST(Manual, EveryLinkBetweenPagesLeadsSomewhere) {
  std::vector<fs::path> pages{sourceFolder() / "README.md", sourceFolder() / "CONTRIBUTING.md"};
  const std::string readme = readFile(pages.front());
  for (const auto& entry : fs::recursive_directory_iterator(sourceFolder() / "docs")) {
    if (entry.path().extension() == ".md") {
      pages.push_back(entry.path());
      EXPECT_THAT(readme, ::testing::HasSubstr(entry.path().lexically_relative(sourceFolder()).string()))
          << "the README must list it";
    }
  }
  for (const fs::path& page : pages) {
    const std::string text = readFile(page);
    for (std::size_t start = text.find("]("); start != std::string::npos;
         start = text.find("](", start + 2)) {
      const std::string target = text.substr(start + 2, text.find_first_of(")#", start) - start - 2);
      EXPECT_TRUE(target.find(':') != std::string::npos || statusOf(page.parent_path() / target).exists())
          << page << " links to " << target;
    }
  }
}

}  // namespace
}  // namespace skills::test
