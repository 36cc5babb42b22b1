#include "tests/harness/fault_injection.hpp"

#include "support/collections.hpp"
#include "support/process/process.hpp"
#include "support/text/text.hpp"
#include "tests/harness/locations.hpp"

namespace skills::test {

Outcome runUnderShim(const Sandbox& sandbox, const Fault& fault, const std::vector<std::string>& arguments) {
  if (platform.name == "windows") {
    ProcessRequest request{{builtProgram("skills-with-faults")},
                           {sandbox.environment.variables, sandbox.project}};
    append(request.arguments, arguments);
    request.environment.variables["FAULT_KILL_AT"] = std::to_string(fault.at);
    ProcessResult result = runProcess(request);
    return {result.exitCode, std::move(result.output), std::move(result.errors)};
  }
  removeTree(sandbox.root / "calls");
  // ASan refuses to start behind a preloaded library unless told otherwise.
  std::vector<std::string> command{
      "env",
      "LD_PRELOAD=" + builtProgram("fault-shim.so").string(),
      "ASAN_OPTIONS=" + sandbox.environment.get("ASAN_OPTIONS").value_or("") + ":verify_asan_link_order=0",
      "FAULT_KIND=" + fault.kind,
      "FAULT_AT=" + std::to_string(fault.at),
      "FAULT_LACKS=" + fault.lacks};
  if (fault.kind.empty()) {
    command.push_back("FAULT_LOG=" + (sandbox.root / "calls").string());
  }
  command.push_back(builtProgram("skills"));
  append(command, arguments);
  return sandbox.execute(sandbox.project, command);
}

std::vector<std::string> loggedCalls(const Sandbox& sandbox) {
  const std::string log = readFileIfExists(sandbox.root / "calls").value_or("");
  const std::vector<std::string_view> lines = splitLines(log);
  return {lines.begin(), lines.end()};
}

}  // namespace skills::test
