#pragma once

#include <string>
#include <vector>

#include "client/model/scope.hpp"
#include "client/present/user_session.hpp"

namespace skills {

struct BrowseOptions {
  Scope scope;
  ListingQuery query;
  /// For what is installed. Empty leaves the choice to `add`'s own rules.
  std::vector<std::string> agents;
};

/// Runs the full-screen marketplace until the user leaves it, then prints the changes that were made.
void browse(UserSession& session, const BrowseOptions& options);

}  // namespace skills
