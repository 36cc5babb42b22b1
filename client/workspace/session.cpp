#include "client/workspace/session.hpp"

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "client/workspace/committed_view.hpp"
#include "support/collections.hpp"
#include "support/http/http.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {

Session::Session(Environment surroundings, User& asked)
    : environment(std::move(surroundings)), user(asked), spool(environment.cacheFolder() / "tmp") {}

Session::~Session() = default;

void Session::useScope(ScopeFiles files) {
  files_ = std::move(files);
  sources_.reset();
  policy_.reset();
  manifest_.reset();
  enclosing_.reset();
}

void Session::addMarketplaces(const std::vector<MarketplaceSpec>& marketplaces) {
  moreMarketplaces_ = marketplaces;
  sources_.reset();
}

const ScopeFiles& Session::scopeFiles() {
  if (!files_) {
    const auto project = findProjectScope(environment);
    return files_.emplace(project ? ScopeFiles(project->root) : ScopeFiles());
  }
  return *files_;
}

std::optional<std::string> Session::readScopeFile(std::string_view path) {
  return scopeFiles().exist() ? readFileIfExists(scopeFiles().folder() / path, limits::manifestBytes.value)
                              : std::nullopt;
}

std::optional<std::string> Session::readPatch(const RelativePath& path) {
  const auto bytes = readScopeFile(path.text());
  return bytes ? std::optional(decodeText(*bytes).utf8) : std::nullopt;
}

std::shared_ptr<SourceTree> Session::openFolder(const Path& folder) {
  if (statusOfTarget(folder).kind != FileKind::Folder) {
    return nullptr;
  }
  const Path& root = scopeFiles().projectRoot();
  const bool travelsByGit = !root.empty() && isWithin(folder, foldersUpToGitRoot(root).back()) &&
                            !contains(folder.relativeTo(root).parts(), "node_modules");
  return travelsByGit ? openAsCommitted(folder, environment, spool, user) : openFolderTree(folder, spool);
}

const Manifest* Session::manifest() {
  if (!manifest_ && scopeFiles().exist()) {
    manifest_ = std::make_unique<Manifest>(scopeFiles(), readScopeFile(manifestFileName));
  }
  return manifest_.get();
}

const std::vector<std::unique_ptr<Manifest>>& Session::enclosingManifests() {
  if (!enclosing_) {
    enclosing_ = mapped(scopeFiles().enclosing(), [](const ScopeFiles& files) {
      return std::make_unique<Manifest>(
          files, readFile(files.folder() / manifestFileName, limits::manifestBytes.value));
    });
  }
  return *enclosing_;
}

const Policy& Session::machinePolicy() {
  if (!machinePolicy_) {
    machinePolicy_ = Policy::ofMachine(environment);
  }
  return *machinePolicy_;
}

const Policy& Session::policy() {
  if (!policy_) {
    // A rule that was put in the config by mistake must not go unheeded.
    loadConfig(environment);
    Policy rules = machinePolicy();
    if (const Manifest* project = manifest()) {
      project->addRulesTo(rules);
    }
    for (const auto& outer : enclosingManifests()) {
      outer->addRulesTo(rules);
    }
    policy_ = std::move(rules);
  }
  return *policy_;
}

std::vector<std::string> Session::ownAddresses() {
  std::vector<std::string> addresses =
      mapped(typed, [](const std::string& word) { return word.substr(word.starts_with("git+") ? 4 : 0); });
  std::vector<MarketplaceSpec> specs = loadConfig(environment).marketplaces;
  try {
    append(specs, machinePolicy().marketplaces());
  } catch (const Error&) {
    // Whatever checks the policy reports that.
  }
  for (const MarketplaceSpec& spec : specs) {
    addresses.push_back(spec.source);
    append(addresses, spec.mirrors);
  }
  return addresses;
}

Sources& Session::sources() {
  if (!sources_) {
    Sources::Options options{.offline = offline, .dryRun = dryRun, .interactive = user.interactive()};
    if (const Manifest* project = manifest()) {
      options.projectMarketplaces = project->marketplaces();
    }
    if (scopeFiles().areGlobal() && !options.projectMarketplaces.empty()) {
      // Both are the user's own files, and the config is the one that `marketplace add` keeps.
      const Config config = loadConfig(environment);
      std::erase_if(options.projectMarketplaces, [&](const MarketplaceSpec& spec) {
        return findNamed(config.marketplaces, spec.name) != nullptr;
      });
    }
    std::vector<MarketplaceSpec> more = moreMarketplaces_;
    for (const auto& outer : enclosingManifests()) {
      append(more, outer->marketplaces());
    }
    for (const MarketplaceSpec& spec : more) {
      if (std::ranges::count(options.projectMarketplaces, spec.name, &MarketplaceSpec::name) == 0) {
        options.projectMarketplaces.push_back(spec);
      }
    }
    options.permit = [this](const std::string& location, Trust trust) {
      (isRecalling ? machinePolicy() : policy()).permit(location, trust, environment);
    };
    options.policyMarketplaces = [this] { return machinePolicy().marketplaces(); };
    options.openFolder = [this](const Path& folder) { return openFolder(folder); };
    if (!scopeFiles().projectRoot().empty()) {
      const std::vector<std::string> own = ownAddresses();
      // A filter is called from several threads, so it reads nothing itself.
      options.isOwnHost = [own](const std::string& url) {
        return std::ranges::any_of(own, [&](const std::string& each) { return isSameOrigin(each, url); });
      };
    }
    sources_ = std::make_unique<Sources>(environment, spool, user, std::move(options));
  }
  return *sources_;
}

}  // namespace skills
