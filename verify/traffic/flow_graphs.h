// The branches of all flows among some hosts, followed once and kept in little memory.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <span>
#include <vector>

#include "verify/traffic/host_kinds.h"
#include "verify/traffic/patterns.h"

namespace ibverify {

// What a switch does with the flows for one destination.
struct FlowSplit {
  struct Hop {
    PortId link;
    uint32_t to;  // A vertex of the same FlowGraph.
    bool operator==(const Hop&) const = default;
  };

  std::vector<Hop> hops;  // Those to other switches.
  uint32_t ports = 0;     // Among which it divides them: those, and any to the destination.
  uint32_t links = 0;     // On the longest branch from here, so more than at any hop's end.

  bool operator==(const FlowSplit&) const = default;
};

// The branches to one destination on one SL, from the sources whose branches all arrive. Vertex n
// is switch n. Further vertices are for arrivals that their switch treats otherwise.
struct FlowGraph {
  const FlowSplit& operator[](uint32_t vertex) const { return (*splits)[split_of[vertex]]; }

  unsigned sl = 0;                                 // kSlCount for packets whose SL is not known.
  const std::vector<FlowSplit>* splits = nullptr;  // Shared, as most recur from graph to graph.
  std::vector<uint32_t> split_of;                  // By vertex; kNone where no such branch passes.
  // By source port: the first vertex, or kNone, where the source's switch does not tell it.
  absl::flat_hash_map<PortId, uint32_t> unusual_starts;
};

// An amount of traffic that enters a graph.
struct Inflow {
  const FlowGraph* graph;
  uint32_t vertex;
  double flows;
};

class FlowGraphs {
 public:
  // Takes O(ports) time for each kind of destination, in parallel, and 4 bytes a switch. The fabric
  // must outlive this.
  FlowGraphs(const Fabric& fabric, std::span<const PortId> hosts);
  FlowGraphs(const FlowGraphs&) = delete;

  const HostKinds& kinds() const { return kinds_; }

  // Appends where `count` such flows enter: whole on each XDR plane, and divided evenly among their
  // SLs. If any branch does not arrive, appends nothing and returns false.
  bool Enter(Flow flow, double count, std::vector<Inflow>& inflows) const;

 private:
  bool EnterPlane(const Forwarding& plane, Flow flow, std::span<const FlowGraph> graphs,
                  double count, std::vector<Inflow>& inflows) const;

  HostKinds kinds_;
  std::vector<std::vector<FlowSplit>> splits_;  // By the task that built the graphs.
  std::vector<std::vector<FlowGraph>> graphs_;  // By kind of destination, one for each SL in use.
};

}  // namespace ibverify
