#include "client/resolver/resolver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <optional>
#include <set>

#include "registry-schema/version.hpp"
#include "support/collections.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr limits::Limit resolverSteps{"steps in resolving dependencies", 200'000};
constexpr limits::Limit resolvedPlugins{"plugins in one scope", 2'000};
constexpr std::size_t shownConflicts = 3;
constexpr std::size_t shownVersions = 8;

/// Depth-first search with backjumping: a failure returns the plugins whose choices caused it, and the search
/// skips the other versions of every plugin that is not among them.
class Search {
 public:
  Search(const std::vector<RootNeed>& roots, const CandidateSource& source) : source_(source) {
    for (const RootNeed& root : roots) {
      demands_.push_back({root.need, root.asker, std::nullopt});
    }
  }

  std::map<std::string, std::size_t> run() {
    if (extend(0)) {
      throw Error(ExitCode::Refused, join(conflicts_, "\n"),
                  "ask for other versions (`skills add NAME@RANGE`, `skills update --latest`), or remove one "
                  "of the plugins above; `skills info NAME` lists the versions");
    }
    return chosen_;
  }

 private:
  using Culprits = std::set<std::string>;

  struct Demand {
    Need need;
    std::string asker;
    std::optional<std::size_t> cause;  ///< The demand that brought in the plugin which made this one.
  };

  struct Offer {
    std::deque<Candidate> candidates;
    int attempts = 0;
    bool exhausted = false;
  };

  const Candidate* candidateAt(const std::string& id, std::size_t position) {
    Offer& offer = offers_[id];
    while (position >= offer.candidates.size() && !offer.exhausted) {
      const auto more = source_(id, offer.attempts++);
      offer.exhausted = more.empty();
      offer.candidates.insert(offer.candidates.end(), more.begin(), more.end());
    }
    return position < offer.candidates.size() ? &offer.candidates[position] : nullptr;
  }

  void blame(const Demand& demand, Culprits& culprits) const {
    if (demand.cause) {
      culprits.insert(demands_[*demand.cause].need.id);
    }
  }

  /// Meets the demands from `next` on. Empty on success.
  std::optional<Culprits> extend(std::size_t next) {
    for (; next < demands_.size(); ++next) {
      const Need& need = demands_[next].need;
      const auto choice = chosen_.find(need.id);
      if (choice == chosen_.end()) {
        return choose(next);
      }
      if (!rangeAllows(need.range, candidateAt(need.id, choice->second)->version)) {
        explain(need.id);
        Culprits culprits{need.id};
        blame(demands_[next], culprits);
        return culprits;
      }
    }
    return std::nullopt;
  }

  std::optional<Culprits> choose(std::size_t demand) {
    const std::string id = demands_[demand].need.id;
    const std::size_t known = demands_.size();
    limits::enforce(resolvedPlugins, chosen_.size() + 1, id, ExitCode::Refused);
    Culprits culprits;
    blame(demands_[demand], culprits);
    bool tried = false;
    for (std::size_t position = 0; const Candidate* candidate = candidateAt(id, position); ++position) {
      limits::enforce(resolverSteps, ++steps_, id, ExitCode::Refused);
      if (const Demand* unmet = firstUnmet(id, *candidate)) {
        blame(*unmet, culprits);
        continue;
      }
      if (!candidate->objection.empty()) {
        continue;
      }
      tried = true;
      chosen_[id] = position;
      for (const Need& need : candidate->findNeeds ? candidate->findNeeds() : candidate->needs) {
        demands_.push_back({need, fmt::format("{} {} needs", id, candidate->version), demand});
      }
      auto failure = extend(demand + 1);
      if (!failure) {
        return std::nullopt;
      }
      chosen_.erase(id);
      demands_.resize(known);
      if (failure->erase(id) == 0) {
        return failure;
      }
      culprits.merge(*failure);
    }
    if (!tried) {
      explain(id);
    }
    return culprits;
  }

  const Demand* firstUnmet(const std::string& id, const Candidate& candidate) const {
    return findIf(demands_, [&](const Demand& demand) {
      return demand.need.id == id && !rangeAllows(demand.need.range, candidate.version);
    });
  }

  std::string chainOf(const Demand& demand) const {
    const Need& need = demand.need;
    const std::string link =
        fmt::format("{} {}{}{}", demand.asker, need.id, need.range.empty() ? "" : " ", need.range);
    return demand.cause ? chainOf(demands_[*demand.cause]) + "; " + link : link;
  }

  /// Keeps the first few dead ends: they concern the preferred versions, which people care about.
  void explain(const std::string& id) {
    if (conflicts_.size() >= shownConflicts) {
      return;
    }
    std::string text = fmt::format("no version of {} fits:", id);
    for (const Demand& demand : demands_) {
      if (demand.need.id == id) {
        text += "\n  " + chainOf(demand);
      }
    }
    std::vector<std::string> versions;
    std::vector<std::string> objections;
    for (const Candidate& candidate : offers_[id].candidates) {
      if (candidate.objection.empty()) {
        addOnce(versions, candidate.version);
      } else if (candidate.version.empty() || firstUnmet(id, candidate) == nullptr) {
        addOnce(objections, std::string(trim(candidate.version + " " + candidate.objection)));
      }
    }
    for (std::size_t index = 0; index < std::min(objections.size(), shownVersions); ++index) {
      text += fmt::format("\n  but {} {}", id, objections[index]);
    }
    if (versions.size() > shownVersions) {
      versions.resize(shownVersions);
      versions.emplace_back("…");
    }
    addOnce(conflicts_, versions.empty() ? text : text + "\n  available: " + join(versions, ", "));
  }

  const CandidateSource& source_;
  std::vector<Demand> demands_;
  std::map<std::string, Offer> offers_;
  std::map<std::string, std::size_t> chosen_;
  std::vector<std::string> conflicts_;
  std::uint64_t steps_ = 0;
};

}  // namespace

std::map<std::string, std::size_t> resolveVersions(const std::vector<RootNeed>& roots,
                                                   const CandidateSource& candidates) {
  return Search(roots, candidates).run();
}

bool rangeAllows(const std::string& range, const std::string& version) {
  if (range.empty() || range == version) {
    return true;
  }
  const auto parsedRange = VersionRange::parse(range);
  const auto parsedVersion = Version::parse(version);
  return parsedRange && parsedVersion && parsedRange->matches(*parsedVersion);
}

}  // namespace skills
