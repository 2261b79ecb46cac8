// What a fabric says of its own state: error counters, subnet managers, and who did not answer.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "src/fabric/ids.h"

namespace ibverify {

struct ErrorCounter {
  std::string_view name;
  std::string_view old_name;  // As the infiniband-diags of OFED 1.5 print it.
  uint64_t most;              // It sticks here.
};

// Those of PortCounters, in its order. PortXmitWait counts congestion, which is no error.
inline constexpr std::array<ErrorCounter, 12> kErrorCounters{{
    {"SymbolErrorCounter", "SymbolErrors", 0xFFFF},
    {"LinkErrorRecoveryCounter", "LinkRecovers", 0xFF},
    {"LinkDownedCounter", "LinkDowned", 0xFF},
    {"PortRcvErrors", "RcvErrors", 0xFFFF},
    {"PortRcvRemotePhysicalErrors", "RcvRemotePhysErrors", 0xFFFF},
    {"PortRcvSwitchRelayErrors", "RcvSwRelayErrors", 0xFFFF},
    {"PortXmitDiscards", "XmtDiscards", 0xFFFF},
    {"PortXmitConstraintErrors", "XmtConstraintErrors", 0xFF},
    {"PortRcvConstraintErrors", "RcvConstraintErrors", 0xFF},
    {"LocalLinkIntegrityErrors", "LinkIntegrityErrors", 0xF},
    {"ExcessiveBufferOverrunErrors", "ExcBufOverrunErrors", 0xF},
    {"VL15Dropped", "VL15Dropped", 0xFFFF},
}};
using ErrorCounts = std::array<uint64_t, kErrorCounters.size()>;

// The index in kErrorCounters of either name, in any letter case.
std::optional<size_t> ErrorCounterNamed(std::string_view name);

// A tool names a port by its GUID or by its LID, never both.
struct CountedPort {
  Guid guid{};
  Lid lid = kNoLid;
  PortNum number = 0;

  auto operator<=>(const CountedPort&) const = default;
};

inline constexpr std::string_view kSweepTool = "ibverify";

// The counters of some ports at one moment.
struct CounterReading {
  std::string file;
  std::string_view tool;  // Tools read counters of different widths, so only like readings compare.
  std::optional<int64_t> unix_ms;
  std::map<CountedPort, ErrorCounts> ports;
  // Set where ports with no errors are left out: how many were read in all.
  std::optional<uint64_t> ports_read;
  uint64_t ports_unread = 0;  // Those that were asked and did not answer.
  ErrorCounts hidden{};       // A count up to this shows as 0.
  // The ports whose counts are the 64-bit ones of PortCountersExtended, which never stick.
  std::set<CountedPort> extended;
  // The counts are rises within one run of the tool, as in ibdiagnet's PM_DELTA, and not totals.
  bool rises = false;
  std::map<Guid, std::string> descriptions;  // By CountedPort::guid, where the tool prints them.
  // The ports as the file lists them, if nothing in it marks the end of a reading.
  std::vector<CountedPort> order;
};

// The values are those of SMInfo.SMState.
enum class SmState : uint8_t { kNotActive, kDiscovering, kStandby, kMaster };

struct SmRecord {
  Guid guid{};  // Of its port.
  Lid lid = kNoLid;
  unsigned priority = 0;
  std::optional<SmState> state;  // Empty if its port claims an SM that does not answer.
};

struct SmSurvey {
  bool complete = false;  // Rather than the answers of whichever SMs someone asked.
  std::vector<SmRecord> sms;
};

// Something that a live sweep asked and was not told.
struct Silence {
  enum class Kind : uint8_t {
    kPeer,       // The port's link is up, but nothing behind it answers.
    kTwin,       // What answers behind it has the GUID `twin` of a node found elsewhere.
    kAttribute,  // The node does not answer for `attribute`.
  };
  Kind kind = Kind::kPeer;
  Guid node{};
  PortNum port = 0;
  Guid twin{};
  std::string attribute;

  auto operator<=>(const Silence&) const = default;
};

struct SweepRecord {
  std::vector<Silence> silences;
  std::vector<std::string> notes;  // What was left unread, and why.
};

}  // namespace ibverify
