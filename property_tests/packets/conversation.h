// A model of two queue pairs that talk correctly over a bad network, as a tap sees them.
#pragma once

#include <cstdint>
#include <vector>

#include "src/transport/header_builder.h"

namespace ibverify::model {

enum class Kind : uint8_t { kSend, kWrite, kRead, kAtomic };

struct Message {
  Kind kind = Kind::kSend;
  uint32_t length = 0;
  bool immediate = false;
};

struct Connection {
  transport::Service service = transport::Service::kRc;
  uint32_t qp = 0x10;  // The responder's. The requester's is the next number.
  uint32_t mtu = 256;
  uint32_t first_psn = 0;
  std::vector<Message> messages;
  uint32_t window = 8;              // PSNs sent before the answers are awaited.
  bool resumes_with_first = true;   // Soft-RoCE goes on with a Middle instead.
  bool resumes_one_packet = false;  // Asks again for the missing packet alone.
};

// Chances in percent. Half of the losses come before the tap, and half after.
struct Network {
  unsigned loss = 0;
  unsigned reordering = 0;
  unsigned duplication = 0;
  uint32_t seed = 0;
};

struct Sent {
  bool is_answer = false;
  transport::Service service = transport::Service::kRc;
  uint32_t destination_qp = 0;
  transport::PacketFields fields;
  transport::Extensions extensions;
};

// RC goes back and resends until every message is complete.
std::vector<Sent> Converse(const Connection& connection, const Network& network = {});

uint32_t PsnCount(const Connection& connection);

}  // namespace ibverify::model
