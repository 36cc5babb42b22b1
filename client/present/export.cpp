#include "client/present/export.hpp"

#include <fmt/format.h>

#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Json exportToJson(const ExportOptions& options, const ExportSummary& summary) {
  const auto plugins = mapped(summary.plugins, [](const ExportedPlugin& plugin) {
    return Json{{"name", plugin.name}, {"version", plugin.version}, {"revoked", plugin.isEmptied}};
  });
  return {{"folder", options.output.string()},
          {"marketplace", summary.marketplace},
          {"plugins", plugins},
          {"skills", summary.skills},
          {"revokedSkills", summary.revokedSkills},
          {"leftOut", summary.leftOut},
          {"written", summary.filesWritten},
          {"removed", summary.filesRemoved},
          {"dryRun", options.dryRun}};
}

void printExport(Terminal& terminal, const std::string& folder, const ExportOptions& options,
                 const ExportSummary& summary) {
  constexpr std::size_t mostNamed = 10;
  const auto emptied =
      mapped(filtered(summary.plugins, [](const ExportedPlugin& each) { return each.isEmptied; }),
             &ExportedPlugin::name);
  terminal.print(fmt::format(
      "{} {} and {} to {} ({} changed, {} removed).", options.dryRun ? "Would export" : "Exported",
      countOf(summary.plugins.size() - emptied.size(), "plugin"), countOf(summary.skills.size(), "skill"),
      folder, countOf(summary.filesWritten, "file"), summary.filesRemoved));
  if (!emptied.empty()) {
    terminal.print("Revoked, and emptied at each agent's next update: " + foldedList(emptied, mostNamed));
  }
  if (!summary.revokedSkills.empty()) {
    terminal.print("Revoked, but kept by `npx skills` until each user removes them: " +
                   foldedList(summary.revokedSkills, mostNamed));
  }
  terminal.print(fmt::format("Push the folder to a git host, and serve it. Then people add {} with one of:",
                             summary.marketplace));
  for (const char* agent : {"claude", "codex", "copilot"}) {
    terminal.print(fmt::format("  {} plugin marketplace add GIT_URL", agent));
  }
  terminal.print("  npx skills add " + (options.url.empty() ? "URL" : shellQuote(options.url)));
}

}  // namespace

void presentExport(Terminal& terminal, const Environment& environment, const ExportOptions& options,
                   const ExportSummary& summary) {
  for (const std::string& line : summary.leftOut) {
    terminal.warn(line);
  }
  if (terminal.wantsJson()) {
    terminal.json(exportToJson(options, summary));
  } else {
    printExport(terminal, environment.display(options.output), options, summary);
  }
  terminal.note("These routes check no signature: whoever can change the export decides what they install.");
}

}  // namespace skills
