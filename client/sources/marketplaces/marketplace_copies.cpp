#include "client/sources/marketplaces/marketplace_copies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <tuple>
#include <utility>

#include "client/sources/marketplaces/marketplace_entry.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

using namespace std::chrono_literals;

/// How old a copy may be from which a plugin is shown again, and from which one that was shown is added.
constexpr std::chrono::seconds longestToShow = 24h;
constexpr std::chrono::seconds longestToAdd = 1min;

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
                .checked = parseTime(reader.stringOr("checked")).value_or(Time()),
                .seen = reader.stringsAt("seen"),
                .shown = reader.stringsAt("shown"),
                .shownEarlier = reader.stringsAt("shownEarlier")};
  } catch (const Error&) {
    return std::nullopt;
  }
}

void MarketplaceCopies::writeNote(const Note& note) {
  replaceFile(folder() / noteName, prettyJson({{"formatVersion", noteFormatVersion},
                                               {"source", note.source},
                                               {"commit", note.pin.commit},
                                               {"digest", note.pin.digest},
                                               {"name", note.ownName},
                                               {"checked", formatTime(note.checked)},
                                               {"seen", note.seen},
                                               {"shown", note.shown},
                                               {"shownEarlier", note.shownEarlier}}));
}

void MarketplaceCopies::noteConfirmed(const Release& release, const std::string& ownName) {
  Note note{release.source.text(),
            {.commit = release.pin.commit, .digest = release.pin.digest},
            ownName,
            currentTime()};
  if (const auto last = readNote()) {
    note.seen = last->seen;
    note.shownEarlier = last->shownEarlier;
    append(last->pin == note.pin ? note.shown : note.shownEarlier, last->shown);
  }
  writeNote(note);
}

void MarketplaceCopies::noteSeen() {
  const Demand& demand = context_.demand;
  if (noted_ == demand || !(latest_ || keptServes_ == demand) || context_.options.offline) {
    return;
  }
  noted_ = demand;
  std::optional<Note> note = readNote();
  if (!note) {
    return;
  }
  const auto before = std::tuple(note->seen, note->shown, note->shownEarlier);
  for (const std::string& plugin : demand.plugins) {
    if (serving().find(plugin) == nullptr) {
      continue;
    }
    addOnce(note->seen, plugin);
    if (demand.purpose == Demand::Purpose::Add && contains(note->shownEarlier, plugin)) {
      context_.reporter.warn(fmt::format(
          "{} has changed since {} was shown to you, so this may not be what you read", name_, plugin));
    }
    if (demand.purpose != Demand::Purpose::Other && !context_.options.dryRun) {
      std::erase(note->shown, plugin);
      std::erase(note->shownEarlier, plugin);
    }
    if (demand.purpose == Demand::Purpose::Show) {
      note->shown.push_back(plugin);
    }
  }
  try {
    if (before != std::tie(note->seen, note->shown, note->shownEarlier)) {
      writeNote(*note);
    }
  } catch (const Error&) {
    return;  // A cache that cannot be written still serves.
  }
}

bool MarketplaceCopies::keptWillDo() {
  const Demand& demand = context_.demand;
  if (latest_ || demand.purpose == Demand::Purpose::Other || demand.plugins.empty()) {
    return false;
  }
  const auto note = keptServes_ == demand ? std::nullopt : readNote();
  if (!note) {
    return keptServes_ == demand;
  }
  const bool shows = demand.purpose == Demand::Purpose::Show;
  const auto age = currentTime() - note->checked;
  const auto isKnown = [&](const std::string& plugin) {
    return contains(shows ? note->seen : note->shown, plugin);
  };
  if (age < 0s || age >= (shows ? longestToShow : longestToAdd) ||
      !std::ranges::all_of(demand.plugins, isKnown)) {
    return false;
  }
  try {
    kept();
  } catch (const Error&) {
    return false;  // The cache has lost that copy.
  }
  if (age >= longestToAdd) {
    context_.reporter.note(
        fmt::format("This is {} as it was {} ago; `skills marketplace update` asks it again.", name_,
                    formatDuration(age)));
  }
  keptServes_ = demand;
  return true;
}

const Release* MarketplaceCopies::confirmLocked(const std::string& plugin) {
  const auto assumed = context_.assumedNewest.find(plugin + "@" + name_);
  if (assumed == context_.assumedNewest.end() || source_.kind != &gitKind || context_.options.offline) {
    return nullptr;
  }
  const auto& [locked, commits] = assumed->second;
  try {
    // Any other copy must be renewed, or `info` and `--offline` would go on using it.
    if (!isKeptNewest_) {
      isKeptNewest_ = false;
      isKeptNewest_ = confirmKept().has_value();
    }
    if (!*isKeptNewest_ && !latest_) {
      return nullptr;
    }
    const Release newest = sources_.releases(source_).front();
    return locked.pin.resolved == newest.source.text() && contains(commits, newest.pin.commit) ? &locked
                                                                                               : nullptr;
  } catch (const Error&) {
    return nullptr;  // `latest` words the failure.
  }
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
    noteConfirmed(release, note->ownName);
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
    const Release release = sources_.releases(source_).front();
    const bool isKept = !isLocal() && !context_.options.offline;
    const auto note = isKept ? readNote() : std::nullopt;
    // A new copy takes the last one's place only once all that a search needs has arrived.
    const bool isNew = isKept && (!note || note->pin != release.pin);
    context_.demand.wantsCatalog = isNew;
    MarketplaceCopy copy = copyOf(sources_.open(release));
    context_.demand.wantsCatalog = false;
    if (isNew) {
      fetchDescriptions(copy.package, copy.manifest);
      copy.hasDescriptions = true;
    }
    if (isKept) {
      noteConfirmed(copy.package.release, copy.manifest.name);
    }
    return latest_.emplace(std::move(copy));
  } catch (const Error& error) {
    context_.demand.wantsCatalog = false;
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
  if (const MarketplaceCopy* copy = context_.options.offline || keptWillDo() ? kept() : nullptr) {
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
