// make-starter PLUGINS BUNDLE: publishes each PLUGINS/NAME/VERSION with throwaway keys, and packs the
// registry.

#include <cstdio>
#include <map>

#include "client/starter/starter.hpp"
#include "index/file_bundle.hpp"
#include "index/publisher.hpp"
#include "support/error.hpp"

namespace skills {
namespace {

/// A fixed date, so that a policy's minimum release age never bars what is built in.
constexpr Time publishedAt = std::chrono::sys_days(std::chrono::year(2026) / 1 / 1);
constexpr std::chrono::years forever(1000);

/// A warning about our own plugins is a mistake.
class StrictReporter : public Reporter {
  void warn(std::string_view message) override { throw Error(ExitCode::Failed, std::string(message)); }
};

void publishPlugins(const fs::path& plugins, const PublisherOptions& options, Spool& spool) {
  StrictReporter reporter;
  Publisher publisher(options, reporter);
  for (const FolderEntry& name : listFolder(plugins)) {
    for (const FolderEntry& version : listFolder(plugins / name.name)) {
      const fs::path folder = plugins / name.name / version.name;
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
std::map<std::string, std::string> servedFiles(const fs::path& registry) {
  std::map<std::string, std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(registry)) {
    const std::string path = entry.path().lexically_relative(registry).generic_string();
    if (entry.is_regular_file() && !path.starts_with('.')) {
      files[path] = readFile(entry.path());
    }
  }
  return files;
}

void makeStarter(const fs::path& plugins, const fs::path& bundle) {
  const TemporaryFolder scratch(bundle.parent_path());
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
    skills::makeStarter(std::filesystem::absolute(arguments[1]), std::filesystem::absolute(arguments[2]));
    return 0;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "make-starter: %s\n", failure.what());
    return 1;
  }
}
