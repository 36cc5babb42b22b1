#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/ui/styled_text.hpp"

namespace skills {

struct Table {
  /// May be empty.
  std::vector<std::string> headings;
  std::vector<std::vector<StyledText>> rows;
  std::size_t indent = 0;
};

/// One line a row, in aligned columns. Given `columns`, each row's last cell is cut to fit them.
std::vector<StyledText> layOut(const Table& table, std::optional<std::size_t> columns);

}  // namespace skills
