// All that is kept of a capture once it has streamed past.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "verify/evidence/result.h"

namespace ibverify::packets {

enum Rule : uint8_t { kLength, kIcrc, kSequence, kRuleCount };

struct Traffic {
  uint64_t packets = 0;
  uint64_t messages = 0;  // Messages and payload bytes count once, however often they were sent.
  uint64_t bytes = 0;
  uint64_t retransmits = 0;
  uint64_t naks = 0;
  uint64_t cnps = 0;

  void operator+=(const Traffic& more) {
    packets += more.packets;
    messages += more.messages;
    bytes += more.bytes;
    retransmits += more.retransmits;
    naks += more.naks;
    cnps += more.cnps;
  }
};

// Why something could not be checked.
enum Blind : uint8_t {
  kHeadersCut,
  kUnknownHeaders,
  kUndeclaredLength,
  kIcrcCut,
  kIcrcMisplaced,
  kIcrcUndefined,
  kSequenceCut,
  kBeyondHistory,
  kUnpairedAnswer,
  kRecoveryPending,
  kBlindCount,
};
using BlindCounts = std::array<uint64_t, kBlindCount>;

struct RuleTally {
  uint64_t checked = 0;  // Packets.
  uint64_t failed = 0;
  uint64_t warned = 0;
  std::vector<Witness> failures;  // Each list stops at kMaxWitnesses.
  std::vector<Witness> warnings;
};

struct FlowSummary {
  std::string name;
  Traffic traffic;
};

inline constexpr size_t kMaxFlowSummaries = 1000;

struct Tally {
  std::string file;
  std::string link;
  uint64_t frames = 0;
  uint64_t flow_count = 0;
  Traffic traffic;
  std::array<RuleTally, kRuleCount> rules;
  BlindCounts blind{};
  std::vector<FlowSummary> busiest_flows;  // At most kMaxFlowSummaries, and one for the rest.
};

// Attached to the Evidence.
struct Captures {
  std::vector<Tally> tallies;
};

}  // namespace ibverify::packets
