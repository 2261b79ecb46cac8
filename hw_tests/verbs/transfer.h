// Work requests to be carried out between two hosts, and what came of them.
#pragma once

#include <infiniband/verbs.h>

#include <cstdint>
#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include "hw_tests/rigs/rig.h"

namespace ibverify::verbs {

// Its bytes are Payload(index, size), and its immediate data is its index.
struct Message {
  ibv_wr_opcode opcode = IBV_WR_SEND;
  uint32_t size = 0;
  uint32_t requester_parts = 1;  // Entries in the work request's list.
  uint32_t responder_parts = 1;  // Entries in the receive's list; for sends alone.
  bool solicited = false;

  bool is_send() const { return opcode == IBV_WR_SEND || opcode == IBV_WR_SEND_WITH_IMM; }
  bool is_read() const { return opcode == IBV_WR_RDMA_READ; }
  bool has_immediate() const {
    return opcode == IBV_WR_SEND_WITH_IMM || opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
  }
  bool consumes_receive() const { return is_send() || has_immediate(); }
};

struct TransferOptions {
  ibv_qp_type service = IBV_QPT_RC;
  uint32_t mtu = 1024;  // Or the most that both ports allow.
  uint32_t first_psn = 0;
  bool rdma_cm = false;  // It connects the queue pairs, and picks the MTU and the PSNs.
  bool capture = false;  // At the requester.
  bool lossy = false;    // Wait for the last message, which has immediate data, and not for all.
  // If set, our IPoIB receive takes the messages from an SRQ of this many buffers.
  uint32_t ipoib_ring = 0;
};

// What one buffer held in the end.
struct Arrival {
  ibv_wc_status status = IBV_WC_SUCCESS;
  uint32_t length = 0;
  uint32_t crc = 0;          // Of those bytes.
  uint32_t stray_bytes = 0;  // Changed past the length, or between the buffer's parts.
  int64_t immediate = -1;

  bool operator==(const Arrival&) const = default;
};
std::ostream& operator<<(std::ostream& out, const Arrival& arrival);

struct Connection {
  uint32_t mtu = 0;
  uint32_t requester_qp = 0;
  uint32_t responder_qp = 0;
};

struct RemoteBuffer {
  uint64_t address = 0;
  uint32_t rkey = 0;
};

struct IpoibCounts {
  uint64_t copied = 0;
  uint64_t dropped = 0;
  uint64_t fragments = 0;
  uint64_t posts = 0;
  uint64_t leaked_bytes = 0;
};

struct TransferReport {
  Connection connection;
  std::vector<RemoteBuffer> remote_buffers;  // By message.
  std::vector<ibv_wc_status> completions;    // The requester's, in order.
  std::vector<Arrival> receives;             // In the order of their completions.
  std::vector<Arrival> one_sided;            // Writes, then reads, each in order.
  IpoibCounts ipoib;
  std::string pcap;
};

// rdma_cm finds its device by IP address, which on InfiniBand needs IPoIB.
inline constexpr char kNoRdmaAddress[] = "no RDMA device has this host's address";

// From the rig's first host to its second. Only a receive tells that what UC
// sent before it has arrived, so there the last message must consume one. Throws
// std::runtime_error if either end cannot do its part.
TransferReport RunTransfer(Rig& rig, const TransferOptions& options,
                           const std::vector<Message>& messages);

std::vector<uint8_t> Payload(uint32_t index, uint32_t size);
uint32_t Crc(std::span<const uint8_t> bytes, uint32_t so_far = 0);

// The file that names the Ethernet interface under a RoCE port.
std::string InterfaceFile(const Host& host);

}  // namespace ibverify::verbs
