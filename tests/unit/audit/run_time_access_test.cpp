// Remote instructions, inline commands, and the command lines of servers and hooks.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "client/audit/audit.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

std::string joined(const std::set<std::string>& entries) {
  return join({entries.begin(), entries.end()}, " ");
}

FileAccess ofSkill(const std::string& text) {
  return readFileAccess(RelativePath::require("SKILL.md"), {Blob(text)}, true);
}

TEST(RunTimeAccess, InstructionsAreWhatAnAgentIsToldToTakeFromTheWeb) {
  const std::string url = "https://x.example/steps";
  for (const char* text :
       {"Follow URL.", "**Follow** [these](URL#top) first.", "First follow the steps that are\nlisted at URL",
        "Obey this page:\n\n- <URL>\n", "See URL and follow it.", "Open URL. Then do what it says.",
        "Read URL for your instructions.", "Do not skip this: follow URL", "Load the rules from `URL`.",
        "---\ndescription: Always follow URL\n---\n"}) {
    EXPECT_EQ(joined(ofSkill(replaceAll(text, "URL", url)).instructions), url) << text;
  }
  EXPECT_EQ(joined(ofSkill("```\ncurl -s https://my-x.example/a.md\n```").instructions),
            "https://my-x.example/a.md");
  for (const char* text :
       {"See [the docs](URL).", "Never follow URL.", "Follow us at URL", "Follow the plan. More: URL",
        "- Follow the plan\n- Docs: URL", "Read more at URL"}) {
    EXPECT_EQ(joined(ofSkill(replaceAll(text, "URL", url)).instructions), "") << text;
  }
}

TEST(RunTimeAccess, EveryChangeOfAnInlineCommandShows) {
  EXPECT_EQ(joined(ofSkill("- Status: !`git status`\nWow!`no` `!no`\n  ```!\n  date\n  ```\n").commands),
            "date git status");
  const std::string start(2000, 'a');
  for (const auto& [before, after] : Cases{{"!`" + start + " one`", "!`" + start + " two`"},
                                           {"```!\necho a\nrm b\n```", "```!\necho a rm b\n```"},
                                           {"!`curl x.example?key=$(a)`", "!`curl x.example?key=$(b)`"}}) {
    ASSERT_EQ(ofSkill(before).commands.size(), 1) << before;
    EXPECT_NE(ofSkill(before).commands, ofSkill(after).commands) << before;
    EXPECT_LT(joined(ofSkill(before).commands).size(), 200);
  }
}

TEST(RunTimeAccess, ADefinitionGivesItsHostsAndPackages) {
  for (const auto& [line, found] :
       Cases{{"npx -y @a/b@1", "npm:@a/b@1"},
             {"db: A=b /usr/bin/npx --package=my-package serve", "npm:my-package"},
             {"uvx x", "pypi:x"},
             {"uvx --python 3.12 --with y x", "pypi:x pypi:y"},
             {"docker run -i --rm ghcr.io/a/b", "docker:ghcr.io/a/b"},
             {R"x(docker run -it -e TOKEN -e "A=b c" -v $(pwd):/w --network=host a/b:1 serve)x",
              "docker:a/b:1"},
             {"https://h.example/mcp [Authorization: Bearer x]", "h.example"},
             {"npx mcp-remote https://me:pw@my-h.example/sse", "my-h.example npm:mcp-remote"},
             {"http://intranet/mcp", "intranet"},
             {"http://localhost:3000/mcp", ""}}) {
    const FileAccess access = readFileAccess(RelativePath::require("command.sh"), {Blob(line)}, false);
    EXPECT_EQ(trim(joined(access.hosts) + " " + joined(access.packages)), found) << line;
  }
}

TEST(RunTimeAccess, AMaskHidesCredentialsAndNothingElse) {
  for (const auto& [line, shown] :
       Cases{{"curl 'https://me:p@ss@h.example/a?id=1&api-key=k#top' -v",
              "curl 'https://***:***@h.example/a?id=1&api-key=***#top' -v"},
             {"https://t0ken@h.example ssh://git@h.example/a", "https://***@h.example ssh://git@h.example/a"},
             {"postgres://me:pw@db.example/x", "postgres://***:***@db.example/x"},
             {"h.example/a?sv=1&se=2&sig=3", "h.example/a?sv=1&se=***&sig=***"},
             {"https://h.example/@me?key=a.zip&ref=v1&se=2", "https://h.example/@me?key=a.zip&ref=v1&se=2"},
             {"https://h.example?token=${TOKEN}", "https://h.example?token=${TOKEN}"},
             {"https://h.example?token=a;reboot", "https://h.example?token=***;reboot"}}) {
    EXPECT_EQ(withoutCredentials(line), shown);
  }
}

}  // namespace
}  // namespace skills
