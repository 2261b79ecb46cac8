// How long, and how often, pause frames have stopped each priority of a link.
#pragma once

#include <array>

#include "src/formats/capture/decode.h"
#include "verify/packets/health_tally.h"
#include "verify/packets/segment.h"

namespace ibverify::packets {

class PauseClock {
 public:
  // For a flow whose packets do not show their priority.
  static constexpr uint8_t kAnyPriority = 8;

  // Totals since the capture began, so that a flow needs only the difference of two.
  struct Reading {
    uint64_t pauses = 0;
    Nanoseconds paused{};
  };

  // The priority that adapters and switches give a RoCE packet by default: that of its VLAN tag,
  // or the top three bits of its DSCP.
  static uint8_t PriorityOf(const capture::Packet& packet) {
    const uint8_t by_dscp = packet.has_lids() ? 0 : packet.traffic_class() >> 5;
    const uint8_t by_tag = packet.vlan_priority;
    const bool disagree = by_dscp != 0 && by_tag != 0 && by_dscp != by_tag;
    return disagree || (by_dscp | by_tag) == 0 ? kAnyPriority : by_dscp | by_tag;
  }

  // False if the frame only lets priorities go on.
  bool Add(const capture::Pause& pause, const Segment& frame) {
    bool stops_any = false;
    Nanoseconds latest_end = frame.time;
    for (size_t priority = 0; priority < pause.size(); ++priority) {
      if (const std::optional<uint16_t> quanta = pause[priority]) {
        Set(priorities_[priority], frame, frame.time + *quanta * kQuantum, *quanta != 0);
        stops_any |= *quanta != 0;
      }
      latest_end = std::max(latest_end, priorities_[priority].until);
    }
    Set(priorities_[kAnyPriority], frame, latest_end, stops_any);
    return stops_any;
  }

  bool ever_paused() const { return priorities_[kAnyPriority].before.pauses != 0; }
  Reading Read(uint8_t priority, Nanoseconds time) const { return priorities_[priority].At(time); }
  // The latest frame that stopped the priority.
  uint64_t latest_frame(uint8_t priority) const { return priorities_[priority].latest_frame; }
  Nanoseconds latest_time(uint8_t priority) const { return priorities_[priority].latest_time; }

 private:
  // 512 bits. A capture does not give its link's speed, so this takes 10 Gb/s, the slowest that
  // RoCE runs on. On faster links a switch ends a pause with a frame of its own.
  static constexpr Nanoseconds kQuantum{51};

  struct Priority {
    Reading before;  // At `since`.
    Nanoseconds since{};
    Nanoseconds until{};
    uint64_t latest_frame = 0;
    Nanoseconds latest_time{};

    Reading At(Nanoseconds time) const {
      return {before.pauses, before.paused + std::clamp(time, since, until) - since};
    }
  };

  static void Set(Priority& priority, const Segment& frame, Nanoseconds until, bool stops) {
    priority.before = priority.At(frame.time);
    priority.since = std::max(priority.since, frame.time);
    priority.until = std::max(priority.since, until);
    if (!stops) return;
    ++priority.before.pauses;
    priority.latest_frame = frame.frame;
    priority.latest_time = frame.time;
  }

  std::array<Priority, kAnyPriority + 1> priorities_;
};

}  // namespace ibverify::packets
