// What the receiver refuses. property_tests/ipoib holds it to the rest.
#include "src/ipoib/receiver.h"

#include <gtest/gtest.h>

#include <stdexcept>

namespace ibverify::ipoib {
namespace {

// Memory from the heap, and a queue that takes only the first two buffers.
struct Host : Allocator, ReceiveQueue {
  uint8_t* Allocate(uint32_t size) override { return new uint8_t[size]; }
  void Free(uint8_t* memory, uint32_t) override { delete[] memory; }
  bool Post(uint64_t work_request_id, const Buffer&) override { return work_request_id < 2; }
};

TEST(Receiver, RefusesACompletionOfABufferThatIsNotPosted) {
  Host host;
  Receiver receiver(host, host, {.ring_size = 3});
  const auto fail = [&](uint64_t id) {
    Packet packet;
    return receiver.Receive({.work_request_id = id, .succeeded = false}, {}, packet);
  };
  EXPECT_FALSE(fail(1));
  EXPECT_THROW(fail(2), std::invalid_argument);
  EXPECT_THROW(fail(3), std::invalid_argument);
  EXPECT_EQ(receiver.counters().dropped, 1);
}

TEST(Receiver, TakesBuffersOfAHeadAndUpTo15PagesOfUpTo16MiB) {
  Host host;
  const auto make = [&](Geometry geometry, uint32_t ring_size = 1) {
    Receiver(host, host, {.geometry = geometry, .ring_size = ring_size});
  };
  EXPECT_NO_THROW(make({1, 1, 15}));
  EXPECT_NO_THROW(make({1 << 24, 1 << 24, 0}));
  for (const Geometry geometry :
       {Geometry{1, 1, 16}, {0, 1, 1}, {1, 0, 1}, {1, (1 << 24) + 1, 1}}) {
    EXPECT_THROW(make(geometry), std::invalid_argument);
  }
  EXPECT_THROW(make({}, /*ring_size=*/0), std::invalid_argument);
}

}  // namespace
}  // namespace ibverify::ipoib
