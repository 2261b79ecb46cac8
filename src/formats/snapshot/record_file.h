// The frame of the files that only ibverify writes: a heading with a version, one
// record on each line, and a last line that counts the records.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "src/formats/input/line_reader.h"

namespace ibverify {

struct RecordFile {
  std::string_view heading;  // "ibverify sweep"
  unsigned version;          // The newest. Every earlier one is read too.

  bool Starts(std::string_view text) const;

  // Reads each such file in `lines`. `record` takes one line, and returns whether it is
  // sound; `finish` is called after the last. Throws InputError on a damaged or short file.
  void Read(LineReader& lines, const std::function<bool(Scanner&)>& record,
            const std::function<void()>& finish) const;

  // `records` is whole lines.
  std::string Framed(std::string_view records) const;
};

// The rest of the line, for a record that ends in free text.
std::string TakeRest(Scanner& scanner);
// Users' text as it can stand in such a record: on one line, and without control characters.
std::string OnOneLine(std::string text);

}  // namespace ibverify
