// Other programs' settings files, in JSON, JSONC and TOML.
#include "client/settings/editor.hpp"
#include "tests/fuzz/targets/targets.hpp"

namespace skills::fuzz {
namespace {

void putAndRemove(const std::string& text, const Setting& setting) {
  const SettingPresence before = findSetting(text, setting);
  const SettingEdit edit = putSetting(text, setting);
  require(mustAccept([&] { return findSetting(edit.text, setting); }) == SettingPresence::Same,
          "a setting is there once it is put");
  const auto removed = mustAccept([&] { return removeSetting(edit.text, setting, edit.note); });
  require(before != SettingPresence::Absent || removed == text, "adding and removing gives back every byte");
}

}  // namespace

void fuzzSettings(std::string_view input) {
  using enum Setting::Syntax;
  using enum Setting::Shape;
  const std::string text(input);
  for (const Setting::Syntax syntax : {PlainJson, JsonWithComments, Toml}) {
    attempt([&] {
      putAndRemove(text,
                   {"server", "file", syntax, Member, {"mcp", "ours"}, R"({"command":"x","args":["é"]})"});
    });
    attempt([&] {
      putAndRemove(
          text, {"switch", "file", syntax, Element, {"skills", "config"}, R"({"path":"x","enabled":false})"});
    });
  }
}

}  // namespace skills::fuzz
