// Receive buffers, and the packets that are made of their parts.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace ibverify::ipoib {

inline constexpr uint32_t kMaxPages = 15;

// A buffer is a linear head followed by whole pages. The defaults hold an MTU
// of 65,520 and the 4-byte encapsulation header, as in Linux.
struct Geometry {
  uint32_t head_size = 4084;
  uint32_t page_size = 4096;
  uint32_t pages = kMaxPages;

  uint32_t capacity() const { return head_size + pages * page_size; }
};

struct Buffer {
  uint8_t* head = nullptr;
  std::array<uint8_t*, kMaxPages> pages{};
};

struct Fragment {
  uint8_t* page;
  uint32_t size;
};

// The part of Linux's sk_buff that receiving fills in.
struct Packet {
  uint8_t* head = nullptr;
  uint32_t head_capacity = 0;  // The size that `head` was allocated with.
  uint32_t length = 0;
  uint32_t data_length = 0;  // The bytes in fragments.
  uint32_t true_size = 0;    // The head's capacity and the bytes used in fragments.
  uint32_t fragment_count = 0;
  std::array<Fragment, kMaxPages> fragment_slots;

  std::span<const uint8_t> linear() const { return {head, length - data_length}; }
  std::span<const Fragment> fragments() const { return {fragment_slots.data(), fragment_count}; }
};

class Allocator {
 public:
  virtual ~Allocator() = default;
  // Null on failure.
  virtual uint8_t* Allocate(uint32_t size) = 0;
  virtual void Free(uint8_t* memory, uint32_t size) = 0;
};

// Describes the first `length` bytes of a buffer, at most its capacity: the
// head fills first, then whole pages, then one partial page. The totals are
// summed in locals and written once.
void Describe(const Buffer& buffer, const Geometry& geometry, uint32_t length, Packet& packet);

// Gives `buffer` a new head and new first `pages`, and leaves it the others.
// False, with nothing changed or kept, if an allocation fails.
bool Refill(Buffer& buffer, const Geometry& geometry, uint32_t pages, Allocator& allocator);

void Free(const Buffer& buffer, const Geometry& geometry, Allocator& allocator);
void Free(const Packet& packet, const Geometry& geometry, Allocator& allocator);

}  // namespace ibverify::ipoib
