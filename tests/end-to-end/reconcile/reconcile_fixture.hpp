#pragma once

#include "support/collections.hpp"
#include "support/files/file_moves.hpp"
#include "support/text/text.hpp"
#include "tests/end-to-end/teams/team.hpp"
#include "tests/harness/clone_rule.hpp"
#include "tests/harness/locations.hpp"
#include "tests/harness/terminal_session.hpp"

namespace skills::test {

using ::testing::AllOf;
using ::testing::AnyOf;
using ::testing::Contains;
using ::testing::Key;
using ::testing::Pair;

using Words = std::vector<std::string>;

/// Names the cases of a parameterised test by their member `name`.
inline const auto byName = [](const auto& test) { return test.param.name; };

/// The base of a case, so that a failure prints its name and not its bytes.
struct Named {
  std::string name;
};
inline std::ostream& operator<<(std::ostream& stream, const Named& named) {
  return stream << named.name;
}

class ReconcileTest : public TeamTest {
 protected:
  /// A step towards the case. It throws if it fails, which ends the test.
  void given(const Words& arguments) const {
    if (const Outcome outcome = run(arguments); outcome.exitCode != 0) {
      throw std::runtime_error(fmt::format("`{}` failed: {}", join(arguments, " "), outcome.err));
    }
  }

  static void replaceIn(const Path& file, std::string_view from, std::string_view to) {
    const std::string text = readFile(file);
    ASSERT_THAT(text, HasSubstr(std::string(from))) << file;
    replaceFile(file, replaceAll(text, from, to));
  }

  /// Makes `files` the next commit of a repository under the root, and returns its URL.
  std::string pushed(const std::string& name, const Files& files) const {
    const Path repository = isReachable(root / name) ? root / name : newRepository(name);
    commitAll(folderWith(name, files));
    return fileUrlOf(repository);
  }

  void imposePolicy(const Json& rules) {
    replaceFile(root / "policy.json", prettyJson(rules));
    environment.variables["SKILLS_POLICY"] = root / "policy.json";
  }

  /// The text of all backups, in any scope.
  std::string backups() const {
    std::string text;
    for (const auto& [path, content] : readFiles(environment.stateFolder())) {
      text += path.find("backups/") == std::string::npos ? "" : content;
    }
    return text;
  }
};

/// For cases that need the system to deny access.
class PermissionsTest : public ReconcileTest {
 protected:
  void SetUp() override {
    SKIP_ON_WINDOWS("Windows has no modes");
    if (execute(project, bound({"true"})).exitCode != 0) {
      GTEST_SKIP() << "root cannot drop its capabilities here";
    }
  }

  void TearDown() override {
    if (!IsSkipped()) {
      execute(root, {"chmod", "-R", "u+rwX", root});
    }
  }

  Outcome runAsUser(const Words& arguments) const {
    Words command{builtProgram("skills")};
    append(command, arguments);
    return execute(project, bound(command));
  }

  /// Leaves the program only `mode` on the entry. Under root it also gets another owner, as after `sudo`, so
  /// that the program cannot just change the mode back.
  void restrict(const Path& path, std::uint32_t mode) const {
    setMode(path, mode);
    if (isRoot()) {
      ASSERT_THAT(execute(root, {"chown", "65534:65534", path}), Succeeds());
    }
  }

 private:
  bool isRoot() const { return execute(root, {"id", "-u"}).out == "0\n"; }

  /// Root is bound by permissions only once it has given up its capabilities.
  Words bound(const Words& command) const {
    Words words = isRoot() ? Words{"setpriv", "--bounding-set=-all", "--inh-caps=-all"} : Words{};
    append(words, command);
    return words;
  }
};

}  // namespace skills::test
