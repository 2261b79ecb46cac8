// In `(ibnetdiscover; dump_fts) 2>&1`, a shell's last words may be all that is left of the tables.
#pragma once

#include "src/formats/failures/failures.h"
#include "src/formats/input/line_reader.h"

namespace ibverify {

// LineReader::Skip() for the last `line`, unless it says that a command died or never started.
inline void SkipUnlessFatal(LineReader& lines, std::string_view line) {
  if (SaysCommandDied(line) || SaysLoginFailed(line)) {
    lines.Fail("a command failed here, so its output is missing: " + std::string(line));
  }
  lines.Skip();
}

}  // namespace ibverify
