// Divides a flow among its branches: evenly among the ports that each switch may use.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "verify/forwarding/branch_graph.h"
#include "verify/traffic/patterns.h"

namespace ibverify {

// The part of one flow that each link carries, in fixed point, so that sums are exact.
struct Spread {
  static constexpr uint32_t kWhole = 1U << 30;
  struct Share {
    PortId link;
    uint32_t amount;
  };

  std::vector<Share> shares;
  bool lost = false;  // Some branch does not arrive. Such a flow loads no link.
};

// Numbers the hosts so that flows between the same two numbers have the same Spread.
class HostKinds {
 public:
  // O(switches x hosts), plus O(ports) for each class of adaptive LIDs.
  HostKinds(const Fabric& fabric, std::span<const PortId> hosts);

  uint32_t AsSource(PortId host) const { return as_source_[host]; }
  uint32_t AsDestination(PortId host) const { return as_destination_[host]; }

  const std::vector<Forwarding>& planes() const { return planes_; }
  // Whether a pair's SLs can change its branches.
  bool by_sl() const { return by_sl_; }
  // Where they cannot: an SL that stands for all, or none without path SLs.
  std::optional<unsigned> any_sl() const { return any_sl_; }

 private:
  void Refine(const Forwarding& plane, std::span<const PortId> hosts);

  std::vector<Forwarding> planes_;
  bool by_sl_ = false;
  std::optional<unsigned> any_sl_;
  std::vector<uint32_t> as_source_;  // By port.
  std::vector<uint32_t> as_destination_;
};

// For one thread.
class FlowSpreader {
 public:
  explicit FlowSpreader(const HostKinds& kinds);

  // O(links that the flow uses), and quicker after a flow of the same kinds or to the same
  // destination. An adapter with XDR planes sends a whole flow on each.
  std::shared_ptr<const Spread> Of(Flow flow);

 private:
  struct Plane {
    explicit Plane(const Forwarding& forwarding) : forwarding(forwarding), graph(forwarding) {}
    const Forwarding& forwarding;
    BranchGraph graph;
    std::pair<PortId, std::optional<unsigned>> aimed_at{kNone, std::nullopt};
  };

  bool AddPlane(Plane& plane, Flow flow, Spread& spread);
  void Divide(const BranchGraph& graph, BranchGraph::StateId start, uint32_t amount,
              Spread& spread);

  const HostKinds& kinds_;
  std::deque<Plane> planes_;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, std::shared_ptr<const Spread>> known_;
  size_t known_shares_ = 0;
  std::vector<uint32_t> amounts_;                            // By state.
  std::vector<std::vector<BranchGraph::StateId>> by_links_;  // By the links still to go.
};

}  // namespace ibverify
