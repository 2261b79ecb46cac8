#include "src/ipoib/properties/implementation.h"

#include <rapidcheck/Assertions.h>

#include <cstdlib>
#include <optional>
#include <string>

namespace ibverify::ipoib {
namespace {

constexpr size_t kPageSize = 4096;

class ReferenceReceiver final : public ReceiverUnderTest {
 public:
  ReferenceReceiver(Allocator& allocator, ReceiveQueue& queue, const ReceiverOptions& options)
      : allocator_(allocator), geometry_(options.geometry) {
    receiver_.emplace(allocator, queue, options);
  }

  bool Receive(const Completion& completion, Time now, Packet& packet) override {
    return receiver_->Receive(completion, now, packet);
  }
  void Free(const Packet& packet) override { ipoib::Free(packet, geometry_, allocator_); }
  void RetryPosts() override { receiver_->RetryPosts(); }
  Counters counters() override { return receiver_->counters(); }
  void Connect(uint32_t qp, Time now) override { receiver_->connections().Add(qp, now); }
  std::vector<uint32_t> Reap(Time now) override { return receiver_->connections().Reap(now); }
  std::vector<uint32_t> LruOrder() override { return receiver_->connections().LruOrder(); }
  void Stop() override { receiver_.reset(); }

 private:
  Allocator& allocator_;
  Geometry geometry_;
  std::optional<Receiver> receiver_;
};

}  // namespace

std::span<uint8_t> TrackedMemory::Range() {
  constexpr size_t kSize = 32 << 20;
  static auto* const start = static_cast<uint8_t*>(std::aligned_alloc(kPageSize, kSize));
  return {start, kSize};
}

uint8_t* TrackedMemory::Allocate(uint32_t size) {
  if (should_fail && should_fail()) return nullptr;
  uint8_t* const block = Range().data() + used_;
  used_ += (size / kPageSize + 1) * kPageSize;
  RC_ASSERT(used_ < Range().size());
  live_.emplace_hint(live_.end(), block, size);
  return block;
}

void TrackedMemory::Free(uint8_t* memory, uint32_t size) {
  const auto block = live_.extract(memory);
  bad_frees_ += block.empty() || block.mapped() != size;
}

const uint8_t* TrackedMemory::BlockOf(const uint8_t* address, size_t size) const {
  auto block = live_.upper_bound(address);
  if (block == live_.begin()) return nullptr;
  --block;
  return address - block->first + size <= block->second ? block->first : nullptr;
}

void ReceiverUnderTest::LostABufferToAFailedPost(uint64_t id) {
  RC_FAIL("buffer " + std::to_string(id) + " was not posted again after its post failed");
}

void ReceiverUnderTest::ReapedABusyConnection(uint32_t qp, Time idle) {
  RC_FAIL("QP " + std::to_string(qp) + " was reaped " +
          std::to_string(idle / std::chrono::seconds(1)) + " s after its last packet");
}

Implementation ReferenceImplementation() {
  return {.make = [](TrackedMemory& memory, ReceiveQueue& queue, const ReceiverOptions& options) {
    return std::make_unique<ReferenceReceiver>(memory, queue, options);
  }};
}

}  // namespace ibverify::ipoib
