#include "support/process/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <utility>

#include "support/error.hpp"
#include "support/process/system.hpp"

namespace skills {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int quietMilliseconds = 100;

class Pipe {
 public:
  enum End { Read, Write };

  Pipe() {
#ifdef __APPLE__
    // No child gets these ends, since each is started with POSIX_SPAWN_CLOEXEC_DEFAULT.
    const int result = ::pipe(ends_.data());
#else
    const int result = ::pipe2(ends_.data(), O_CLOEXEC);
#endif
    if (result != 0) {
      throw systemError("create", "a pipe", errno);
    }
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    close(Read);
    close(Write);
  }

  int operator[](End end) const {
    return ends_[end];
  }
  void close(End end) {
    if (ends_[end] >= 0) {
      ::close(std::exchange(ends_[end], -1));
    }
  }

 private:
  std::array<int, 2> ends_{};
};

struct Streams {
  Pipe input;
  Pipe output;
  Pipe errors;
};

std::vector<char*> pointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) {
    pointers.push_back(word.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> variablesOf(const ProcessRequest& request) {
  std::vector<std::string> variables;
  variables.reserve(request.environment.variables.size());
  for (const auto& [name, value] : request.environment.variables) {
    variables.push_back(fmt::format("{}={}", name, value));
  }
  return variables;
}

pid_t spawn(const Path& program, const ProcessRequest& request, const Streams& streams) {
  const char* file = program.string().c_str();
  std::vector<std::string> arguments = request.arguments;
  std::vector<std::string> variables = variablesOf(request);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (!request.inheritStreams) {
    posix_spawn_file_actions_adddup2(&actions, streams.input[Pipe::Read], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, streams.output[Pipe::Write], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, streams.errors[Pipe::Write], STDERR_FILENO);
  }
  if (!request.environment.workingFolder.empty()) {
#if defined(__GLIBC__) && __GLIBC_MINOR__ < 29
    // This glibc cannot give a child another folder. The shell reads nothing but its own fixed script.
    arguments.front() = file;
    file = "/bin/sh";
    arguments.insert(arguments.begin(),
                     {"sh", "-c", R"(cd -P "$0" && exec "$@")", request.environment.workingFolder});
#else
    posix_spawn_file_actions_addchdir_np(&actions, request.environment.workingFolder.string().c_str());
#endif
  }
  // The child should not inherit the signals that this program ignores or blocks.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  int flags =
      POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | (request.detachFromTerminal ? POSIX_SPAWN_SETSID : 0);
#ifdef __APPLE__
  flags |= request.inheritStreams ? 0 : POSIX_SPAWN_CLOEXEC_DEFAULT;
#endif
  posix_spawnattr_setflags(&attributes, static_cast<short>(flags));
  pid_t id = 0;
  const int failure = ::posix_spawn(&id, file, &actions, &attributes, pointersTo(arguments).data(),
                                    pointersTo(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw systemError("start", program, failure);
  }
  return id;
}

/// A started process, which never outlives this object.
class Child {
 public:
  Child(pid_t id, bool leadsGroup) : id_(id), leadsGroup_(leadsGroup) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    kill();
    wait();
  }

  bool hasEnded() { return reap(WNOHANG); }
  void kill() const {
    if (!ended_) {
      ::kill(leadsGroup_ ? -id_ : id_, SIGKILL);
    }
  }
  int wait() {
    while (!reap(0)) {
    }
    return WIFSIGNALED(status_) ? 128 + WTERMSIG(status_) : WEXITSTATUS(status_);
  }

 private:
  bool reap(int flags) {
    if (!ended_) {
      const pid_t result = ::waitpid(id_, &status_, flags);
      ended_ = result == id_ || (result < 0 && errno != EINTR);
    }
    return ended_;
  }

  pid_t id_;
  bool leadsGroup_;
  bool ended_ = false;
  int status_ = 0;
};

void drain(Pipe& pipe, const ChunkSink& sink) {
  std::array<char, 64 << 10> buffer;
  const ssize_t count = ::read(pipe[Pipe::Read], buffer.data(), buffer.size());
  if (count > 0) {
    sink({buffer.data(), static_cast<std::size_t>(count)});
  } else if (count == 0 || errno != EINTR) {
    pipe.close(Pipe::Read);
  }
}

/// Feeds and drains the child until it is done with its output. False if the deadline came first.
bool exchange(Child& child, Streams& streams, const ProcessRequest& request, Clock::time_point deadline,
              ProcessResult& result) {
  const ChunkSink keepOutput = [&](std::string_view chunk) { result.output += chunk; };
  const ChunkSink keepErrors = [&](std::string_view chunk) {
    result.errors += chunk.substr(0, mostErrorBytes - result.errors.size());
  };
  std::string_view input = request.input;
  bool ended = false;
  while (streams.output[Pipe::Read] >= 0 || streams.errors[Pipe::Read] >= 0) {
    if (input.empty()) {
      streams.input.close(Pipe::Write);
    }
    if (Clock::now() >= deadline) {
      return false;
    }
    std::array<pollfd, 3> watched{{{streams.input[Pipe::Write], POLLOUT, 0},
                                   {streams.output[Pipe::Read], POLLIN, 0},
                                   {streams.errors[Pipe::Read], POLLIN, 0}}};
    // A daemon that the child left behind, such as an ssh control master, may hold the pipes for ever.
    if (::poll(watched.data(), watched.size(), ended ? 0 : quietMilliseconds) == 0) {
      if (ended) {
        break;
      }
      ended = child.hasEnded();
    }
    if (watched[0].revents != 0) {
      input.remove_prefix(std::max<ssize_t>(0, ::write(watched[0].fd, input.data(), input.size())));
    }
    if (watched[1].revents != 0) {
      drain(streams.output, request.onOutput ? request.onOutput : keepOutput);
    }
    if (watched[2].revents != 0) {
      drain(streams.errors, keepErrors);
    }
  }
  streams.input.close(Pipe::Write);
  return true;
}

bool endsBefore(Child& child, Clock::time_point deadline) {
  for (useconds_t pause = 50; !child.hasEnded(); pause = std::min<useconds_t>(2 * pause, 20'000)) {
    if (Clock::now() >= deadline) {
      return false;
    }
    ::usleep(pause);
  }
  return true;
}

}  // namespace

bool os::mayRun(const Path& file) {
  return ::access(file.string().c_str(), X_OK) == 0;
}

int os::become(const Path& program, const ProcessRequest& request) {
  std::vector<std::string> arguments = request.arguments;
  std::vector<std::string> variables = variablesOf(request);
  if (::chdir(request.environment.workingFolder.string().c_str()) != 0) {
    throw systemError("enter", request.environment.workingFolder, errno);
  }
  ::execve(program.string().c_str(), pointersTo(arguments).data(), pointersTo(variables).data());
  throw systemError("start", program, errno);
}

ProcessResult os::run(const Path& program, const ProcessRequest& request) {
  Streams streams;
  if (request.isLeftRunning) {
    spawn(program, request, streams);
    return {};
  }
  Child child(spawn(program, request, streams), request.detachFromTerminal);
  // The input's reading end stays open here, so that writing to a child that has gone raises no SIGPIPE.
  ::fcntl(streams.input[Pipe::Write], F_SETFL, O_NONBLOCK);
  streams.output.close(Pipe::Write);
  streams.errors.close(Pipe::Write);

  const auto deadline = request.timeout ? Clock::now() + *request.timeout : Clock::time_point::max();
  ProcessResult result;
  result.timedOut = !exchange(child, streams, request, deadline, result) ||
                    (request.timeout && !endsBefore(child, deadline));
  if (result.timedOut) {
    child.kill();
  }
  result.exitCode = child.wait();
  return result;
}

}  // namespace skills
