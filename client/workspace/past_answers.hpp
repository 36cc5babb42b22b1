#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/workspace/workspace.hpp"

namespace skills {

/// What was worked out about an installed plugin from its release. An answer lies in the cache, and counts
/// while the plugin and this program's version stay the same. None is kept for a source that has no pin.
enum class Question {
  SameAt,      ///< The last later commit that was found to change nothing of it.
  StaysLoose,  ///< Answered if it would not be installed whole today.
};

std::optional<std::string> pastAnswer(const Workspace& workspace, const LockedPlugin& plugin,
                                      Question question);
void keepAnswer(const Workspace& workspace, const LockedPlugin& plugin, Question question,
                std::string_view answer = {});

/// Tells the sources that these plugins are about to be compared with their newest releases.
void expectVersions(const Workspace& workspace, const std::vector<const LockedPlugin*>& plugins);

}  // namespace skills
