#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/model/installation.hpp"
#include "client/model/scope.hpp"
#include "support/process/environment.hpp"

/// All that is known of each agent: the rows of agents.json. A path there starts with "/", "~" or
/// "${VARIABLE:-~/default}", or else lies in the project. A row's "macos" and "windows" list pairs of a text
/// in the row and what takes its place there.
namespace skills {

/// A skills folder that an agent reads.
struct ReadFolder {
  enum class Base {
    Machine,
    WorkingFolder,
    Root,     ///< The git root.
    Parents,  ///< Each folder from the working folder up to the git root.
  };

  std::string path;
  Base base = Base::Machine;
  bool hidden = false;  ///< Folders in it whose names start with a dot load too.
  std::string unlessVariable;
  std::string unlessSetting;
};

/// A file of an agent, in each scope. An empty path means that there is none.
struct AgentFiles {
  std::string global;
  std::string project;
  /// Holds what one user has in a project. If it lies outside, it has a section for each project.
  std::string privateProject;
  Setting::Syntax globalSyntax = Setting::Syntax::PlainJson;
  Setting::Syntax projectSyntax = Setting::Syntax::PlainJson;
  bool orJsonc = false;  ///< A file of the same name plus "c" is read as well, and wins.

  /// A setting with only its file and syntax filled in. Empty where the scope has no such file.
  std::optional<Setting> locate(const Scope& scope, const Environment& environment) const;
  /// The same for `privateProject`. Its keys lead to the project's section.
  std::optional<Setting> locatePrivate(const Scope& scope, const Environment& environment) const;
};

/// How an agent's settings turn one skill off.
struct OffSwitch {
  enum class Style {
    Map,    ///< The skill's name, with the value `off`.
    List,   ///< An array of names.
    Rules,  ///< An array of `{name or path, enabled}`.
  };

  Style style = Style::Map;
  std::vector<std::string> keys;
  std::string off;
  std::string on;           ///< What overrules `off` in a later file.
  std::string manual;       ///< What keeps it to explicit calls, if anything.
  bool patterns = false;    ///< A name may hold "*".
  bool needsTrust = false;  ///< The project's file counts only in a trusted folder.
};

/// How an agent spells an MCP server.
struct McpDialect {
  enum class Variables {
    References,
    ByName,     ///< Fields that list variables to pass on.
    Inherited,  ///< None, but a local server gets the agent's own.
  };

  AgentFiles files;
  std::string hides;  ///< A project file that the agent ignores once ours exists.
  std::string key;
  std::string typeKey;
  /// The value of `typeKey` for each transport, or empty to leave it out.
  std::string stdioType;
  std::string httpType;
  std::string sseType;
  std::string environmentKey;
  std::string urlKey;
  std::string headersKey;
  Variables variables = Variables::References;
  std::string reference;  ///< With "%" for the variable's name.
  /// Further keys of a definition that were meant for this agent, and that it gets as they are.
  std::vector<std::string> ownKeys;
  bool takesDefaults = false;
  bool takesWorkingFolder = false;
  bool takesSse = true;
  bool commandAsList = false;
  bool knowsWorkspace = false;  ///< It fills in `${workspaceFolder}` and its kin itself.
};

/// Where and how an agent takes commands, subagents or rules.
struct PromptFolder {
  AgentFiles folder;
  std::string format;     ///< See `convertPrompt`.
  std::string file;       ///< With "%" for the part's name. Without an extension it is a folder.
  std::string separator;  ///< Between a plugin's name, a namespace and the part's own name.
  /// Names of the agent's own, which a file of ours would replace.
  std::vector<std::string> reserved;

  /// `folder` is then a file, in which each rule is a marked block.
  bool holdsBlocks() const { return format == "block"; }
};

/// Where an agent takes hooks. Their form is its row of `parts/hooks/dialects.json`.
struct HookFile {
  AgentFiles files;        ///< With "%" for the plugin's name.
  std::string windowsKey;  ///< Under which a handler has its line for Windows.
};

/// How an agent runs a command when a session starts.
struct StartHook {
  AgentFiles files;
  std::string format;  ///< "claude" for an entry among others, "copilot" or "opencode" for a file of ours.
  /// The JSON that shows a message, which takes the place of "%". Empty if it shows none.
  std::string answer;
  /// What that JSON also holds after a change, so that the agent loads it.
  std::string reload;
  /// Completes "the agent ...": what it makes of plugins that arrive by that hook.
  std::string effect;
};

/// How an agent cuts the list of skills that its model gets.
struct ListRule {
  /// See `ListFitter`.
  enum class Style { Whole, ByRank, Evenly, InTurn };
  struct Model {
    std::string pattern;
    std::size_t window = 0;  ///< In tokens.
    std::size_t charactersPerToken = 0;
  };

  Style style = Style::Whole;
  std::size_t size = 0;  ///< Where no model decides it.
  std::string sizeVariable;
  std::string modelVariable;
  std::string defaultModel;
  std::vector<Model> models;  ///< The first that matches counts.
  /// The skills that come with the agent and go first, with the lengths of their descriptions.
  std::vector<std::pair<std::string, std::size_t>> own;
};

struct Agent {
  /// Which of several skills with one name load.
  enum class Clash { First, All, Any };
  /// What keeps a skill to explicit calls.
  enum class Manual { Nothing, Frontmatter, Policy };

  std::string key;
  std::string name;
  /// Its skills folder in each scope. Empty where it has none.
  std::string projectFolder;
  std::string globalFolder;
  /// "VAR=~/x": the variable replaces that start of `globalFolder`. "first-existing=A,B": the first of these
  /// that exists replaces A.
  std::string globalPrefix;
  /// Alternatives joined by "|", each of conditions joined by "&". A condition is a path that exists, or
  /// "npm:NAME", a dependency in the project's package.json.
  std::string detection;

  /// The winning ones first. Empty if only the agent's destinations are known.
  std::vector<ReadFolder> reads;
  std::string foldersSetting;  ///< A key of `settings` with more folders, separated by colons.
  std::size_t depth = 1;
  bool looksInsideSkills = false;
  bool skipsLinkedFiles = false;
  bool loadsPlugins = false;      ///< A plugin in a skills folder adds its skills as "plugin:skill".
  bool namesAfterPlugin = false;  ///< It takes only a plugin's skills, but names them in that way too.
  bool namedByFolder = false;
  std::string hyphenates;  ///< Characters of a name that are listed as "-".
  bool wantsNameOfFolder = false;
  bool disabledByFrontmatter = false;
  bool honoursTriggers = false;
  Clash clash = Clash::First;
  Manual manual = Manual::Nothing;
  std::string invoke;  ///< What comes before a skill's name in a call.
  ListRule list;
  /// Zero where the agent documents none.
  std::size_t tokensPerEntry = 0;
  std::size_t advisedTokens = 0;
  std::string note;

  /// Where it keeps its conversations, and globs from there. Empty if `usage` cannot read them.
  std::string logFolder;
  std::vector<std::string> logFiles;

  AgentFiles settings;
  PromptFolder commands;
  PromptFolder subagents;
  PromptFolder rules;
  HookFile hooks;
  StartHook start;
  /// A file in which a pattern with "!" lets it read what git ignores. Empty if it reads that anyway.
  std::string ignoreFile;
  /// What stands between installing a part and using it, by the part's key in a lock. A key that starts with
  /// "project " counts only in a project.
  std::map<std::string, std::string> caveats;
  std::optional<OffSwitch> offSwitch;
  std::optional<McpDialect> mcp;

  /// How the agent lists a skill with this folder and this frontmatter name.
  std::string listedName(const std::string& folder, const std::string& skillName) const;
};

/// In the order that decides which agent holds the real copy of a global install.
const std::vector<Agent>& agentTable();
/// The key that a word stands for: "claude-code" for "claude". Any other word stays as it is.
std::string agentKeyOf(std::string_view word);
/// Null for an unknown key.
const Agent* findAgent(std::string_view key);
/// Throws a `Usage` error that suggests the nearest key.
const Agent& requireAgent(std::string_view key);
/// Sorts known keys into table order, and drops repeats.
void sortAgents(std::vector<std::string>& keys);
/// "Claude Code", "Codex".
std::vector<std::string> agentNames(const std::vector<std::string>& keys);

/// The key "eve:NAME" stands for the folder of one of Eve's subagents, and finds Eve's row.
constexpr std::string_view eveSubagentPrefix = "eve:";

/// A path of the table that does not lie in a project.
Path expandAgentPath(std::string_view path, const Environment& environment);

}  // namespace skills
