// What the specification lets the requester of an RC or UC queue pair send, and complete.
// The reference engine does not wait for answers, so this says when; it says what.
#pragma once

#include <vector>

#include "hw_tests/driver/hfi1/hfi1.h"

namespace ibverify::driver {

// One packet of a message, as the reference's queue pair is to build it.
struct PlannedPacket {
  transport::WorkRequest work;
  uint32_t first_psn = 0;
  uint32_t index = 0;
  bool force_ack_request = false;
};

uint32_t PacketsIn(uint32_t size, uint32_t mtu);

// PSNs run on through 32 bits here. Its checks fail the case.
class Requester {
 public:
  struct Request : Hfi1Request {
    uint32_t psn = 0;
    uint32_t psns = 0;       // How many it takes; none if it is local.
    uint32_t message = 0;    // Its send sequence number, from 1.
    uint32_t read_from = 0;  // The response packet that the latest read request asked for first.
    bool waits_its_turn = false;  // A local invalidation that was not done when it was posted.
    bool invalidated = false;

    bool is_local() const { return local != LocalOperation::kNone; }
    bool is_read() const { return !is_local() && work.work == transport::Work::kRead; }
    bool needs_response() const { return !is_local() && work.work >= transport::Work::kRead; }
  };

  Requester(bool is_rc, const Hfi1QpOptions& options);

  bool has_room() const { return requests_.size() - completed_ < options_.depth; }
  bool is_finished() const { return completed_ == requests_.size(); }
  void Post(const Hfi1Request& request);
  void CheckPosted() const;

  // Why the next request may not go on now; empty if it must.
  std::string_view Obstacle() const;
  const Request* next() const { return next_ < requests_.size() ? &requests_[next_] : nullptr; }
  bool next_is_mid_message() const { return next_packet_ != 0; }
  // Takes the next packet. It then waits for the adapter, is in DMA, and is done, in that order.
  PlannedPacket Build();
  void Accepted();
  void DmaFinished();

  bool Invalidate(uint32_t rkey);  // False for a key that is to be bad.
  void Complete(uint64_t id, bridge_status status);
  void CheckAllCompleted() const;  // Once no packet is in DMA.

  // What the peer has been sent since the last restart, and has not acknowledged.
  uint32_t first_unacknowledged() const { return acknowledged_psn_; }
  uint32_t unacknowledged() const { return sent_psn_ - acknowledged_psn_; }
  // These need unacknowledged().
  const Request& oldest() const { return requests_[acknowledged_]; }
  uint32_t PsnsBeforeAResponseIsDue() const;

  void Acknowledge(uint32_t psns);
  uint32_t messages_acknowledged() const;
  void GrantCredit(std::optional<uint32_t> receives);  // Nothing for "no credit count".
  // Goes back to the first PSN that is not acknowledged.
  void Restart();
  bool has_begun_unacknowledged() const { return acknowledged_ < begun_; }

  bridge_state state = kBridgeReadyToSend;
  bool waits_for_rnr_timer = false;
  bool probes = false;  // After a timeout, it sends one packet and waits for its answer.

 private:
  struct InFlight {
    size_t request;
    uint32_t psn;
    std::optional<uint32_t> end_psn;  // Nothing once a restart has made it stale.
  };

  uint32_t ReadsOutstanding() const;
  bool IsInDma(size_t request) const;
  void CompleteLocal(const Request& request, bridge_status status);

  const bool is_rc_;
  const Hfi1QpOptions options_;
  std::vector<Request> requests_;
  size_t completed_ = 0, acknowledged_ = 0, next_ = 0, begun_ = 0;
  uint32_t next_packet_ = 0;
  uint32_t posted_psn_, sent_psn_, acknowledged_psn_;
  uint32_t messages_ = 0;
  std::optional<uint32_t> credit_limit_;  // The last message that has a receive waiting for it.
  uint32_t waiting_invalidations_ = 0;
  bool waits_for_answer_ = false;
  std::optional<InFlight> offered_;
  std::vector<InFlight> in_dma_;
};

}  // namespace ibverify::driver
