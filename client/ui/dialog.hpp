#pragma once

#include <string_view>

#include "client/ui/picker.hpp"
#include "client/ui/styled_text.hpp"

namespace skills {

/// Where messages appear and questions are asked: on stderr's lines, or inside a full-screen program.
class Dialog {
 public:
  virtual ~Dialog() = default;

  virtual void show(const StyledText& line) = 0;
  /// Replaces the previous status. Empty text clears it, and so does whatever is shown or asked next.
  virtual void showStatus(const StyledText& line) = 0;
  virtual bool confirm(std::string_view question, bool byDefault) = 0;
  /// Feeds keys to the picker until it is done.
  virtual void run(Picker& picker) = 0;
};

}  // namespace skills
