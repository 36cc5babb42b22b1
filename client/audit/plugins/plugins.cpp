#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "client/audit/plugins/plugin_subject.hpp"
#include "registry-schema/discovery/skill_places.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace audit {
namespace {

/// Readers warn of what they pass over. For its author, that is an error.
class LossReporter : public Reporter {
 public:
  LossReporter(const PluginSubject& subject, const char* id) : subject_(subject), id_(id) {}

  void warn(std::string_view message) override {
    if (!contains(said, message)) {
      subject_.report(id_, FindingLevel::Error, said.emplace_back(message));
    }
  }

  std::vector<std::string> said;

 private:
  const PluginSubject& subject_;
  const char* id_;
};

void checkByAdding(const PluginSubject& subject) {
  LossReporter losses(subject, "H2");
  for (const McpServer& server : readPluginComponents(subject.tree, subject.plugin, losses).mcpServers) {
    if (!server.problem.empty()) {
      // A bundle is sound, but only for its own host.
      const bool isBundle = server.problem.find("MCP bundle") != std::string::npos;
      subject.report("H2", isBundle ? FindingLevel::Warning : FindingLevel::Error,
                     fmt::format("the MCP server {} cannot be installed: {}", server.name, server.problem));
    }
  }
  PluginTrial trial = subject.options.tryPlugin(subject.tree, subject.plugin);
  if (!trial.refusal.empty()) {
    subject.report("H1", FindingLevel::Error, "`add` refuses it: " + trial.refusal);
  }
  append(trial.warnings, subject.plugin.manifest.warnings);
  for (const std::string& warning : trial.warnings) {
    if (!contains(losses.said, warning)) {
      subject.report("H2", FindingLevel::Warning, losses.said.emplace_back(warning));
    }
  }
  if (const auto& needed = subject.plugin.manifest.dependencies; !needed.empty()) {
    subject.report("H1", FindingLevel::Skip,
                   "its dependencies were not looked up: " + join(mapped(needed, &Dependency::name), ", "));
  }
  subject.audit.shares = std::move(trial.shares);
}

void checkPlugin(const PluginSubject& subject, const std::vector<RelativePath>& skills) {
  for (const auto check : {checkByAdding, checkForClaude, checkForGemini, checkVersion, checkPluginGate}) {
    check(subject);
  }
  append(subject.audit.findings, scanPluginParts(subject.tree, subject.plugin, subject.audit.skill, skills));
}

void noteRemoteEntries(const PluginSubject& subject) {
  try {
    const auto remote = filtered(
        readMarketplace(subject.tree, {}).value_or(MarketplaceManifest()).entries,
        [](const MarketplaceEntry& entry) { return entry.location.kind != PluginLocation::Kind::Local; });
    if (!remote.empty()) {
      const auto names = mapped(remote, [](const MarketplaceEntry& entry) { return entry.manifest.name; });
      subject.report("H1", FindingLevel::Skip,
                     "the plugins that lie elsewhere were not fetched: " + foldedList(names, 5));
    }
  } catch (const Error&) {
    // Looking for the plugins has reported it.
  }
}

/// A marketplace may keep a plugin.json at its top only to describe itself.
bool hasParts(SourceTree& tree, const Plugin& plugin) {
  Reporter quiet;
  return !pluginSkillFolders(tree, plugin).folders.empty() ||
         !describe(readPluginComponents(tree, plugin, quiet)).empty();
}

/// What `--plugin` chooses from, and the plugin that `add` takes without that option.
std::vector<Plugin> pluginsOffered(const PluginSubject& source) {
  LossReporter faults(source, "H1");
  std::vector<Plugin> plugins = findPlugins(source.tree, {}, faults);
  try {
    const bool hasOwn = std::ranges::any_of(plugins, [](const Plugin& each) { return each.root.empty(); });
    if (auto own = hasOwn ? std::nullopt : readPlugin(source.tree, {}); own && hasParts(source.tree, *own)) {
      plugins.push_back(std::move(*own));
    }
  } catch (const Error& error) {
    if (std::ranges::none_of(faults.said, [&](const auto& said) { return said.ends_with(error.what()); })) {
      faults.warn(error.what());
    }
  }
  // An entry of the marketplace and the search after it can trip over the same file.
  std::vector<Finding>& findings = source.audit.findings;
  for (std::size_t index = findings.size(); index-- > 1;) {
    const auto isSame = [&](const Finding& earlier) {
      return earlier.line != 0 && earlier.line == findings[index].line &&
             earlier.file == findings[index].file;
    };
    if (std::ranges::any_of(std::span(findings).first(index), isSame)) {
      findings.erase(findings.begin() + static_cast<std::ptrdiff_t>(index));
    }
  }
  return plugins;
}

}  // namespace

std::vector<SkillAudit> auditPlugins(SourceTree& tree, const Path& root,
                                     const std::vector<RelativePath>& skills, const AuditOptions& options,
                                     const Environment& environment) {
  // A manifest among a skill's own files is its material, such as a template.
  if (findSkillFile(tree, {}) != nullptr && !findFirstFile(tree, {}, pluginManifestPlaces()) &&
      !findFirstFile(tree, {}, marketplaceManifestPlaces())) {
    return {};
  }
  SkillAudit whole{printableLine(root.fileName()), root, {}, true};
  const Plugin top;
  const PluginSubject source{tree, top, options, environment, whole};
  std::vector<SkillAudit> audits;
  for (const Plugin& plugin : pluginsOffered(source)) {
    audits.push_back({printableLine(plugin.manifest.name),
                      plugin.root.empty() ? root : root / plugin.root.text(),
                      {},
                      true});
    checkPlugin({tree, plugin, options, environment, audits.back()}, skills);
  }
  checkMarketplaceForClaude(source);
  noteRemoteEntries(source);
  if (SkillAudit* own = findIf(audits, [&](const SkillAudit& each) { return each.folder == root; })) {
    for (Finding& finding : whole.findings) {
      finding.skill = own->skill;
    }
    append(own->findings, whole.findings);
    return audits;
  }
  checkForGemini(source);
  checkPluginGate(source);
  if (!whole.findings.empty()) {
    audits.push_back(std::move(whole));
  }
  return audits;
}

}  // namespace audit

std::vector<Finding> auditPlugin(SourceTree& tree, const Plugin& plugin,
                                 const std::vector<RelativePath>& skills, const AuditOptions& options,
                                 const Environment& environment) {
  SkillAudit result{.skill = printableLine(plugin.manifest.name)};
  audit::checkPlugin({tree, plugin, options, environment, result}, skills);
  return result.findings;
}

}  // namespace skills
