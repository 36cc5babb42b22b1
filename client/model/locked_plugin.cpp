#include "client/model/locked_plugin.hpp"

#include <algorithm>

#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {

void LockedPlugin::sortParts() {
  std::ranges::stable_sort(parts, {}, [](const Part& part) {
    return std::pair(part.kind, part.isSkill() ? std::string_view(part.name) : std::string_view());
  });
}

std::span<const Part> LockedPlugin::partsOf(Part::Kind kind) const {
  return std::ranges::equal_range(parts, kind, {}, &Part::kind);
}

const Part* LockedPlugin::find(Part::Kind kind, std::string_view partName) const {
  const std::span<const Part> range = partsOf(kind);
  const auto found = kind == Part::Kind::Skill ? std::ranges::lower_bound(range, partName, {}, &Part::name)
                                               : std::ranges::find(range, partName, &Part::name);
  return found != range.end() && found->name == partName ? &*found : nullptr;
}

LockedPlugin LockedPlugin::asDependency() const {
  LockedPlugin plugin = *this;
  plugin.direct = false;
  plugin.source.range.clear();
  return plugin;
}

const PartOutput& LockedPlugin::outputOf(const Part& part) const {
  static const PartOutput none;
  const auto found = outputs.parts.find(part.key());
  return found == outputs.parts.end() ? none : found->second;
}

std::set<Digest> LockedPlugin::agreedContents() const {
  std::set<Digest> contents;
  for (const Part& part : std::span(parts).subspan(skills().size())) {
    if (const PartOutput& output = outputOf(part); output.isAgreed()) {
      contents.insert(output.runnable->content);
    }
  }
  return contents;
}

bool LockedPlugin::restsOnNotes() const {
  return !outputs.isRendered() && std::ranges::any_of(parts, [&](const Part& part) {
    return std::ranges::any_of(outputOf(part).forms,
                               [&](const auto& form) { return form.second != part.source; });
  });
}

Trust LockedPlugin::trustInFiles() const {
  if (trust != Trust::Signed || outputs.isRendered()) {
    return trust;
  }
  return source.kind->hasVersions ? Trust::Digest : source.kind->trust;
}

bool haveSameSource(const LockedPlugin& left, const Part& leftPart, const LockedPlugin& right,
                    const Part& rightPart) {
  const bool isPinned = left.pin == right.pin && left.patch == right.patch &&
                        !(left.pin.commit.empty() && left.pin.digest.empty());
  const auto hasSameOutput = [&] {
    return isPinned || leftPart.isHooks() || left.outputOf(leftPart).forms == right.outputOf(rightPart).forms;
  };
  if (!leftPart.source || !rightPart.source) {
    return hasSameOutput();
  }
  return leftPart.source == rightPart.source && (leftPart.builds == rightPart.builds || hasSameOutput());
}

bool haveSameInputs(const LockedPlugin& left, const LockedPlugin& right) {
  const auto inputsOf = [](const LockedPlugin& plugin) {
    const Source& source = plugin.source;
    return std::tie(plugin.id, plugin.name, source.kind, source.location, source.marketplace, source.range,
                    source.ref, source.subpath, plugin.nameInSource, plugin.pin, plugin.trust, plugin.owner,
                    plugin.whole, plugin.except, plugin.only, plugin.direct, plugin.fullDepth, plugin.copy,
                    plugin.link, plugin.layout, plugin.wantsHooks, plugin.widensSubagents, plugin.options,
                    plugin.agents, plugin.dependencies, plugin.patch);
  };
  return inputsOf(left) == inputsOf(right) &&
         std::ranges::equal(left.parts, right.parts, [&](Part one, const Part& other) {
           const bool fits = haveSameSource(left, one, right, other);
           one.source = other.source;
           one.builds = one.builds && other.builds ? other.builds : one.builds;
           return fits && one == other;
         });
}

bool haveSameNotes(const LockedPlugin& left, const LockedPlugin& right) {
  const auto formsOf = [](const LockedPlugin& plugin, const Part& part) {
    std::map<std::string, Digest> forms = plugin.outputOf(part).forms;
    std::erase_if(forms, [&](const auto& form) { return !isFormInUse(plugin, part, form.first); });
    return forms;
  };
  return std::ranges::equal(left.parts, right.parts, [&](const Part& one, const Part& other) {
    return formsOf(left, one) == formsOf(right, other);
  });
}

bool isFormInUse(const LockedPlugin& plugin, const Part& part, const std::string& form) {
  return form == PartOutput::plain || form == PartOutput::shared ||
         contains(part.agents.empty() ? plugin.agents : part.agents, form);
}

PluginAccess accessBeyond(const PluginAccess& access, const PluginAccess& known) {
  PluginAccess beyond;
  for (const auto& [kind, entries] : access) {
    for (const std::string& entry : entries) {
      if (!known.contains(kind) || !known.at(kind).contains(entry)) {
        beyond[kind].insert(entry);
      }
    }
  }
  return beyond;
}

std::vector<std::string> describeAccess(const PluginAccess& access, std::size_t limit) {
  std::vector<std::string> lines;
  for (const auto& [kind, entries] : access) {
    lines.push_back(printableLine(kind + ": " + foldedList({entries.begin(), entries.end()}, limit)));
  }
  return lines;
}

std::string_view describe(PluginLayout layout) {
  return layout == PluginLayout::Intact ? "plugin" : "loose";
}

std::optional<PluginLayout> parseLayout(std::string_view word) {
  for (const PluginLayout layout : {PluginLayout::Loose, PluginLayout::Intact}) {
    if (word == describe(layout)) {
      return layout;
    }
  }
  return std::nullopt;
}

std::string portablePath(const Path& path, const Path& projectRoot) {
  if (projectRoot.empty()) {
    return path.string();
  }
  const std::string relative = path.relativeTo(projectRoot).string();
  return relative == "." || relative == ".." || relative.starts_with("../") ? relative : "./" + relative;
}

std::string pluginId(const Source& source, std::string_view nameInSource, const Path& projectRoot) {
  const std::string identity =
      source.kind->local ? portablePath(source.location, projectRoot) : source.identity();
  return nameInSource.empty() ? identity : identity + "::" + std::string(nameInSource);
}

std::string pluginId(const Dependency& dependency) {
  return dependency.marketplace.empty() ? dependency.name : dependency.name + "@" + dependency.marketplace;
}

}  // namespace skills
