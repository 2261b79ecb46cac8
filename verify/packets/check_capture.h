// Streams a capture through the packet checks.
#pragma once

#include <memory>

#include "src/formats/input/input.h"
#include "verify/packets/tally.h"

namespace ibverify::packets {

inline constexpr size_t kMaxFlows = 2'000'000;

// O(bytes) time and O(flows) memory.
class CaptureChecker {
 public:
  CaptureChecker();
  ~CaptureChecker();

  // Takes the next file of the capture. Throws InputError if it is damaged, and on more than
  // kMaxFlows flows.
  void Read(Input& input);
  // Call once, after at least one Read().
  Tally Finish();

 private:
  class Checks;
  std::unique_ptr<Checks> checks_;
};

}  // namespace ibverify::packets
