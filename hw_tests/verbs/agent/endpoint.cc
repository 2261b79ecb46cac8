#include "hw_tests/verbs/agent/endpoint.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <thread>

namespace ibverify::verbs {
namespace {

constexpr int kRemoteAccess = IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE;
constexpr uint8_t kTimeout = 14;     // 67 ms.
constexpr uint8_t kMostRetries = 7;  // After an RNR NAK, this means for ever.
constexpr uint8_t kRnrTimer = 12;    // 0.64 ms.
constexpr uint8_t kReadsInFlight = 4;
constexpr int kResolveMilliseconds = 30'000;
constexpr std::chrono::seconds kSilence{30};

struct Address {
  ibv_gid gid;
  uint32_t qp;
  uint16_t lid;
  ibv_mtu mtu;
};

Owned<ibv_context> OpenDevice(const std::string& name) {
  const Owned<ibv_device*> devices =
      Own(ibv_get_device_list(nullptr), ibv_free_device_list, "ibv_get_device_list");
  for (ibv_device** device = devices.get(); *device != nullptr; ++device) {
    if (name == ibv_get_device_name(*device)) {
      return Own(ibv_open_device(*device), ibv_close_device, "ibv_open_device");
    }
  }
  throw std::runtime_error("this host has no RDMA device " + name);
}

Address AddressOf(ibv_qp* qp, const Orders& orders) {
  ibv_port_attr port{};
  Succeed(ibv_query_port(qp->context, orders.host.port, &port), "ibv_query_port");
  const auto wanted = static_cast<ibv_mtu>(std::countr_zero(orders.options.mtu) - 7);
  Address address{.qp = qp->qp_num, .lid = port.lid, .mtu = std::min(wanted, port.active_mtu)};
  Succeed(ibv_query_gid(qp->context, orders.host.port,
                        static_cast<int>(orders.host.gid_index.value_or(0)), &address.gid),
          "ibv_query_gid");
  return address;
}

// Takes a queue pair from RESET to RTS.
void Connect(ibv_qp* qp, const Orders& orders, const Address& peer, ibv_mtu mtu) {
  const bool reliable = qp->qp_type == IBV_QPT_RC;
  const auto port = static_cast<uint8_t>(orders.host.port);
  ibv_qp_attr attributes{
      .path_mtu = mtu,
      .rq_psn = orders.options.first_psn,
      .sq_psn = orders.options.first_psn,
      .dest_qp_num = peer.qp,
      .qp_access_flags = static_cast<unsigned>(reliable ? kRemoteAccess : IBV_ACCESS_REMOTE_WRITE),
      .ah_attr = {.grh = {.dgid = peer.gid,
                          .sgid_index = static_cast<uint8_t>(orders.host.gid_index.value_or(0)),
                          .hop_limit = 64},
                  .dlid = peer.lid,
                  .is_global = orders.host.gid_index.has_value(),
                  .port_num = port},
      .max_rd_atomic = kReadsInFlight,
      .max_dest_rd_atomic = kReadsInFlight,
      .min_rnr_timer = kRnrTimer,
      .port_num = port,
      .timeout = kTimeout,
      .retry_cnt = kMostRetries,
      .rnr_retry = kMostRetries};
  const auto move_to = [&](ibv_qp_state state, int mask, int reliable_mask) {
    attributes.qp_state = state;
    Succeed(ibv_modify_qp(qp, &attributes, IBV_QP_STATE | mask | (reliable ? reliable_mask : 0)),
            "ibv_modify_qp");
  };
  move_to(IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS, 0);
  move_to(IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN,
          IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
  move_to(IBV_QPS_RTS, IBV_QP_SQ_PSN,
          IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC);
}

// rdma_cm picks the adapter by IP address, which need not be the one that the rig names.
void RequireAdapter(const rdma_cm_id& id, const Host& host) {
  const std::string device = ibv_get_device_name(id.verbs->device);
  if (device == host.device && id.port_num == host.port) return;
  throw std::runtime_error(fmt::format("rdma_cm took {} port {} for the address {}, not {} port {}",
                                       device, id.port_num, host.address, host.device, host.port));
}

// With no event channel, every call on it blocks until it is done.
Owned<rdma_cm_id> BoundId(const std::string& address) {
  rdma_cm_id* made = nullptr;
  Succeed(rdma_create_id(nullptr, &made, nullptr, RDMA_PS_TCP), "rdma_create_id");
  Owned<rdma_cm_id> id(made, rdma_destroy_id);
  sockaddr_storage local = Resolve(address);
  const int result = rdma_bind_addr(made, reinterpret_cast<sockaddr*>(&local));
  if (result == 0 ? made->verbs == nullptr : errno == ENODEV)
    throw std::runtime_error(kNoRdmaAddress);
  Succeed(result, "rdma_bind_addr");
  return id;
}

}  // namespace

Endpoint::Endpoint(const Orders& orders, SideChannel& channel) {
  if (orders.options.rdma_cm) {
    ConnectByRdmaCm(orders, channel);
  } else {
    ConnectByHand(orders, channel);
  }
  ibv_qp_attr attributes{};
  ibv_qp_init_attr initial{};
  Succeed(ibv_query_qp(qp(), &attributes, IBV_QP_PATH_MTU | IBV_QP_DEST_QPN, &initial),
          "ibv_query_qp");
  connection_ = {128U << attributes.path_mtu, qp_->qp_num, attributes.dest_qp_num};
  if (!orders.is_requester()) std::swap(connection_.requester_qp, connection_.responder_qp);
}

ibv_qp_init_attr Endpoint::CreateQueues(ibv_context* context, const Orders& orders) {
  const auto depth = static_cast<uint32_t>(orders.messages.size());
  domain_ = Own(ibv_alloc_pd(context), ibv_dealloc_pd, "ibv_alloc_pd");
  completions_ = Own(ibv_create_cq(context, static_cast<int>(2 * depth), nullptr, nullptr, 0),
                     ibv_destroy_cq, "ibv_create_cq");
  if (orders.options.ipoib_ring > 0 && !orders.is_requester()) {
    ibv_srq_init_attr shared{.attr = {.max_wr = orders.options.ipoib_ring, .max_sge = kMaxParts}};
    srq_ = Own(ibv_create_srq(domain_.get(), &shared), ibv_destroy_srq, "ibv_create_srq");
  }
  return {.send_cq = completions_.get(),
          .recv_cq = completions_.get(),
          .srq = srq(),
          .cap = {.max_send_wr = depth,
                  .max_recv_wr = depth,
                  .max_send_sge = kMaxParts,
                  .max_recv_sge = kMaxParts},
          .qp_type = orders.options.service,
          .sq_sig_all = 1};
}

void Endpoint::ConnectByHand(const Orders& orders, SideChannel& channel) {
  context_ = OpenDevice(orders.host.device);
  ibv_qp_init_attr wanted = CreateQueues(context_.get(), orders);
  qp_ = Own(ibv_create_qp(domain_.get(), &wanted), ibv_destroy_qp, "ibv_create_qp");
  const Address own = AddressOf(qp(), orders);
  const Address peer = channel.Swap(own);
  Connect(qp(), orders, peer, std::min(own.mtu, peer.mtu));
}

void Endpoint::ConnectByRdmaCm(const Orders& orders, SideChannel& channel) {
  if (orders.is_requester()) {
    id_ = BoundId(orders.host.address);
    RequireAdapter(*id_, orders.host);
    const uint16_t port = be16toh(channel.Swap(uint16_t{0}));
    sockaddr_storage peer = Resolve(orders.responder_address, std::to_string(port));
    Succeed(rdma_resolve_addr(id_.get(), nullptr, reinterpret_cast<sockaddr*>(&peer),
                              kResolveMilliseconds),
            "rdma_resolve_addr");
    Succeed(rdma_resolve_route(id_.get(), kResolveMilliseconds), "rdma_resolve_route");
  } else {
    listener_ = BoundId(orders.host.address);
    RequireAdapter(*listener_, orders.host);
    Succeed(rdma_listen(listener_.get(), 1), "rdma_listen");
    channel.Swap(rdma_get_src_port(listener_.get()));
    rdma_cm_id* request = nullptr;
    Succeed(rdma_get_request(listener_.get(), &request), "rdma_get_request");
    id_ = {request, rdma_destroy_id};
  }
  RequireAdapter(*id_, orders.host);
  ibv_qp_init_attr wanted = CreateQueues(id_->verbs, orders);
  Succeed(rdma_create_qp(id_.get(), domain_.get(), &wanted), "rdma_create_qp");
  qp_ = {id_->qp, [id = id_.get()](ibv_qp*) { rdma_destroy_qp(id); }};
  rdma_conn_param terms{.responder_resources = kReadsInFlight,
                        .initiator_depth = kReadsInFlight,
                        .retry_count = kMostRetries,
                        .rnr_retry_count = kMostRetries};
  Succeed((orders.is_requester() ? rdma_connect : rdma_accept)(id_.get(), &terms),
          "connecting through rdma_cm");
}

Owned<ibv_mr> Endpoint::Register(std::span<uint8_t> memory) const {
  return Own(ibv_reg_mr(domain_.get(), memory.data(), memory.size(),
                        IBV_ACCESS_LOCAL_WRITE | kRemoteAccess),
             ibv_dereg_mr, "ibv_reg_mr");
}

size_t Endpoint::Poll(size_t count, const std::function<void(const ibv_wc&)>& visit) const {
  using Clock = std::chrono::steady_clock;
  size_t seen = 0;
  for (Clock::time_point last = Clock::now();;) {
    ibv_wc completion{};
    const int found = ibv_poll_cq(completions_.get(), 1, &completion);
    if (found < 0) throw std::runtime_error("ibv_poll_cq failed");
    if (found > 0) {
      visit(completion);
      ++seen;
      last = Clock::now();
    } else if (seen >= count || Clock::now() - last > kSilence) {
      return seen;
    } else {
      // Both ends may share one processor.
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
}

}  // namespace ibverify::verbs
