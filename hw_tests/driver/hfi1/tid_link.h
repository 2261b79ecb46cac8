// An RC queue pair with TID RDMA turned on, its adapter, and the wire to its peer.
#pragma once

#include "hw_tests/driver/hfi1/hfi1.h"
#include "hw_tests/driver/hfi1/tid_packet.h"

namespace ibverify::driver {

// What one side tells the other through OPFN, in the 64 bits of a Compare and Swap or its answer.
struct TidParameters {
  static constexpr uint64_t kAddress = UINT64_MAX;  // It marks the atomic as OPFN's.

  uint32_t qp = 0;  // To which packets go that belong to no flow.
  uint32_t segment_size = 0;
  bool wants_interrupts = false;
  uint32_t job_key = 0;
  uint32_t max_reads = 0;  // Segments outstanding.
  uint32_t max_writes = 0;

  uint64_t Encode() const;
};

// Its checks fail the case. The adapter takes every packet, and finishes it before the next step.
class TidLink {
 public:
  static constexpr size_t kOtherQp = 1;  // It only competes for the TID flow.

  TidLink(Case& owner, const Hfi1QpOptions& options, bool tids_are_scarce);

  std::function<void(const SentPacket& packet)> on_packet;

  Hfi1& hfi1() { return hfi1_; }
  uint32_t mtu() const { return mtu_; }
  uint32_t segment_size() const { return peer_.segment_size; }
  const TidParameters& peer() const { return peer_; }
  const TidParameters& own() const { return own_; }
  void LearnOwnParameters(uint64_t data);

  // A number of whole pages that is large enough for TID RDMA, in at most this many segments.
  uint32_t PickSize(Step& step, uint32_t most_segments) const;

  // ---- Running the driver ----
  void Run(bridge_work work);  // If it is queued.
  void Settle(Step& step);     // Until nothing is queued.
  void FinishDma();
  // Another queue pair takes the adapter's last flow, if it is free, or gives it back.
  void SetFlowTaken(bool taken);
  bool flow_is_taken() const { return flow_is_taken_; }
  uint32_t free_tid_entries() const;
  void CheckNothingIsHeld();

  // ---- What the driver sends ----
  void Expect(const SentPacket& packet, transport::PacketFields fields,
              const transport::Extensions& extensions, std::span<const uint8_t> payload = {});
  // Fills in the fields that the connection fixes.
  void Expect(const SentPacket& packet, TidPacket expected, std::span<const uint8_t> payload = {});
  // Expects a packet whose flow and TID list are the driver's choice, and returns them.
  // The adapter must have been told that those TIDs are exactly this memory.
  TidSegment ExpectOffer(const SentPacket& packet, TidPacket expected, uint64_t address,
                         uint32_t size);
  // Where the memory starts that the packet's TID list names; 0 if it names none.
  uint64_t OfferedAddress(const SentPacket& packet) const;

  // ---- What the peer sends ----
  void Deliver(transport::PacketFields fields, const transport::Extensions& extensions,
               std::span<const uint8_t> payload = {}, bool knows_opfn = false);
  void Deliver(const TidPacket& packet, std::span<const uint8_t> payload = {});
  TidSegment MakePeerSegment(uint32_t size, bool tid_per_packet);

 private:
  bool Offered(const SentPacket& packet);
  void ProgramTid(uint32_t entry, bridge_piece memory);
  void CheckTids(const TidSegment& segment, uint64_t address) const;

  Case& case_;
  const uint32_t mtu_;
  const TidParameters peer_;
  TidParameters own_;
  const bool is_slow_;  // Each packet takes longer than a send engine's time slice.
  uint32_t peer_flow_psn_;
  std::vector<bridge_piece> receive_array_;
  Hfi1 hfi1_;
  transport::HeaderBuilder builder_;
  std::chrono::seconds now_{};
  uint32_t packets_in_run_ = 0;
  bool flow_is_taken_ = false;
};

}  // namespace ibverify::driver
