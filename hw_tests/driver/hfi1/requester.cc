#include "hw_tests/driver/hfi1/requester.h"

#include <algorithm>

namespace ibverify::driver {
namespace {

using transport::Work;

bool IsBadKey(uint32_t rkey) { return rkey % 4 == 3; }

bool ConsumesReceive(const Requester::Request& request) {
  return request.work.work <= Work::kSendInvalidate && request.work.work != Work::kWrite;
}

void CompareStatus(uint64_t id, bridge_status found, bridge_status expected) {
  constexpr std::string_view kNames[] = {"IB_WC_SUCCESS", "IB_WC_WR_FLUSH_ERR",
                                         "IB_WC_LOC_PROT_ERR", "another error"};
  if (found == expected) return;
  Case::Compare(fmt::format("the status of request {}", id), kNames[found], kNames[expected]);
}

}  // namespace

uint32_t PacketsIn(uint32_t size, uint32_t mtu) { return std::max(1U, (size + mtu - 1) / mtu); }

Requester::Requester(bool is_rc, const Hfi1QpOptions& options)
    : is_rc_(is_rc),
      options_(options),
      posted_psn_(options.first_psn),
      sent_psn_(options.first_psn),
      acknowledged_psn_(options.first_psn) {
  if (is_rc && !options.unlimited_credit) credit_limit_ = 0;
}

void Requester::Post(const Hfi1Request& given) {
  Request request{given, posted_psn_};
  if (request.local == LocalOperation::kInvalidate) {
    request.waits_its_turn = request.fenced || waiting_invalidations_ > 0;
    waiting_invalidations_ += request.waits_its_turn;
  }
  if (!request.is_local()) {
    request.message = ++messages_;
    const bool is_atomic = request.needs_response() && !request.is_read();
    request.psns = is_atomic ? 1 : PacketsIn(request.work.extensions.dma_length, options_.mtu);
    posted_psn_ += request.psns;
  }
  requests_.push_back(request);
}

void Requester::CheckPosted() const {
  const Request& request = requests_.back();
  if (request.local == LocalOperation::kInvalidate && !request.waits_its_turn &&
      !request.invalidated) {
    Case::Fail("a key was not invalidated at once, though nothing has to come first");
  }
}

uint32_t Requester::ReadsOutstanding() const {
  return std::count_if(requests_.begin() + acknowledged_, requests_.begin() + next_,
                       [](const Request& request) { return request.needs_response(); });
}

std::string_view Requester::Obstacle() const {
  if (state == kBridgeError) return "the queue pair is in the error state";
  if (next_ == requests_.size()) return "no request is waiting";
  if (waits_for_rnr_timer) return "the RNR timer is running";
  if (waits_for_answer_) return "the one packet that follows a timeout has no answer yet";
  if (next_packet_ != 0) return {};
  const Request& request = requests_[next_];
  if (state == kBridgeDraining) return "the send queue is draining";
  if (request.is_local()) return completed_ < next_ ? "earlier requests have not completed" : "";
  if (!is_rc_) return {};
  if (request.fenced && ReadsOutstanding() > 0) return "a fence waits for a read or an atomic";
  if (request.needs_response() && ReadsOutstanding() >= options_.max_reads) {
    return "max_rd_atomic reads and atomics are outstanding";
  }
  // One message beyond the limit may go, to learn of new credit.
  if (ConsumesReceive(request) && credit_limit_ && request.message > *credit_limit_ + 1) {
    return "the peer has given no credit for the message";
  }
  return {};
}

PlannedPacket Requester::Build() {
  if (const std::string_view obstacle = Obstacle(); !obstacle.empty()) {
    Case::Fail("a request packet was sent although {}", obstacle);
  }
  Request& request = requests_[next_];
  if (request.is_local()) Case::Fail("a packet was sent before local request {} completed", next_);
  const uint32_t psn = request.psn + next_packet_;
  if (!request.is_read() && std::ranges::count(in_dma_, psn, &InFlight::psn) > 0) {
    Case::Fail("PSN {:#x} was sent again while its first copy was still in DMA", psn);
  }
  PlannedPacket packet{request.work, request.psn, next_packet_, probes};
  waits_for_answer_ = std::exchange(probes, false);
  if (next_ == begun_) {
    ++begun_;
    if (credit_limit_ && !ConsumesReceive(request)) ++*credit_limit_;
  }
  if (request.is_read()) {
    // It asks only for what has not come yet.
    const uint32_t skipped = next_packet_ * options_.mtu;
    packet.work.extensions.remote_address += skipped;
    packet.work.extensions.dma_length -= skipped;
    packet.first_psn = psn;
    request.read_from = std::exchange(packet.index, 0);
  }
  next_packet_ = request.is_read() ? request.psns : next_packet_ + 1;
  offered_ = {next_, psn, request.psn + next_packet_};
  if (next_packet_ == request.psns) ++next_, next_packet_ = 0;
  return packet;
}

void Requester::Accepted() {
  sent_psn_ = offered_->end_psn.value_or(sent_psn_);
  in_dma_.push_back(*offered_);
}

void Requester::DmaFinished() {
  const InFlight packet = in_dma_.front();
  in_dma_.erase(in_dma_.begin());
  if (!is_rc_) Acknowledge(*packet.end_psn - acknowledged_psn_);
}

bool Requester::IsInDma(size_t request) const {
  return std::ranges::count(in_dma_, request, &InFlight::request) > 0;
}

bool Requester::Invalidate(uint32_t rkey) {
  const Request& newest = requests_.back();
  const bool is_posting =
      newest.local == LocalOperation::kInvalidate && !newest.waits_its_turn && !newest.invalidated;
  const size_t index = is_posting ? requests_.size() - 1 : completed_;
  if (index == requests_.size() || requests_[index].local != LocalOperation::kInvalidate ||
      requests_[index].invalidated) {
    Case::Fail("key {:#x} was invalidated twice, or out of turn", rkey);
  }
  Request& request = requests_[index];
  Case::Compare("the key invalidated", rkey, request.work.extensions.invalidate_rkey);
  request.invalidated = true;
  return is_posting || !IsBadKey(rkey);
}

void Requester::CompleteLocal(const Request& request, bridge_status status) {
  if (const std::string_view obstacle = Obstacle(); !obstacle.empty()) {
    Case::Fail("local request {} completed although {}", completed_, obstacle);
  }
  if (request.local == LocalOperation::kInvalidate && !request.invalidated) {
    Case::Fail("request {} completed without its key being invalidated", completed_);
  }
  const bool fails = request.waits_its_turn && IsBadKey(request.work.extensions.invalidate_rkey);
  CompareStatus(completed_, status, fails ? kBridgeProtectionError : kBridgeSuccess);
  waiting_invalidations_ -= request.waits_its_turn;
  acknowledged_ = begun_ = ++next_;
}

void Requester::Complete(uint64_t id, bridge_status status) {
  if (is_finished()) Case::Fail("request {} completed, though none is outstanding", id);
  Case::Compare("the request that completes next", id, completed_);
  // Its memory is the user's again on completion, which a read request does not carry.
  if (IsInDma(id) && !requests_[id].is_read()) {
    Case::Fail("request {} completed while a packet of it was in DMA", id);
  }
  if (id < acknowledged_ || state == kBridgeError) {
    CompareStatus(id, status, id < acknowledged_ ? kBridgeSuccess : kBridgeFlushed);
  } else if (requests_[id].is_local()) {
    CompleteLocal(requests_[id], status);
  } else {
    Case::Fail("request {} completed before it was {}", id, is_rc_ ? "acknowledged" : "sent");
  }
  ++completed_;
}

void Requester::CheckAllCompleted() const {
  Case::Compare("the number of requests completed", completed_,
                state == kBridgeError ? requests_.size() : acknowledged_);
}

uint32_t Requester::PsnsBeforeAResponseIsDue() const {
  const auto due = std::find_if(requests_.begin() + acknowledged_, requests_.end(),
                                [](const Request& request) { return request.needs_response(); });
  if (due == requests_.begin() + acknowledged_) return 0;
  return std::min(unacknowledged(),
                  due == requests_.end() ? UINT32_MAX : due->psn - acknowledged_psn_);
}

void Requester::Acknowledge(uint32_t psns) {
  acknowledged_psn_ += psns;
  if (psns > 0) waits_for_answer_ = false;
  while (acknowledged_ < next_ && acknowledged_psn_ - oldest().psn >= oldest().psns)
    ++acknowledged_;
}

uint32_t Requester::messages_acknowledged() const {
  return std::count_if(requests_.begin(), requests_.begin() + acknowledged_,
                       [](const Request& request) { return !request.is_local(); });
}

void Requester::GrantCredit(std::optional<uint32_t> receives) {
  if (!receives) credit_limit_.reset();
  if (credit_limit_) credit_limit_ = std::max(*credit_limit_, messages_acknowledged() + *receives);
}

void Requester::Restart() {
  next_ = acknowledged_;
  next_packet_ = acknowledged_psn_ - oldest().psn;
  sent_psn_ = acknowledged_psn_;
  waits_for_answer_ = false;
  if (offered_) offered_->end_psn.reset();
}

}  // namespace ibverify::driver
