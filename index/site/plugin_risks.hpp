#pragma once

#include <string_view>
#include <vector>

#include "index/site/layout.hpp"

namespace skills {

/// The section on what a release and its dependencies can reach, and on what the scan found in them.
Html accessAndRisks(const SiteContext& site, const std::string& plugin, const PublishedVersion& version,
                    const PluginReview& review);
/// A row for each kind, whose entries beyond the first few unfold.
Html accessList(const ListsByKind& access);
Html foldedFindings(const SiteContext& site, const std::vector<PublishedFinding>& findings,
                    std::string_view noun);

}  // namespace skills
