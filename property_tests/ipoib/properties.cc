// IPoIB receive against a model of its memory and of its connections' idle times.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <map>
#include <memory>
#include <random>
#include <set>

#include "property_tests/draw/draw.h"
#include "src/ipoib/receiver.h"

namespace ibverify::ipoib {
namespace {

using Bytes = std::vector<uint8_t>;
using Parts = std::multiset<const uint8_t*>;

// An allocator and a receive queue that fail at random and remember everything.
struct Host : Allocator, ReceiveQueue {
  uint8_t* Allocate(uint32_t size) override {
    if (random() % 100 < allocation_failures) return nullptr;
    // Never handed out twice, so that a stale pointer is seen rather than crashed on.
    uint8_t* memory = arena.emplace_back(size + 1).data();
    live[memory] = size;
    return memory;
  }
  void Free(uint8_t* memory, uint32_t size) override {
    const auto block = live.extract(memory);
    bad_frees += block.empty() || block.mapped() != size;
  }
  bool Post(uint64_t id, const Buffer& buffer) override {
    return random() % 100 >= post_failures && posted.emplace(id, buffer).second;
  }

  // Scatters bytes over a posted buffer, as an adapter does.
  Completion Arrive(const Bytes& bytes, const Geometry& geometry) {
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
  unsigned allocation_failures = 0;  // In percent.
  unsigned post_failures = 0;
  int bad_frees = 0;
  std::vector<Bytes> arena;
  std::map<const uint8_t*, uint32_t> live;
  std::map<uint64_t, Buffer> posted;
};

Bytes AnyDatagram(const ReceiverOptions& options) {
  const Geometry& geometry = options.geometry;
  const uint32_t boundary = Draw(0, 4) == 4
                                ? options.copy_below
                                : geometry.head_size + Draw(0, geometry.pages) * geometry.page_size;
  const uint32_t length = DrawFlag() ? boundary - 1 + Draw(0, 2) : Draw(0, geometry.capacity());
  Bytes bytes(std::min(length, geometry.capacity()));
  std::ranges::generate(bytes, std::minstd_rand(Draw(0, UINT32_MAX)));
  return bytes;
}

void AssertHolds(const Packet& packet, const Bytes& sent, const ReceiverOptions& options) {
  const Geometry& geometry = options.geometry;
  const size_t in_pages = sent.size() - std::min<size_t>(sent.size(), geometry.head_size);
  RC_ASSERT(packet.length == sent.size());
  RC_ASSERT(packet.data_length == in_pages);
  RC_ASSERT(packet.true_size == packet.head_capacity + in_pages);
  RC_ASSERT(packet.fragment_count == (in_pages + geometry.page_size - 1) / geometry.page_size);
  Bytes bytes(packet.linear().begin(), packet.linear().end());
  for (const Fragment& fragment : packet.fragments()) {
    bytes.insert(bytes.end(), fragment.page, fragment.page + fragment.size);
  }
  RC_ASSERT(bytes == sent);
}

// Each live block is in exactly one posted buffer or one delivered packet.
void AssertConserved(const Host& host, const std::vector<Packet>& delivered,
                     const ReceiverOptions& options) {
  RC_ASSERT(host.posted.size() == options.ring_size);
  Parts owned;
  for (const auto& [id, buffer] : host.posted) {
    owned.insert(buffer.head);
    owned.insert(buffer.pages.begin(), buffer.pages.begin() + options.geometry.pages);
  }
  for (const Packet& packet : delivered) {
    owned.insert(packet.head);
    for (const Fragment& fragment : packet.fragments()) owned.insert(fragment.page);
  }
  Parts live;
  for (const auto& [memory, size] : host.live) live.insert(memory);
  RC_ASSERT(owned.size() == live.size());
  RC_ASSERT(std::ranges::equal(owned, live));
}

RC_GTEST_PROP(Receive, ConservesEveryPageAndByte, ()) {
  ReceiverOptions options{.ring_size = Draw(1, 4)};
  if (Draw(0, 9) != 9) {
    options.geometry = {Draw(16, 64), Draw(1, 64), Draw(0, kMaxPages)};
    options.copy_below = Draw(1, 16);
  }
  Host host;
  auto receiver = std::make_unique<Receiver>(host, host, options);
  std::vector<Packet> delivered;
  Counters expected;
  for (uint32_t count = Draw(1, 16); count > 0; --count) {
    const Bytes sent = AnyDatagram(options);
    Completion completion = host.Arrive(sent, options.geometry);
    completion.succeeded = Draw(0, 5) != 5;
    host.allocation_failures = Draw(0, 3) == 3 ? 30 : 0;
    host.post_failures = Draw(0, 5) == 5 ? 100 : 0;
    Packet packet;
    const bool received = receiver->Receive(completion, {}, packet);
    if (host.allocation_failures == 0) RC_ASSERT(received == completion.succeeded);
    if (received) {
      AssertHolds(packet, sent, options);
      const bool copied = packet.head_capacity < options.geometry.head_size;
      RC_ASSERT(copied == (sent.size() < options.copy_below) || host.allocation_failures != 0);
      delivered.push_back(packet);
      expected.bytes += sent.size();
    }
    ++(received ? expected.packets : expected.dropped);
    if (std::exchange(host.post_failures, 0) != 0) receiver->RetryPosts();
    AssertConserved(host, delivered, options);
  }
  RC_ASSERT(receiver->counters().packets == expected.packets);
  RC_ASSERT(receiver->counters().bytes == expected.bytes);
  RC_ASSERT(receiver->counters().dropped == expected.dropped);
  for (const Packet& packet : delivered) Free(packet, options.geometry, host);
  receiver.reset();
  RC_ASSERT(host.live.size() == 0U);
  RC_ASSERT(host.bad_frees == 0);
}

struct Peer {
  uint32_t qp;
  Time refreshed;
  Time heard;
};

RC_GTEST_PROP(Reaping, TakesTheIdleAndSparesTheBusy, ()) {
  const Ageing ageing;
  Host host;
  const ReceiverOptions options{.geometry = {16, 16, 0}, .ring_size = 8};
  Receiver receiver(host, host, options);
  std::vector<Peer> lru;
  Time now{};
  for (uint32_t step = Draw(1, 80); step > 0; --step) {
    now += std::chrono::seconds(32 * Draw(0, 4));
    const uint32_t qp = Draw(1, 4);
    const auto peer = std::ranges::find(lru, qp, &Peer::qp);
    if (peer == lru.end()) {
      receiver.connections().Add(qp, now);
      lru.insert(lru.begin(), {qp, now, now});
    } else if (Draw(0, 2) != 2) {
      Completion completion = host.Arrive({1}, options.geometry);
      completion.qp = qp;
      Packet packet;
      RC_ASSERT(receiver.Receive(completion, now, packet));
      peer->heard = now;
      if (completion.work_request_id % 4 == 0 && now - peer->refreshed >= ageing.update_interval) {
        peer->refreshed = now;
        std::rotate(lru.begin(), peer, peer + 1);
      }
    } else {
      std::set<uint32_t> idle;
      for (const Peer& each : lru) {
        if (now - each.heard > ageing.timeout) idle.insert(each.qp);
      }
      std::erase_if(lru, [&](const Peer& each) { return idle.contains(each.qp); });
      const std::vector<uint32_t> reaped = receiver.connections().Reap(now);
      RC_ASSERT(std::set(reaped.begin(), reaped.end()) == idle);
    }
    RC_ASSERT(std::ranges::equal(receiver.connections().LruOrder(), lru, {}, {}, &Peer::qp));
  }
}

}  // namespace
}  // namespace ibverify::ipoib
