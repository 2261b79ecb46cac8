// Brings one switch's MulticastFDBTop to the wanted value.
#pragma once

#include <optional>

#include "src/multicast/mft_smp.h"

namespace ibverify {

// A Set of SwitchInfo carries every field, LinearFDBTop included. So this reads the
// attribute first, and sends it back with only the top changed. It does no I/O.
class TopKeeper {
 public:
  bool IsDue(uint16_t wanted) const { return transaction_ == 0 && held_ != wanted; }
  // The Get, or after its answer the Set.
  Mad Send(uint16_t wanted, uint32_t transaction, std::span<const PortNum> route, uint64_t m_key);

  void OnResponse(uint16_t wanted, const SwitchInfoSmp& response);
  void OnTimeout(uint32_t transaction);
  // What was read may be out of date by the time of the Set.
  void ReadAgain() { read_.reset(); }
  // The switch may hold anything, whatever the answer in flight says.
  void Reset() { *this = {}; }

 private:
  std::optional<uint16_t> held_;
  std::optional<SwitchInfoBytes> read_;
  uint32_t transaction_ = 0;  // Of the MAD in flight, if any.
};

}  // namespace ibverify
