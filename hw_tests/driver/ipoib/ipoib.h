// The kernel's IPoIB connected-mode receive in the reference's types, with the adapter
// that it talks to.
#pragma once

#include <optional>

#include "hw_tests/driver/case.h"
#include "src/ipoib/properties/implementation.h"

namespace ibverify::driver {

struct IpoibOptions {
  uint32_t ring_size = 4;
  uint32_t srq_sges = 16;          // The device's max_srq_sge; 0 if it has no shared receive queue.
  uint32_t max_connections = 128;  // Without one.

  ipoib::Geometry geometry() const {
    return {.pages = srq_sges == 0 ? ipoib::kMaxPages : std::min(srq_sges - 1, ipoib::kMaxPages)};
  }
};

// It fails the case on any misuse of memory, DMA or queue pairs. Every method logs a step,
// and may throw as Kernel::Call() does. Connections are numbered from 1, as they are made.
class Ipoib {
 public:
  struct Queue {
    std::map<uint32_t, ipoib::Buffer> posted;
    bool exists = false;
    bool accepted = false;  // Packets may come.
    bool in_error = false;
    bool last_wqe_reached = false;
    bool drain_posted = false;
    bool drained = false;  // No completion of its can come any more.
  };

  Ipoib(Case& owner, ipoib::TrackedMemory& memory, const IpoibOptions& options);
  Ipoib(const Ipoib&) = delete;

  // Each returns false to make the call fail, and may be left empty.
  std::function<bool(uint32_t id, const ipoib::Buffer& buffer)> on_post;
  std::function<bool()> on_map;

  bool Start();
  // A wedged adapter gives no more completions or events. Either way, nothing may be left.
  void Stop(bool wedged);
  void CheckNothingIsLeft();

  bridge_ipoib_state Inspect();
  std::vector<uint32_t> LruOrder();
  size_t mappings() const { return mappings_.size(); }
  uint32_t last_connection() const { return queues_.size() - 1; }
  const Queue& connection(uint32_t qp) const { return queues_.at(qp); }
  const Queue& receive_queue(uint32_t qp) const { return queues_.at(has_srq() ? 0 : qp); }
  bool has_srq() const { return options_.srq_sges != 0; }
  // The bytes of the delivered packets' encapsulation headers, which rx_bytes leaves out.
  int64_t header_bytes() const { return header_bytes_; }

  bool Connect();
  void Disconnect(uint32_t qp, bool by_reject);
  // The adapter writes to a posted buffer. The CPU sees the bytes once it unmaps or syncs it.
  void Fill(uint32_t qp, uint32_t id, std::span<const uint8_t> bytes);
  // Returns the packet that went up the stack, which is the caller's until Free().
  std::optional<ipoib::Packet> Complete(uint32_t qp, uint32_t id, uint32_t size, uint32_t status);
  void Free(const ipoib::Packet& packet);
  void CompleteUnknown(uint32_t qp, uint32_t id);
  void RaiseEvent(uint32_t qp, bool last_wqe_reached);
  void CompleteDrain();  // If one is outstanding.
  void RunReapTask();
  // Returns the connections that it put in the error state.
  std::vector<uint32_t> RunStaleTask();

 private:
  struct Mapping {
    uint32_t size;
    std::span<const uint8_t> unseen;
    std::optional<uint32_t> posted_on;
    bool cpu_owns = false;
  };

  void* Allocate(unsigned size);
  void FreeBlock(void* block, unsigned size);
  int Map(bridge_piece piece);
  void Unmap(bridge_piece piece);
  void Sync(bridge_piece piece, int for_cpu);
  int Post(unsigned qp, unsigned id, const bridge_piece* pieces, unsigned count);
  void Deliver(const bridge_skb* skb);
  void QpEvent(unsigned qp, bridge_qp_event event);
  void Poll();

  Mapping& MappingAt(const void* address, std::string_view use);
  void RequireUnmapped(const void* block, size_t size, std::string_view use);
  void RequireDrainUnderWay();

  Case& case_;
  Kernel& kernel_;
  const bridge_ipoib& bridge_;
  ipoib::TrackedMemory& memory_;
  const IpoibOptions options_;
  const bridge_ipoib_host host_;
  std::vector<Queue> queues_;  // 0 is the SRQ.
  std::map<const void*, Mapping> mappings_;
  std::optional<uint32_t> draining_;
  std::vector<uint32_t> put_in_error_;
  std::optional<ipoib::Packet> delivered_;
  std::map<const uint8_t*, bridge_piece> delivered_heads_;
  int64_t header_bytes_ = 0;
  bool wedged_ = false;
};

}  // namespace ibverify::driver
