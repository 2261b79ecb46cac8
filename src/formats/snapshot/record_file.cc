#include "src/formats/snapshot/record_file.h"

#include <fmt/core.h>

#include <algorithm>

namespace ibverify {
namespace {

void ReadRecords(LineReader& lines, const std::function<bool(Scanner&)>& record) {
  uint64_t records = 0;
  for (std::string_view line; lines.Next(line); ++records) {
    Scanner scanner(line);
    if (scanner.Take("end")) {
      if (uint64_t count = 0; scanner.Decimal(count) && count == records) return;
      lines.Fail(fmt::format("this is not the count of the {} records above", records));
    }
    if (!record(scanner) || !scanner.AtEnd()) lines.Fail("a damaged record");
  }
  lines.Fail("the file is cut short: its last line is not `end`");
}

}  // namespace

bool RecordFile::Starts(std::string_view text) const {
  Scanner scanner(text);
  unsigned found = 0;
  return scanner.Take(heading) && scanner.Decimal(found);
}

void RecordFile::Read(LineReader& lines, const std::function<bool(Scanner&)>& record,
                      const std::function<void()>& finish) const {
  for (std::string_view line; lines.Next(line);) {
    Scanner scanner(line);
    if (!scanner.Take(heading)) {
      lines.Skip();
      continue;
    }
    if (unsigned found = 0; !scanner.Decimal(found) || found == 0 || found > version) {
      lines.Fail(fmt::format("this release reads this format up to version {} only", version));
    }
    ReadRecords(lines, record);
    finish();
  }
}

std::string RecordFile::Framed(std::string_view records) const {
  return fmt::format("{} {}\n{}end {}\n", heading, version, records,
                     std::ranges::count(records, '\n'));
}

std::string TakeRest(Scanner& scanner) {
  std::string rest(Trim(scanner.rest()));
  scanner = Scanner("");
  return rest;
}

std::string OnOneLine(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return text;
}

}  // namespace ibverify
