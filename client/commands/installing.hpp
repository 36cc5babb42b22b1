#pragma once

#include "client/commands/command.hpp"
#include "client/present/setup.hpp"
#include "client/workspace/workspace.hpp"

/// What `add`, `install` and `follow` share.
namespace skills {

ExitCode runAdd(UserSession& session, const Arguments& arguments);
/// `add --from claude-code`.
ExitCode runMove(UserSession& session, const Arguments& arguments);
/// One that fails does not hold up the others.
std::vector<AddedMarketplace> addHostMarketplaces(UserSession& session, std::vector<Error>& failures);
std::vector<OptionSpec> addOptionSpecs();
PositionalSpec sourcePositional();
Json failedRows(const Error& error);

/// Heeds `--gitignore`. Without it, the first `add` of a project asks.
void settleIgnoring(Workspace& workspace, const Arguments& arguments, bool mayAsk);

/// For after the first install in a checkout. It asks only on a terminal, and only if the clone is not
/// followed.
void offerToFollow(UserSession& session, const Workspace& workspace);

}  // namespace skills
