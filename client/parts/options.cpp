#include "client/parts/options.hpp"

#include <fmt/format.h>

#include <cctype>
#include <functional>
#include <optional>

#include "client/parts/servers/server.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"
#include "support/text/variables.hpp"

namespace skills {
namespace {

constexpr std::string_view optionPrefix = "user_config.";

std::optional<std::string> valueOf(const std::string& key, const Renderer& renderer, bool withDefaults) {
  const auto set = renderer.plugin.options.find(key);
  const PluginOption* declared = findNamed(renderer.files.options, key);
  if (declared != nullptr && set != renderer.plugin.options.end()) {
    return set->second;
  }
  return declared != nullptr && withDefaults && !declared->isSecret ? declared->byDefault : std::nullopt;
}

std::string withEachOption(std::string_view text,
                           const std::function<std::optional<std::string>(const std::string&)>& valueFor) {
  return replaceVariables(text, [&](const VariableUse& use) {
    const auto value = use.name.starts_with(optionPrefix)
                           ? valueFor(std::string(use.name.substr(optionPrefix.size())))
                           : std::nullopt;
    return value.value_or(std::string(use.text));
  });
}

bool isOneReference(const std::string& value) {
  return replaceReferences(value, [](const VariableReference& each) {
           return each.name.empty() || each.fallback ? each.text : std::string(1, '\0');
         }) == std::string(1, '\0');
}

}  // namespace

std::string optionVariable(std::string_view key) {
  std::string name = "CLAUDE_PLUGIN_OPTION_";
  for (const unsigned char letter : key) {
    name += std::isalnum(letter) != 0 ? static_cast<char>(std::toupper(letter)) : '_';
  }
  return name;
}

void settleOptions(PartReading& reading) {
  const std::vector<PluginOption>& declared = reading.files.options;
  for (const auto& [key, value] : reading.selection.options) {
    const PluginOption* option = findNamed(declared, key);
    if (value.empty()) {
      reading.draft.options.erase(key);
      continue;
    }
    if (option == nullptr) {
      const auto names = mapped(declared, &PluginOption::name);
      throw Error(
          ExitCode::Refused, printableLine(fmt::format("{} has no option `{}`", reading.plugin.id, key)),
          printableLine(names.empty() ? "it has none, so leave that out"
                                      : didYouMean(key, names) + "its options are: " + join(names, ", ")));
    }
    if (option->isSecret && !isOneReference(value)) {
      throw Error(ExitCode::Refused,
                  printableLine(fmt::format("the option {} of {} is a secret, so no file may hold it", key,
                                            reading.plugin.id)),
                  printableLine(
                      fmt::format("export it, and name the variable, as in --set '{}=${{MY_SECRET}}'", key)));
    }
    if ((option->type == "number" || option->type == "boolean") && !isOneReference(value) &&
        Json::parse(value, nullptr, false).type_name() != option->type) {
      throw Error(
          ExitCode::Refused,
          printableLine(fmt::format("the option {} of {} is a {}", key, reading.plugin.id, option->type)),
          option->type == "number" ? "give it a value such as 3" : "give it the value true or false");
    }
    reading.draft.options[key] = value;
  }
  const auto unset = filtered(declared, [&](const PluginOption& each) {
    return each.isRequired && !each.byDefault && !reading.draft.options.contains(each.name);
  });
  if (!unset.empty()) {
    addOnce(reading.notes, printableLine(fmt::format("needs a value for {}: add it with `--set KEY=VALUE`",
                                                     join(mapped(unset, &PluginOption::name), ", "))));
  }
}

McpServer::Pairs optionVariablesOf(const Renderer& renderer, bool withDefaults) {
  McpServer::Pairs variables;
  for (const PluginOption& option : renderer.files.options) {
    if (const auto value = valueOf(option.name, renderer, withDefaults)) {
      variables.emplace_back(optionVariable(option.name), *value);
    }
  }
  return variables;
}

McpServer withOptions(McpServer server, const Renderer& renderer, bool withDefaults) {
  for (std::string* text : valuesOf(server)) {
    *text = withEachOption(*text, [&](const std::string& key) {
      const auto value = valueOf(key, renderer, withDefaults);
      return value || !withDefaults ? value : "${" + optionVariable(key) + "}";
    });
  }
  return server;
}

std::string withDefaultOptions(std::string_view text, const Renderer& renderer) {
  return withEachOption(text, [&](const std::string& key) {
    const PluginOption* declared = findNamed(renderer.files.options, key);
    return declared == nullptr || declared->isSecret ? std::nullopt : declared->byDefault;
  });
}

}  // namespace skills
