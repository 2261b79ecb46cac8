// Recovers each writer's own text from a file whose lines have prefixes, as pdsh, mpirun, srun,
// kubectl, loggers and mail programs leave it. Readers then never see a prefix.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "src/formats/input/input.h"

namespace ibverify {

// The writers' lines are mixed, so such a file is held in memory.
inline constexpr size_t kMaxPrefixedBytes = 1 << 30;

// The lines of one host, rank, container or level of quoting.
struct WriterText {
  std::string text;
  std::vector<uint32_t> line_numbers;  // Of each line, in the file.
};

struct PrefixSearch {
  // Whether some format starts at the first line of a text.
  std::function<bool(std::string_view text)> starts;
  size_t bytes = 0;             // How far into the file a prefixed format may start.
  bool has_plain_data = false;  // A format starts in the file as it is.
};

// If a format starts once a prefix is removed, consumes the file and returns one text for each
// writer that has a format, from the line where that starts. What the other writers said, which
// may be a failure, ends the last text. Otherwise consumes nothing and returns nothing.
// O(bytes). Throws InputError past kMaxPrefixedBytes.
std::vector<WriterText> SplitPrefixedText(Input& file, const PrefixSearch& search);

}  // namespace ibverify
