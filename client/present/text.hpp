#pragma once

#include <string_view>

#include "client/ui/terminal.hpp"

namespace skills {

/// A result that is one plain line, and has no JSON form.
inline void presentLine(Terminal& terminal, std::string_view line) {
  terminal.print(line);
}

/// A whole file, such as a manual or a script.
inline void presentFile(Terminal& terminal, std::string_view bytes) {
  terminal.raw(bytes);
}

}  // namespace skills
