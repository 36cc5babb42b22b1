#include <algorithm>
#include <iterator>
#include <set>

#include "client/agents/agent_table.hpp"
#include "client/workspace/manifest.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

bool sameMembers(const std::vector<std::string>& left, const std::vector<std::string>& right) {
  return std::is_permutation(left.begin(), left.end(), right.begin(), right.end());
}

void setOrErase(Json& object, const char* key, Json value, bool present) {
  if (present) {
    object[key] = std::move(value);
  } else {
    object.erase(key);
  }
}

/// Before the first key that sorts after it, so that two branches seldom add at the same line.
void insertSorted(Json& object, const std::string& key, Json value) {
  auto& members = object.get_ref<Json::object_t&>();
  Json::object_t result;
  result.reserve(members.size() + 1);
  const auto next = std::ranges::find_if(members, [&](const auto& member) { return key < member.first; });
  std::move(members.begin(), next, std::back_inserter(static_cast<Json::object_t::Container&>(result)));
  result.emplace_back(key, std::move(value));
  std::move(next, members.end(), std::back_inserter(static_cast<Json::object_t::Container&>(result)));
  members = std::move(result);
}

/// The words already there that still name a skill, then the names of the other skills.
std::vector<std::string> skillWords(const LockedPlugin& plugin, const Selection& before) {
  const SkillWords written(before.skills);
  const std::set<std::string> naming = written.naming(plugin.skills());
  std::vector<std::string> words = before.skills;
  std::erase_if(words, [&](const std::string& word) { return !naming.contains(word); });
  for (const Part& skill : plugin.skills()) {
    if (!written.name(skill)) {
      words.push_back(skill.publishedName);
    }
  }
  return words;
}

/// The entry that asks for exactly `plugin`, in the words of `written` where they still hold.
Selection entryAskingFor(const LockedPlugin& plugin, const Selection& written) {
  Selection entry{.source = plugin.source,
                  .whole = plugin.whole,
                  .only = plugin.only,
                  .except = plugin.whole ? plugin.except : std::vector<std::string>(),
                  .agents = plugin.agents,
                  .fullDepth = plugin.fullDepth,
                  .copy = plugin.copy,
                  .link = plugin.link,
                  .layout = plugin.layout,
                  .widensSubagents = plugin.widensSubagents,
                  .options = plugin.options,
                  .hooks = plugin.wantsHooks,
                  .patch = plugin.patch ? plugin.patch->path : RelativePath()};
  if (!plugin.whole) {
    entry.skills = skillWords(plugin, written);
  }
  for (const Part& skill : plugin.skills()) {
    if (skill.renamed) {
      entry.renames[skill.publishedName] = skill.name;
    }
  }
  std::ranges::transform(plugin.servers(), std::back_inserter(entry.servers), &Part::name);
  return entry;
}

/// Touches only the members that the command changed, so that an edit which awaits `install` survives.
void updateEntry(Json& value, const Selection& written, const LockedPlugin* before,
                 const LockedPlugin& plugin, const std::vector<std::string>& defaultAgents) {
  const Selection now = entryAskingFor(plugin, written);
  const Selection earlier = before == nullptr ? written : entryAskingFor(*before, written);
  const auto changed = [&](auto member) {
    return now.*member != earlier.*member && now.*member != written.*member;
  };
  const bool hasRefs = plugin.source.kind->hasRefs;
  const char* versionKey = hasRefs ? "ref" : "version";
  Json entry = value.is_string() ? Json{{versionKey, value}} : value;
  const Json original = entry;

  const auto versionOf = [&](const Selection& each) { return hasRefs ? each.source.ref : each.source.range; };
  if (const std::string version = versionOf(now);
      version != versionOf(earlier) && version != versionOf(written)) {
    // "*" must be spelt out where it overrides a version in the entry's key.
    setOrErase(entry, versionKey, version.empty() ? "*" : version,
               !version.empty() || !entry.contains(versionKey));
  }
  const auto sameSkills = [&](const Selection& other) {
    return now.whole == other.whole && now.skills == other.skills;
  };
  if (!sameSkills(earlier) && !sameSkills(written)) {
    setOrErase(entry, "skills", now.skills, !now.whole);
  }
  if (changed(&Selection::agents) && !now.agents.empty() &&
      !sameMembers(now.agents, written.agents.empty() ? defaultAgents : written.agents)) {
    entry["runtimes"] = now.agents;
  }
  if (changed(&Selection::only)) {
    setOrErase(entry, "parts", now.only, !now.only.empty());
  }
  if (changed(&Selection::except)) {
    setOrErase(entry, "except", now.except, !now.except.empty());
  }
  if (changed(&Selection::options)) {
    setOrErase(entry, "options", now.options, !now.options.empty());
  }
  if (changed(&Selection::renames)) {
    setOrErase(entry, "as", now.renames, !now.renames.empty());
  }
  if (changed(&Selection::servers) && !sameMembers(now.servers, written.servers)) {
    setOrErase(entry, "mcp", now.servers, !now.servers.empty());
  }
  for (const auto& [key, flag] : {std::pair{"fullDepth", &Selection::fullDepth},
                                  {"copy", &Selection::copy},
                                  {"link", &Selection::link},
                                  {"widerSubagents", &Selection::widensSubagents}}) {
    if (changed(flag)) {
      setOrErase(entry, key, true, now.*flag);
    }
  }
  if (changed(&Selection::patch)) {
    setOrErase(entry, "patch", now.patch.value_or(RelativePath()).text(), plugin.patch.has_value());
  }
  if (changed(&Selection::layout)) {
    setOrErase(entry, "layout", describe(now.layout), now.layout != PluginLayout::Unset);
  }
  if (changed(&Selection::hooks)) {
    setOrErase(entry, "hooks", true, plugin.wantsHooks);
  }
  if (entry != original) {
    value = std::move(entry);
  }
}

/// With the indentation and line endings of `original`.
std::string formatLike(const Json& document, const std::optional<std::string>& original) {
  if (!original) {
    return prettyJson(document);
  }
  const std::string text = decodeText(*original).utf8;
  int width = 2;
  char filler = ' ';
  for (const std::string_view line : splitLines(text)) {
    const std::size_t indent = line.find_first_not_of(" \t");
    if (indent != std::string_view::npos && indent > 0 && line[indent] == '"') {
      width = static_cast<int>(indent);
      filler = line.front();
      break;
    }
  }
  const std::string formatted = document.dump(width, filler, false, Json::error_handler_t::replace) + "\n";
  return text.find("\r\n") == std::string::npos ? formatted : replaceAll(formatted, "\n", "\r\n");
}

void writeProfiles(Json& document, const ProfileLists& before, const ProfileLists& after) {
  Json section = before.members.empty() ? Json::object() : document.at("profiles");
  for (const auto& profile : before.members) {
    if (!after.members.contains(profile.first)) {
      section.erase(profile.first);
    }
  }
  for (const auto& [name, words] : after.members) {
    if (section.contains(name)) {
      section[name] = words;
    } else {
      insertSorted(section, name, words);
    }
  }
  setOrErase(document, "profiles", section, !section.empty());
  if (after.defaults != before.defaults) {
    setOrErase(document, "defaultProfiles", after.defaults, !after.defaults.empty());
  }
}

Json& sectionOf(Json& document, const char* name) {
  Json& section = document[name];
  if (section.is_null()) {
    section = Json::object();
  }
  return section;
}

}  // namespace

Manifest::Rewrite Manifest::rewrite(const Edit& edit) const {
  Json document = *document_;
  std::vector<std::string> agents = defaultAgents_;
  if (agents.empty() && entries_.empty() && !edit.wanted.empty() && !files_.areGlobal()) {
    // The first plugin sets the project's agents, so that every later one reaches the whole team.
    for (const Edit::Wanted& each : edit.wanted) {
      append(agents, each.after->agents);
    }
    sortAgents(agents);
    setOrErase(document, "runtimes", agents, !agents.empty());
  }
  if (edit.ignoresFiles) {
    document["gitignore"] = true;
  }
  for (MarketplaceSpec spec : edit.addedMarketplaces) {
    spec.tokenEnv.clear();
    if (Path(spec.source).isAbsolute()) {
      spec.source = portablePath(spec.source, files_.projectRoot());
    }
    spec.source = files_.withoutHome(spec.source);
    spec.mirrors = mapped(spec.mirrors, [&](const std::string& each) { return files_.withoutHome(each); });
    sectionOf(document, "marketplaces").erase(spec.name);
    Json value = Json::object();
    writeMarketplaceSpec(spec, value);
    insertSorted(sectionOf(document, "marketplaces"), spec.name, std::move(value));
  }
  for (const std::string& name : edit.unusedMarketplaces) {
    if (document.contains("marketplaces") && sectionOf(document, "marketplaces").erase(name) > 0 &&
        document["marketplaces"].empty()) {
      document.erase("marketplaces");
    }
  }
  for (const LockedPlugin* plugin : edit.unwanted) {
    if (const Selection* entry = entryFor(*plugin)) {
      document["plugins"].erase(entry->key);
    }
  }
  for (const auto& [before, plugin] : edit.wanted) {
    Json& plugins = sectionOf(document, "plugins");
    if (const Selection* entry = entryFor(*plugin)) {
      updateEntry(plugins[entry->key], *entry, before, *plugin, agents);
    } else if (const Selection* former = before == nullptr ? nullptr : entryFor(*before)) {
      // Its source has renamed or moved it. A range or a ref in the old key goes into the entry.
      const std::string key = files_.withoutHome(plugin->id);
      Json value = plugins[former->key];
      plugins.erase(former->key);
      if (const std::string version = former->source.range + former->source.ref;
          value.is_object() && !version.empty()) {
        value.emplace(plugin->source.kind->hasRefs ? "ref" : "version", version);
      }
      if (value.is_object() && !former->whole) {
        value.emplace("skills", former->skills);
      }
      updateEntry(value, *former, before, *plugin, agents);
      insertSorted(plugins, key, std::move(value));
    } else {
      const std::string key = files_.withoutHome(plugin->id);
      insertSorted(plugins, key, Json::object());
      updateEntry(plugins[key], {.whole = true}, nullptr, *plugin, agents);
    }
  }

  if (edit.profiles && edit.profiles != profiles_) {
    writeProfiles(document, profiles_, *edit.profiles);
  }
  Json remainder = document;
  // A file that this program started holds these only on account of its plugins.
  if (remainder.erase("formatVersion") > 0 && !edit.unwanted.empty() && !files_.areGlobal()) {
    remainder.erase("runtimes");
    remainder.erase("gitignore");
  }
  if (remainder.contains("plugins") && remainder["plugins"].empty()) {
    remainder.erase("plugins");
  }
  return {formatLike(document, text_), conflicted_ || document != *document_, remainder.empty()};
}

}  // namespace skills
