// What is left where a tool failed or could not be run:
//
//   perfquery: iberror: failed: perfquery
//   bash: ibnetdiscover: command not found
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "src/formats/failures/failures.h"
#include "src/formats/health/formats.h"

namespace ibverify {
namespace {

constexpr std::array<std::string_view, 7> kTools{
    "ibnetdiscover", "iblinkinfo", "ibdiagnet", "perfquery", "ibqueryerrors", "sminfo", "saquery"};

bool IsTool(std::string_view name) { return std::ranges::count(kTools, name) != 0; }

bool Starts(std::string_view text) {
  return SaysProgramFailed(text, IsTool) || SaysProgramDied(text, IsTool);
}

void Read(LineReader& lines, Documents&) {
  std::string_view line;
  lines.Next(line);
  lines.Fail(fmt::format("a tool failed here, so its evidence is missing: {}", line));
}

}  // namespace

Format FailedQueryFormat() { return {.name = "a tool's error", .starts = Starts, .read = Read}; }

}  // namespace ibverify
