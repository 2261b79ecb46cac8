#include "src/formats/nccl/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "src/formats/input/scanner.h"

namespace ibverify::nccl {
namespace {

// Large figures and errors have exponents.
std::optional<double> Number(std::string_view word) {
  double value = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  return error == std::errc() && end == word.end() ? std::optional(value) : std::nullopt;
}

bool TakeSizes(Scanner& scan, Row& row) {
  std::string_view type;
  if (!(scan.Decimal(row.bytes) && scan.Decimal(row.elements) && scan.Word(type))) return false;
  row.type = type;
  return std::isalpha(static_cast<unsigned char>(type[0])) != 0;
}

}  // namespace

int ElementSize(std::string_view type) {
  constexpr std::pair<std::string_view, int> kTypes[] = {
      {"int8", 1},   {"uint8", 1}, {"char", 1}, {"f8", 1},    {"fp8", 1},
      {"bf8", 1},    {"half", 2},  {"bf", 2},   {"int64", 8}, {"uint64", 8},
      {"double", 8}, {"float", 4}, {"int", 4},  {"uint32", 4}};
  for (const auto& [name, size] : kTypes) {
    if (Scanner(type).Take(name)) return size;
  }
  return 0;
}

bool Table::IsHeading(std::string_view text) {
  Scanner scan(text);
  return scan.Maybe("#") && (scan.Take("size count type") || scan.Take("bytes N type")) &&
         scan.SkipPast("algbw busbw");
}

bool Table::StartsRow(std::string_view text) {
  Scanner scan(text);
  Row row;
  return TakeSizes(scan, row) && ElementSize(row.type) != 0;
}

Table::Table(std::string_view heading) {
  Scanner scan(heading);
  // Until 2019 the heading began so, and gave no units.
  in_milliseconds_ = scan.Maybe("#") && scan.Take("bytes");
  for (std::string_view word; scan.Word(word);) {
    const auto is = [&](std::string_view name) { return SameWord(word, name); };
    has_root_ |= is("root");
    cpu_time_ |= is("cputime");
    const Column column = is("time") || is("cputime")   ? kTime
                          : is("algbw")                 ? kAlgorithm
                          : is("busbw")                 ? kBus
                          : is("#wrong") || is("wrong") ? kWrongCount
                          : is("error") || is("res")    ? kLargestError
                                                        : kOther;
    if (column == kTime || !columns_.empty()) columns_.push_back(column);
  }
  while (!columns_.empty() && columns_.back() == kOther) columns_.pop_back();
}

std::optional<Table> Table::Fitting(std::string_view text) {
  if (!StartsRow(text)) return {};
  const std::string_view line = text.substr(0, text.find('\n'));
  const bool has_errors = line.find("e-") != line.npos || line.find("e+00") != line.npos;
  for (const char* root : {"root", ""}) {
    const Table table(fmt::format("{0} time algbw busbw {1} time algbw busbw {1}", root,
                                  has_errors ? "error" : "#wrong"));
    if (table.Parse(line)) return table;
  }
  return {};
}

bool Table::Set(Column column, std::string_view word, Placement& placement) const {
  const bool is_check = column == kWrongCount || column == kLargestError;
  if (column == kOther || (is_check && SameWord(word, "N/A"))) return true;
  // Older rccl-tests mark an error that is over the limit.
  const bool is_marked = is_check && word.ends_with('*');
  const std::optional<double> value = Number(word.substr(0, word.size() - is_marked));
  if (!value) return false;
  placement.checked |= is_check;
  if (column == kWrongCount && *value != 0) {
    placement.fault = fmt::format("{} {} wrong", word, *value == 1 ? "value is" : "values are");
  } else if (is_check && (is_marked || !std::isfinite(*value))) {
    placement.fault = fmt::format("a value is wrong by {}", word);
  } else if (!std::isfinite(*value) || *value < 0) {
    placement.fault = fmt::format("a figure is {}", word);
  } else if (column == kTime) {
    placement.microseconds = *value * (in_milliseconds_ ? 1000 : 1);
  } else if (!is_check) {
    (column == kBus ? placement.bus_bandwidth : placement.algorithm_bandwidth) = *value;
  }
  return true;
}

std::optional<Row> Table::Parse(std::string_view text, bool may_lack_in_place) const {
  Scanner scan(text);
  Row row;
  std::string_view word;
  if (!TakeSizes(scan, row) || std::ranges::count(columns_, kBus) == 0) return {};
  // Some collectives leave the operation blank.
  if (Scanner after = scan; after.Word(word) && !Number(word)) {
    if (!SameWord(word, "none")) row.operation = word;
    scan = after;
  }
  if (has_root_ &&
      !(scan.Word(word) && word.find('.') == word.npos && Scanner(word).Decimal(row.root))) {
    return {};
  }
  for (const Column column : columns_) {
    if (column == kTime && may_lack_in_place && !row.placements.empty() && scan.AtEnd()) break;
    if (column == kTime) row.placements.emplace_back();
    if (!scan.Word(word) || !Set(column, word, row.placements.back())) return {};
  }
  return row;
}

}  // namespace ibverify::nccl
