#include "client/workspace/part_finder.hpp"

#include <array>
#include <set>

#include "client/parts/part_kind.hpp"
#include "client/parts/servers/server.hpp"
#include "support/collections.hpp"
#include "support/text/glob.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// In order of their addresses, once each.
template <typename Value>
std::set<Value> valuesMatching(const std::multimap<std::string, Value>& byName, const std::string& word) {
  const bool isExact = !isGlob(word) || byName.contains(word);
  const auto [first, last] = isExact ? byName.equal_range(word) : std::pair(byName.begin(), byName.end());
  std::set<Value> values;
  for (auto each = first; each != last; ++each) {
    if (isExact || matchesGlob(word, each->first)) {
      values.insert(each->second);
    }
  }
  return values;
}

}  // namespace

std::vector<std::string> spellingsOf(const LockedPlugin& plugin, const Part& part) {
  if (part.isSkill()) {
    return {part.name, part.publishedName, std::string(part.path.fileName())};
  }
  if (!part.isPrompt()) {
    return {part.name};
  }
  const std::string stem = part.name.substr(0, part.name.rfind('.'));
  const std::string flat = replaceAll(stem, "/", "-");
  return {part.name, replaceAll(stem, "/", ":"), flat, folderNameOf(plugin) + "-" + flat};
}

std::string partWordOf(const Part& part) {
  return part.isSkill() ? part.name : shortKeyOf(part);
}

bool isGlob(std::string_view text) {
  return text.find_first_of("*?[") != std::string_view::npos;
}

PartFinder::PartFinder(std::vector<const LockedPlugin*> plugins, const ScopeFiles& files)
    : plugins_(std::move(plugins)) {
  for (const LockedPlugin* plugin : plugins_) {
    for (const std::string& name :
         {plugin->id, files.withoutHome(plugin->id), plugin->name,
          plugin->files() != nullptr ? plugin->files()->name : folderNameOf(*plugin)}) {
      byName_.emplace(name, plugin);
    }
  }
}

std::vector<const LockedPlugin*> PartFinder::pluginsCalled(const std::string& name) const {
  const std::set<const LockedPlugin*> found = valuesMatching(byName_, name);
  return found.size() < 2
             ? std::vector(found.begin(), found.end())
             : filtered(plugins_, [&](const LockedPlugin* each) { return found.contains(each); });
}

void PartFinder::addParts(const LockedPlugin& plugin, const std::string& word, std::vector<Named>& found) {
  const auto [spellings, isNew] = spellings_.try_emplace(&plugin);
  for (const Part& part : isNew ? std::span(plugin.parts) : std::span<const Part>()) {
    std::vector<std::string> words = part.isHooks() ? std::vector<std::string>() : spellingsOf(plugin, part);
    append(words, std::array{keyOf(part), shortKeyOf(part)});
    if (part.kind == Part::Kind::Subagent) {
      words.push_back(shortKeyOf(part).substr(3));  // As its folder is called.
    }
    for (std::string& each : words) {
      if (!part.isPluginFolder()) {
        spellings->second.emplace(std::move(each), &part);
      }
    }
  }
  for (const Part* part : valuesMatching(spellings->second, word)) {
    found.push_back({&plugin, part});
  }
}

std::vector<Named> PartFinder::find(const std::string& text) {
  const auto plugins = mapped(pluginsCalled(text), [](const LockedPlugin* plugin) { return Named{plugin}; });
  return plugins.empty() ? parts(text) : plugins;
}

std::vector<Named> PartFinder::parts(const std::string& text) {
  std::vector<Named> found;
  // Both a plugin's id and a command's name can hold colons.
  for (std::size_t colon = text.find(':'); colon != std::string::npos && found.empty();
       colon = text.find(':', colon + 1)) {
    for (const LockedPlugin* plugin : pluginsCalled(text.substr(0, colon))) {
      addParts(*plugin, text.substr(colon + 1), found);
    }
  }
  if (found.empty()) {
    for (const LockedPlugin* plugin : plugins_) {
      addParts(*plugin, text, found);
    }
  }
  return found;
}

}  // namespace skills
