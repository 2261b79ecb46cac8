#include "hw_tests/verbs/agent/ipoib_ring.h"

#include <chrono>
#include <optional>
#include <utility>

#include "src/ipoib/receiver.h"

namespace ibverify::verbs {
namespace {

constexpr ipoib::Geometry kGeometry;

// Hands out registered memory, never the same twice, and posts it to the SRQ.
class Adapter : public ipoib::Allocator, public ipoib::ReceiveQueue {
 public:
  Adapter(const Endpoint& endpoint, size_t buffers)
      : memory_(buffers * kGeometry.capacity()),
        region_(endpoint.Register(memory_)),
        srq_(endpoint.srq()) {}

  uint8_t* Allocate(uint32_t size) override {
    if (size > memory_.size() - used_) return nullptr;
    counts.leaked_bytes += size;
    return memory_.data() + std::exchange(used_, used_ + size);
  }
  void Free(uint8_t*, uint32_t size) override { counts.leaked_bytes -= size; }

  bool Post(uint64_t id, const ipoib::Buffer& buffer) override {
    std::vector<ibv_sge> list{Part(buffer.head, kGeometry.head_size)};
    for (const uint8_t* page : buffer.pages) list.push_back(Part(page, kGeometry.page_size));
    ibv_recv_wr request{
        .wr_id = id, .sg_list = list.data(), .num_sge = static_cast<int>(list.size())};
    ibv_recv_wr* refused = nullptr;
    if (ibv_post_srq_recv(srq_, &request, &refused) != 0) return false;
    ++counts.posts;
    return true;
  }

  IpoibCounts counts;

 private:
  ibv_sge Part(const uint8_t* address, uint32_t size) const {
    return {reinterpret_cast<uintptr_t>(address), size, region_->lkey};
  }

  std::vector<uint8_t> memory_;
  Owned<ibv_mr> region_;
  ibv_srq* srq_;
  size_t used_ = 0;
};

uint32_t CrcOf(const ipoib::Packet& packet) {
  uint32_t crc = Crc(packet.linear());
  for (const auto& [page, size] : packet.fragments()) crc = Crc({page, size}, crc);
  return crc;
}

}  // namespace

IpoibOutcome ReceiveAsIpoib(const Endpoint& endpoint, const Orders& orders,
                            const std::function<void()>& ready) {
  Adapter adapter(endpoint, orders.options.ipoib_ring + orders.messages.size());
  std::optional<ipoib::Receiver> receiver;
  receiver.emplace(adapter, adapter,
                   ipoib::ReceiverOptions{.ring_size = orders.options.ipoib_ring});
  const auto now = [] { return std::chrono::steady_clock::now().time_since_epoch(); };
  receiver->connections().Add(endpoint.qp()->qp_num, now());
  ready();

  IpoibOutcome outcome;
  std::vector<std::pair<size_t, ipoib::Packet>> held;
  endpoint.Poll(orders.messages.size(), [&](const ibv_wc& done) {
    ipoib::Packet packet;
    if (receiver->Receive({done.wr_id, done.qp_num, done.byte_len, done.status == IBV_WC_SUCCESS},
                          now(), packet)) {
      held.emplace_back(outcome.packets.size(), packet);
    }
    outcome.packets.push_back({.status = done.status});
  });
  // Only now, so that a page that was handed over and also posted again shows.
  for (const auto& [index, packet] : held) {
    outcome.packets[index].length = packet.length;
    outcome.packets[index].crc = CrcOf(packet);
    adapter.counts.fragments += packet.fragment_count;
    ipoib::Free(packet, kGeometry, adapter);
  }
  adapter.counts.copied = receiver->counters().copied;
  adapter.counts.dropped = receiver->counters().dropped;
  receiver.reset();
  outcome.counts = adapter.counts;
  return outcome;
}

}  // namespace ibverify::verbs
