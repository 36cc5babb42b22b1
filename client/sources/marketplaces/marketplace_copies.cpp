#include "client/sources/marketplaces/marketplace_copies.hpp"

#include <fmt/format.h>

#include <utility>

#include "client/sources/marketplaces/marketplace_entry.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::int64_t noteFormatVersion = 1;
constexpr const char* noteName = "copy.json";

}  // namespace

const MarketplaceEntry* MarketplaceCopy::find(const std::string& name) const {
  return findIf(manifest.entries, [&](const MarketplaceEntry& entry) { return entry.manifest.name == name; });
}

MarketplaceCopies::MarketplaceCopies(SourceContext& context, Provider& sources, const MarketplaceSpec& spec)
    : context_(context), sources_(sources), name_(spec.name), source_(parseStoredSource(spec.source, "/")) {}

Path MarketplaceCopies::folder() {
  return cacheFolderFor(context_, "marketplaces", source_.text(), "catalogue of " + source_.text());
}

MarketplaceCopy MarketplaceCopies::copyOf(Package package) const {
  auto manifest = readMarketplace(*package.tree, package.base);
  if (!manifest) {
    manifest = impliedMarketplace(package);
    if (manifest->entries.empty()) {
      throw Error(
          ExitCode::Refused,
          fmt::format("it has no {}, no signed index and no skills", marketplaceManifestPlaces().front()),
          "check the address");
    }
  }
  const bool isLoneFile = source_.kind != &gitKind && !package.folder && package.tree->list({}).size() == 1 &&
                          package.tree->list({}).front().kind == SourceEntry::Kind::File;
  for (MarketplaceEntry& entry : manifest->entries) {
    if (isLoneFile && !entry.isLoneSkill && entry.problem.empty() &&
        entry.location.kind == PluginLocation::Kind::Local) {
      entry.problem =
          "it lies beside the marketplace's file, which was added alone; add its repository or folder "
          "instead";
    }
  }
  return {std::move(package), std::move(*manifest)};
}

std::optional<MarketplaceCopies::Note> MarketplaceCopies::readNote() {
  const auto bytes = isLocal() ? std::nullopt : readFileIfExists(folder() / noteName);
  if (!bytes) {
    return std::nullopt;
  }
  try {
    const JsonOrigin origin{noteName};
    const Json document = parseJson(*bytes, origin);
    const JsonReader reader(document, origin);
    reader.requireFormatVersion(noteFormatVersion);
    return Note{.source = reader.stringOr("source"),
                .pin = {.commit = reader.stringOr("commit"), .digest = reader.stringOr("digest")},
                .ownName = reader.stringOr("name"),
                .checked = parseTime(reader.stringOr("checked")).value_or(Time())};
  } catch (const Error&) {
    return std::nullopt;
  }
}

void MarketplaceCopies::writeNote(const Release& release, const std::string& ownName) {
  replaceFile(folder() / noteName, prettyJson({{"formatVersion", noteFormatVersion},
                                               {"source", release.source.text()},
                                               {"commit", release.pin.commit},
                                               {"digest", release.pin.digest},
                                               {"name", ownName},
                                               {"checked", formatTime(currentTime())}}));
}

Error MarketplaceCopies::withAge(const Error& error) {
  const auto note = readNote();
  const std::string age =
      note ? fmt::format(" (its copy is {} old)", formatDuration(currentTime() - note->checked)) : "";
  return error.within(fmt::format("marketplace {}{}", name_, age));
}

std::optional<MarketplaceCopies::Note> MarketplaceCopies::confirmKept() {
  auto note = readNote();
  if (!note || context_.options.offline) {
    return note;
  }
  try {
    const Release release = sources_.releases(source_).front();
    if (release.pin != note->pin) {
      return std::nullopt;
    }
    writeNote(release, note->ownName);
    return note;
  } catch (const Error& error) {
    throw withAge(error);
  }
}

const MarketplaceCopy& MarketplaceCopies::latest() {
  if (latest_) {
    return *latest_;
  }
  if (failure_) {
    throw Error(*failure_);
  }
  try {
    MarketplaceCopy copy = copyOf(sources_.open(sources_.releases(source_).front()));
    if (!isLocal() && !context_.options.offline) {
      fetchDescriptions(copy.package, copy.manifest);
      writeNote(copy.package.release, copy.manifest.name);
    }
    return latest_.emplace(std::move(copy));
  } catch (const Error& error) {
    throw Error(failure_.emplace(withAge(error)));
  }
}

const MarketplaceCopy* MarketplaceCopies::kept() {
  if (const auto note = kept_ ? std::nullopt : readNote()) {
    kept_ = copyOf(sources_.restore(parseStoredSource(note->source, "/"), note->pin));
  }
  return kept_ ? &*kept_ : nullptr;
}

const MarketplaceCopy& MarketplaceCopies::serving() {
  if (const MarketplaceCopy* copy = context_.options.offline ? kept() : nullptr) {
    return *copy;
  }
  try {
    return latest();
  } catch (const Error& error) {
    const MarketplaceCopy* copy = context_.demand.extent == Demand::Extent::Versions ? nullptr : kept();
    if (copy == nullptr) {
      throw;
    }
    if (!std::exchange(warned_, true)) {
      context_.reporter.warn(fmt::format("{}; using that copy", error.what()));
    }
    return *copy;
  }
}

}  // namespace skills
