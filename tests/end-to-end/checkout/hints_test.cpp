// Each test runs what a message tells its reader to run.

#include "tests/end-to-end/checkout/checkout_fixture.hpp"

namespace skills::test {
namespace {

class Hints : public CheckoutTest {
 protected:
  /// What stands in backquotes, from `start` on.
  static std::string quoted(const Outcome& outcome, const std::string& start) {
    const std::string text = outcome.out + outcome.err;
    const std::size_t begin = text.find("`" + start);
    if (begin == std::string::npos) {
      throw std::runtime_error(fmt::format("no `{}` in: {}", start, text));
    }
    return text.substr(begin + 1, text.find('`', begin + 1) - begin - 1);
  }

  Outcome shell(const std::string& line) const { return execute(project, {"sh", "-c", line}); }

  const std::string rival = pushed(
      "rival", {{"skills/one/SKILL.md", skillText("one")}, {"skills/three/SKILL.md", skillText("three")}});
};

TEST_F(Hints, ForASkillThatTwoPluginsShare) {
  const std::string both = fmt::format("skills add {} {} -y -a codex ", pair, rival);
  const Outcome refusal = shell(both);
  for (const auto& [way, count] : {std::pair{"--except", 3U}, {"--as", 4U}, {"--force", 3U}}) {
    ASSERT_THAT(shell(both + quoted(refusal, way)), Succeeds());
    EXPECT_EQ(listFolder(project / ".agents/skills").size(), count) << way;
    EXPECT_THAT(shell("skills install --frozen && skills update && skills verify && skills remove --all"),
                Succeeds())
        << way;
  }
}

TEST_F(Hints, ForSuchAClashThatAnUpdateBrings) {
  pushed("rival", {{"skills/three/SKILL.md", skillText("three")}});
  givenLine(fmt::format("add {} {} -y -a codex", pair, rival));
  pushed("rival", {{"skills/one/SKILL.md", skillText("one")}, {"skills/three/SKILL.md", skillText("three")}});
  EXPECT_THAT(shell(quoted(runLine("update"), "skills add")), Succeeds());
  EXPECT_THAT(runLine("update"), Succeeds());
  EXPECT_EQ(skillsIn(project), "one three two");
}

TEST_F(Hints, ForAPluginThatTheHomeFoldersCopyKeepsFromLoading) {
  givenLine("add kit -g -a claude-code");
  const Outcome added = runLine("add kit --hooks -a claude-code");
  EXPECT_THAT(added, Succeeds("does not load kit@acme"));
  const Outcome diagnosis = runLine("doctor");
  EXPECT_THAT(diagnosis, Exits(3, quoted(added, "skills remove")));
  EXPECT_THAT(shell(quoted(diagnosis, "skills remove")), Succeeds());
  EXPECT_THAT(runLine("doctor"), Succeeds());
}

TEST_F(Hints, ForMyOwnPluginThatHasATeamsName) {
  addSkill("one");
  share();
  givenLine("remove --all");
  givenLine("add " + rival + " --local -y -a codex");
  for (const char* file : {"skills.json", "skills.lock"}) {
    replaceFile(project / file, readFile(teammate.project / file));
  }
  EXPECT_THAT(shell(quoted(runLine("install"), "skills remove")), Succeeds());
  EXPECT_THAT(runLine("install --frozen"), Succeeds());
  EXPECT_EQ(skillsIn(project), "one");
}

TEST_F(Hints, ForWhatIsWithheld) {
  addAgreed();
  cloneForTeammate();
  const Outcome outcome = teammate.run({"install"});
  for (const char* start : {"skills install --hooks", "skills install --mcp"}) {
    EXPECT_THAT(teammate.execute(teammate.project, {"sh", "-c", quoted(outcome, start)}), Succeeds());
  }
  EXPECT_EQ(teammatesMarks(), first);
}

TEST_F(Hints, EveryNameThatAListPrintsCanBeSwitched) {
  givenLine("add kit -g -a claude-code codex");
  for (const std::string agent : {"claude-code", "codex"}) {
    const Json rows = run({"list", "-a", agent, "--json"}).json();
    ASSERT_THAT(rows, Not(IsEmpty()));
    for (const Json& row : rows) {
      EXPECT_THAT(run({"disable", row["name"], "-g", "-a", agent}), Succeeds()) << row["name"];
      EXPECT_THAT(run({"enable", row["name"], "-g", "-a", agent}), Succeeds()) << row["name"];
    }
  }
}

TEST_F(Hints, ASearchOffersMarketplacesUntilOneIsAdded) {
  EXPECT_THAT(teammate.run({"search", "audit"}), Succeeds("skills marketplace add"));
  EXPECT_THAT(runLine("search audit").err, Not(HasSubstr("marketplace add")));
}

}  // namespace
}  // namespace skills::test
