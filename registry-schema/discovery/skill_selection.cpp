#include "registry-schema/discovery/skill_selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "registry-schema/discovery/skill_places.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

/// How a word of the user's fits a skill, best first.
enum class Fit { Path, Name, InstalledFolder, SourceFolder, None };

/// A word after `-s`.
class WantedSkill {
 public:
  WantedSkill(const std::string& word, const RelativePath& base) : word_(word), slug_(SkillName::slug(word)) {
    auto path = RelativePath::parse(word);
    if (path && (word == "." || word.find('/') != std::string::npos)) {
      const RelativePath folder =
          equalsIgnoringCase(path->fileName(), skillFileName) ? path->parent() : *path;
      paths_ = {base / folder, folder};
    }
  }

  bool pointsAt(const RelativePath& folder) const {
    return contains(paths_, folder) || equalsIgnoringCase(folder.fileName(), word_) ||
           (slug_ && folder.fileName() == slug_->text());
  }

  Fit fit(const SkillCandidate& candidate) const {
    if (contains(paths_, candidate.path)) {
      return Fit::Path;
    }
    if (candidate.skill && equalsIgnoringCase(candidate.skill->name, word_)) {
      return Fit::Name;
    }
    if (candidate.skill && equalsIgnoringCase(candidate.skill->folder.text(), word_)) {
      return Fit::InstalledFolder;
    }
    return equalsIgnoringCase(candidate.path.fileName(), word_) ? Fit::SourceFolder : Fit::None;
  }

  /// All that fit equally well.
  SkillCandidates bestOf(const SkillCandidates& candidates) const {
    SkillCandidates best;
    Fit bestFit = Fit::SourceFolder;
    for (const SkillCandidate* candidate : candidates) {
      const Fit candidateFit = fit(*candidate);
      if (candidateFit < bestFit) {
        best.clear();
        bestFit = candidateFit;
      }
      if (candidateFit == bestFit) {
        best.push_back(candidate);
      }
    }
    return best;
  }

 private:
  std::string word_;
  std::optional<SkillName> slug_;
  std::vector<RelativePath> paths_;
};

std::string placeOf(const SkillCandidate& candidate) {
  return candidate.path.empty() ? "." : candidate.path.text();
}

/// The chosen skills, one for each installed folder.
class Selection {
 public:
  void add(const SkillCandidate& candidate) {
    if (!seen_.insert(candidate.path).second) {
      return;
    }
    if (!candidate.skill) {
      if (!candidate.fault.empty()) {
        faults_.push_back(candidate.fault);
      }
      return;
    }
    chosen_.push_back(&candidate);
  }

  void finish(Discovery& discovery) const {
    append(discovery.warnings, faults_);
    for (const auto& [folder, claims] : claimsByFolder()) {
      const SkillCandidate* const* peersChoice =
          findIf(claims, [](const auto* claim) { return claim->readByPeer; });
      const SkillCandidate& winner = peersChoice != nullptr ? **peersChoice : *claims.front();
      FoundSkill& skill = discovery.skills.emplace_back(*winner.skill);
      skill.folder = folder;
      std::vector<std::string> others;
      for (const SkillCandidate* claim : claims) {
        if (claim->file == winner.file) {
          continue;
        }
        if (const auto place = buildOf(winner.path, "skills");
            place && place == buildOf(claim->path, "skills")) {
          skill.hasBuilds = true;
        } else {
          others.push_back(placeOf(*claim));
        }
      }
      if (!others.empty()) {
        discovery.warnings.push_back(
            fmt::format("the name `{}` repeats: {} is used, and not {}; choose another by its path, with -s",
                        skill.folder.text(), placeOf(winner), join(others, ", ")));
      }
    }
  }

 private:
  /// In the order in which the folders were first claimed.
  std::vector<std::pair<SkillName, SkillCandidates>> claimsByFolder() const {
    std::multimap<SkillName, std::string_view> names;
    for (const SkillCandidate* candidate : chosen_) {
      names.emplace(candidate->skill->folder, candidate->skill->name);
    }
    std::map<SkillName, std::size_t> positions;
    std::vector<std::pair<SkillName, SkillCandidates>> claims;
    for (const SkillCandidate* candidate : chosen_) {
      const FoundSkill& skill = *candidate->skill;
      const auto [first, end] = names.equal_range(skill.folder);
      const bool yields = areDifferentNames(skill.name, skill.folder.text()) &&
                          std::any_of(first, end, [&](const auto& other) {
                            return areDifferentNames(other.second, skill.name);
                          });
      const SkillName folder = yields ? skill.fullerFolder.value_or(skill.folder) : skill.folder;
      const auto [position, isNew] = positions.emplace(folder, claims.size());
      if (isNew) {
        claims.emplace_back(folder, SkillCandidates());
      }
      claims[position->second].second.push_back(candidate);
    }
    return claims;
  }

  std::set<RelativePath> seen_;
  SkillCandidates chosen_;
  std::vector<std::string> faults_;
};

void selectNamed(const std::string& word, const SkillCandidates& fitting, Selection& selection,
                 Discovery& discovery) {
  const SkillCandidate* first = nullptr;
  for (const SkillCandidate* candidate : fitting) {
    first = first == nullptr && candidate->skill ? candidate : first;
    if (!candidate->skill || candidate->skill->folder == first->skill->folder) {
      selection.add(*candidate);
    } else {
      discovery.warnings.push_back(fmt::format("`{}` also fits {}; choose that one by its path, with -s",
                                               printableLine(word), placeOf(*candidate)));
    }
  }
  if (first == nullptr) {
    discovery.unmatched.push_back(word);
  }
}

}  // namespace

bool areDifferentNames(std::string_view left, std::string_view right) {
  const auto plain = [](std::string_view name) {
    std::string letters = lowerAscii(name);
    std::erase_if(letters, [](char letter) { return contains(std::string_view(" -_"), letter); });
    return letters;
  };
  return plain(left) != plain(right);
}

std::vector<std::string> namedSkills(const DiscoveryOptions& options) {
  std::vector<std::string> names = options.wanted;
  std::erase(names, "*");
  return names;
}

bool wantsEverySkill(const DiscoveryOptions& options) {
  return options.wanted.empty() || contains(options.wanted, "*");
}

std::vector<RelativePath> foldersNamed(const std::vector<RelativePath>& folders, const RelativePath& base,
                                       const std::vector<std::string>& names) {
  std::vector<WantedSkill> wanted;
  wanted.reserve(names.size());
  for (const std::string& name : names) {
    wanted.emplace_back(name, base);
  }
  std::vector<RelativePath> named = folders;
  std::erase_if(named, [&](const RelativePath& folder) {
    return std::ranges::none_of(wanted, [&](const WantedSkill& one) { return one.pointsAt(folder); });
  });
  return named;
}

bool settlesAll(const SkillCandidates& candidates, const RelativePath& base,
                const std::vector<std::string>& names) {
  return std::ranges::all_of(names, [&](const std::string& name) {
    const WantedSkill wanted(name, base);
    return std::ranges::any_of(candidates,
                               [&](const auto* candidate) { return wanted.fit(*candidate) <= Fit::Name; });
  });
}

Discovery selectSkills(const SkillCandidates& usual, const SkillCandidates& searchable,
                       const RelativePath& base, const DiscoveryOptions& options) {
  Discovery discovery;
  Selection selection;
  for (const std::string& word : namedSkills(options)) {
    selectNamed(word, WantedSkill(word, base).bestOf(searchable), selection, discovery);
  }
  if (wantsEverySkill(options)) {
    for (const SkillCandidate* candidate : usual) {
      if (!candidate->skill || !candidate->skill->internal || options.includeInternal) {
        selection.add(*candidate);
      }
    }
  }
  selection.finish(discovery);
  if (!discovery.unmatched.empty()) {
    for (const SkillCandidate* candidate : searchable) {
      if (candidate->skill) {
        discovery.candidates.push_back(candidate->skill->name);
      }
    }
  }
  return discovery;
}

}  // namespace skills
