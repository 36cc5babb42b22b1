// Each file in snapshots/ is a shell session with the program:
//
//   # A comment
//   $ a command, for bash, in the project, with the functions of authoring.sh
//   | a line of its stdout
//   ! a line of its stderr
//   ? its exit code, unless that is 0
//
// SKILLS_RENEW_SNAPSHOTS=1 writes what the commands print now into the files.

#include <fmt/format.h>

#include <regex>

#include "mock-registry/server.hpp"
#include "support/text/text.hpp"
#include "tests/harness/locations.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {
namespace {

Path snapshotFolder() {
  return sourceFolder() / "tests/end-to-end/released/snapshots";
}

std::vector<std::string> snapshotNames() {
  std::vector<std::string> names;
  for (const FolderEntry& entry : listFolder(snapshotFolder())) {
    names.push_back(Path(entry.name).stem());
  }
  return names;
}

std::string marked(char mark, const std::string& text) {
  std::string lines;
  for (const std::string_view line : splitLines(text)) {
    lines += fmt::format("{}{}{}\n", mark, line.empty() ? "" : " ", line);
  }
  return text.empty() || text.ends_with('\n') ? lines
                                              : fmt::format("{}{} (no final line break)\n", lines, mark);
}

class Snapshots : public SandboxTest, public ::testing::WithParamInterface<std::string> {
 protected:
  Snapshots() {
    auto& variables = environment.variables;
    variables["PATH"] = builtProgram("skills").parent().string() + ":" + variables["PATH"];
    variables["ROOT"] = root;
    variables["REGISTRY_URL"] = server_.url();
    variables["SKILLS_API_URL"] = server_.url();
  }

  /// The session with what its commands print now.
  std::string replay(const std::string& session) const {
    std::string transcript;
    for (const std::string_view line : splitLines(session)) {
      if (line.starts_with('|') || line.starts_with('!') || line.starts_with('?')) {
        continue;
      }
      transcript += fmt::format("{}\n", line);
      if (line.starts_with("$ ")) {
        transcript += resultOf(line.substr(2));
      }
    }
    return transcript;
  }

 private:
  std::string resultOf(std::string_view command) const {
    const Outcome outcome =
        execute(project, {"bash", "-o", "pipefail", "-c", fmt::format("source \"$0\"; {}", command),
                          snapshotFolder().parent() / "authoring.sh"});
    return marked('|', masked(outcome.out)) + marked('!', masked(outcome.err)) +
           (outcome.exitCode == 0 ? "" : fmt::format("? {}\n", outcome.exitCode));
  }

  /// Hides what differs from run to run: places, times, and whatever comes of random keys or of zlib.
  std::string masked(const std::string& output) const {
    static const std::vector<std::pair<std::regex, std::string>> masks{
        {std::regex(R"(\b[0-9a-f]{64}\b)"), "<sha256>"},
        {std::regex(R"(\b(project|global|directory)-[0-9a-f]{16}\b)"), "$1-<key>"},
        {std::regex(R"((\d of) [0-9a-f]{8}\b)"), "$1 <key>"},
        {std::regex(R"(backups/\d[\w-]+)"), "backups/<id>"},
        {std::regex(R"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d)?Z?)"), "<time>"},
        {std::regex(R"(\d{4}-\d\d-\d\d)"), "<date>"}};
    std::string text = replaceAll(replaceAll(output, root.string(), "<root>"), server_.url(), "<url>");
    for (const auto& [pattern, mask] : masks) {
      text = std::regex_replace(text, pattern, mask);
    }
    return text;
  }

  mock::Server server_{root / "registry"};
};

TEST_P(Snapshots, PrintWhatWasReleased) {
  const Path file = snapshotFolder() / (GetParam() + ".txt");
  const std::string expected = readFile(file);
  const std::string actual = replay(expected);
  if (Environment::ofThisProcess().get("SKILLS_RENEW_SNAPSHOTS") == "1") {
    replaceFile(file, actual);
    GTEST_SKIP() << "renewed " << file;
  }
  if (actual != expected) {
    replaceFile(root / "now.txt", actual);
    FAIL() << execute(root, {"diff", "-u", "-F", "^\\$ ", file, "now.txt"}).out
           << "If the change is meant, run this test with SKILLS_RENEW_SNAPSHOTS=1.";
  }
}

INSTANTIATE_TEST_SUITE_P(Released, Snapshots, ::testing::ValuesIn(snapshotNames()),
                         [](const auto& test) { return replaceAll(test.param, "-", "_"); });

}  // namespace
}  // namespace skills::test
