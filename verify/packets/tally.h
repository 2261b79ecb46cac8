// All that is kept of a capture once it has streamed past.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "verify/evidence/result.h"
#include "verify/packets/health_tally.h"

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
  kLengthCut,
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

struct Finding {
  Witness witness;
  std::string file;  // That its frames are in.
};

struct RuleTally {
  uint64_t checked = 0;  // Packets.
  uint64_t failed = 0;
  uint64_t warned = 0;
  std::vector<Finding> failures;  // Each list stops at kMaxWitnesses.
  std::vector<Finding> warnings;
};

struct FlowSummary {
  std::string name;
  Traffic traffic;
};

inline constexpr size_t kMaxFlowSummaries = 1000;

// Frames are numbered through all the files of a capture, until they are put into words.
struct Tally {
  struct Part {
    std::string file;
    uint64_t frames_before = 0;
  };

  const Part& PartWith(uint64_t frame) const;
  // "frame 3", or "frame 3 of a.pcap1".
  std::string FrameName(uint64_t frame) const;
  // Those that are in the same file as the first, as Wireshark numbers them there.
  std::vector<uint64_t> NumbersInFile(const std::vector<uint64_t>& frames) const;

  std::string file;         // The first.
  std::vector<Part> parts;  // One for each file.
  std::string link;
  uint64_t frames = 0;
  Nanoseconds first_time{};
  Nanoseconds last_time{};
  uint64_t whole_bths = 0;
  uint64_t cut_other_frames = 0;  // Those without an RDMA packet, as far as they were captured.
  uint64_t flow_count = 0;
  Traffic traffic;
  std::array<RuleTally, kRuleCount> rules;
  BlindCounts blind{};
  std::vector<FlowSummary> busiest_flows;  // At most kMaxFlowSummaries, and one for the rest.
  CaptureHealth health;
};

// Attached to the Evidence.
struct Captures {
  // The text, after the file's name if there are several.
  std::string Labelled(const std::string& file, const std::string& text) const;

  std::vector<Tally> tallies;
};

}  // namespace ibverify::packets
