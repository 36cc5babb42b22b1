#pragma once

#include <array>
#include <stdexcept>
#include <string_view>

#include "support/error.hpp"

/// Each target feeds one input to a group of kindred parsers. A parser may refuse it with an `Error`; any
/// other exception, and any broken promise, is a fault.
namespace skills::fuzz {

void fuzzArchive(std::string_view input);
void fuzzManifests(std::string_view input);
void fuzzRegistry(std::string_view input);
void fuzzSettings(std::string_view input);
void fuzzSkill(std::string_view input);
void fuzzText(std::string_view input);

struct Target {
  std::string_view name;  ///< Also its folder of seeds.
  void (*run)(std::string_view input);
};

constexpr std::array<Target, 6> targets{{{"archive", fuzzArchive},
                                         {"manifests", fuzzManifests},
                                         {"registry", fuzzRegistry},
                                         {"settings", fuzzSettings},
                                         {"skill", fuzzSkill},
                                         {"text", fuzzText}}};

inline void require(bool holds, const char* promise) {
  if (!holds) {
    throw std::logic_error(promise);
  }
}

/// Runs `step`, and says whether it accepted its input.
template <typename Step>
bool attempt(Step step) {
  try {
    step();
    return true;
  } catch (const Error& refusal) {
    require(*refusal.what() != '\0', "a refusal names its cause");
    return false;
  }
}

/// For a step that must not refuse, such as reading back what was just written.
template <typename Step>
auto mustAccept(Step step) {
  try {
    return step();
  } catch (const Error& refusal) {
    throw std::logic_error(refusal.what());
  }
}

}  // namespace skills::fuzz
