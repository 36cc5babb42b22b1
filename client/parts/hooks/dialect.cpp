#include "client/parts/hooks/dialect.hpp"

#include <algorithm>
#include <cctype>
#include <regex>

#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {

namespace embedded {
std::string_view hookDialects();
}

namespace {

HookDialect::Words wordsAt(const JsonReader& row, std::string_view key) {
  HookDialect::Words words;
  for (const auto& [own, claudes] : row.membersAt(key)) {
    words[own] = claudes.string();
  }
  return words;
}

HookDialect readDialect(const std::string& key, const JsonReader& row) {
  HookDialect dialect{.key = key,
                      .agent = row.at("agent").string(),
                      .variables = row.at("variables").string(),
                      .patchTool = row.stringOr("patchTool"),
                      .events = wordsAt(row, "events"),
                      .fields = wordsAt(row, "fields"),
                      .handlerKeys = row.stringsAt("handlerKeys"),
                      .defaults = compactJson(row.value().value("defaults", Json::object())),
                      .version = row.integerOr("version", 0),
                      .timeoutsPerSecond = row.integerOr("timeoutsPerSecond", 1),
                      .isFlat = row.booleanOr("isFlat", false),
                      .startsInPlugin = row.booleanOr("startsInPlugin", false),
                      .failsClosed = row.booleanOr("failsClosed", false),
                      .inputAsText = row.booleanOr("inputAsText", false),
                      .namesServers = row.booleanOr("namesServers", false)};
  for (const auto& [event, words] : row.membersAt("toolEvents")) {
    dialect.toolEvents[event] = mapped(words.elements(), &JsonReader::string);
  }
  for (const auto& [name, tool] : row.membersAt("tools")) {
    dialect.tools[name] = {tool.stringOr("name", name), wordsAt(tool, "keys")};
  }
  for (const auto& [use, answer] : row.membersAt("answers")) {
    dialect.answers[use] = compactJson(answer.value());
  }
  return dialect;
}

}  // namespace

std::string HookDialect::claudesEvent(const std::string& own) const {
  return events.contains(own) ? events.at(own) : toolEvents.contains(own) ? toolEvents.at(own).front() : "";
}

std::string HookDialect::ownEvent(const std::string& claudes) const {
  const auto* found = findIf(events, [&](const auto& each) { return each.second == claudes; });
  return found == nullptr ? "" : found->first;
}

std::string HookDialect::answerTo(const std::string& claudesEvent, std::string_view kind) const {
  const auto* found = findIf(answers, [&](const auto& each) {
    const std::vector<std::string_view> words = split(each.first, ' ');
    return words.front() == kind && (words.size() == 1 || contains(words, claudesEvent));
  });
  return found == nullptr ? "" : found->second;
}

const std::vector<HookDialect>& hookDialects() {
  static const std::vector<HookDialect> dialects = [] {
    const JsonOrigin origin{"the table of hooks"};
    const Json rows = parseJson(embedded::hookDialects(), origin);
    return mapped(JsonReader(rows, origin).members(),
                  [](const auto& row) { return readDialect(row.first, row.second); });
  }();
  return dialects;
}

const HookDialect* findDialect(std::string_view key) {
  return findIf(hookDialects(), [&](const HookDialect& each) { return each.key == key; });
}

bool matchesHook(const std::string& matcher, const std::string& subject) {
  if (matcher.empty() || matcher == "*") {
    return true;
  }
  if (std::ranges::all_of(matcher, [](unsigned char each) {
        return std::isalnum(each) != 0 || contains(std::string_view("_-|, "), each);
      })) {
    const std::string names = replaceAll(matcher, ",", "|");
    return std::ranges::any_of(split(names, '|'), [&](std::string_view name) {
      return trim(name) == subject || (trim(name) == "Task" && subject == "Agent");
    });
  }
  // The library's matcher recurses for each letter of either.
  constexpr std::size_t longest = 1000;
  try {
    return matcher.size() > longest || subject.size() > longest ||
           std::regex_search(subject, std::regex(matcher));
  } catch (const std::regex_error&) {
    return true;  // A guard that runs too often is better than one that never does.
  }
}

}  // namespace skills
