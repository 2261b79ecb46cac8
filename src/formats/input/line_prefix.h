// What launchers, loggers and mail programs put in front of each line of a tool's output.
#pragma once

#include <optional>
#include <string_view>

namespace ibverify {

// One piece of such a prefix. A line may have several: "12:00:01 node-1: ".
struct LinePrefix {
  enum Kind : char {
    kQuote,    // "> > "
    kTime,     // "2026-01-02T12:00:01.5Z ", "Jan  2 12:00:01 ", "[  12.345678] "
    kBracket,  // "[pod/a/b] ", "[1,0]", "(head, rank=0) "
    kStream,   // "<stdout>:", which mpirun puts after the rank
    kName,     // "node-1: ", " 0: ", "unit[12]: ", "web-1  | "
    kWord,     // After a time: a host's name, a log level
  };

  Kind kind;
  std::string_view label;  // What tells one writer's lines from another's; may be empty.
};

// Removes the first piece from `line`, with one blank after it. Data often looks like a prefix
// too, so this alone does not show that the line has one. O(length of the piece).
std::optional<LinePrefix> TakeLinePrefix(std::string_view& line, bool after_time);

}  // namespace ibverify
