#include "index/tuf/canonical_json.hpp"

#include <algorithm>
#include <vector>

#include "index/tuf/errors.hpp"
#include "support/json/json.hpp"

namespace skills::tuf {
namespace {

void writeValue(const Json& value, std::string& out);

void writeString(const std::string& text, std::string& out) {
  out += '"';
  for (const char character : text) {
    if (character == '"' || character == '\\') {
      out += '\\';
    }
    out += character;
  }
  out += '"';
}

void writeObject(const Json::object_t& object, std::string& out) {
  std::vector<const Json::object_t::value_type*> members;
  members.reserve(object.size());
  for (const auto& member : object) {
    members.push_back(&member);
  }
  // The byte order of UTF-8 is the order of its code points.
  const auto byKey = [](const auto* left, const auto* right) { return left->first < right->first; };
  if (!std::is_sorted(members.begin(), members.end(), byKey)) {
    std::sort(members.begin(), members.end(), byKey);
  }
  out += '{';
  for (const auto* member : members) {
    if (member != members.front()) {
      out += ',';
    }
    writeString(member->first, out);
    out += ':';
    writeValue(member->second, out);
  }
  out += '}';
}

void writeArray(const Json::array_t& array, std::string& out) {
  out += '[';
  for (const Json& element : array) {
    if (&element != &array.front()) {
      out += ',';
    }
    writeValue(element, out);
  }
  out += ']';
}

void writeValue(const Json& value, std::string& out) {
  if (value.is_object()) {
    writeObject(value.get_ref<const Json::object_t&>(), out);
  } else if (value.is_array()) {
    writeArray(value.get_ref<const Json::array_t&>(), out);
  } else if (value.is_string()) {
    writeString(value.get_ref<const std::string&>(), out);
  } else if (value.is_number_unsigned()) {
    out += std::to_string(value.get<std::uint64_t>());
  } else if (value.is_number_integer()) {
    out += std::to_string(value.get<std::int64_t>());
  } else if (value.is_number_float()) {
    throw unverified("signed metadata holds a number that is not whole");
  } else {
    out += value.dump();
  }
}

}  // namespace

std::string canonicalJson(const Json& value) {
  std::string out;
  writeValue(value, out);
  return out;
}

}  // namespace skills::tuf
