#include "property_tests/packets/timed_capture.h"

#include <algorithm>

#include "src/formats/capture/pcap_writer.h"

namespace ibverify::model {

using transport::Operation;

TimedCapture& TimedCapture::Request(uint32_t psn, Operation operation,
                                    const transport::Extensions& extensions) {
  const uint32_t payload = operation == Operation::kReadRequest ? 0 : 256;
  return Add(FrameOf({.destination_qp = qp_,
                      .fields = {.operation = operation,
                                 .psn = (first_psn_ + psn) & transport::kPsnMask,
                                 .payload_size = payload},
                      .extensions = extensions},
                     Wire::kRoceIpv4));
}

TimedCapture& TimedCapture::Answer(uint32_t psn, uint8_t syndrome, Operation operation) {
  const uint32_t payload = operation == Operation::kAcknowledge ? 0 : 256;
  return Add(FrameOf({.is_answer = true,
                      .destination_qp = qp_ + 1,
                      .fields = {.operation = operation,
                                 .psn = (first_psn_ + psn) & transport::kPsnMask,
                                 .payload_size = payload},
                      .extensions = {.syndrome = syndrome}},
                     Wire::kRoceIpv4));
}

TimedCapture& TimedCapture::Read(uint32_t psn, uint32_t length, uint64_t offset) {
  return Request(psn, Operation::kReadRequest,
                 {.remote_address = 0x1000 + offset, .dma_length = length});
}

TimedCapture& TimedCapture::Cnp() {
  Add(FrameOf({.is_answer = true, .destination_qp = qp_ + 1, .fields = {.payload_size = 16}},
              Wire::kRoceIpv4));
  return WithOpcode(0x81);
}

TimedCapture& TimedCapture::Pause(unsigned priority, uint16_t quanta) {
  WireFrame frame{.bytes = {0x01, 0x80, 0xC2, 0, 0, 1, 2, 0, 0, 0, 0, 9, 0x88, 0x08, 1, 1}};
  frame.bytes.resize(60);
  frame.bytes[17] = 1 << priority;
  frame.bytes[18 + 2 * priority] = quanta >> 8;
  frame.bytes[19 + 2 * priority] = quanta;
  return Add(std::move(frame));
}

TimedCapture& TimedCapture::Wait(Time time) {
  now_ += time;
  return *this;
}

TimedCapture& TimedCapture::WithOpcode(uint8_t code) {
  WireFrame& frame = frames_.back().second;
  frame.bytes[frame.bth] = code;
  Reseal(frame, Wire::kRoceIpv4);
  return *this;
}

TimedCapture& TimedCapture::WithTrafficClass(uint8_t bits) {
  WireFrame& frame = frames_.back().second;
  frame.bytes[frame.network + 1] = bits;
  return *this;
}

TimedCapture& TimedCapture::AskingForAck() {
  WireFrame& frame = frames_.back().second;
  frame.bytes[frame.bth + 8] |= 0x80;
  Reseal(frame, Wire::kRoceIpv4);
  return *this;
}

TimedCapture& TimedCapture::From(uint8_t host) {
  WireFrame& frame = frames_.back().second;
  frame.bytes[frame.network + 15] = host;
  Reseal(frame, Wire::kRoceIpv4);
  return *this;
}

TimedCapture& TimedCapture::Beside(const TimedCapture& other) {
  frames_.insert(frames_.end(), other.frames_.begin(), other.frames_.end());
  std::ranges::stable_sort(frames_, {}, &std::pair<Time, WireFrame>::first);
  return *this;
}

std::string TimedCapture::Pcap(size_t first_frame, size_t end, size_t snap_length) const {
  std::string file = capture::PcapHeader(LinkTypeOf(Wire::kRoceIpv4));
  for (const auto& [time, frame] : std::span(frames_).subspan(first_frame, end - first_frame)) {
    capture::AppendPcapRecord(file, time, frame.bytes, snap_length);
  }
  return file;
}

TimedCapture& TimedCapture::Add(WireFrame frame) {
  frames_.emplace_back(++now_, std::move(frame));
  return *this;
}

}  // namespace ibverify::model
