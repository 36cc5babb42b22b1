#include "support/process/checkout.hpp"

#include "support/collections.hpp"
#include "support/process/process.hpp"
#include "support/text/text.hpp"

namespace skills {

std::optional<std::string> askGit(const Path& folder, Environment environment,
                                  const std::vector<std::string>& arguments, std::string input) {
  if (!findProgram("git", environment) || statusOfTarget(folder).kind != FileKind::Folder) {
    return std::nullopt;
  }
  environment.workingFolder = folder;
  // Inside a git hook these would make `folder` pass for the top of the repository.
  environment.variables.erase("GIT_DIR");
  environment.variables.erase("GIT_WORK_TREE");
  ProcessRequest request{.arguments = {"git", "-c", "core.fsmonitor=false"},
                         .environment = std::move(environment),
                         .input = std::move(input)};
  append(request.arguments, arguments);
  ProcessResult result = runProcess(request);
  return result.exitCode == 0 ? std::optional(std::move(result.output)) : std::nullopt;
}

std::vector<std::string> askGitForList(const Path& folder, const Environment& environment,
                                       const std::vector<std::string>& arguments, std::string input) {
  const std::string output = askGit(folder, environment, arguments, std::move(input)).value_or("");
  auto items = mapped(split(output, '\0'), [](std::string_view item) { return std::string(item); });
  std::erase(items, "");
  return items;
}

std::map<Path, bool> trackedFilesIn(const Path& folder, const Environment& environment,
                                    const std::string& name) {
  std::map<Path, bool> files;
  for (const std::string& row :
       askGitForList(folder, environment, {"--literal-pathspecs", "ls-files", "-z", "--stage", "--", name})) {
    files[folder / row.substr(row.find('\t') + 1)] = row.starts_with("100755");
  }
  return files;
}

std::map<Path, bool> trackedFiles(const Path& place, const Environment& environment) {
  return trackedFilesIn(place.parent(), environment, place.fileName());
}

std::vector<std::string> ignoredAmong(const Path& folder, const std::vector<std::string>& paths,
                                      const Environment& environment) {
  // With "./" in front, no name reads as a pattern's magic.
  const auto dotted = mapped(paths, [](const std::string& path) { return "./" + path; });
  const auto ignored = paths.empty() ? paths
                                     : askGitForList(folder, environment, {"check-ignore", "-z", "--stdin"},
                                                     join(dotted, std::string(1, '\0')));
  return mapped(ignored, [](const std::string& path) { return path.substr(2); });
}

}  // namespace skills
