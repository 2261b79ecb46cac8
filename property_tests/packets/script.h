// RoCEv2 packets written down one by one, and what packet.length and packet.sequence make of them.
#pragma once

#include <chrono>
#include <map>
#include <optional>

#include "property_tests/packets/frames.h"
#include "property_tests/packets/verdict.h"

namespace ibverify::model::script {

using std::chrono::microseconds;
using transport::Operation;
using enum Operation;

inline constexpr uint32_t kMtu = 256;
inline constexpr uint32_t kFar = 1 << 18;
inline constexpr uint32_t kWrap = 1 << 24;

struct Step {
  Sent sent;
  microseconds wait{1};
  std::optional<uint8_t> opcode;    // In place of the one that it was built with.
  std::map<size_t, uint8_t> bytes;  // Other changes, by their offset from the BTH.
  uint8_t responder = 2;            // The last byte of its address.
  bool cut = false;                 // Right after its BTH.
};

// Packets in the order of the capture.
struct Script : std::vector<Step> {
  Script operator+(const Script& more) const {
    Script both = *this;
    both.insert(both.end(), more.begin(), more.end());
    return both;
  }
  template <class Edit>
  Script With(Edit edit) const {
    Script edited = *this;
    for (Step& step : edited) edit(step);
    return edited;
  }
};

inline Script Packet(Operation operation, uint32_t psn, uint32_t size,
                     transport::Extensions more = {}) {
  const bool answers = operation >= kReadResponseFirst && operation <= kAtomicAcknowledge;
  return {{{.sent = {.is_answer = answers,
                     .destination_qp = 0x10U + answers,
                     .fields = {.operation = operation, .psn = psn, .payload_size = size},
                     .extensions = more}}}};
}
inline Script Each(Operation operation, uint32_t first, uint32_t end, uint32_t size,
                   uint32_t step = 1) {
  Script script;
  for (uint32_t psn = first; psn < end; psn += step) {
    script.push_back(Packet(operation, psn, size).front());
  }
  return script;
}

inline Script Send(uint32_t psn, uint32_t size = 8) { return Packet(kSendOnly, psn, size); }
inline Script Sends(uint32_t first, uint32_t end) { return Each(kSendOnly, first, end, 8); }
inline Script SendFirst(uint32_t psn, uint32_t size = kMtu) {
  return Packet(kSendFirst, psn, size);
}
inline Script SendMiddle(uint32_t psn, uint32_t size = kMtu) {
  return Packet(kSendMiddle, psn, size);
}
inline Script SendLast(uint32_t psn, uint32_t size = 8) { return Packet(kSendLast, psn, size); }
inline Script Write(uint32_t psn, uint32_t length = 8, uint32_t size = 8) {
  return Packet(kWriteOnly, psn, size, {.dma_length = length});
}
inline Script WriteFirst(uint32_t psn, uint32_t length) {
  return Packet(kWriteFirst, psn, kMtu, {.dma_length = length});
}
inline Script WriteMiddle(uint32_t psn) { return Packet(kWriteMiddle, psn, kMtu); }
inline Script WriteLast(uint32_t psn, uint32_t size) { return Packet(kWriteLast, psn, size); }
inline Script Read(uint32_t psn, uint32_t length, uint64_t offset = 0) {
  return Packet(kReadRequest, psn, 0, {.remote_address = 0x1000 + offset, .dma_length = length});
}
inline Script Atomic(uint32_t psn) { return Packet(kFetchAdd, psn, 0); }

inline Script First(uint32_t psn, uint32_t size = kMtu) {
  return Packet(kReadResponseFirst, psn, size);
}
inline Script Middle(uint32_t psn) { return Packet(kReadResponseMiddle, psn, kMtu); }
inline Script Middles(uint32_t first, uint32_t end) {
  return Each(kReadResponseMiddle, first, end, kMtu);
}
inline Script Last(uint32_t psn, uint32_t size = 8) { return Packet(kReadResponseLast, psn, size); }
inline Script Only(uint32_t psn, uint32_t size = 8) { return Packet(kReadResponseOnly, psn, size); }
inline Script AtomicAck(uint32_t psn) { return Packet(kAtomicAcknowledge, psn, 0); }
inline Script Ack(uint32_t psn, uint8_t syndrome = 0x1F) {
  return Packet(kAcknowledge, psn, 0, {.syndrome = syndrome});
}
inline Script Nak(uint32_t psn) { return Ack(psn, 0x60); }

// A send under PSNs 98 and 99, which shows the MTU.
inline Script ShowMtu() { return SendFirst(98) + SendLast(99); }

inline Script After(microseconds wait, const Script& packet) {
  return packet.With([&](Step& step) { step.wait = wait; });
}
inline Script Paused(const Script& packet) { return After(microseconds(1'000'001), packet); }
inline Script NotQuitePaused(const Script& packet) {
  return After(microseconds(1'000'000), packet);
}
inline Script Cut(const Script& script) {
  return script.With([](Step& step) { step.cut = true; });
}
inline Script As(uint8_t opcode, const Script& script) {
  return script.With([&](Step& step) { step.opcode = opcode; });
}
inline Script OnOtherQp(const Script& script) {
  return script.With([](Step& step) { step.sent.destination_qp += 0x10; });
}

inline Script ToOtherHost(const Script& script) {
  return script.With([](Step& step) { step.responder = 3; });
}

// A connection manager's REQ, in which the requester announces its QP.
inline Script Connect() {
  constexpr size_t kMad = 12 + 8;
  Script request = As(/*UD Send Only*/ 0x64, Send(0, 8 + 256));
  request[0].sent.destination_qp = 1;
  request[0].bytes = {{kMad + 1, 0x07}, {kMad + 16, 0}, {kMad + 17, 0x10},
                      {kMad + 56, 0},   {kMad + 57, 0}, {kMad + 58, 0x11}};
  return request;
}

Verdict Play(const Script& script);

// Each finding as KIND@FRAME, then the counts of what was repeated, refused or left unchecked.
// Plays the script again with its PSNs moved to where they wrap, and says so if that differs.
std::string Outcome(const Script& script);

}  // namespace ibverify::model::script
