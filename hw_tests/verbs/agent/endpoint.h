// One end of a connected pair of queue pairs.
#pragma once

#include <rdma/rdma_cma.h>

#include "hw_tests/verbs/agent/checked.h"
#include "hw_tests/verbs/agent/side_channel.h"
#include "hw_tests/verbs/transfer.h"

namespace ibverify::verbs {

// What both agents are told.
struct Orders {
  Host host;
  std::string responder_address;  // Empty on the responder.
  TransferOptions options;
  std::vector<Message> messages;

  bool is_requester() const { return !responder_address.empty(); }
};

class Endpoint {
 public:
  static constexpr uint32_t kMaxParts = 16;

  // Both ends construct theirs together. Throws std::runtime_error.
  Endpoint(const Orders& orders, SideChannel& channel);

  Owned<ibv_mr> Register(std::span<uint8_t> memory) const;
  ibv_qp* qp() const { return qp_.get(); }
  ibv_srq* srq() const { return srq_.get(); }  // Null unless IPoIB receives here.
  const Connection& connection() const { return connection_; }

  // Visits `count` completions and any others at hand, or fewer if they stop coming.
  // Returns how many.
  size_t Poll(size_t count, const std::function<void(const ibv_wc&)>& visit) const;

 private:
  ibv_qp_init_attr CreateQueues(ibv_context* context, const Orders& orders);
  void ConnectByHand(const Orders& orders, SideChannel& channel);
  void ConnectByRdmaCm(const Orders& orders, SideChannel& channel);

  // In the order of creation, so that they are destroyed in reverse.
  Owned<ibv_context> context_;
  Owned<rdma_cm_id> listener_;
  Owned<rdma_cm_id> id_;
  Owned<ibv_pd> domain_;
  Owned<ibv_cq> completions_;
  Owned<ibv_srq> srq_;
  Owned<ibv_qp> qp_;
  Connection connection_;
};

}  // namespace ibverify::verbs
