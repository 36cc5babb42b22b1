#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "index/publisher.hpp"
#include "mock-registry/server.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {

struct TestPlugin {
  std::string name;
  std::string version = "1.0.0";
  /// The plugin's folder, such as {{"skills/a/SKILL.md", skillText("a")}}. Left empty, it holds one skill,
  /// named like the plugin, whose text has the version. A manifest is made unless there is one.
  Files files;
  /// "name" or "name@marketplace", and a range.
  std::map<std::string, std::string> dependencies;
  std::optional<Time> date;
  std::string description = "A plugin for tests.";
  std::vector<std::string> keywords;
  std::string category;
};

/// A signed registry under a sandbox's root, made by the real publisher.
class RegistryBuilder {
 public:
  explicit RegistryBuilder(const Sandbox& sandbox, std::string registryName = "acme");

  RegistryBuilder& publish(const TestPlugin& plugin);
  RegistryBuilder& publishAll(const std::vector<TestPlugin>& plugins);
  RegistryBuilder& yank(const std::string& plugin, const std::string& version);
  RegistryBuilder& revoke(const std::string& plugin, const std::string& version, const std::string& reason);

  /// Starts the server, or returns the one that runs.
  mock::Server& serve(const mock::ServerOptions& options = {});
  /// Runs `marketplace add` in `client`, which comes to trust the server's certificate. Throws if that fails.
  void addTo(Sandbox& client, const std::vector<std::string>& moreArguments = {}) const;
  /// The server's URL once there is a server, else the folder.
  std::string location() const;
  PublisherOptions publisherOptions() const;
  PluginDocument document(const std::string& plugin) const;
  Path archivePath(const std::string& plugin, const std::string& version) const;

  const std::string name;
  const Path folder;
  const Path keys;
  const Digest fingerprint;

 private:
  const Sandbox& sandbox_;
  std::unique_ptr<mock::Server> server_;
};

}  // namespace skills::test
