#include "property_tests/packets/frames.h"

#include <zlib.h>

#include <algorithm>
#include <numeric>

#include "src/formats/capture/pcap_writer.h"
#include "src/transport/capture_device.h"

namespace ibverify::model {
namespace {

using Bytes = std::vector<uint8_t>;

void Append(Bytes& bytes, std::initializer_list<size_t> more) {
  for (const size_t byte : more) bytes.push_back(byte);
}

std::array<uint8_t, 16> Gid(uint8_t host) {
  return {0xFE, 0x80, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, host};
}

std::span<const uint8_t> Payload(size_t size) {
  static const Bytes kPattern = [] {
    Bytes pattern(transport::kMaxPayload);
    std::iota(pattern.begin(), pattern.end(), 1);
    return pattern;
  }();
  return std::span(kPattern).first(size);
}

// `size` is that of the packet from the BTH to the ICRC.
void AppendRoceHeaders(Bytes& bytes, Wire wire, uint8_t from, uint8_t to, size_t size) {
  if (wire != Wire::kRoceV1) size += 8;
  if (wire == Wire::kRoceIpv4) {
    Append(bytes, {0x08, 0x00, 0x45, 2, (size + 20) >> 8, size + 20, 0, 0, 0x40, 0, 64, 17, 0, 0});
    Append(bytes, {192, 0, 2, from, 192, 0, 2, to});
  } else {
    const bool v1 = wire == Wire::kRoceV1;
    Append(bytes, {v1 ? 0x89U : 0x86U, v1 ? 0x15U : 0xDDU});
    Append(bytes, {0x61, 0x23, 0x45, 0x67, size >> 8, size, v1 ? 0x1BU : 17U, 64});
    for (const uint8_t host : {from, to}) std::ranges::copy(Gid(host), std::back_inserter(bytes));
  }
  if (wire != Wire::kRoceV1) Append(bytes, {0xC0, 0x00, 0x12, 0xB7, size >> 8, size, 0, 0});
}

WireFrame RoceFrame(const transport::OutgoingPacket& packet, Wire wire, uint8_t from, uint8_t to) {
  const std::span<const uint8_t> headers = packet.header->transport();
  const size_t size = headers.size() + packet.payload.size() + packet.header->pad + 4;
  WireFrame frame{.bytes = {2, 0, 0, 0, 0, to, 2, 0, 0, 0, 0, from}, .network = 14};
  AppendRoceHeaders(frame.bytes, wire, from, to, size);
  frame.bth = frame.bytes.size();
  frame.bytes.resize(frame.bth + size);
  std::ranges::copy(packet.payload, std::ranges::copy(headers, &frame.bytes[frame.bth]).out);
  Reseal(frame, wire);
  return frame;
}

}  // namespace

void Reseal(WireFrame& frame, Wire wire) {
  Bytes covered(frame.bytes.begin() + frame.network - 8, frame.bytes.end() - 4);
  const size_t bth = frame.bth - frame.network;
  const auto ones = [&](std::initializer_list<size_t> offsets) {
    for (const size_t offset : offsets) covered[8 + offset] = 0xFF;
  };
  std::fill_n(covered.begin(), 8, 0xFF);
  ones({bth + 4});
  if (wire != Wire::kRoceV1) ones({bth - 2, bth - 1});
  if (wire == Wire::kRoceIpv4) {
    ones({1, 8, 10, 11});
  } else {
    covered[8] |= 0x0F;
    ones({1, 2, 3, 7});
  }
  const uint32_t crc = crc32(0, covered.data(), covered.size());
  for (int byte = 0; byte < 4; ++byte) frame.bytes.end()[byte - 4] = crc >> 8 * byte;
}

WireFrame FrameOf(const Sent& sent, Wire wire) {
  const uint8_t from = sent.is_answer ? 2 : 1;
  const uint8_t to = 3 - from;
  transport::Path path{.format = wire == Wire::kOpa16B ? transport::HeaderFormat::k16B
                                                       : transport::HeaderFormat::k9B,
                       .service = sent.service,
                       .port = {.lid = from},
                       .dlid = to,
                       .destination_qp = sent.destination_qp};
  if (wire == Wire::kInfiniBandGlobal) path.global = {.sgid = Gid(from), .dgid = Gid(to)};
  transport::HeaderBuilder builder(path);
  const transport::OutgoingPacket packet{&builder.Build(sent.fields, sent.extensions),
                                         Payload(sent.fields.payload_size)};
  if (wire <= Wire::kRoceV1) return RoceFrame(packet, wire, from, to);

  WireFrame frame{.network = wire == Wire::kOpa16B ? 32U : 16U};
  frame.bth = frame.network + packet.header->bth_offset;
  MakeErfRecord(wire >= Wire::kOpa9B ? transport::Link::kOmniPath : transport::Link::kInfiniBand,
                {}, packet, frame.bytes);
  return frame;
}

std::vector<WireFrame> FramesOf(std::span<const Sent> packets, Wire wire) {
  std::vector<WireFrame> frames;
  for (const Sent& packet : packets) frames.push_back(FrameOf(packet, wire));
  return frames;
}

uint32_t LinkTypeOf(Wire wire) { return wire <= Wire::kRoceV1 ? 1 : transport::kErfLinkType; }

std::string CaptureOf(std::span<const WireFrame> frames, uint32_t link_type, size_t snap_length) {
  std::string file = capture::PcapHeader(link_type);
  std::chrono::microseconds time{};
  for (const WireFrame& frame : frames) {
    capture::AppendPcapRecord(file, ++time, frame.bytes, snap_length);
  }
  return file;
}

std::string CaptureOf(std::span<const Sent> packets, Wire wire) {
  return CaptureOf(FramesOf(packets, wire), LinkTypeOf(wire));
}

}  // namespace ibverify::model
