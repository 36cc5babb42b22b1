#include "support/json/json.hpp"

#include <fmt/format.h>

#include <limits>

#include "support/collections.hpp"
#include "support/text/text.hpp"
#include "support/text/typos.hpp"

namespace skills {
namespace {

template <typename Result>
Result valueOr(const std::optional<JsonReader>& member, Result (JsonReader::*read)() const,
               Result fallback = {}) {
  return member ? ((*member).*read)() : std::move(fallback);
}

std::string placeOfMember(const std::string& place, std::string_view key) {
  return place.empty() ? std::string(key) : (place + '.').append(key);
}

}  // namespace

std::string prettyJson(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string compactJson(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

JsonReader::JsonReader(const Json& value, const JsonOrigin& origin, std::string place)
    : value_(&value), origin_(&origin), place_(std::move(place)) {}

JsonReader JsonReader::at(std::string_view key) const {
  if (auto member = find(key)) {
    return std::move(*member);
  }
  JsonReader(*value_, *origin_, placeOfMember(place_, key)).fail("is missing");
}

std::optional<JsonReader> JsonReader::find(std::string_view key) const {
  if (!value_->is_object()) {
    fail("must be an object");
  }
  for (const auto& [name, member] : value_->get_ref<const Json::object_t&>()) {
    if (name == key && !member.is_null()) {
      return JsonReader(member, *origin_, placeOfMember(place_, key));
    }
  }
  return std::nullopt;
}

std::string JsonReader::string() const {
  if (!value_->is_string()) {
    fail("must be a string");
  }
  return value_->get_ref<const std::string&>();
}

std::int64_t JsonReader::integer() const {
  if (!value_->is_number_integer()) {
    fail("must be a whole number");
  }
  if (value_->is_number_unsigned() &&
      value_->get<std::uint64_t>() > std::numeric_limits<std::int64_t>::max()) {
    fail("is too large");
  }
  return value_->get<std::int64_t>();
}

bool JsonReader::boolean() const {
  if (!value_->is_boolean()) {
    fail("must be true or false");
  }
  return value_->get<bool>();
}

std::vector<JsonReader> JsonReader::elements() const {
  if (!value_->is_array()) {
    fail("must be a list");
  }
  std::vector<JsonReader> readers;
  readers.reserve(value_->size());
  for (const Json& element : *value_) {
    readers.emplace_back(element, *origin_, fmt::format("{}[{}]", place_, readers.size()));
  }
  return readers;
}

std::vector<std::pair<std::string, JsonReader>> JsonReader::members() const {
  if (!value_->is_object()) {
    fail("must be an object");
  }
  std::vector<std::pair<std::string, JsonReader>> readers;
  readers.reserve(value_->size());
  for (const auto& [name, member] : value_->get_ref<const Json::object_t&>()) {
    // Every reader below repeats this place, so a huge key must not be part of it.
    readers.emplace_back(name, JsonReader(member, *origin_, placeOfMember(place_, shorten(name, 100))));
  }
  return readers;
}

std::string JsonReader::stringOr(std::string_view key, std::string_view fallback) const {
  return valueOr(find(key), &JsonReader::string, std::string(fallback));
}

std::int64_t JsonReader::integerOr(std::string_view key, std::int64_t fallback) const {
  return valueOr(find(key), &JsonReader::integer, fallback);
}

bool JsonReader::booleanOr(std::string_view key, bool fallback) const {
  return valueOr(find(key), &JsonReader::boolean, fallback);
}

std::vector<std::string> JsonReader::stringsAt(std::string_view key) const {
  std::vector<std::string> strings;
  for (const JsonReader& element : elementsAt(key)) {
    strings.push_back(element.string());
  }
  return strings;
}

std::vector<JsonReader> JsonReader::elementsAt(std::string_view key) const {
  return valueOr(find(key), &JsonReader::elements);
}

std::vector<std::pair<std::string, JsonReader>> JsonReader::membersAt(std::string_view key) const {
  return valueOr(find(key), &JsonReader::members);
}

void JsonReader::refuseMistypedKeys(const std::vector<std::string>& known,
                                    const std::map<std::string, std::string>& belongElsewhere) const {
  std::vector<std::string> candidates = known;
  for (const auto& [key, where] : belongElsewhere) {
    candidates.push_back(key);
  }
  for (const auto& [key, member] : members()) {
    const std::string* intended = contains(known, key) ? nullptr : intendedKey(key, candidates);
    if (intended == nullptr) {
      continue;
    }
    const std::string suggestion =
        contains(known, *intended) ? fmt::format("did you mean `{}`?", *intended)
                                   : fmt::format("`{}` belongs {}", *intended, belongElsewhere.at(*intended));
    member.fail(fmt::format("is not a known key here: {}", suggestion));
  }
}

void JsonReader::requireFormatVersion(std::int64_t supported) const {
  const JsonReader member = at("formatVersion");
  if (member.integer() > supported) {
    throw Error(
        ExitCode::Failed,
        fmt::format("{} was written by a newer version of skills (format {}; this one reads up to {})",
                    origin_->name, member.integer(), supported),
        "upgrade skills");
  }
  if (member.integer() < 1) {
    member.fail("must be 1 or more");
  }
}

void JsonReader::fail(std::string_view problem) const {
  throw Error(origin_->code,
              fmt::format("{}: {} {}", origin_->name, place_.empty() ? "the document" : printableLine(place_),
                          replaceAll(problem, "\n", " ")),
              origin_->hint);
}

}  // namespace skills
