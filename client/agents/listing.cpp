#include "client/agents/listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "client/agents/destinations.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/glob.hpp"
#include "support/text/text.hpp"
#include "support/time.hpp"

namespace skills {
namespace {

using Listing = SeenSkill::Listing;
using ListStyle = ListRule::Style;

double numberOr(const Json& value, double fallback) {
  return value.is_number() && value.get<double>() > 0 ? std::min(value.get<double>(), 1e13) : fallback;
}

/// Claude Code also takes variables from its settings.
std::string variableOf(const std::string& name, const AgentSettings& settings,
                       const Environment& environment) {
  const Json& value = settings.valueAt({"env", name});
  return value.is_string() ? value.get<std::string>()
         : value.is_null() ? environment.get(name).value_or("")
                           : compactJson(value);
}

/// Its counters rank a skill by its uses, halved for each week since the last, down to a tenth.
std::map<std::string, double> claudesRanks(const Agent& agent, const Environment& environment) {
  std::map<std::string, double> ranks;
  const Json state =
      readSettingsIfSound(agent.mcp.value().files.locate(globalScope(environment), environment));
  const auto now = static_cast<double>(currentTime().time_since_epoch().count());
  for (const auto& [name, use] : memberAt(state, {"skillUsage"}).items()) {
    const double weeks = (now - numberOr(memberAt(use, {"lastUsedAt"}), 0) / 1000) / (7 * 86400);
    ranks[name] = numberOr(memberAt(use, {"usageCount"}), 0) * std::max(std::pow(0.5, weeks), 0.1);
  }
  return ranks;
}

void settleClaudesBudget(ListBudget& budget, const Agent& agent, const ListRule::Model& model,
                         const AgentSettings& settings, const Environment& environment) {
  const bool isSmall = !variableOf("CLAUDE_CODE_DISABLE_1M_CONTEXT", settings, environment).empty();
  const std::size_t window = isSmall ? 200'000 : budget.model.ends_with("[1m]") ? 1'000'000 : model.window;
  budget.size =
      static_cast<std::size_t>(static_cast<double>(window * model.charactersPerToken) *
                               std::min(numberOr(settings.value("skillListingBudgetFraction"), 0.01), 1.0));
  budget.longestText = static_cast<std::size_t>(numberOr(settings.value("skillListingMaxDescChars"), 1536));
  budget.ranks = claudesRanks(agent, environment);
  const bool hasNone = settings.value("disableBundledSkills") == true;
  for (const auto& [name, length] : agent.list.own) {
    const Json& chosen = settings.valueAt({"skillOverrides", name});
    // The last comes with a plugin of its own.
    if ((!hasNone || name == agent.list.own.back().first) && (chosen.is_null() || chosen == "on")) {
      budget.reserved += name.size() + std::min(length, budget.longestText) + 5;
    }
  }
}

std::size_t codexTokens(std::size_t bytes) {
  return (bytes + bytesPerToken) / bytesPerToken;
}

/// The bytes of "- NAME: (file: r0/PATH/SKILL.md)".
std::size_t codexLine(const std::string& name, const std::string& path) {
  return name.size() + path.size() + 24;
}

void settleCodexBudget(ListBudget& budget, const Agent& agent, const ListRule::Model& model,
                       const AgentSettings& settings) {
  const double window = numberOr(settings.value("model_context_window"), static_cast<double>(model.window));
  budget.size =
      static_cast<std::size_t>(numberOr(settings.valueAt({"skills", "max_context_tokens"}), window / 50));
  budget.sendsDescriptions = settings.valueAt({"features", "omit_skill_descriptions"}) == false;
  budget.longestText = 1024;
  for (const auto& [name, length] : agent.list.own) {
    if (settings.valueAt({"skills", "bundled", "enabled"}) != false && !settings.switchOf(name, {})) {
      budget.reserved += codexTokens(codexLine(name, name) + (budget.sendsDescriptions ? length + 1 : 0));
    }
  }
}

/// The order of a dictionary, in which case comes last, and "_" before "-" before digits.
std::string collationKeyOf(std::string_view name) {
  return replaceAll(replaceAll(lowerAscii(name), "_", "\1"), ":", ".");
}

/// One entry on its way into a list.
struct ListLine {
  SeenSkill* entry = nullptr;
  /// With its name alone, and with its description too.
  std::size_t least = 0;
  std::size_t most = 0;
};

class ListFitter {
 public:
  explicit ListFitter(ListBudget& budget) : budget_(budget) {}

  /// Every name is listed. Descriptions go in whole, for as long as they fit.
  void byRank(std::vector<SeenSkill*> entries) {
    std::map<Path, std::size_t> roots;
    for (const SeenSkill* entry : entries) {
      roots.emplace(entry->root, roots.size());
    }
    sortBy(entries, [&](const SeenSkill& each) {
      const auto rank = budget_.ranks.find(each.name);
      const bool isSkill = each.kind == Part::Kind::Skill;
      return std::tuple(rank == budget_.ranks.end() ? 0 : -rank->second, !each.plugin.empty(),
                        isSkill != each.plugin.empty(),
                        isSkill || !each.plugin.empty() ? roots.at(each.root) : 0, collationKeyOf(each.name));
    });
    const std::vector<ListLine> lines = measure(entries, [&](const SeenSkill& each) {
      const std::size_t least =
          displayWidth(each.name) + (each.alias.empty() ? 0 : displayWidth(each.alias) + 3) + 3;
      const std::size_t text = displayWidth(shorten(each.description, budget_.longestText)) + 2;
      return std::pair(least, each.isNamedOnly ? least : least + text);
    });
    // The last line has no break. Two of its own skills come after all others, and are named like them.
    constexpr std::size_t lastNames = 24;
    constexpr std::size_t lastDescriptions = 136;
    budget_.used += lastNames;
    budget_.wanted += lastNames + lastDescriptions;
    for (const ListLine& line : lines) {
      budget_.used += line.least;
    }
    for (const ListLine& line : lines) {
      const bool fits = !line.entry->isNamedOnly && budget_.used + line.most - line.least <= budget_.size;
      budget_.used += fits ? line.most - line.least : 0;
      show(line, fits ? Listing::Described : Listing::Named, fits ? line.most : line.least);
    }
  }

  /// All descriptions are shortened evenly. If even the names do not fit, the later ones are dropped.
  void evenly(std::vector<SeenSkill*> entries) {
    sortBy(entries, [](const SeenSkill& each) { return std::tuple(each.global, each.name, each.path); });
    const auto costOf = [&](const SeenSkill& each, std::size_t length) {
      const std::size_t text = length == 0 ? 0 : shorten(each.description, length).size() + 1;
      return codexTokens(codexLine(each.name, each.path.relativeTo(each.root)) + text);
    };
    const std::size_t longest = budget_.sendsDescriptions ? budget_.longestText : 0;
    const std::vector<ListLine> lines = measure(
        entries, [&](const SeenSkill& each) { return std::pair(costOf(each, 0), costOf(each, longest)); });
    std::size_t length = 0;
    for (std::size_t step = longest; step > 0; step /= 2) {
      std::size_t total = budget_.reserved;
      for (const SeenSkill* entry : entries) {
        total += costOf(*entry, length + step);
      }
      length += total <= budget_.size && length < longest ? step : 0;
    }
    for (const ListLine& line : lines) {
      const std::size_t cost = costOf(*line.entry, length);
      const bool fits = budget_.used + cost <= budget_.size;
      budget_.used += fits ? cost : 0;
      show(line,
           !fits              ? Listing::Dropped
           : length == 0      ? Listing::Named
           : cost < line.most ? Listing::Shortened
                              : Listing::Described,
           fits ? cost : 0);
    }
  }

  /// The first ones are described, the next are named in a line of limited length, and the rest are dropped.
  void inTurn(std::vector<SeenSkill*> entries) {
    std::map<Path, std::size_t> roots;
    for (const SeenSkill* entry : entries) {
      roots.emplace(entry->root, roots.size());
    }
    sortBy(entries, [&](const SeenSkill& each) {
      return std::tuple(each.global, each.global ? roots.at(each.root) : 0, each.name);
    });
    std::size_t roomForNames = 4956;
    bool hasRoom = true;
    for (const ListLine& line : measure(entries, [](const SeenSkill& each) {
           return std::pair(each.name.size() + 2,
                            each.name.size() + sizeInXml(each.description) + (each.global ? 91 : 94));
         })) {
      hasRoom = hasRoom && budget_.used + line.most <= budget_.size;
      budget_.used += hasRoom ? line.most : 0;
      if (hasRoom) {
        show(line, Listing::Described, line.most);
      } else if (line.least <= roomForNames) {
        roomForNames -= line.least;
        show(line, Listing::Named, line.least);
      } else {
        roomForNames = 0;
        show(line, Listing::Dropped, 0);
      }
    }
  }

 private:
  static std::size_t sizeInXml(std::string_view text) {
    std::size_t size = text.size();
    for (const char letter : text) {
      size += letter == '"' || letter == '\''  ? 5
              : letter == '&'                  ? 4
              : letter == '<' || letter == '>' ? 3
                                               : 0;
    }
    return size;
  }

  template <typename KeyOf>
  static void sortBy(std::vector<SeenSkill*>& entries, KeyOf keyOf) {
    auto keyed = mapped(entries, [&](SeenSkill* entry) { return std::pair(keyOf(*entry), entry); });
    std::ranges::stable_sort(keyed,
                             [](const auto& left, const auto& right) { return left.first < right.first; });
    entries = mapped(keyed, [](const auto& each) { return each.second; });
  }

  template <typename CostsOf>
  std::vector<ListLine> measure(const std::vector<SeenSkill*>& entries, CostsOf costsOf) {
    budget_.used = budget_.wanted = budget_.reserved;
    return mapped(entries, [&](SeenSkill* entry) {
      const auto [least, most] = costsOf(*entry);
      budget_.wanted += most;
      return ListLine{entry, least, most};
    });
  }

  void show(const ListLine& line, Listing listing, std::size_t cost) const {
    const std::size_t perToken = budget_.style == ListStyle::Evenly ? 1 : bytesPerToken;
    line.entry->listing = listing;
    line.entry->isCut = cost < line.most;
    line.entry->listUnits = line.most;
    line.entry->listTokens = (cost + perToken - 1) / perToken;
    line.entry->uncutTokens = (line.most + perToken - 1) / perToken;
  }

  ListBudget& budget_;
};

}  // namespace

std::string ListBudget::amount(std::size_t units) const {
  return fmt::format("{} {}", fmt::group_digits(units), style == ListStyle::Evenly ? "tokens" : "characters");
}

std::string ListBudget::text() const {
  return amount(size) + (model.empty() ? "" : " with " + model);
}

ListBudget listBudgetOf(const Agent& agent, const AgentSettings& settings, const std::string& model,
                        const Environment& environment) {
  const ListRule& rule = agent.list;
  ListBudget budget{.style = rule.style, .size = rule.size};
  if (!rule.models.empty()) {
    const Json& configured = settings.value("model");
    const std::array candidates{model, variableOf(rule.modelVariable, settings, environment),
                                configured.is_string() ? configured.get<std::string>() : "",
                                rule.defaultModel};
    budget.model = printableLine(*std::ranges::find_if(
        candidates, [](const std::string& each) { return !each.empty() && each != "default"; }));
    // The last pattern matches any.
    const ListRule::Model& known = *std::ranges::find_if(rule.models, [&](const ListRule::Model& each) {
      return matchesWildcard(each.pattern, budget.model);
    });
    rule.style == ListStyle::ByRank ? settleClaudesBudget(budget, agent, known, settings, environment)
                                    : settleCodexBudget(budget, agent, known, settings);
  }
  if (const auto size = parseUnsigned(variableOf(rule.sizeVariable, settings, environment)); size > 0U) {
    budget.size = *size;
  }
  return budget;
}

void fitList(const Agent& agent, ListBudget& budget, std::vector<SeenSkill*> entries) {
  for (SeenSkill* entry : entries) {
    // Only Claude Code lets its model call a command.
    const bool isListed = entry->status == SeenSkill::Status::Loaded && !entry->description.empty() &&
                          (entry->kind != Part::Kind::Command || agent.loadsPlugins);
    entry->listing = isListed ? Listing::Described : Listing::Unlisted;
    entry->isCut = false;
    entry->listUnits = 0;
    entry->listTokens = entry->uncutTokens = !isListed ? 0
                                             : agent.tokensPerEntry > 0 && entry->kind == Part::Kind::Skill
                                                 ? agent.tokensPerEntry
                                                 : estimateTokens(entry->label() + entry->description);
  }
  // Subagents have a list of their own, which is never cut.
  std::erase_if(entries, [](const SeenSkill* entry) {
    return entry->listing == Listing::Unlisted || entry->kind == Part::Kind::Subagent;
  });
  if (budget.style == ListStyle::ByRank) {
    ListFitter(budget).byRank(std::move(entries));
  } else if (budget.style == ListStyle::Evenly) {
    ListFitter(budget).evenly(std::move(entries));
  } else if (budget.style == ListStyle::InTurn) {
    ListFitter(budget).inTurn(std::move(entries));
  }
}

std::string_view describe(SeenSkill::Listing listing) {
  constexpr std::array<std::string_view, 5> names{"unlisted", "described", "shortened", "named", "dropped"};
  return names.at(static_cast<std::size_t>(listing));
}

}  // namespace skills
