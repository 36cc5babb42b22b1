#pragma once

#include <string>

#include "client/sources/source_context.hpp"
#include "registry-schema/plugins/marketplace_manifest.hpp"

namespace skills {

/// The URL of the tarball that a marketplace's `npm` entry means. The registry is the entry's, else the one
/// that the user's npm is set to.
std::string npmTarballUrl(const PluginLocation& location, SourceContext& context);

}  // namespace skills
