#include "client/workspace/suggestions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "index/catalog/entry.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr auto wellKnownSources = std::to_array<SuggestedSource>({
    {"anthropics/skills", "Anthropic's skills: pdf, docx, xlsx, pptx, design, MCP"},
    {"anthropics/claude-plugins-official", "Claude Code's directory: review, git, LSP, services"},
    {"anthropics/knowledge-work-plugins", "Office work: sales, legal, finance, data, support"},
    {"openai/skills", "OpenAI's skills for Codex: GitHub CI, Notion, Linear"},
    {"openai/plugins", "Codex plugins: iOS, macOS, web apps, services"},
    {"vercel-labs/agent-skills", "Vercel's skills: React, React Native, web design, deploy"},
    {"obra/superpowers", "A way of working: planning, TDD, debugging, review"},
    {"wshobson/agents", "Subagents and skills for languages, cloud and security"},
    {"github/awesome-copilot", "Community skills: Azure, AWS, .NET, documentation"},
});

bool isOnOffer(Session& session, const SuggestedSource& suggestion) {
  const auto isIt = [&](const KnownMarketplace& known) {
    return equalsIgnoringCase(known.spec.source.substr(0, known.spec.source.find('#')), suggestion.source);
  };
  try {
    session.policy().permit(fmt::format("https://github.com/{}", suggestion.source), Trust::Commit,
                            session.environment);
  } catch (const Error&) {
    return false;
  }
  return std::ranges::none_of(session.sources().marketplaces(), isIt);
}

void addSuggested(Session& session, const SuggestedSource& suggestion) {
  MarketplaceSpec spec{.name = std::string(suggestion.source), .source = std::string(suggestion.source)};
  const MarketplaceSummary summary = session.sources().refresh(spec, CatalogImport::Always);
  const bool isFree = isMarketplaceName(summary.ownName) &&
                      !contains(mapped(session.sources().marketplaces(),
                                       [](const KnownMarketplace& known) { return known.spec.name; }),
                                summary.ownName);
  spec.name = isFree ? summary.ownName : replaceAll(suggestion.source, "/", "-");
  updateConfig(session.environment, [&](Config& config) { config.marketplaces.push_back(spec); });
  session.user.note(fmt::format("Added {} from {} ({})", spec.name, spec.source,
                                countOf(summary.plugins.value_or(0), "plugin")));
  session.forgetSources();
}

}  // namespace

std::vector<SuggestedSource> suggestionsFor(Session& session, std::string_view words) {
  auto suggestions =
      filtered(wellKnownSources, [&](const SuggestedSource& each) { return isOnOffer(session, each); });
  std::ranges::stable_partition(suggestions, [&](const SuggestedSource& each) {
    return !matchingParts({.parts = {{std::string(each.source), std::string(each.holds)}}}, words).empty();
  });
  return suggestions;
}

bool hasOnlyStarter(Session& session) {
  return session.sources().marketplaces().size() == 1 && !suggestionsFor(session, "").empty();
}

bool offerSuggestions(Session& session, std::string_view words) {
  const std::vector<SuggestedSource> suggestions = suggestionsFor(session, words);
  std::vector<std::size_t> ticked;
  try {
    if (!suggestions.empty()) {
      ticked = session.user.pickMany("Add well-known marketplaces from GitHub? Escape adds none.",
                                     mapped(suggestions, [](const SuggestedSource& each) {
                                       return Choice{std::string(each.source), std::string(each.holds)};
                                     }));
    }
  } catch (const Error&) {
    return false;
  }
  for (const std::size_t position : ticked) {
    addSuggested(session, suggestions[position]);
  }
  return !ticked.empty();
}

}  // namespace skills
