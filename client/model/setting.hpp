#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace skills {

/// One entry of ours in a settings file that another program owns.
struct Setting {
  enum class Syntax { PlainJson, JsonWithComments, Toml };
  enum class Shape {
    Member,   ///< `keys` leads to our value.
    Element,  ///< `keys` leads to an array, which holds our value.
  };

  std::string label;  ///< Such as "MCP server github".
  std::filesystem::path file;
  Syntax syntax = Syntax::PlainJson;
  Shape shape = Shape::Member;
  std::vector<std::string> keys;
  std::string value;  ///< As JSON text, whatever the file's syntax.

  bool operator==(const Setting&) const = default;
};

}  // namespace skills
