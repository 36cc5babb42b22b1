#include <algorithm>

#include "client/project/manifest.hpp"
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
  Json result = Json::object();
  bool placed = false;
  for (const auto& [existing, member] : object.items()) {
    if (!placed && key < existing) {
      result[key] = nullptr;
      placed = true;
    }
    result[existing] = std::move(member);
  }
  result[key] = std::move(value);
  object = std::move(result);
}

/// The words already there that still name a skill, then the names of the other skills.
std::vector<std::string> skillWords(const Family& family, const ManifestEntry& before) {
  std::vector<std::string> words = before.skills.value_or(std::vector<std::string>());
  std::erase_if(words, [&](const std::string& word) {
    return std::ranges::none_of(family.skills, [&](const auto& skill) { return namesSkill(word, skill); });
  });
  for (const FamilySkill& skill : family.skills) {
    if (std::ranges::none_of(words, [&](const auto& word) { return namesSkill(word, skill); })) {
      words.push_back(skill.name);
    }
  }
  return words;
}

/// The entry that asks for exactly `family`, in the words of `written` where they still hold.
ManifestEntry entryFor(const Family& family, const ManifestEntry& written) {
  ManifestEntry entry{.source = family.source, .agents = family.agents, .fullDepth = family.fullDepth};
  if (!family.whole) {
    entry.skills = skillWords(family, written);
  }
  for (const FamilySkill& skill : family.skills) {
    if (skill.renamed) {
      entry.renames[skill.name] = skill.folder.text();
    }
  }
  std::ranges::transform(family.servers, std::back_inserter(entry.servers), &FamilyServer::name);
  return entry;
}

/// Touches only the members that the command changed, so that an edit which awaits `install` survives.
void updateEntry(Json& value, const ManifestEntry& written, const Family* before, const Family& family,
                 const std::vector<std::string>& defaultAgents) {
  const ManifestEntry now = entryFor(family, written);
  const ManifestEntry earlier = before == nullptr ? written : entryFor(*before, written);
  const auto changed = [&](auto member) {
    return now.*member != earlier.*member && now.*member != written.*member;
  };
  const bool isGit = family.source.kind == Source::Kind::Git;
  const char* versionKey = isGit ? "ref" : "version";
  Json entry = value.is_string() ? Json{{versionKey, value}} : value;
  const Json original = entry;

  const auto versionOf = [&](const ManifestEntry& each) {
    return isGit ? each.source.ref : each.source.range;
  };
  if (const std::string version = versionOf(now);
      version != versionOf(earlier) && version != versionOf(written)) {
    // "*" must be spelt out where it overrides a version in the entry's key.
    setOrErase(entry, versionKey, version.empty() ? "*" : version,
               !version.empty() || !entry.contains(versionKey));
  }
  if (changed(&ManifestEntry::skills)) {
    setOrErase(entry, "skills", now.skills.value_or(std::vector<std::string>()), now.skills.has_value());
  }
  if (changed(&ManifestEntry::agents) && !now.agents.empty() &&
      !sameMembers(now.agents, written.agents.empty() ? defaultAgents : written.agents)) {
    entry["runtimes"] = now.agents;
  }
  if (changed(&ManifestEntry::renames)) {
    setOrErase(entry, "as", now.renames, !now.renames.empty());
  }
  if (changed(&ManifestEntry::servers) && !sameMembers(now.servers, written.servers)) {
    setOrErase(entry, "mcp", now.servers, !now.servers.empty());
  }
  if (changed(&ManifestEntry::fullDepth)) {
    setOrErase(entry, "fullDepth", true, now.fullDepth);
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
  for (MarketplaceSpec spec : edit.addedMarketplaces) {
    spec.tokenEnv.clear();
    if (fs::path(spec.source).is_absolute()) {
      spec.source = portablePath(spec.source, root_);
    }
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
  const auto entryOf = [&](const Family* family) {
    return findIf(entries_, [&](const ManifestEntry& entry) { return entry.describes(*family); });
  };
  for (const Family* family : edit.unwanted) {
    if (const ManifestEntry* entry = entryOf(family)) {
      document["plugins"].erase(entry->key);
    }
  }
  for (const auto& [before, family] : edit.wanted) {
    Json& plugins = sectionOf(document, "plugins");
    if (const ManifestEntry* entry = entryOf(family)) {
      updateEntry(plugins[entry->key], *entry, before, *family, defaultAgents_);
    } else {
      insertSorted(plugins, family->id, Json::object());
      updateEntry(plugins[family->id], {}, nullptr, *family, defaultAgents_);
    }
  }

  Json remainder = document;
  remainder.erase("formatVersion");
  if (remainder.contains("plugins") && remainder["plugins"].empty()) {
    remainder.erase("plugins");
  }
  return {formatLike(document, text_), conflicted_ || document != *document_, remainder.empty()};
}

}  // namespace skills
