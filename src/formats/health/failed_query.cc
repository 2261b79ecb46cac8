// What is left where a tool failed or could not be run:
//
//   perfquery: iberror: failed: perfquery
//   bash: ibnetdiscover: command not found
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "src/formats/health/formats.h"

namespace ibverify {
namespace {

constexpr std::array<std::string_view, 7> kTools{
    "ibnetdiscover", "iblinkinfo", "ibdiagnet", "perfquery", "ibqueryerrors", "sminfo", "saquery"};

bool TakeTool(Scanner& scan, std::string_view& tool) {
  if (!scan.Word(tool) || !tool.ends_with(':')) return false;
  tool.remove_suffix(1);
  tool = tool.substr(tool.rfind('/') + 1);
  return true;
}

bool Starts(std::string_view text) {
  Scanner scan(text);
  std::string_view tool;
  if (!TakeTool(scan, tool)) return false;
  if (tool.ends_with("sh") || tool == "sudo") {
    if (unsigned line = 0; scan.Maybe("line") && scan.Decimal(line)) scan.Maybe(":");
    if (!TakeTool(scan, tool)) return false;
  }
  return std::ranges::count(kTools, tool) != 0 &&
         (scan.Take("iberror:") || scan.Take("command not found") || scan.Take("not found") ||
          scan.Take("Permission denied"));
}

void Read(LineReader& lines, Documents&) {
  std::string_view line;
  lines.Next(line);
  lines.Fail(fmt::format("a tool failed here, so its evidence is missing: {}", line));
}

}  // namespace

Format FailedQueryFormat() { return {.name = "a tool's error", .starts = Starts, .read = Read}; }

}  // namespace ibverify
