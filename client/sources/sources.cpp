#include "client/sources/sources.hpp"

#include <fmt/format.h>

#include <map>
#include <variant>

#include "client/sources/marketplaces/marketplace_entry.hpp"
#include "client/sources/marketplaces/marketplaces.hpp"
#include "client/sources/provider.hpp"
#include "support/collections.hpp"
#include "support/http/credentials.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr const char* answersFolder = "marketplaces/answers";

using MakeProvider = std::unique_ptr<Provider> (*)(SourceContext&);

/// Every kind but that of marketplaces, which stand on these.
const std::map<const SourceKind*, MakeProvider> providerMakers{
    {&gitKind, makeGitProvider},
    {&folderKind, makeFolderProvider},
    {&fileKind, makeFileProvider},
    {&webKind, makeWebProvider},
};

}  // namespace

SourceContext::SourceContext(const Environment& surroundings, Spool& blobs, Reporter& messages,
                             Sources::Options choices)
    : environment(surroundings),
      spool(blobs),
      reporter(messages),
      options(std::move(choices)),
      http(surroundings, messages, options.isOwnHost) {}

const Config& SourceContext::config() {
  if (!config_) {
    config_ = loadConfig(environment);
  }
  return *config_;
}

CacheStore& SourceContext::store() {
  return store_ ? *store_ : store_.emplace(environment.cacheFolder(), config().cacheBytes);
}

const RegistryContext& SourceContext::registries() {
  return registries_ ? *registries_
                     : registries_.emplace(
                           RegistryContext{environment, http, store(), spool, reporter, options.offline});
}

void SourceContext::permit(const std::string& location, Trust trust) const {
  if (options.permit) {
    options.permit(location, trust);
  }
}

Path cacheFolderFor(SourceContext& context, std::string_view kind, std::string_view subject,
                    std::string_view label) {
  constexpr std::size_t keyLength = 24;
  return context.store().useFolder(fmt::format("{}/{}", kind, Digest::of(subject).hex().substr(0, keyLength)),
                                   withoutCredentials(label));
}

const SourceKind* findSourceKind(std::string_view name) {
  const auto* entry = findIf(providerMakers, [&](const auto& each) { return each.first->name == name; });
  return name == marketplaceKind.name ? &marketplaceKind : entry == nullptr ? nullptr : entry->first;
}

/// Hands each source to the provider of its kind, once policy allows it.
class Sources::Parts : public Provider {
 public:
  Parts(const Environment& environment, Spool& spool, Reporter& reporter, Options options)
      : context(environment, spool, reporter, std::move(options)) {}

  const std::vector<Release>& rememberedReleases(const Source& source) {
    auto answer = answers_.find(keyOf(source));
    if (answer == answers_.end()) {
      try {
        answer = answers_.emplace(keyOf(source), providerOf(source).releases(source)).first;
      } catch (const Error& error) {
        answer = answers_.emplace(keyOf(source), error).first;
      }
    }
    if (const Error* failure = std::get_if<Error>(&answer->second)) {
      throw Error(*failure);
    }
    return std::get<std::vector<Release>>(answer->second);
  }

  std::vector<Release> releases(const Source& source) override { return rememberedReleases(source); }

  std::vector<Release> taggedReleases(const Source& source, const std::string& prefix) override {
    return providerOf(source).taggedReleases(source, prefix);
  }

  void prefetchReleases(const std::vector<Source>& sources) override {
    for (const auto& [provider, group] : byProvider(sources, [](const Source& source) { return source; })) {
      provider->prefetchReleases(group);
    }
  }

  void prefetchPackages(const std::vector<Release>& releases) override {
    for (const auto& [provider, group] :
         byProvider(releases, [](const Release& release) { return release.source; })) {
      provider->prefetchPackages(group);
    }
  }

  Package open(const Release& release) override { return providerOf(release.source).open(release); }

  Package restore(const Source& source, const Pin& pin) override {
    return providerOf(source).restore(source, pin);
  }

  bool descends(const Source& source, const Pin& pin, const Pin& ancestor) override {
    const Source holder = holderOf(source, pin);
    return providerOf(holder).descends(holder, pin, ancestor);
  }

  std::vector<std::string> commitSubjects(const Source& source, const Pin& newer, const Pin& older) override {
    const Source holder = holderOf(source, newer);
    return providerOf(holder).commitSubjects(holder, newer, older);
  }

  SourceContext context;
  Marketplaces marketplaces{context, *this};
  /// By the source's text and range.
  std::map<std::pair<std::string, std::string>, std::vector<Release>> tagged;
  /// By tree and base.
  std::map<std::pair<std::shared_ptr<SourceTree>, RelativePath>, std::vector<Plugin>> plugins;

 private:
  /// The repository that has the pinned commit, which a marketplace may only point at.
  static Source holderOf(const Source& source, const Pin& pin) {
    return pin.resolved.empty() ? source : parseStoredSource(pin.resolved, "/");
  }

  /// A release repeats all of its source, so all of it counts.
  static std::vector<std::string> keyOf(const Source& source) {
    std::vector<std::string> key{source.text(), source.range, source.credentials, source.secretUrl};
    key.insert(key.end(), source.skills.begin(), source.skills.end());
    return key;
  }

  Provider& providerOf(const Source& source) {
    if (source.kind == &marketplaceKind) {
      return marketplaces;
    }
    context.permit(source.identity(), source.kind->trust);
    context.secretUrls.lend(source);
    const SourceKind* kind = source.kind;
    if (kind->local) {
      // The parser could only guess from the name.
      kind = statusOfTarget(source.location).kind == FileKind::File ? &fileKind : &folderKind;
    }
    std::unique_ptr<Provider>& provider = providers_[kind];
    if (!provider) {
      provider = providerMakers.at(kind)(context);
    }
    return *provider;
  }

  /// Leaves out what policy bars, for the call that needs it to report.
  template <typename Item, typename SourceOf>
  std::map<Provider*, std::vector<Item>> byProvider(const std::vector<Item>& items, SourceOf sourceOf) {
    std::map<Provider*, std::vector<Item>> groups;
    for (const Item& item : items) {
      try {
        groups[&providerOf(sourceOf(item))].push_back(item);
      } catch (const Error&) {
        continue;
      }
    }
    return groups;
  }

  std::map<const SourceKind*, std::unique_ptr<Provider>> providers_;
  std::map<std::vector<std::string>, std::variant<std::vector<Release>, Error>> answers_;
};

Sources::Sources(const Environment& environment, Spool& spool, Reporter& reporter, Options options)
    : parts_(std::make_unique<Parts>(environment, spool, reporter, std::move(options))) {}

Sources::~Sources() = default;

void Sources::lendCredential(const Source& source) {
  parts_->context.secretUrls.lend(source);
}

void Sources::expect(Demand demand) {
  parts_->context.demand = std::move(demand);
}

void Sources::expect(Demand::Extent extent, const std::vector<const LockedPlugin*>& plugins) {
  Demand demand{.extent = extent};
  for (const LockedPlugin* plugin : plugins) {
    append(demand.skills, mapped(plugin->skills(), [](const Part& skill) { return skill.path.text(); }));
    if (plugin->whole || plugin->isIntact()) {
      demand.plugins.push_back(plugin->name);
    }
  }
  expect(std::move(demand));
}

void Sources::assumeNewest(Release locked, std::vector<std::string> commits) {
  const std::string identity = locked.source.identity();
  parts_->context.assumedNewest[identity] = {std::move(locked), std::move(commits)};
}

std::string Sources::pastAnswer(const Digest& question) const {
  const Path file = parts_->context.environment.cacheFolder() / answersFolder / question.hex();
  return readFileIfExists(file).value_or("");
}

void Sources::keepAnswer(const Digest& question, std::string_view answer) {
  try {
    const Path folder =
        parts_->context.store().useFolder(answersFolder, "what was found of installed plugins");
    replaceFile(folder / question.hex(), answer);
  } catch (const Error&) {
    return;  // A cache that cannot be written costs only time.
  }
}

const std::vector<Release>& Sources::releases(const Source& source) {
  return parts_->rememberedReleases(source);
}

const std::vector<Release>& Sources::taggedReleases(const Source& source) {
  const Source& resolved = source.kind == &marketplaceKind ? releases(source).front().source : source;
  const std::pair key(resolved.text(), resolved.range);
  if (!parts_->tagged.contains(key)) {
    parts_->tagged.emplace(
        key,
        parts_->taggedReleases(resolved, source.kind == &marketplaceKind ? source.location + "--v" : ""));
  }
  return parts_->tagged.at(key);
}

bool Sources::offers(const Source& source) {
  return parts_->marketplaces.offers(source);
}

std::string Sources::currentName(const Source& source) {
  return parts_->marketplaces.currentName(source);
}

void Sources::prefetch(const std::vector<Source>& sources) {
  if (sources.size() > 1) {
    parts_->prefetchReleases(sources);
  }
}

void Sources::prefetch(const std::vector<Release>& releases) {
  if (releases.size() > 1) {
    parts_->prefetchPackages(releases);
  }
}

Package Sources::open(const Release& release) {
  return parts_->open(release);
}

Package Sources::restore(const Source& source, const Pin& pin) {
  return parts_->restore(source, pin);
}

bool Sources::descends(const Source& source, const Pin& pin, const Pin& ancestor) {
  return pin.commit.empty() || ancestor.commit.empty() || pin.commit == ancestor.commit ||
         parts_->descends(source, pin, ancestor);
}

std::vector<std::string> Sources::commitSubjects(const Source& source, const Pin& newer, const Pin& older) {
  if (newer.commit.empty() || older.commit.empty() || newer.commit == older.commit) {
    return {};
  }
  return parts_->commitSubjects(source, newer, older);
}

RevocationStatus Sources::revocation(const Source& source, const Pin& pin) {
  return source.kind == &marketplaceKind ? parts_->marketplaces.revocation(source, pin) : RevocationStatus();
}

Package Sources::narrow(Package package, const std::string& plugin) {
  if (plugin.empty() || (package.plugin && equalsIgnoringCase(package.plugin->manifest.name, plugin))) {
    return package;
  }
  std::vector<Plugin>& plugins = parts_->plugins[{package.tree, package.base}];
  if (plugins.empty()) {
    plugins = findPlugins(*package.tree, package.base, parts_->context.reporter);
  }
  const auto nameOf = [](const Plugin& each) { return each.manifest.name; };
  if (const Plugin* found =
          findIf(plugins, [&](const Plugin& each) { return equalsIgnoringCase(nameOf(each), plugin); })) {
    package.base = found->root;
    package.plugin = *found;
    return package;
  }
  // A manifest that cannot be read is the likelier cause, and this throws it.
  readPlugin(*package.tree, package.base);
  const std::string source = package.release.source.text();
  throw Error(ExitCode::Refused, fmt::format("{} has no plugin named {}", source, plugin),
              fmt::format("{}`skills add {} --list` shows its plugins and skills",
                          didYouMean(plugin, mapped(plugins, nameOf)), shellQuote(source)));
}

void Sources::prefetch(const std::vector<MarketplaceEntry>& entries) {
  parts_->prefetchReleases(gitSourcesOf(entries));
}

Package Sources::open(const Package& marketplace, const MarketplaceEntry& entry) {
  return openEntry(marketplace, entry, *parts_, parts_->context);
}

const Config& Sources::config() {
  return parts_->context.config();
}

const std::vector<KnownMarketplace>& Sources::marketplaces() {
  return parts_->marketplaces.known();
}

const KnownMarketplace* Sources::marketplaceOf(const Source& source) {
  const auto isNamed = [&](const KnownMarketplace& known) { return known.spec.name == source.marketplace; };
  return source.kind == &marketplaceKind ? findIf(marketplaces(), isNamed) : nullptr;
}

std::vector<Listing> Sources::search(const ListingQuery& query) {
  return parts_->marketplaces.search(query);
}

void Sources::requireAllSearched() const {
  parts_->marketplaces.requireAllSearched();
}

std::vector<std::string> Sources::categories() {
  return parts_->marketplaces.categories();
}

MarketplaceSummary Sources::refresh(const MarketplaceSpec& spec, CatalogImport import) {
  return parts_->marketplaces.makeReader(spec)->refresh(import);
}

std::vector<Listing> Sources::listingsOf(const MarketplaceSpec& spec, std::size_t limit) {
  const auto reader = parts_->marketplaces.makeReader(spec);
  if (reader->catalog().revision().empty()) {
    reader->refresh(CatalogImport::Always);
  }
  return mapped(SearchIndex::search({&reader->catalog()}, {.limit = limit}), [](const SearchHit& hit) {
    return Listing{.name = hit.entry.name, .skills = mapped(hit.entry.skills, &CatalogSkill::name)};
  });
}

std::optional<RegistryRoot> Sources::registryRoot(const MarketplaceSpec& spec) {
  SourceContext& context = parts_->context;
  context.permit(spec.source, Trust::Signed);
  return fetchRegistryRoot(registryAddressOf(spec, context.environment), context.registries());
}

}  // namespace skills
