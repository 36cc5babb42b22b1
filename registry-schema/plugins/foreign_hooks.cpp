#include "registry-schema/plugins/foreign_hooks.hpp"

#include <cctype>

#include "registry-schema/plugins/foreign_plugins.hpp"
#include "support/json/json.hpp"

namespace skills {
namespace {

Json eventsOf(const Json& document) {
  const Json events = document.contains("hooks") ? document.at("hooks") : document;
  return events.is_object() ? events : Json::object();
}

Json withCommand(Json handler) {
  for (const auto& [own, usual] : {std::pair{"bash", "command"}, {"powershell", "commandWindows"}}) {
    if (handler.contains(own)) {
      handler[usual] = Json(handler.at(own));
      handler.erase(own);
    }
  }
  return Json::parse(withClaudesVariables(compactJson(handler)));
}

}  // namespace

std::string dialectOfHooks(const Json& document, bool inExtension) {
  std::string dialect;
  const Json events = eventsOf(document);
  for (const auto& [event, list] : events.items()) {
    if (!list.is_array() || event.empty()) {
      continue;
    }
    if (event.starts_with("Before") || event.starts_with("After") || event == "PreCompress" ||
        (inExtension && compactJson(list).find("${extensionPath}") != std::string::npos)) {
      return "gemini-cli";
    }
    for (const Json& handler : list) {
      if (std::islower(static_cast<unsigned char>(event.front())) != 0 && !handler.contains("hooks") &&
          dialect != "copilot") {
        const bool isCopilots = handler.contains("bash") || handler.contains("powershell") ||
                                handler.contains("timeoutSec") || event == "userPromptSubmitted" ||
                                event == "agentStop";
        dialect = isCopilots ? "copilot" : "cursor";
      }
    }
  }
  return dialect;
}

Json eventsInGroups(const Json& document) {
  Json grouped = Json::object();
  const Json events = eventsOf(document);
  for (const auto& [event, list] : events.items()) {
    for (const Json& entry : list.is_array() ? list : Json::array()) {
      if (!entry.is_object()) {
        continue;
      }
      Json group = Json::object();
      if (entry.contains("matcher")) {
        group["matcher"] = entry.at("matcher");
      }
      for (Json handler :
           entry.value("hooks", Json()).is_array() ? entry.at("hooks") : Json::array({entry})) {
        if (handler.is_object()) {
          handler.erase("matcher");
          group["hooks"].push_back(withCommand(handler));
        }
      }
      grouped[event].push_back(group);
    }
  }
  return grouped;
}

}  // namespace skills
