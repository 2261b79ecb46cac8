// A responder that has negotiated TID RDMA, against a peer that mixes it with plain reads and
// atomics, loses answers and asks again. Each packet must be the one that is due, and when the
// driver falls idle none may be due.
#include <algorithm>
#include <deque>

#include "hw_tests/driver/hfi1/draws.h"
#include "hw_tests/driver/hfi1/fields.h"
#include "hw_tests/driver/hfi1/properties.h"
#include "hw_tests/driver/hfi1/requester.h"
#include "hw_tests/driver/hfi1/tid_link.h"
#include "src/draw/draw.h"
#include "src/draw/noise.h"
#include "src/formats/capture/packet.h"

namespace ibverify::driver {
namespace {

using transport::Extensions;
using transport::Operation;

constexpr uint8_t kRnrTimerMask = 0x1F;
constexpr uint64_t kBuffers = uint64_t{1} << 40;  // Only the adapter would touch them.
constexpr int kMostRounds = 200;

enum class Kind : uint8_t { kTidWrite, kTidRead, kRead, kFetchAdd, kOpfn };

// A request that the peer is not yet done with. Each packet of its answer takes one PSN.
struct Request {
  Kind kind{};
  uint32_t psn = 0;
  uint32_t packets = 1;
  Extensions memory;
  std::vector<TidSegment> segments;  // A read's one; a write's, as granted.
  uint32_t answered = 0;             // Packets, since it was last asked for.
  bool asked = true;                 // False from when its answer is lost until it is sent again.
  bool is_refused = false;           // A write that found no flow, and so draws an RNR NAK.
  uint32_t written = 0;              // Segments whose data has arrived.
  uint32_t acknowledged = 0;

  bool is_write() const { return kind == Kind::kTidWrite; }
  bool is_read() const { return kind == Kind::kTidRead || kind == Kind::kRead; }
  bool is_answered() const { return answered == packets; }
  std::span<const uint8_t> Bytes(uint32_t packet, uint32_t mtu) const {
    const uint32_t offset = packet * mtu;
    return {reinterpret_cast<const uint8_t*>(memory.remote_address) + offset,
            std::min(mtu, memory.dma_length - offset)};
  }
};

class TidResponder {
 public:
  explicit TidResponder(Case& owner)
      : case_(owner),
        psn_(DrawPsn()),
        link_(owner, {.mtu = DrawFlag() ? 8192U : 4096U, .peer_psn = psn_, .depth = 1}, false) {
    link_.on_packet = [this](const SentPacket& packet) { Check(packet); };
  }

  void Negotiate() {
    Add({.kind = Kind::kOpfn,
         .memory = {.remote_address = TidParameters::kAddress, .compare = link_.peer().Encode()}});
    Step step;
    Settle(step);
    Retire();
  }

  // There is no job key to answer with.
  void ReadWithoutNegotiating() {
    link_.on_packet = [](const SentPacket&) { Case::Fail("a read was answered before OPFN"); };
    Add({.kind = Kind::kTidRead,
         .memory = {.remote_address = kBuffers, .dma_length = kTidPageSize},
         .segments = {link_.MakePeerSegment(kTidPageSize, false)}});
    link_.Run(kBridgeSendWork);
    if (link_.hfi1().Inspect(0).in_error == 0) {
      Case::Fail("a TID RDMA READ before OPFN did not put the queue pair in the error state");
    }
    link_.CheckNothingIsHeld();
  }

  void Take(Step& step) {
    switch (step.Kind({1, 24, 10, 10, 16, 16, 8, 3, 2})) {
      case 1:
        AskForMore(step);
        break;
      case 2:
        link_.Run(static_cast<bridge_work>(step.Below(kBridgeWorks)));
        break;
      case 3:
        Settle(step);
        break;
      case 4:
        if (step.OneIn(2)) Settle(step);
        Retire();
        break;
      case 5:
        for (uint32_t segments = 1 + step.Below(3); segments > 0; --segments) WriteSegment();
        break;
      case 6:
        LoseAnswers(step);
        break;
      case 7:
        link_.SetFlowTaken(!link_.flow_is_taken());
        break;
      case 8:
        AskForInlineAck(step);
        break;
    }
  }

  void Finish() {
    case_.Log("from here on, the peer loses nothing");
    Step step;
    link_.SetFlowTaken(false);
    for (int round = 0; Settle(step), !requests_.empty(); ++round) {
      if (round == kMostRounds) Case::Fail("the requests are never answered");
      if (is_backing_off()) Ask(requests_.back());
      Retire();
      WriteSegment();
    }
    link_.CheckNothingIsHeld();
  }

 private:
  // The peer has had an RNR NAK.
  bool is_backing_off() const { return !requests_.empty() && !requests_.back().asked; }
  Extensions Aeth() const { return {.msn = messages_, .syndrome = kNoCreditCount}; }
  uint32_t AethWord() const { return uint32_t{kNoCreditCount} << 24 | messages_; }

  // ---- What is due ----

  // A read must see all that was written before it.
  bool IsInterlocked(size_t index) const {
    if (index == 0 || !requests_[index].is_read()) return false;
    const Request& previous = requests_[index - 1];
    return previous.is_write() && previous.acknowledged < previous.packets;
  }

  // Why the next answer may not be sent now; empty if it must.
  std::string_view Obstacle() const {
    if (next_ == requests_.size()) return "no request is waiting";
    const Request& request = requests_[next_];
    // An atomic's result is kept, and may be sent again unasked.
    if (!request.asked && request.kind != Kind::kFetchAdd) return "the peer has yet to ask again";
    if (IsInterlocked(next_)) return "the write before it has not been acknowledged";
    uint32_t granted = 0;
    for (size_t i = 0; i <= next_; ++i) {
      if (requests_[i].is_write()) granted += requests_[i].answered - requests_[i].written;
    }
    if (request.is_write() && !request.is_refused && granted >= link_.own().max_writes) {
      return "max_write segments have been granted and not written";
    }
    return {};
  }

  Request* LastUnacknowledged() {
    const auto found = std::find_if(requests_.rbegin(), requests_.rend(), [](const Request& one) {
      return one.acknowledged < one.written;
    });
    return found == requests_.rend() ? nullptr : &*found;
  }

  void Settle(Step& step) {
    link_.Settle(step);
    if (LastUnacknowledged() != nullptr) Case::Fail("the driver is idle, but owes a TID RDMA ACK");
    if (!Obstacle().empty()) return;
    // The ACK that ends an interlock wakes nothing. hfi1's own requester never reads so early.
    if (std::exchange(read_early_, false) && requests_[next_].is_read()) {
      Ask(requests_[next_]);
      return Settle(step);
    }
    Case::Fail("the driver is idle, but owes the peer an answer to PSN {:#x}",
               requests_[next_].psn + requests_[next_].answered);
  }

  // ---- What the driver sends ----

  void Check(const SentPacket& packet) {
    if (TidOpcode{packet.header.transport()[0]} == TidOpcode::kAck) return CheckAck(packet);
    if (std::exchange(owes_inline_ack_, false)) {
      return link_.Expect(packet, {.operation = Operation::kAcknowledge, .psn = psn_ - 1}, Aeth());
    }
    if (const std::string_view obstacle = Obstacle(); !obstacle.empty()) {
      Case::Fail("an answer was sent although {}", obstacle);
    }
    Request& request = requests_[next_];
    if (request.is_refused) return CheckRnrNak(packet, request);
    if (request.is_write()) {
      CheckGrant(packet, request);
    } else if (request.is_read()) {
      CheckReadResponse(packet, request);
    } else {
      CheckAtomicAck(packet, request);
    }
    ++request.answered;
    next_ += request.is_answered();
  }

  // It covers all the data that has arrived.
  void CheckAck(const SentPacket& packet) {
    const Request* const last = LastUnacknowledged();
    if (last == nullptr) Case::Fail("a TID RDMA ACK was sent although no data has arrived");
    const TidSegment& segment = last->segments[last->written - 1];
    link_.Expect(packet, {.opcode = TidOpcode::kAck,
                          .psn = segment.flow_psn + segment.Packets(link_.mtu()) - 1,
                          .aeth = AethWord(),
                          .flow_qp = segment.flow_qp,
                          .verbs_psn = last->psn + last->written - 1});
    for (Request& request : requests_) request.acknowledged = request.written;
  }

  void CheckRnrNak(const SentPacket& packet, Request& request) {
    const uint8_t timer = packet.header.storage[packet.header.bth_offset + capture::kBthSize];
    link_.Expect(
        packet, {.operation = Operation::kAcknowledge, .psn = request.psn},
        {.msn = messages_,
         .syndrome = static_cast<uint8_t>((kRnrNak & ~kRnrTimerMask) | (timer & kRnrTimerMask))});
    request.asked = false;
  }

  void CheckGrant(const SentPacket& packet, Request& request) {
    const uint32_t offset = request.answered * link_.segment_size();
    request.segments[request.answered] =
        link_.ExpectOffer(packet,
                          {.opcode = TidOpcode::kWriteResponse,
                           .psn = request.psn + request.answered,
                           .aeth = AethWord()},
                          request.memory.remote_address + offset,
                          std::min(link_.segment_size(), request.memory.dma_length - offset));
  }

  void CheckReadResponse(const SentPacket& packet, const Request& request) {
    const uint32_t index = request.answered;
    const std::span<const uint8_t> bytes = request.Bytes(index, link_.mtu());
    if (request.kind == Kind::kTidRead) {
      TidPacket expected =
          request.segments[0].DataPacket(index, link_.mtu(), link_.peer().wants_interrupts);
      expected.opcode = TidOpcode::kReadResponse;
      expected.aeth = AethWord();
      expected.verbs_psn = request.psn + index;
      return link_.Expect(packet, expected, bytes);
    }
    const Operation operation = request.packets == 1 ? Operation::kReadResponseOnly
                                : index == 0         ? Operation::kReadResponseFirst
                                                     : Operation::kReadResponseLast;
    link_.Expect(packet, {.operation = operation, .psn = request.psn + index}, Aeth(), bytes);
  }

  void CheckAtomicAck(const SentPacket& packet, const Request& request) {
    constexpr size_t kOriginalOffset = capture::kBthSize + 4;
    Extensions expected = Aeth();
    expected.original =
        request.kind == Kind::kOpfn
            ? capture::Big64(&packet.header.storage[packet.header.bth_offset + kOriginalOffset])
            : request.memory.original;
    link_.Expect(packet, {.operation = Operation::kAtomicAcknowledge, .psn = request.psn},
                 expected);
    if (request.kind == Kind::kOpfn) link_.LearnOwnParameters(expected.original);
  }

  // ---- The peer ----

  // Sends the request, for the first time or again, for all that has not been answered.
  void Ask(Request& request) {
    request.asked = true;
    request.is_refused = request.is_write() && link_.flow_is_taken();
    if (request.kind > Kind::kTidRead) {
      const Operation operation = request.kind == Kind::kRead       ? Operation::kReadRequest
                                  : request.kind == Kind::kFetchAdd ? Operation::kFetchAdd
                                                                    : Operation::kCompareSwap;
      return link_.Deliver({.operation = operation, .ack_request = true, .psn = request.psn},
                           request.memory);
    }
    Extensions memory = request.memory;
    memory.remote_address += uint64_t{request.answered} * link_.segment_size();
    memory.dma_length -= request.answered * link_.segment_size();
    TidPacket packet{.opcode = TidOpcode::kWriteRequest,
                     .psn = request.psn + request.answered,
                     .ack_request = true};
    packet.SetMemory(memory);
    if (request.is_write()) return link_.Deliver(packet);
    packet.opcode = TidOpcode::kReadRequest;
    packet.flow_psn = request.segments[0].flow_psn;
    packet.flow_qp = request.segments[0].flow_qp;
    link_.Deliver(packet, request.segments[0].tid_list());
  }

  void Add(Request request) {
    request.psn = std::exchange(psn_, psn_ + request.packets);
    ++messages_;
    Ask(requests_.emplace_back(std::move(request)));
  }

  void AskForMore(Step& step) {
    if (is_backing_off()) return Ask(requests_.back());
    if (requests_.size() == kBridgeAnswers) return;
    const auto kind = static_cast<Kind>(std::max(step.Below(5), 1U) - 1);
    Request request{.kind = kind};
    if (std::ranges::any_of(requests_, &Request::is_write)) {
      // Only a write may follow a write that is not done, or else one read that has to wait.
      const Request& last = requests_.back();
      if (!last.is_write() || last.is_refused) return;
      if (!request.is_write() && (!request.is_read() || !last.is_answered())) return;
      read_early_ = request.is_read();
    }
    Extensions& memory = request.memory;
    if (kind == Kind::kTidWrite) {
      memory.remote_address = kBuffers + (uint64_t{messages_} << 20);
      memory.dma_length = link_.PickSize(step, 7);
      request.packets = PacketsIn(memory.dma_length, link_.segment_size());
      request.segments.resize(request.packets);
    } else if (kind == Kind::kFetchAdd) {
      memory = {.remote_address = reinterpret_cast<uintptr_t>(&counter_),
                .swap_or_add = 1,
                .original = counter_};
    } else {
      memory.dma_length = kind == Kind::kRead
                              ? 1 + step.Below(2 * link_.mtu())
                              : link_.segment_size() -
                                    step.Below(link_.segment_size() / kTidPageSize) * kTidPageSize;
      memory.remote_address =
          reinterpret_cast<uintptr_t>(NoiseAt(messages_, memory.dma_length).data());
      request.packets = PacketsIn(memory.dma_length, link_.mtu());
      if (kind == Kind::kTidRead) {
        request.segments = {link_.MakePeerSegment(memory.dma_length, step.OneIn(2))};
      }
    }
    Add(std::move(request));
  }

  void AskForInlineAck(Step& step) {
    Settle(step);
    if (!requests_.empty()) return;
    ++messages_;
    owes_inline_ack_ = true;
    link_.Deliver({.operation = Operation::kWriteOnly, .ack_request = true, .psn = psn_++}, {});
    Settle(step);
    if (owes_inline_ack_) Case::Fail("the driver is idle, but owes the peer an ACK");
  }

  // The peer takes the oldest request as done, and will not ask for it again.
  void Retire() {
    if (next_ == 0) return;
    const Request& oldest = requests_.front();
    if (oldest.is_write() && oldest.acknowledged < oldest.packets) return;
    requests_.pop_front();
    --next_;
  }

  // The adapter takes in all but a segment's last packet without telling the driver.
  void WriteSegment() {
    const auto request = std::ranges::find_if(
        requests_, [](const Request& one) { return !one.is_write() || one.written < one.packets; });
    if (request == requests_.end() || !request->is_write()) return;
    if (request->written == request->answered) return;
    const TidSegment& segment = request->segments[request->written++];
    TidPacket data = segment.DataPacket(segment.Packets(link_.mtu()) - 1, link_.mtu(), false);
    data.opcode =
        request->written == request->packets ? TidOpcode::kWriteDataLast : TidOpcode::kWriteData;
    data.ack_request = true;
    link_.Deliver(data);
  }

  // The answers from some PSN on never arrive, so the peer sends those requests again.
  void LoseAnswers(Step& step) {
    Settle(step);
    if (requests_.empty() || is_backing_off()) return;
    const size_t first = step.Below(requests_.size());
    // A read that came early holds up every answer, until the write before it is sent again.
    if (IsInterlocked(requests_.size() - 1) && !requests_[first].is_write()) return;
    const Request& from = requests_[first];
    if (from.answered == from.written) return;
    const uint32_t kept =
        from.is_write() ? from.written + step.Below(from.answered - from.written) : 0;
    case_.Log("the answers from PSN {:#x} on are lost", (from.psn + kept) & kOpaPsnMask);
    for (size_t i = first; i < requests_.size(); ++i) requests_[i].asked = false;
    for (size_t i = first; i < requests_.size(); ++i) {
      // Linux drops a repeated write that arrives while a read or an atomic is answered again,
      // which costs the requester one more timeout.
      const bool would_be_dropped =
          i > first && requests_[i].is_write() && !requests_[i - 1].is_write();
      if (would_be_dropped || (i > first && step.OneIn(2))) Settle(step);
      for (size_t later = i; later < requests_.size(); ++later) requests_[later].answered = 0;
      if (i == first) requests_[i].answered = kept;
      next_ = std::min(next_, i);
      Ask(requests_[i]);
    }
  }

  Case& case_;
  uint32_t psn_;
  TidLink link_;
  std::deque<Request> requests_;
  size_t next_ = 0;  // The request that is being answered.
  uint32_t messages_ = 0;
  uint64_t counter_ = 0x0123456789ABCDEF;
  bool owes_inline_ack_ = false;
  bool read_early_ = false;
};

}  // namespace

void AnswersByTidRdma(Case& owner) {
  TidResponder responder(owner);
  if (Draw(0, 63) == 63) return responder.ReadWithoutNegotiating();
  responder.Negotiate();
  for (uint32_t steps = Draw(1, 60); steps > 0; --steps) {
    Step step;
    responder.Take(step);
  }
  responder.Finish();
}

}  // namespace ibverify::driver
