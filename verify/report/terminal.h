// The report as a person reads it on a terminal.
#pragma once

#include <span>
#include <string>

#include "verify/report/report.h"

namespace ibverify {

// How many findings of one requirement are shown unless the user asks for more.
inline constexpr size_t kTerminalWitnesses = 5;
inline constexpr size_t kListedWitnesses = 100;  // In files.

struct TerminalStyle {
  bool colour = false;
  size_t max_witnesses = kTerminalWitnesses;
  std::span<const std::string> evidence_paths;  // For suggested commands.
};

std::string RenderTerminal(const Report& report, const TerminalStyle& style);

// The lines that explain an entry, unindented and safe to print.
std::vector<std::string> Details(const Entry& entry, const TerminalStyle& style);

}  // namespace ibverify
