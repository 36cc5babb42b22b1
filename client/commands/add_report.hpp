#pragma once

#include "client/operations/add.hpp"
#include "client/operations/commit.hpp"

namespace skills {

/// `add --list`: what the sources offer.
void printOffers(Session& session, const AddOptions& options);
/// `add --json`: one row for each skill, those that were not found first.
Json addedToJson(const Change& change, const Proposal& proposal, const Added& added);
/// Says how to call one of the new skills in each agent that has a way.
void printInvocations(const Change& change, const Added& added);

}  // namespace skills
