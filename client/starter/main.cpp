// make-starter PLUGINS BUNDLE: publishes each PLUGINS/NAME/VERSION with throwaway keys, and packs the
// registry.

#include <cstdio>
#include <map>

#include "client/starter/starter.hpp"
#include "index/file_bundle.hpp"
#include "index/publisher.hpp"
#include "support/error.hpp"
#include "support/process/system.hpp"

namespace skills {
namespace {

/// A fixed date, so that a policy's minimum release age never bars what is built in.
constexpr Time publishedAt = std::chrono::sys_days(std::chrono::year(2026) / 1 / 1);
constexpr std::chrono::years forever(1000);

/// A warning about our own plugins is a mistake.
class StrictReporter : public Reporter {
  void warn(std::string_view message) override { throw Error(ExitCode::Failed, std::string(message)); }
};

void publishPlugins(const Path& plugins, const PublisherOptions& options, Spool& spool) {
  StrictReporter reporter;
  Publisher publisher(options, reporter);
  for (const FolderEntry& name : listFolder(plugins)) {
    for (const FolderEntry& version : listFolder(plugins / name.name)) {
      const Path folder = plugins / name.name / version.name;
      const auto tree = openFolderTree(folder, spool);
      const auto plugin = readPlugin(*tree, {});
      if (!plugin || plugin->manifest.name != name.name || plugin->manifest.version != version.name) {
        throw Error(ExitCode::Failed, folder.string() + " needs a plugin.json with that name and version");
      }
      publisher.add(prepareSubmission(*tree, *plugin, reporter));
    }
  }
  publisher.commit();
}

/// What clients read, by path.
std::map<std::string, std::string> servedFiles(const Path& registry) {
  std::map<std::string, std::string> files;
  for (const Path& file : filesBelow(registry)) {
    const std::string path = file.relativeTo(registry).string();
    if (!path.starts_with('.')) {
      files[path] = readFile(file);
    }
  }
  return files;
}

void makeStarter(const Path& plugins, const Path& bundle) {
  const TemporaryFolder scratch(bundle.parent());
  Spool spool(scratch.path());
  const PublisherOptions options{.folder = scratch.path() / "registry",
                                 .keys = scratch.path() / "keys",
                                 .now = publishedAt,
                                 .timestampLifetime = forever};
  createRegistry(options, {std::string(starterMarketplace)});
  publishPlugins(plugins, options, spool);
  const auto files = servedFiles(options.folder);
  replaceFile(bundle, packBundle({files.begin(), files.end()}));
}

}  // namespace
}  // namespace skills

int main(int count, char** arguments) {
  if (count != 3) {
    std::fputs("usage: make-starter PLUGINS BUNDLE\n", stderr);
    return 2;
  }
  try {
    const auto paths = skills::os::argumentsOf(count, arguments);
    skills::makeStarter(skills::realPath(paths[0]), skills::realPath(paths[1]));
    return 0;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "make-starter: %s\n", failure.what());
    return 1;
  }
}
