#include "client/settings/editor.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

#include "support/error.hpp"

namespace skills {
namespace {

using Text = std::optional<std::string>;
using Syntax = Setting::Syntax;
using ::testing::HasSubstr;

Setting server(Syntax syntax, const std::string& name, const std::string& value = R"({"command":"run"})") {
  return {"MCP server " + name, "settings", syntax, Setting::Shape::Member, {"servers", name}, value};
}

Setting offSwitch(Syntax syntax) {
  return {"switch", "settings", syntax, Setting::Shape::Element, {"skills", "off"}, R"({"name":"pdf"})"};
}

/// Adds three settings, and removes them in every order.
void expectRoundTrips(const Text& original, Syntax syntax) {
  SCOPED_TRACE(original.value_or("no file"));
  const std::array settings{server(syntax, "one", R"({"args":["a \"b\"\n"],"env":{"A.B":"é"}})"),
                            server(syntax, "two"), offSwitch(syntax)};
  Text full = original;
  std::vector<std::string> notes;
  for (const Setting& setting : settings) {
    ASSERT_EQ(findSetting(full, setting), SettingPresence::Absent);
    const SettingEdit edit = putSetting(full, setting, notes);
    EXPECT_EQ(removeSetting(edit.text, setting, edit.note), full);
    EXPECT_EQ(putSetting(edit.text, setting).text, edit.text);
    full = edit.text;
    notes.push_back(edit.note);
  }
  std::array<std::size_t, 3> order{0, 1, 2};
  do {
    Text text = full;
    for (const std::size_t index : order) {
      ASSERT_EQ(findSetting(text, settings.at(index)), SettingPresence::Same) << text.value_or("no file");
      text = removeSetting(text, settings.at(index), notes[index]);
    }
    EXPECT_EQ(text, original) << order[0] << order[1] << order[2];
  } while (std::next_permutation(order.begin(), order.end()));
}

std::string refusal(const std::string& text, const Setting& setting) {
  try {
    putSetting(text, setting);
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ExitCode::Refused);
    return error.what();
  }
  return "accepted";
}

/// Runs of changes must give the bytes that the same changes give one at a time.
void expectRunsToMatchSingleChanges(const Text& original, Syntax syntax) {
  std::minstd_rand random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cases each time
  Text text = original;
  std::vector<std::string> notes;
  for (int round = 0; round < 40; ++round) {
    std::vector<KeyChange> changes;
    const Text before = text;
    for (int run = 0; run < 2; ++run) {
      const bool removes = random() % 2 == 0;
      const bool elements = random() % 2 == 0;
      for (int count = 0; count < 6; ++count) {
        const std::string name = std::to_string(random() % 5);
        Setting setting = elements ? offSwitch(syntax) : server(syntax, name);
        setting.value = R"({"name":")" + (elements ? name : std::to_string(round / 8)) + "\"}";
        changes.push_back(
            {setting, setting.value, removes ? Text() : setting.value, notes.empty() ? "" : notes.back()});
        if (removes) {
          text = removeSetting(text, setting, changes.back().note);
        } else {
          const SettingEdit edit = putSetting(text, setting, notes);
          text = edit.text;
          notes = {edit.note};
        }
      }
    }
    ASSERT_EQ(applyKeyChanges(before, changes), text) << before.value_or("no file");
  }
}

TEST(SettingsEditor, ChangesManySettingsAsItChangesEach) {
  for (const Text& text : {Text(), Text(R"({"servers":{"x":1},"skills":{"off":[ ]}})"),
                           Text("{\r\n\t\"servers\": { // mine\r\n\t\t\"x\": {}, // why\r\n\t},\r\n}\r\n")}) {
    expectRunsToMatchSingleChanges(text, Syntax::JsonWithComments);
  }
  for (const Text& text :
       {Text(), Text("a = 1"), Text("[[skills.off]]\r\nname = 'x'\r\n\r\n# b\r\n[b]\r\n")}) {
    expectRunsToMatchSingleChanges(text, Syntax::Toml);
  }
}

TEST(SettingsEditor, GivesJsonBackByteForByte) {
  expectRoundTrips(std::nullopt, Syntax::PlainJson);
  for (const char* text : {"", "\n", "{}", "{ }\n", "{\n}\n", "\xEF\xBB\xBF{}", "\xEF\xBB\xBF", R"({"a":1})",
                           R"({"servers":{},"skills":{"off":[ ]}})", "{ \"a\": 1,\n  \"b\": [2] }",
                           "{\r\n\t\"servers\": {\r\n\t\t\"x\": {}\r\n\t}\r\n}\r\n",
                           "{\n    \"servers\": {\n    },\n    \"n\": 1.50e3  \n\n}",
                           R"({"s\u0065rvers": {"x": "} // \" /*"}, "skills": {"off": ["a", "b"]}})"}) {
    expectRoundTrips(text, Syntax::PlainJson);
    expectRoundTrips(text, Syntax::JsonWithComments);
  }
}

TEST(SettingsEditor, GivesJsonWithCommentsBackByteForByte) {
  for (const char* text :
       {"// only a comment", "/* a */ {/* b */} // c", "{ // open  \n}", "{\"a\": 1 // why\n}",
        "{\n  \"a\": 1, // why\n  // more\n}\n", "{\n  \"a\": 1 /* x */ }", "{\"skills\": {\"off\": [1,],},}",
        "{\r\n  \"servers\": {\r\n    \"x\": 1 // \"y\": {\r\n  } /* , */ ,\r\n}\r\n",
        "{\n  \"servers\": {\n    // none yet\n  }\n}\n"}) {
    expectRoundTrips(text, Syntax::JsonWithComments);
  }
}

TEST(SettingsEditor, GivesTomlBackByteForByte) {
  expectRoundTrips(std::nullopt, Syntax::Toml);
  for (const char* text :
       {"", "\n", "# comment", "model = 'x'", "a = 1\r\n\r\n\r\n", "\xEF\xBB\xBFwhen = 2026-01-01\n",
        "servers.x.command = \"y\"\n", "[servers]\nx = { command = 'y' } # ]\n",
        "text = \"\"\"\n[servers.one]\n\\\"\"\"\"\"\nlist = [\n  ['servers'], # [\n]\n",
        "[[skills.off]]\nname = '''\n[[skills.off]]'''\n\n[ \"servers\" . 'x' ]\n# end\n"}) {
    expectRoundTrips(text, Syntax::Toml);
  }
}

/// Every text that is one insertion or deletion away from `seed` is either refused or given back.
void expectNeighboursSurvive(const std::string& seed, Syntax syntax) {
  std::vector<std::string> texts;
  for (std::size_t position = 0; position <= seed.size(); ++position) {
    texts.push_back(std::string(seed).erase(position, 1));
    for (const char* piece : {" ", "\n", "\r\n", "\r", ",", "\"", "'", "\\", "#", "//", "/**/", "]", "}"}) {
      texts.push_back(std::string(seed).insert(position, piece));
    }
  }
  for (const std::string& text : texts) {
    for (const Setting& setting : {server(syntax, "new"), offSwitch(syntax)}) {
      if (refusal(text, setting) == "accepted") {
        const SettingEdit edit = putSetting(text, setting);
        ASSERT_EQ(findSetting(edit.text, setting), SettingPresence::Same) << text;
        ASSERT_EQ(removeSetting(edit.text, setting, edit.note), text);
      }
    }
  }
}

TEST(SettingsEditor, RefusesOrGivesBackEverySlightlyChangedFile) {
  expectNeighboursSurvive("{\n \"servers\": {\n  \"x\": 1 // c\n },\"skills\":{\"off\":[]}\n}",
                          Syntax::JsonWithComments);
  expectNeighboursSurvive(R"({"servers":{},"skills":{"off":[1]}})", Syntax::JsonWithComments);
  expectNeighboursSurvive("a = [\"\"\"x\"\"\", '']\n[servers.x] # c\n[[skills.off]]\nb = {c = \"\"}",
                          Syntax::Toml);
}

TEST(SettingsEditor, FollowsTheLayoutOfTheFile) {
  EXPECT_EQ(putSetting("{\r\n\t\"a\": 1 // why\r\n}\r\n", server(Syntax::JsonWithComments, "x")).text,
            "{\r\n\t\"a\": 1, // why\r\n\t\"servers\": {\r\n\t\t\"x\": {\r\n\t\t\t\"command\": \"run\"\r\n"
            "\t\t}\r\n\t}\r\n}\r\n");
  EXPECT_EQ(putSetting("a = 1\n", server(Syntax::Toml, "x.y", R"({"args":[],"env":{"A":"b"}})")).text,
            "a = 1\n\n[servers.\"x.y\"]\nargs = []\nenv = { A = \"b\" }\n");
}

TEST(SettingsEditor, ReplacesOnlyTheValueUnderOurKey) {
  const Setting json = server(Syntax::JsonWithComments, "x");
  const std::string theirs = R"({"servers": {"x": /* a */ [1], "y": 2}})";
  EXPECT_EQ(findSetting(theirs, json), SettingPresence::Different);
  EXPECT_EQ(readSetting(theirs, json), "[1]");
  EXPECT_EQ(putSetting(theirs, json).text, R"({"servers": {"x": /* a */ {"command":"run"}, "y": 2}})");
  EXPECT_EQ(putSetting("[servers.x]\nurl = 'u'\n[other]\nk = 1\n[servers.x.env]\nA = 'b'\n",
                       server(Syntax::Toml, "x"))
                .text,
            "[other]\nk = 1\n\n[servers.x]\ncommand = \"run\"\n");
}

TEST(SettingsEditor, KnowsItsValueInAnotherOrder) {
  EXPECT_EQ(
      findSetting(R"({"servers":{"x":{"b":2,"a":1}}})", server(Syntax::PlainJson, "x", R"({"a":1,"b":2})")),
      SettingPresence::Same);
}

TEST(SettingsEditor, KeepsWhatOthersAddedSince) {
  const Setting json = server(Syntax::JsonWithComments, "x");
  const std::string note = putSetting(std::nullopt, json).note;
  EXPECT_EQ(removeSetting(R"({"$schema": "s", "servers": {"x": {}}})", json, note), R"({"$schema": "s"})");
  EXPECT_EQ(removeSetting("{\"servers\": { // mine\n  \"x\": {}, \"y\": 1}}", json, note),
            "{\"servers\": { // mine\n \"y\": 1}}");
  const Setting toml = server(Syntax::Toml, "x");
  const SettingEdit edit = putSetting("a = 1", toml);
  EXPECT_EQ(removeSetting(edit.text + "\n# theirs\n[b]\n", toml, edit.note), "a = 1\n\n# theirs\n[b]\n");
}

TEST(SettingsEditor, RefusesWhatItCannotEditSafely) {
  for (const std::string& text :
       std::vector<std::string>{"{", "[]", "{,}", "{} x", "{} /* open", R"({"servers": null})",
                                R"({"servers": {}, "servers": {}})", "{\"a\": \"\xE9\"}",
                                std::string("\xFF\xFE{\0}\0", 6), std::string(100'000, '[')}) {
    EXPECT_THAT(refusal(text, server(Syntax::PlainJson, "x")), HasSubstr("settings")) << text.substr(0, 40);
    EXPECT_THAT(refusal(text, server(Syntax::JsonWithComments, "x")), HasSubstr("settings"));
  }
  EXPECT_THAT(refusal("{} // comment", server(Syntax::PlainJson, "x")), HasSubstr("settings"));
  EXPECT_THAT(refusal(R"({"skills": {"off": "pdf"}})", offSwitch(Syntax::PlainJson)),
              HasSubstr("must be an array"));
  EXPECT_THAT(refusal("a = 1\nb = \n", server(Syntax::Toml, "x")), HasSubstr("line 2"));
  EXPECT_THAT(refusal("servers = { y = {} }\n", server(Syntax::Toml, "x")), HasSubstr("inline"));
  EXPECT_THAT(refusal("skills.off = []\n", offSwitch(Syntax::Toml)), HasSubstr("inline"));
}

}  // namespace
}  // namespace skills
