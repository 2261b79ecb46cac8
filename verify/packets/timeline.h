// Gathers a Timeline of bounded size from a capture whose length is not known yet.
#pragma once

#include <optional>

#include "verify/packets/health_tally.h"

namespace ibverify::packets {

class TimelineBuilder {
 public:
  static constexpr size_t kMostSteps = 256;

  explicit TimelineBuilder(Timeline& timeline) : timeline_(timeline) {}

  // The first call gives the start, and earlier times count as that. O(1), amortised.
  Timeline::Step& At(Nanoseconds time) {
    if (time < begin_ || time >= end_) [[unlikely]]
      Seek(time);
    return *present_;
  }

 private:
  void Seek(Nanoseconds time);
  void DoubleStep();

  Timeline& timeline_;
  std::optional<Nanoseconds> start_;
  Timeline::Step* present_ = nullptr;  // From `begin_` to `end_`.
  Nanoseconds begin_{};
  Nanoseconds end_{};
};

}  // namespace ibverify::packets
