// One hfi1 queue pair, an adapter that is slow or full, and a peer. Each packet must be the
// one that is due, and when the driver falls idle none may be due.
#include <algorithm>
#include <deque>

#include "hw_tests/driver/hfi1/draws.h"
#include "hw_tests/driver/hfi1/fields.h"
#include "hw_tests/driver/hfi1/properties.h"
#include "hw_tests/driver/hfi1/requester.h"
#include "src/draw/draw.h"
#include "src/draw/noise.h"
#include "src/formats/capture/opcode.h"
#include "src/transport/properties/packets.h"

namespace ibverify::driver {
namespace {

using transport::Extensions;
using transport::Header;
using transport::Operation;
using transport::Work;

constexpr size_t kPlentyOfRoom = 100'000;
constexpr int kMostRounds = 2000;

Hfi1Options DrawDeviceOptions() {
  const uint32_t ahg = Draw(0, 7);
  const uint32_t txreqs = Draw(0, 7);
  return {.use_ahg = ahg > 0,
          .ahg_entries = ahg == 1 ? 0U : 2U,
          .txreqs = txreqs < 6 ? Hfi1Options().txreqs : txreqs - 4};
}

Hfi1QpOptions DrawQpOptions() {
  return {.mtu = transport::kMtus[std::max<int>(0, static_cast<int>(Draw(0, 11)) - 6)],
          .first_psn = DrawPsn(),
          .peer_psn = DrawPsn(),
          .depth = Draw(1, 6),
          .max_reads = Draw(1, 3),
          .unlimited_credit = !DrawFlag()};
}

transport::Path DrawMostlyRcPath() {
  transport::Path path = transport::DrawPath();
  if (Draw(0, 1) == 0) path.service = transport::Service::kRc;
  return path;
}

class Connection {
 public:
  explicit Connection(Case& owner)
      : case_(owner),
        path_(DrawMostlyRcPath()),
        device_(DrawDeviceOptions()),
        options_(DrawQpOptions()),
        room_(DrawFlag() ? 2 : kPlentyOfRoom),
        hfi1_(owner, device_),
        requester_(is_rc(), options_),
        peer_psn_(options_.peer_psn) {
    hfi1_.AddQueuePair(path_, options_);
    hfi1_.on_packet = [this](size_t, const SentPacket& packet) { return Offered(packet); };
    hfi1_.on_invalidate = [this](uint32_t rkey) { return requester_.Invalidate(rkey); };
    hfi1_.on_completion = [this](size_t, uint64_t id, bridge_status status) {
      case_.Log("  request {} completes", id);
      requester_.Complete(id, status);
    };
    owner.kernel().hooks().should_fail = [this](std::string_view function) {
      return function == "sc_buffer_alloc" && room_ == 0;
    };
  }

  void Take(Step& step) {
    switch (step.Kind({2, 26, 12, 5, 6, 10, 14, 4, 2, 3, 3, 10, 2, 2, 2, 1})) {
      case 1:
        Post(step);
        break;
      case 2:
        if (step.OneIn(4) || hfi1_.Inspect(0).scheduled != 0) hfi1_.Run(0, true);
        break;
      case 3:
        SetRoom(step.OneIn(5) ? kPlentyOfRoom : step.Below(5));
        break;
      case 4:
        FinishDma(1 + step.Below(3));
        break;
      case 5:
        Settle();
        break;
      case 6:
        if (peer_listens()) Answer(step);
        break;
      case 7:
        if (peer_listens()) Nak(step, kSequenceNak);
        break;
      case 8:
        if (peer_listens()) Nak(step, kRnrNak);
        break;
      case 9:
        EndRnrWait();
        break;
      case 10:
        if (peer_listens()) TimeOut();
        break;
      case 11:
        if (peer_listens()) {
          RequestFromPeer(step);
        } else if (is_rc() && room_ == 0) {
          AskForAckInErrorState();
        }
        break;
      case 12:
        RequestBecn();
        break;
      case 13:
        ToggleMigration();
        break;
      case 14:
        SetState(step.OneIn(2) ? kBridgeDraining : kBridgeReadyToSend);
        break;
      case 15:
        SetState(kBridgeError);
        break;
    }
    if (is_idle()) CheckIdle();
  }

  // Lets everything finish, after which the driver must hold nothing.
  void Finish() {
    case_.Log("from here on, the adapter has room and the peer answers everything");
    SetState(kBridgeReadyToSend);
    EndRnrWait();
    for (int round = 0; Settle(), !requester_.is_finished(); ++round) {
      if (round == kMostRounds) Case::Fail("the requests never complete");
      Answer(UINT32_MAX, kNoCreditCount);
    }
    hfi1_.Run(0, true);
    const bridge_qp_state held = hfi1_.Inspect(0);
    Case::Compare("the number of txreqs left", held.txreqs, 0);
    // An entry that had to make way keeps its reference until it is used again.
    if (!ack_queue_was_full_ || held.mr_references > kBridgeAnswers + 1) {
      Case::Compare("the number of references left on the memory region", held.mr_references, 0);
    }
    Case::Compare("the number of references left on the queue pair", held.qp_references, 0);
    if (requester_.state == kBridgeError) return;
    Case::Compare("the number of AHG entries left", held.ahg_entries, 0);
    Case::Compare("local_ops_pending", held.local_ops_pending, 0U);
  }

 private:
  enum class Side : uint8_t { kRequester, kResponder };

  bool is_rc() const { return path_.service == transport::Service::kRc; }
  bool peer_listens() const { return is_rc() && requester_.state != kBridgeError; }
  bool is_idle() { return !refused_ && in_dma_.empty() && hfi1_.Inspect(0).scheduled == 0; }

  // ---- What the driver sends ----

  bool Offered(const SentPacket& packet) {
    if (packet.is_inline) {
      CheckInlineAck(packet);
      return true;
    }
    if (!packet.offered_before) CheckNext(packet);
    refused_ = room_ == 0;
    if (refused_) return false;
    --room_;
    in_dma_.push_back(offering_);
    ran_out_of_txreqs_ |= in_dma_.size() == device_.txreqs;
    if (offering_ == Side::kRequester) requester_.Accepted();
    return true;
  }

  // Answers go before requests, and in the order of what they answer.
  void CheckNext(const SentPacket& packet) {
    offering_ = answers_.empty() && !ack_ ? Side::kRequester : Side::kResponder;
    PlannedPacket planned;
    if (offering_ == Side::kRequester) {
      if (std::exchange(restarts_invalidate_, false)) ExcuseWrongRestart(packet);
      planned = requester_.Build();
    } else if (answers_.empty()) {
      planned = *std::exchange(ack_, std::nullopt);
    } else {
      planned = answers_.front();
      if (++answers_.front().index == PacketsIn(planned.work.payload.size(), options_.mtu)) {
        answers_.pop_front();
      }
    }
    const bool becn = std::exchange(becn_pending_, false);
    const Header expected = Compare(packet, planned, becn);
    Case::Compare("SDMA_TXREQ_F_VIP", packet.is_urgent, planned.work.work == Work::kAcknowledge);

    const bool is_plain_middle =
        capture::kOpcodes[expected.transport()[0]].part == capture::Part::kMiddle && migrated_ &&
        !becn && expected.bth_offset <= capture::k16BHeaderSize;
    const bool has_ahg = device_.use_ahg && device_.ahg_entries > 0;
    Case::Compare("reuse of the previous header", packet.reused,
                  std::exchange(may_reuse_, is_plain_middle) && is_plain_middle && has_ahg);
  }

  void CheckInlineAck(const SentPacket& packet) {
    if (!ack_) Case::Fail("an ACK was sent that nothing asked for");
    const bool answer_is_refused = refused_ && offering_ == Side::kResponder;
    if (!answers_.empty() || answer_is_refused ||
        std::ranges::count(in_dma_, Side::kResponder) > 0) {
      Case::Fail("an inline ACK overtook an earlier answer");
    }
    Compare(packet, *std::exchange(ack_, std::nullopt), arriving_fecn_);
  }

  Header Compare(const SentPacket& packet, PlannedPacket planned, bool becn) {
    planned.work.response_psn = planned.first_psn & transport::kPsnMask;
    planned.work.extensions.msn = peer_messages_;
    transport::QueuePair reference(
        path_, {.mtu = options_.mtu, .first_psn = planned.work.response_psn, .depth = 1});
    reference.Enqueue(planned.work);
    for (uint32_t i = 0; i < planned.index; ++i) reference.Front(), reference.Pop();
    if (!migrated_) reference.headers().SetMigration(transport::Migration::kArmed);
    if (becn) reference.headers().RequestBecn();
    Header expected = *reference.Front().header;
    SetPsn(expected, planned.first_psn + planned.index);
    if (planned.force_ack_request) SetAckRequest(expected);
    ComparePackets(packet.view(), {&expected, reference.Front().payload});
    return expected;
  }

  void ExcuseWrongRestart(const SentPacket& packet) {
    if (packet.header.transport()[0] != static_cast<uint8_t>(Operation::kSendFirst) ||
        PsnOf(packet.header) != (requester_.first_unacknowledged() & kOpaPsnMask)) {
      return;
    }
    case_.Known(known::kInvalidateRestart, [&] {
      return fmt::format(
          "IB_WR_SEND_WITH_INV is resent from PSN {:#x}, within the message: BTH.OpCode is Send "
          "First in Linux, with the message's first bytes, and Middle or Last in the reference",
          PsnOf(packet.header));
    });
    Case::End();
  }

  void CheckIdle() {
    if (!answers_.empty() || ack_) Case::Fail("the driver is idle, but owes the peer an answer");
    responder_is_idle_ = true;
    if (requester_.state == kBridgeError && !requester_.is_finished() &&
        std::exchange(ran_out_of_txreqs_, false)) {
      case_.Known(known::kTxreqStalls, [] {
        return "a queue pair in the error state that found no txreq does not wait for one, so its "
               "requests are not flushed";
      });
      hfi1_.Run(0, true);
    }
    requester_.CheckAllCompleted();
    if (!requester_.Obstacle().empty()) return;
    // Linux takes it for a new message, which must wait; ExcuseWrongRestart() will see it go.
    if (restarts_invalidate_ && requester_.state == kBridgeDraining) return;
    const Requester::Request* const next = requester_.next();
    const bridge_qp_state state = hfi1_.Inspect(0);
    if (rnr_met_read_wait_ && state.waits_for_reads != 0) {
      case_.Known(known::kRnrStalls, [&] {
        return fmt::format(
            "after an RNR NAK nothing is resent: s_flags is {:#x}, and still waits for a read that "
            "the peer has dropped",
            state.s_flags);
      });
      Case::End();
    }
    if (std::exchange(ran_out_of_txreqs_, false) && !is_rc()) {
      case_.Known(known::kTxreqStalls, [] {
        return "a UC queue pair that found no txreq is woken when one is freed, but is not "
               "scheduled, as it has not set IOWAIT_PENDING_IB";
      });
      if (RunsOnceAsked()) return;
    } else if (next->is_local() && requester_.messages_acknowledged() > 0) {
      case_.Known(known::kLocalOperationStalls, [] {
        return "all requests before a local one have completed, but nothing schedules the send "
               "engine to complete it";
      });
      if (RunsOnceAsked()) return;
    }
    Case::Fail("the driver is idle with s_flags {:#x}, but a request could go on", state.s_flags);
  }

  // The next post would end a known stall, so the case does the same and goes on.
  bool RunsOnceAsked() {
    const Requester::Request* const next = requester_.next();
    hfi1_.Run(0, true);
    if (!is_idle()) return true;
    if (requester_.next() == next) return false;
    CheckIdle();
    return true;
  }

  // ---- The user and the adapter ----

  void Post(Step& step) {
    Hfi1Request request{.work = PickRequest(step, path_.service, options_.mtu),
                        .fenced = step.OneIn(4),
                        .may_send_at_once = step.OneIn(2)};
    if (step.OneIn(8)) {
      request.local = step.OneIn(3) ? LocalOperation::kRegister : LocalOperation::kInvalidate;
      request.fenced = step.OneIn(2);
      request.work.payload = {};
    }
    const uint32_t size = request.work.extensions.dma_length;
    request.cuts = {size * step.Below(4) / 7, size * step.Below(4) / 4};
    // A local invalidation takes effect even if the queue then proves full.
    if (!requester_.has_room()) return;
    requester_.Post(request);
    if (!hfi1_.Post(0, request)) Case::Fail("a post failed although the queue has room");
    requester_.CheckPosted();
  }

  void SetRoom(size_t packets) {
    room_ = packets;
    if (refused_) hfi1_.WakeWaiters();
  }

  void FinishDma(size_t packets) {
    packets = std::min(packets, in_dma_.size());
    if (packets > 0) case_.Log("DMA finishes for {} of {} packets", packets, in_dma_.size());
    for (; packets > 0; --packets) {
      if (in_dma_.front() == Side::kRequester) requester_.DmaFinished();
      in_dma_.pop_front();
      hfi1_.FinishDma();
    }
  }

  void Settle() {
    const size_t usual_room = std::exchange(room_, kPlentyOfRoom);
    for (int round = 0;; ++round) {
      if (is_idle()) CheckIdle();
      if (is_idle()) break;
      if (round == kMostRounds) Case::Fail("the send engine is scheduled again and again");
      if (refused_) hfi1_.WakeWaiters();
      if (hfi1_.Inspect(0).scheduled != 0) hfi1_.Run(0, true);
      if (refused_) Case::Fail("the refused packet is not sent when the adapter has room");
      FinishDma(SIZE_MAX);
    }
    room_ = usual_room;
  }

  void RequestBecn() {
    becn_pending_ = true;
    hfi1_.RequestBecn(0);
  }

  void ToggleMigration() {
    migrated_ = !migrated_;
    may_reuse_ = false;
    hfi1_.SetMigrated(0, migrated_);
  }

  void SetState(bridge_state state) {
    if (requester_.state == kBridgeError || requester_.state == state) return;
    requester_.state = state;
    if (state == kBridgeError) {
      answers_.clear();
      ack_.reset();
      refused_ = false;
    }
    hfi1_.SetState(0, state);
  }

  // ---- The peer as responder ----

  void Deliver(Operation operation, uint32_t psn, const Extensions& extensions,
               uint32_t payload_size = 0) {
    Header header = transport::HeaderBuilder({}).Build(
        {.operation = operation, .ack_request = operation == Operation::kWriteOnly}, extensions);
    SetPsn(header, psn);
    hfi1_.Receive(0, header, NoiseAt(0, payload_size), arriving_fecn_);
  }

  void Acknowledge(Operation operation, uint32_t psns, uint8_t credit, uint32_t payload_size = 0) {
    requester_.Acknowledge(psns);
    if (capture::kOperations[static_cast<size_t>(operation)].has(capture::kAeth)) {
      requester_.GrantCredit(credit == kNoCreditCount ? std::optional<uint32_t>() : credit);
    }
    Deliver(operation, requester_.first_unacknowledged() - 1,
            {.msn = requester_.messages_acknowledged(), .syndrome = credit}, payload_size);
  }

  void Answer(Step& step) {
    const uint32_t most_psns = step.OneIn(2) ? UINT32_MAX : 1 + step.Below(3);
    Answer(most_psns, step.OneIn(16) ? kNoCreditCount : step.Below(3));
  }

  void Answer(uint32_t most_psns, uint8_t credit) {
    // An ACK that acknowledges nothing new still gives credit.
    if (requester_.unacknowledged() == 0) return Acknowledge(Operation::kAcknowledge, 0, credit);
    const Requester::Request request = requester_.oldest();
    if (!request.needs_response()) {
      return Acknowledge(Operation::kAcknowledge,
                         std::min(most_psns, requester_.PsnsBeforeAResponseIsDue()), credit);
    }
    if (!request.is_read()) return Acknowledge(Operation::kAtomicAcknowledge, 1, credit);
    for (uint32_t index = requester_.first_unacknowledged() - request.psn;
         index < request.psns && most_psns > 0; ++index, --most_psns) {
      const bool first = index == request.read_from;
      const bool last = index + 1 == request.psns;
      Acknowledge(last ? (first ? Operation::kReadResponseOnly : Operation::kReadResponseLast)
                       : (first ? Operation::kReadResponseFirst : Operation::kReadResponseMiddle),
                  1, credit,
                  last ? request.work.extensions.dma_length - index * options_.mtu : options_.mtu);
    }
  }

  // A NAK acknowledges all before its PSN.
  void Nak(Step& step, uint8_t syndrome) {
    if (requester_.unacknowledged() == 0) return;
    if (syndrome == kRnrNak && requester_.oldest().needs_response()) return;
    const uint32_t waited_for_reads = hfi1_.Inspect(0).waits_for_reads;
    requester_.Acknowledge(step.Below(requester_.PsnsBeforeAResponseIsDue()));
    Restart();
    requester_.waits_for_rnr_timer = syndrome == kRnrNak;
    rnr_met_read_wait_ = syndrome == kRnrNak && waited_for_reads != 0;
    Deliver(Operation::kAcknowledge, requester_.first_unacknowledged(), {.syndrome = syndrome});
  }

  void EndRnrWait() {
    if (std::exchange(requester_.waits_for_rnr_timer, false)) hfi1_.ExpireRnrTimer(0);
  }

  void TimeOut() {
    if (hfi1_.Inspect(0).timer_armed == 0 || !requester_.has_begun_unacknowledged()) return;
    Restart();
    requester_.probes = true;
    hfi1_.ExpireRetryTimer(0);
  }

  void Restart() {
    requester_.Restart();
    may_reuse_ = false;
    restarts_invalidate_ =
        requester_.next_is_mid_message() && requester_.next()->work.work == Work::kSendInvalidate;
  }

  // ---- The peer as requester ----

  void RequestFromPeer(Step& step) {
    const uint32_t kind = step.Below(8);
    if (kind < 5 && answers_.size() == kBridgeAnswers) return;
    ack_queue_was_full_ |= kind < 5 && answers_.size() == kBridgeAnswers - 1;
    arriving_fecn_ = kind < 7 && step.OneIn(4);
    const bool goes_inline = kind >= 5 && responder_is_idle_ && room_ > 0;
    if (kind < 3) {
      PeerReads(NoiseAt(step.Below(256), PickSize(step, options_.mtu)));
    } else if (kind < 5) {
      PeerAdds(step.Below(UINT32_MAX));
    } else if (kind < 7) {
      PeerWrites();
    } else {
      PeerSkipsAPsn();
    }
    if (goes_inline && ack_) Case::Fail("an ACK was queued, though it could have gone inline");
    const bool is_queued = kind < 5 || ack_.has_value();
    if (is_queued) responder_is_idle_ = false;
    if (std::exchange(arriving_fecn_, false) && is_queued) becn_pending_ = true;
  }

  // The request that put the queue pair in the error state may still ask for its NAK.
  void AskForAckInErrorState() {
    const uint32_t flags = hfi1_.Inspect(0).s_flags;
    hfi1_.SendAck(0, peer_psn_, peer_messages_, kSequenceNak, false);
    if (hfi1_.Inspect(0).s_flags != flags) Case::Fail("an ACK was queued in the error state");
  }

  void PeerRequests(Operation operation, uint32_t psns, const Extensions& extensions) {
    ++peer_messages_;
    nak_sent_ = false;
    Deliver(operation, std::exchange(peer_psn_, peer_psn_ + psns), extensions);
  }

  void PeerReads(std::span<const uint8_t> bytes) {
    const auto size = static_cast<uint32_t>(bytes.size());
    answers_.push_back({{.work = Work::kReadResponse,
                         .payload = bytes,
                         .extensions = {.syndrome = kNoCreditCount}},
                        peer_psn_});
    PeerRequests(Operation::kReadRequest, PacketsIn(size, options_.mtu),
                 {.remote_address = reinterpret_cast<uintptr_t>(bytes.data()), .dma_length = size});
  }

  void PeerAdds(uint64_t amount) {
    answers_.push_back({{.work = Work::kAtomicAcknowledge,
                         .extensions = {.original = counter_, .syndrome = kNoCreditCount}},
                        peer_psn_});
    PeerRequests(Operation::kFetchAdd, 1,
                 {.remote_address = reinterpret_cast<uintptr_t>(&counter_), .swap_or_add = amount});
  }

  void PeerWrites() {
    ack_ = {{.work = Work::kAcknowledge, .extensions = {.syndrome = kNoCreditCount}}, peer_psn_};
    PeerRequests(Operation::kWriteOnly, 1, {});
  }

  // It draws one NAK, however often it does so.
  void PeerSkipsAPsn() {
    if (!std::exchange(nak_sent_, true)) {
      ack_ = {{.work = Work::kAcknowledge, .extensions = {.syndrome = kSequenceNak}}, peer_psn_};
    }
    Deliver(Operation::kWriteOnly, peer_psn_ + 1, {});
  }

  Case& case_;
  const transport::Path path_;
  const Hfi1Options device_;
  const Hfi1QpOptions options_;
  size_t room_;
  Hfi1 hfi1_;
  Requester requester_;

  bool migrated_ = true;
  bool becn_pending_ = false;
  bool may_reuse_ = false;
  Side offering_ = Side::kRequester;
  bool refused_ = false;
  std::deque<Side> in_dma_;

  std::deque<PlannedPacket> answers_;  // To reads and atomics.
  std::optional<PlannedPacket> ack_;
  uint32_t peer_psn_;
  uint32_t peer_messages_ = 0;
  uint64_t counter_ = 0x0123456789ABCDEF;
  bool arriving_fecn_ = false;
  bool nak_sent_ = false;
  bool ack_queue_was_full_ = false;
  bool responder_is_idle_ = true;

  // The triggers of known faults.
  bool restarts_invalidate_ = false;
  bool rnr_met_read_wait_ = false;
  bool ran_out_of_txreqs_ = false;
};

}  // namespace

void FollowsTheProtocol(Case& owner) {
  Connection connection(owner);
  for (uint32_t steps = Draw(1, 60); steps > 0; --steps) {
    Step step;
    connection.Take(step);
  }
  connection.Finish();
}

}  // namespace ibverify::driver
