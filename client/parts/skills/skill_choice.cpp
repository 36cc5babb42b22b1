#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "client/parts/hints.hpp"
#include "client/parts/skills/skill.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::size_t mentionedSiblings = 5;

/// Skills that a release offers, to find what became of an installed one.
class Offered {
 public:
  void add(const std::vector<FoundSkill>& skills) {
    for (const FoundSkill& skill : skills) {
      byPath_.emplace(skill.path, skill);
      byName_.emplace(skill.name, skill);
    }
  }

  const FoundSkill* successorOf(const Part& skill) const {
    const auto there = byPath_.find(skill.path);
    const auto named = byName_.find(skill.publishedName);
    if (there != byPath_.end() && (there->second.name == skill.publishedName || named == byName_.end())) {
      return &there->second;
    }
    return named == byName_.end() ? nullptr : &named->second;
  }

 private:
  std::map<RelativePath, FoundSkill> byPath_;
  std::map<std::string, FoundSkill> byName_;
};

class SkillChooser {
 public:
  explicit SkillChooser(PartReading& reading)
      : reading_(reading), plugin_(reading.draft), selection_(reading.selection) {}

  std::vector<ChosenSkill> run() {
    plugin_.whole |= selection_.whole;
    if (plugin_.whole) {
      takeAll();
    }
    followInstalled();
    if (!selection_.skills.empty()) {
      takeNamed();
    } else if (!plugin_.whole && !reading_.installed.skills().empty()) {
      mentionSiblings();
    }
    if (!plugin_.except.empty() || !selection_.except.empty()) {
      leaveOutExcepted();
    }
    if (selection_.renames.contains("*") && std::ranges::count_if(chosen_, &ChosenSkill::askedFor) > 1) {
      throw Error(ExitCode::Usage, "--as gives one skill another name, and several are chosen",
                  "name the one with -s");
    }
    return std::move(chosen_);
  }

 private:
  void leaveOutExcepted() {
    const auto isAmong = [](const std::vector<std::string>& words, const FoundSkill& found) {
      return SkillWords(words).name(
          {.name = found.folder.text(), .publishedName = found.name, .path = found.path});
    };
    for (const std::string& word : selection_.except) {
      addOnce(plugin_.except, word);
    }
    for (const ChosenSkill& chosen : chosen_) {
      if (isAmong(selection_.skills, chosen.found) && !isAmong(selection_.except, chosen.found)) {
        std::erase_if(plugin_.except, [&](const std::string& word) { return isAmong({word}, chosen.found); });
      }
    }
    std::erase_if(chosen_, [&](const ChosenSkill& chosen) { return isAmong(plugin_.except, chosen.found); });
    if (!plugin_.whole) {
      plugin_.except.clear();
    }
  }

  Discovery discover(std::vector<std::string> wanted) const {
    return discoverIn(reading_.package, reading_.environment, std::move(wanted), plugin_.fullDepth);
  }

  ChosenSkill& choose(const FoundSkill& found) {
    byPath_.emplace(found.path, chosen_.size());
    byFolder_.emplace(found.folder, chosen_.size());
    return chosen_.emplace_back(ChosenSkill{found});
  }

  void takeAll() {
    const Discovery all = discover({});
    if (selection_.whole) {
      reportDiscovery(all, reading_.reporter);
    }
    for (const FoundSkill& found : all.skills) {
      choose(found).askedFor = selection_.whole;
    }
    offered_.add(all.skills);
  }

  /// Looks for the installed skills where they were, and for those that are gone from there by name.
  void findAgain(std::span<const Part> skills) {
    auto paths = mapped(skills, [](const Part& skill) { return pathSelector(skill.path); });
    offered_.add(discover(paths).skills);
    std::vector<std::string> names;
    for (const Part& skill : skills) {
      if (const FoundSkill* successor = offered_.successorOf(skill);
          successor == nullptr || successor->name != skill.publishedName) {
        names.push_back(skill.publishedName);
      }
    }
    if (!names.empty()) {
      offered_.add(discover(names).skills);
    }
  }

  void followInstalled() {
    const std::span<const Part> skills = reading_.installed.skills();
    if (!reading_.installed.whole && !skills.empty()) {
      findAgain(skills);
    }
    for (const Part& skill : skills) {
      const FoundSkill* successor = offered_.successorOf(skill);
      if (successor == nullptr) {
        continue;
      }
      if (const auto known = byPath_.find(successor->path); known == byPath_.end()) {
        choose(*successor).installed = &skill;
        plugin_.whole = false;
      } else if (chosen_[known->second].installed == nullptr || successor->name == skill.publishedName) {
        chosen_[known->second].installed = &skill;
      }
    }
  }

  void takeNamed() {
    const Discovery named = discover(selection_.skills);
    reportDiscovery(named, reading_.reporter);
    requireAllMatched(named, reading_.package.release.source.text());
    for (FoundSkill found : named.skills) {
      // Naming another path for an installed name chooses that one instead.
      ChosenSkill* known =
          findIf(chosen_, [&](const ChosenSkill& each) { return each.found.path == found.path; });
      if (const auto namesake = byFolder_.find(found.folder);
          known == nullptr && namesake != byFolder_.end()) {
        known = &chosen_[namesake->second];
        if (found.fullerFolder && found.fullerFolder != found.folder &&
            areDifferentNames(known->found.name, found.name)) {
          found.folder = *found.fullerFolder;
          known = nullptr;
        }
      } else if (known != nullptr) {
        found.folder = known->found.folder;
        found.hasBuilds = found.hasBuilds || known->found.hasBuilds;
      }
      plugin_.whole = plugin_.whole && known != nullptr && known->found.path == found.path;
      ChosenSkill& chosen = known == nullptr ? choose(found) : *known;
      chosen.found = found;
      chosen.askedFor = true;
    }
  }

  /// Names the other skills of a plugin whose skills were chosen one by one.
  void mentionSiblings() {
    std::vector<std::string> others;
    for (const FoundSkill& found : discover({}).skills) {
      if (!byPath_.contains(found.path) && !(found.hasBuilds && byFolder_.contains(found.folder))) {
        others.push_back(found.name);
      }
    }
    if (others.empty()) {
      return;
    }
    reading_.notes.push_back(fmt::format("also offered: {} (take one with `skills {} -s NAME`)",
                                         foldedList(others, mentionedSiblings), addCommandOf(plugin_)));
  }

  PartReading& reading_;
  LockedPlugin& plugin_;
  const Selection& selection_;
  Offered offered_;
  std::vector<ChosenSkill> chosen_;
  /// Positions in `chosen_`.
  std::map<RelativePath, std::size_t> byPath_;
  std::map<SkillName, std::size_t> byFolder_;
};

}  // namespace

std::vector<ChosenSkill> chooseSkills(PartReading& reading) {
  return SkillChooser(reading).run();
}

}  // namespace skills
