#include <exception>
#include <new>

#include "client/commands/command.hpp"
#include "client/ui/terminal.hpp"
#include "support/process/console.hpp"
#include "support/process/system.hpp"

namespace skills {
namespace {

/// The exception that is being handled, as something to show.
Error currentFailure() {
  try {
    throw;
  } catch (const Error& failure) {
    return failure;
  } catch (const std::bad_alloc&) {
    return {ExitCode::Failed, "out of memory", "free some memory, then try again"};
  } catch (const std::exception& failure) {
    return {ExitCode::Failed, std::string("internal error: ") + failure.what(),
            "this is a fault in skills: please report it, with the command that you ran"};
  }
}

ExitCode reportCurrentFailure(Terminal& terminal) {
  const Error failure = currentFailure();
  terminal.error(failure);
  return failure.code();
}

ExitCode run(const std::vector<std::string>& words, const Environment& environment) {
  Terminal terminal(environment);
  try {
    const ExitCode code = dispatch(words, environment, terminal);
    terminal.flush();
    return code;
  } catch (const std::exception&) {
    return reportCurrentFailure(terminal);
  }
}

}  // namespace
}  // namespace skills

int main(int count, char** words) {
  using namespace skills;
  prepareStandardStreams();
  try {
    return static_cast<int>(run(os::argumentsOf(count, words), Environment::ofThisProcess()));
  } catch (const std::exception&) {
    // Reading the environment fails if the working folder is gone.
    Terminal terminal(Environment{});
    return static_cast<int>(reportCurrentFailure(terminal));
  }
}
