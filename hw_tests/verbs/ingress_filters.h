// tc filters on the packets that reach a Soft-RoCE host.
#pragma once

#include <cstdint>
#include <string>

#include "hw_tests/rigs/rig.h"

namespace ibverify::verbs {

// Needs Capabilities::drop_packets. All are removed on scope exit. Throws
// std::runtime_error, and changes nothing, if the interface has filters of its own.
class IngressFilters {
 public:
  IngressFilters(Rig& rig, const Host& host);

  // Drops the first RoCEv2 packet with this PSN, and lets the next through.
  void DropOnce(uint32_t psn);
  uint64_t Dropped();

  // Makes every packet pass this many rules that it does not match.
  void AddIdleRules(unsigned count);

 private:
  std::string Tc(const std::string& commands);

  Rig& rig_;
  Host host_;
  std::string interface_;
  std::optional<Undo> remove_;
};

}  // namespace ibverify::verbs
