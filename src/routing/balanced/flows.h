// A flow is the traffic from all the hosts of one switch to one slot.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "src/routing/balanced/load_bounds.h"
#include "src/routing/tree/host_order.h"
#include "src/routing/tree/ranking.h"
#include "src/routing/tree/strips.h"
#include "src/routing/tree/up_down_paths.h"

namespace ibverify::routing {

// The switch-to-switch links of one route.
template <class Link>
class BasicPath {
 public:
  const Link* begin() const { return links_.data(); }
  const Link* end() const { return begin() + size_; }
  void clear() { size_ = 0; }
  void push_back(Link link) { links_[size_++] = link; }
  size_t size() const { return size_; }
  void resize(size_t shorter) { size_ = shorter; }
  void assign(const BasicPath& other) {
    size_ = other.size_;
    for (uint32_t i = 0; i < size_; ++i) links_[i] = other.links_[i];
  }

 private:
  size_t size_ = 0;
  std::array<Link, size_t{2} * kMaxHeight> links_;
};
// Its links are named by the ports that it leaves by.
using Path = BasicPath<PortId>;

// The flows among the hosts of an order.
class Flows {
 public:
  static constexpr uint32_t kStrip = 64;
  static constexpr size_t kMany = 2'000'000;

  // Only slots whose host has more than `lid_offset` LIDs are destinations.
  Flows(const UpDownPaths& paths, const HostOrder& order, const LoadBounds& bounds,
        unsigned lid_offset, size_t many_above = kMany);

  const Tree& tree() const { return tree_; }
  const UpDownPaths& paths() const { return paths_; }
  const HostOrder& order() const { return order_; }
  const LoadBounds& bounds() const { return bounds_; }
  unsigned lid_offset() const { return lid_offset_; }
  uint32_t slots() const { return destinations_.size(); }
  // The slots, 64 at a time: a strip of a row is one cache line, and one word of bits.
  std::span<const Strip> strips() const { return strips_; }
  // The runs of the switches that have hosts.
  std::span<const Run> sources() const { return sources_; }
  size_t count() const { return sources_.size() * slots(); }
  // Whether there are so many flows that a step of congestion is not worth another sweep of all.
  bool many() const { return many_; }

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

 private:
  const UpDownPaths& paths_;
  const Tree& tree_;
  const HostOrder& order_;
  const LoadBounds& bounds_;
  unsigned lid_offset_;
  bool many_;
  std::vector<Run> sources_;
  std::vector<Strip> strips_;
  std::vector<NodeId> destinations_;
  std::vector<PortId> first_port_;
};

}  // namespace ibverify::routing
