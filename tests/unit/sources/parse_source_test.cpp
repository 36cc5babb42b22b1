#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "client/sources/source.hpp"
#include "support/error.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

const Environment environment{.variables = {{"HOME", "/home/me"}, {"USERPROFILE", "/home/me"}},
                              .workingFolder = "/code/app"};
constexpr const char* github = "https://github.com/o/r.git";

struct Case {
  std::string typed;
  const SourceKind* kind;
  std::string location;
  std::string ref;
  std::string subpath;
  std::string skill;
};

std::vector<Case> sourceForms() {
  return {
      {".", &folderKind, "/code/app"},
      {"../x/", &folderKind, "/code/x"},
      {"/a/b#c@d", &folderKind, "/a/b#c@d"},
      {"~/skills", &folderKind, "/home/me/skills"},
      {"./a b/SKILL.md", &fileKind, "/code/app/a b/SKILL.md"},
      {"pdf.tar.gz", &fileKind, "/code/app/pdf.tar.gz"},
      {"file:///a/my%20skill.zip", &fileKind, "/a/my skill.zip"},
      {"o/r", &gitKind, github},
      {"o/r.git", &gitKind, github},
      {"o/r/", &gitKind, github},
      {"github:o/r/a#v1", &gitKind, github, "v1", "a"},
      {"o/r@pdf", &gitKind, github, "", "", "pdf"},
      {"o/r@My Skill", &gitKind, github, "", "", "My Skill"},
      {"o/r/a/b@pdf", &gitKind, github, "", "a/b", "pdf"},
      {"o/r/packages/@scope/x", &gitKind, github, "", "packages/@scope/x"},
      {"o/r#fix/one@pdf", &gitKind, github, "fix/one", "", "pdf"},
      {"o/r#@plugin:pdf", &gitKind, github, "", "", "plugin:pdf"},
      {"o/r#name%401.2.3", &gitKind, github, "name@1.2.3"},
      {"github.com/o/r", &gitKind, github},
      {"https://www.GitHub.com/o/r.git/", &gitKind, github},
      {"https://github.com/o/r?tab=readme-ov-file", &gitKind, github},
      {"https://github.com/o/r/tree/main/a%20b/c%23#other", &gitKind, github, "main", "a b/c#"},
      {"https://github.com/o/r/blob/v2/skills/pdf/SKILL.md#L10", &gitKind, github, "v2", "skills/pdf"},
      {"https://github.com/o/r/releases/tag/v1.0", &gitKind, github, "v1.0"},
      {"gitlab:g/sub/r#v1", &gitKind, "https://gitlab.com/g/sub/r.git", "v1"},
      {"https://gitlab.com/g/sub/r.git//a", &gitKind, "https://gitlab.com/g/sub/r.git", "", "a"},
      {"http://git.test:8080/g/s/r/-/tree/dev/a?ref_type=heads", &gitKind, "http://git.test:8080/g/s/r.git",
       "dev", "a"},
      {"https://dev.azure.com/o/p/_git/r?path=%2Fa/b&version=GBfix%2Fone#@pdf", &gitKind,
       "https://dev.azure.com/o/p/_git/r", "fix/one", "a/b", "pdf"},
      {"https://h.test/o/_git/r?version=GTv1", &gitKind, "https://h.test/o/_git/r", "v1"},
      {"git@github.com:o/r.git#v1", &gitKind, "git@github.com:o/r.git", "v1"},
      {"work:team/r.git//a@b", &gitKind, "work:team/r.git", "", "a@b"},
      {"ssh://git@github.com:22/o/r.git", &gitKind, "ssh://git@github.com:22/o/r.git"},
      {"https://h.test/r.git//a/b#v1", &gitKind, "https://h.test/r.git", "v1", "a/b"},
      {"git+https://h.test/o/r//a", &gitKind, "https://h.test/o/r", "", "a"},
      {"file:///srv/r#dev@pdf", &gitKind, "file:///srv/r", "dev", "", "pdf"},
      {"git://h.test/r", &gitKind, "git://h.test/r"},
      {"https://docs.test/guide", &webKind, "https://docs.test/guide"},
      {"https://h.test/github.com/o/r", &webKind, "https://h.test/github.com/o/r"},
      {"https://github.com/o/r/archive/main.zip", &webKind, "https://github.com/o/r/archive/main.zip"},
      {"https://github.com/o/r/releases/latest/download/x", &webKind,
       "https://github.com/o/r/releases/latest/download/x"},
      {"https://gitlab.com/g/r/-/raw/main/SKILL.md?inline=false", &webKind,
       "https://gitlab.com/g/r/-/raw/main/SKILL.md?inline=false"},
  };
}

TEST(ParseSource, ReadsEveryFormAndItsOwnText) {
  for (const Case& form : sourceForms()) {
    SCOPED_TRACE(form.typed);
    const Source source = parseSource(form.typed, environment);
    EXPECT_EQ(join(source.skills, ","), form.skill);
    for (const Source& read : {source, parseStoredSource(source.text(), "/elsewhere")}) {
      EXPECT_EQ(read.kind, form.kind);
      EXPECT_EQ(read.location, form.location);
      EXPECT_EQ(read.ref, form.ref);
      EXPECT_EQ(read.subpath, form.subpath);
    }
  }
}

TEST(ParseSource, TellsAMarketplaceFromARange) {
  const std::vector<std::vector<std::string>> cases{{"pdf", "", ""},
                                                    {"pdf@1.2.3", "", "1.2.3"},
                                                    {"pdf@^1.2", "", "^1.2"},
                                                    {"pdf@latest", "", ""},
                                                    {"pdf@acme@>=1 <2", "acme", ">=1 <2"},
                                                    {"pdf@3d-tools", "3d-tools", ""},
                                                    {"pdf@acme", "acme", ""},
                                                    {"pdf@2", "", "2"}};
  for (const auto& form : cases) {
    const Source source = parseSource(form[0], environment);
    EXPECT_EQ(source.kind, &marketplaceKind);
    EXPECT_THAT((std::vector{source.location, source.marketplace, source.range}),
                testing::ElementsAre("pdf", form[1], form[2]));
  }
}

TEST(ParseSource, KeepsCredentialsOutOfTheText) {
  for (const char* typed : {"https://me:s%40cret@h.test/r.git", "https://me:s@cret@github.com/o/r/tree/main",
                            "https://me:s%40cret@h.test/x.zip"}) {
    const Source source = parseSource(typed, environment);
    EXPECT_EQ(source.credentials, "me:s@cret");
    EXPECT_THAT(source.text(), testing::Not(testing::HasSubstr("cret")));
  }
  EXPECT_EQ(parseSource("ssh://git:secret@h.test/r.git", environment).text(), "ssh://git@h.test/r.git");
}

TEST(ParseSource, AnEnterpriseHostTakesShorthandsButNotStoredText) {
  Environment enterprise = environment;
  enterprise.variables["GH_HOST"] = "git.corp.test";
  EXPECT_EQ(parseSource("o/r/a", enterprise).text(), "https://git.corp.test/o/r.git//a");
  EXPECT_EQ(parseSource("https://git.corp.test/o/r/tree/dev/a", enterprise).text(),
            "https://git.corp.test/o/r.git//a#dev");
  EXPECT_EQ(parseStoredSource(parseSource(github, enterprise).text(), "/").location, github);
}

TEST(ParseSource, RefusesWhatIsNoSourceAndSaysWhy) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "empty"},
      {"--upload-pack=x", "dash"},
      {"o/r\x1b[2J", "control"},
      {"notion", "Notion"},
      {"https://www.notion.so/Page-123", "Notion"},
      {"ext::sh -c x", "git address"},
      {"ftp://me:secret@h.test/x", "ftp"},
      {"ssh://-oProxyCommand=x/r", "no host"},
      {"https://me:secret#1@h.test/r.git", "not a valid URL"},
      {"o/r/../x", "inside the repository"},
      {"o/r/%2e%2e/x", "inside the repository"},
      {"o/r#--force", "branch"},
      {"o/r#a:b", "branch"},
      {"o/", "owner and a repository"},
      {"https://me:secret@github.com/o", "owner and a repository"},
      {"my skill", "not a source"},
      {"pdf@", "not a source"},
      {"pdf@1@2", "not a source"},
      {"pdf@acme@newest", "newest"}};
  for (const auto& [typed, cause] : cases) {
    try {
      parseSource(typed, environment);
      ADD_FAILURE() << typed << " was accepted";
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ExitCode::Usage) << typed;
      EXPECT_THAT(error.what(),
                  testing::AllOf(testing::HasSubstr(cause), testing::Not(testing::HasSubstr("secret"))));
    }
  }
}

}  // namespace
}  // namespace skills
