// The kernel's hfi1 driver in the reference's types, with the adapter that it talks to.
#pragma once

#include <functional>

#include "hw_tests/driver/case.h"
#include "src/transport/queue_pair.h"

namespace ibverify::driver {

struct Hfi1Options {
  bool use_ahg = true;  // Header reuse: the SDMA_AHG bit of cap_mask.
  uint32_t ahg_entries = kBridgeAhgEntries;
  uint32_t txreqs = 1000;         // How many packets may be in the making or in DMA.
  uint32_t tid_segment_size = 0;  // 0 leaves TID RDMA and OPFN off, as they are by default.
  uint32_t tid_entries = 0;       // In the adapter's receive array; a multiple of 8.
};

inline constexpr uint32_t kLidGidIndex = 1;  // OPA_GID_INDEX: the GID that holds the LID.

// Where the port's tables hold the path's P_Key and source GID.
struct TableIndexes {
  uint32_t pkey = 0;
  uint32_t sgid = 0;
};

struct Hfi1QpOptions {
  uint32_t mtu = 2048;
  uint32_t first_psn = 0;  // hfi1 counts in all 32 bits, and sends 31.
  uint32_t peer_psn = 0;
  uint8_t timeout = 14;
  uint32_t depth = 64;
  uint32_t max_reads = 64;  // Reads and atomics that may be outstanding.
  bool unlimited_credit = true;
  TableIndexes indexes;
};

enum class LocalOperation : uint8_t { kNone, kInvalidate, kRegister };

struct Hfi1Request {
  transport::WorkRequest work;
  LocalOperation local = LocalOperation::kNone;  // If set, it takes the place of work.work.
  bool fenced = false;
  uintptr_t read_into = 0;        // Where a read's bytes go, if that matters. It is never touched.
  bool may_send_at_once = false;  // From within the post, as rdmavt does for a lone small one.
  std::array<uint32_t, kBridgeSges - 1> cuts{};  // Ascending offsets at which a new SGE starts.
};

// A packet as it would leave the adapter, with any AHG edits applied.
struct SentPacket {
  transport::Header header;
  std::vector<uint8_t> payload;
  bool offered_before = false;
  bool reused = false;
  bool is_inline = false;
  bool is_urgent = false;

  transport::OutgoingPacket view() const { return {&header, payload}; }
};

// Every method logs a step of the case, and may throw as Kernel::Call() does.
// Queue pairs are numbered from 0, and so are the requests of each.
class Hfi1 {
 public:
  Hfi1(Case& owner, const Hfi1Options& options);
  Hfi1(const Hfi1&) = delete;

  // Returns false to refuse the packet. An inline ACK cannot be refused.
  std::function<bool(size_t qp, const SentPacket& packet)> on_packet;
  std::function<void(size_t qp, std::span<const uint8_t> payload)> on_loop_back;
  std::function<void(size_t qp, uint64_t request, bridge_status status)> on_completion;
  std::function<bool(uint32_t rkey)> on_invalidate;  // Returns false for a bad key.
  std::function<void(uint32_t entry, bridge_piece memory)> on_program_tid;

  void AddQueuePair(const transport::Path& path, const Hfi1QpOptions& options);
  bridge_qp_state Inspect(size_t qp);
  void SetState(size_t qp, bridge_state state);
  void SetMigrated(size_t qp, bool migrated);
  void MigrateTo(size_t qp, const transport::Path& path, const TableIndexes& indexes);
  void RequestBecn(size_t qp);

  // Calls hfi1_make_ruc_header() as the request builders do. They write the extension headers
  // first, so those are given.
  void MakeHeader(size_t qp, const transport::PacketFields& fields,
                  std::span<const uint8_t> extension_headers);
  // Calls hfi1_send_rc_ack(). A `nak` of 0 is an ACK.
  void SendAck(size_t qp, uint32_t psn, uint32_t msn, uint8_t nak, bool becn);

  bool Post(size_t qp, const Hfi1Request& request);  // False if the queue is full.
  void Run(size_t qp, bool in_thread);
  bool RunIfQueued(size_t qp, bridge_work work);  // False if it was not.
  void WakeWaiters();
  bool FinishDma();  // Of the oldest packet. False if there is none.
  void Receive(size_t qp, const transport::Header& header, std::span<const uint8_t> payload,
               bool fecn);
  void ExpireRetryTimer(size_t qp);
  void ExpireRnrTimer(size_t qp);
  // The adapter has one TID flow free. False if another queue pair has it or waits for it.
  bool TakeTidFlow(size_t qp);
  void ReleaseTidFlow(size_t qp);

 private:
  struct QueuePair {
    transport::Path path;
    uint64_t posted = 0;
    std::optional<SentPacket> refused;
    std::optional<transport::PacketFields> previous_header;
  };

  int Send(const bridge_packet* packet);
  void LoopBack(unsigned qp, const bridge_piece* payload);
  void Complete(unsigned qp, unsigned long long id, bridge_status status);
  int Invalidate(unsigned rkey);
  void ProgramTid(unsigned entry, bridge_piece memory);

  SentPacket Assemble(const bridge_packet& packet);
  transport::Header Regenerate(const bridge_packet& packet, const transport::Header& built);
  void CorrectSourceLid(const transport::Path& path, transport::Header& header);

  Case& case_;
  Kernel& kernel_;
  const bridge_hfi1& bridge_;
  bridge_hfi1_host host_;
  std::vector<QueuePair> qps_;
  std::map<uint32_t, transport::Header> ahg_entries_;
  uint64_t atomic_result_ = 0;
};

}  // namespace ibverify::driver
