// What is kept of a capture for flow.healthy.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace ibverify::packets {

using Nanoseconds = std::chrono::nanoseconds;

inline double Seconds(Nanoseconds time) { return std::chrono::duration<double>(time).count(); }

// Gravest first.
enum class Event : uint8_t {
  kFatalNak,
  kStall,  // A retransmit timeout, or another long silence with work outstanding.
  kTimeout,
  kRnrNak,
  kSequenceNak,
  kPause,
  kCnp,
  kEcnMark,
};
inline constexpr size_t kEventCount = 8;

// What a flow's idle time is put down to.
enum class Wait : uint8_t {
  kRnr,
  kTimeout,
  kPause,
  kLossRecovery,
  kAnswer,
  kInsideMessage,
  kNothingToSend,
};

// Each kind that occurred. Most flows have none or one, so this is a short list.
template <class Kind>
class Incidents {
 public:
  struct Entry {
    Kind kind{};
    uint64_t count = 0;
    uint64_t frame = 0;  // Of the first event, or the end of the longest wait.
    double seconds = 0;
    double longest = 0;
  };

  void Add(const Entry& more) {
    const auto entry = std::ranges::find(entries, more.kind, &Entry::kind);
    if (entry == entries.end()) return entries.push_back(more);
    if (more.longest > entry->longest) entry->frame = more.frame;
    entry->count += more.count;
    entry->seconds += more.seconds;
    entry->longest = std::max(entry->longest, more.longest);
  }
  void Add(const Incidents& more) {
    for (const Entry& entry : more.entries) Add(entry);
  }
  // All zero if it did not occur.
  Entry operator[](Kind kind) const {
    const auto entry = std::ranges::find(entries, kind, &Entry::kind);
    return entry == entries.end() ? Entry{kind} : *entry;
  }

  std::vector<Entry> entries;
};

struct AckLatency {
  uint64_t samples = 0;
  double seconds = 0;  // Their sum.
  double longest = 0;

  void Add(const AckLatency& more) {
    samples += more.samples;
    seconds += more.seconds;
    longest = std::max(longest, more.longest);
  }
};

// Of a flow's requests and their answers, or of many flows.
struct Health {
  static constexpr size_t kMostFrames = 32;

  uint64_t bytes = 0;  // Of payload, each counted once.
  Incidents<Event> events;
  Incidents<Wait> waits;
  AckLatency ack_latency;
  std::vector<uint64_t> frames;  // Of the first few of each event that makes it unhealthy.
  uint8_t fatal_syndrome = 0;

  static bool IsUnhealthy(Event event) {
    return event != Event::kSequenceNak && event != Event::kEcnMark;
  }
  // Where flows share their PSNs, one may have the waits and another the NAKs.
  bool IsUnhealthy() const {
    return waits[Wait::kRnr].count != 0 ||
           std::ranges::any_of(events.entries, [](auto& entry) { return IsUnhealthy(entry.kind); });
  }
  // Greater for the flow that an operator should look at first.
  std::tuple<bool, bool, double, uint64_t> Gravity() const {
    double lost = 0;
    for (const auto& wait : waits.entries)
      lost += wait.kind != Wait::kNothingToSend ? wait.seconds : 0;
    return {fatal_syndrome != 0, IsUnhealthy(), IsUnhealthy() ? lost : 0, bytes};
  }
  void Add(const Health& more) {
    bytes += more.bytes;
    events.Add(more.events);
    waits.Add(more.waits);
    ack_latency.Add(more.ack_latency);
    for (const uint64_t frame : more.frames) {
      if (frames.size() < kMostFrames) frames.push_back(frame);
    }
    if (fatal_syndrome == 0) fatal_syndrome = more.fatal_syndrome;
  }
};

struct FlowHealth {
  std::string name;
  Health health;
  double seconds = 0;            // From its first packet to its last.
  bool ends_unanswered = false;  // It was resent after a timeout, and no answer followed.
};

// Goodput and events in equal steps of time.
struct Timeline {
  struct Step {
    uint64_t bytes = 0;
    std::array<uint64_t, kEventCount> events{};
  };

  Nanoseconds step{1000};
  std::vector<Step> steps;
};

struct CaptureHealth {
  uint64_t flow_count = 0;
  uint64_t unhealthy_count = 0;
  uint64_t unread_answers = 0;  // Cut before the syndrome that tells an ACK from a NAK.
  double seconds = 0;
  Health total;
  std::vector<FlowHealth> worst_flows;  // Worst first: the unhealthy ones, and then the busiest.
  Timeline timeline;
};

}  // namespace ibverify::packets
