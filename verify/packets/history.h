// The latest packets of one PSN space, by PSN.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <vector>

#include "verify/packets/seen_psns.h"
#include "verify/packets/segment.h"

namespace ibverify::packets {

// A PSN with its wraps counted, so that positions compare as plain numbers.
using Position = int64_t;

inline constexpr Position kPsnSpace = 1 << 24;
// No window of outstanding packets is this wide, so such a step is another connection.
inline constexpr Position kFar = 1 << 18;
// After such a pause, a PSN that goes back may be a new connection on the same QP number.
inline constexpr std::chrono::seconds kPause{1};

inline uint32_t PsnOf(Position position) { return position & (kPsnSpace - 1); }

// The position with this PSN that is nearest to `anchor`.
inline Position Nearest(uint32_t psn, Position anchor) {
  return anchor + PsnOf(psn - anchor + kPsnSpace / 2) - kPsnSpace / 2;
}

// A direct-mapped cache in which the higher position wins.
class History {
 public:
  struct Entry {
    Position position = INT64_MIN;
    uint32_t target = 0;  // A digest of the RETH; 0 if there is none to compare.
    int16_t payload = Segment::kUnknownSize;
    uint8_t code = 0;
    bool binding = false;  // Whether later packets must agree with it.

    const Opcode& opcode() const { return capture::kOpcodes[code]; }
  };

  static constexpr size_t kCapacity = 256;

  static Entry EntryOf(const Segment& packet, Position position) {
    const uint32_t digest = packet.address ^ packet.address >> 32 ^ packet.dma_length << 1;
    return {.position = position,
            .target = packet.has_reth ? digest << 1 | 1 : 0,
            .payload = static_cast<int16_t>(packet.payload),
            .code = packet.code,
            .binding = true};
  }

  bool WasSeen(Position position) const { return position <= highest_ && seen_.Contains(position); }
  // Whether later packets have taken the place of any entry that it had.
  bool IsTooOld(Position position) const {
    return overflowed_ && position <= highest_ && slots_[Index(position)].position > position;
  }

  // Null unless a packet there binds later ones.
  const Entry* At(Position position) const {
    if (latest_.position == position) return &latest_;
    if (position > highest_) return nullptr;
    const Entry& entry = slots_[Index(position)];
    return entry.position == position && entry.binding ? &entry : nullptr;
  }

  void Record(const Entry& entry) {
    const bool is_highest = entry.position > highest_;
    if (!overflowed_) MakeRoom(entry.position);
    Entry& slot = slots_[Index(entry.position)];
    if (is_highest || slot.position <= entry.position) slot = entry;
    if (is_highest) highest_ = entry.position;
    latest_ = entry;
    seen_.Add(entry.position);
  }

  // Keeps which positions were seen, but not what they held.
  void Unbind() {
    for (Entry& slot : slots_) slot.binding = false;
    latest_ = {};
  }

 private:
  size_t Index(Position position) const { return position & (slots_.size() - 1); }
  bool Collides(Position position) const {
    const Position held = slots_[Index(position)].position;
    return held != INT64_MIN && held != position;
  }
  void MakeRoom(Position position) {
    if (slots_.empty()) slots_.resize(4);
    while (slots_.size() < kCapacity && Collides(position)) Grow();
    overflowed_ = Collides(position);
  }
  void Grow() {
    std::vector<Entry> old(2 * slots_.size());
    old.swap(slots_);
    for (const Entry& entry : old) {
      if (entry.position != INT64_MIN) slots_[Index(entry.position)] = entry;
    }
  }

  std::vector<Entry> slots_;
  SeenPsns seen_;
  bool overflowed_ = false;
  Position highest_ = INT64_MIN;  // Spares packets in order a cache miss on their slot.
  Entry latest_;  // So that a long go-back-N is still checked from packet to packet.
};

}  // namespace ibverify::packets
