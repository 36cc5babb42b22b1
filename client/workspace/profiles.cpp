#include "client/workspace/profiles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "client/model/personal_switches.hpp"
#include "client/parts/part_kind.hpp"
#include "client/workspace/repository.hpp"
#include "support/collections.hpp"
#include "support/files/files.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::int64_t choiceFormat = 1;

/// Profiles are the team's, and so are about what its lock has.
PartFinder finderOfLocked(const std::vector<const LockedPlugin*>& plugins, const ScopeFiles& files) {
  return {filtered(plugins, [](const LockedPlugin* plugin) { return plugin->owner == Owner::Us; }), files};
}

/// A null among them stands for the whole plugin.
using ListedParts = std::set<const Part*>;

std::set<std::string> offKeysOf(const LockedPlugin& plugin, const ListedParts& listed,
                                const ListedParts& chosen) {
  std::set<std::string> keys;
  bool isAnyOn = false;
  for (const Part& part : plugin.parts) {
    const bool isOff = (listed.contains(nullptr) || listed.contains(&part)) && !chosen.contains(nullptr) &&
                       !chosen.contains(&part);
    // These only serve the other parts.
    if (part.isPluginFolder() || (part.isHooks() && !plugin.isIntact() && !listed.contains(&part))) {
      continue;
    }
    if (isOff) {
      keys.insert(keyOf(part));
    }
    isAnyOn = isAnyOn || !isOff;
  }
  return isAnyOn || !chosen.empty() ? keys : std::set<std::string>{PersonalSwitches::all};
}

void followDependencies(const std::vector<const LockedPlugin*>& plugins, UnchosenParts& unchosen) {
  std::map<std::string, const LockedPlugin*> byId;
  for (const LockedPlugin* plugin : plugins) {
    byId[plugin->id] = plugin;
  }
  const auto neededBy = [&](auto isRoot) {
    std::vector<const LockedPlugin*> reached =
        filtered(plugins, [&](const LockedPlugin* plugin) { return plugin->direct && isRoot(*plugin); });
    std::set<std::string> needed;
    for (std::size_t next = 0; next < reached.size(); ++next) {
      for (const Dependency& dependency : reached[next]->dependencies) {
        if (const std::string id = pluginId(dependency); byId.contains(id) && needed.insert(id).second) {
          reached.push_back(byId.at(id));
        }
      }
    }
    return needed;
  };
  const auto isOn = [&](const LockedPlugin& plugin) {
    return !unchosen.contains(plugin.id) || !unchosen.at(plugin.id).contains(PersonalSwitches::all);
  };
  const std::set<std::string> on = neededBy(isOn);
  const std::set<std::string> always = neededBy(
      [&](const LockedPlugin& plugin) { return plugin.owner == Owner::Us && !unchosen.contains(plugin.id); });
  for (const std::string& id :
       neededBy([&](const LockedPlugin& plugin) { return unchosen.contains(plugin.id); })) {
    if (!byId.at(id)->direct && !always.contains(id)) {
      unchosen.try_emplace(id, std::set<std::string>{PersonalSwitches::all});
    }
  }
  for (const std::string& id : on) {
    if (unchosen.contains(id)) {
      unchosen.at(id).erase(PersonalSwitches::all);
    }
  }
}

}  // namespace

UnchosenParts ProfileLists::unchosen(const std::vector<const LockedPlugin*>& plugins,
                                     const std::vector<std::string>& chosen, const ScopeFiles& files) const {
  if (members.empty()) {
    return {};
  }
  PartFinder finder = finderOfLocked(plugins, files);
  std::map<const LockedPlugin*, ListedParts> listed;
  std::map<const LockedPlugin*, ListedParts> on;
  for (const auto& [name, words] : members) {
    for (const std::string& word : words) {
      for (const auto& [plugin, part] : finder.find(word)) {
        listed[plugin].insert(part);
        if (contains(chosen, name)) {
          on[plugin].insert(part);
        }
      }
    }
  }
  UnchosenParts result;
  for (const auto& [plugin, parts] : listed) {
    result[plugin->id] = offKeysOf(*plugin, parts, on[plugin]);
  }
  followDependencies(plugins, result);
  return result;
}

std::vector<std::string> ProfileLists::describeStrays(const std::vector<const LockedPlugin*>& plugins,
                                                      const ScopeFiles& files) const {
  std::vector<std::string> sentences;
  if (members.empty()) {
    return sentences;
  }
  PartFinder finder = finderOfLocked(plugins, files);
  for (const auto& [name, words] : members) {
    for (const std::string& word : words) {
      if (!isGlob(word) && finder.find(word).empty()) {
        sentences.push_back(printableLine(fmt::format(
            "the profile {} of skills.json names {}, which is no locked plugin or part", name, word)));
      }
    }
  }
  return sentences;
}

void ProfileLists::follow(const std::vector<const LockedPlugin*>& before,
                          const std::vector<const LockedPlugin*>& after,
                          const std::map<std::string, std::string>& newIds, const ScopeFiles& files) {
  if (members.empty()) {
    return;
  }
  PartFinder earlier = finderOfLocked(before, files);
  PartFinder later = finderOfLocked(after, files);
  for (auto profile = members.begin(); profile != members.end();) {
    std::vector<std::string> kept;
    for (const std::string& word : profile->second) {
      const std::vector<Named> lost = later.find(word).empty() ? earlier.find(word) : std::vector<Named>();
      if (lost.empty()) {
        kept.push_back(word);
      }
      for (const auto& [plugin, part] : lost) {
        const std::string renamed =
            newIds.contains(plugin->id)
                ? files.withoutHome(newIds.at(plugin->id)) + (part == nullptr ? "" : ":" + partWordOf(*part))
                : "";
        if (!renamed.empty() && !later.find(renamed).empty()) {
          kept.push_back(renamed);
        }
      }
    }
    const bool isEmptied = kept.empty() && !profile->second.empty();
    profile->second = std::move(kept);
    profile = isEmptied ? members.erase(profile) : std::next(profile);
  }
  std::erase_if(defaults, [&](const std::string& name) { return !members.contains(name); });
}

std::string objectionToProfileName(std::string_view name) {
  const auto isPlain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter >= 0x80 || contains(std::string_view("-_."), letter);
  };
  if (name == noProfile) {
    return "is the word for choosing no profile";
  }
  return name.empty() || name.starts_with('-') || !std::ranges::all_of(name, isPlain) ||
                 printableLine(name) != name
             ? "is not made of letters, digits, hyphens, dots and underscores"
             : "";
}

Path ProfileChoice::fileOf(const Scope& scope, const Environment& environment) {
  if (const auto git = gitFoldersOf(scope)) {
    return git->own / "skills-profiles" /
           (scope.root == git->top ? Path() : scope.root.relativeTo(git->top)) / "chosen.json";
  }
  return scope.isGlobal() ? environment.stateFolder() / "chosen-profiles.json" : Path();
}

ProfileChoice::ProfileChoice(const Scope& scope, const Environment& environment)
    : file_(fileOf(scope, environment)) {
  if (const auto text = file_.empty() ? std::nullopt : readFileIfExists(file_)) {
    const JsonOrigin origin{.name = file_.string(),
                            .hint = "delete it, and choose again with `skills profile`"};
    const Json document = parseEditedJson(*text, origin);
    const JsonReader file(document, origin);
    file.requireFormatVersion(choiceFormat);
    chosen_ = stored_ = file.stringsAt("profiles");
  }
  if (const auto words = environment.get("SKILLS_PROFILE")) {
    const std::string text = replaceAll(*words, ",", " ");
    choose(mapped(split(text, ' '), [](std::string_view word) { return std::string(word); }));
    isFromVariable_ = true;
  }
}

std::vector<std::string> ProfileChoice::inForce(const ProfileLists& lists) const {
  const auto isKnown = [&](const std::string& name) { return lists.members.contains(name); };
  // The variable may be meant for the other scope.
  const auto& names = isFromVariable_ && !std::ranges::all_of(chosen_.value(), isKnown) ? stored_ : chosen_;
  return filtered(names.value_or(lists.defaults), isKnown);
}

void ProfileChoice::choose(std::optional<std::vector<std::string>> names) {
  isFromVariable_ = false;
  chosen_ = std::move(names);
  if (chosen_) {
    std::erase_if(*chosen_, [](const std::string& name) { return name.empty() || name == noProfile; });
    std::ranges::sort(*chosen_);
    chosen_->erase(std::ranges::unique(*chosen_).begin(), chosen_->end());
  }
}

void ProfileChoice::requireKnown(const ProfileLists& lists) const {
  if (!chosen_ || chosen_ == stored_ || (isFromVariable_ && lists.members.empty())) {
    return;
  }
  const auto names = mapped(lists.members, [](const auto& each) { return each.first; });
  for (const std::string& name : *chosen_) {
    if (!contains(names, name)) {
      throw Error(ExitCode::Refused,
                  printableLine(fmt::format("there is no profile {}{}", name,
                                            isFromVariable_ ? ", which SKILLS_PROFILE names" : "")),
                  names.empty() ? "`skills add SOURCE --profile NAME` starts one"
                                : didYouMean(name, names) + "there are: " + join(names, ", "));
    }
  }
}

std::vector<DocumentChange> ProfileChoice::documents(const ProfileLists& lists) const {
  if (chosen_ == stored_ || lists.members.empty()) {
    return {};
  }
  return {{file_, chosen_
                      ? std::optional(prettyJson({{"formatVersion", choiceFormat}, {"profiles", *chosen_}}))
                      : std::nullopt}};
}

}  // namespace skills
