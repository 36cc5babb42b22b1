#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client/ui/terminal.hpp"
#include "client/workspace/session.hpp"

namespace skills {

/// A session whose user is at this terminal.
class UserSession : public Session {
 public:
  UserSession(Environment surroundings, Terminal& userTerminal)
      : Session(std::move(surroundings), userTerminal), terminal(userTerminal) {}

  void show(const Plan& plan) override;

  Terminal& terminal;
  /// Folds no list of a plan.
  bool verbose = false;
};

/// A result that is one plain line, and has no JSON form.
inline void presentLine(Terminal& terminal, std::string_view line) {
  terminal.print(line);
}

/// A whole file, such as a manual or a script.
inline void presentFile(Terminal& terminal, std::string_view bytes) {
  terminal.raw(bytes);
}

/// Null for empty text.
Json textOrNull(const std::string& text);

inline void presentLines(Terminal& terminal, const std::vector<StyledText>& lines) {
  for (const StyledText& line : lines) {
    terminal.print(line);
  }
}

inline void presentJson(Terminal& terminal, const Json& value) {
  terminal.json(value);
}

}  // namespace skills
