/// How a patch spells the names of files.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace skills {

/// In quotes only if git could not read it otherwise.
std::string quotedForPatch(std::string_view name);
/// Reads git's quotes and escapes, such as "caf\303\251". Other text stays as it is.
std::string unquotedFromPatch(std::string_view text);

/// The path that the old and the new name of a file stand for, less a first folder such as a/ and b/. Empty
/// if they name two files.
std::optional<std::string> pathOfBothNames(std::string_view before, std::string_view after);
/// The same for what follows "diff --git ", where the names may hold spaces.
std::optional<std::string> pathOfGitHeader(std::string_view names);

}  // namespace skills
