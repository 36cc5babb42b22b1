#include <fmt/format.h>

#include "client/parts/part_kind.hpp"
#include "client/parts/server.hpp"
#include "client/reconcile/stages.hpp"
#include "client/workspace/queries.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {

void Admission::settleConsent(const Workspace& workspace, Target& target) {
  std::vector<std::string> known;
  for (auto& entry : target.changes) {
    PlannedPlugin& planned = entry.second;
    const bool catchesUp =
        planned.edits != Edits::Keep && !request_.frozen && workspace.state().behind.contains(planned.id);
    if (!planned.after || !(request_.settlesConsent || planned.wasRead || catchesUp)) {
      continue;
    }
    LockedPlugin& plugin = *planned.after;
    // The record, and not the lock, says what this user has seen.
    const LockedPlugin* locked = workspace.find(plugin.id);
    const LockedPlugin recorded = locked == nullptr ? LockedPlugin() : workspace.recorded(*locked);
    carryApprovals(recorded, plugin);
    for (Part& part : plugin.parts) {
      const Part* before = part.needsConsent() ? recorded.find(part.kind, part.name) : nullptr;
      const bool wasApproved = before != nullptr && before->approved;
      if (part.isServer()) {
        known.push_back(part.name);
        // Updating a loose plugin is a yes to the new definitions of its approved servers, which the plan
        // shows.
        const bool isUpdated =
            planned.wasRead && !request_.settlesConsent && !plugin.isIntact() && !plugin.patch;
        part.approved =
            part.approved || (isUpdated && wasApproved) || agreesTo(workspace, plugin, part, target);
      } else if (part.isHooks()) {
        part.approved = agreesToHooks(workspace, planned, plugin, target);
      }
      part.lapsed = wasApproved && !part.approved;
    }
    const bool awaitsConsent = std::ranges::any_of(
        plugin.parts, [](const Part& part) { return part.needsConsent() && !part.approved; });
    if (plugin.link && plugin.isIntact() && awaitsConsent &&
        workspace.state().unrecorded.contains(plugin.id)) {
      throw Error(ExitCode::Refused,
                  fmt::format("a link to {} cannot withhold its hooks and servers", plugin.id),
                  "agree to them with `--hooks` and `--mcp SERVER`, or take \"link\" out of skills.json");
    }
  }
  for (const std::string& name : request_.agreedServers) {
    if (!contains(known, name) && request_.settlesConsent) {
      throw Error(ExitCode::Refused, "there is no MCP server named " + name + " to agree to",
                  didYouMean(name, known) + "`skills add SOURCE --mcp NAME` adds one");
    }
  }
}

bool Admission::asks(const std::string& details, const std::string& question) {
  const auto [answer, isNew] = answers_.try_emplace(details + question, false);
  if (isNew && session_.mayAsk() && !session_.dryRun) {
    if (!details.empty()) {
      session_.user.note(details);
    }
    answer->second = session_.user.confirm(question, false);
  }
  return answer->second;
}

bool Admission::agreesTo(const Workspace& workspace, const LockedPlugin& plugin, const Part& server,
                         Target& target) {
  if (contains(request_.agreedServers, server.name)) {
    return true;
  }
  Part approved = server;
  approved.approved = true;
  if (!server.digest && looseAgents(plugin, server.agents) == server.agents &&
      std::ranges::all_of(workspace.layOut(plugin, approved).settings,
                          [&](const Setting& setting) { return workspace.holds(setting); })) {
    return false;  // It is there already, so there is nothing to ask.
  }
  const std::string subject =
      fmt::format("the MCP server {} of {} ({})", server.name, plugin.id, describeServer(server));
  if (asks("", "Set up " + subject + "?")) {
    return true;
  }
  target.warnings.push_back(fmt::format(
      "{} is left out until you agree to it: `skills {}{}`", subject,
      consentCommand(plugin, workspace.scope(), "--mcp " + shellQuote(server.name)), scopeFlag(workspace)));
  return false;
}

bool Admission::agreesToHooks(const Workspace& workspace, const PlannedPlugin& planned, LockedPlugin& plugin,
                              Target& target) {
  const Part& hooks = *plugin.hooks();
  if (const std::string file = session_.policy().barsHooks(); !file.empty()) {
    const std::string cause =
        fmt::format("the hooks of {} are barred by policy: {} sets allowHooks to false", plugin.id, file);
    if (plugin.wantsHooks && (request_.agreesToHooks || (plugin.link && plugin.isIntact()))) {
      throw Error(ExitCode::Refused, cause, "leave out --hooks and --link, or ask whoever keeps that policy");
    }
    target.warnings.push_back(cause);
    return false;
  }
  if (hooks.approved || (plugin.wantsHooks && request_.agreesToHooks)) {
    return true;
  }
  const bool isOpen =
      plugin.wantsHooks || (planned.mayAskForHooks && !hookParts().agentsOf(plugin, hooks).empty());
  const std::vector<std::string> commands = describeHooks(hooks.definition);
  if (isOpen &&
      asks(fmt::format("{} has your agent run these by itself:\n  {}", plugin.id, join(commands, "\n  ")),
           "Set them up?")) {
    plugin.wantsHooks = true;
    return true;
  }
  if (plugin.wantsHooks) {
    target.warnings.push_back(fmt::format(
        "the hooks of {} are withheld until you agree to them with `skills {}{}`: {}", plugin.id,
        consentCommand(plugin, workspace.scope(), "--hooks"), scopeFlag(workspace), join(commands, "; ")));
  }
  return false;
}

}  // namespace skills
