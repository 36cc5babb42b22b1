#include "client/reconcile/review/access_entries.hpp"

#include <fmt/format.h>

#include <utility>

#include "support/http/credentials.hpp"
#include "support/text/text.hpp"

namespace skills {

void addFileAccess(PluginAccess& access, FileAccess found) {
  for (const auto& [kind, entries] : {std::pair{"tools", &found.tools},
                                      {"hosts", &found.hosts},
                                      {"packages", &found.packages},
                                      {"instructions", &found.instructions},
                                      {"commands", &found.commands}}) {
    if (!entries->empty()) {
      access[kind].merge(*entries);
    }
  }
}

void addRunAccess(PluginAccess& access, const std::string& kind, const std::string& run) {
  // A long one is cut, and a digest stands for the rest.
  const std::string line = withoutCredentials(run);
  const std::string shown = shorten(line, 160);
  access[kind].insert(shown == line ? line : fmt::format("{} {:.8}", shown, Digest::of(line).hex()));
  const std::size_t label = run.find(": ");
  addFileAccess(access,
                readFileAccess(RelativePath::require("command.sh"),
                               {Blob(run.substr(label == std::string::npos ? 0 : label + 2))}, false));
}

}  // namespace skills
