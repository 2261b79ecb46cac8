#include "src/ipoib/receiver.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace ibverify::ipoib {

Receiver::Receiver(Allocator& allocator, ReceiveQueue& queue, const ReceiverOptions& options)
    : allocator_(allocator),
      queue_(queue),
      geometry_(options.geometry),
      copy_below_(std::min(options.copy_below, geometry_.head_size)),
      connections_(options.ageing) {
  constexpr uint32_t kLargestPart = 1 << 24;
  if (options.ring_size == 0 || geometry_.pages > kMaxPages ||
      std::min(geometry_.head_size, geometry_.page_size) == 0 ||
      std::max(geometry_.head_size, geometry_.page_size) > kLargestPart) {
    throw std::invalid_argument(
        "a ring needs buffers of a head and up to 15 pages of up to 16 MiB");
  }
  ring_.reserve(options.ring_size);
  unposted_.reserve(options.ring_size);
  for (uint32_t id = options.ring_size; id-- > 0;) {
    Buffer buffer;
    if (!Refill(buffer, geometry_, geometry_.pages, allocator_)) {
      FreeRing();
      throw std::bad_alloc();
    }
    ring_.push_back({.buffer = buffer});
    unposted_.push_back(id);
  }
  RetryPosts();
}

Receiver::~Receiver() { FreeRing(); }

bool Receiver::Receive(const Completion& completion, Time now, Packet& packet) {
  const uint64_t id = completion.work_request_id;
  if (id >= ring_.size() || !ring_[id].posted) {
    throw std::invalid_argument("a completion names a buffer that is not posted");
  }
  Buffer& buffer = ring_[id].buffer;
  const uint32_t length = completion.length;
  bool received = false;
  if (completion.succeeded && length <= geometry_.capacity()) {
    connections_.Heard(completion.qp, id, now);
    received = (length < copy_below_ && CopyOut(buffer, length, packet)) ||
               HandOver(buffer, length, packet);
  }
  if (received) {
    ++counters_.packets;
    counters_.bytes += length;
  } else {
    ++counters_.dropped;
  }
  RetryPosts();
  if (!TryPost(id)) unposted_.push_back(id);
  return received;
}

void Receiver::RetryPosts() {
  while (!unposted_.empty() && TryPost(unposted_.back())) unposted_.pop_back();
}

bool Receiver::CopyOut(const Buffer& buffer, uint32_t length, Packet& packet) {
  uint8_t* const copy = allocator_.Allocate(length);
  if (copy == nullptr) return false;
  std::memcpy(copy, buffer.head, length);
  Describe({.head = copy}, {.head_size = length}, length, packet);
  ++counters_.copied;
  return true;
}

// The packet takes the parts that hold data. The unused pages stay in the slot,
// where new parts join them to make the replacement buffer.
bool Receiver::HandOver(Buffer& buffer, uint32_t length, Packet& packet) {
  Describe(buffer, geometry_, length, packet);
  return Refill(buffer, geometry_, packet.fragment_count, allocator_);
}

bool Receiver::TryPost(uint32_t id) { return ring_[id].posted = queue_.Post(id, ring_[id].buffer); }

void Receiver::FreeRing() {
  for (const Slot& slot : ring_) Free(slot.buffer, geometry_, allocator_);
}

}  // namespace ibverify::ipoib
