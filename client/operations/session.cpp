#include "client/operations/session.hpp"

#include "client/agents/scopes.hpp"

namespace skills {

Session::Session(Environment surroundings, Terminal& userTerminal)
    : environment(std::move(surroundings)),
      terminal(userTerminal),
      spool(environment.cacheFolder() / "tmp") {}

Session::~Session() = default;

void Session::useProject(std::optional<fs::path> root) {
  projectChosen_ = true;
  projectRoot_ = std::move(root);
  sources_.reset();
  policy_.reset();
  manifest_.reset();
}

const Manifest* Session::manifest() {
  if (!projectChosen_) {
    const auto project = findProjectScope(environment);
    projectRoot_ = project ? std::optional(project->root) : std::nullopt;
    projectChosen_ = true;
  }
  if (!manifest_ && projectRoot_) {
    manifest_ = std::make_unique<Manifest>(*projectRoot_);
  }
  return manifest_.get();
}

const Policy& Session::policy() {
  if (!policy_) {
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
    Sources::Options options{.offline = offline, .interactive = terminal.interactive()};
    if (const Manifest* project = manifest()) {
      options.projectMarketplaces = project->marketplaces();
    }
    options.permit = [this](const std::string& location, Trust trust) {
      policy().permit(location, trust, environment);
    };
    sources_ = std::make_unique<Sources>(environment, spool, terminal, std::move(options));
  }
  return *sources_;
}

}  // namespace skills
