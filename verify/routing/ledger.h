// Counts the routes that go wrong, by the port that is to blame.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <vector>

#include "src/fabric/topology.h"

namespace ibverify {

enum class Fault : uint8_t {
  kNothing,
  kNoEntry,     // Blames port 0 of the switch.
  kNoSuchPort,  // Likewise.
  kUncabled,
  kInactive,      // Blames the cable's end with the lower PortId.
  kMisdelivered,  // Blames the last port that the packet leaves by.
  kLoop,          // Blames the loop's lowest port.
  kNoLid,         // Blames the destination.
  kManagementVl,
  kDetour,  // The route arrives, but this port leads no closer.
};

class Blame {
 public:
  Blame() = default;
  Blame(Fault fault, PortId port) : bits_(port << kFaultBits | Raw(fault)) {}

  explicit operator bool() const { return bits_ != 0; }
  Fault fault() const { return static_cast<Fault>(bits_ & ((1U << kFaultBits) - 1)); }
  PortId port() const { return bits_ >> kFaultBits; }
  uint32_t bits() const { return bits_; }

 private:
  static constexpr unsigned kFaultBits = 4;
  uint32_t bits_ = 0;
};

// One LID of one port.
struct Destination {
  Lid lid;
  PortId port;
  uint64_t fingerprint;  // Of its GUID and LMC offset, which outlast the LID.
};

struct Account {
  Blame blame;
  uint64_t routes = 0;
  uint32_t destinations = 0;
  uint64_t fingerprint = 0;  // Of the set of destinations.
  // The example: the affected route with the lowest LID, then the lowest source.
  Destination destination{};
  PortId source = kNone;
};

class Ledger {
 public:
  // `source` is one of the `routes` sources. A destination's routes must be
  // charged together, and all to one ledger.
  void Charge(Blame blame, const Destination& destination, PortId source, uint64_t routes);
  void Merge(const Ledger& other);

  // By blame, so that the order does not depend on how the work was divided.
  std::vector<Account> Accounts() const;

 private:
  struct Page : Account {
    const Destination* last = nullptr;
  };
  static void Add(Account& sum, const Account& more);

  absl::flat_hash_map<uint32_t, Page> pages_;
};

}  // namespace ibverify
