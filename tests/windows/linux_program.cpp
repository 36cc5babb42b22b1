// A git.exe or tar.exe for tests under Wine, which hands its work to Linux's program of that name.
// A Linux process cannot use Wine's pipes, so
// the streams go through files.
#include <algorithm>
#include <array>

#include "support/collections.hpp"
#include "support/process/console.hpp"
#include "support/process/environment.hpp"
#include "support/process/system.hpp"
#include "support/text/text.hpp"
#include "support/windows/win32.hpp"

namespace skills {
namespace {

/// Wine shows Linux's root as the drive Z.
std::string forLinux(std::string_view text) {
  return replaceAll(replaceAll(text, "///Z:/", "///"), "Z:/", "/");
}

void saveInput(const Path& path) {
  File file = File::createNew(path);
  std::array<char, 4096> buffer{};
  for (DWORD count = 0;
       ::ReadFile(::GetStdHandle(STD_INPUT_HANDLE), buffer.data(), buffer.size(), &count, nullptr) != FALSE &&
       count > 0;) {
    file.write({buffer.data(), count});
  }
}

int runOnLinux(const Path& program, const std::vector<std::string>& arguments) {
  const Environment environment = Environment::ofThisProcess();
  const TemporaryFolder streams(environment.temporaryFolder());
  saveInput(streams.path() / "0");
  std::vector<std::string> command{
      "/bin/sh", "-c", R"(cd "$1" && shift && exec /usr/bin/env -i "$@" <"$0/0" >"$0/1" 2>"$0/2")",
      streams.path(), environment.workingFolder};
  for (const auto& [name, value] : environment.variables) {
    command.push_back(std::string(name).append("=").append(value));
  }
  append(command, std::array<std::string, 2>{"PATH=/usr/local/bin:/usr/bin:/bin", program.stem()});
  append(command, arguments);
  std::ranges::transform(command, command.begin(), forLinux);
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  const auto spawn = reinterpret_cast<int (*)(char**, int)>(
      os::findSymbol(::GetModuleHandleW(L"ntdll.dll"), "__wine_unix_spawnvp"));
  const int code = spawn(words.data(), 1);
  writeStream(Stream::Output, readFile(streams.path() / "1"));
  writeStream(Stream::Errors, readFile(streams.path() / "2"));
  return code;
}

}  // namespace
}  // namespace skills

int main(int count, char** words) {
  try {
    return skills::runOnLinux(words[0], skills::os::argumentsOf(count, words));
  } catch (const std::exception& failure) {
    skills::writeStream(skills::Stream::Errors, failure.what());
    return 1;
  }
}
