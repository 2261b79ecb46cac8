// The packets from one address to one queue pair.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "src/formats/capture/packet.h"
#include "verify/packets/request_stream.h"
#include "verify/packets/response_stream.h"

namespace ibverify::packets {

struct Endpoints {
  enum Kind : uint32_t { kUnknown, kLid, kIpv4, kGid };
  using Address = std::array<uint64_t, 2>;

  Address source{};
  Address destination{};
  Kind kind = kUnknown;

  Endpoints Reversed() const { return {destination, source, kind}; }
  auto operator<=>(const Endpoints&) const = default;
};

struct FlowKey {
  Endpoints ends;
  uint32_t qp = 0;

  // Packets that end before their BTH all share one key.
  static FlowKey Of(const capture::Packet& packet);
  // "192.0.2.1 to 192.0.2.2 QP 0x11"
  std::string Name() const;
  // Word by word: memcmp stalls on a key that was stored a moment ago.
  bool operator==(const FlowKey& other) const {
    const Endpoints& theirs = other.ends;
    return qp == other.qp && ends.kind == theirs.kind && ends.source[0] == theirs.source[0] &&
           ends.source[1] == theirs.source[1] && ends.destination[0] == theirs.destination[0] &&
           ends.destination[1] == theirs.destination[1];
  }
};

struct Flow {
  Flow(const FlowKey& key, bool omni_path, BlindCounts& blind)
      : key(key), state{.mtu = PathMtu(omni_path), .blind = blind} {}
  Flow(const Flow&) = delete;
  Flow& operator=(const Flow&) = delete;

  FlowKey key;
  Traffic traffic;
  FlowState state;
  std::unique_ptr<RequestStream> requests;
  std::unique_ptr<ResponseStream> responses;
  std::optional<bool> opa_side;  // Packet::leaving_host, if it is Omni-Path.

  // Pairing's part.
  Flow* answers = nullptr;      // The flow whose requests this one answers.
  Flow* answered_by = nullptr;  // The reverse.
  uint32_t first_answer_psn = 0;
  uint32_t paired_at_psn = 0;
  uint64_t answer_count = 0;
  uint64_t paired_answers = 0;
  uint64_t paired_reads = 0;
};

}  // namespace ibverify::packets
