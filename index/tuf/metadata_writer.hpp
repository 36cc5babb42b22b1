#pragma once

#include <string>
#include <vector>

#include "index/tuf/metadata.hpp"
#include "index/tuf/signing_key.hpp"
#include "support/json/json_fwd.hpp"

namespace skills::tuf {

/// The signed part of each role's file.
Json bodyOf(const Root& root);
Json bodyOf(const Timestamp& timestamp);
Json bodyOf(const Snapshot& snapshot);
Json bodyOf(const Targets& targets);

/// The whole file: `body`, signed by each of `keys`, with the `earlier` signatures of other keys.
std::string signBody(Json body, const std::vector<SigningKey>& keys, ByName<std::string> earlier = {});

Signers signersOf(const std::vector<SigningKey>& keys, std::int64_t threshold = 1);

}  // namespace skills::tuf
