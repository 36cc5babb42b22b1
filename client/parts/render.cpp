#include "client/parts/render.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "client/installer/merge/merge.hpp"
#include "client/parts/folder/files.hpp"
#include "client/parts/folder/shown_parts.hpp"
#include "client/parts/hooks/hooks.hpp"
#include "client/parts/part_kind.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

bool gainsAgents(const std::vector<std::string>& had, const std::vector<std::string>& has) {
  return std::ranges::any_of(has, [&](const std::string& agent) { return !contains(had, agent); });
}

void noteLineEndings(Rendering& rendering, const Outputs& earlier) {
  for (const auto& part : rendering.outputs.parts) {
    for (const auto& [form, digest] : part.second.forms) {
      const auto files = rendering.files.find(digest);
      const Digest plain = files                                ? digestWithLineEndings(*files, "\n")
                           : earlier.lfDigests.contains(digest) ? earlier.lfDigests.at(digest)
                                                                : digest;
      if (plain != digest) {
        rendering.outputs.lfDigests[digest] = plain;
      }
    }
  }
}

}  // namespace

bool Renderer::hasPlace(const AgentFiles& place) const {
  return scope.isProject() ? !place.project.empty() : scope.isGlobal() && !place.global.empty();
}

std::string Renderer::sharedFolder() const {
  return hasOneFolder ? projectSiteOf(files.name) : sharedFolderOf(files.name);
}

Rendering render(const PluginFiles& files, const LockedPlugin& plugin, const Consent& consent,
                 const Scope& scope, const Environment& environment) {
  Renderer renderer{files, plugin, consent, scope, environment};
  if (plugin.hooks() != nullptr) {
    LockedPlugin asLoaded = plugin;
    for (Part& part : asLoaded.parts) {
      if (files.parts.contains(part.key())) {
        part.source = renderer.publishedOf(part).source;
      }
    }
    renderer.hooksContent = hooksContentOf(asLoaded, scope);
    renderer.runsHooks = plugin.wantsHooks && consent.allows(renderer.hooksContent, true);
  }
  renderer.hasOneFolder = mayShareOneFolder(files, plugin, scope);
  Outputs& outputs = renderer.result.outputs;
  outputs.origin = Outputs::Origin::Rendered;
  for (const Part& part : plugin.parts) {
    if (files.parts.contains(part.key())) {
      renderer.store(renderer.publishedOf(part).files);
      kindOf(part).render(renderer, part);
    } else {
      renderer.outputOf(part) = plugin.outputOf(part);
      outputs.renderer = std::min(outputs.renderer, plugin.outputs.renderer);
      outputs.origin = plugin.outputs.isRendered() ? outputs.origin : Outputs::Origin::PartlyNoted;
    }
  }
  for (const auto& [key, agents] : renderer.unusedKeys) {
    renderer.result.unused.push_back(printableLine(
        fmt::format("`{}` of {}, in {}", key.second, key.first, join(agentNames(agents), ", "))));
  }
  if (scope.isProject()) {
    noteLineEndings(renderer.result, plugin.outputs);
  }
  return std::move(renderer.result);
}

bool rendersAlike(const LockedPlugin& rendered, const LockedPlugin& wanted) {
  const auto isAlike = [&](const Part& part) {
    const Part* old = rendered.find(part.kind, part.name);
    if (old == nullptr || !haveSameSource(rendered, *old, wanted, part) || old->manual != part.manual ||
        old->renamed != part.renamed) {
      return false;
    }
    if (part.isSkill() && !part.builds) {
      return true;  // It suits any agent.
    }
    // Earlier releases recorded no entry for an agent that had the part switched off.
    const bool lacksEntries = part.needsConsent() && rendered.outputs.renderer < firstLauncherRenderer &&
                              gainsAgents(part.disabled, old->disabled);
    return !lacksEntries && !gainsAgents(old->agents, part.agents) &&
           !gainsAgents(rendered.agents, wanted.agents);
  };
  const auto choicesOf = [](const LockedPlugin& plugin) {
    return std::tuple(plugin.pin, plugin.patch, plugin.isIntact(), plugin.link, plugin.wantsHooks,
                      plugin.widensSubagents, plugin.options, shownChoicesOf(plugin));
  };
  // A skill that is not named as its folder may have been in a command's way.
  const auto freesAName = [&](const Part& skill) {
    return skill.name != skill.path.fileName() && wanted.findSkill(skill.name) == nullptr &&
           std::ranges::any_of(wanted.partsOf(Part::Kind::Command), [&](const Part& command) {
             return (skill.name + ".md").ends_with(replaceAll(command.name, "/", "-"));
           });
  };
  // What other agents share of an intact plugin depends on who they are, and on who has the folder.
  const bool sharesOtherFiles = wanted.isIntact() && rendered.agents != wanted.agents &&
                                !looseAgents(wanted, wanted.agents).empty() &&
                                (isShared(rendered) || !wanted.servers().empty());
  return !sharesOtherFiles && choicesOf(rendered) == choicesOf(wanted) &&
         std::ranges::all_of(wanted.parts, isAlike) && std::ranges::none_of(rendered.skills(), freesAName);
}

}  // namespace skills
