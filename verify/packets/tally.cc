#include "verify/packets/tally.h"

#include <fmt/format.h>

#include <algorithm>

namespace ibverify::packets {

const Tally::Part& Tally::PartWith(uint64_t frame) const {
  return *(std::ranges::lower_bound(parts, std::max<uint64_t>(frame, 1), {}, &Part::frames_before) -
           1);
}

std::string Tally::FrameName(uint64_t frame) const {
  const Part& part = PartWith(frame);
  return fmt::format("frame {}{}{}", frame - part.frames_before, parts.size() > 1 ? " of " : "",
                     parts.size() > 1 ? part.file : "");
}

std::vector<uint64_t> Tally::NumbersInFile(const std::vector<uint64_t>& frames) const {
  std::vector<uint64_t> numbers;
  for (const uint64_t frame : frames) {
    const Part& part = PartWith(frame);
    if (&part == &PartWith(frames.front())) numbers.push_back(frame - part.frames_before);
  }
  return numbers;
}

std::string Captures::Labelled(const std::string& file, const std::string& text) const {
  const bool one_file = tallies.size() == 1 && tallies.front().parts.size() == 1;
  return one_file ? text : fmt::format("{}: {}", file, text);
}

}  // namespace ibverify::packets
