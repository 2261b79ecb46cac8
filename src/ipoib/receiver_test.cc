// The receiver at its limits. property_tests/ipoib holds it to the rest.
#include "src/ipoib/receiver.h"

#include <gtest/gtest.h>

#include <stdexcept>

namespace ibverify::ipoib {
namespace {

// Memory from the heap, and a queue that takes only the first few buffers.
struct Host : Allocator, ReceiveQueue {
  uint8_t* Allocate(uint32_t size) override {
    if (parts_left == 0) return nullptr;
    --parts_left;
    return new uint8_t[size]();
  }
  void Free(uint8_t* memory, uint32_t) override {
    ++parts_left;
    delete[] memory;
  }
  bool Post(uint64_t work_request_id, const Buffer&) override { return work_request_id < takes; }

  int parts_left = 1000;
  uint64_t takes = 2;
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

TEST(Receiver, PostsWhatTheQueueRefusedWithALaterCompletion) {
  Host host;
  Receiver receiver(host, host, {.ring_size = 4});
  EXPECT_EQ(receiver.unposted(), 2);
  host.takes = 3;
  Packet packet;
  receiver.Receive({.succeeded = false}, {}, packet);
  EXPECT_EQ(receiver.unposted(), 1);
}

TEST(Receiver, CopiesAShortPacketAndDropsOneLongerThanItsBuffer) {
  Host host;
  const Geometry geometry{16, 8, 2};
  Receiver receiver(host, host, {.geometry = geometry, .ring_size = 1, .copy_below = 10});
  for (const uint32_t length : {9, 10, 32, 33}) {
    Packet packet;
    ASSERT_EQ(receiver.Receive({.length = length}, {}, packet), length <= 32);
    if (length <= 32) Free(packet, geometry, host);
  }
  EXPECT_EQ(receiver.counters().copied, 1);
}

TEST(Receiver, GivesAllMemoryBackIfItCannotFillItsRing) {
  Host host;
  host.parts_left = 5;
  EXPECT_THROW(Receiver(host, host, {.geometry = {16, 8, 2}, .ring_size = 2}), std::bad_alloc);
  EXPECT_EQ(host.parts_left, 5);
}

TEST(Connections, StartAfreshWhenTheirQpIsAddedAgain) {
  Connections connections({});
  connections.Add(1, {});
  connections.Add(1, std::chrono::seconds(500));
  EXPECT_TRUE(connections.Reap(std::chrono::seconds(600)).empty());
  EXPECT_EQ(connections.LruOrder().size(), 1);
}

}  // namespace
}  // namespace ibverify::ipoib
