#include "client/reconcile/render.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/parts/entries.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/personal.hpp"
#include "client/reconcile/fetch/pinned.hpp"
#include "client/reconcile/plan/plan.hpp"
#include "client/reconcile/review/access.hpp"
#include "client/workspace/naming.hpp"
#include "support/collections.hpp"
#include "support/process/system.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

enum class Urgency {
  Optional,  ///< If the source cannot be read, the outputs stay as they are.
  Required,
};

bool isRenderable(const PlannedPlugin& planned) {
  return planned.after && (planned.after->isLocked() || planned.after->owner == Owner::Sync);
}

bool wantsConsent(const LockedPlugin& plugin) {
  return (plugin.wantsHooks && plugin.hooks() != nullptr) || !plugin.servers().empty();
}

Error changedSource(const Workspace& workspace, const PlannedPlugin& planned, const Part& part) {
  if (planned.edits != Edits::Keep) {
    return mismatchOf(*planned.after, part);
  }
  return {
      ExitCode::Refused, fmt::format("the source of {} has changed since it was installed", part.name),
      fmt::format("run `skills update {}{}`, then try again", shellQuote(planned.id), scopeFlag(workspace))};
}

/// The parts that have to be rendered anew. Where all are one in what they run, or lie in one folder, that is
/// all.
bool isNeeded(const Workspace& workspace, const LockedPlugin& plugin, const Part& part) {
  const LockedPlugin* known = workspace.find(plugin.id);
  const Part* before = known == nullptr ? nullptr : known->find(part.kind, part.name);
  return plugin.isIntact() || wantsConsent(plugin) || before == nullptr || before->manual != part.manual ||
         plugin.outputOf(part).agreedForm || workspace.switchesOf(plugin.id).manual.contains(keyOf(part));
}

/// A plain skill's installed version is its source, so turning it to explicit calls needs nothing else.
std::optional<PluginFiles> fromKeptSkills(Workspace& workspace, const PlannedPlugin& planned) {
  const LockedPlugin& plugin = *planned.after;
  PluginFiles files;
  for (const Part& part : plugin.parts) {
    if (!isNeeded(workspace, plugin, part)) {
      continue;
    }
    const bool isPlain =
        part.isSkill() && part.source && !part.builds && !plugin.outputOf(part).usesSharedFolder;
    auto kept = isPlain ? workspace.installer().keptFiles(*part.source) : std::nullopt;
    if (!kept) {
      return std::nullopt;
    }
    files.parts[part.key()] = {std::move(*kept), *part.source};
  }
  return planned.edits == Edits::Keep && !files.parts.empty() ? std::optional(std::move(files))
                                                              : std::nullopt;
}

void loadInto(Workspace& workspace, const PlannedPlugin& planned, Target& target) {
  const LockedPlugin& plugin = *planned.after;
  std::optional<PluginFiles> files = fromKeptSkills(workspace, planned);
  if (!files) {
    files = loadPinned(workspace.session(), workspace.scope(), plugin);
  }
  for (const Part& part : plugin.parts) {
    if (!files->parts.contains(part.key()) && isNeeded(workspace, plugin, part)) {
      throw changedSource(workspace, planned, part);
    }
  }
  target.published[plugin.id] = std::make_shared<const PluginFiles>(std::move(*files));
}

/// A note by today's renderer that today's rendering contradicts is false. A folder can differ between
/// checkouts.
bool believesNotes(Workspace& workspace, const LockedPlugin& noted) {
  if (noted.outputs.isRendered() || noted.source.kind->local) {
    return !noted.outputs.isRendered();
  }
  return noted.outputs.renderer != rendererNumber &&
         (noted.trust != Trust::Signed || workspace.session().policy().requiresSignatures().empty());
}

void renderAgain(Workspace& workspace, PlannedPlugin& planned, Urgency need, Target& target,
                 FileStore& files) {
  LockedPlugin& plugin = *planned.after;
  if (!target.published.contains(plugin.id)) {
    try {
      if (need == Urgency::Optional && target.unread.contains(plugin.id)) {
        return;
      }
      loadInto(workspace, planned, target);
    } catch (const Error& error) {
      if (need == Urgency::Required || (error.code() == ExitCode::Unverified && !plugin.source.kind->local)) {
        throw;
      }
      target.unread.emplace(plugin.id, error);
      return;
    }
  }
  const LockedPlugin noted = plugin;
  renderInTarget(workspace, plugin, target, files);
  const LockedPlugin* known = workspace.find(plugin.id);
  if (!planned.wasRead && !planned.renewsNotes && known != nullptr && rendersAlike(*known, noted) &&
      believesNotes(workspace, noted)) {
    workspace.keepNotedFiles(noted, plugin);
  }
}

/// Fetches side by side what the plugins of `needs` are rendered from.
void renderAll(Workspace& workspace, const std::map<std::string, Urgency>& needs, Target& target,
               FileStore& files) {
  std::vector<const LockedPlugin*> lacking;
  std::vector<Release> releases;
  for (const auto& need : needs) {
    if (const LockedPlugin* plugin = target.find(need.first); !target.published.contains(plugin->id)) {
      lacking.push_back(plugin);
      if (plugin->trust == Trust::Signed) {
        releases.push_back(
            {.source = plugin->source, .name = plugin->name, .pin = plugin->pin, .trust = Trust::Signed});
      }
    }
  }
  if (!lacking.empty()) {
    workspace.session().sources().expect(Demand::Extent::SomeSkills, lacking);
    workspace.session().sources().prefetch(releases);
  }
  for (const auto& need : needs) {
    target.attempt(need.first, [&] {
      renderAgain(workspace, target.changes.at(need.first), need.second, target, files);
    });
  }
}

/// Adds the forms that this user's own switches give. The lock goes on noting the team's.
void renderForUser(Workspace& workspace, LockedPlugin& plugin, Target& target, FileStore& files) {
  const std::optional<LockedPlugin> own = workspace.asChosen(plugin);
  if (!own) {
    return;
  }
  const Rendering rendering =
      render(*target.published.at(plugin.id), target.asWritten(*own), target.consentIn(workspace),
             workspace.scope(), workspace.session().environment);
  files.addAll(rendering.files);
  plugin.outputs.ownChoices = digestOfChoices(*own);
  for (auto& [key, output] : plugin.outputs.parts) {
    const PartOutput& mine = rendering.outputs.parts.at(key);
    output.agreedForm =
        mine.installedForm() == output.form(PartOutput::plain) ? std::nullopt : mine.installedForm();
    output.personalFiles = mine.personalFiles;
    output.launches = mine.launches;
  }
}

bool isAgreedByFlag(const LockedPlugin& plugin, const Agreement& agreement) {
  return (agreement.hooks && plugin.wantsHooks && plugin.hooks() != nullptr) ||
         std::ranges::any_of(plugin.servers(),
                             [&](const Part& server) { return contains(agreement.servers, server.name); });
}

}  // namespace

Rendering renderInTarget(Workspace& workspace, LockedPlugin& plugin, Target& target, FileStore& files) {
  Rendering rendering =
      render(*target.published.at(plugin.id), target.asWritten(plugin), target.consentIn(workspace),
             workspace.scope(), workspace.session().environment);
  files.addAll(rendering.files);
  plugin.outputs = rendering.outputs;
  renderForUser(workspace, plugin, target, files);
  if (AccessReading reading = readAccess(plugin, workspace.lookUpFiles(files)); reading.isComplete) {
    plugin.access = std::move(reading.access);
  }
  return rendering;
}

void renderForChoices(Workspace& workspace, const Agreement& agreement, Target& target, FileStore& files) {
  std::map<std::string, Urgency> needs;
  for (auto& [id, planned] : target.changes) {
    const LockedPlugin* known = workspace.find(id);
    if (isRenderable(planned) && !workspace.isRenderedAsChosen(*planned.after)) {
      needs[id] = Urgency::Required;
      continue;
    }
    if (!isRenderable(planned) || known == nullptr) {
      continue;
    }
    LockedPlugin& plugin = *planned.after;
    const bool installs = planned.edits != Edits::Keep || workspace.state().agreedBefore.contains(id);
    if (planned.wasRead) {
      continue;
    }
    if (!rendersAlike(*known, plugin) || (isAgreedByFlag(plugin, agreement) && !plugin.outputs.isCurrent())) {
      needs[id] = Urgency::Required;
    } else if (installs && !plugin.outputs.isRendered() &&
               (wantsConsent(plugin) || plugin.trust == Trust::Signed ||
                !lackedBlocks(plugin, workspace.scope(), workspace.session().environment).empty())) {
      needs[id] = Urgency::Optional;
    } else if (plugin.parts.size() < known->parts.size()) {
      if (AccessReading reading = readAccess(plugin, workspace.lookUpFiles(files)); reading.isComplete) {
        plugin.access = std::move(reading.access);
      }
    }
  }
  renderAll(workspace, needs, target, files);
}

void renderForConsent(Workspace& workspace, Target& target, FileStore& files) {
  std::map<std::string, Urgency> needs;
  for (const auto& [id, planned] : target.changes) {
    if (!isRenderable(planned) || !planned.after->needsConsent()) {
      continue;
    }
    const LockedPlugin& plugin = *planned.after;
    for (const Part& part : plugin.parts) {
      const auto& runnable = plugin.outputOf(part).runnable;
      const bool mayRun = runnable && (!part.isHooks() || plugin.wantsHooks) &&
                          target.consentIn(workspace).allows(runnable->content, part.isHooks());
      if (runnable && runnable->isAgreed != mayRun &&
          (planned.edits != Edits::Keep || planned.wasRead || !mayRun)) {
        needs[id] = planned.edits == Edits::Keep && !planned.wasRead ? Urgency::Optional : Urgency::Required;
      }
    }
  }
  renderAll(workspace, needs, target, files);
}

bool renderForPlan(Workspace& workspace, const Plan& plan, Target& target, FileStore& files) {
  std::map<std::string, Urgency> needs;
  for (const PlannedPlugin& planned : plan.plugins) {
    if (isRenderable(planned) && target.stale.erase(planned.id) > 0) {
      needs[planned.id] = Urgency::Required;
      continue;
    }
    if (!isRenderable(planned) || target.published.contains(planned.id)) {
      continue;
    }
    const LockedPlugin& plugin = *planned.after;
    if (findLackingPart(plugin, planned.missing, files) != nullptr) {
      needs[planned.id] = Urgency::Required;
    } else if (planned.edits != Edits::Keep && !plugin.outputs.isRendered() && arrives(planned) &&
               !target.unread.contains(planned.id)) {
      needs[planned.id] = Urgency::Optional;
    }
  }
  renderAll(workspace, needs, target, files);
  return !needs.empty();
}

bool renderForReview(Workspace& workspace, const Plan& plan, Target& target, FileStore& files) {
  std::map<std::string, Urgency> needs;
  const auto isUnagreed = [](const Trigger& trigger) {
    return trigger.standing == Trigger::Standing::Unagreed;
  };
  for (const PlannedPlugin& planned : plan.plugins) {
    const bool mayBeStale = isRenderable(planned) && !planned.wasRead && !planned.renewsNotes &&
                            (!planned.after->outputs.isCurrent() || planned.after->link);
    if (mayBeStale && std::ranges::any_of(planned.review.triggers, isUnagreed)) {
      target.changes.at(planned.id).renewsNotes = true;
      needs[planned.id] = Urgency::Optional;
    }
  }
  renderAll(workspace, needs, target, files);
  return !needs.empty();
}

const Part* findLackingPart(const LockedPlugin& plugin, const std::set<Digest>& missing,
                            const FileStore& files) {
  const auto lacks = [&](const std::optional<Digest>& digest) {
    return digest && missing.contains(*digest) && !files.find(*digest);
  };
  return missing.empty() ? nullptr : findIf(plugin.parts, [&](const Part& part) {
    const PartOutput& output = plugin.outputOf(part);
    return lacks(output.agreedForm) ||
           std::ranges::any_of(output.forms, [&](const auto& form) { return lacks(form.second); });
  });
}

}  // namespace skills
