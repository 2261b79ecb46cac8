// IPoIB receive against a model of its memory and of its connections' idle times.
#include "src/ipoib/properties/properties.h"

#include <rapidcheck/Assertions.h>

#include <algorithm>
#include <random>
#include <set>

#include "src/draw/draw.h"
#include "src/draw/noise.h"

namespace ibverify::ipoib {
namespace {

struct Adapter : ReceiveQueue {
  bool Post(uint64_t id, const Buffer& buffer) override {
    return !refuses && posted.emplace(id, buffer).second;
  }

  // Scatters the bytes over any posted buffer.
  Completion Arrive(std::span<const uint8_t> bytes, const Geometry& geometry) {
    RC_ASSERT(!posted.empty());
    const auto slot = posted.extract(std::next(posted.begin(), random() % posted.size()));
    for (size_t done = 0, part = 0; done < bytes.size(); ++part) {
      const size_t size = std::min<size_t>(bytes.size() - done,
                                           part == 0 ? geometry.head_size : geometry.page_size);
      std::copy_n(&bytes[done], size,
                  part == 0 ? slot.mapped().head : slot.mapped().pages[part - 1]);
      done += size;
    }
    return {.work_request_id = slot.key(), .length = static_cast<uint32_t>(bytes.size())};
  }

  std::minstd_rand random{Draw(0, UINT32_MAX)};
  bool refuses = false;
  std::map<uint64_t, Buffer> posted;
};

void AssertDescribes(const Packet& packet, std::span<const uint8_t> sent,
                     const Geometry& geometry) {
  const size_t in_pages = sent.size() - std::min<size_t>(sent.size(), geometry.head_size);
  RC_ASSERT(packet.length == sent.size());
  RC_ASSERT(packet.data_length == in_pages);
  RC_ASSERT(packet.true_size == packet.head_capacity + in_pages);
  RC_ASSERT(packet.fragment_count == (in_pages + geometry.page_size - 1) / geometry.page_size);
  RC_ASSERT(Holds(packet, sent));
}

// Each live block is in exactly one posted buffer or one delivered packet.
void AssertConserved(const TrackedMemory& memory, const Adapter& adapter,
                     const std::vector<Packet>& delivered, const Geometry& geometry) {
  std::vector<const uint8_t*> owned;
  for (const auto& [id, buffer] : adapter.posted) {
    owned.push_back(buffer.head);
    owned.insert(owned.end(), buffer.pages.begin(), buffer.pages.begin() + geometry.pages);
  }
  for (const Packet& packet : delivered) {
    owned.push_back(packet.head);
    for (const Fragment& fragment : packet.fragments()) owned.push_back(fragment.page);
  }
  RC_ASSERT(owned.size() == memory.live_blocks());
  for (const uint8_t*& part : owned) part = memory.BlockOf(part);
  std::ranges::sort(owned);
  const bool all_are_live = owned.empty() || owned.front() != nullptr;
  const bool none_is_owned_twice = std::ranges::adjacent_find(owned) == owned.end();
  RC_ASSERT(all_are_live);
  RC_ASSERT(none_is_owned_twice);
}

struct Peer {
  uint32_t qp;
  Time refreshed;
  Time heard;
};

void AssertReaps(ReceiverUnderTest& receiver, std::vector<Peer>& lru, Time now) {
  const Time timeout = Ageing().timeout;
  const std::vector<uint32_t> reaped = receiver.Reap(now);
  std::set<uint32_t> idle;
  for (const Peer& peer : lru) {
    if (now - peer.heard <= timeout) {
      if (now - peer.refreshed <= timeout || std::ranges::count(reaped, peer.qp) == 0) continue;
      receiver.ReapedABusyConnection(peer.qp, now - peer.heard);
    }
    idle.insert(peer.qp);
  }
  RC_ASSERT(std::set(reaped.begin(), reaped.end()) == idle);
  std::erase_if(lru, [&](const Peer& peer) { return idle.contains(peer.qp); });
}

}  // namespace

uint32_t DrawDatagramSize(const ReceiverOptions& options) {
  const Geometry& geometry = options.geometry;
  const uint32_t place = Draw(0, geometry.pages + 4);
  const uint32_t boundary =
      place < 4 ? options.copy_below : geometry.head_size + (place - 4) * geometry.page_size;
  const uint32_t near = boundary - 1 + Draw(0, 2);
  const uint32_t below = Draw(0, boundary);
  return std::min(DrawFlag() ? near : below, geometry.capacity());
}

bool Holds(const Packet& packet, std::span<const uint8_t> bytes) {
  const auto take = [&](std::span<const uint8_t> part) {
    if (part.size() > bytes.size() || !std::equal(part.begin(), part.end(), bytes.begin())) {
      return false;
    }
    bytes = bytes.subspan(part.size());
    return true;
  };
  return take(packet.linear()) &&
         std::ranges::all_of(packet.fragments(),
                             [&](const Fragment& each) {
                               return take({each.page, each.size});
                             }) &&
         bytes.empty();
}

void ReceiveConservesEveryPageAndByte(const Implementation& implementation) {
  ReceiverOptions options{.ring_size = Draw(1, 4)};
  if (implementation.any_geometry && Draw(0, 9) != 9) {
    options.geometry = {Draw(16, 64), Draw(1, 64), Draw(0, kMaxPages)};
    options.copy_below = Draw(1, 16);
  }
  TrackedMemory memory;
  Adapter adapter;
  const std::unique_ptr<ReceiverUnderTest> receiver = implementation.make(memory, adapter, options);
  bool short_of_memory = false;
  memory.should_fail = [&] { return short_of_memory && adapter.random() % 100 < 30; };
  std::vector<Packet> delivered;
  Counters expected;
  size_t ring_size = options.ring_size;
  for (uint32_t count = Draw(1, 16); count > 0 && ring_size > 0; --count) {
    const std::span<const uint8_t> sent = DrawNoise(DrawDatagramSize(options));
    Completion completion = adapter.Arrive(sent, options.geometry);
    completion.succeeded = Draw(0, 5) != 5;
    short_of_memory = Draw(0, 3) == 3;
    adapter.refuses = Draw(0, 5) == 5;
    Packet packet;
    const bool received = receiver->Receive(completion, {}, packet);
    if (!short_of_memory) RC_ASSERT(received == completion.succeeded);
    if (received) {
      AssertDescribes(packet, sent, options.geometry);
      const bool copied = packet.head_capacity < options.geometry.head_size;
      RC_ASSERT(copied == (sent.size() < options.copy_below) || short_of_memory);
      delivered.push_back(packet);
      expected.bytes += sent.size();
    }
    ++(received ? expected.packets : expected.dropped);
    if (std::exchange(adapter.refuses, false)) {
      receiver->RetryPosts();
      if (!adapter.posted.contains(completion.work_request_id)) {
        receiver->LostABufferToAFailedPost(completion.work_request_id);
        --ring_size;
      }
    }
    RC_ASSERT(adapter.posted.size() == ring_size);
    AssertConserved(memory, adapter, delivered, options.geometry);
  }
  const Counters counted = receiver->counters();
  RC_ASSERT(counted.packets == expected.packets);
  RC_ASSERT(counted.bytes == expected.bytes);
  RC_ASSERT(counted.dropped == expected.dropped);
  for (const Packet& packet : delivered) receiver->Free(packet);
  receiver->Stop();
  RC_ASSERT(memory.live_blocks() == 0U);
  RC_ASSERT(memory.bad_frees() == 0);
}

void ReapingTakesTheIdleAndSparesTheBusy(const Implementation& implementation) {
  ReceiverOptions options{.ring_size = 8};
  if (implementation.any_geometry) options.geometry = {16, 16, 0};
  TrackedMemory memory;
  Adapter adapter;
  const std::unique_ptr<ReceiverUnderTest> receiver = implementation.make(memory, adapter, options);
  std::vector<Peer> lru;
  Time now{};
  for (uint32_t step = Draw(1, 80); step > 0; --step) {
    now += std::chrono::seconds(32 * Draw(0, 4));
    const uint32_t qp = Draw(1, 4);
    const bool reaps = Draw(0, 2) == 2;
    const auto peer = std::ranges::find(lru, qp, &Peer::qp);
    if (peer == lru.end()) {
      receiver->Connect(qp, now);
      lru.insert(lru.begin(), {qp, now, now});
    } else if (reaps) {
      AssertReaps(*receiver, lru, now);
    } else {
      Completion completion = adapter.Arrive(NoiseAt(0, 8), options.geometry);
      completion.qp = qp;
      Packet packet;
      RC_ASSERT(receiver->Receive(completion, now, packet));
      peer->heard = now;
      if (completion.work_request_id % 4 == 0 &&
          now - peer->refreshed >= options.ageing.update_interval) {
        peer->refreshed = now;
        std::rotate(lru.begin(), peer, peer + 1);
      }
    }
    std::vector<uint32_t> expected_order;
    for (const Peer& each : lru) expected_order.push_back(each.qp);
    RC_ASSERT(receiver->LruOrder() == expected_order);
  }
}

}  // namespace ibverify::ipoib
