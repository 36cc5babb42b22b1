#include "client/workspace/policy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "registry-schema/version.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/limits.hpp"
#include "support/platform.hpp"
#include "support/process/checkout.hpp"
#include "support/text/glob.hpp"
#include "support/text/text.hpp"
#include "support/text/variables.hpp"

namespace skills {
namespace {

constexpr std::int64_t policyVersion = 1;

bool matchesName(std::string_view pattern, std::string_view name) {
  // These end a URL's host early, which would let another host pass as "*.example.com".
  return pattern == name ||
         (name.find_first_of("?#@\\") == std::string_view::npos && matchesWildcard(pattern, name));
}

std::vector<std::string_view> namesOf(std::string_view location) {
  if (location.ends_with('/')) {
    location.remove_suffix(1);
  }
  if (location.ends_with(".git")) {
    location.remove_suffix(4);
  }
  return split(location, '/');
}

ReviewRule readReviewRule(const JsonReader& value, ReviewRule rule) {
  if (value.value() == true) {
    return rule;
  }
  if (value.value().is_object()) {
    value.refuseMistypedKeys({"registries", "signers"});
    rule.registries = value.stringsAt("registries");
    rule.signers = value.stringsAt("signers");
  }
  if (rule.registries.empty() && rule.signers.empty()) {
    value.fail(R"(must be true, or list "registries" or "signers")");
  }
  return rule;
}

}  // namespace

std::vector<std::string> policyRuleNames() {
  return {"allowedSources",  "signedOnly",        "requireRevocationCheck",
          "publicDirectory", "minimumReleaseAge", "allowHooks",
          "noNewAccess",     "allowServers",      "deny",
          "minimumVersion",  "requireReview",     "require",
          "trustHooks"};
}

bool matchesSourcePattern(std::string_view pattern, std::string_view location) {
  const auto wanted = namesOf(pattern);
  const auto names = namesOf(location);
  const std::string decoded = percentDecode(location);
  if (pattern.empty() || names.size() < wanted.size() || contains(split(decoded, '/'), "..")) {
    return false;
  }
  return std::equal(wanted.begin(), wanted.end(), names.begin(), matchesName);
}

Policy Policy::ofMachine(const Environment& environment) {
  Policy policy;
  const auto addFile = [&](const Path& file) {
    const JsonOrigin origin{.name = file.string(), .hint = "ask whoever keeps this policy to correct it"};
    const Json document = parseEditedJson(readFile(file, limits::manifestBytes.value), origin);
    const JsonReader rules(document, origin);
    if (rules.find("formatVersion")) {
      rules.requireFormatVersion(policyVersion);
    }
    // A project can set variables in an agent, so a file that it holds is no word of the machine's. A home
    // that is a repository is no project.
    const auto project = findProjectScope(environment);
    policy.add(rules, file.string(),
               !project ||
                   isWithin(globalScope(environment).root, foldersUpToGitRoot(project->root).back()) ||
                   !isWithin(realPath(file), foldersUpToGitRoot(project->root).back()));
  };
  if (const Path system = expandPath(platform.machinePolicy, environment).value();
      statusOf(system).exists()) {
    addFile(system);
  }
  if (const auto named = environment.get("SKILLS_POLICY")) {
    addFile(environment.resolve(*named));
  }
  return policy;
}

void Policy::addMachinesRules(const JsonReader& rules, Rules& added) {
  for (const auto& [name, spec] : rules.membersAt("marketplaces")) {
    if (findNamed(marketplaces_, name) == nullptr) {
      marketplaces_.push_back(readMarketplaceSpec(name, spec, Path(added.file).parent()));
    }
  }
  const auto marketplaceOf = [&](const JsonReader& entry) {
    const std::string id = entry.string();
    const std::size_t at = id.find('@');
    const MarketplaceSpec* spec =
        at == std::string::npos || at == 0 ? nullptr : findNamed(marketplaces_, id.substr(at + 1));
    if (spec == nullptr) {
      entry.fail(R"(must read like "base@acme", where acme is among the policy's "marketplaces")");
    }
    return spec;
  };
  for (const JsonReader& entry : rules.elementsAt("require")) {
    marketplaceOf(entry);
    added.require.push_back(entry.string());
  }
  for (const JsonReader& entry : rules.elementsAt("trustHooks")) {
    if (!marketplaceOf(entry)->isSigned()) {
      entry.fail("names a marketplace that has no fingerprint");
    }
    added.trustHooks.push_back(entry.string());
  }
}

void Policy::add(const JsonReader& rules, const std::string& file, bool isMachines) {
  // A misspelt rule would otherwise protect nothing, and nobody would notice.
  std::vector<std::string> known{"formatVersion", "$schema", "marketplaces"};
  append(known, policyRuleNames());
  for (const auto& [key, value] : rules.members()) {
    if (key.starts_with("x-")) {
      continue;
    }
    if (!contains(known, key)) {
      value.fail(fmt::format("is not a policy rule. {}", didYouMean(key, known)));
    }
    if (value.value().is_null()) {
      value.fail("is null, which would allow everything; give it a value, or leave it out");
    }
    if (!isMachines && (key == "marketplaces" || key == "require" || key == "trustHooks")) {
      value.fail("is only for a machine's policy, whose file lies outside the project");
    }
    if (key != "formatVersion" && key != "$schema") {
      stated_.push_back({key, compactJson(value.value()), file});
    }
  }
  Rules added{.file = file,
              .signedOnly = rules.booleanOr("signedOnly", false),
              .requireRevocationCheck = rules.booleanOr("requireRevocationCheck", false),
              .publicDirectory = rules.booleanOr("publicDirectory", true),
              .allowHooks = rules.booleanOr("allowHooks", true),
              .noNewAccess = rules.booleanOr("noNewAccess", false)};
  if (rules.find("allowedSources")) {
    added.allowedSources = rules.stringsAt("allowedSources");
  }
  if (const auto age = rules.find("minimumReleaseAge")) {
    const auto duration = parseDuration(age->string());
    if (!duration) {
      age->fail(R"(must be a duration such as "36h" or "7d")");
    }
    added.minimumReleaseAge = *duration;
  }
  added.allowServers = rules.booleanOr("allowServers", true);
  added.deny = rules.stringsAt("deny");
  if (const auto least = rules.find("minimumVersion")) {
    const auto version = Version::parse(least->string());
    if (!version) {
      least->fail(R"(must be a version such as "0.3.0")");
    }
    added.lackingVersion = Version::parse(SKILLS_VERSION) < version ? least->string() : "";
  }
  if (const auto review = rules.find("requireReview"); review && review->value() != false) {
    reviewRules_.push_back(readReviewRule(*review, {file, isMachines}));
  }
  addMachinesRules(rules, added);
  rules_.push_back(std::move(added));
}

void Policy::permit(std::string_view location, Trust trust, const Environment& environment) const {
  if (rules_.empty()) {
    return;
  }
  // Patterns see the place that will be contacted, since a shorthand's host depends on the environment.
  const Source source = parseSource(location, environment);
  const std::string place =
      source.subpath.empty() ? source.location
                             : fmt::format("{}/{}", fmt::join(namesOf(source.location), "/"), source.subpath);
  const auto matches = [&](const std::string& pattern) { return matchesSourcePattern(pattern, place); };
  for (const Rules& rules : rules_) {
    if (rules.allowedSources && std::ranges::none_of(*rules.allowedSources, matches)) {
      throw Error(ExitCode::Refused,
                  fmt::format("{} is barred by policy: it is not in allowedSources of {}", place, rules.file),
                  rules.allowedSources->empty()
                      ? "ask whoever keeps that policy to allow it"
                      : fmt::format("use a source under {}, or ask whoever keeps that policy to allow it",
                                    join(*rules.allowedSources, ", ")));
    }
    if (rules.signedOnly && trust != Trust::Signed) {
      throw Error(ExitCode::Refused,
                  fmt::format("{} is barred by policy: it is not signed, and {} sets signedOnly", location,
                              rules.file),
                  "take it from a signed registry; `skills registry import` can publish it to yours");
    }
  }
}

std::string Policy::objectionToAge(const Release& release, Time now) const {
  // Only a registry signs its dates: anyone can backdate a commit.
  if (release.trust != Trust::Signed || !release.date) {
    return {};
  }
  for (const Rules& rules : rules_) {
    if (rules.minimumReleaseAge.count() > 0 && now - *release.date < rules.minimumReleaseAge) {
      return fmt::format("is barred by policy until {} (minimumReleaseAge in {})",
                         formatTime(*release.date + rules.minimumReleaseAge), rules.file);
    }
  }
  return {};
}

std::string Policy::fileWhere(bool Rules::*rule, bool value) const {
  const Rules* found = findIf(rules_, [&](const Rules& rules) { return rules.*rule == value; });
  return found == nullptr ? std::string() : found->file;
}

std::string Policy::requiresRevocationCheck() const {
  return fileWhere(&Rules::requireRevocationCheck, true);
}

std::string Policy::barsHooks() const {
  return fileWhere(&Rules::allowHooks, false);
}

std::string Policy::barsNewAccess() const {
  return fileWhere(&Rules::noNewAccess, true);
}

std::string Policy::requiresSignatures() const {
  return fileWhere(&Rules::signedOnly, true);
}

void Policy::requireVersion() const {
  for (const Rules& rules : rules_) {
    if (!rules.lackingVersion.empty()) {
      throw Error(ExitCode::Refused,
                  fmt::format("this is skills {}, and minimumVersion in {} asks for {}", SKILLS_VERSION,
                              rules.file, rules.lackingVersion),
                  "upgrade skills");
    }
  }
}

std::string Policy::barsServers() const {
  return fileWhere(&Rules::allowServers, false);
}

std::string Policy::denies(const std::string& id, const std::string& name) const {
  for (const Rules& rules : rules_) {
    if (std::ranges::any_of(rules.deny, [&](const std::string& pattern) {
          return matchesWildcard(pattern, id) || matchesWildcard(pattern, name) ||
                 matchesWildcard(pattern, name.substr(name.rfind('/') + 1));
        })) {
      return rules.file;
    }
  }
  return {};
}

std::string Policy::demands(const std::string& id) const {
  const Rules* found = findIf(rules_, [&](const Rules& rules) { return contains(rules.require, id); });
  return found == nullptr ? std::string() : found->file;
}

std::vector<std::string> Policy::requiredPlugins() const {
  std::vector<std::string> ids;
  for (const Rules& rules : rules_) {
    for (const std::string& id : rules.require) {
      addOnce(ids, id);
    }
  }
  return ids;
}

bool Policy::trustsHooksOf(const std::string& id) const {
  return std::ranges::any_of(rules_, [&](const Rules& rules) {
    return std::ranges::any_of(rules.trustHooks,
                               [&](const std::string& pattern) { return matchesWildcard(pattern, id); });
  });
}

bool Policy::limitsReleaseAge() const {
  return std::ranges::any_of(rules_, [](const Rules& rules) { return rules.minimumReleaseAge.count() > 0; });
}

bool Policy::allowsPublicDirectory() const {
  return std::ranges::all_of(rules_, &Rules::publicDirectory);
}

}  // namespace skills
