// A process for the tests to start. Its first argument says what it does:
//
//   console     prints whether it has a console
//   stay        writes its number to the file "stay", and goes on for a minute
//   wait        writes its number to "wait", and waits for a child that stays
//   leave       leaves a child that stays running
//   become      hands over to a child that interrupts
//   interrupt   sends Ctrl-C to its console, outlives that, and exits with 7
#include "support/process/console.hpp"
#include "support/process/process.hpp"
#include "support/windows/win32.hpp"

namespace skills {
namespace {

int act(const std::string& self, const std::string& role) {
  const Environment environment = Environment::ofThisProcess();
  if (role == "console") {
    const os::Handle console(
        ::CreateFileW(L"CONOUT$", GENERIC_WRITE, FILE_SHARE_WRITE, nullptr, OPEN_EXISTING, 0, nullptr));
    writeStream(Stream::Output, console ? "hidden" : "none");
    return 0;
  }
  if (role == "become") {
    ::SetConsoleCtrlHandler(nullptr, FALSE);  // Whatever started the tests may have turned Ctrl-C off.
    return becomeProcess({{self, "interrupt"}, environment});
  }
  if (role == "interrupt") {
    ::SetConsoleCtrlHandler(nullptr, TRUE);
    const BOOL isSent = ::GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0);
    ::Sleep(500);
    return isSent != FALSE ? 7 : 1;
  }
  replaceFile(environment.workingFolder / role, std::to_string(::GetCurrentProcessId()));
  if (role == "stay") {
    ::Sleep(60'000);
    return 0;
  }
  return runProcess({.arguments = {self, "stay"},
                     .environment = environment,
                     .detachFromTerminal = true,
                     .isLeftRunning = role == "leave"})
      .exitCode;
}

}  // namespace
}  // namespace skills

int main(int count, char** words) {
  return count == 2 ? skills::act(words[0], words[1]) : 2;
}
