#include "client/workspace/session.hpp"

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "support/limits.hpp"

namespace skills {

Session::Session(Environment surroundings, User& asked)
    : environment(std::move(surroundings)), user(asked), spool(environment.cacheFolder() / "tmp") {}

Session::~Session() = default;

void Session::useProject(std::optional<fs::path> root) {
  projectChosen_ = true;
  projectRoot_ = std::move(root);
  sources_.reset();
  policy_.reset();
  manifest_.reset();
}

void Session::addMarketplaces(const std::vector<MarketplaceSpec>& marketplaces) {
  moreMarketplaces_ = marketplaces;
  sources_.reset();
}

const Manifest* Session::manifest() {
  if (!projectChosen_) {
    const auto project = findProjectScope(environment);
    projectRoot_ = project ? std::optional(project->root) : std::nullopt;
    projectChosen_ = true;
  }
  if (!manifest_ && projectRoot_) {
    manifest_ = std::make_unique<Manifest>(
        *projectRoot_, readFileIfExists(*projectRoot_ / manifestFileName, limits::manifestBytes.value));
  }
  return manifest_.get();
}

const Policy& Session::policy() {
  if (!policy_) {
    // A rule that was put in the config by mistake must not go unheeded.
    loadConfig(environment);
    Policy rules = Policy::ofMachine(environment);
    if (const Manifest* project = manifest()) {
      project->addRulesTo(rules);
    }
    policy_ = std::move(rules);
  }
  return *policy_;
}

Sources& Session::sources() {
  if (!sources_) {
    Sources::Options options{.offline = offline, .interactive = user.interactive()};
    if (const Manifest* project = manifest()) {
      options.projectMarketplaces = project->marketplaces();
    }
    for (const MarketplaceSpec& spec : moreMarketplaces_) {
      if (std::ranges::count(options.projectMarketplaces, spec.name, &MarketplaceSpec::name) == 0) {
        options.projectMarketplaces.push_back(spec);
      }
    }
    options.permit = [this](const std::string& location, Trust trust) {
      policy().permit(location, trust, environment);
    };
    sources_ = std::make_unique<Sources>(environment, spool, user, std::move(options));
  }
  return *sources_;
}

}  // namespace skills
