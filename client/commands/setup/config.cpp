#include "client/sources/config.hpp"

#include <fmt/format.h>

#include <array>

#include "client/agents/agent_table.hpp"
#include "client/commands/command.hpp"
#include "client/present/setup.hpp"
#include "client/present/user_session.hpp"
#include "client/reconcile/target.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

using ConfigWords = std::vector<std::string>;

struct ConfigKey {
  const char* name;
  const char* meaning;
  ConfigValue (*value)(const Config&);
  void (*set)(Config&, const ConfigWords&);
  void (*reset)(Config&);
};

void setAgents(Config& config, const ConfigWords& words) {
  config.defaultAgents.clear();
  const std::string list = join(words, ",");
  for (const std::string_view key : split(list, ',')) {
    if (!trim(key).empty()) {
      requireAgent(agentKeyOf(trim(key)));
      addOnce(config.defaultAgents, agentKeyOf(trim(key)));
    }
  }
}

void setPublicDirectory(Config& config, const ConfigWords& words) {
  const std::string word = lowerAscii(join(words, " "));
  config.publicDirectory = word == "true" || word == "on" || word == "yes";
  if (!config.publicDirectory && word != "false" && word != "off" && word != "no") {
    throw Error(ExitCode::Usage, fmt::format("`{}` is not a value for publicDirectory", word),
                "give true or false");
  }
}

void setCacheSize(Config& config, const ConfigWords& words) {
  const auto size = parseByteSize(join(words, " "));
  if (!size) {
    throw Error(ExitCode::Usage, fmt::format("`{}` is not a size", join(words, " ")),
                "give a whole number and a unit, such as 500MB or 2GB");
  }
  config.cacheBytes = *size;
}

constexpr std::array<ConfigKey, 3> configKeys{{
    {"defaultRuntimes", "The agents to install for when -a is not given",
     [](const Config& config) { return ConfigValue(config.defaultAgents); }, setAgents,
     [](Config& config) { config.defaultAgents.clear(); }},
    {"publicDirectory", "Whether `find` asks the public directory",
     [](const Config& config) { return ConfigValue(config.publicDirectory); }, setPublicDirectory,
     [](Config& config) { config.publicDirectory = Config().publicDirectory; }},
    {"cacheSize", "Past this size the cache prunes itself",
     [](const Config& config) { return ConfigValue(config.cacheBytes); }, setCacheSize,
     [](Config& config) { config.cacheBytes = Config().cacheBytes; }},
}};

const ConfigKey& configKeyOf(const Arguments& arguments) {
  // The parser has held the name to the choices.
  return *findIf(configKeys, [&](const ConfigKey& key) { return key.name == arguments.required("KEY"); });
}

ExitCode runConfigList(UserSession& session, const Arguments& /*arguments*/) {
  const Config config = loadConfig(session.environment);
  const auto rows = mapped(configKeys, [&](const ConfigKey& key) {
    return ConfigRow{key.name, key.meaning, key.value(config)};
  });
  presentConfig(session.terminal, session.environment, rows, session.policy().stated());
  return ExitCode::Success;
}

ExitCode runConfigGet(UserSession& session, const Arguments& arguments) {
  presentConfigValue(session.terminal, configKeyOf(arguments).value(loadConfig(session.environment)));
  return ExitCode::Success;
}

ExitCode runConfigChange(UserSession& session, const Arguments& arguments) {
  const ConfigKey& key = configKeyOf(arguments);
  const auto change = [&](Config& config) {
    if (arguments.has("VALUE")) {
      key.set(config, arguments.values("VALUE"));
    } else {
      key.reset(config);
    }
  };
  Config changed = loadConfig(session.environment, key.name);
  change(changed);
  if (!session.dryRun) {
    updateConfig(session.environment, change, key.name);
    try {
      loadConfig(session.environment);
    } catch (const Error& anotherTypo) {
      session.terminal.warn(anotherTypo.what());
    }
  }
  presentConfigChange(session.terminal, key.name, key.value(changed), session.dryRun);
  return ExitCode::Success;
}

}  // namespace

Command configCommand() {
  const ConfigWords names = mapped(configKeys, [](const ConfigKey& each) { return std::string(each.name); });
  const PositionalSpec key{.name = "KEY", .help = "One of " + join(names, ", "), .choices = names};
  return {
      .name = "config",
      .summary = "Show or change your settings",
      .description =
          "With no verb, shows every setting, each rule of policy with its file, and where things are kept. "
          "Marketplaces are in "
          "the same file, and `skills marketplace` changes them.",
      .options = {jsonOption()},
      .examples = {{"skills config", "Show the settings"}},
      .run = runConfigList,
      .subcommands = {
          {.name = "list",
           .aliases = {"ls"},
           .summary = "Show every setting, and where things are kept",
           .options = {jsonOption()},
           .examples = {{"skills config list --json", "Get the settings and folders for a script"}},
           .run = runConfigList},
          {.name = "get",
           .summary = "Print one setting",
           .positionals = {key},
           .options = {jsonOption()},
           .examples = {{"skills config get cacheSize", "See how large the cache may grow"}},
           .run = runConfigGet},
          {.name = "set",
           .summary = "Change one setting",
           .positionals =
               {key, {.name = "VALUE", .count = PositionalSpec::Count::AtLeastOne, .help = "The new value"}},
           .options = {dryRunOption()},
           .examples = {{"skills config set defaultRuntimes claude-code codex",
                         "Always install for these two"},
                        {"skills config set publicDirectory false", "Keep `find` on this machine"}},
           .run = runConfigChange},
          {.name = "unset",
           .summary = "Put one setting back to its default",
           .positionals = {key},
           .options = {dryRunOption()},
           .examples = {{"skills config unset defaultRuntimes", "Detect the agents again"}},
           .run = runConfigChange},
      }};
}

}  // namespace skills
