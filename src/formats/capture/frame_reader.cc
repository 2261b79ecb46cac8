#include "src/formats/capture/frame_reader.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "src/fabric/input_error.h"
#include "src/formats/capture/byte_order.h"

namespace ibverify::capture {
namespace {

// Large enough to hide the system call, and small enough to stay in a core's cache.
constexpr size_t kBatchBytes = 256 << 10;
constexpr uint64_t kBillion = 1'000'000'000;
constexpr std::string_view kSectionHeader = "\n\r\r\n";

// The upper bits tell of an FCS.
uint32_t LinkTypeOf(uint32_t field) { return field & 0xFFFF; }

// Damaged timestamps can hold anything, and must not overflow later sums.
std::chrono::nanoseconds TimeOf(uint64_t seconds, uint64_t nanoseconds) {
  return std::chrono::nanoseconds((seconds & UINT32_MAX) * kBillion + nanoseconds);
}

}  // namespace

bool StartsCapture(std::string_view bytes) {
  if (bytes.starts_with(kSectionHeader)) {
    const std::string_view order = bytes.substr(std::min<size_t>(8, bytes.size()), 4);
    return order == "\x4d\x3c\x2b\x1a" || order == "\x1a\x2b\x3c\x4d";
  }
  // Microsecond and nanosecond timestamps, in either byte order.
  return bytes.starts_with("\xd4\xc3\xb2\xa1") || bytes.starts_with("\xa1\xb2\xc3\xd4") ||
         bytes.starts_with("\x4d\x3c\xb2\xa1") || bytes.starts_with("\xa1\xb2\x3c\x4d");
}

template <class Word>
Word FrameReader::Load(const uint8_t* from) const {
  constexpr int kShift = 64 - 8 * sizeof(Word);
  const uint64_t word = LoadNative<Word>(from);
  const bool swapped = big_endian_ != (std::endian::native == std::endian::big);
  return swapped ? __builtin_bswap64(word) >> kShift : word;
}

FrameReader::FrameReader(Input& input, uint64_t frames_before)
    : input_(input), frames_before_(frames_before) {
  constexpr size_t kFileHeader = 24;
  const std::string_view head = input.Peek(kFileHeader);
  if (!StartsCapture(head)) throw InputError(input.name(), "is no pcap or pcapng file");
  is_pcapng_ = head.starts_with(kSectionHeader);
  if (is_pcapng_) return;
  if (head.size() < kFileHeader) throw InputError(input.name(), "is cut short in its header");
  const auto* header = reinterpret_cast<const uint8_t*>(head.data());
  big_endian_ = header[0] == 0xA1;
  first_link_type_ = LinkTypeOf(Load<uint32_t>(header + 20));
  const bool in_nanoseconds = Load<uint32_t>(header) == 0xA1B23C4D;
  interfaces_.push_back({*first_link_type_, 0, in_nanoseconds ? kBillion : 1'000'000});
  input.Consume(kFileHeader);
}

[[gnu::flatten]] bool FrameReader::Read(FrameBatch& batch) {
  batch.frames.clear();
  while (batch.frames.empty()) {
    if (const size_t wanted = std::max(kBatchBytes, needed_); batch.capacity < wanted) {
      batch.bytes = std::make_unique_for_overwrite<uint8_t[]>(wanted);
      batch.capacity = wanted;
    }
    uint8_t* const start = batch.bytes.get();
    size_t size = std::ranges::copy(unfinished_, start).out - start;
    for (size_t count = 1; count != 0 && size < batch.capacity; size += count) {
      count = input_.Read(reinterpret_cast<char*>(start + size), batch.capacity - size);
    }
    if (size == 0) return false;
    // A capture whose tool was killed ends so.
    if (size == unfinished_.size()) {
      Fail("truncated: the file ends inside it; `editcap IN OUT` keeps the whole frames");
    }
    Bytes rest(start, size);
    while ((needed_ = is_pcapng_ ? TakeBlock(rest, batch.frames)
                                 : TakeRecord(rest, batch.frames)) <= rest.size()) {
      rest = rest.subspan(needed_);
    }
    if (needed_ > kMaxRecordBytes) {
      Fail(fmt::format("damaged: its record has {} bytes, and the limit is {} MiB", needed_,
                       kMaxRecordBytes >> 20));
    }
    unfinished_.assign(rest.begin(), rest.end());
  }
  return true;
}

const Frame* FrameReader::Next() {
  if (next_in_batch_ == own_batch_.frames.size()) {
    next_in_batch_ = 0;
    if (!Read(own_batch_)) return nullptr;
  }
  return &own_batch_.frames[next_in_batch_++];
}

inline size_t FrameReader::TakeRecord(Bytes bytes, std::vector<Frame>& frames) {
  constexpr size_t kHeader = 16;
  if (bytes.size() < kHeader) return kHeader;
  const auto field = [&](size_t index) { return Load<uint32_t>(&bytes[4 * index]); };
  const size_t size = kHeader + field(2);
  if (size > bytes.size()) return size;
  // Zeros, as a crash or a full disk leaves them, would read as frames of no bytes.
  if ((field(0) | field(1) | field(2) | field(3)) == 0) Fail("damaged: its record is all zeros");
  const uint64_t tick = interfaces_[0].ticks_per_second == kBillion ? 1 : 1000;
  // Field by field: a temporary would be copied with loads that stall on its stores.
  Frame& frame = frames.emplace_back();
  frame.number = ++frame_count_;
  frame.time = TimeOf(field(0), field(1) * tick);
  frame.bytes = bytes.subspan(kHeader, field(2));
  frame.wire_size = std::max(field(2), field(3));
  frame.link_type = *first_link_type_;
  return size;
}

size_t FrameReader::TakeBlock(Bytes bytes, std::vector<Frame>& frames) {
  constexpr uint32_t kSection = 0x0A0D0D0A, kInterface = 1;
  constexpr size_t kFraming = 12;  // The type, and the size at both ends.
  if (bytes.size() < kFraming) return kFraming;
  const uint32_t type = Load<uint32_t>(bytes.data());
  if (type == kSection) big_endian_ = bytes[8] == 0x1A;
  const size_t size = Load<uint32_t>(&bytes[4]);
  if (size > bytes.size()) return size;
  if (size < kFraming || size % 4 != 0 || Load<uint32_t>(&bytes[size - 4]) != size) {
    Fail(fmt::format("damaged: a block of {} bytes does not end with its size", size));
  }
  const Bytes body = bytes.subspan(8, size - kFraming);
  if (type == kSection) {
    interfaces_.clear();
  } else if (type == kInterface) {
    AddInterface(body);
  } else {
    AddPacketBlock(type, body, frames);
  }
  return size;
}

void FrameReader::AddInterface(Bytes body) {
  constexpr uint16_t kResolution = 9, kOffset = 14;
  constexpr size_t kMostInterfaces = 1 << 16;
  if (body.size() < 8) Fail("damaged: an interface's block is too short");
  if (interfaces_.size() == kMostInterfaces) Fail("damaged: over 65,536 interfaces");
  Interface& interface = interfaces_.emplace_back(
      Interface{LinkTypeOf(Load<uint16_t>(body.data())), Load<uint32_t>(&body[4])});
  if (!first_link_type_) first_link_type_ = interface.link_type;
  for (size_t at = 8; at + 8 <= body.size();
       at += 4 + (Load<uint16_t>(&body[at + 2]) + 3) / 4 * 4) {
    const uint16_t option = Load<uint16_t>(&body[at]);
    if (option == kOffset && at + 12 <= body.size()) {
      interface.offset_seconds = Load<uint64_t>(&body[at + 4]);
    } else if (option == kResolution) {
      const bool binary = body[at + 4] >= 0x80;
      const int exponent = body[at + 4] & 0x7F;
      if (exponent > (binary ? 63 : 19)) Fail("damaged: an interface's clock is too fine");
      interface.ticks_per_second = 1;
      for (int i = 0; i < exponent; ++i) interface.ticks_per_second *= binary ? 2 : 10;
    }
  }
}

void FrameReader::AddPacketBlock(uint32_t type, Bytes body, std::vector<Frame>& frames) {
  constexpr uint32_t kObsolete = 2, kSimple = 3, kEnhanced = 6;
  if (type != kObsolete && type != kSimple && type != kEnhanced) return;
  const size_t header = type == kSimple ? 4 : 20;
  if (body.size() < header) Fail("damaged: its block is too short");
  const uint32_t index = type == kEnhanced   ? Load<uint32_t>(body.data())
                         : type == kObsolete ? Load<uint16_t>(body.data())
                                             : 0;
  if (index >= interfaces_.size()) Fail(fmt::format("damaged: there is no interface {}", index));
  const Interface& interface = interfaces_[index];
  const uint32_t wire_size = Load<uint32_t>(&body[header - 4]);
  uint32_t captured = std::min(wire_size - 1, interface.snap_length - 1) + 1;  // 0 is no limit.
  std::chrono::nanoseconds time{};
  if (type != kSimple) {
    captured = Load<uint32_t>(&body[12]);
    const uint64_t ticks = uint64_t{Load<uint32_t>(&body[4])} << 32 | Load<uint32_t>(&body[8]);
    const uint64_t rate = interface.ticks_per_second;
    const double fraction =
        static_cast<double>(ticks % rate) * kBillion / static_cast<double>(rate);
    time = TimeOf(ticks / rate + interface.offset_seconds, std::llround(fraction));
  }
  if (captured > body.size() - header) Fail("damaged: it is longer than its block");
  frames.push_back({++frame_count_, time, body.subspan(header, captured),
                    std::max(wire_size, captured), interface.link_type});
}

std::string FrameReader::LinkName() const {
  if (!first_link_type_) return "no interface";
  if (static_cast<LinkType>(*first_link_type_) == LinkType::kEthernet) return "Ethernet";
  return fmt::format("link type {}", *first_link_type_);
}

void FrameReader::Fail(std::string_view cause) const {
  throw InputError(input_.name(),
                   fmt::format("frame {}: {}", frame_count_ - frames_before_ + 1, cause));
}

}  // namespace ibverify::capture
