#include "client/workspace/past_answers.hpp"

#include <fmt/format.h>

#include "client/workspace/lock/lock.hpp"

namespace skills {
namespace {

Digest slotOf(const Workspace& workspace, const LockedPlugin& plugin, Question question) {
  return Digest::of(
      fmt::format("{}\n{}\n{}", static_cast<int>(question), workspace.scope().root.string(), plugin.id));
}

std::string premiseOf(const Workspace& workspace, const LockedPlugin& plugin) {
  return Digest::of(fmt::format("{} {} {}", SKILLS_VERSION, rendererNumber,
                                pluginToProvenance(plugin, workspace.projectRoot())))
      .hex();
}

}  // namespace

std::optional<std::string> pastAnswer(const Workspace& workspace, const LockedPlugin& plugin,
                                      Question question) {
  const std::string kept = workspace.session().sources().pastAnswer(slotOf(workspace, plugin, question));
  const std::string premise = kept.empty() ? "" : premiseOf(workspace, plugin);
  return !kept.empty() && kept.starts_with(premise) ? std::optional(kept.substr(premise.size()))
                                                    : std::nullopt;
}

void keepAnswer(const Workspace& workspace, const LockedPlugin& plugin, Question question,
                std::string_view answer) {
  if (plugin.trust != Trust::Local) {
    workspace.session().sources().keepAnswer(slotOf(workspace, plugin, question),
                                             premiseOf(workspace, plugin).append(answer));
  }
}

void expectVersions(const Workspace& workspace, const std::vector<const LockedPlugin*>& plugins) {
  Sources& sources = workspace.session().sources();
  sources.expect(Demand::Extent::Versions, plugins);
  for (const LockedPlugin* plugin : plugins) {
    // A patch's file can change while the lock stays the same.
    if (plugin->source.kind->hasVersions && plugin->trust == Trust::Commit && plugin->isLocked() &&
        !plugin->patch) {
      sources.assumeNewest(
          {.source = plugin->source,
           .name = plugin->source.location,
           .pin = plugin->pin,
           .trust = plugin->trust,
           .dependencies = plugin->dependencies},
          {plugin->pin.commit, pastAnswer(workspace, *plugin, Question::SameAt).value_or("")});
    }
  }
}

}  // namespace skills
