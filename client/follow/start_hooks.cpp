#include "client/follow/start_hooks.hpp"

#include <fmt/format.h>

#include "client/parts/hooks/launcher_entries.hpp"
#include "client/settings/editor.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"
#include "support/files/files.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr const char* lacksProgram =
    "This project's plugins need the package manager `skills`, which is not installed: install it, then run "
    "`skills follow` here.";

Json handlerOf(const Agent& agent, const std::string& words, bool isShared) {
  const std::string line = isShared
                               ? fmt::format("{} || {{ echo {}; exit 0; }}; exec skills {}", shellTestOfUs,
                                             shellQuote(answerFor(agent.key, lacksProgram)), words)
                               : lineCallingUs(words);
  Json handler{{"type", "command"}, {agent.start.format == "copilot" ? "bash" : "command", line}};
  if (!agent.hooks.windowsKey.empty()) {
    handler[agent.hooks.windowsKey] = lineCallingUs(words, agent.hooks.windowsKey);
  }
  return handler;
}

/// Through a link, and with the mode that the file had.
void storeText(const Path& file, const std::optional<std::string>& text) {
  const FileStatus before = statusOfTarget(file);
  if (text) {
    replaceFile(realPath(file), *text, Durability::Synced, before.exists() ? before.mode & 0777U : 0666U);
  } else {
    removeTree(realPath(file));
  }
}

}  // namespace

std::optional<Setting> startEntryOf(const Agent& agent, const Scope& scope, const Environment& environment) {
  std::optional<Setting> entry = agent.start.files.locate(scope, environment);
  if (!entry) {
    return entry;
  }
  const std::string words =
      fmt::format("install --auto{} --caller {}", scope.isProject() ? " --shared" : "", agent.key);
  const Json handlers = Json::array({handlerOf(agent, words, scope.isProject())});
  if (agent.start.format == "opencode") {
    entry->value = fmt::format(
        "// `skills follow` wrote this, and `skills follow --off` removes it.\n"
        "export const SkillsFollow = async ({{ $, directory }}) => {{\n"
        "  await $`skills {}`.cwd(directory).quiet().nothrow()\n  return {{}}\n}}\n",
        words);
  } else if (agent.start.format == "copilot") {
    entry->value = prettyJson({{"version", 1}, {"hooks", {{"sessionStart", handlers}}}});
  } else {
    entry->shape = Setting::Shape::Element;
    entry->keys = {"hooks", "SessionStart"};
    entry->value = compactJson({{"hooks", handlers}});
  }
  return entry;
}

bool hasStartEntry(const Setting& entry) {
  const std::optional<std::string> text = readFileIfExists(entry.file);
  return entry.keys.empty() ? text && replaceAll(*text, "\r\n", "\n") == entry.value
                            : findSetting(text, entry) == SettingPresence::Same;
}

std::string addStartEntry(const Setting& entry) {
  const std::optional<std::string> text = readFileIfExists(entry.file);
  if (!entry.keys.empty()) {
    const SettingEdit edit = putSetting(text, entry);
    storeText(entry.file, edit.text);
    return edit.note;
  }
  if (text) {
    throw Error(ExitCode::Refused, entry.file.string() + " holds something else",
                "move it away, then try again");
  }
  const bool makesFolder = !statusOf(entry.file.parent()).exists();
  storeText(entry.file, entry.value);
  return makesFolder ? "folder" : "";
}

void removeStartEntry(const Setting& entry, const std::optional<std::string>& note) {
  if (!hasStartEntry(entry)) {
    return;
  }
  storeText(entry.file, entry.keys.empty()
                            ? std::nullopt
                            : removeSetting(readFile(entry.file), entry,
                                            note.value_or(putSetting(std::nullopt, entry).note)));
  if (!note || (entry.keys.empty() && !note->empty())) {
    removeFolderIfEmpty(entry.file.parent());
  }
}

std::string answerFor(std::string_view caller, const std::string& message, bool hasChanged) {
  const Agent* agent = findIf(agentTable(), [&](const Agent& each) { return each.key == caller; });
  if (agent == nullptr || agent->start.answer.empty()) {
    return message;
  }
  Json answer = Json::parse(replaceAll(agent->start.answer, R"("%")", compactJson(message)));
  if (hasChanged && !agent->start.reload.empty()) {
    answer.update(Json::parse(agent->start.reload));
  }
  return compactJson(answer);
}

}  // namespace skills
