#include "client/parts/hints.hpp"

#include "support/text/text.hpp"

namespace skills {

std::string addCommandOf(const LockedPlugin& plugin) {
  return "add " +
         shellQuote(plugin.id.substr(
             0, plugin.id.size() - (plugin.nameInSource.empty() ? 0 : plugin.nameInSource.size() + 2))) +
         (plugin.nameInSource.empty() ? "" : " --plugin " + shellQuote(plugin.nameInSource)) +
         (plugin.owner == Owner::Personal ? " --local" : "");
}

std::string consentCommand(const LockedPlugin& plugin, const Part& part, const Scope& scope) {
  const std::string flag = part.isHooks() ? " --hooks" : " --mcp " + shellQuote(part.name);
  if (plugin.owner == Owner::Sync) {
    return "sync" + flag;
  }
  const bool isInManifest =
      (scope.isProject() || (scope.isGlobal() && !plugin.link)) && (!part.isHooks() || plugin.wantsHooks);
  return (isInManifest ? "install" : addCommandOf(plugin)) + flag;
}

}  // namespace skills
