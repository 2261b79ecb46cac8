// Why a route goes wrong, and at which port.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "src/fabric/topology.h"

namespace ibverify {

enum class Fault : uint8_t {
  kNothing,
  kNoEntry,       // Blames port 0 of the switch.
  kNoSuchPort,    // Likewise.
  kUncabled,      // Blames the port that the entry names.
  kInactive,      // Blames the cable's end with the lower PortId.
  kMisdelivered,  // Blames the last port that the packet leaves by.
  kLoop,          // Blames the loop's lowest port.
  kNoLid,         // Blames the destination.
  kManagementVl,  // Blames the port whose table maps the SL to VL15.
  kDetour,        // The route arrives, but this port leads no closer.
};

// As the keys of findings have it. Baselines store these words.
constexpr std::string_view Name(Fault fault) {
  constexpr std::array<std::string_view, 10> kNames{
      "delivered",    "no-entry", "no-such-port", "uncabled", "inactive",
      "misdelivered", "loop",     "no-lid",       "vl15",     "detour"};
  return kNames[Raw(fault)];
}

// Which fault names a route whose branches fail in several ways: a loop, else a lost packet, and
// only then VL15.
constexpr bool IsWorse(Fault fault, Fault other) {
  const auto severity = [](Fault of) {
    return of == Fault::kNothing ? 0 : of == Fault::kManagementVl ? 1 : of == Fault::kLoop ? 3 : 2;
  };
  return severity(fault) > severity(other);
}

// A fault and a port in one word. False if there is no fault.
class Blame {
 public:
  Blame() = default;
  Blame(Fault fault, PortId port) : bits_(port << kFaultBits | Raw(fault)) {}

  explicit operator bool() const { return bits_ != 0; }
  Fault fault() const { return static_cast<Fault>(bits_ & ((1U << kFaultBits) - 1)); }
  PortId port() const { return bits_ >> kFaultBits; }
  uint32_t bits() const { return bits_; }
  bool operator==(const Blame&) const = default;

 private:
  static constexpr unsigned kFaultBits = 4;
  uint32_t bits_ = 0;
};

}  // namespace ibverify
