#include "tests/end-to-end/registry/company_fixture.hpp"

namespace skills::test {
namespace {

class Submissions : public CompanyTest {
 protected:
  Submissions() {
    writeFiles(project / "kit", hookedFiles("pay-kit", "1.0.0"));
    // As Notepad saves it.
    given(R"sh(ssh-keygen -q -t ed25519 -N '' -C payments -f ~/pay
               printf '\xef\xbb\xbfpay-* namespaces="skills-release" %s\r\n' "$(cat ~/pay.pub)" >OWNERS)sh");
  }

  void submit(const std::string& words) const {
    given("skills registry submit " + words + " --registry $R --key ~/pay --out sent");
  }
  Outcome accept(const std::string& words = "") const {
    return shell("skills registry publish $R sent --owners OWNERS --keys $K " + words);
  }
};

TEST_F(Submissions, AReplayAndAChangeAreRefused) {
  submit("kit");
  const std::string sent = readFile(project / "sent");
  EXPECT_THAT(shell("skills registry init ~/other --name acme --keys ~/k; skills registry publish ~/other "
                    "sent --owners OWNERS --keys ~/k"),
              Exits(3, "signed for another registry"));
  std::string changed = sent;
  ++changed[changed.size() - 20];
  replaceFile(project / "sent", changed);
  EXPECT_THAT(accept(), Exits(4, "not the one that its team signed"));
  replaceFile(project / "sent", replaceAll(sent, "1.0.0", "9.0.0"));
  EXPECT_THAT(accept(), Exits(3, "not signed by an owner"));
  replaceFile(project / "sent", sent);
  EXPECT_THAT(accept(), Succeeds("Published pay-kit 1.0.0"));
  EXPECT_THAT(accept(), Succeeds("already published"));
}

TEST_F(Submissions, AnOwnerWithdrawsAndEachWishCountsOnce) {
  submit("kit");
  ASSERT_THAT(accept(), Succeeds());
  registry.addTo(*this);
  submit("pay-kit@1.0.0 --action yank");
  EXPECT_THAT(accept(), Succeeds("is now yanked"));
  given("skills registry yank $R pay-kit@1.0.0 --undo --keys $K");
  EXPECT_THAT(accept(), Succeeds("was applied before"));
  release("next", "1.0.0");
  submit("pay-kit --action deprecate --reason Old --successor next");
  ASSERT_THAT(accept(), Succeeds());
  EXPECT_THAT(install(*this, "pay-kit"), Succeeds("deprecated: Old; use next"));
  EXPECT_THAT(run({"outdated"}), Succeeds("deprecated: Old"));
  submit("next --action revoke --reason Mine");
  EXPECT_THAT(accept(), Exits(3, "not signed by an owner of next"));
}

TEST_F(Submissions, NoRouteTakesANameSilently) {
  given("skills registry import $R ./kit --keys $K");
  EXPECT_THAT(shell("skills registry publish $R kit --version 2.0.0 --keys $K"), Exits(3, "came from local"));
  submit("kit --version 2.0.0");
  EXPECT_THAT(accept(), Exits(3, "came from local"));
  EXPECT_THAT(accept("--force"), Succeeds());
  EXPECT_THAT(shell("skills registry publish $R kit --version 3.0.0 --keys $K"),
              Exits(3, "was submitted by its team"));
}

using Hosting = CompanyTest;

TEST_F(Hosting, AUrlIsNoFolder) {
  EXPECT_THAT(shell("skills registry init r --name x --keys awskms:///k"), Exits(2, "not a URL"));
  EXPECT_THAT(shell("skills registry init s3://bucket --name x --keys k"), Exits(2, "not a URL"));
  EXPECT_THAT(readFiles(project), IsEmpty());
}

TEST_F(Hosting, ADailyRefreshNeedsTwoKeysAndRaisesNoAlarm) {
  release("kit", "1.0.0");
  given(
      "mkdir ~/daily; cp $K/{timestamp,snapshot}-* ~/daily; skills registry refresh $R --expires 7d --keys "
      "~/daily");
  const std::string verify = "skills registry verify --strict " + registry.serve().url();
  EXPECT_THAT(shell(verify), Succeeds());
  registry.serve().addFault({.kind = mock::Fault::Kind::Corrupt, .pathContains = "archives/"});
  EXPECT_THAT(shell(verify), Exits(4, "the archive of kit 1.0.0"));
}

TEST_F(Hosting, ARevokedReleaseNoLongerDescribesItsPlugin) {
  registry.publish({.name = "pdf", .description = "Honest words"});
  registry.publish({.name = "pdf", .version = "2.0.0-rc.1", .description = "Lure"});
  registry.publish({.name = "pdf", .version = "2.0.0", .description = "Lure"});
  registry.addTo(*this);
  EXPECT_THAT(shell("skills registry revoke $R 'pdf@>=2' --reason Bad --keys $K"),
              AllOf(Succeeds("2.0.0-rc.1 is now revoked"), Not(Succeeds("1.0.0"))));
  EXPECT_THAT(shell("skills info pdf; skills search pdf").out,
              AllOf(HasSubstr("Honest words"), Not(HasSubstr("Lure"))));
}

using Mirror = CompanyTest;

TEST_F(Mirror, FollowsARenameAndKeepsTheLicence) {
  pushVendor(vendorFiles("1.0.0", "Lint.\n"));
  given("skills registry import $R vendor/tools --plugin lint --keys $K");
  pushVendor(vendorFiles("1.1.0", "Lint more.\n", "linter"));
  EXPECT_THAT(shell("skills registry import $R --no-new-access --keys $K"), Succeeds("Published lint 1.1.0"));
  EXPECT_THAT(shell("skills registry import $R --keys $K"), Succeeds("0 new, 1 unchanged"));
  EXPECT_THAT(shell("for each in $R/archives/*; do tar -xOf $each LICENSE; done"),
              Succeeds("Made-up terms.\nMade-up terms."));
}

TEST_F(Mirror, TakesALockAndTheProjectMovesToIt) {
  pushVendor(vendorFiles("1.0.0", "Lint.\n"));
  const std::string commit = git(root / "tools.git", {"rev-parse", "HEAD"});
  given("skills marketplace add vendor/tools; skills add lint@tools -y -a claude-code codex");
  pushVendor(vendorFiles("1.1.0", "Lint more.\n"));
  EXPECT_THAT(shell("skills registry import $R skills.lock --keys $K"), Succeeds("Published lint 1.0.0"));
  registry.addTo(*this);
  given("cp -a . ../other");
  EXPECT_THAT(shell("skills add lint@acme -y"), Succeeds("takes the place of lint@tools"));
  EXPECT_THAT(readFile(project / "skills.lock"), Not(HasSubstr("lint@tools")));
  EXPECT_THAT(shell("skills verify; skills list --format cyclonedx"), Succeeds(commit));
  given("skills registry import $R vendor/tools --keys $K");
  EXPECT_THAT(shell("cd ../other; skills add lint@acme -y"), Exits(3, "belongs to lint@tools"));
}

TEST_F(Mirror, AMoveKeepsTheLayoutTheNamesAndTheSwitches) {
  Files files = hookedFiles("tools", "1.0.0");
  files.insert({{"skills/spare/SKILL.md", skillText("spare")}, {"commands/go.md", "Go.\n"}});
  pushVendor(files);
  given("skills registry import $R vendor/tools --keys $K");
  registry.addTo(*this);
  for (const std::string layout : {"loose", "plugin"}) {
    given("skills add vendor/tools -y -a claude-code codex --layout " + layout +
          "; skills disable spare tools:commands/go");
    const std::string list =
        "find .claude .agents .codex -name '*.md' | sort; skills list -a codex --json | grep status";
    const std::string before = shell(list).out;
    EXPECT_THAT(shell("skills add tools@acme -y; skills verify"),
                Succeeds("takes the place of vendor/tools"));
    EXPECT_EQ(shell(list).out, before);
    given("skills remove tools@acme -y");
  }
}

TEST_F(Mirror, PromotesFromAnotherRegistryWithItsRevocations) {
  release("kit", "1.0.0");
  given("skills registry init ~/live --name live --keys ~/k");
  const std::string promote = "skills registry import ~/live --keys ~/k ";
  EXPECT_THAT(shell(promote + registry.serve().url() + " --fingerprint " + std::string(64, '0')),
              Exits(4, "fingerprint"));
  EXPECT_THAT(shell(promote + registry.serve().url() + " --fingerprint $FINGERPRINT"),
              Succeeds("Published kit 1.0.0"));
  release("kit", "1.1.0");
  given("skills registry revoke $R kit@1.0.0 --reason Bad --keys $K");
  EXPECT_THAT(shell(promote), AllOf(Succeeds("Published kit 1.1.0"), Succeeds("kit 1.0.0 is revoked there")));
  given("skills registry review $R kit@1.1.0 --approve --reviewer sec --keys $K");
  given("skills registry yank $R kit@1.1.0 --keys $K");
  EXPECT_THAT(shell(promote), AllOf(Succeeds("gets its review by sec"), Succeeds("is yanked there")));
}

}  // namespace
}  // namespace skills::test
