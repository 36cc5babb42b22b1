#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "support/collections.hpp"
#include "support/files/file_moves.hpp"
#include "tests/harness/registry_builder.hpp"

namespace skills::test {

using RegistryWords = std::vector<std::string>;

/// A registry, whose owner and first user share the sandbox.
class RegistryFixture : public SandboxTest {
 protected:
  /// `skills registry VERB DIR MORE… --keys KEYDIR`, with the registry's own keys unless others are given.
  RegistryWords ownerCommand(const std::string& verb, const RegistryWords& more = {},
                             const Path& keys = {}) const {
    RegistryWords words{"registry", verb, registry.folder};
    append(words, more);
    append(words, RegistryWords{"--keys", keys.empty() ? registry.keys : keys});
    return words;
  }
  Outcome asOwner(const std::string& verb, const RegistryWords& more = {}, const Path& keys = {}) const {
    return run(ownerCommand(verb, more, keys));
  }
  Outcome verify() const { return run({"registry", "verify", registry.folder}); }

  Path pluginFolder(const std::string& name, const std::string& version,
                    const std::string& body = "Do it.\n") const {
    return folderWith(
        fmt::format("{}-{}", name, version),
        {{".claude-plugin/plugin.json", fmt::format(R"({{"name": "{}", "version": "{}"}})", name, version)},
         {fmt::format("skills/{}/SKILL.md", name), skillText(name, body)}});
  }

  static Outcome install(const Sandbox& user, const std::string& source) {
    return user.run({"add", source, "-a", "claude-code", "-y"});
  }

  /// The files of `folder` whose names start with `prefix`.
  static std::vector<Path> filesStarting(const Path& folder, std::string_view prefix) {
    std::vector<Path> files;
    for (const FolderEntry& entry : listFolder(folder)) {
      if (entry.name.starts_with(prefix)) {
        files.push_back(folder / entry.name);
      }
    }
    return files;
  }

  static void copyFolder(const Path& from, const Path& to) {
    removeTree(to);
    copyEntry(from, to);
  }

  RegistryBuilder registry{*this};
};

}  // namespace skills::test
