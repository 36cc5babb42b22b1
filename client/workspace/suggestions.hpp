#pragma once

#include <string_view>
#include <vector>

#include "client/workspace/session.hpp"

namespace skills {

/// A well-known public marketplace or repository of skills.
struct SuggestedSource {
  std::string_view source;
  std::string_view holds;
};

/// Those that the user lacks and policy allows, first those whose line has one of `words`. None is contacted.
std::vector<SuggestedSource> suggestionsFor(Session& session, std::string_view words);
/// Adds to the config those that the user ticks, and returns whether there were any. If so, what
/// `session.sources()` gave earlier has ended.
bool offerSuggestions(Session& session, std::string_view words);

/// Whether the user has yet to add a marketplace, and there is one to offer.
bool hasOnlyStarter(Session& session);

}  // namespace skills
