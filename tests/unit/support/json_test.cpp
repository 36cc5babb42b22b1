#include "support/json/json.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "support/limits.hpp"
#include "tests/harness/errors.hpp"

namespace skills::test {
namespace {

using namespace std::literals;

JsonOrigin origin() {
  return {.name = "x.json", .code = ExitCode::Unverified};
}

TEST(Json, KeepsOrderAndTypes) {
  const std::string text =
      R"({"z":[1,-2,1.5,{"k":null},[]],"a":{"z":true,"a":"é\n"},"big":18446744073709551615})";
  EXPECT_EQ(compactJson(parseJson(text, origin())), text);
  EXPECT_EQ(prettyJson(Json::array({"\xFF"})), "[\n  \"\uFFFD\"\n]\n");
}

TEST(Json, NamesTheSlipAndItsPlace) {
  const std::vector<std::pair<std::string_view, std::string>> cases{
      {" \n", "it is empty"},
      {"{\n  \"a\": 1,\n}", "line 3, column 1: JSON allows no trailing comma"},
      {"{\"é\": 1 // why\n}", "line 1, column 9: JSON cannot hold a comment"},
      {"{“a”: 1}", "curly quotes"},
      {"```json\n{}\n```", "Markdown code fence"},
      {"{'a': 1}", "single quotes"},
      {"{\u00A0}", "no-break space"},
      {"{\n<<<<<<< HEAD\n", "line 2, column 1: it holds merge conflict markers"},
      {"{\"a\": [1", "ends too early"},
      {"{\"a\": 1,\n\"a\": 2}", "line 2, column 3: the key \"a\" is repeated"},
      {"{\"a\": 1 \"b\": 2}", "expected '}'"},
      {"[1e999]", "overflow"},
      {"{}   \0{}"sv, "NUL"},
  };
  for (const auto& each : cases) {
    EXPECT_THAT([&] { parseEditedJson(each.first, origin()); }, FailsWith(ExitCode::Unverified, each.second));
  }
}

TEST(Json, TakesOtherEncodingsOnlyFromPeople) {
  const std::string_view wide = "\xFF\xFE[\0\"\0\xE9\0\"\0]\0"sv;
  EXPECT_EQ(parseEditedJson(wide, origin()), Json::array({"é"}));
  EXPECT_THROW(parseJson(wide, origin()), Error);
  EXPECT_THAT([] { parseEditedJson("[\"\xE9\"]", origin()); }, FailsWith(ExitCode::Unverified, "not UTF-8"));
}

TEST(Json, FindsARepeatedKeyAnywhereInALargeObject) {
  std::string members;
  for (int index = 0; index < 100; ++index) {
    members += fmt::format(R"("k{0}":{{"k{0}":0}},)", index);
  }
  EXPECT_EQ(parseJson("{" + members + R"("last":0})", origin()).size(), 101);
  for (const int index : {0, 15, 16, 17, 99}) {
    EXPECT_THAT([&] { parseJson(fmt::format(R"({{{}"k{}":0}})", members, index), origin()); },
                FailsWith(ExitCode::Unverified, "repeated"));
  }
}

TEST(Json, TakesNestingUpToTheLimit) {
  const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_NO_THROW(parseJson(nested(limits::jsonDepth.value), origin()));
  EXPECT_THAT([&] { parseJson(nested(limits::jsonDepth.value + 1), origin()); },
              FailsWith(ExitCode::Unverified, "JSON nesting"));
}

TEST(JsonReader, NamesThePlaceOfAWrongValue) {
  const JsonOrigin where = origin();
  const Json document =
      parseJson(R"({"formatVersion":2,"a":{"list":["x",3],"none":null,"big":9223372036854775808}})", where);
  const JsonReader root(document, where);
  const JsonReader inner = root.at("a");
  EXPECT_EQ(inner.stringOr("none", "fallback"), "fallback");
  EXPECT_THAT([&] { inner.stringsAt("list"); }, FailsWith(where.code, "x.json: a.list[1] must be a string"));
  EXPECT_THAT([&] { inner.at("none"); }, FailsWith(where.code, "a.none is missing"));
  EXPECT_THAT([&] { inner.integerOr("big", 0); }, FailsWith(where.code, "a.big is too large"));
  EXPECT_THAT([&] { inner.at("list").find("x"); }, FailsWith(where.code, "a.list must be an object"));
  EXPECT_NO_THROW(root.requireFormatVersion(2));
  EXPECT_THAT([&] { root.requireFormatVersion(1); }, FailsWith(ExitCode::Failed, "newer version"));
}

void checkKey(const std::string& key) {
  const JsonOrigin where = origin();
  const Json document{{key, nullptr}};
  JsonReader(document, where)
      .refuseMistypedKeys({"plugins", "policy", "publicDirectory"}, {{"signedOnly", R"(under "policy")"}});
}

TEST(JsonReader, NamesAMistypedKey) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"Policy", "x.json: Policy is not a known key here: did you mean `policy`?"},
      {"policies", "`policy`"},
      {"plugin", "`plugins`"},
      {"plugisn", "`plugins`"},
      {"plugins\n", "`plugins`"},
      {"publicDirectroy", "`publicDirectory`"},
      {"PUBLIC_DIRECTORY", "`publicDirectory`"},
      {"signedOnly", R"(`signedOnly` belongs under "policy")"},
      {"signed-only", R"(`signedOnly` belongs under "policy")"},
  };
  for (const auto& each : cases) {
    EXPECT_THAT([&] { checkKey(each.first); }, FailsWith(ExitCode::Unverified, each.second));
  }
}

TEST(JsonReader, PassesOtherUnknownKeys) {
  for (const char* key : {"policy", "", "//", "comment", "public", "$schema", "x-policy"}) {
    EXPECT_NO_THROW(checkKey(key)) << key;
  }
}

}  // namespace
}  // namespace skills::test
