#include "client/settings/syntax.hpp"
#include "support/digest.hpp"
#include "support/json/json.hpp"

namespace skills {
namespace {

constexpr int noteVersion = 1;

void mergeInto(SettingNote& note, const JsonReader& recorded) {
  recorded.requireFormatVersion(noteVersion);
  note.createdFile = note.createdFile || recorded.booleanOr("createdFile", false);
  if (const auto size = recorded.integerOr("unterminatedSize", 0); size > 0) {
    note.unterminatedSize = static_cast<std::size_t>(size);
  }
  if (const auto blank = recorded.find("blankText")) {
    note.blankText = fromHex(blank->string());
  }
  for (const JsonReader& container : recorded.elementsAt("createdContainers")) {
    note.createdContainers.insert(container.stringsAt("keys"));
  }
  for (const JsonReader& container : recorded.elementsAt("emptyInteriors")) {
    note.emptyInteriors[container.stringsAt("keys")] = container.stringOr("text");
  }
}

}  // namespace

SettingNote SettingNote::parse(const std::vector<std::string>& texts) {
  const JsonOrigin origin{"the record of a setting", ExitCode::Failed,
                          "remove the entry from the file yourself"};
  SettingNote note;
  for (const std::string& text : texts) {
    if (!text.empty()) {
      const Json recorded = parseJson(text, origin);
      mergeInto(note, JsonReader(recorded, origin));
    }
  }
  return note;
}

std::string SettingNote::text() const {
  Json note = {
      {"formatVersion", noteVersion}, {"createdFile", createdFile}, {"unterminatedSize", unterminatedSize}};
  if (blankText) {
    note["blankText"] = toHex(*blankText);  // A comment need not be UTF-8.
  }
  for (const KeyPath& keys : createdContainers) {
    note["createdContainers"].push_back({{"keys", keys}});
  }
  for (const auto& [keys, interior] : emptyInteriors) {
    note["emptyInteriors"].push_back({{"keys", keys}, {"text", interior}});
  }
  return compactJson(note);
}

}  // namespace skills
