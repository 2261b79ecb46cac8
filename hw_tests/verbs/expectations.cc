#include "hw_tests/verbs/expectations.h"

#include <fmt/format.h>

#include <algorithm>

#include "src/formats/capture/decode.h"
#include "src/transport/queue_pair.h"

namespace ibverify::verbs {
namespace {

Arrival Intact(uint32_t index, const Message& message) {
  return {.length = message.size,
          .crc = Crc(Payload(index, message.size)),
          .immediate = message.has_immediate() ? int64_t{index} : -1};
}

void AddPacket(std::span<const uint8_t> headers, std::span<const uint8_t> padded_payload,
               PacketTexts& packets) {
  std::vector<uint8_t> bytes(headers.begin(), headers.end());
  const capture::Opcode& opcode = capture::kOpcodes[bytes[0]];
  if (opcode.verb == capture::Verb::kAcknowledge) return;
  if (opcode.transport != capture::Transport::kRc || opcode.is_response() ||
      !opcode.ends_message()) {
    bytes[8] &= 0x7F;
  }
  if (opcode.has(capture::kAeth)) {
    bytes[capture::kBthSize] &= 0xE0;
    std::fill_n(&bytes[capture::kBthSize + 1], 3, 0);
  }
  const uint32_t psn = capture::Big32(&bytes[8]) & transport::kPsnMask;
  const std::string text =
      fmt::format("{}: {:02x} + {} bytes, crc {:08x}", opcode.name, fmt::join(bytes, ""),
                  padded_payload.size(), Crc(padded_payload));
  // A read's request comes before the response that shares its PSN.
  const auto [first, last] = packets.equal_range(psn);
  if (std::none_of(first, last, [&](const auto& known) { return known.second == text; })) {
    packets.emplace(psn, text);
  }
}

// Returns the PSN of the request's first packet.
uint32_t Send(transport::QueuePair& qp, const transport::WorkRequest& request,
              PacketTexts& packets) {
  qp.Enqueue(request);
  const uint32_t psn = capture::Big32(&qp.Front().header->transport()[8]) & transport::kPsnMask;
  for (; qp.has_work(); qp.Pop()) {
    const transport::OutgoingPacket& packet = qp.Front();
    std::vector<uint8_t> padded(packet.payload.begin(), packet.payload.end());
    padded.resize(padded.size() + packet.header->pad);
    AddPacket(packet.header->transport(), padded, packets);
  }
  return psn;
}

transport::Work WorkOf(const Message& message) {
  using enum transport::Work;
  if (message.is_read()) return kRead;
  if (message.is_send()) return message.has_immediate() ? kSendImmediate : kSend;
  return message.has_immediate() ? kWriteImmediate : kWrite;
}

}  // namespace

std::vector<Arrival> ExpectedReceives(const std::vector<Message>& messages) {
  std::vector<Arrival> arrivals;
  for (uint32_t i = 0; i < messages.size(); ++i) {
    if (messages[i].consumes_receive()) arrivals.push_back(Intact(i, messages[i]));
  }
  return arrivals;
}

std::vector<Arrival> ExpectedOneSided(const std::vector<Message>& messages) {
  std::vector<Arrival> arrivals;
  for (const ibv_wr_opcode opcode : {IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ}) {
    for (uint32_t i = 0; i < messages.size(); ++i) {
      if (messages[i].opcode == opcode) arrivals.push_back(Intact(i, messages[i]));
    }
  }
  return arrivals;
}

PacketTexts CapturedPackets(const TransferReport& report) {
  Input input("capture", report.pcap);
  capture::FrameReader frames(input);
  PacketTexts packets;
  while (const capture::Frame* frame = frames.Next()) {
    capture::Packet packet;
    if (!capture::Decode(*frame, packet) || !packet.shows_bth() ||
        packet.size > packet.bytes.size() || packet.payload_size() < 0) {
      throw std::runtime_error(fmt::format("frame {} is no whole RDMA packet", frame->number));
    }
    AddPacket({packet.at(packet.bth), packet.at(packet.payload_offset())},
              {packet.at(packet.payload_offset()), packet.at(packet.size - capture::kIcrcSize)},
              packets);
  }
  return packets;
}

PacketTexts BuiltPackets(const TransferOptions& options, const std::vector<Message>& messages,
                         const TransferReport& report) {
  const auto service =
      options.service == IBV_QPT_RC ? transport::Service::kRc : transport::Service::kUc;
  const transport::QueuePairOptions sizes{.mtu = report.connection.mtu,
                                          .first_psn = options.first_psn};
  transport::QueuePair requester(
      {.service = service, .destination_qp = report.connection.responder_qp}, sizes);
  transport::QueuePair responder(
      {.service = service, .destination_qp = report.connection.requester_qp}, sizes);
  // Soft-RoCE has no path migration, and leaves MigReq clear.
  requester.headers().SetMigration(transport::Migration::kArmed);
  responder.headers().SetMigration(transport::Migration::kArmed);

  PacketTexts packets;
  for (uint32_t i = 0; i < messages.size(); ++i) {
    const Message& message = messages[i];
    const std::vector<uint8_t> payload = Payload(i, message.size);
    const uint32_t psn =
        Send(requester,
             {.work = WorkOf(message),
              .solicited = message.solicited,
              .payload = std::span(payload).first(message.is_read() ? 0 : message.size),
              .extensions = {.remote_address = report.remote_buffers.at(i).address,
                             .rkey = report.remote_buffers[i].rkey,
                             .dma_length = message.size,
                             .immediate = i}},
             packets);
    if (!message.is_read()) continue;
    Send(responder,
         {.work = transport::Work::kReadResponse, .response_psn = psn, .payload = payload},
         packets);
  }
  return packets;
}

}  // namespace ibverify::verbs
