// What must be checked of a text before toml++ parses it.
#pragma once

#include <string>
#include <string_view>

#include "src/fabric/input_error.h"

namespace ibverify {

// The library recurses, without a limit, on the parts of a dotted key.
inline void RefuseEndlessKeys(const std::string& file, std::string_view text) {
  constexpr size_t kMaxDots = 4096;
  uint64_t line = 1;
  size_t dots = 0;
  for (const char c : text) {
    line += c == '\n';
    dots = c == '\n' ? 0 : dots + (c == '.');
    if (dots > kMaxDots)
      throw InputError(file, line, fmt::format("a line holds over {} dots", kMaxDots));
  }
}

}  // namespace ibverify
