#include "src/formats/ibdiagnet/csv_section.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "src/formats/input/scanner.h"
#include "src/formats/topology/topology_dump.h"

namespace ibverify {
namespace {

// What ibdiagnet writes for a counter that the device lacks.
constexpr uint64_t kUnsupported = 0xFFFF'FFFF'FFFF'FFFE;

bool MeansNoValue(std::string_view text) {
  return text == "-1" || SameWord(text, "N/A") || SameWord(text, "NA") || SameWord(text, "ERR");
}

}  // namespace

CsvSection::CsvSection(LineReader& lines, std::string name)
    : lines_(lines), name_(std::move(name)) {
  if (std::string_view line; NextLine(line)) Split(line, /*to_last_quote=*/false);
  for (size_t column = 0; column < fields_.size(); ++column) headings_.emplace_back(Text(column));
}

CsvSection::OptionalColumn CsvSection::FindColumn(std::string_view heading) const {
  for (size_t column = 0; column < headings_.size(); ++column) {
    if (SameWord(headings_[column], heading)) return column;
  }
  return std::nullopt;
}

size_t CsvSection::Column(std::string_view heading) const {
  const OptionalColumn column = FindColumn(heading);
  if (!column && !ended_) Fail(fmt::format("section {} has no column {}", name_, heading));
  return column.value_or(0);
}

bool CsvSection::NextLine(std::string_view& line) {
  if (ended_) return false;
  if (!lines_.Next(line) || Scanner(line).Take("START_")) {
    Fail(fmt::format("section {0} is cut short: END_{0} is missing", name_));
  }
  ended_ = Scanner(line).Take("END_");
  return !ended_;
}

void CsvSection::Split(std::string_view line, bool to_last_quote) {
  fields_.clear();
  const char* const end = line.data() + line.size();
  for (const char* start = line.data();; ++start) {
    const char* at = start;
    if (at != end && *at == '"') {
      const size_t close = to_last_quote ? line.rfind('"') : line.find("\",", at + 1 - line.data());
      at = line.data() + std::min(close, line.size());
    }
    while (at != end && *at != ',') ++at;
    fields_.emplace_back(start, at);
    if (at == end) return;
    start = at;
  }
}

void CsvSection::CountRow() {
  if (++rows_ > DumpBuilder::kMaxRecords) {
    Fail(fmt::format("section {} has over {} rows", name_, DumpBuilder::kMaxRecords));
  }
}

// A description may itself hold a quote and a comma.
bool CsvSection::SplitToFit(std::string_view line) {
  CountRow();
  Split(line, /*to_last_quote=*/false);
  if (fields_.size() != headings_.size()) Split(line, /*to_last_quote=*/true);
  return fields_.size() == headings_.size();
}

void CsvSection::FailOnFieldCount() const {
  Fail(fmt::format("the row has {} fields, but section {} has {} columns", fields_.size(), name_,
                   headings_.size()));
}

bool CsvSection::NextRow() {
  std::string_view line;
  if (!NextLine(line)) return false;
  if (!SplitToFit(line)) FailOnFieldCount();
  return true;
}

bool CsvSection::NextWholeRow() {
  for (std::string_view line; NextLine(line);) {
    if (SplitToFit(line)) return true;
  }
  return false;
}

bool CsvSection::NextRowEndingInText() {
  for (std::string_view line; NextLine(line);) {
    CountRow();
    Split(line, /*to_last_quote=*/false);
    const bool has_guid = fields_.size() > 1 && Scanner(fields_[1]).Take("0x");
    if (in_text_ && !has_guid) continue;
    if (fields_.size() < headings_.size()) FailOnFieldCount();
    in_text_ = std::ranges::count(line, '"') % 2 != 0;
    fields_.resize(headings_.size());
    fields_.back() = {fields_.back().data(), line.data() + line.size()};
    return true;
  }
  return false;
}

void CsvSection::SkipRows() {
  for (std::string_view line; NextLine(line);) continue;
}

std::string_view CsvSection::Text(size_t column) const {
  std::string_view text = Trim(fields_[column]);
  if (!text.starts_with('"')) return text;
  text.remove_prefix(1);
  if (text.ends_with('"')) text.remove_suffix(1);
  return Trim(text);
}

std::optional<uint64_t> CsvSection::Value(OptionalColumn column, size_t bytes) const {
  if (!column) return std::nullopt;
  const std::string_view field = fields_[*column];
  if (field.size() == 1 && absl::ascii_isdigit(field.front()))
    return field.front() - '0';  // Most are.
  const std::string_view text = Text(*column);
  Scanner scanner(text);
  uint64_t number = 0;
  if ((scanner.PrefixedHex(number) || scanner.Decimal(number)) && scanner.AtEnd()) {
    if (number == kUnsupported) return std::nullopt;
    if (bytes == sizeof(number) || number >> (8 * bytes) == 0) return number;
  } else if (MeansNoValue(text)) {
    return std::nullopt;
  }
  // In a damaged row, any field may be the one that holds a key.
  const bool has_keys = FindColumn("MKey") || FindColumn("Sm_Key");
  Fail(fmt::format("{} is no {}", has_keys ? "the value" : fmt::format("'{}'", text),
                   headings_[*column]));
}

}  // namespace ibverify
