// In `(ibnetdiscover; dump_fts) 2>&1`, a shell's last words may be all that is left of the tables.
#pragma once

#include <algorithm>
#include <array>

#include "src/formats/input/line_reader.h"

namespace ibverify {

// LineReader::Skip() for the last `line`, unless it says that a command died or never started.
inline void SkipUnlessFatal(LineReader& lines, std::string_view line) {
  constexpr std::array kFatal{"sudo: a password is required",
                              "sudo: a terminal is required",
                              "sudo: no tty",
                              "ssh: ",
                              "Permission denied",
                              "Segmentation fault",
                              "Bus error",
                              "Aborted",
                              "Killed",
                              "Terminated"};
  // A script's shell puts its name and the process in front: "run.sh: line 2: 4711 Killed ...".
  Scanner scanner(line);
  if (uint64_t number = 0; line.find(": line ") != std::string_view::npos) {
    if (scanner.SkipPast(": line ") && scanner.SkipPast(":")) scanner.Decimal(number);
  }
  if (std::ranges::any_of(kFatal, [&](const char* words) { return scanner.Take(words); })) {
    lines.Fail("a command failed here, so its output is missing: " + std::string(line));
  }
  lines.Skip();
}

}  // namespace ibverify
