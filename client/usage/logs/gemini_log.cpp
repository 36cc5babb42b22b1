#include <algorithm>
#include <array>
#include <set>

#include "client/agents/agent_settings.hpp"
#include "client/usage/logs/log_reader.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// A message is written again each time one of its calls gets further.
class GeminiLog : public LineLog {
 public:
  explicit GeminiLog(const Path& file) : LineLog(file) {
    Path chats = file.parent();
    while (chats.isBelowRoot() && chats.fileName() != "chats") {
      chats = chats.parent();
    }
    folder_ = trim(readFileIfExists(chats.parent() / ".project_root").value_or(""));
  }

 private:
  using Kind = Sighting::Kind;

  void read(std::string_view text) override {
    constexpr std::array markers{Marker("\"activate_skill\"", '_'), Marker("\"invoke_agent\"", '_'),
                                 Marker(" MCP Server)\"", 'M'), Marker("\"displayContent\"", 'C')};
    if (linesRead_ == 0) {
      readStart(parse(text));
    } else if (!text.starts_with("{\"$") &&
               std::ranges::any_of(markers, [&](const Marker& each) { return each.isIn(text); })) {
      readMessage(parse(text));
    }
  }

  void readStart(const Json& line) {
    isKnown_ = !stringAt(line, {"sessionId"}).empty();
    setTime(stringAt(line, {"startTime"}));
    if (isKnown_ && stringAt(line, {"kind"}) != "subagent") {
      see(Kind::Conversation, "", stringAt(line, {"sessionId"}));
    }
  }

  void readMessage(const Json& line) {
    setTime(stringAt(line, {"timestamp"}));
    for (const Json& call : memberAt(line, {"toolCalls"})) {
      // The user's call of a skill is logged only when it is done, and under an id of another form.
      if (const std::string id = stringAt(call, {"id"}); stringAt(call, {"status"}) == "success") {
        readCall(call, id.starts_with("activate_skill-") && !begun_.contains(id));
      } else {
        begun_.insert(id);
      }
    }
    for (const Json& shown : memberAt(line, {"displayContent"})) {
      // A skill that the user calls is activated first, and has been counted.
      if (std::string name = typedNameIn(stringAt(shown, {"text"})); !name.empty() && name != lastSkill_) {
        see(Kind::Command, std::move(name), stringAt(line, {"id"}), true);
      }
    }
  }

  void readCall(const Json& call, bool isByUser) {
    constexpr std::string_view ending = " MCP Server)";
    const std::string tool = stringAt(call, {"name"});
    const std::string shown = stringAt(call, {"displayName"});
    const std::string id = stringAt(call, {"id"});
    if (tool == "activate_skill") {
      lastSkill_ = stringAt(call, {"args", "name"});
      see(Kind::Skill, lastSkill_, id, isByUser);
    } else if (tool == "invoke_agent") {
      see(Kind::Subagent, stringAt(call, {"args", "agent_name"}), id);
    } else if (const std::size_t start = shown.rfind('(') + 1; shown.ends_with(ending)) {
      see(Kind::Server, shown.substr(start, shown.size() - ending.size() - start), id);
    }
  }

  std::set<std::string> begun_;
  std::string lastSkill_;
};

}  // namespace

LogContents readGeminiLog(const Path& file, std::uint64_t resumeAt) {
  return GeminiLog(file).run(resumeAt);
}

}  // namespace skills
