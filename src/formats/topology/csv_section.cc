#include "src/formats/topology/csv_section.h"

#include <fmt/core.h>

#include "src/formats/input/scanner.h"

namespace ibverify {

CsvSection::CsvSection(LineReader& lines, std::string name)
    : lines_(lines), name_(std::move(name)) {
  if (std::string_view line; NextLine(line)) Split(line);
  headings_.assign(fields_.begin(), fields_.end());
}

std::optional<size_t> CsvSection::FindColumn(std::string_view heading) const {
  for (size_t column = 0; column < headings_.size(); ++column) {
    if (SameWord(headings_[column], heading)) return column;
  }
  return std::nullopt;
}

size_t CsvSection::Column(std::string_view heading) const {
  const std::optional<size_t> column = FindColumn(heading);
  if (!column && !ended_) lines_.Fail(fmt::format("section {} has no column {}", name_, heading));
  return column.value_or(0);
}

bool CsvSection::NextLine(std::string_view& line) {
  if (ended_) return false;
  if (!lines_.Next(line) || Scanner(line).Take("START_")) {
    lines_.Fail(fmt::format("section {0} is cut short: END_{0} is missing", name_));
  }
  ended_ = Scanner(line).Take("END_");
  return !ended_;
}

void CsvSection::Split(std::string_view line) {
  fields_.clear();
  for (size_t start = 0; start <= line.size();) {
    size_t end = start;
    if (end < line.size() && line[end] == '"') end = line.rfind('"');
    while (end < line.size() && line[end] != ',') ++end;
    std::string_view field = Trim(line.substr(start, end - start));
    if (field.size() >= 2 && field.front() == '"') field = Trim(field.substr(1, field.size() - 2));
    fields_.push_back(field);
    start = end + 1;
  }
}

bool CsvSection::NextRow() {
  std::string_view line;
  if (!NextLine(line)) return false;
  Split(line);
  if (fields_.size() != headings_.size()) {
    lines_.Fail(fmt::format("the row has {} fields, but section {} has {} columns", fields_.size(),
                            name_, headings_.size()));
  }
  return true;
}

void CsvSection::SkipRows() {
  for (std::string_view line; NextLine(line);) continue;
}

uint64_t CsvSection::Whole(size_t column, size_t bytes) const {
  Scanner scanner(fields_[column]);
  uint64_t number = 0;
  const bool read = scanner.Take("N/A") || scanner.PrefixedHex(number) || scanner.Decimal(number);
  if (!read || !scanner.AtEnd() || (bytes < sizeof(number) && number >> (8 * bytes) != 0)) {
    lines_.Fail(fmt::format("'{}' is no {}", fields_[column], headings_[column]));
  }
  return number;
}

}  // namespace ibverify
