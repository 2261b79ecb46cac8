// A device whose wire is a capture that Wireshark and `ibverify check` open.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <vector>

#include "src/formats/capture/pcap_writer.h"
#include "src/transport/send_engine.h"

namespace ibverify::transport {

enum class Link : uint8_t { kInfiniBand, kOmniPath };

inline constexpr uint32_t kErfLinkType = 197;

// Makes `record` the packet's ERF record. InfiniBand's has a VCRC of zero, as
// ibdump's layout needs one. Throws std::invalid_argument if the link cannot
// carry the packet.
void MakeErfRecord(Link link, std::chrono::microseconds time, const OutgoingPacket& packet,
                   std::vector<uint8_t>& record);

// Never refuses. Frames are stamped a microsecond apart, so that a run repeats
// byte for byte. The file appears on Commit(). Throws InputError.
class CaptureDevice final : public Device {
 public:
  CaptureDevice(const std::filesystem::path& path, Link link)
      : writer_(path, kErfLinkType), link_(link) {}

  bool Send(const OutgoingPacket& packet) override;
  // Such traffic never reaches the wire.
  void LoopBack(const Path&, const WorkRequest&) override {}
  void Commit() { writer_.Commit(); }

 private:
  capture::PcapWriter writer_;
  Link link_;
  std::chrono::microseconds time_{};
  std::vector<uint8_t> record_;
};

}  // namespace ibverify::transport
