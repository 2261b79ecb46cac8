// The checks that need no flow: each packet's lengths and its ICRC.
#pragma once

#include <array>

#include "verify/packets/icrc.h"
#include "verify/packets/mirror_cuts.h"
#include "verify/packets/packet_facts.h"

namespace ibverify::packets {

class Inspector {
 public:
  // Sets `batch` to the facts of the RDMA packets and pause frames among `frames`. O(bytes).
  void Inspect(std::span<const capture::Frame> frames, FactBatch& batch);

  // The rest is for when the capture has ended.
  void Add(const Inspector& other);
  void AddCountsTo(Tally& tally) const;
  bool ShortFramesWereCut() const { return mirror_cuts_.AreCuts(); }
  // Omni-Path does not publish its ICRC, and a driver sees outgoing packets before they have one.
  // InfiniBand's rule is applied where some packet bears it out.
  bool ConfirmsOmniPathIcrc(bool leaving_host) const { return omni_path_icrcs_[leaving_host]; }

 private:
  void Inspect(const capture::Frame& frame, const capture::Packet& packet,
               const MaskedPacket* masked, FactBatch& batch);
  std::optional<Fault> MeasurePayload(const capture::Packet& packet, Segment& segment);
  std::optional<Fault> CheckIcrc(const capture::Packet& packet, const MaskedPacket* masked);
  void InspectOther(const capture::Frame& frame, const capture::Packet& decoded, FactBatch& batch);

  Tally counts_;
  MirrorCuts mirror_cuts_;
  MirrorCuts cuts_in_batch_;  // So that the facts do not depend on which thread got which batch.
  std::array<bool, 2> omni_path_icrcs_{};  // By Packet::leaving_host.
};

}  // namespace ibverify::packets
