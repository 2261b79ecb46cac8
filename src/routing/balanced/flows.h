// A flow is the traffic from all the hosts of one switch to one slot.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "src/routing/tree/host_order.h"
#include "src/routing/tree/ranking.h"
#include "src/routing/tree/up_down_paths.h"

namespace ibverify::routing {

// The switch-to-switch links of one route, named by the ports that it leaves by.
class Path {
 public:
  const PortId* begin() const { return links_.data(); }
  const PortId* end() const { return begin() + size_; }
  void clear() { size_ = 0; }
  void push_back(PortId link) { links_[size_++] = link; }
  void pop_back() { --size_; }
  void assign(const Path& other) {
    size_ = other.size_;
    for (uint32_t i = 0; i < size_; ++i) links_[i] = other.links_[i];
  }

 private:
  uint32_t size_ = 0;
  std::array<PortId, size_t{2} * kMaxHeight> links_;
};

// One bit for each row and slot.
class SlotBits {
 public:
  static constexpr uint32_t kWordBits = 64;

  SlotBits(size_t rows, size_t slots)
      : stride_((slots + kWordBits - 1) / kWordBits), words_(rows * stride_) {}

  bool Test(size_t row, uint32_t slot) const {
    return words_[row * stride_ + slot / kWordBits] >> slot % kWordBits & 1;
  }
  uint64_t& Word(size_t row, uint32_t slot) { return words_[row * stride_ + slot / kWordBits]; }

 private:
  size_t stride_;
  std::vector<uint64_t> words_;
};

// The flows among the hosts of an order.
class Flows {
 public:
  // Only slots whose host has more than `lid_offset` LIDs are destinations.
  Flows(const UpDownPaths& paths, const HostOrder& order, unsigned lid_offset);

  const UpDownPaths& paths() const { return paths_; }
  const HostOrder& order() const { return order_; }
  // The switch of a slot, or kNone if nothing is sent to it.
  NodeId destination(uint32_t slot) const { return destinations_[slot]; }
  bool Exists(NodeId from, uint32_t slot) const {
    const NodeId to = destinations_[slot];
    return to != kNone && to != from && paths_.reach(from)[to] != kOutOfReach;
  }
  PortId Link(NodeId at, PortNum port) const { return first_port_[at] + port; }

  // Follows a flow through entries that are each on an up/down path or kNoRoute.
  // Appends the links to `path`, and returns whether it arrives.
  bool Follow(const SlotRoutes& routes, NodeId at, uint32_t slot, Path& path) const {
    for (const NodeId to = destinations_[slot]; at != to;) {
      const PortNum port = routes[at][slot];
      if (port == kNoRoute) return false;
      path.push_back(Link(at, port));
      at = tree_.Far(Link(at, port));
    }
    return true;
  }

  struct Survey {
    SlotBits broken;               // By switch: flows that meet a gap.
    SlotRoutes used;               // The entries that unbroken flows use.
    std::vector<uint32_t> routes;  // By link: the host pairs of unbroken flows.
    size_t broken_count = 0;
  };
  // O(flows).
  Survey Take(const SlotRoutes& routes) const;

 private:
  size_t SurveyStrip(const SlotRoutes& routes, uint32_t first, Survey& survey,
                     std::vector<uint32_t>& carried) const;

  const UpDownPaths& paths_;
  const Tree& tree_;
  const HostOrder& order_;
  std::vector<NodeId> destinations_;
  std::vector<PortId> first_port_;
};

// What no routing can beat: the hosts of a leaf or a pod share its uplinks.
struct LoadBounds {
  explicit LoadBounds(const Tree& tree);

  std::vector<uint32_t> fair_routes;  // By link.
  uint32_t congestion = 1;
};

}  // namespace ibverify::routing
