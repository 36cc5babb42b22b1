#include <fmt/format.h>

#include "client/parts/hints.hpp"
#include "client/parts/hooks/hooks.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/servers/server.hpp"
#include "client/reconcile/admit/admission.hpp"
#include "client/reconcile/admit/scripts.hpp"
#include "client/workspace/naming.hpp"
#include "client/workspace/origin.hpp"
#include "support/collections.hpp"
#include "support/http/credentials.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::string subjectOf(const LockedPlugin& plugin, const Part& server) {
  const McpServer definition =
      readDefinition(server.name, plugin.outputOf(server).runnable.value_or(Runnable()).definition);
  return fmt::format("the MCP server {} of {} ({})", server.name, plugin.id,
                     withoutCredentials(describeServer(definition)));
}

/// An entry that a commit brought, and that shows all that it runs, leaves nothing to ask.
bool isThereAsItIs(const Workspace& workspace, const LockedPlugin& plugin, const Part& server) {
  const PartOutput& output = plugin.outputOf(server);
  return output.launches.empty() && looseAgents(plugin, server.agents) == server.agents &&
         workspace.layOut(plugin, server).settings.size() + server.disabled.size() >= server.agents.size();
}

}  // namespace

bool Admission::asks(const std::string& details, const std::string& question, const User::Look& look) {
  const auto [answer, isNew] = answers_.try_emplace(details + question, false);
  if (isNew && session_.mayAsk() && !session_.dryRun) {
    if (!details.empty()) {
      session_.user.note(details);
    }
    answer->second = session_.user.confirm(question, false, look);
  }
  return answer->second;
}

bool Admission::agreesToServer(const LockedPlugin& plugin, const Part& server, const User::Look& look) {
  return asks("", "Set up " + subjectOf(plugin, server) + "?", look);
}

bool Admission::agreesToHooks(const PlannedPlugin& planned, LockedPlugin& plugin, const User::Look& look) {
  const Part& hooks = *plugin.hooks();
  const bool isOpen =
      plugin.wantsHooks || (planned.mayAskForHooks && !hookParts().agentsOf(plugin, hooks).empty());
  const bool agrees = isOpen && asks(fmt::format("{} has your agent run these by itself:\n  {}", plugin.id,
                                                 join(showRuns(plugin, hooks), "\n  ")),
                                     "Set them up?", look);
  plugin.wantsHooks = plugin.wantsHooks || agrees;
  return agrees;
}

void Admission::settlePart(Workspace& workspace, PlannedPlugin& planned, const Part& part, Target& target) {
  LockedPlugin& plugin = *planned.after;
  Consent& consent = target.consentIn(workspace);
  const bool isWanted = !part.isHooks() || plugin.wantsHooks;
  const std::optional<Runnable> runnable = plugin.outputOf(part).runnable;
  const Agreement& agreement = request_.agreement;
  const bool isNamed =
      isWanted && ((part.isHooks() ? agreement.hooks : contains(agreement.servers, part.name)) ||
                   (runnable && agreement.contents.contains(runnable->content)));
  if (const std::string file =
          part.isHooks() ? session_.policy().barsHooks() : session_.policy().barsServers();
      !file.empty()) {
    const std::string cause =
        part.isHooks()
            ? fmt::format("the hooks of {} are barred by policy: {} sets allowHooks to false", plugin.id,
                          file)
            : fmt::format("the MCP server {} of {} is barred by policy: {} sets allowServers to false",
                          part.name, plugin.id, file);
    if (isNamed) {
      throw Error(ExitCode::Refused, cause,
                  fmt::format("leave out {}, or ask whoever keeps that policy",
                              part.isHooks() ? "--hooks" : "--mcp"));
    }
    addOnce(target.warnings, cause);
    return;
  }
  const std::string command = consentCommand(plugin, part, workspace.scope()) + scopeFlag(workspace);
  if (!runnable) {
    if (const auto unread = target.unread.find(plugin.id); isWanted && unread != target.unread.end()) {
      addOnce(target.warnings, fmt::format("{} of {} is not set up, as its source cannot be read: {}",
                                           kindOf(part).label(part), plugin.id, unread->second.what()));
    }
    return;
  }
  const LockedPlugin* known = workspace.find(plugin.id);
  if (part.isHooks() && known != nullptr && coversHooks(workspace.recorded(*known), plugin)) {
    consent.contents.insert(runnable->content);
  }
  if (!isNamed && ((isWanted && consent.contents.contains(runnable->content)) ||
                   (part.isServer() && isThereAsItIs(workspace, plugin, part)))) {
    return;
  }
  // A patch, and a digest that the registry does not confirm, are only the project's word.
  const bool isTrusted = part.isHooks() && (isWanted || planned.mayAskForHooks) && !plugin.patch &&
                         session_.machinePolicy().trustsHooksOf(plugin.id) &&
                         signedReleaseOf(session_, plugin) != nullptr;
  plugin.wantsHooks = plugin.wantsHooks || isTrusted;
  const User::Look look = [&] { return showScripts(workspace, plugin, part, target); };
  if (isNamed || isTrusted ||
      (part.isHooks() ? agreesToHooks(planned, plugin, look) : agreesToServer(plugin, part, look))) {
    consent.contents.insert(runnable->content);
    target.agreedAnew.insert(plugin.id);
  } else if (part.isServer()) {
    addOnce(target.warnings, fmt::format("{} is left out until you agree to it: `skills {}`",
                                         subjectOf(plugin, part), command));
  } else if (isWanted) {
    addOnce(target.warnings,
            fmt::format("the hooks of {} are withheld until you agree to them with `skills {}`: {}",
                        plugin.id, command, join(showRuns(plugin, part), "; ")));
  }
}

void Admission::settleConsent(Workspace& workspace, Target& target) {
  for (auto& entry : target.changes) {
    PlannedPlugin& planned = entry.second;
    const bool isAbout =
        planned.wasRead || planned.edits != Edits::Keep || target.published.contains(planned.id);
    // What is off is asked about when its profile is chosen.
    const bool canWait = workspace.isUnchosen(planned.id) && planned.edits != Edits::Replace &&
                         !request_.agreement.hooks && request_.agreement.servers.empty();
    if (!planned.after || planned.after->owner == Owner::Global || !isAbout || canWait) {
      continue;
    }
    for (const Part& part : planned.after->parts) {
      if (part.needsConsent()) {
        settlePart(workspace, planned, part, target);
      }
    }
  }
}

void Admission::settleTriggers(Landing& landing, Plan& plan, Consent& consent) {
  for (PlannedPlugin& planned : plan.plugins) {
    std::erase_if(planned.review.triggers, [&](Trigger& trigger) {
      if (trigger.standing != Trigger::Standing::Unagreed) {
        return false;
      }
      const std::string file = session_.environment.display(
          trigger.file.empty() ? trigger.place : trigger.place / trigger.file.text());
      const std::string lines = withoutCredentials(join(trigger.shown, "; "));
      // A flag is about what the plugin publishes, and the plan has shown that. This is something else.
      if (!(trigger.isHook ? consent.barsHooks : consent.barsServers) &&
          asks(fmt::format("{} has your agent run what you have not agreed to:\n  {}", file, lines),
               "Keep it?")) {
        consent.contents.insert(trigger.content);
        trigger.standing = Trigger::Standing::Agreed;
        return false;
      }
      if (!trigger.canBeTakenOut || plan.undoes) {
        return false;
      }
      landing.replace(trigger.place, trigger.file, trigger.harmless);
      plan.warnings.push_back(
          fmt::format("withheld from {}, as you have not agreed to it; a backup is kept: {}", file, lines));
      return true;
    });
  }
}

}  // namespace skills
