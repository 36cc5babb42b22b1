#include "tests/harness/registry_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "index/layout.hpp"
#include "index/reading/folder_registry.hpp"
#include "support/files/tree_views.hpp"
#include "support/json/json.hpp"

namespace skills::test {
namespace {

std::string manifestOf(const TestPlugin& plugin) {
  Json manifest = {{"name", plugin.name},
                   {"version", plugin.version},
                   {"description", plugin.description},
                   {"keywords", plugin.keywords},
                   {"category", plugin.category}};
  for (const auto& [wanted, range] : plugin.dependencies) {
    const std::size_t at = wanted.find('@');
    manifest["dependencies"].push_back({{"name", wanted.substr(0, at)},
                                        {"marketplace", at == std::string::npos ? "" : wanted.substr(at + 1)},
                                        {"version", range}});
  }
  return prettyJson(manifest);
}

Submission submissionOf(const TestPlugin& plugin, const Path& scratch) {
  Files files = plugin.files;
  if (files.empty()) {
    files[fmt::format("skills/{}/SKILL.md", plugin.name)] =
        skillText(plugin.name, fmt::format("This is version {}.\n", plugin.version));
  }
  const TemporaryFolder folder(scratch);
  writeFiles(folder.path(), files);
  if (std::ranges::none_of(pluginManifestPlaces(),
                           [&](auto place) { return files.contains(std::string(place)); })) {
    replaceFile(folder.path() / pluginManifestPlaces().front(), manifestOf(plugin));
  }
  Spool spool(scratch);
  Reporter silent;
  // On Windows, the folder has lost the executable bits.
  const auto tree = withFilesConverted(openFolderTree(folder.path(), spool),
                                       [&](const RelativePath& path, const TreeFile& file) {
                                         return TreeFile{file.content, files.contains(path.text() + "*")};
                                       });
  Submission submission = prepareSubmission(*tree, readPlugin(*tree, {}).value_or(Plugin()), silent);
  submission.release.date = plugin.date.value_or(Time());
  return submission;
}

void change(const PublisherOptions& options, const std::function<void(Publisher&)>& steps) {
  Reporter silent;
  Publisher publisher(options, silent);
  steps(publisher);
  publisher.commit();
}

}  // namespace

RegistryBuilder::RegistryBuilder(const Sandbox& sandbox, std::string registryName)
    : name(std::move(registryName)),
      folder(sandbox.root / (name + "-registry")),
      keys(sandbox.root / (name + "-keys")),
      fingerprint(createRegistry(publisherOptions(), {name})),
      sandbox_(sandbox) {}

RegistryBuilder& RegistryBuilder::publish(const TestPlugin& plugin) {
  return publishAll({plugin});
}

RegistryBuilder& RegistryBuilder::publishAll(const std::vector<TestPlugin>& plugins) {
  change(publisherOptions(), [&](Publisher& publisher) {
    for (const TestPlugin& plugin : plugins) {
      publisher.add(submissionOf(plugin, sandbox_.root));
    }
  });
  return *this;
}

RegistryBuilder& RegistryBuilder::yank(const std::string& plugin, const std::string& version) {
  change(publisherOptions(), [&](Publisher& publisher) { publisher.setYanked(plugin, version, true); });
  return *this;
}

RegistryBuilder& RegistryBuilder::revoke(const std::string& plugin, const std::string& version,
                                         const std::string& reason) {
  change(publisherOptions(), [&](Publisher& publisher) { publisher.revoke(plugin, version, reason); });
  return *this;
}

mock::Server& RegistryBuilder::serve(const mock::ServerOptions& options) {
  if (!server_) {
    server_ = std::make_unique<mock::Server>(folder, options);
  }
  return *server_;
}

void RegistryBuilder::addTo(Sandbox& client, const std::vector<std::string>& moreArguments) const {
  // Wine checks no certificate unless it is given a file, and then it refuses every one.
  if (location().starts_with("https:") && !isUnderWine()) {
    client.environment.variables["SSL_CERT_FILE"] = server_->certificateFile();
  }
  std::vector<std::string> arguments{"marketplace", "add", location(), "--fingerprint", fingerprint.hex()};
  arguments.insert(arguments.end(), moreArguments.begin(), moreArguments.end());
  if (const Outcome outcome = client.run(arguments); outcome.exitCode != 0) {
    throw std::runtime_error("cannot add the marketplace: " + outcome.err);
  }
}

std::string RegistryBuilder::location() const {
  return server_ ? server_->url() : folder.string();
}

PublisherOptions RegistryBuilder::publisherOptions() const {
  return {.folder = folder, .keys = keys};
}

PluginDocument RegistryBuilder::document(const std::string& plugin) const {
  auto found = FolderRegistry(folder, Time()).plugin(plugin);
  if (!found) {
    throw std::runtime_error("the registry has no " + plugin);
  }
  return std::move(*found);
}

Path RegistryBuilder::archivePath(const std::string& plugin, const std::string& version) const {
  const PluginDocument published = document(plugin);
  const PublishedVersion* release = published.find(version);
  if (release == nullptr) {
    throw std::runtime_error(fmt::format("{} has no version {}", plugin, version));
  }
  return folder / layout::archivePath(release->archive.digest);
}

}  // namespace skills::test
