#include "verify/packets/request_stream.h"

#include <algorithm>

namespace ibverify::packets {
namespace {

// Above the 255 reads that a queue pair may have outstanding.
constexpr size_t kClaimsKept = 256;

bool MayFollow(const Opcode& before, const Opcode& after) {
  if (before.ends_message()) return after.starts_message();
  return !after.starts_message() && after.verb == before.verb;
}

Claim ClaimOf(const Segment& packet, Position position) {
  return {.first = position,
          .address = packet.address,
          .length = packet.dma_length,
          .code = packet.code};
}

void KeepLatest(std::vector<Claim>& claims) {
  if (claims.size() == 2 * kClaimsKept) claims.erase(claims.begin(), claims.begin() + kClaimsKept);
}

}  // namespace

RequestStream::RequestStream(FlowState& flow, const Segment& first)
    : flow_(flow),
      gaps_(flow.open_gaps),
      start_(first.psn),
      lowest_(start_),
      top_(start_ - 1),
      last_time_(first.time) {}

Basis RequestStream::MtuBasis() const {
  return flow_.mtu.value() == 0 && borrowed_mtu_ != 0 ? Basis::kPairing : Basis::kOwnFlow;
}

Position RequestStream::EarliestEnd(const Claim& claim) const {
  const int mtu = KnownMtu() != 0 ? KnownMtu() : flow_.mtu.legal().back();
  return std::min(claim.limit, claim.first + PacketsOf(claim.length, mtu));
}

Position RequestStream::LatestEnd(const Claim& claim) const {
  const int mtu = KnownMtu() != 0 ? KnownMtu() : flow_.mtu.legal().front();
  return claim.first + PacketsOf(claim.length, mtu);
}

// No PSN from here on can have been used yet.
Position RequestStream::Reach() const {
  if (top_unmeasured_) return top_ + kPsnSpace / 2;
  return top_read_ ? LatestEnd(*top_read_) : top_ + 1;
}

bool RequestStream::IsFar(Position position) const {
  constexpr Position kOutstandingReads = 16;
  return position > Reach() + kFar || position < top_ - kFar - kOutstandingReads * widest_read_;
}

bool RequestStream::Covers(uint32_t psn, Position slack) const {
  const Position position = Locate(psn);
  const Position end = top_read_ ? LatestEnd(*top_read_) : top_ + 1;
  return position >= lowest_ - slack && position < end + slack && !IsFar(position);
}

const Claim* RequestStream::ClaimBefore(Position position) const {
  if (claims_.empty() || position < claims_.front().first) return nullptr;
  if (position >= claims_.back().first) return &claims_.back();
  // Answers and resent packets are mostly of the last few.
  constexpr size_t kRecent = 8;
  for (size_t i = claims_.size() - 1; i > 0 && i + kRecent > claims_.size(); --i) {
    if (claims_[i - 1].first <= position) return &claims_[i - 1];
  }
  return &*(std::ranges::upper_bound(claims_, position, {}, &Claim::first) - 1);
}

[[gnu::flatten]] bool RequestStream::Add(Segment& packet) {
  const Position position = Locate(packet.psn);
  NoticePause(packet, position);
  flow_.mtu.Observe(packet, flow_.findings);
  const bool seen = WasSeen(packet, position);
  const Resumes resumes = ResumesRead(packet, position);
  resumed_read_ = resumes != Resumes::kNo;
  if (resumed_read_) {
    KeepLatest(resumptions_);
    resumptions_.push_back(ClaimOf(packet, position));
  }
  if (seen) gaps_.SkippedAgain(position);
  if (resumes == Resumes::kYes) return seen;
  if (const History::Entry* earlier = history_.At(position)) {
    CheckCopy(packet, *earlier);
    return true;
  }

  CheckNeighbours(packet, position);
  const bool claimed = CheckClaim(packet, packet.payload, position);
  if (!claimed && packet.opcode().verb == Verb::kWrite && packet.opcode().part == Part::kLast) {
    ++flow_.blind[kUndeclaredLength];
  }
  history_.Record(History::EntryOf(packet, position));
  bool follows_on = false;
  // After a pause, a packet may take the place of the highest.
  if (position >= top_) {
    follows_on = Advance(packet, position, resumes);
  } else {
    FillGaps(packet, position);
  }
  if (packet.has_reth) AddClaim(packet, position, follows_on);
  return seen;
}

void RequestStream::NoticePause(const Segment& packet, Position position) {
  const bool paused = packet.time - last_time_ > kPause;
  last_time_ = packet.time;
  if (!paused || position > top_) return;
  history_.Unbind();
  claims_.clear();
  resumptions_.clear();
  flow_.mtu.Forget();
  borrowed_mtu_ = 0;
  top_read_.reset();
  top_unmeasured_ = true;
  ++flow_.blind[kBeyondHistory];
}

bool RequestStream::WasSeen(const Segment& packet, Position position) {
  const bool seen = history_.WasSeen(position);
  if (seen && !history_.IsTooOld(position)) return true;
  const Claim* claim = packet.is_whole_read() ? ClaimBefore(position) : nullptr;
  if (claim != nullptr && position < LatestEnd(*claim)) {
    return claim->first == position ||
           std::ranges::find(resumptions_, position, &Claim::first) != resumptions_.end();
  }
  flow_.blind[kBeyondHistory] += history_.IsTooOld(position);
  return seen;
}

// A requester that lost part of a response asks again for the rest, or for some
// of it, under the PSN of the first packet that it lacks.
RequestStream::Resumes RequestStream::ResumesRead(const Segment& packet, Position position) const {
  if (!packet.is_whole_read()) return Resumes::kNo;
  const Claim* read = ClaimBefore(position);
  if (read == nullptr || !read->is_read()) return Resumes::kNo;
  const uint64_t offset = packet.address - read->address;
  if (offset > read->length || packet.dma_length > read->length - offset) return Resumes::kNo;
  const auto fits = [&](int mtu) {
    return offset == static_cast<uint64_t>(position - read->first) * mtu &&
           position < read->first + PacketsOf(read->length, mtu);
  };
  if (!(KnownMtu() != 0 ? fits(KnownMtu()) : std::ranges::any_of(flow_.mtu.legal(), fits))) {
    return Resumes::kNo;
  }
  return position < EarliestEnd(*read) ? Resumes::kYes : Resumes::kMaybe;
}

void RequestStream::CheckCopy(const Segment& packet, const History::Entry& earlier) {
  const History::Entry copy = History::EntryOf(packet, earlier.position);
  const bool sized = packet.has_size() && earlier.payload != Segment::kUnknownSize;
  const bool aimed = copy.target != 0 && earlier.target != 0;
  if (copy.code != earlier.code || (sized && copy.payload != earlier.payload) ||
      (aimed && copy.target != earlier.target)) {
    flow_.findings.Add(Cause::kChangedRetransmit, packet, {.other_code = earlier.code});
  }
}

void RequestStream::CheckNeighbours(const Segment& packet, Position position) {
  const auto blame = [&](const History::Entry& neighbour) {
    flow_.findings.Add(Cause::kOutOfOrder, packet,
                       {.found = PsnOf(neighbour.position), .other_code = neighbour.code});
  };
  const History::Entry* before = history_.At(position - 1);
  if (before != nullptr && !MayFollow(before->opcode(), packet.opcode())) blame(*before);
  const History::Entry* after = history_.At(position + 1);
  if (after != nullptr && !MayFollow(packet.opcode(), after->opcode())) blame(*after);
}

// Holds a packet against the message that claims its PSN. False if none does.
bool RequestStream::CheckClaim(const Mark& packet, int payload, Position position) {
  const Claim* found = ClaimBefore(position);
  if (found == nullptr) return false;
  Claim& claim = claims_[found - claims_.data()];
  const Opcode& opcode = packet.opcode();
  const Position end = EarliestEnd(claim);
  const Detail owner{.found = PsnOf(claim.first), .other_code = claim.code};
  if (position == end && claim.is_read() && KnownMtu() != 0 && !opcode.starts_message()) {
    flow_.findings.Add(Cause::kOutOfOrder, packet, owner, MtuBasis());
  }
  if (position >= end) return false;
  if (position == claim.first && packet.code == claim.code) return true;
  if (claim.is_read() || opcode.verb != Verb::kWrite || opcode.starts_message()) {
    flow_.findings.Add(Cause::kInsideMessage, packet, owner, MtuBasis());
    claim.limit = position;
    return true;
  }

  const int mtu = flow_.mtu.value();
  if (mtu == 0) return false;
  const int64_t offset = (position - claim.first) * mtu;
  if (opcode.ends_message()) {
    claim.limit = position + 1;
    if (payload == Segment::kUnknownSize) return false;
    if (offset + payload != claim.length) {
      flow_.findings.Add(Cause::kWriteLength, packet, {offset + payload, claim.length});
    }
  } else if (offset + mtu >= claim.length) {
    flow_.findings.Add(Cause::kWriteOverrun, packet, {offset + mtu, claim.length});
  }
  return true;
}

void RequestStream::AddClaim(const Segment& packet, Position position, bool follows_on) {
  const bool is_read = packet.opcode().verb == Verb::kRead;
  if (!is_read && packet.opcode().part != Part::kFirst) return;
  Claim claim = ClaimOf(packet, position);
  claim.follows_on = follows_on;
  if (is_read) widest_read_ = std::max(widest_read_, LatestEnd(claim) - position);
  KeepLatest(claims_);
  const auto place = claims_.empty() || claims_.back().first < position
                         ? claims_.end()
                         : std::ranges::lower_bound(claims_, position, {}, &Claim::first);
  const bool resent = place != claims_.end() && place->first == position;
  if (resent) {
    *place = claim;
  } else {
    claims_.insert(place, claim);
  }
  if (position == top_) return;

  // It came late, so the packets that it claims may be here already.
  const Position end = std::min<Position>(EarliestEnd(claim), position + History::kCapacity);
  for (Position next = position + 1; next <= end; ++next) {
    const History::Entry* entry = history_.At(next);
    if (entry == nullptr || entry->opcode().verb == Verb::kRead) continue;
    if (CheckClaim({packet.frame, PsnOf(next), entry->code}, entry->payload, next) && !resent &&
        entry->opcode().verb == Verb::kWrite && entry->opcode().part == Part::kLast) {
      flow_.blind[kUndeclaredLength] -= flow_.blind[kUndeclaredLength] > 0;
    }
  }
}

// Where the MTU is unknown, takes the one that leaves the smallest gap.
Position RequestStream::EndOfTopRead(Position next) const {
  if (KnownMtu() != 0) return LatestEnd(*top_read_);
  for (const int mtu : flow_.mtu.legal()) {
    const Position end = top_ + PacketsOf(top_read_->length, mtu);
    if (end <= next) return end;
  }
  return next;
}

// Makes the packet the highest. True if it follows right on from the previous highest.
bool RequestStream::Advance(const Segment& packet, Position position, Resumes resumes) {
  const bool measured = !top_unmeasured_ && resumes == Resumes::kNo;
  const Position expected = top_read_ ? EndOfTopRead(position) : top_ + 1;
  if (measured && position > expected) {
    gaps_.Add({expected, position, packet, top_read_ ? MtuBasis() : Basis::kOwnFlow});
    for (const Gap& gap : gaps_.TakeOverflow(position)) ReportGap(gap);
  }
  top_ = position;
  top_unmeasured_ = packet.opcode().verb == Verb::kRead && !packet.has_reth;
  top_read_.reset();
  if (packet.is_whole_read()) top_read_ = ClaimOf(packet, position);
  if (early_answer_ && early_answer_->position < Reach()) {
    acknowledged_ = early_answer_->position;
    early_answer_.reset();
  }
  return measured && position == expected;
}

void RequestStream::FillGaps(const Segment& packet, Position position) {
  lowest_ = std::min(lowest_, position);
  if (gaps_.empty()) return;
  Position end = position + 1;
  if (packet.opcode().verb == Verb::kRead) {
    const Gap* gap = gaps_.At(position);
    if (packet.has_reth) {
      end = LatestEnd(ClaimOf(packet, position));
    } else if (gap != nullptr) {
      end = gap->end;
    }
  }
  gaps_.Fill(position, end);
}

void RequestStream::Acknowledge(Position position, const Mark& answer) {
  if (position > top_ && position >= Reach()) {
    if (!early_answer_) early_answer_ = {position, answer};
    return;
  }
  if (acknowledged_ && position <= *acknowledged_) return;
  // The responder has only now got this far, so the other was not merely captured early.
  if (early_answer_) ReportEarlyAnswer();
  acknowledged_ = position;
}

void RequestStream::ForgetResponder() {
  borrowed_mtu_ = 0;
  acknowledged_.reset();
  early_answer_.reset();
}

void RequestStream::ReportEarlyAnswer() {
  flow_.findings.Add(Cause::kAnswerToNothing, early_answer_->mark, {}, Basis::kPairing);
  early_answer_.reset();
}

void RequestStream::ReportGap(const Gap& gap) {
  const bool acknowledged = acknowledged_ && gap.begin <= *acknowledged_;
  flow_.findings.Add(acknowledged ? Cause::kAcknowledgedGap : Cause::kGap, gap.revealed_by,
                     {.found = PsnOf(gap.begin)}, gap.basis);
}

void RequestStream::Finish() {
  for (const Gap& gap : gaps_.TakeAll()) {
    // The responder lacks it too, and the capture ends before it could be resent.
    if (acknowledged_ && gap.begin > *acknowledged_ && !gap.skipped_again) {
      ++flow_.blind[kRecoveryPending];
    } else {
      ReportGap(gap);
    }
  }
  if (early_answer_) ReportEarlyAnswer();
}

}  // namespace ibverify::packets
