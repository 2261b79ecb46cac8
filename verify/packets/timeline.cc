#include "verify/packets/timeline.h"

namespace ibverify::packets {

void TimelineBuilder::Seek(Nanoseconds time) {
  if (!start_) start_ = time;
  const Nanoseconds since_start = std::max(time - *start_, Nanoseconds());
  while (since_start / timeline_.step >= static_cast<int64_t>(kMostSteps)) DoubleStep();
  const int64_t index = since_start / timeline_.step;
  timeline_.steps.resize(std::max<size_t>(timeline_.steps.size(), index + 1));
  present_ = &timeline_.steps[index];
  begin_ = *start_ + index * timeline_.step;
  end_ = begin_ + timeline_.step;
}

void TimelineBuilder::DoubleStep() {
  std::vector<Timeline::Step> merged((timeline_.steps.size() + 1) / 2);
  for (size_t index = 0; index < timeline_.steps.size(); ++index) {
    const Timeline::Step& step = timeline_.steps[index];
    Timeline::Step& sum = merged[index / 2];
    sum.bytes += step.bytes;
    for (size_t event = 0; event < kEventCount; ++event) sum.events[event] += step.events[event];
  }
  timeline_.steps = std::move(merged);
  timeline_.step *= 2;
}

}  // namespace ibverify::packets
