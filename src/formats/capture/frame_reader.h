// The frames of a pcap or pcapng file.
//
// libpcap is not used for this: it copies each frame twice, which costs as much as all the checks,
// and it refuses a pcapng file whose interfaces differ in link type or snap length.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "src/formats/capture/link_type.h"
#include "src/formats/input/input.h"

namespace ibverify::capture {

// Far above the 256 KiB that capturing tools keep of a frame.
inline constexpr size_t kMaxRecordBytes = 16 << 20;

// For Format::starts.
bool StartsCapture(std::string_view bytes);

struct Frame {
  uint64_t number = 0;              // From 1, as Wireshark counts.
  std::chrono::nanoseconds time{};  // Since 1970.
  std::span<const uint8_t> bytes;   // Fewer than `wire_size` if the snap length cut it.
  uint32_t wire_size = 0;
  uint32_t link_type = 0;  // Perhaps one of LinkType.
};

// Consecutive frames, and the piece of the file that they point into.
struct FrameBatch {
  std::vector<Frame> frames;
  std::unique_ptr<uint8_t[]> bytes;
  size_t capacity = 0;
};

// All members throw InputError, naming the frame, on a file that is damaged or ends inside a frame.
class FrameReader {
 public:
  // Frames are numbered on from `frames_before`, except in messages.
  explicit FrameReader(Input& input, uint64_t frames_before = 0);

  // Replaces the batch with the next frames; false at the end. Do not mix with Next().
  bool Read(FrameBatch& batch);
  // Null at the end. Valid until the next call.
  const Frame* Next();

  // That of the first interface: "Ethernet".
  std::string LinkName() const;

 private:
  using Bytes = std::span<const uint8_t>;

  struct Interface {
    uint32_t link_type = 0;
    uint32_t snap_length = 0;
    uint64_t ticks_per_second = 1'000'000;
    uint64_t offset_seconds = 0;
  };

  // Each takes one record from the front of `bytes` if all of it is there, and returns the size
  // that it needs.
  size_t TakeRecord(Bytes bytes, std::vector<Frame>& frames);
  size_t TakeBlock(Bytes bytes, std::vector<Frame>& frames);

  void AddInterface(Bytes body);
  void AddPacketBlock(uint32_t type, Bytes body, std::vector<Frame>& frames);
  template <class Word>
  Word Load(const uint8_t* from) const;
  [[noreturn]] void Fail(std::string_view cause) const;

  Input& input_;
  const uint64_t frames_before_;
  bool is_pcapng_ = false;
  bool big_endian_ = false;
  std::vector<Interface> interfaces_;  // Of the present section.
  std::optional<uint32_t> first_link_type_;
  uint64_t frame_count_ = frames_before_;
  std::vector<uint8_t> unfinished_;  // The start of the record that the last batch ended in.
  size_t needed_ = 0;                // Its whole size, as far as that is known.

  FrameBatch own_batch_;  // For Next().
  size_t next_in_batch_ = 0;
};

}  // namespace ibverify::capture
