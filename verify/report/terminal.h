// The report as a person reads it on a terminal.
#pragma once

#include <span>
#include <string>

#include "verify/report/report.h"

namespace ibverify {

struct TerminalStyle {
  bool colour = false;
  size_t max_witnesses = 5;
  std::span<const std::string> evidence_paths;  // For suggested commands.
};

std::string RenderTerminal(const Report& report, const TerminalStyle& style);

// The lines that explain an entry, unindented and safe to print.
std::vector<std::string> Details(const Entry& entry, const TerminalStyle& style);

}  // namespace ibverify
