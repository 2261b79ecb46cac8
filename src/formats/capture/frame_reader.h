// The frames of a pcap or pcapng file, one at a time, through libpcap.
#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "src/formats/input/input.h"

struct pcap;

namespace ibverify::capture {

// For Format::starts.
bool StartsCapture(std::string_view bytes);

struct Frame {
  uint64_t number = 0;  // From 1, as Wireshark counts.
  std::chrono::microseconds time{};
  int link_type = 0;               // A DLT_ value of libpcap.
  std::span<const uint8_t> bytes;  // Fewer than `wire_size` if the snap length cut it.
  uint32_t wire_size = 0;
};

// Throws InputError, naming the frame, on a file that is damaged or ends inside a frame.
class FrameReader {
 public:
  explicit FrameReader(Input& input);
  FrameReader(const FrameReader&) = delete;
  FrameReader& operator=(const FrameReader&) = delete;

  // Null at the end. Valid until the next call.
  const Frame* Next();

  // "Ethernet"
  std::string LinkName() const;

 private:
  static ssize_t Feed(void* self, char* buffer, size_t capacity);
  [[noreturn]] void Fail(std::string_view cause) const;

  Input& input_;
  std::exception_ptr failure_;
  std::vector<char> stream_buffer_;
  std::unique_ptr<pcap, void (*)(pcap*)> pcap_;
  Frame frame_;
};

}  // namespace ibverify::capture
