// Speaks the client protocol of the public TUF conformance suite, over the updater that `skills` uses.
// docs/internals/testing.md says how to run the suite.

#include <fmt/format.h>

#include <cstdio>
#include <map>

#include "index/reading/remotes.hpp"
#include "index/tuf/updater.hpp"
#include "support/http/http.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

struct CommandLine {
  std::map<std::string, std::vector<std::string>> options;
  std::vector<std::string> words;

  const std::string& option(const std::string& name) const {
    const auto found = options.find(name);
    if (found == options.end()) {
      throw Error(ExitCode::Usage, name + " is needed");
    }
    return found->second.back();
  }
};

CommandLine readCommandLine(const std::vector<std::string>& arguments) {
  CommandLine line;
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    const std::string& argument = arguments[position];
    if (argument.starts_with("--") && position + 1 < arguments.size()) {
      line.options[argument].push_back(arguments[++position]);
    } else {
      line.words.push_back(argument);
    }
  }
  return line;
}

/// The suite reads what is trusted from ROLE.json.
class RoleFiles final : public tuf::MetadataStore {
 public:
  explicit RoleFiles(Path folder) : folder_(std::move(folder)) {}

  std::optional<std::string> load(const std::string& role) override { return readFileIfExists(fileOf(role)); }
  void save(const std::string& role, const std::string& bytes) override { replaceFile(fileOf(role), bytes); }

 private:
  Path fileOf(const std::string& role) const { return folder_ / (percentEncode(role) + ".json"); }
  Path folder_;
};

void downloadTarget(tuf::Updater& updater, tuf::Remote& remote, const std::string& target,
                    const Path& folder) {
  const auto facts = updater.findTarget(target);
  if (!facts) {
    throw Error(ExitCode::Refused, "there is no target " + target);
  }
  const Path file = folder / ("target-" + percentEncode(target));
  if (const auto present = readFileIfExists(file); present && facts->matches(*present)) {
    return;
  }
  const std::string bytes = remote.fetch(updater.targetRequest(target, *facts)).take();
  tuf::checkTarget(target, *facts, bytes);
  replaceFile(file, bytes);
}

void runVerb(const CommandLine& line) {
  RoleFiles store(line.option("--metadata-dir"));
  if (line.words.size() == 2 && line.words[0] == "init") {
    store.save(tuf::rootRole, readFile(line.words[1]));
    return;
  }
  if (line.words.size() != 1 || (line.words[0] != "refresh" && line.words[0] != "download")) {
    throw Error(ExitCode::Usage, "the verb must be `init ROOT`, `refresh` or `download`");
  }

  Reporter silent;
  HttpClient http(Environment::ofThisProcess(), silent);
  const auto metadata = httpRemote(http, line.option("--metadata-url"), "");
  tuf::Updater updater(store.load(tuf::rootRole).value_or(""), *metadata, store, {currentTime()});
  updater.refresh();
  updater.topTargets();
  if (line.words[0] == "download") {
    const auto targets = httpRemote(http, line.option("--target-base-url"), "");
    for (const std::string& target : line.options.at("--target-name")) {
      downloadTarget(updater, *targets, target, line.option("--target-dir"));
    }
  }
}

}  // namespace
}  // namespace skills

int main(int count, char** arguments) {
  try {
    skills::runVerb(skills::readCommandLine({arguments + 1, arguments + count}));
    return 0;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "tuf-conformance-client: %s\n", failure.what());
    return 1;
  }
}
