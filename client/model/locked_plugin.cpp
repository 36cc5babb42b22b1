#include "client/model/locked_plugin.hpp"

#include <algorithm>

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

void carryApprovals(const LockedPlugin& recorded, LockedPlugin& locked) {
  const auto keepsItsHooks = [&](const Part& part) {
    const Part* old = recorded.find(part.kind, part.name);
    return !part.forms.contains(Part::withHooks) ||
           (old != nullptr && old->forms.contains(Part::withHooks) &&
            old->forms.at(Part::withHooks) == part.forms.at(Part::withHooks));
  };
  for (Part& part : locked.parts) {
    const Part* agreed = part.needsConsent() ? recorded.find(part.kind, part.name) : nullptr;
    // A link shows the user's own working copy, whatever that holds by now.
    part.approved =
        agreed != nullptr && agreed->approved &&
        (agreed->hasContentOf(part) || (locked.link && locked.isIntact())) &&
        (part.isServer() || (locked.wantsHooks && std::ranges::all_of(locked.parts, keepsItsHooks)));
  }
  for (Part& part : locked.parts) {
    const Part* old = part.kind == Part::Kind::Files ? recorded.files() : nullptr;
    part.agreedDigest =
        old != nullptr && old->digest == part.digest && consentOf(recorded) == consentOf(locked)
            ? old->agreedDigest
            : std::nullopt;
  }
}

std::string consentOf(const LockedPlugin& plugin) {
  std::string text;
  for (const Part& part : plugin.parts) {
    if (part.approved) {
      text += part.name + '\n' + part.definition + '\n' + join(part.agents, " ") + '\n';
    }
  }
  return text;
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
