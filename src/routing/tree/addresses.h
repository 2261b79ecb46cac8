// Where each LID of a fabric leaves the switches.
#pragma once

#include <span>
#include <vector>

#include "src/routing/tree/switch_graph.h"

namespace ibverify::routing {

struct Address {
  NodeId at = kNone;        // kNone for a LID that no switch delivers.
  PortNum port = kNoRoute;  // By which `at` delivers it.
  bool host = false;        // Otherwise it is a switch's, or an aggregation node's.
};

class Addresses {
 public:
  // O(LIDs).
  explicit Addresses(const SwitchGraph& graph);

  size_t size() const { return by_lid_.size(); }
  const Address& operator[](size_t lid) const { return by_lid_[lid]; }
  // The LIDs that a switch delivers, its own among them, in rising order.
  std::span<const uint16_t> LidsAt(NodeId at) const {
    return std::span(lids_).subspan(first_[at], first_[at + 1] - first_[at]);
  }

 private:
  std::vector<Address> by_lid_;
  std::vector<uint16_t> lids_;
  std::vector<uint32_t> first_;
};

}  // namespace ibverify::routing
