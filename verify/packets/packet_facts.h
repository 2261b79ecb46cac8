// What the checks of flows need to know of each frame, so that they never touch its bytes.
#pragma once

#include <optional>
#include <vector>

#include "src/formats/capture/decode.h"
#include "verify/packets/findings.h"
#include "verify/packets/flow_key.h"

namespace ibverify::packets {

struct PacketFacts {
  Segment segment;
  FlowKey key;
  uint32_t announced_qp = 0;  // The sender's own, in a connection manager's REQ or REP.
  uint8_t fault_count = 0;
  uint8_t priority = 0;  // As PauseClock counts them.
  uint8_t syndrome = 0;
  bool has_syndrome = false;
  bool is_pause = false;  // Then only its frame number and time are set.
  bool shows_bth = false;
  bool is_omni_path = false;
  bool leaving_host = false;
  bool requests_ack = false;
  bool met_congestion = false;
  bool is_congestion_notice = false;
};

struct FactBatch {
  uint64_t last_frame = 0;  // These three cover the other frames too.
  std::chrono::nanoseconds first_time{};
  std::chrono::nanoseconds last_time{};
  std::vector<PacketFacts> packets;
  // These are rare. Each list is in the order of `packets`.
  std::vector<Fault> faults;
  std::vector<capture::Pause> pauses;
};

}  // namespace ibverify::packets
