#pragma once

#include <nlohmann/json.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/error.hpp"
#include "support/json/json_fwd.hpp"

namespace skills {

/// Names a document in errors, and says how a fault in it ends the command.
struct JsonOrigin {
  std::string name;
  ExitCode code = ExitCode::Failed;
  std::string hint = "correct the file, then try again";
};

/// Strict JSON, for what programs write. Refuses repeated keys and deep nesting; errors give line and column.
Json parseJson(std::string_view text, const JsonOrigin& origin);
/// For what people write: also takes what a byte order mark declares, and names the usual slips (a comment, a
/// trailing comma, curly quotes, merge markers, an empty file).
Json parseEditedJson(std::string_view bytes, const JsonOrigin& origin);

/// Two-space indent and a final line break. Invalid UTF-8 is replaced.
std::string prettyJson(const Json& value);
std::string compactJson(const Json& value);

/// Typed access to a document from outside. A wrong or missing value throws an error with its place, such as
/// "skills.lock: plugins.pdf.version must be a string". The document and its origin must outlive the reader.
class JsonReader {
 public:
  JsonReader(const Json& value, const JsonOrigin& origin, std::string place = {});

  const Json& value() const { return *value_; }
  /// Reads another value as if it stood in this one's place.
  JsonReader withValue(const Json& value) const { return {value, *origin_, place_}; }
  JsonReader at(std::string_view key) const;
  /// A null member counts as absent.
  std::optional<JsonReader> find(std::string_view key) const;

  std::string string() const;
  std::int64_t integer() const;
  bool boolean() const;
  std::vector<JsonReader> elements() const;
  std::vector<std::pair<std::string, JsonReader>> members() const;

  /// These give an empty result, or `fallback`, for an absent member.
  std::string stringOr(std::string_view key, std::string_view fallback = {}) const;
  std::int64_t integerOr(std::string_view key, std::int64_t fallback) const;
  bool booleanOr(std::string_view key, bool fallback) const;
  std::vector<std::string> stringsAt(std::string_view key) const;
  std::vector<JsonReader> elementsAt(std::string_view key) const;
  std::vector<std::pair<std::string, JsonReader>> membersAt(std::string_view key) const;

  /// Fails for a member whose key looks like a slip for one in `known`, or is like a key of
  /// `belongElsewhere`, whose value says where it belongs: `under "policy"`. Other unknown keys pass.
  void refuseMistypedKeys(const std::vector<std::string>& known,
                          const std::map<std::string, std::string>& belongElsewhere = {}) const;
  /// Checks the member "formatVersion", and refuses a document newer than `supported` with `Failed`.
  void requireFormatVersion(std::int64_t supported) const;
  /// Throws "`origin`: `place` `problem`".
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  const Json* value_;
  const JsonOrigin* origin_;
  std::string place_;
};

}  // namespace skills
