/// Turning what a source offers into a registry's releases.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "client/sources/source.hpp"
#include "client/sources/sources.hpp"

namespace skills {

/// As `parseSource`, but a plugin's name is a `Usage` error.
Source parseUpstream(std::string_view text, const Environment& environment);
/// What the registry tells everyone about a release's origin, so no path of this machine and no query.
std::string publishedOriginOf(const Source& source);

struct UpstreamPlugin {
  std::string name;
  /// Gives a package with a `plugin`. May fetch, and may fail for this plugin alone.
  std::function<Package()> open;
};

/// A marketplace's entries, else the plugins that the source holds, else all its skills as one plugin. With
/// `wanted`, only those: a name that is not there is `Refused`.
std::vector<UpstreamPlugin> upstreamPlugins(Sources& sources, const Package& package,
                                            const std::vector<std::string>& wanted, Reporter& reporter);

/// Changes with anything that a release of `plugin` would hold, and with nothing else.
std::string upstreamDigestOf(SourceTree& tree, Plugin plugin);

/// The version that upstream states, if that is above all that is published, and else the next one up.
std::string nextImportedVersion(std::string_view stated, const std::vector<PublishedVersion>& published);

}  // namespace skills
