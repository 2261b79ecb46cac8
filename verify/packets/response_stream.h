// The read responses and atomic acknowledgements of one RC flow.
//
// They carry the requester's PSNs, so they may jump between messages. A resumed
// read starts again with a First (or, in Soft-RoCE, goes on with a Middle), so
// two copies of one PSN need not have one opcode.
#pragma once

#include "verify/packets/request_stream.h"

namespace ibverify::packets {

class ResponseStream {
 public:
  ResponseStream(FlowState& flow, const Segment& first)
      : flow_(flow),
        gaps_(flow.open_gaps),
        start_(first.psn),
        top_(start_ - 1),
        last_time_(first.time) {}

  // True if the PSN was seen before. `requested` says that a request accounts for the packet.
  bool Add(const Segment& packet, bool requested);
  // To be called first, as the MTU that the packet is held to may no longer apply.
  void NoticePause(const Segment& packet);
  bool IsFar(uint32_t psn) const { return std::abs(Nearest(psn, top_) - top_) > kFar; }
  // Reports the gaps that were never filled.
  void Finish();

 private:
  void CheckOrder(const Segment& packet, const History::Entry& before, const History::Entry& after,
                  bool requested);
  void FindGaps(const Segment& packet, Position position);
  void ReportGaps(const std::vector<Gap>& gaps);

  FlowState& flow_;
  History history_;
  Gaps gaps_;
  Position start_;
  Position top_;
  std::chrono::nanoseconds last_time_;
};

// Holds a read response or an atomic acknowledgement against the request that it
// answers. False if the capture does not show that request. `mtu` is 0 if unknown.
bool CheckAnswer(const Segment& answer, int mtu, const RequestStream& requests, Findings& findings);

}  // namespace ibverify::packets
