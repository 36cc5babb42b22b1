// toml++ is slow to compile, so this file holds its one use.
#include <fmt/format.h>
// Some malformed files break its assertions on the way to a proper error. With NDEBUG, Clang would assume
// them true.
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)
#include <toml++/toml.h>

#include <sstream>

#include "client/settings/syntax.hpp"
#include "support/json/json.hpp"

namespace skills {
namespace {

Json toJson(const toml::node& node) {
  return node.visit([]<typename Node>(const Node& value) -> Json {
    if constexpr (toml::is_table<Node>) {
      Json object = Json::object();
      for (const auto& [key, member] : value) {
        object[std::string(key.str())] = toJson(member);
      }
      return object;
    } else if constexpr (toml::is_array<Node>) {
      Json array = Json::array();
      for (const toml::node& element : value) {
        array.push_back(toJson(element));
      }
      return array;
    } else if constexpr (toml::is_string<Node> || toml::is_number<Node> || toml::is_boolean<Node>) {
      return value.get();
    } else {
      std::ostringstream text;
      text << value.get();
      return text.str();
    }
  });
}

}  // namespace

Json parseTomlSettings(std::string_view text, const Setting& setting) {
  try {
    return toJson(toml::parse(text));
  } catch (const toml::parse_error& error) {
    throw Error(ExitCode::Refused,
                fmt::format("{} is not valid TOML at line {}, column {}: {}", setting.file.string(),
                            error.source().begin.line, error.source().begin.column, error.description()),
                "correct the file, then try again; it was not changed");
  }
}

}  // namespace skills
