// What flow.healthy remembers of a flow between its packets.
#pragma once

#include <optional>

#include "verify/packets/health_tally.h"
#include "verify/packets/history.h"
#include "verify/packets/pause_clock.h"

namespace ibverify::packets {

// A request whose answer will give a sample of the ACK latency.
struct TimedRequest {
  Position position = INT64_MIN;
  Nanoseconds time{};
};

// The flow as a sender of requests.
struct Sending {
  Nanoseconds last_time{};  // Of the latest request, or of an answer that took it further.
  Position latest = 0;      // Of the latest request.
  Position highest = 0;
  Position answered = INT64_MIN;
  TimedRequest newest;      // The highest request.
  TimedRequest oldest;      // The first that expects an answer and lacks one.
  uint32_t connection = 0;  // Flow::connections when these positions were taken.
  uint8_t latest_code = 0;
  uint8_t priority = PauseClock::kAnyPriority;
  bool started = false;
  bool timed_out = false;          // And no answer has come since.
  std::optional<Wait> recovering;  // Why it is sending again what it has sent before.
  Health health;

  Nanoseconds first_time{};
  Position lowest = 0;
  uint64_t went_back_at = 0;   // A frame.
  uint64_t answer_stalls = 0;  // They count only if the answers prove to be this flow's.
  PauseClock::Reading pauses;  // At `last_time`.
};

// The flow as the answer to another, with the congestion notices that go the same way.
struct Answering {
  struct Nak {
    uint32_t psn = 0;
    uint64_t frame = 0;
    bool is_rnr = false;
    bool heeded = false;  // A requester has gone back for it.
  };

  Nanoseconds last_time{};
  Health health;
  Nanoseconds first_time{};
  std::optional<Nak> nak;  // The latest, until its packet is acknowledged.
  bool started = false;
};

}  // namespace ibverify::packets
