// Captures in which each frame has a time of its own.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "property_tests/packets/frames.h"

namespace ibverify::model {

// The packets of one RC connection over RoCEv2, written down one after the other.
class TimedCapture {
 public:
  using Time = std::chrono::microseconds;
  static constexpr uint8_t kAck = 0x1F, kRnrNak = 0x2C, kSequenceNak = 0x60;

  explicit TimedCapture(uint32_t qp = 0x10, uint32_t first_psn = 100)
      : qp_(qp), first_psn_(first_psn) {}

  // Each frame takes a microsecond. PSNs count from the connection's first.
  TimedCapture& Request(uint32_t psn,
                        transport::Operation operation = transport::Operation::kSendOnly,
                        const transport::Extensions& extensions = {});
  TimedCapture& Answer(uint32_t psn, uint8_t syndrome = kAck,
                       transport::Operation operation = transport::Operation::kAcknowledge);
  TimedCapture& Read(uint32_t psn, uint32_t length, uint64_t offset = 0);
  TimedCapture& Cnp();
  // With 0 quanta, it lets the priority go on.
  TimedCapture& Pause(unsigned priority, uint16_t quanta = 0xFFFF);
  TimedCapture& Wait(Time time);
  // The next frame comes this long after the last.
  TimedCapture& After(Time time) { return Wait(time - Time(1)); }
  // Gives the last frame another opcode.
  TimedCapture& WithOpcode(uint8_t code);
  // Sets the DSCP and ECN bits of the last frame.
  TimedCapture& WithTrafficClass(uint8_t bits);
  // Sets the last frame's AckReq bit.
  TimedCapture& AskingForAck();
  // Gives the last frame another source, 192.0.2.`host`.
  TimedCapture& From(uint8_t host);
  // Adds the frames of a connection that ran at the same time.
  TimedCapture& Beside(const TimedCapture& other);

  std::string Pcap(size_t snap_length = SIZE_MAX) const { return Pcap(0, size(), snap_length); }
  std::string Pcap(size_t first_frame, size_t end, size_t snap_length = SIZE_MAX) const;
  size_t size() const { return frames_.size(); }

 private:
  TimedCapture& Add(WireFrame frame);

  uint32_t qp_;
  uint32_t first_psn_;
  Time now_ = std::chrono::seconds(1);
  std::vector<std::pair<Time, WireFrame>> frames_;
};

}  // namespace ibverify::model
