// One START_X ... END_X section of ibdiagnet's db_csv.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "src/formats/input/line_reader.h"

namespace ibverify {

// This is not quite CSV: text is quoted, but nothing in it is escaped.
class CsvSection {
 public:
  using OptionalColumn = std::optional<size_t>;

  // `lines` has just read the START_ line.
  CsvSection(LineReader& lines, std::string name);

  const std::string& name() const { return name_; }
  uint64_t line_number() const { return lines_.line_number(); }
  [[noreturn]] void Fail(std::string_view cause) const { lines_.Fail(cause); }

  // Letter case varies between versions, and is ignored.
  OptionalColumn FindColumn(std::string_view heading) const;
  size_t Column(std::string_view heading) const;

  // False at the END_ line. Throws InputError if the file ends first, or past the limit on rows.
  bool NextRow();
  // The same, but passes over rows that have another number of fields than the heading.
  bool NextWholeRow();
  // The same, where the last column is free text, which may hold commas and run over several lines.
  bool NextRowEndingInText();
  void SkipRows();

  std::string_view Text(size_t column) const;
  // Decimal, or hex after 0x. Nothing for a missing column, or for a mark such as N/A.
  std::optional<uint64_t> Value(OptionalColumn column, size_t bytes = sizeof(uint64_t)) const {
    if (!column) return std::nullopt;
    // Most fields are one digit.
    const std::string_view field = Field(*column);
    if (field.size() == 1 && field[0] >= '0' && field[0] <= '9') return field[0] - '0';
    return LongerValue(*column, bytes);
  }
  // The same, but 0 in place of nothing.
  template <class T>
  T Number(OptionalColumn column) const {
    return static_cast<T>(Value(column, sizeof(T)).value_or(0));
  }

 private:
  std::string_view Field(size_t column) const {
    const uint32_t start = ends_[column] + 1;
    return {line_.data() + start, ends_[column + 1] - start};
  }
  std::optional<uint64_t> LongerValue(size_t column, size_t bytes) const;
  bool NextLine(std::string_view& line);
  void Split(std::string_view line, bool to_last_quote);
  void CountRow();
  bool SplitToFit(std::string_view line);
  [[noreturn]] void FailOnFieldCount() const;

  LineReader& lines_;
  std::string name_;
  bool ended_ = false;
  bool in_text_ = false;  // The last row left a quote open.
  uint64_t rows_ = 0;
  std::vector<std::string> headings_;
  std::string_view line_;
  std::vector<uint32_t> ends_;  // Field n lies between offsets ends_[n] and ends_[n + 1] of line_.
  size_t field_count_ = 0;
};

// The text of a section, kept so that it can be read later and on another thread.
class KeptSection {
 public:
  // `lines` has just read the START_ line, and is left after the END_ line. Throws InputError.
  KeptSection(LineReader& lines, std::string name);

  void Read(const std::function<void(CsvSection&)>& read) const;

 private:
  std::string file_;
  std::string name_;
  uint64_t start_line_;
  std::string text_;
};

}  // namespace ibverify
