#include "src/ipoib/buffer.h"

#include <algorithm>

namespace ibverify::ipoib {

void Describe(const Buffer& buffer, const Geometry& geometry, uint32_t length, Packet& packet) {
  const uint32_t head_size = geometry.head_size;
  const uint32_t page_size = geometry.page_size;
  const uint32_t linear = std::min(length, head_size);
  uint32_t in_pages = 0;
  uint32_t count = 0;
  for (uint32_t left = length - linear; left > 0; ++count) {
    const uint32_t size = std::min(left, page_size);
    packet.fragment_slots[count] = {buffer.pages[count], size};
    in_pages += size;
    left -= size;
  }
  packet.head = buffer.head;
  packet.head_capacity = head_size;
  packet.length = linear + in_pages;
  packet.data_length = in_pages;
  packet.true_size = head_size + in_pages;
  packet.fragment_count = count;
}

bool Refill(Buffer& buffer, const Geometry& geometry, uint32_t pages, Allocator& allocator) {
  uint8_t* const head = allocator.Allocate(geometry.head_size);
  if (head == nullptr) return false;
  std::array<uint8_t*, kMaxPages> fresh;
  for (uint32_t count = 0; count < pages; ++count) {
    fresh[count] = allocator.Allocate(geometry.page_size);
    if (fresh[count] != nullptr) continue;
    while (count > 0) allocator.Free(fresh[--count], geometry.page_size);
    allocator.Free(head, geometry.head_size);
    return false;
  }
  buffer.head = head;
  std::copy_n(fresh.begin(), pages, buffer.pages.begin());
  return true;
}

void Free(const Buffer& buffer, const Geometry& geometry, Allocator& allocator) {
  allocator.Free(buffer.head, geometry.head_size);
  for (uint32_t i = 0; i < geometry.pages; ++i) allocator.Free(buffer.pages[i], geometry.page_size);
}

void Free(const Packet& packet, const Geometry& geometry, Allocator& allocator) {
  allocator.Free(packet.head, packet.head_capacity);
  for (const Fragment& fragment : packet.fragments()) {
    allocator.Free(fragment.page, geometry.page_size);
  }
}

}  // namespace ibverify::ipoib
