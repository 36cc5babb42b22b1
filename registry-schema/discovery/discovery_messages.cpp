#include <fmt/format.h>

#include "registry-schema/discovery.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"
#include "support/text/text.hpp"

namespace skills {

void reportDiscovery(const Discovery& discovery, Reporter& reporter) {
  for (const std::string& warning : discovery.warnings) {
    reporter.warn(warning);
  }
  for (const FoundSkill& skill : discovery.skills) {
    for (const std::string& warning : skill.warnings) {
      reporter.warn(warning);
    }
  }
  if (!discovery.unsearched.empty()) {
    reporter.note(fmt::format("not searched, as they are git submodules: {}; --full-depth fetches them",
                              foldedList(mapped(discovery.unsearched, &RelativePath::text), 3)));
  }
  if (!discovery.deeper.empty()) {
    const bool one = discovery.deeper.size() == 1;
    reporter.note(fmt::format("{} deeper in the source{} {}; -s or --full-depth reaches {}",
                              countOf(discovery.deeper.size(), "more skill") + (one ? " lies" : " lie"),
                              one ? ":" : ", such as", discovery.deeper.front().text(), one ? "it" : "them"));
  }
}

void requireAllMatched(const Discovery& discovery, const std::string& sourceName) {
  if (discovery.unmatched.empty()) {
    return;
  }
  std::string cause =
      fmt::format("{} has no skill `{}`", sourceName, printableLine(join(discovery.unmatched, "`, `")));
  // A skill that was named but could not be read is the likely reason.
  for (const std::string& warning : discovery.warnings) {
    if (warning.starts_with("skipped ")) {
      cause += fmt::format(" ({})", warning);
    }
  }
  throw Error(
      ExitCode::Refused, cause,
      fmt::format("{}`skills add {} --list` shows what it has",
                  didYouMean(discovery.unmatched.front(), discovery.candidates), shellQuote(sourceName)));
}

}  // namespace skills
