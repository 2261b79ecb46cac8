// For formats that a library parses from memory.
#pragma once

#include <string>

#include "src/fabric/input_error.h"
#include "src/formats/input/read_documents.h"

namespace ibverify {

// The rest of the file. Throws InputError past 256 MiB.
inline std::string WholeText(LineReader& lines) {
  constexpr size_t kMaxBytes = 256 << 20;
  Input& input = lines.input();
  std::string text;
  for (std::string_view more; !(more = input.Peek()).empty(); input.Consume(more.size())) {
    text += more;
    if (text.size() > kMaxBytes) throw InputError(lines.name(), "is larger than 256 MiB");
  }
  return text;
}

inline std::string WholeText(const std::string& path) {
  std::string text;
  ReadTextFile(path, [&](LineReader& lines) { text += WholeText(lines); });
  return text;
}

}  // namespace ibverify
