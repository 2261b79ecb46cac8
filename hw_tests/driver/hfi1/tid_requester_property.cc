// A requester that negotiates TID RDMA and mixes it with plain requests, against a peer that
// answers, refuses and loses them. Each packet must be the one that is due, and when the driver
// falls idle none may be due.
#include <algorithm>
#include <bit>
#include <deque>

#include "hw_tests/driver/hfi1/draws.h"
#include "hw_tests/driver/hfi1/fields.h"
#include "hw_tests/driver/hfi1/properties.h"
#include "hw_tests/driver/hfi1/requester.h"
#include "hw_tests/driver/hfi1/tid_link.h"
#include "src/draw/draw.h"
#include "src/draw/noise.h"
#include "src/formats/capture/packet.h"
#include "src/transport/properties/packets.h"

namespace ibverify::driver {
namespace {

using transport::Extensions;
using transport::Operation;
using transport::Work;

constexpr size_t kMostTidWrites = 8;                  // That have begun and not completed.
constexpr uint64_t kReadBuffers = uint64_t{1} << 40;  // Only the adapter would touch them.
constexpr int kMostRounds = 2000;
constexpr std::string_view kFenced = "a fence waits for a read or an atomic";

enum class Kind : uint8_t { kTidWrite, kTidRead, kSend, kWrite, kRead, kFetchAdd, kOpfn };

// A request goes in parts: a TID RDMA request's segments, or a plain one's only packet.
struct Request {
  Kind kind{};
  transport::WorkRequest work;
  uint64_t read_into = 0;
  bool fenced = false;
  bool follows_plain_read = false;  // One was outstanding when it was posted.
  uint32_t psn = 0;
  uint32_t parts = 1;
  uint32_t psns_in_part = 1;
  uint32_t answered = 0;
  bool may_have_lacked_tids = false;  // At a restart, which is the trigger of a known fault.
  std::vector<TidSegment> segments;   // A read's, as last asked for; a write's, as granted.

  bool is_plain_read() const { return kind == Kind::kRead || kind == Kind::kFetchAdd; }
  bool is_read() const { return is_plain_read() || kind == Kind::kTidRead; }
  uint32_t PsnOf(uint32_t part) const { return psn + part * psns_in_part; }
};

// A segment of a write that the peer has granted and not yet acknowledged.
struct Grant {
  size_t request;
  uint32_t part;
  uint32_t packets_sent = 0;
};

Hfi1QpOptions DrawOptions() {
  return {.mtu = DrawFlag() ? 8192U : 4096U,
          .first_psn = DrawPsn(),
          .depth = Draw(0, 7) == 7 ? 10 : Draw(1, 5),
          .max_reads = Draw(1, 6),
          .unlimited_credit = !DrawFlag()};
}

class TidRequester {
 public:
  explicit TidRequester(Case& owner)
      : case_(owner),
        options_(DrawOptions()),
        tids_are_scarce_(Draw(0, 3) == 3),
        link_(owner, options_, tids_are_scarce_),
        posted_psn_(options_.first_psn),
        last_answered_psn_(options_.first_psn - 1),
        counts_credit_(!options_.unlimited_credit) {
    link_.on_packet = [this](const SentPacket& packet) { Check(packet); };
    link_.hfi1().on_completion = [this](size_t, uint64_t id, bridge_status status) {
      Complete(id, status);
    };
    // The first packet that shows the peer to know OPFN starts the negotiation.
    Add({.kind = Kind::kOpfn});
    link_.Deliver({.operation = Operation::kAcknowledge, .psn = last_answered_psn_}, Aeth(), {},
                  true);
  }

  void Take(Step& step) {
    switch (step.Kind({1, 24, 10, 16, 24, 8, 4, 3, 2, 4, 2, 2})) {
      case 1:
        for (int posts = step.OneIn(8) ? 10 : 1; posts > 0; --posts) Post(step);
        break;
      case 2:
        link_.Run(static_cast<bridge_work>(step.Below(kBridgeWorks)));
        break;
      case 3:
        Settle(step);
        break;
      case 4:
        if (step.OneIn(2)) Settle(step);
        for (uint32_t answers = 1 + step.Below(3); answers > 0; --answers) Answer(step.OneIn(2));
        break;
      case 5:
        AcknowledgeData(1 + step.Below(4));
        break;
      case 6:
        if (step.OneIn(4)) NakWhatWasNeverAsked();
        Nak(kSequenceNak);
        break;
      case 7:
        if (is_awaited() && requests_[answered_].kind == Kind::kTidWrite) Nak(kRnrNak);
        break;
      case 8:
        EndRnrWait();
        break;
      case 9:
        TimeOut();
        break;
      case 10:
        GiveCredit(step.Below(3));
        break;
      case 11:
        link_.SetFlowTaken(!link_.flow_is_taken());
        break;
    }
  }

  void Finish() {
    case_.Log("from here on, the peer answers everything");
    Step step;
    link_.SetFlowTaken(false);
    EndRnrWait();
    for (int round = 0; Settle(step), finished_ < requests_.size(); ++round) {
      if (round == kMostRounds) Case::Fail("the requests never complete");
      if (!is_awaited() && grants_.empty()) GiveCredit(1);
      Answer(false);
      AcknowledgeData(SIZE_MAX);
    }
    link_.CheckNothingIsHeld();
  }

 private:
  bool is_negotiated() const { return answered_ > 0; }
  // The peer has a request, or a part of one, to answer.
  bool is_awaited() const {
    return answered_ < next_ ||
           (next_ < requests_.size() && requests_[next_].answered < next_part_);
  }

  // The part of a request's remote memory from this segment on.
  Extensions From(const Request& request, uint32_t part) const {
    Extensions memory = request.work.extensions;
    memory.remote_address += uint64_t{part} * link_.segment_size();
    memory.dma_length -= part * link_.segment_size();
    return memory;
  }
  uint32_t SizeOf(const Request& request, uint32_t part) const {
    return std::min(link_.segment_size(), From(request, part).dma_length);
  }

  // ---- The user ----

  void Add(Request request) {
    const uint32_t size = request.work.extensions.dma_length;
    request.psn = posted_psn_;
    if (request.kind <= Kind::kTidRead) {
      request.parts = PacketsIn(size, link_.segment_size());
      request.segments.resize(request.parts);
    }
    if (request.kind == Kind::kTidRead) request.psns_in_part = link_.segment_size() / link_.mtu();
    posted_psn_ += request.kind == Kind::kTidRead ? PacketsIn(size, link_.mtu()) : request.parts;
    request.follows_plain_read =
        std::any_of(requests_.begin() + answered_, requests_.end(),
                    [](const Request& earlier) { return earlier.is_plain_read(); });
    requests_.push_back(std::move(request));
  }

  void Post(Step& step) {
    if (requests_.size() - std::max<size_t>(finished_, 1) == options_.depth) return;
    constexpr Work kWorks[] = {Work::kWrite, Work::kRead, Work::kSend,
                               Work::kWrite, Work::kRead, Work::kFetchAdd};
    if (!is_negotiated() && !step.OneIn(4)) return;
    const bool is_tid = is_negotiated() && !step.OneIn(3);
    // A deep queue is there to reach the limit on writes.
    const uint32_t kind = !is_tid ? 2 + step.Below(4) : options_.depth > 8 ? 0 : step.Below(2);
    const uint32_t size = is_tid ? link_.PickSize(step, 7) : 8;
    const auto noise = static_cast<uint16_t>(requests_.size() * 61);
    Request request{.kind = static_cast<Kind>(kind),
                    .work = {.work = kWorks[kind], .extensions = transport::ExtensionsAt(noise)},
                    .read_into = kReadBuffers + (uint64_t{noise} << 20),
                    .fenced = step.OneIn(4)};
    request.work.extensions.remote_address &= ~uint64_t{kTidPageSize - 1};
    request.work.extensions.dma_length = size;
    request.work.extensions.compare = 0;
    if (!request.is_read()) request.work.payload = NoiseAt(noise, size);
    Add(request);
    const uint32_t cut = step.Below(3) * link_.mtu();
    if (!link_.hfi1().Post(0, {.work = request.work,
                               .fenced = request.fenced,
                               .read_into = request.read_into,
                               .may_send_at_once = step.OneIn(2),
                               .cuts = {cut, 3 * cut}})) {
      Case::Fail("a post failed although the queue has room");
    }
    link_.FinishDma();
  }

  // The negotiation comes first in the queue, and gives no completion.
  void Complete(uint64_t id, bridge_status status) {
    case_.Log("  request {} completes", id);
    if (status != kBridgeSuccess) Case::Fail("request {} completed with an error", id);
    Case::Compare("the request that completes next", id, completions_++);
    if (completions_ >= finished_) Case::Fail("request {} completed before it was answered", id);
  }

  // ---- What is due ----

  // Each segment of a TID RDMA READ counts as a read of its own.
  uint32_t ReadsOutstanding(bool plain_only) const {
    uint32_t reads = 0;
    for (size_t i = answered_; i <= next_; ++i) {
      const Request& request = requests_[i];
      if (plain_only ? !request.is_plain_read() : !request.is_read()) continue;
      reads += (i == next_ ? next_part_ : request.parts) - request.answered;
    }
    return reads;
  }

  // TID RDMA's data travels apart from other packets, so what could overtake it has to wait.
  bool IsInterlocked(const Request& request) const {
    if (finished_ == next_ || next_part_ != 0 || request.kind == Kind::kTidWrite) return false;
    const Kind previous = requests_[next_ - 1].kind;
    return previous == Kind::kTidWrite ||
           (previous == Kind::kRead && request.kind == Kind::kTidRead);
  }

  // Why the next request may not go on now; empty if it may.
  std::string_view Obstacle() const {
    if (next_ == requests_.size()) return "no request is waiting";
    if (waits_for_rnr_timer_) return "the RNR timer is running";
    if (waits_for_answer_) return "the one packet that follows a timeout has no answer yet";
    const Request& request = requests_[next_];
    const bool is_new = next_ == begun_;
    if (is_new && request.fenced && ReadsOutstanding(request.kind == Kind::kTidRead) > 0) {
      return kFenced;
    }
    if (IsInterlocked(request)) return "it could overtake the data of the request before it";
    if (request.is_read() && ReadsOutstanding(false) >= options_.max_reads) {
      return "max_rd_atomic reads and atomics are outstanding";
    }
    if (request.kind == Kind::kSend && counts_credit_ && next_ > credit_limit_) {
      return "the peer has given no credit for the message";
    }
    if (request.kind == Kind::kTidRead) {
      if (link_.flow_is_taken()) return "no TID flow is free";
      if (next_part_ - request.answered >= link_.peer().max_reads) {
        return "the peer's max_read segments are outstanding";
      }
    }
    const auto is_tid_write = [](const Request& other) { return other.kind == Kind::kTidWrite; };
    if (is_new && is_tid_write(request) &&
        std::count_if(&requests_[finished_], &request, is_tid_write) >= ssize_t{kMostTidWrites}) {
      return "8 TID RDMA WRITE requests are outstanding";
    }
    return {};
  }

  // A TID RDMA READ may also wait for TID entries, and a fence that has begun to wait for a
  // plain read goes on waiting for all reads.
  bool MayWait() const {
    const Request& request = requests_[next_];
    if (request.kind != Kind::kTidRead || ReadsOutstanding(false) == 0) return false;
    const uint32_t entries = std::popcount(SizeOf(request, next_part_)) + 2;
    return link_.free_tid_entries() < entries ||
           (next_ == begun_ && request.fenced && request.follows_plain_read);
  }

  Grant* UnsentGrant() {
    const auto found =
        std::ranges::find_if(grants_, [&](const Grant& one) { return !IsSent(one); });
    return found == grants_.end() ? nullptr : &*found;
  }
  const TidSegment& SegmentOf(const Grant& grant) const {
    return requests_[grant.request].segments[grant.part];
  }
  bool IsSent(const Grant& grant) const {
    return grant.packets_sent == SegmentOf(grant).Packets(link_.mtu());
  }

  void Settle(Step& step) {
    link_.Settle(step);
    const bridge_qp_state state = link_.hfi1().Inspect(0);
    Case::Compare("the number of requests completed", completions_,
                  std::max<size_t>(finished_, 1) - 1);
    if (UnsentGrant() != nullptr) Case::Fail("the driver is idle, but the peer waits for data");
    if (Obstacle().empty() && !MayWait()) {
      Case::Fail("the driver is idle with s_flags {:#x}, but a request could go on", state.s_flags);
    }
    if (is_awaited() && state.timer_armed == 0) {
      Case::Fail("a request has no answer yet, but the retry timer is not running");
    }
    if (answered_ == begun_ && state.timer_armed != 0) {
      FailUnlessMiscounted("every request has its answer, but the retry timer is running");
    }
  }

  [[noreturn]] void FailUnlessMiscounted(std::string_view what) {
    if (!resent_read_at_high_psn_) Case::Fail("{}", what);
    case_.Known(known::kTidReadMiscounted, [&] {
      return fmt::format("after a TID RDMA READ is resent from a PSN that has bit 31 set, {}",
                         what);
    });
    Case::End();
  }

  // ---- What the driver sends ----

  void Check(const SentPacket& packet) {
    const TidOpcode opcode{packet.header.transport()[0]};
    if (opcode == TidOpcode::kWriteData || opcode == TidOpcode::kWriteDataLast) {
      return CheckData(packet);
    }
    if (const std::string_view obstacle = Obstacle(); !obstacle.empty()) {
      const std::string what = fmt::format("a request packet was sent although {}", obstacle);
      if (obstacle == kFenced && requests_[next_].kind == Kind::kTidRead)
        FailUnlessMiscounted(what);
      Case::Fail("{}", what);
    }
    Request& request = requests_[next_];
    if (request.kind <= Kind::kTidRead) {
      CheckTidRequest(packet, request);
    } else {
      CheckPlainRequest(packet, request);
    }
    waits_for_answer_ = std::exchange(probes_, false);
    if (next_ == begun_) {
      ++begun_;
      credit_limit_ += request.kind != Kind::kSend;  // Only a send uses up a receive.
    }
    next_part_ = request.kind == Kind::kTidRead ? next_part_ + 1 : request.parts;
    if (next_part_ == request.parts) ++next_, next_part_ = 0;
  }

  void CheckPlainRequest(const SentPacket& packet, const Request& request) {
    constexpr Operation kOperations[] = {Operation::kSendOnly, Operation::kWriteOnly,
                                         Operation::kReadRequest, Operation::kFetchAdd,
                                         Operation::kCompareSwap};
    Extensions extensions = request.work.extensions;
    if (request.kind == Kind::kOpfn) {
      constexpr size_t kCompareOffset = capture::kBthSize + 20;
      extensions.remote_address = TidParameters::kAddress;
      extensions.compare =
          capture::Big64(&packet.header.storage[packet.header.bth_offset + kCompareOffset]);
    }
    const size_t index = static_cast<size_t>(request.kind) - static_cast<size_t>(Kind::kSend);
    link_.Expect(packet, {.operation = kOperations[index], .ack_request = true, .psn = request.psn},
                 extensions, request.work.payload);
    if (request.kind == Kind::kOpfn) link_.LearnOwnParameters(extensions.compare);
  }

  // A write asks for all that has not been granted, and a read for one segment.
  void CheckTidRequest(const SentPacket& packet, Request& request) {
    TidPacket expected{
        .opcode = TidOpcode::kWriteRequest, .psn = request.PsnOf(next_part_), .ack_request = true};
    expected.SetMemory(From(request, next_part_));
    if (request.kind == Kind::kTidWrite) return link_.Expect(packet, expected);
    expected.opcode = TidOpcode::kReadRequest;
    expected.length = SizeOf(request, next_part_);
    const uint64_t address = request.read_into + uint64_t{next_part_} * link_.segment_size();
    if (request.may_have_lacked_tids && next_part_ != 0 &&
        link_.OfferedAddress(packet) != address) {
      case_.Known(known::kTidReadWrongPages, [&] {
        return fmt::format(
            "requests are resent while a TID RDMA READ waits for TID entries, and the TIDs of its "
            "segment {} are then at {:#x} in Linux and {:#x} in the reference",
            next_part_, link_.OfferedAddress(packet), address);
      });
      Case::End();
    }
    request.segments[next_part_] = link_.ExpectOffer(packet, expected, address, expected.length);
  }

  void CheckData(const SentPacket& packet) {
    Grant* const grant = UnsentGrant();
    if (grant == nullptr) Case::Fail("data was sent for a segment that the peer has not granted");
    const Request& request = requests_[grant->request];
    const TidSegment& segment = SegmentOf(*grant);
    const uint32_t offset = grant->packets_sent * link_.mtu();
    TidPacket expected =
        segment.DataPacket(grant->packets_sent++, link_.mtu(), link_.peer().wants_interrupts);
    expected.ack_request = IsSent(*grant);
    expected.opcode = IsSent(*grant) && grant->part + 1 == request.parts ? TidOpcode::kWriteDataLast
                                                                         : TidOpcode::kWriteData;
    link_.Expect(packet, expected,
                 request.work.payload.subspan(grant->part * link_.segment_size() + offset,
                                              std::min(link_.mtu(), segment.size - offset)));
  }

  // ---- The peer ----

  // Its credit is all in the MSN, with a count of 0.
  Extensions Aeth() const {
    return {.msn = static_cast<uint32_t>(credit_given_),
            .syndrome = counts_credit_ ? uint8_t{0} : kNoCreditCount};
  }
  uint32_t AethWord() const { return uint32_t{Aeth().syndrome} << 24 | Aeth().msn; }

  void GiveCredit(uint32_t receives) {
    credit_given_ = std::max(credit_given_, answered_ + receives);
    credit_limit_ = std::max(credit_limit_, credit_given_);
    link_.Deliver({.operation = Operation::kAcknowledge, .psn = last_answered_psn_}, Aeth());
  }

  // Answers the oldest part that waits for it.
  void Answer(bool tid_per_packet) {
    if (!is_awaited()) return;
    const size_t index = answered_;
    Request& request = requests_[index];
    if (request.kind == Kind::kTidWrite && grants_.size() == link_.peer().max_writes) return;
    const uint32_t part = request.answered++;
    answered_ += request.answered == request.parts;
    if (request.kind != Kind::kTidWrite) finished_ = answered_;
    waits_for_answer_ = false;
    last_answered_psn_ = request.PsnOf(part);
    if (request.kind == Kind::kTidRead) return AnswerTidRead(request.segments[part]);
    if (request.kind != Kind::kTidWrite) return AnswerPlain(request);
    const TidSegment& segment = request.segments[part] =
        link_.MakePeerSegment(SizeOf(request, part), tid_per_packet);
    grants_.push_back({index, part});
    link_.Deliver({.opcode = TidOpcode::kWriteResponse,
                   .psn = last_answered_psn_,
                   .aeth = AethWord(),
                   .flow_psn = segment.flow_psn,
                   .flow_qp = segment.flow_qp},
                  segment.tid_list());
  }

  void AnswerPlain(const Request& request) {
    Extensions extensions = Aeth();
    extensions.original = link_.peer().Encode();
    const bool is_read = request.kind == Kind::kRead;
    const Operation operation = is_read                      ? Operation::kReadResponseOnly
                                : request.kind > Kind::kRead ? Operation::kAtomicAcknowledge
                                                             : Operation::kAcknowledge;
    link_.Deliver({.operation = operation, .psn = request.psn}, extensions,
                  NoiseAt(0, is_read ? request.work.extensions.dma_length : 0));
  }

  // The adapter takes in all but a segment's last packet without telling the driver.
  void AnswerTidRead(const TidSegment& segment) {
    const uint32_t last = segment.Packets(link_.mtu()) - 1;
    TidPacket response = segment.DataPacket(last, link_.mtu(), false);
    response.opcode = TidOpcode::kReadResponse;
    response.aeth = AethWord();
    response.verbs_psn = (last_answered_psn_ += last) & kOpaPsnMask;
    link_.Deliver(response);
  }

  void AcknowledgeData(size_t most_segments) {
    std::optional<Grant> last;
    for (; most_segments > 0 && !grants_.empty() && IsSent(grants_.front()); --most_segments) {
      last = grants_.front();
      grants_.pop_front();
      if (last->part + 1 == requests_[last->request].parts) finished_ = last->request + 1;
    }
    if (!last) return;
    link_.Deliver({.opcode = TidOpcode::kAck,
                   .psn = SegmentOf(*last).flow_psn + last->packets_sent - 1,
                   .aeth = AethWord(),
                   .verbs_psn = requests_[last->request].PsnOf(last->part) & kOpaPsnMask});
  }

  // All that has no answer yet is lost.
  void Restart() {
    for (size_t i = begun_ - 1; i < std::min(begun_ + 1, requests_.size()); ++i) {
      requests_[i].may_have_lacked_tids = tids_are_scarce_;
    }
    next_ = answered_;
    const Request& request = requests_[next_];
    next_part_ = request.answered;
    resent_read_at_high_psn_ |= request.kind == Kind::kTidRead && next_part_ != 0 &&
                                (request.psn | request.PsnOf(next_part_)) > kOpaPsnMask;
    waits_for_answer_ = false;
  }

  void Nak(uint8_t syndrome) {
    if (!is_awaited()) return;
    Restart();
    waits_for_rnr_timer_ = syndrome == kRnrNak;
    link_.Deliver({.operation = Operation::kAcknowledge, .psn = last_answered_psn_ + 1},
                  {.syndrome = syndrome});
  }

  // The read cannot be resent from there, so it fails, and that ends the case.
  void NakWhatWasNeverAsked() {
    if (is_awaited() || next_part_ == 0) return;
    const Request& request = requests_[next_];
    if (request.kind != Kind::kTidRead || request.segments[next_part_].size != 0) return;
    std::optional<bridge_status> status;
    link_.hfi1().on_completion = [&](size_t, uint64_t, bridge_status given) { status = given; };
    link_.on_packet = [](const SentPacket&) { Case::Fail("a packet followed a NAK for nothing"); };
    link_.Deliver({.operation = Operation::kAcknowledge, .psn = last_answered_psn_ + 1},
                  {.syndrome = kSequenceNak});
    link_.Run(kBridgeSendWork);
    if (status != kBridgeOtherError) {
      Case::Fail("a NAK for a segment that was never asked for did not fail its TID RDMA READ");
    }
    if (!link_.hfi1().TakeTidFlow(TidLink::kOtherQp)) Case::Fail("a failed read kept its TID flow");
    Case::End();
  }

  void EndRnrWait() {
    if (std::exchange(waits_for_rnr_timer_, false)) link_.hfi1().ExpireRnrTimer(0);
  }

  void TimeOut() {
    if (!is_awaited() || link_.hfi1().Inspect(0).timer_armed == 0) return;
    Restart();
    probes_ = true;
    link_.hfi1().ExpireRetryTimer(0);
  }

  Case& case_;
  const Hfi1QpOptions options_;
  const bool tids_are_scarce_;
  TidLink link_;

  std::vector<Request> requests_;
  // How many requests are done with, have all their answers, have been sent since the last
  // restart, and have ever been begun.
  size_t finished_ = 0, answered_ = 0, next_ = 0, begun_ = 0;
  uint32_t next_part_ = 0;
  size_t completions_ = 0;
  uint32_t posted_psn_, last_answered_psn_;
  std::deque<Grant> grants_;

  const bool counts_credit_;
  size_t credit_given_ = 0;
  size_t credit_limit_ = 0;  // The last request that may be a send.
  bool waits_for_rnr_timer_ = false;
  bool probes_ = false;  // After a timeout, it sends one packet and waits for its answer.
  bool waits_for_answer_ = false;
  bool resent_read_at_high_psn_ = false;  // The trigger of a known fault.
};

}  // namespace

void RequestsByTidRdma(Case& owner) {
  TidRequester requester(owner);
  for (uint32_t steps = Draw(1, 60); steps > 0; --steps) {
    Step step;
    requester.Take(step);
  }
  requester.Finish();
}

}  // namespace ibverify::driver
