#include <fmt/format.h>

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "client/installer/plan/planning.hpp"
#include "client/installer/records/storage.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

struct Claim {
  /// With no newcomer yet.
  Clash clash;
  std::string real;
  /// Plugins may share a setting on which they agree.
  const Setting* setting = nullptr;
};

/// By real path, or by a setting's identity.
using Claims = std::map<std::string, std::vector<Claim>>;

Claims claimsOf(const ScopeContext& context, const Records& records) {
  Layout layout(context, records);
  Claims claims;
  for (const Installation& plugin : records.plugins) {
    for (const Located& item : layout.locate(plugin)) {
      for (const Place& place : item.places) {
        claims[place.claim.string()].push_back(
            {{plugin.id, {}, item.name, place.path, place.agents, item.isSkill()}, place.real});
      }
    }
    for (const Setting& setting : plugin.settings) {
      claims[settingIdentity(setting)].push_back(
          {{plugin.id, {}, setting.label, setting.file}, {}, &setting});
    }
  }
  return claims;
}

/// Reads the records of the scopes that could hold a path, each once.
class OtherScopes {
 public:
  explicit OtherScopes(const ScopeContext& context) : context_(context) {}

  /// The root of another scope that records `key` at or in `path`.
  std::optional<Path> holderOf(const Path& path, const std::string& key) {
    if (folders_.insert(path.parent().string()).second) {
      read(globalScope(context_.environment));
      read({Scope::Kind::Directory, path.parent()});
      for (Path folder = path.parent(); folder.isBelowRoot(); folder = folder.parent()) {
        read({Scope::Kind::Project, folder});
      }
    }
    const auto holder = holders_.find(key);
    return holder == holders_.end() ? std::nullopt : std::optional(holder->second);
  }

 private:
  void read(const Scope& scope) {
    if (scope == context_.scope || !read_.emplace(scope.kind, scope.root).second) {
      return;
    }
    const ScopeContext other{context_.environment, scope, context_.spool, context_.reporter};
    if (!statusOf(other.storage.recordsFile()).exists()) {
      return;
    }
    const Records records = loadRecords(other.storage, false, context_.reporter).records;
    for (const auto& [key, claims] : claimsOf(other, records)) {
      holders_.emplace(claims.front().setting != nullptr ? key : claims.front().real, scope.root);
    }
  }

  const ScopeContext& context_;
  std::set<std::string> folders_;
  std::set<std::pair<Scope::Kind, Path>> read_;
  std::map<std::string, Path> holders_;
};

}  // namespace

std::vector<Clash> findClashes(const ScopeContext& context, const Records& wanted,
                               const std::set<std::string>& requested, std::set<std::string>& places) {
  std::optional<Claims> held;
  std::vector<Clash> clashes;
  for (const auto& entry : claimsOf(context, wanted)) {
    for (const Claim& claim : entry.second) {
      places.insert(claim.real);
    }
    if (entry.second.size() < 2) {
      continue;
    }
    if (!held) {
      held = claimsOf(context, context.records);
    }
    // The newcomer is one that was requested, and of those one that does not hold the place already.
    const auto rank = [&](const Claim& claim) {
      const auto isSame = [&](const Claim& old) { return old.clash.owner == claim.clash.owner; };
      return std::pair(requested.contains(claim.clash.owner),
                       std::ranges::none_of((*held)[entry.first], isSame));
    };
    const Claim& newcomer = *std::ranges::max_element(entry.second, {}, rank);
    for (const Claim& other : entry.second) {
      const bool agrees = other.setting != nullptr && other.setting->value == newcomer.setting->value;
      if (&other != &newcomer && requested.contains(newcomer.clash.owner) && !agrees) {
        clashes.emplace_back(other.clash).newcomer = newcomer.clash.owner;
      }
    }
  }
  return clashes;
}

void spareOtherScopes(const ScopeContext& context, Plan& plan) {
  OtherScopes others(context);
  const auto staysFor = [&](const Path& path, const std::string& key, bool removes) {
    const std::optional<Path> holder = others.holderOf(path, key);
    if (!holder || (!removes && plan.force)) {
      return false;
    }
    const std::string cause =
        fmt::format("the scope of {} records it too", context.environment.display(*holder));
    if (!removes) {
      throw Error(ExitCode::Refused,
                  fmt::format("cannot replace {}: {}", context.environment.display(path), cause),
                  "remove it from that scope first, or pass `--force`");
    }
    addOnce(plan.warnings, fmt::format("{} stays: {}", context.environment.display(path), cause));
    return true;
  };
  for (Step& step : plan.steps) {
    std::erase_if(step.keys, [&](const KeyChange& key) {
      return !key.after && staysFor(step.path, settingIdentity(key.setting), true);
    });
  }
  std::erase_if(plan.steps, [&](const Step& step) {
    return step.kind == StepKind::Settings
               ? step.keys.empty()
               : step.before.kind != FileKind::Missing &&
                     staysFor(step.path, step.path, step.kind == StepKind::Removal);
  });
}

}  // namespace skills
