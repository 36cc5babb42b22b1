#include "client/workspace/lock/notes.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <utility>

#include "client/parts/lock_values.hpp"
#include "client/parts/part_kind.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::array<std::pair<const char*, bool PartOutput::*>, 4> flags{
    {{"live", &PartOutput::isLive},
     {"uses-shared", &PartOutput::usesSharedFolder},
     {"serves-all", &PartOutput::servesAll},
     {"has-hooks", &PartOutput::hasHooks}}};
// In the order of `Outputs::Origin`.
constexpr std::array<std::string_view, 3> origins{"noted", "partly noted", "rendered"};

/// What a part's plain form is unless a note says otherwise.
std::optional<Digest> usualForm(const Part& part) {
  return part.needsConsent() ? std::nullopt : part.source;
}

/// Such as "codex,github-copilot=9f2c… plain=41d0… uses-shared".
std::string noteOf(const LockedPlugin& plugin, const Part& part) {
  const PartOutput& output = plugin.outputOf(part);
  std::map<Digest, std::vector<std::string>> forms;
  for (const auto& [form, digest] : output.forms) {
    const bool goesWithoutSaying = form == PartOutput::shared
                                       ? looseAgents(plugin, plugin.agents).empty()
                                       : form == PartOutput::plain && digest == usualForm(part);
    if (isFormInUse(plugin, part, form) && !goesWithoutSaying) {
      forms[digest].push_back(form);
    }
  }
  auto words =
      mapped(forms, [](const auto& each) { return join(each.second, ",") + "=" + each.first.hex(); });
  std::ranges::sort(words);
  for (const auto& [word, flag] : flags) {
    if (output.*flag) {
      words.emplace_back(word);
    }
  }
  return join(words, " ");
}

void readNote(const JsonReader& note, PartOutput& output) {
  const std::string text = note.string();
  for (const std::string_view word : split(text, ' ')) {
    const std::size_t sign = word.find('=');
    if (sign == std::string_view::npos) {
      for (const auto& [name, flag] : flags) {
        output.*flag = output.*flag || word == name;
      }
      continue;
    }
    const auto digest = Digest::parse(word.substr(sign + 1));
    if (!digest) {
      note.fail("must have 64 hex digits after each \"=\"");
    }
    for (const std::string_view form : split(word.substr(0, sign), ',')) {
      output.forms[std::string(form)] = *digest;
    }
  }
}

Json ownOutputToJson(const PartOutput& output) {
  Json json = Json::object();
  setIfKnown(json, "agreedForm", output.agreedForm);
  setUnlessEmpty(json, "personalFiles", output.personalFiles);
  if (output.runnable) {
    json["content"] = output.runnable->content.text();
    json["definition"] = output.runnable->definition;
    setIfTrue(json, "agreed", output.runnable->isAgreed);
  }
  for (const AgentEntry& entry : output.entries) {
    json["entries"].push_back({{"agent", entry.agent}, {"name", entry.name}, {"value", entry.value}});
  }
  for (const Launch& launch : output.launches) {
    json["launches"].push_back({{"site", launch.site}, {"name", launch.name}, {"command", launch.command}});
  }
  setUnlessEmpty(json, "deadReferences", output.deadReferences);
  return json;
}

void readOwnOutput(const JsonReader& json, PartOutput& output) {
  output.agreedForm = readDigestAt(json, "agreedForm");
  output.personalFiles = json.stringsAt("personalFiles");
  if (const auto content = readDigestAt(json, "content")) {
    output.runnable = {*content, json.stringOr("definition"), json.booleanOr("agreed", false)};
  }
  for (const JsonReader& entry : json.elementsAt("entries")) {
    output.entries.push_back({entry.stringOr("agent"), entry.stringOr("name"), entry.stringOr("value")});
  }
  for (const JsonReader& launch : json.elementsAt("launches")) {
    output.launches.push_back({launch.stringOr("site"), launch.stringOr("name"), launch.stringOr("command")});
  }
  output.deadReferences = json.stringsAt("deadReferences");
}

/// Looking a member up by its key would search all earlier ones.
std::map<std::string, JsonReader> membersByKey(const JsonReader& json, std::string_view key) {
  auto members = json.membersAt(key);
  return {members.begin(), members.end()};
}

}  // namespace

Json notesToJson(const LockedPlugin& plugin) {
  Json json = {{"renderer", plugin.outputs.renderer}};
  auto& members = json.get_ref<Json::object_t&>();
  std::map<Digest, Digest> lfDigests;
  for (const Part& part : plugin.parts) {
    if (std::string note = noteOf(plugin, part); !note.empty()) {
      members.emplace_back(keyOf(part), std::move(note));
    }
    for (const auto& [form, digest] : plugin.outputOf(part).forms) {
      if (plugin.outputs.lfDigests.contains(digest) && isFormInUse(plugin, part, form)) {
        lfDigests[digest] = plugin.outputs.lfDigests.at(digest);
      }
    }
  }
  for (const auto& [digest, lfDigest] : lfDigests) {
    json["lfDigests"][digest.text()] = lfDigest.text();
  }
  return json;
}

void readNotes(const JsonReader& entry, LockedPlugin& plugin) {
  const std::map<std::string, JsonReader> notes = membersByKey(entry, "notes");
  for (const Part& part : plugin.parts) {
    PartOutput& output = plugin.outputs.parts[part.key()];
    if (const auto usual = usualForm(part)) {
      output.forms[PartOutput::plain] = *usual;
    }
    if (const auto note = notes.size() > 1 ? notes.find(keyOf(part)) : notes.end(); note != notes.end()) {
      readNote(note->second, output);
    }
  }
  if (const auto json = entry.find("notes")) {
    plugin.outputs.renderer =
        static_cast<int>(std::clamp<std::int64_t>(json->integerOr("renderer", 0), 0, INT_MAX));
    readLfDigests(*json, plugin.outputs);
  }
}

void readLfDigests(const JsonReader& holder, Outputs& outputs) {
  for (const auto& [digest, lfDigest] : holder.membersAt("lfDigests")) {
    outputs.lfDigests[Digest::parse(digest).value_or(Digest())] = readDigest(lfDigest);
  }
}

void writeOwnOutputs(Json& record, const LockedPlugin& plugin) {
  record["origin"] = origins.at(static_cast<std::size_t>(plugin.outputs.origin));
  setIfKnown(record, "ownChoices", plugin.outputs.ownChoices);
  for (const Part& part : plugin.parts) {
    if (Json json = ownOutputToJson(plugin.outputOf(part)); !json.empty()) {
      record["outputs"][keyOf(part)] = std::move(json);
    }
  }
}

void readOwnOutputs(const JsonReader& record, LockedPlugin& plugin) {
  const auto* origin = std::ranges::find(origins, record.stringOr("origin"));
  plugin.outputs.origin =
      static_cast<Outputs::Origin>(origin == origins.end() ? 0 : origin - origins.begin());
  plugin.outputs.ownChoices = readDigestAt(record, "ownChoices");
  const std::map<std::string, JsonReader> outputs = membersByKey(record, "outputs");
  for (const Part& part : plugin.parts) {
    if (const auto found = outputs.find(keyOf(part)); found != outputs.end()) {
      readOwnOutput(found->second, plugin.outputs.parts[part.key()]);
    }
  }
}

}  // namespace skills
