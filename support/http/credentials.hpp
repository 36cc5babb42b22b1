/// Credentials that stand in a URL: before its host, or in its query.
#pragma once

#include <string>
#include <string_view>

namespace skills {

/// What stands in the place of a credential.
constexpr std::string_view credentialMask = "***";

/// `line` with a mask for the login and the credential query values of each URL in it. Variables and the
/// signs of a shell stay, so that no mask hides what a command does.
std::string withoutCredentials(std::string_view line);

/// One URL with a mask for each credential in its query. The rest of the query stays as it was written.
std::string withMaskedQuery(std::string_view url);
bool hasMaskedQuery(std::string_view url);

}  // namespace skills
