#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/sources/marketplace.hpp"
#include "client/sources/provider.hpp"
#include "client/sources/source.hpp"

namespace skills {

/// A git or local marketplace's files at one moment.
struct MarketplaceCopy {
  Package package;
  MarketplaceManifest manifest;
  /// Whether `fetchDescriptions` has been called for it.
  bool hasDescriptions = false;

  /// Null if there is no such entry.
  const MarketplaceEntry* find(const std::string& name) const;
};

/// The latest copy of one marketplace, and the last one that was read whole, which the cache keeps.
class MarketplaceCopies {
 public:
  MarketplaceCopies(SourceContext& context, Provider& sources, const MarketplaceSpec& spec);

  const Source& source() const { return source_; }
  /// A local marketplace can change at any time, so nothing of it is kept.
  bool isLocal() const { return source_.kind->trust == Trust::Local; }
  /// The marketplace's folder in the cache.
  Path folder();

  /// Asks the source, once. A failure names the age of the kept copy.
  const MarketplaceCopy& latest();
  /// Null if there is none.
  const MarketplaceCopy* kept();
  /// The latest copy, or the kept one where the command can do with it.
  const MarketplaceCopy& serving();

  /// Notes that the command reads its plugins from the serving copy. Warns if one is added from another copy
  /// than it was shown from.
  void noteSeen();
  /// The plugin's locked release, if the source says that it is still the newest. Reads no file.
  const Release* confirmLocked(const std::string& plugin);

  /// What the cache notes about the kept copy.
  struct Note {
    std::string source;
    Pin pin;
    std::string ownName;
    Time checked;
    /// The plugins that were ever read.
    std::vector<std::string> seen;
    /// Those that were shown and not yet added: from this copy, and from an earlier one.
    std::vector<std::string> shown;
    std::vector<std::string> shownEarlier;
  };
  /// The note, if the source says that the kept copy is still the latest. Reads none of its files.
  std::optional<Note> confirmKept();

 private:
  MarketplaceCopy copyOf(Package package) const;
  std::optional<Note> readNote();
  void writeNote(const Note& note);
  void noteConfirmed(const Release& release, const std::string& ownName);
  bool keptWillDo();
  Error withAge(const Error& error);

  SourceContext& context_;
  Provider& sources_;
  std::string name_;
  Source source_;
  std::optional<MarketplaceCopy> latest_;
  std::optional<MarketplaceCopy> kept_;
  std::optional<Error> failure_;
  std::optional<Demand> keptServes_;  ///< The demand that the kept copy was found recent enough for.
  std::optional<Demand> noted_;
  std::optional<bool> isKeptNewest_;
  bool warned_ = false;
};

}  // namespace skills
