// Sends messages one at a time between two hosts, one of which dawdles, and captures them.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "hw_tests/rigs/rig.h"

namespace ibverify {

// Each message is one packet, and their PSNs count from 0.
struct SlowTransfer {
  uint32_t messages = 4;
  std::chrono::milliseconds before_each_send{};
  std::chrono::milliseconds before_each_receive{};  // With 0, all are posted beforehand.
};

struct SlowTransferReport {
  std::string pcap;          // Taken at the sender.
  double delay_seconds = 0;  // As the ends measured it, between the first message and the last.
};

// From the rig's first host to its second. Throws std::runtime_error if a message does not arrive.
SlowTransferReport RunSlowTransfer(Rig& rig, const SlowTransfer& transfer);

}  // namespace ibverify
