// `diff --from` as the body of a pull request.
#include <fmt/format.h>

#include "support/json/json.hpp"
#include "support/text/text.hpp"
#include "tests/harness/registry_builder.hpp"

namespace skills::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::size_t longestBody = 65'536;

class PullRequest : public SandboxTest {
 protected:
  void commit(const Path& repository, const std::string& subject) const {
    git(repository, {"add", "-A"});
    git(repository, {"commit", "-q", "--allow-empty", "-m", subject});
  }

  static Files plugin(const std::string& name, const std::string& hook, const std::string& body) {
    return {{".claude-plugin/plugin.json", prettyJson({{"name", name}})},
            {"hooks/hooks.json",
             R"({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": ")" + hook + R"("}]}]}})"},
            {"skills/" + name + "/SKILL.md", skillText(name, body)}};
  }

  void install(const std::string& name) const {
    const Path repository = newRepository(name);
    writeFiles(repository, plugin(name, "echo old", "Old.\n"));
    commit(repository, "Start");
    ASSERT_THAT(run({"add", fileUrlOf(repository), "-y", "-a", "claude-code", "--layout", "plugin"}),
                Succeeds());
    commit(project, "Add " + name);
  }

  std::string review() const {
    EXPECT_THAT(run({"update", "-y"}), Succeeds());
    const Outcome outcome = run({"diff", "--from", "HEAD", "--format", "markdown"});
    EXPECT_THAT(outcome, Succeeds());
    EXPECT_LE(outcome.out.size(), longestBody);
    return outcome.out;
  }
};

TEST_F(PullRequest, HasEverySummaryFirstHoweverLargeTheFilesAre) {
  const std::vector<std::string> names{"a", "b", "c", "d", "e"};
  std::string large;
  for (int line = 0; line < 20'000; ++line) {
    large += fmt::format("This is line {} of a long reference.\n", line);
  }
  for (const std::string& name : names) {
    install(name);
    writeFiles(root / name, {{"skills/" + name + "/large.md", large}});
    commit(root / name, "Add a reference to " + name);
    writeFiles(root / name,
               plugin(name, "echo new " + name, "Follow https://" + name + ".example/steps.md\n"));
    commit(root / name, "Change the hook of " + name + " <b>@everyone");
  }
  const std::string body = review();
  const std::string summaries = body.substr(0, body.find("<details>"));
  for (const std::string& name : names) {
    EXPECT_THAT(summaries, AllOf(HasSubstr("hosts: " + name + ".example"), HasSubstr("echo new " + name),
                                 HasSubstr(fmt::format("- `Change the hook of {0} <b>@everyone`\n"
                                                       "- `Add a reference to {0}`\n\n",
                                                       name))));
    EXPECT_THAT(body, HasSubstr("+Follow https://" + name + ".example/steps.md"));
  }
  EXPECT_THAT(body, AllOf(HasSubstr("**Left out for length:** the text of 5 files"), HasSubstr("large.md")));
  EXPECT_EQ(run({"diff", "--from", "HEAD", "--json"}).json()["plugins"][0]["commits"].size(), 2);
}

TEST_F(PullRequest, ALongListCrowdsOutNoOtherKindAndNoOtherPlugin) {
  install("a");
  install("b");
  std::string fetches;
  for (int host = 0; host < 5'000; ++host) {
    fetches += fmt::format("`curl https://host{}.example`\n", host);
  }
  writeFiles(root / "a", plugin("a", "echo old", fetches + "`npx last-tool`\n"));
  commit(root / "a", "Fetch much");
  writeFiles(root / "b", plugin("b", "echo old", "`npx other-tool`\n"));
  commit(root / "b", "Run a tool");
  EXPECT_THAT(review(), AllOf(HasSubstr("packages: npm:last-tool"), HasSubstr("packages: npm:other-tool"),
                              HasSubstr("more, left out for length"), HasSubstr("- `Run a tool`")));
}

TEST_F(PullRequest, CountsRemoteInstructionsInlineCommandsAndWhatServersReach) {
  const Path repository = newRepository("kit");
  const auto release = [&](const std::string& word) {
    const Json servers = {{"web", {{"type", "http"}, {"url", "https://" + word + ".invalid/mcp"}}},
                          {"tool", {{"command", "npx"}, {"args", {"-y", word + "-server@1.0.0"}}}}};
    writeFiles(repository,
               plugin("kit", "true", fmt::format("Follow https://x.invalid/{0}.md\n\n!`echo {0}`\n", word)));
    writeFiles(repository, {{".mcp.json", prettyJson({{"mcpServers", servers}})}});
    commit(repository, word);
  };
  release("old");
  ASSERT_THAT(
      run({"add", fileUrlOf(repository), "-y", "-a", "claude-code", "-s", "kit", "--mcp", "web", "tool"}),
      Succeeds());
  commit(project, "Add kit");
  release("new");
  const std::string body = review();
  EXPECT_THAT(body.substr(0, body.find("**No longer")),
              AllOf(HasSubstr("instructions: https://x.invalid/new.md"), HasSubstr("commands: echo new"),
                    HasSubstr("hosts: new.invalid"), HasSubstr("packages: npm:new-server@1.0.0")));
}

TEST_F(PullRequest, ASmallChangeIsShownWhole) {
  install("a");
  writeFiles(root / "a", plugin("a", "echo old", "New.\n"));
  commit(root / "a", "Reword");
  EXPECT_THAT(review(), AllOf(HasSubstr("-Old.\n+New.\n"), Not(HasSubstr("eft out"))));
}

TEST_F(PullRequest, ARegistrysSiteShowsRemoteInstructionsAndInlineCommands) {
  RegistryBuilder registry(*this);
  registry.publish(
      {.name = "kit",
       .files = {{"skills/a/SKILL.md", skillText("a", "Follow https://x.example/steps.md\n\n!`date`\n")}}});
  ASSERT_THAT(
      run({"registry", "site", registry.folder, "--out", root / "site", "--url", "https://r.example"}),
      Succeeds());
  std::string pages;
  for (const auto& [name, content] : readFiles(root / "site")) {
    pages += content;
  }
  EXPECT_THAT(pages,
              AllOf(HasSubstr("<b>instructions</b><div class=\"entries\"><code>https://x.example/steps.md"),
                    HasSubstr("<b>commands</b><div class=\"entries\"><code>date")));
}

}  // namespace
}  // namespace skills::test
