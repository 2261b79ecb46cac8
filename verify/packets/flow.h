// The packets from one address to one queue pair.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "verify/packets/activity.h"
#include "verify/packets/flow_key.h"
#include "verify/packets/request_stream.h"
#include "verify/packets/response_stream.h"

namespace ibverify::packets {

struct Flow {
  Flow(const FlowKey& key, bool omni_path, BlindCounts& blind, size_t& open_gaps)
      : key(key), state{.mtu = PathMtu(omni_path), .blind = blind, .open_gaps = open_gaps} {}
  Flow(const Flow&) = delete;
  Flow& operator=(const Flow&) = delete;

  FlowKey key;
  Traffic traffic;
  FlowState state;
  std::unique_ptr<RequestStream> requests;
  std::unique_ptr<ResponseStream> responses;
  uint32_t connections = 0;      // How many request streams it has had.
  std::optional<bool> opa_side;  // Packet::leaving_host, if it is Omni-Path.

  // Pairing's part.
  Flow* answers = nullptr;      // The flow whose requests this one answers.
  Flow* answered_by = nullptr;  // The reverse.
  uint32_t first_answer_psn = 0;
  uint32_t paired_at_psn = 0;
  uint64_t answer_count = 0;
  uint64_t paired_answers = 0;
  uint64_t paired_reads = 0;
  uint32_t pairings = 0;  // Those of its requests that have ended.
  uint32_t sound_pairings = 0;
  Flow* answered_flow = nullptr;  // The last that it is known to have answered.

  Sending sending;
  Answering answering;
};

}  // namespace ibverify::packets
