#include "tests/end-to-end/site/chromium.hpp"

#include <fcntl.h>
#include <openssl/evp.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <map>
#include <stdexcept>

#include "support/process/process.hpp"

namespace skills::test {
namespace {

constexpr int patienceMs = 240'000;

std::vector<char*> pointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (auto& word : words) {
    pointers.push_back(word.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

/// Chromium reads commands from descriptor 3, and answers on 4.
pid_t startChromium(const Sandbox& sandbox, int socket) {
  std::vector<std::string> words{Chromium::find().value_or("chromium"),
                                 "--headless",
                                 "--remote-debugging-pipe",
                                 "--disable-gpu",
                                 "--disable-quic",
                                 "--no-first-run",
                                 "--disable-background-networking",
                                 "--disable-component-update",
                                 "--disable-sync",
                                 "--no-proxy-server",
                                 "--hide-scrollbars",
                                 "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                                 "--user-data-dir=" + (sandbox.root / "chromium").string()};
  if (geteuid() == 0) {
    words.emplace_back("--no-sandbox");
  }
  std::vector<std::string> variables{"HOME=" + sandbox.home.string(),
                                     "PATH=" + sandbox.environment.get("PATH").value_or("")};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket, 3);
  posix_spawn_file_actions_adddup2(&actions, 3, 4);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t process = 0;
  const int failure = posix_spawn(&process, words[0].c_str(), &actions, &attributes, pointersTo(words).data(),
                                  pointersTo(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw systemError("start", words[0], failure);
  }
  return process;
}

}  // namespace

std::optional<Path> Chromium::find() {
  const Environment environment = Environment::ofThisProcess();
  return findProgram(environment.get("SKILLS_CHROMIUM").value_or("chromium"), environment);
}

Chromium::Chromium(const Sandbox& sandbox) {
  std::array<int, 2> ends{};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  socket_ = ends[0];
  process_ = startChromium(sandbox, ends[1]);
  close(ends[1]);
  const Json target = call("Target.createTarget", {{"url", "about:blank"}})["targetId"];
  session_ = call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}})["sessionId"];
  for (const char* domain : {"Page", "Runtime", "Network", "Log"}) {
    call(std::string(domain) + ".enable");
  }
  call("Emulation.setFocusEmulationEnabled", {{"enabled", true}});
}

Chromium::~Chromium() {
  // It ends when its pipe closes. The signal is for helpers that would outlive it.
  close(socket_);
  siginfo_t ended{};
  waitid(P_PID, static_cast<id_t>(process_), &ended, WEXITED | WNOWAIT);
  kill(-process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

Json Chromium::receive() {
  while (received_.find('\0') == std::string::npos) {
    std::array<char, 1 << 16> buffer{};
    pollfd readable{.fd = socket_, .events = POLLIN};
    const auto count = poll(&readable, 1, patienceMs) > 0 ? read(socket_, buffer.data(), buffer.size()) : 0;
    if (count <= 0) {
      throw std::runtime_error("Chromium did not answer");
    }
    received_.append(buffer.data(), static_cast<std::size_t>(count));
  }
  const std::size_t end = received_.find('\0');
  Json message = parseJson(std::string_view(received_).substr(0, end), {.name = "Chromium's message"});
  received_.erase(0, end + 1);

  const std::string event = message.value("method", "");
  if (event == "Page.loadEventFired") {
    ++loads_;
  } else if (event == "Network.requestWillBeSent") {
    requests.push_back(message["params"]["request"]["url"]);
  } else if (event == "Runtime.exceptionThrown" || event == "Log.entryAdded" ||
             event == "Page.javascriptDialogOpening") {
    problems.push_back(compactJson(message));
  }
  return message;
}

Json Chromium::call(const std::string& method, const Json& parameters) {
  Json request{{"id", ++lastId_}, {"method", method}, {"params", parameters}};
  if (!session_.empty()) {
    request["sessionId"] = session_;
  }
  const std::string bytes = compactJson(request) + '\0';
  send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  Json message = receive();
  while (message.value("id", 0) != lastId_) {
    message = receive();
  }
  if (message.contains("error") || message["result"].contains("exceptionDetails")) {
    throw std::runtime_error(method + " failed: " + compactJson(message));
  }
  return message["result"];
}

void Chromium::awaitLoad(int loadsBefore) {
  while (loads_ == loadsBefore) {
    receive();
  }
}

void Chromium::open(const std::string& url) {
  const int loadsBefore = loads_;
  call("Page.navigate", {{"url", url}});
  awaitLoad(loadsBefore);
}

void Chromium::reload() {
  const int loadsBefore = loads_;
  call("Page.reload");
  awaitLoad(loadsBefore);
}

void Chromium::followLink() {
  const int loadsBefore = loads_;
  press("Enter");
  awaitLoad(loadsBefore);
}

Json Chromium::evaluate(const std::string& expression) {
  return call("Runtime.evaluate", {{"expression", expression},
                                   {"returnByValue", true},
                                   {"awaitPromise", true},
                                   {"userGesture", true}})["result"]["value"];
}

void Chromium::type(const std::string& text) {
  call("Input.insertText", {{"text", text}});
}

void Chromium::press(const std::string& key) {
  const std::map<std::string, std::pair<int, std::string>> keys{
      {"Enter", {13, "\r"}}, {"Tab", {9, ""}}, {"ArrowDown", {40, ""}}, {"/", {191, "/"}}};
  const auto& [code, text] = keys.at(key);
  for (const char* type : {"keyDown", "keyUp"}) {
    call("Input.dispatchKeyEvent",
         {{"type", type}, {"key", key}, {"windowsVirtualKeyCode", code}, {"text", text}});
  }
}

void Chromium::emulate(int width, const std::string& colourScheme) {
  call("Emulation.setDeviceMetricsOverride",
       {{"width", width}, {"height", 1000}, {"deviceScaleFactor", 1}, {"mobile", false}});
  call("Emulation.setEmulatedMedia",
       {{"features", Json::array({{{"name", "prefers-color-scheme"}, {"value", colourScheme}}})}});
}

void Chromium::saveScreenshot(const Path& file) {
  const std::string base64 = call("Page.captureScreenshot")["data"];
  std::string image(base64.size(), '\0');
  const int size =
      EVP_DecodeBlock(reinterpret_cast<unsigned char*>(image.data()),
                      reinterpret_cast<const unsigned char*>(base64.data()), static_cast<int>(base64.size()));
  replaceFile(file, std::string_view(image).substr(0, static_cast<std::size_t>(size)));
}

}  // namespace skills::test
