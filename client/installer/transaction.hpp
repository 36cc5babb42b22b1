#pragma once

#include "client/installer/plan.hpp"
#include "client/installer/scope_context.hpp"

/// A transaction announces itself, stages its entries, and syncs. Renaming its journal then decides it:
/// before that, recovery discards it, and after that, recovery finishes it. The caller holds the scope's
/// lock.
namespace skills {

/// On success `context.records` are the new records. On an error everything is as it was.
Applied runTransaction(ScopeContext& context, const Plan& plan, const Records& storedRecords);

/// Does nothing if the scope has no interrupted transaction.
void recoverTransaction(const ScopeStorage& storage, const Environment& environment, Reporter& reporter);

}  // namespace skills
