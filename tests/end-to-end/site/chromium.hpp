#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "support/json/json.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {

/// One tab of headless Chromium, driven through its debugging pipe. It can reach no host but 127.0.0.1.
class Chromium {
 public:
  /// `SKILLS_CHROMIUM`, or one on the PATH.
  static std::optional<Path> find();

  explicit Chromium(const Sandbox& sandbox);
  Chromium(const Chromium&) = delete;
  Chromium& operator=(const Chromium&) = delete;
  ~Chromium();

  /// A method of the DevTools protocol.
  Json call(const std::string& method, const Json& parameters = Json::object());
  void open(const std::string& url);
  void reload();
  /// The value of a JavaScript expression, or of its promise.
  Json evaluate(const std::string& expression);
  void type(const std::string& text);
  /// "Enter", "Tab", "ArrowDown" or "/".
  void press(const std::string& key);
  /// Presses Enter, and waits for the page that this leads to.
  void followLink();
  void emulate(int width, const std::string& colourScheme);
  void saveScreenshot(const Path& file);

  /// The address of every request so far.
  std::vector<std::string> requests;
  /// Exceptions, dialogs, failed loads and violations of the page's policy.
  std::vector<std::string> problems;

 private:
  Json receive();
  void awaitLoad(int loadsBefore);

  pid_t process_ = 0;
  int socket_ = -1;
  std::string received_;
  std::string session_;
  int lastId_ = 0;
  int loads_ = 0;
};

}  // namespace skills::test
