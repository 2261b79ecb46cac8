// The faults of one flow, grouped by cause.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "verify/packets/segment.h"
#include "verify/packets/tally.h"

namespace ibverify::packets {

enum class Cause : uint8_t {
  kOuterLength,
  kShortOrCut,  // The same, unless the capture's end shows that a mirror port cut it.
  kUdpLength,
  kGrhLength,
  kFragmented,
  kTooShort,
  kUnaligned,
  kPaddedMiddle,
  kWrongPayload,
  kEmptyLast,
  kIllegalMtu,
  kChangedMtu,
  kOverMtu,
  kOversizeMessage,
  kWriteLength,
  kWriteOverrun,
  kReadLength,
  kReadOverrun,
  kBadIcrc,
  kUndefinedOpcode,
  kReservedSyndrome,
  kOutOfOrder,
  kChangedRetransmit,
  kInsideMessage,
  kWrongAnswer,
  kHeadlessAnswer,
  kGap,
  kAcknowledgedGap,
  kResponseGap,
  kJump,
  kAnswerToNothing,
  kResumedUnasked,
  kCount,
};

// The blanks of a cause's text.
struct Detail {
  int64_t found = 0;
  int64_t expected = 0;
  uint8_t other_code = 0;
};

struct Fault {
  Cause cause;
  Detail detail;
};

// A packet names only its destination QP, so which flow answers which is a
// guess. A finding that rests on it waits until the guess has proved sound.
enum class Basis : uint8_t { kOwnFlow, kPairing };

class Findings {
 public:
  // A packet that breaks one rule in several ways counts once, for the first.
  void Add(Cause cause, const Mark& packet, const Detail& detail = {},
           Basis basis = Basis::kOwnFlow);
  // Keeps or drops all that rests on the pairing.
  void SettlePairing(bool sound);
  // Drops the findings of one cause, and returns how many packets they held.
  uint64_t Withdraw(Cause cause);

  bool empty() const { return groups_.empty(); }
  void Report(std::string_view flow, Tally& tally) const;

 private:
  struct Group {
    Cause cause;
    Basis basis;
    Mark first;
    Detail detail;
    uint64_t count = 0;
    std::vector<uint64_t> frames;  // The first few.
  };

  Group& GroupOf(const Group& like);

  std::vector<Group> groups_;
  std::array<uint64_t, kRuleCount> last_frame_{};
};

}  // namespace ibverify::packets
