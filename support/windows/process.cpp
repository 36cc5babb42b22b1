#include "support/process/process.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <future>

#include "support/error.hpp"
#include "support/process/system.hpp"
#include "support/text/text.hpp"
#include "support/windows/win32.hpp"

namespace skills::os {
namespace {

using Clock = std::chrono::steady_clock;

constexpr DWORD pipeBytes = 1 << 20;
/// What a shell reports for a process that was killed.
constexpr UINT killedCode = 137;

struct Pipe {
  Pipe() {
    HANDLE from = nullptr;
    HANDLE to = nullptr;
    if (::CreatePipe(&from, &to, nullptr, pipeBytes) == FALSE) {
      throw systemError("create", "a pipe", failureUnless(FALSE));
    }
    reading = Handle(from);
    writing = Handle(to);
  }

  Handle reading;
  Handle writing;
};

/// By the rules with which the C runtime splits a command line.
std::string asOneArgument(std::string_view argument) {
  if (!argument.empty() && argument.find_first_of(" \t\n\v\"'*?{[") == argument.npos) {
    return std::string(argument);
  }
  std::string text = "\"";
  std::size_t backslashes = 0;
  for (const char character : argument) {
    text.append(character == '"' ? backslashes + 1 : 0, '\\') += character;
    backslashes = character == '\\' ? backslashes + 1 : 0;
  }
  return text.append(backslashes, '\\') + '"';
}

std::wstring withBackslashes(const Path& path) {
  return widen(replaceAll(path.string(), "/", "\\"));
}

std::wstring commandLineOf(const Path& program, const std::vector<std::string>& arguments) {
  const std::string ending = lowerAscii(program.extension());
  std::wstring line = L'"' + withBackslashes(program) + L'"';
  for (std::size_t index = 1; index < arguments.size(); ++index) {
    // Windows hands a batch file's arguments to cmd.exe, for which no quoting is safe.
    if ((ending == ".cmd" || ending == ".bat") &&
        arguments[index].find_first_of("\"%!^&|<>()\r\n") != std::string::npos) {
      throw Error(
          ExitCode::Refused,
          fmt::format("{} is a batch file, which would run parts of this text as commands", program.string()),
          "install a version of it that is an .exe file");
    }
    line += L' ' + widen(asOneArgument(arguments[index]));
  }
  return line;
}

std::wstring environmentBlockOf(Environment environment) {
  // Sockets and random numbers do not work without it.
  if (const auto root = Environment::ofThisProcess().get("SystemRoot")) {
    environment.variables.try_emplace("SystemRoot", *root);
  }
  std::wstring block;
  for (const auto& [name, value] : environment.variables) {
    block += widen(fmt::format("{}={}", name, value)) + L'\0';
  }
  return block + L'\0';
}

/// ssh would wait for an answer on a hidden console, so git gets none, and hands that on. Other programs get
/// a hidden one, or each program that they start would open a window.
DWORD consoleFlagFor(const Path& program, const ProcessRequest& request) {
  if (!request.detachFromTerminal) {
    return 0;
  }
  return equalsIgnoringCase(program.stem(), "git") ? DETACHED_PROCESS : CREATE_NO_WINDOW;
}

/// A child that has this process's console gets Ctrl-C too, and decides for both.
BOOL WINAPI leaveInterruptToChild(DWORD event) {
  return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT ? TRUE : FALSE;
}

/// A started process, which never outlives this object.
class Child {
 public:
  /// `streams` become its input, output and errors.
  Child(const Path& program, const ProcessRequest& request, std::array<HANDLE, 3> streams)
      : isLeftRunning_(request.isLeftRunning), takesInterrupts_(request.inheritStreams) {
    std::wstring line = commandLineOf(program, request.arguments);
    std::wstring variables = environmentBlockOf(request.environment);
    const std::wstring folder = withBackslashes(request.environment.workingFolder);
    STARTUPINFOEXW start{};
    start.StartupInfo.cb = sizeof start;
    SIZE_T size = 0;
    ::InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
    std::vector<char> attributes(size);
    start.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
    ::InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &size);
    if (!request.inheritStreams) {
      for (HANDLE stream : streams) {
        ::SetHandleInformation(stream, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
      }
      // With this list, it does not get the pipes of a child that another thread is starting.
      ::UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, streams.data(),
                                  sizeof streams, nullptr, nullptr);
      start.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
      start.StartupInfo.hStdInput = streams[0];
      start.StartupInfo.hStdOutput = streams[1];
      start.StartupInfo.hStdError = streams[2];
    }
    const DWORD flags = EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT | CREATE_SUSPENDED |
                        consoleFlagFor(program, request);
    PROCESS_INFORMATION started{};
    const Failure failure = failureUnless(
        ::CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, flags, variables.data(),
                         folder.empty() ? nullptr : folder.c_str(), &start.StartupInfo, &started));
    ::DeleteProcThreadAttributeList(start.lpAttributeList);
    if (failure) {
      throw systemError("start", program, failure);
    }
    process_ = Handle(started.hProcess);
    // The job holds all that the child starts, so that they can be ended together.
    endWithThisProcess(!isLeftRunning_);
    ::AssignProcessToJobObject(job_.get(), process_.get());
    if (takesInterrupts_) {
      ::SetConsoleCtrlHandler(leaveInterruptToChild, TRUE);
    }
    ::ResumeThread(Handle(started.hThread).get());
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (takesInterrupts_) {
      ::SetConsoleCtrlHandler(leaveInterruptToChild, FALSE);
    }
    if (!isLeftRunning_) {
      finish();
    }
  }

  bool endsWithin(DWORD milliseconds) const {
    return ::WaitForSingleObject(process_.get(), milliseconds) == WAIT_OBJECT_0;
  }

  /// Ends it if it still runs, and returns its exit code.
  int finish() const {
    if (endsWithin(0)) {
      // What it left behind on purpose stays, such as git's cache of credentials or a hook's server.
      endWithThisProcess(false);
    } else {
      ::TerminateJobObject(job_.get(), killedCode);
      ::TerminateProcess(process_.get(), killedCode);
      endsWithin(INFINITE);
    }
    DWORD code = 0;
    ::GetExitCodeProcess(process_.get(), &code);
    return static_cast<int>(code);
  }

 private:
  /// Windows closes the job's handle however this process ends.
  void endWithThisProcess(bool ends) const {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags = ends ? JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE : 0;
    ::SetInformationJobObject(job_.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
  }

  bool isLeftRunning_;
  bool takesInterrupts_;
  Handle job_{::CreateJobObjectW(nullptr, nullptr)};
  Handle process_;
};

/// Never waits, since a daemon that the child left behind may hold the pipe for ever. False if it was empty.
bool drain(const Pipe& pipe, const ChunkSink& sink) {
  std::array<char, 64 << 10> buffer;
  DWORD count = 0;
  if (::PeekNamedPipe(pipe.reading.get(), nullptr, 0, nullptr, &count, nullptr) == FALSE || count == 0 ||
      ::ReadFile(pipe.reading.get(), buffer.data(), buffer.size(), &count, nullptr) == FALSE) {
    return false;
  }
  sink({buffer.data(), count});
  return true;
}

}  // namespace

bool mayRun(const Path& /*file*/) {
  return true;
}

ProcessResult run(const Path& program, const ProcessRequest& request) {
  Pipe input;
  const Pipe output;
  const Pipe errors;
  // Its destruction waits for the write, which ends at the latest with the child, declared after it.
  std::future<void> feeding;
  const Child child(program, request, {input.reading.get(), output.writing.get(), errors.writing.get()});
  if (request.isLeftRunning) {
    return {};
  }
  input.reading = Handle();
  feeding = std::async(std::launch::async, [&] {
    const Handle pipe = std::move(input.writing);
    DWORD written = 0;
    if (!request.input.empty()) {
      ::WriteFile(pipe.get(), request.input.data(), static_cast<DWORD>(request.input.size()), &written,
                  nullptr);
    }
  });

  ProcessResult result;
  const ChunkSink keepOutput = [&](std::string_view chunk) { result.output += chunk; };
  const ChunkSink keepErrors = [&](std::string_view chunk) {
    result.errors += chunk.substr(0, mostErrorBytes - result.errors.size());
  };
  const auto deadline = request.timeout ? Clock::now() + *request.timeout : Clock::time_point::max();
  for (bool ended = false, busy = true; (busy || !ended) && !result.timedOut;) {
    ended = child.endsWithin(busy ? 0 : 5);
    busy = drain(output, request.onOutput ? request.onOutput : keepOutput);
    busy = drain(errors, keepErrors) || busy;
    result.timedOut = !ended && Clock::now() >= deadline;
  }
  result.exitCode = child.finish();
  return result;
}

int become(const Path& program, const ProcessRequest& request) {
  return run(program, request).exitCode;
}

}  // namespace skills::os
