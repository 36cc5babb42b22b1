#include "tests/bench/registry/child.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <utility>

#include "support/error.hpp"

namespace skills::bench {
namespace {

std::vector<char*> pointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

double millisecondsOf(const timeval& time) {
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_usec) / 1e3;
}

}  // namespace

double medianOf(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
}

Cost medianOf(const std::vector<Cost>& costs) {
  const auto median = [&](double Cost::*figure) {
    std::vector<double> values(costs.size());
    std::ranges::transform(costs, values.begin(), figure);
    return medianOf(values);
  };
  return {median(&Cost::wallMs), median(&Cost::cpuMs), median(&Cost::peakMegabytes)};
}

Child::Child(const std::function<void()>& work) {
  std::fflush(stdout);
  process_ = ::fork();
  if (process_ < 0) {
    throw systemError("start", "a process", errno);
  }
  if (process_ == 0) {
    try {
      work();
      std::fflush(stdout);
      ::_exit(0);
    } catch (const std::exception& failure) {
      fmt::print(stderr, "{}\n", failure.what());
      ::_exit(1);
    }
  }
}

Child::Child(std::vector<std::string> command, const Environment& environment, const Path& outputFile)
    : outputFile_(outputFile) {
  std::vector<std::string> variables;
  for (const auto& [name, value] : environment.variables) {
    variables.push_back(fmt::format("{}={}", name, value));
  }
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, outputFile.string().c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0644);
  ::posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  const int failure = ::posix_spawn(&process_, command[0].c_str(), &actions, nullptr,
                                    pointersTo(command).data(), pointersTo(variables).data());
  ::posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw systemError("start", command[0], failure);
  }
}

Child::~Child() {
  if (process_ > 0) {
    ::kill(process_, SIGTERM);
    ::waitpid(process_, nullptr, 0);
  }
}

bool Child::running() const {
  siginfo_t ended{};
  return ::waitid(P_PID, static_cast<id_t>(process_), &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         ended.si_pid == 0;
}

Cost Child::wait() {
  int status = 0;
  rusage usage{};
  ::wait4(std::exchange(process_, 0), &status, 0, &usage);
  const std::chrono::duration<double, std::milli> wall = std::chrono::steady_clock::now() - started_;
  if (status != 0) {
    throw Error(ExitCode::Failed, "a step failed\n" + (outputFile_.empty() ? "" : readFile(outputFile_)));
  }
  return {wall.count(), millisecondsOf(usage.ru_utime) + millisecondsOf(usage.ru_stime),
          static_cast<double>(usage.ru_maxrss) / 1024};
}

}  // namespace skills::bench
