#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/commands/registry/publishing.hpp"
#include "client/present/registry.hpp"
#include "client/sources/marketplaces/upstream.hpp"

namespace skills {

/// The name that a registry gives a plugin by itself.
std::string registryNameOf(const std::string& name);

/// Turns plugins from elsewhere into releases, and shows each before it is signed.
class Importer {
 public:
  Importer(UserSession& session, const Arguments& arguments);

  Publisher& publisher() { return publisher_; }
  const Path& folder() const { return options_.folder; }

  /// `names` gives the registry's name for each plugin of the source that has another. `choice` is
  /// remembered.
  void importPlugin(const UpstreamPlugin& upstream, const std::map<std::string, std::string>& names,
                    const std::string& origin, const std::optional<ImportChoice>& choice);
  /// Takes the latest release as it is, and the revocations.
  void copyPlugin(FolderRegistry& registry, const PluginDocument& document, const std::string& origin,
                  const std::optional<ImportChoice>& choice);
  void skip(const std::string& name, const Error& reason) {
    rows_.push_back({.name = name, .failure = reason});
  }
  /// Asks, signs and reports.
  ExitCode finish();

 private:
  std::optional<Submission> prepare(const Package& package, const std::map<std::string, std::string>& names,
                                    const std::string& origin, ImportedRow& row);
  void offer(ImportedRow row, const std::function<std::optional<Submission>(ImportedRow&)>& make,
             const std::optional<ImportChoice>& choice);
  void examine(Submission& submission, ImportedRow& row);

  UserSession& session_;
  const Arguments& arguments_;
  PublisherOptions options_;
  Publisher publisher_;
  std::vector<ImportedRow> rows_;
};

}  // namespace skills
