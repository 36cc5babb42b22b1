#pragma once

#include "support/time.hpp"
#include "tests/end-to-end/checkout/checkout_fixture.hpp"

namespace skills::test {

/// Writes logs as Claude Code does, and reads the reports.
class ContextTest : public CheckoutTest {
 protected:
  /// `count` skills, each of whose entries takes 214 characters of Claude Code's list.
  std::string manySkills(const std::string& prefix, int count) const {
    Files files{{".claude-plugin/plugin.json", compactJson({{"name", prefix}})}};
    for (int number = 0; number < count; ++number) {
      const std::string name = fmt::format("{}-{:03}", prefix, number);
      files[fmt::format("skills/{}/SKILL.md", name)] = fmt::format(
          "---\nname: {}\ndescription: {}\n---\nBody.\n", name, std::string(205 - prefix.size(), 'x'));
    }
    return pushed(prefix, files);
  }

  /// Leaves Claude Code's list room for about so many characters of the user's skills.
  void limitList(int characters) {
    environment.variables["SLASH_COMMAND_TOOL_CHAR_BUDGET"] = std::to_string(characters + 6314);
  }

  std::string logLine(const std::string& type, Json content) {
    return compactJson({{"type", type},
                        {"message", {{"role", type}, {"content", std::move(content)}}},
                        {"uuid", std::to_string(++serial)},
                        {"timestamp", formatTime(logTime)},
                        {"cwd", logFolder.string()}}) +
           "\n";
  }

  std::string callLine(const std::string& id, const std::string& tool, Json input) {
    return logLine(
        "assistant",
        Json::array({{{"type", "tool_use"}, {"id", id}, {"name", tool}, {"input", std::move(input)}}}));
  }

  std::string resultLine(const std::string& id, const std::string& text = "done") {
    return logLine("user", Json::array({{{"type", "tool_result"}, {"tool_use_id", id}, {"content", text}}}));
  }

  std::string modelUses(const std::string& skill) {
    const std::string id = fmt::format("call-{}-", ++serial);
    return callLine(id, "Skill", {{"skill", skill}}) + resultLine(id);
  }

  std::string userUses(const std::string& skill) {
    return logLine(
        "user",
        fmt::format("<command-message>{0}</command-message>\n<command-name>/{0}</command-name>", skill));
  }

  /// A conversation in which the model is shown `list`. Returns its log.
  Path converse(const std::string& list, const std::string& lines = "") {
    Path file = home / ".claude/projects/slug" / fmt::format("{}.jsonl", ++serial);
    const Json shown = {{"attachment", {{"type", "skill_listing"}, {"content", list}}},
                        {"type", "attachment"},
                        {"timestamp", formatTime(logTime)},
                        {"cwd", logFolder.string()}};
    replaceFile(file, logLine("user", "a private prompt") + compactJson(shown) + "\n" + lines);
    return file;
  }

  /// By name, one field of each row, as text.
  std::map<std::string, std::string> column(const std::string& line, const char* field) const {
    const Outcome outcome = runLine(line + " --json");
    EXPECT_THAT(outcome, Succeeds());
    std::map<std::string, std::string> values;
    for (const Json& row : outcome.json()) {
      values[row.at("name")] =
          row.at(field).is_string() ? row.at(field).get<std::string>() : compactJson(row.at(field));
    }
    return values;
  }

  /// The skills of which the agent's model gets that much.
  std::string listedAs(const std::string& listing, const std::string& agent = "claude-code") const {
    std::vector<std::string> names;
    for (const auto& [name, value] : column("list -a " + agent, "listing")) {
      append(names, value == listing ? Words{name} : Words{});
    }
    return join(names, " ");
  }

  void trustProject() const {
    replaceFile(home / ".claude.json",
                prettyJson({{"projects", {{project.string(), {{"hasTrustDialogAccepted", true}}}}}}));
  }

  int serial = 0;
  Time logTime = currentTime() + std::chrono::minutes(5);
  Path logFolder = project;
};

}  // namespace skills::test
