#pragma once

#include "client/ui/terminal.hpp"
#include "index/export/export.hpp"

namespace skills {

void presentExport(Terminal& terminal, const Environment& environment, const ExportOptions& options,
                   const ExportSummary& summary);

}  // namespace skills
