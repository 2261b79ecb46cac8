#include "src/formats/capture/pcap_writer.h"

#include <pcap/pcap.h>

#include <algorithm>
#include <array>

namespace ibverify::capture {

std::string PcapHeader(uint32_t link_type) {
  const pcap_file_header header{.magic = 0xA1B2C3D4,
                                .version_major = PCAP_VERSION_MAJOR,
                                .version_minor = PCAP_VERSION_MINOR,
                                .snaplen = UINT16_MAX,
                                .linktype = link_type};
  return {reinterpret_cast<const char*>(&header), sizeof header};
}

void AppendPcapRecord(std::string& capture, std::chrono::microseconds time,
                      std::span<const uint8_t> frame, size_t snap_length) {
  const size_t kept = std::min(frame.size(), snap_length);
  const std::array header{static_cast<uint32_t>(time.count() / 1'000'000),
                          static_cast<uint32_t>(time.count() % 1'000'000),
                          static_cast<uint32_t>(kept), static_cast<uint32_t>(frame.size())};
  capture.append(reinterpret_cast<const char*>(header.data()), sizeof header);
  capture.append(reinterpret_cast<const char*>(frame.data()), kept);
}

void PcapWriter::Write(std::chrono::microseconds time, std::span<const uint8_t> frame) {
  constexpr size_t kBlock = 256 << 10;
  AppendPcapRecord(unwritten_, time, frame);
  if (unwritten_.size() < kBlock) return;
  file_.Write(unwritten_);
  unwritten_.clear();
}

void PcapWriter::Commit() {
  file_.Write(unwritten_);
  file_.Commit();
}

}  // namespace ibverify::capture
