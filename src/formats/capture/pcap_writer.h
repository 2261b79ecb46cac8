// Writes frames as a pcap file.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

#include "src/formats/input/output_file.h"

namespace ibverify::capture {

// For a capture in memory: its header, then one record per frame, cut to
// `snap_length`. `link_type` is a LINKTYPE_ value.
std::string PcapHeader(uint32_t link_type);
void AppendPcapRecord(std::string& capture, std::chrono::microseconds time,
                      std::span<const uint8_t> frame, size_t snap_length = SIZE_MAX);

// The file appears on Commit(). Throws InputError.
class PcapWriter {
 public:
  PcapWriter(const std::filesystem::path& path, uint32_t link_type)
      : file_(path), unwritten_(PcapHeader(link_type)) {}

  void Write(std::chrono::microseconds time, std::span<const uint8_t> frame);
  void Commit();

 private:
  OutputFile file_;
  std::string unwritten_;
};

}  // namespace ibverify::capture
