// What the properties ask of IPoIB receive, so that they can judge the reference
// and a driver alike.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "src/ipoib/receiver.h"

namespace ibverify::ipoib {

// An allocator that remembers its blocks. It hands no address out twice, so that a stale
// pointer is seen rather than crashed on. Only one may be in use at a time.
class TrackedMemory final : public Allocator {
 public:
  // All blocks lie in here, and start on a page.
  static std::span<uint8_t> Range();

  uint8_t* Allocate(uint32_t size) override;
  void Free(uint8_t* memory, uint32_t size) override;

  // The start of the live block that holds these bytes, or null.
  const uint8_t* BlockOf(const uint8_t* address, size_t size = 0) const;
  size_t live_blocks() const { return live_.size(); }
  int bad_frees() const { return bad_frees_; }

  std::function<bool()> should_fail;

 private:
  std::map<const uint8_t*, uint32_t> live_;
  size_t used_ = 0;
  int bad_frees_ = 0;
};

// As Receiver and its Connections.
class ReceiverUnderTest {
 public:
  virtual ~ReceiverUnderTest() = default;
  virtual bool Receive(const Completion& completion, Time now, Packet& packet) = 0;
  virtual void Free(const Packet& packet) = 0;
  virtual void RetryPosts() = 0;
  virtual Counters counters() = 0;
  virtual void Connect(uint32_t qp, Time now) = 0;
  virtual std::vector<uint32_t> Reap(Time now) = 0;
  virtual std::vector<uint32_t> LruOrder() = 0;
  virtual void Stop() = 0;  // Frees the ring.

  // A property calls these on finding the fault. They fail it, unless an implementation
  // that is known to have the fault reports it in another way, so that the case can go on.
  virtual void LostABufferToAFailedPost(uint64_t id);
  virtual void ReapedABusyConnection(uint32_t qp, Time idle);
};

struct Implementation {
  std::function<std::unique_ptr<ReceiverUnderTest>(TrackedMemory&, ReceiveQueue&,
                                                   const ReceiverOptions&)>
      make;
  bool any_geometry = true;  // Otherwise only the default geometry and copy threshold.
};

Implementation ReferenceImplementation();

}  // namespace ibverify::ipoib
