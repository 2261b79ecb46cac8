// The packets of TID RDMA, with which hfi1 moves large reads and writes straight into memory.
// The receiver of the data lists that memory as TIDs, one segment of the request at a time.
#pragma once

#include <string_view>
#include <vector>

#include "src/transport/queue_pair.h"

namespace ibverify::driver {

inline constexpr uint32_t kTidPageSize = 4096;
inline constexpr uint32_t kTidHeaderSize = 36;  // Every opcode has this much after its BTH.

enum class TidOpcode : uint8_t {
  kWriteRequest = 0xE0,
  kWriteResponse,
  kWriteData,
  kWriteDataLast,
  kReadRequest,
  kReadResponse,
  kResync,
  kAck,
};

inline bool IsTidOpcode(uint8_t opcode) { return (opcode & 0xF8) == 0xE0; }
std::string_view NameOf(TidOpcode opcode);

// One entry of a TID list: one or both of a pair of entries in the adapter's receive array.
struct Tid {
  uint32_t pages : 11;
  uint32_t reserved : 9 = 0;
  uint32_t halves : 2;  // Bit 0 is the pair's first entry, and bit 1 its second.
  uint32_t pair : 10;
};

inline constexpr uint32_t kKdethVersion = 1U << 30;

// Each opcode takes the fields that it has.
struct TidPacket {
  TidOpcode opcode{};
  uint32_t destination_qp = 0;
  uint32_t psn = 0;
  bool ack_request = false;
  uint32_t kdeth = kKdethVersion;  // In a data packet, it also says where the payload goes.
  uint32_t job_key = 0;
  uint32_t address_high = 0, address_low = 0, rkey = 0, length = 0;
  uint32_t aeth = 0;
  uint32_t flow_psn = 0;  // Data packets have PSNs and a QP number of their own.
  uint32_t flow_qp = 0;
  uint32_t verbs_psn = 0;
  uint32_t verbs_qp = 0;

  void SetMemory(const transport::Extensions& memory);
};

// `base` gives the link header and the rest of the BTH. It must end with its BTH.
transport::Header Encode(const TidPacket& packet, transport::Header base);
TidPacket Decode(const transport::Header& header);

// Fails the case at the first field that differs. Reserved words may hold anything.
void CompareTidFields(const TidPacket& in_linux, const TidPacket& in_reference);

// Memory that the receiver has made ready, and the flow on which it expects the data.
struct TidSegment {
  uint32_t size = 0;
  uint32_t flow_qp = 0;
  uint32_t flow_psn = 0;
  std::vector<Tid> tids;  // Each but the last holds a whole number of packets.

  std::span<const uint8_t> tid_list() const;
  uint32_t Packets(uint32_t mtu) const { return (size + mtu - 1) / mtu; }
  // The address, PSN and KDETH word of one of its data packets.
  TidPacket DataPacket(uint32_t index, uint32_t mtu, bool interrupts) const;
};

}  // namespace ibverify::driver
