#include <fmt/core.h>

#include "src/formats/perftest/fields.h"
#include "src/formats/perftest/formats.h"

namespace ibverify {
namespace perftest {
namespace {

// With no heading, only exact arithmetic shows that a line is perftest's.
constexpr double kUnitSlack = 1.001;

struct BareRow {
  std::optional<int> exit_status;
  std::optional<Figures> figures;  // A run that failed may have none.
};

std::optional<Figures> ParseFigures(Scanner scan) {
  uint64_t bytes = 0, iterations = 0;
  std::string_view peak, average, rate;
  if (!(scan.Decimal(bytes) && scan.Decimal(iterations) && scan.Word(peak) && scan.Word(average) &&
        scan.Word(rate) && scan.AtEnd())) {
    return std::nullopt;
  }
  Figures figures;
  figures.Set(Figures::kBytes, static_cast<double>(bytes));
  figures.Set(Figures::kIterations, static_cast<double>(iterations));
  const auto set = [&](Figures::Role role, std::string_view word) {
    Scanner digits(word);
    double value = 0;
    if (!TakeReal(digits, value) || !digits.AtEnd()) return false;
    figures.Set(role, value);
    return word.find_first_of(".nN") != std::string_view::npos;
  };
  const bool has_six_decimals =
      rate.size() - rate.find('.') == 7 || rate.find_first_of("nN") != rate.npos;
  if (!(set(Figures::kOther, peak) && set(Figures::kAverage, average) &&
        set(Figures::kRate, rate) && has_six_decimals && figures.InferUnit(kUnitSlack))) {
    return std::nullopt;
  }
  return figures;
}

std::optional<BareRow> ParseRow(std::string_view line) {
  if (auto figures = ParseFigures(Scanner(line))) return BareRow{.figures = figures};
  Scanner scan(line);
  unsigned run = 0;
  uint8_t status = 0;
  if (!(scan.Decimal(run) && scan.Decimal(status))) return std::nullopt;
  const BareRow row{.exit_status = status, .figures = ParseFigures(scan)};
  double number = 0;
  if (!row.figures && TakeReal(scan, number)) return std::nullopt;
  return row;
}

bool Starts(std::string_view text) {
  // The first runs may have failed, and left no figures to know the file by.
  Scanner scan(text);
  std::optional<BareRow> row = ParseRow(scan.rest());
  if (!row || row->figures) return row.has_value();
  while (row && !row->figures && scan.NextLine()) row = ParseRow(scan.rest());
  return row && row->figures && row->exit_status;
}

void Read(LineReader& lines, Documents& documents) {
  for (std::string_view line; lines.Next(line);) {
    const std::optional<BareRow> row = ParseRow(line);
    if (!row) {
      if (uint64_t number = 0; Scanner(line).Decimal(number)) {
        lines.Reject("this is no row of size, iterations, peak, average and message rate");
      } else {
        lines.Skip();
      }
      continue;
    }
    PerftestRun run{.file = lines.name(), .line = lines.line_number(), .setup = {.test = "BW"}};
    if (row->figures) {
      run.rows.push_back(row->figures->Row(*row->figures->InferUnit(kUnitSlack), lines));
    }
    if (row->exit_status) {
      run.completion = row->figures ? Completion::kFinished : Completion::kCutShort;
    }
    if (row->exit_status.value_or(0) != 0) {
      run.failure = Located(lines, fmt::format("exit status {}", *row->exit_status));
    }
    documents.Add(std::move(run));
  }
}

}  // namespace
}  // namespace perftest

Format PerftestRowsFormat() {
  return {.name = "perftest rows", .starts = perftest::Starts, .read = perftest::Read};
}

}  // namespace ibverify
