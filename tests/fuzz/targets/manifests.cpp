// JSON that arrives in a repository or from a web site.
#include "client/sources/web/well_known.hpp"
#include "client/workspace/lock/lock.hpp"
#include "client/workspace/manifest.hpp"
#include "client/workspace/other_tools/foreign_skill.hpp"
#include "client/workspace/policy.hpp"
#include "registry-schema/plugins/marketplace_manifest.hpp"
#include "support/json/json.hpp"
#include "tests/fuzz/targets/targets.hpp"

namespace skills::fuzz {
namespace {

std::string formatted(const Lock& lock, const Path& root) {
  std::vector<const LockedPlugin*> plugins;
  plugins.reserve(lock.plugins.size());
  for (const LockedPlugin& plugin : lock.plugins) {
    plugins.push_back(&plugin);
  }
  return formatLock(plugins, ScopeFiles(root));
}

void readLock(std::string_view input, const Path& root) {
  const Lock lock = parseLock(input, ScopeFiles(root));
  if (!lock.conflicted) {
    const std::string text = formatted(lock, root);
    require(mustAccept([&] { return formatted(parseLock(text, ScopeFiles(root)), root); }) == text,
            "a lock reads back");
  }
}

void readParsed(std::string_view input, const Environment& environment) {
  const JsonOrigin origin{"input"};
  const Json document = parseEditedJson(input, origin);
  const std::string text = compactJson(document);
  require(mustAccept([&] { return parseJson(text, origin); }) == document, "JSON reads back");
  const JsonReader reader(document, origin);
  attempt([&] { readMcpServers(document); });
  attempt([&] { Policy().add(reader.at("policy"), origin.name); });
  for (const auto& entry : reader.membersAt("skills")) {
    attempt([&] { readPeerEntry(entry.first, entry.second, environment.workingFolder, environment); });
  }
}

}  // namespace

void fuzzManifests(std::string_view input) {
  static const TemporaryFolder project(Environment::ofThisProcess().temporaryFolder(), "skills-fuzz-");
  const Environment environment{{{"HOME", project.path()}}, project.path()};
  Reporter silent;
  attempt([&] { readParsed(input, environment); });
  attempt([&] { parsePluginManifest(input, "plugin.json"); });
  attempt([&] { parseMarketplaceManifest(input, "marketplace.json"); });
  attempt(
      [&] { parseWellKnownIndex(input, "https://site.test/.well-known/agent-skills/index.json", silent); });
  attempt([&] { readIndexSnapshot(input); });
  attempt([&] { readLock(input, project.path()); });
  attempt([&] { Manifest(ScopeFiles("/project"), std::string(input)).rewrite({}); });
}

}  // namespace skills::fuzz
