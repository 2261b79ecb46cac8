#include "src/formats/ibdiagnet/csv_section.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "src/formats/input/scanner.h"
#include "src/formats/topology/topology_dump.h"

namespace ibverify {
namespace {

// What ibdiagnet writes for a counter that the device lacks.
constexpr uint64_t kUnsupported = 0xFFFF'FFFF'FFFF'FFFE;

bool MeansNoValue(std::string_view text) {
  return text == "-1" || SameWord(text, "N/A") || SameWord(text, "NA") || SameWord(text, "ERR");
}

// "0x" and 16 digits, as GUIDs are written: a table takes a third of the time of std::from_chars.
bool ParseGuid(std::string_view text, uint64_t& guid) {
  static constexpr uint8_t kNoDigit = 0x10;
  static constexpr auto kDigits = [] {
    std::array<uint8_t, 256> digits{};
    digits.fill(kNoDigit);
    for (uint8_t value = 0; value < 16; ++value) digits["0123456789abcdef"[value]] = value;
    return digits;
  }();
  if (text.size() != 18 || !text.starts_with("0x")) return false;
  uint8_t seen = 0;
  for (const unsigned char c : text.substr(2)) {
    seen |= kDigits[c];
    guid = guid << 4 | kDigits[c];
  }
  return (seen & kNoDigit) == 0;
}

std::string_view NextLineOf(std::string_view section, LineReader& lines, bool& ended) {
  std::string_view line;
  if (!lines.Next(line) || Scanner(line).Take("START_")) {
    lines.Fail(fmt::format("section {0} is cut short: END_{0} is missing", section));
  }
  ended = Scanner(line).Take("END_");
  return line;
}

}  // namespace

CsvSection::CsvSection(LineReader& lines, std::string name)
    : lines_(lines), name_(std::move(name)) {
  if (std::string_view line; NextLine(line)) Split(line, /*to_last_quote=*/false);
  for (size_t column = 0; column < field_count_; ++column) headings_.emplace_back(Text(column));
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
  line = NextLineOf(name_, lines_, ended_);
  return !ended_;
}

void CsvSection::Split(std::string_view line, bool to_last_quote) {
  line_ = line;
  if (ends_.size() < line.size() + 2) ends_.resize(line.size() + 2);
  uint32_t* next = ends_.data();
  *next++ = UINT32_MAX;  // The first field starts one further on, at 0.
  size_t at = 0;
  // Without a branch for each byte, which fields of one or two digits would mostly mispredict.
  const auto note_commas_before = [&](size_t stop) {
    for (; at < stop; ++at) {
      *next = at;
      next += line[at] == ',';
    }
  };
  for (size_t quote = 0; (quote = line.find('"', at)) != std::string_view::npos;) {
    note_commas_before(quote);
    const bool opens_field = quote == static_cast<uint32_t>(next[-1] + 1);
    const size_t close = to_last_quote ? line.rfind('"') : line.find("\",", quote + 1);
    at = opens_field ? std::min(close, line.size() - 1) + 1 : quote + 1;
  }
  note_commas_before(line.size());
  *next = line.size();
  field_count_ = next - ends_.data();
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
  if (field_count_ != headings_.size()) Split(line, /*to_last_quote=*/true);
  return field_count_ == headings_.size();
}

void CsvSection::FailOnFieldCount() const {
  Fail(fmt::format("the row has {} fields, but section {} has {} columns", field_count_, name_,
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
    const bool has_guid = field_count_ > 1 && Scanner(Field(1)).Take("0x");
    if (in_text_ && !has_guid) continue;
    if (field_count_ < headings_.size()) FailOnFieldCount();
    in_text_ = std::ranges::count(line, '"') % 2 != 0;
    field_count_ = headings_.size();
    ends_[field_count_] = line.size();
    return true;
  }
  return false;
}

void CsvSection::SkipRows() {
  for (std::string_view line; NextLine(line);) continue;
}

std::string_view CsvSection::Text(size_t column) const {
  std::string_view text = Trim(Field(column));
  if (!text.starts_with('"')) return text;
  text.remove_prefix(1);
  if (text.ends_with('"')) text.remove_suffix(1);
  return Trim(text);
}

std::optional<uint64_t> CsvSection::LongerValue(size_t column, size_t bytes) const {
  if (uint64_t guid = 0;
      bytes == sizeof(guid) && ParseGuid(Field(column), guid) && guid != kUnsupported)
    return guid;
  const std::string_view text = Text(column);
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
                   headings_[column]));
}

KeptSection::KeptSection(LineReader& lines, std::string name)
    : file_(lines.name()), name_(std::move(name)), start_line_(lines.line_number()) {
  constexpr size_t kMaxBytes = size_t{1} << 30;
  constexpr size_t kUsualBytes = 8 << 20;  // Pages that stay untouched cost nothing.
  text_.reserve(kUsualBytes);
  uint64_t last_line = start_line_;
  for (bool ended = false; !ended;) {
    const std::string_view line = NextLineOf(name_, lines, ended);
    const uint64_t line_ends = lines.line_number() - std::exchange(last_line, lines.line_number());
    if (text_.size() + line_ends > kMaxBytes)
      lines.Fail(fmt::format("section {} is over 1 GiB", name_));
    text_.append(line_ends - 1, '\n').append(line).push_back('\n');
  }
}

void KeptSection::Read(const std::function<void(CsvSection&)>& read) const {
  Input input(file_, text_);
  LineReader lines(input);
  lines.CountLines(start_line_);
  CsvSection section(lines, name_);
  read(section);
}

}  // namespace ibverify
