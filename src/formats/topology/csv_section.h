// One START_X ... END_X section of ibdiagnet's db_csv.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/formats/input/line_reader.h"

namespace ibverify {

// This is not quite CSV: a node description is quoted, but nothing in it is escaped.
class CsvSection {
 public:
  // `lines` has just read the START_ line.
  CsvSection(LineReader& lines, std::string name);

  // Letter case varies between versions, and is ignored.
  std::optional<size_t> FindColumn(std::string_view heading) const;
  size_t Column(std::string_view heading) const;

  // False at the END_ line. Throws InputError if the file ends first.
  bool NextRow();
  void SkipRows();

  std::string_view Text(size_t column) const { return fields_[column]; }
  // Decimal, or hex after 0x. "N/A" gives 0.
  template <class T>
  T Number(size_t column) const {
    return static_cast<T>(Whole(column, sizeof(T)));
  }

 private:
  bool NextLine(std::string_view& line);
  void Split(std::string_view line);
  uint64_t Whole(size_t column, size_t bytes) const;

  LineReader& lines_;
  std::string name_;
  bool ended_ = false;
  std::vector<std::string> headings_;
  std::vector<std::string_view> fields_;
};

}  // namespace ibverify
