#include <array>

#include "tests/end-to-end/registry/company_fixture.hpp"
#include "tests/end-to-end/registry/nginx.hpp"

namespace skills::test {
namespace {

class CompanyGuide : public CompanyTest {
 protected:
  /// The `number`th block of code under a heading, from 0.
  static std::string block(const std::string& heading, int number = 0) {
    std::string text = readFile(sourceFolder() / "docs/guides/company.md");
    text = text.substr(text.find("## " + heading));
    for (int fence = 0; fence <= 2 * number; ++fence) {
      text = text.substr(text.find('\n', text.find("```")) + 1);
    }
    return text.substr(0, text.find("```"));
  }
};

TEST_F(CompanyGuide, GoesFromTwoTeamsToARecallThroughNginx) {
  const auto program = findNginx(environment);
  if (!program) {
    GTEST_SKIP() << "nginx is not installed";
  }
  const std::string fingerprint =
      shell("skills registry init ~/acme --name acme --keys ~/acme-keys --json").json().at("fingerprint");
  const Nginx nginx(*this, *program, home / "acme");
  const std::map<std::string, std::string> variables{
      {"REGISTRY", nginx.url()}, {"ACME_TOKEN", nginxToken}, {"SSL_CERT_FILE", nginx.certificate()}};
  environment.variables.insert(variables.begin(), variables.end());
  EXPECT_THAT(shell("curl -sf --cacert $SSL_CERT_FILE -u reader:made-up $REGISTRY/metadata/1.root.json"),
              Succeeds("acme"));

  writeFiles(project / "pay-kit", hookedFiles("pay-kit", "1.0.0"));
  writeFiles(project / "base", hookedFiles("base", "1.0.0"));
  given(block("Let teams", 0) + block("Let teams", 1));
  EXPECT_THAT(shell(block("Let teams", 2)),
              AllOf(Succeeds("from payments SHA256:"), Succeeds("from platform SHA256:")));
  given(replaceAll(block("Let teams", 1), "~/platform", "~/payments --version 2.0.0"));
  EXPECT_THAT(shell(block("Let teams", 2)), Exits(3, "not signed by an owner of base"));

  pushVendor(vendorFiles("1.0.0", "Lint.\n"));
  given(block("Mirror", 0));
  pushVendor(vendorFiles("1.1.0", reachingOut));
  EXPECT_THAT(shell(block("Mirror", 1)),
              AllOf(Exits(3, "new access, hosts: lint.example.net"), Exits(3, "+Run `curl")));
  EXPECT_THAT(shell(block("Mirror", 2)), Succeeds("vouches for this review of lint 1.1.0"));
  EXPECT_THAT(shell("skills registry verify $REGISTRY --strict --token-env ACME_TOKEN"),
              Succeeds("3 plugins, 4 versions"));

  replaceFile(root / "policy.json", replaceAll(replaceAll(block("Manage", 0), "REGISTRY", nginx.url()),
                                               "FINGERPRINT", fingerprint));
  std::array<Sandbox, 3> laptops;
  for (Sandbox& laptop : laptops) {
    equip(laptop);
    laptop.environment.variables.insert(variables.begin(), variables.end());
    laptop.environment.variables["SKILLS_POLICY"] = root / "policy.json";
    writeFiles(laptop.home, {{".claude/settings.json", "{}"}});
    ASSERT_THAT(shell(laptop, block("Manage", 1)), Succeeds());
    EXPECT_THAT(runAsAgents(laptop, laptop.project), ElementsAre("base-1.0.0"));
  }
  EXPECT_THAT(shell(laptops[0], "skills info lint"),
              AllOf(Succeeds("security"), Succeeds(git(root / "tools.git", {"rev-parse", "HEAD"}))));

  given(block("Handle", 0));
  for (const Sandbox& laptop : laptops) {
    EXPECT_EQ(shell(laptop, block("Handle", 1)).json().at(0).at("revoked"), "Sends tokens away");
    // An hour passes, and a background check that an agent started may still hold the scope.
    removeTree(laptop.environment.stateFolder() / "recalls");
    EXPECT_THAT(shell(laptop, "skills install --auto"), Succeeds());
    EXPECT_THAT(runAsAgents(laptop, laptop.project), IsEmpty());
    EXPECT_EQ(shell(laptop, block("Handle", 1)).json().at(0).at("present"), false);
  }
}

TEST_F(CompanyGuide, SignsWithAToken) {
  const Path module = "/usr/lib/softhsm/libsofthsm2.so";
  if (!isReachable(module) || !findProgram("pkcs11-tool", environment)) {
    GTEST_SKIP() << "SoftHSM2 or OpenSC is not installed";
  }
  environment.variables.insert({{"MODULE", module}, {"PIN", "1234"}, {"SOFTHSM2_CONF", root / "hsm.conf"}});
  replaceFile(root / "hsm.conf", "directories.tokendir = " + home.string() + "/tokens\n");
  given(R"(mkdir ~/tokens ~/k; softhsm2-util --init-token --free --label t --pin 1234 --so-pin 1234
           pkcs11-tool --module $MODULE --pin 1234 --keypairgen --key-type EC:prime256v1 --id 01
           pkcs11-tool --module $MODULE --read-object --type pubkey --id 01 | openssl pkey -pubin -inform DER >~/k/key.pem)");
  for (const std::string role : {"root", "targets", "plugins", "snapshot", "timestamp"}) {
    replaceFile(home / "k" / (role + ".sign"), block("Keep keys"));
    copyEntry(home / "k/key.pem", home / "k" / (role + ".pem"));
  }
  const std::string publish =
      "skills registry publish ~/r " + pluginFolder("pdf", "1.0.0").string() + " --keys ~/k";
  given("skills registry init ~/r --name hsm --keys ~/k; " + publish);
  EXPECT_THAT(shell("grep -rl PRIVATE ~/k"), Exits(1));
  EXPECT_THAT(shell("skills marketplace add ~/r --fingerprint $(sha256sum <~/r/metadata/1.root.json | cut "
                    "-c-64); skills add pdf -y -a codex"),
              Succeeds());

  const Files before = readFiles(home / "r/metadata");
  replaceFile(home / "k/plugins.sign", "openssl rand 64\n");
  EXPECT_THAT(shell(publish + " --version 2.0.0"),
              Exits(1, "plugins.sign gave a signature that its public key does not verify"));
  EXPECT_THAT(shell("PIN=0 skills registry refresh ~/r --keys ~/k"), Exits(1, ".sign failed"));
  EXPECT_EQ(readFiles(home / "r/metadata"), before);
}

}  // namespace
}  // namespace skills::test
