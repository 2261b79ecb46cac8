// IPoIB connected-mode receive: turns the completions of a shared receive queue into packets.
#pragma once

#include <cstdint>
#include <vector>

#include "src/ipoib/buffer.h"
#include "src/ipoib/connections.h"

namespace ibverify::ipoib {

class ReceiveQueue {
 public:
  virtual ~ReceiveQueue() = default;
  // Posts the head and the pages as one scatter list. False on failure.
  virtual bool Post(uint64_t work_request_id, const Buffer& buffer) = 0;
};

struct Completion {
  uint64_t work_request_id = 0;
  uint32_t qp = 0;
  uint32_t length = 0;
  bool succeeded = true;
};

struct ReceiverOptions {
  Geometry geometry;
  uint32_t ring_size = 256;
  uint32_t copy_below = 256;  // Shorter packets are copied out of their buffer.
  Ageing ageing;
};

struct Counters {
  uint64_t packets = 0;
  uint64_t bytes = 0;
  uint64_t copied = 0;
  uint64_t dropped = 0;
};

// Not thread-safe. Its only allocations per packet are those it asks of `allocator`.
class Receiver {
 public:
  // Fills and posts the ring. Throws std::invalid_argument on bad options, and
  // std::bad_alloc if the ring cannot be filled.
  Receiver(Allocator& allocator, ReceiveQueue& queue, const ReceiverOptions& options = {});
  Receiver(const Receiver&) = delete;
  Receiver& operator=(const Receiver&) = delete;
  // Frees the ring, so the device must have stopped using it.
  ~Receiver();

  // True if `packet` now holds one, which the caller owns until it calls Free()
  // on it; false if it was dropped. Either way the slot is posted again. Throws
  // std::invalid_argument for a work request that is not posted.
  bool Receive(const Completion& completion, Time now, Packet& packet);

  // Posts the buffers that the queue refused. Receive() does so too.
  void RetryPosts();
  size_t unposted() const { return unposted_.size(); }

  Connections& connections() { return connections_; }
  const Counters& counters() const { return counters_; }

 private:
  struct Slot {
    bool posted = false;
    Buffer buffer;
  };

  bool CopyOut(const Buffer& buffer, uint32_t length, Packet& packet);
  bool HandOver(Buffer& buffer, uint32_t length, Packet& packet);
  bool TryPost(uint32_t id);
  void FreeRing();

  Allocator& allocator_;
  ReceiveQueue& queue_;
  Geometry geometry_;
  uint32_t copy_below_;
  std::vector<Slot> ring_;
  std::vector<uint32_t> unposted_;
  Connections connections_;
  Counters counters_;
};

}  // namespace ibverify::ipoib
