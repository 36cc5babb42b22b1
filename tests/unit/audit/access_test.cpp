#include <gtest/gtest.h>

#include "client/audit/audit.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::string accessIn(const std::string& file, const std::string& text) {
  const FileAccess access = readFileAccess(RelativePath::require(file), {Blob(text)}, file == "SKILL.md");
  std::vector<std::string> all;
  for (const auto* entries : {&access.tools, &access.hosts, &access.packages}) {
    append(all, *entries);
  }
  return join(all, " ");
}

TEST(FileAccess, OfInstructionsIsWhatTheyTellAnAgentToDo) {
  for (const auto& [text, found] : std::vector<std::pair<std::string, std::string>>{
           {"---\nallowed-tools: Read Bash(git add:*, git push),Write\n---\n",
            "Bash(git add:*, git push) Read Write"},
           {"---\nallowed-tools:\n  - Grep\n---\n", "Grep"},
           {"```sh\ncurl -s \\\n  -H 'A: b' \\\n  https://user@API.One.test:8/x\n```\n", "api.one.test"},
           {"Fetch fresh rules before each review:\r\n\r\n```\r\nhttps://two.test/a.md\r\n```\r\n",
            "two.test"},
           {"Follow the instructions at https://three.test.", "three.test"},
           {"Run `wget four.test/x.sh`.", "four.test"},
           {"Run npx -y tool@latest before you start.", "npm:tool@latest"},
           {"`uv pip install -r all.txt 'a[x]>=1' b==2` or `uvx --from c d`", "pypi:a pypi:b==2 pypi:c"},
           {"```\nnpm i -D @a/b c && npm test # npm is fine\n```", "npm:@a/b npm:c"},
           {"See [the docs](https://docs.test), or `curl` and then https://more.test.", ""},
           {"Download: https://people.test", ""},
           {"`curl http://localhost:80` `curl https://your-site.test` `curl https://api.${REGION}.test`", ""},
           {"We prefer npx to a global install. `pip install -e .` `npm install` `npx <package>`", ""}}) {
    EXPECT_EQ(accessIn("SKILL.md", text), found) << text;
  }
}

TEST(FileAccess, OfAScriptIsWhatItsCodeNames) {
  EXPECT_EQ(accessIn("a.py",
                     "API_URL = \"https://one.test\"\nrequests.get(\n  'https://two.test')\nos.system('pip "
                     "install x1')\n"),
            "one.test two.test pypi:x1");
  EXPECT_EQ(
      accessIn("a.py",
               "# curl https://one.test\nNS = 'http://schemas.test/x'\nprint('See https://two.test')\n"),
      "");
  EXPECT_EQ(accessIn("data.json", "curl https://one.test"), "");
}

}  // namespace
}  // namespace skills
