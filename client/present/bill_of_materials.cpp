#include <fmt/format.h>

#include "client/parts/lock_values.hpp"
#include "client/parts/part_kind.hpp"
#include "client/present/reports.hpp"
#include "client/reconcile/review/access.hpp"
#include "client/workspace/origin.hpp"
#include "support/collections.hpp"
#include "support/http/url.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Json hashesOf(const Digest& digest) {
  return Json::array({{{"alg", "SHA-256"}, {"content", digest.hex()}}});
}

void addProperty(Json& component, const std::string& name, std::string_view value) {
  if (!value.empty()) {
    component["properties"].push_back({{"name", "skills:" + name}, {"value", value}});
  }
}

void addOrigin(Json& component, const LockedPlugin& plugin) {
  const Source source =
      plugin.pin.resolved.empty() ? plugin.source : parseStoredSource(plugin.pin.resolved, "/");
  const auto url = Url::parseHttp(source.location);
  if (!url) {
    return;
  }
  component["externalReferences"].push_back(
      {{"type", source.kind->hasRefs ? "vcs" : "distribution"}, {"url", url->resource()}});
  if (url->host == "github.com" && url->path.ends_with(".git") && !plugin.pin.commit.empty()) {
    const auto folders = mapped(split(source.subpath, '/'), percentEncode);
    component["purl"] =
        fmt::format("pkg:github{}@{}{}{}", lowerAscii(url->path.substr(0, url->path.size() - 4)),
                    plugin.pin.commit, source.subpath.empty() ? "" : "#", join(folders, "/"));
  }
}

Json componentOf(const LockedPlugin& plugin, const PluginAccess& access, const ScopeFiles& files) {
  const std::string reference = files.withoutHome(plugin.id);
  Json component = {{"type", "library"}, {"bom-ref", reference}, {"name", files.withoutHome(plugin.name)}};
  setUnlessEmpty(component, "version", plugin.pin.version.empty() ? plugin.pin.commit : plugin.pin.version);
  if (const auto digest = Digest::parse(plugin.pin.digest)) {
    component["hashes"] = hashesOf(*digest);
  }
  addOrigin(component, plugin);
  if (plugin.patch) {
    component["pedigree"]["patches"].push_back({{"type", "unofficial"}});
    addProperty(component, "patch", plugin.patch->path.text());
  }
  addProperty(component, "commit", plugin.pin.commit);
  addProperty(
      component, "trust",
      plugin.owner == Owner::OtherTool ? "installed by another tool" : describe(plugin.trustInFiles()));
  for (const auto& [kind, entries] : access) {
    for (const std::string& entry : entries) {
      addProperty(component, "access:" + kind, entry);
    }
  }
  for (const Part& part : plugin.parts) {
    const char* kind = kindOf(part).lockKey();
    Json inner = {{"type", part.needsConsent() ? "application" : "data"},
                  {"bom-ref", fmt::format("{}#{}/{}", reference, kind, part.name)},
                  {"group", kind},
                  {"name", part.name}};
    if (part.source) {
      inner["hashes"] = hashesOf(*part.source);
    }
    component["components"].push_back(std::move(inner));
  }
  return component;
}

}  // namespace

void presentBillOfMaterials(Terminal& terminal, Workspace& workspace, std::string_view programVersion) {
  const ScopeFiles& files = workspace.files();
  Json bill = {{"bomFormat", "CycloneDX"}, {"specVersion", "1.6"}, {"version", 1}};
  bill["metadata"]["tools"]["components"].push_back(
      {{"type", "application"}, {"name", "skills"}, {"version", programVersion}});
  bill["components"] = mapped(workspace.plugins(), [&](const LockedPlugin& plugin) {
    FileStore fetched;
    const AccessReading reading = accessOf(workspace, plugin, fetched);
    if (!reading.isComplete && plugin.owner != Owner::OtherTool) {
      terminal.warn(
          fmt::format("the access of {} may be incomplete, as its source cannot be read", plugin.id));
    }
    Json component = componentOf(plugin, reading.access, files);
    if (const Release* release = signedReleaseOf(workspace.session(), plugin)) {
      addProperty(component, "upstream", release->upstream);
      addProperty(component, "publisher", release->publisher);
    } else if (!originOf(workspace.session(), plugin).fingerprint.empty()) {
      terminal.warn(
          fmt::format("the upstream of {} is not listed, as its registry cannot be asked", plugin.id));
    }
    return component;
  });
  bill["dependencies"] = mapped(workspace.plugins(), [&](const LockedPlugin& plugin) {
    const auto ids = mapped(plugin.dependencies, [](const Dependency& each) { return pluginId(each); });
    const std::set<std::string> needed(ids.begin(), ids.end());
    return Json{{"ref", files.withoutHome(plugin.id)},
                {"dependsOn",
                 filtered(needed, [&](const std::string& id) { return workspace.find(id) != nullptr; })}};
  });
  terminal.json(bill);
  const auto unknown =
      filtered(takeInventory(workspace), [](const InventoryRow& row) { return row.plugin == nullptr; });
  if (!unknown.empty()) {
    terminal.warn("not listed, as nothing says where they came from: " +
                  foldedList(mapped(unknown, &InventoryRow::name), 10));
  }
}

}  // namespace skills
