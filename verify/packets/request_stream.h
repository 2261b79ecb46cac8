// The requests of one RC or UC flow.
//
// A PSN always means the same packet, however often and in whatever order it is
// sent. So each packet is held against its earlier copy, its two neighbours by
// PSN and the message that claims its PSN, and the order of arrival decides
// nothing. O(1) a packet while they come in order.
#pragma once

#include <optional>
#include <vector>

#include "verify/packets/gaps.h"
#include "verify/packets/path_mtu.h"

namespace ibverify::packets {

// What the requests and the responses of a flow share.
struct FlowState {
  PathMtu mtu;
  Findings findings;
  BlindCounts& blind;  // These two are the capture's.
  size_t& open_gaps;
};

// A read or a multi-packet write: its RETH tells which PSNs it takes.
struct Claim {
  Position first = 0;
  Position limit = INT64_MAX;  // Where a fault cut it short.
  uint64_t address = 0;
  uint32_t length = 0;
  uint8_t code = 0;
  bool follows_on = false;  // It came right after the previous request, so it resumes no read.

  bool is_read() const { return capture::kOpcodes[code].verb == Verb::kRead; }
};

class RequestStream {
 public:
  RequestStream(FlowState& flow, const Segment& first);

  Position Locate(uint32_t psn) const { return Nearest(psn, top_ + kFar); }
  // Whether a position is too far away to be of this connection.
  bool IsFar(Position position) const;
  // True if the PSN was seen before.
  bool Add(Segment& packet);
  // Reports the gaps that were never filled.
  void Finish();

  // Whether the latest packet asked again for a read, or for part of one.
  bool resumed_read() const { return resumed_read_; }
  uint32_t first_psn() const { return PsnOf(start_); }
  uint32_t top_psn() const { return PsnOf(top_); }
  // Whether the PSN is among those sent, give or take `slack`.
  bool Covers(uint32_t psn, Position slack) const;

  // The rest is for the flow that answers this one.
  void Acknowledge(Position position, const Mark& answer);
  void BorrowMtu(int mtu) { borrowed_mtu_ = mtu; }
  void ForgetResponder();
  const History::Entry* At(Position position) const { return history_.At(position); }
  // The last claim that starts at or before the position; null if there is none.
  const Claim* ClaimBefore(Position position) const;
  // The latest requests to repeat part of a read.
  std::span<const Claim> resumptions() const { return resumptions_; }

 private:
  struct EarlyAnswer {
    Position position;
    Mark mark;
  };
  enum class Resumes : uint8_t { kNo, kMaybe, kYes };

  int KnownMtu() const { return flow_.mtu.value() != 0 ? flow_.mtu.value() : borrowed_mtu_; }
  Basis MtuBasis() const;
  Position EarliestEnd(const Claim& claim) const;
  Position LatestEnd(const Claim& claim) const;
  Position Reach() const;

  void NoticePause(const Segment& packet, Position position);
  bool WasSeen(const Segment& packet, Position position);
  Resumes ResumesRead(const Segment& packet, Position position) const;
  void CheckCopy(const Segment& packet, const History::Entry& earlier);
  void CheckNeighbours(const Segment& packet, Position position);
  bool CheckClaim(const Mark& packet, int payload, Position position);
  void AddClaim(const Segment& packet, Position position, bool follows_on);
  bool Advance(const Segment& packet, Position position, Resumes resumes);
  Position EndOfTopRead(Position next) const;
  void FillGaps(const Segment& packet, Position position);
  void ReportGap(const Gap& gap);
  void ReportEarlyAnswer();

  FlowState& flow_;
  History history_;
  Gaps gaps_;
  std::vector<Claim> claims_;  // The latest, in order.
  std::vector<Claim> resumptions_;
  Position start_;
  Position lowest_;
  Position top_;                   // The highest request.
  std::optional<Claim> top_read_;  // If that is a read.
  bool top_unmeasured_ = true;     // Nothing tells how many PSNs it takes.
  Position widest_read_ = 0;
  std::chrono::nanoseconds last_time_;
  bool resumed_read_ = false;

  int borrowed_mtu_ = 0;
  std::optional<Position> acknowledged_;
  std::optional<EarlyAnswer> early_answer_;  // Its request may yet turn up.
};

}  // namespace ibverify::packets
