#include "client/doctor/agent_report.hpp"

#include <fmt/format.h>

#include "client/agents/destinations.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {

void printAgentView(Terminal& terminal, const Environment& environment, const AgentView& view) {
  Table loaded{.headings = {"Skill", "In the list", "When used", "Folder", ""}, .indent = 2};
  Table passedOver{.indent = 2};
  std::vector<SeenSkill> found = view.skills;
  append(found, view.hiddenCommands);
  for (const SeenSkill& skill : found) {
    const std::string folder = environment.display(skill.path);
    if (skill.loads()) {
      loaded.rows.push_back({styled(Style::Strong, skill.name), std::to_string(skill.listTokens),
                             std::to_string(skill.bodyTokens), folder, styled(Style::Faint, skill.reason)});
    } else {
      const Style style = skill.status == SeenSkill::Status::Unloadable ? Style::Bad : Style::Warning;
      passedOver.rows.push_back({folder, styled(style, describe(skill.status)), skill.reason});
    }
  }
  const std::string_view agent = requireAgent(view.agent).name;
  if (loaded.rows.empty()) {
    terminal.print(fmt::format("{} loads no skills here.", agent));
  } else {
    terminal.print(
        styled(Style::Strong, fmt::format("{} loads {}", agent, countOf(loaded.rows.size(), "skill"))) +
        fmt::format(", for about {} in every session.", countOf(view.listTokens, "token")));
    terminal.print(loaded);
  }
  if (!passedOver.rows.empty()) {
    terminal.print();
    terminal.print(styled(Style::Strong, "Found, but not loaded"));
    terminal.print(passedOver);
  }
  if (view.overBudget) {
    terminal.warn(*view.overBudget);
  }
  for (const std::string& note : view.notes) {
    terminal.note(note);
  }
}

}  // namespace skills
