#include "verify/traffic/flow_graphs.h"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <deque>

#include "verify/forwarding/branch_graph.h"

namespace ibverify {

template <class Hash>
Hash AbslHashValue(Hash hash, const FlowSplit& split) {
  const std::string_view hops(reinterpret_cast<const char*>(split.hops.data()),
                              std::span(split.hops).size_bytes());
  return Hash::combine(std::move(hash), hops, split.links);
}

namespace {

Flow OnPlane(const Forwarding& plane, Flow flow) {
  return {plane.OnThisPlane(flow.from), plane.OnThisPlane(flow.to)};
}

// A bit for each FlowGraph::sl that a flow uses. None if it cannot leave its source on this plane.
unsigned SlsSent(const HostKinds& kinds, const Forwarding& plane, Flow flow) {
  if (flow.from == kNone || flow.to == kNone) return 0;
  const Lid lid = plane.topology().port(flow.to).lid;
  if (lid == kNoLid || plane.topology().port(flow.from).lid == kNoLid ||
      plane.graph().SwitchOf(flow.from) == kNone) {
    return 0;
  }
  if (!kinds.by_sl()) return 1U << kinds.any_sl().value_or(kSlCount);
  const SlMask sls = SlsOf(plane.fabric(), flow.from, lid);
  if (plane.BlameForSending(flow.from, sls)) return 0;
  return plane.fabric().path_sls && sls != 0 ? sls : 1U << kSlCount;
}

// For one thread.
class GraphBuilder {
 public:
  GraphBuilder(const HostKinds& kinds, std::vector<FlowSplit>& splits)
      : kinds_(kinds), splits_(splits) {
    for (const Forwarding& plane : kinds.planes()) branches_.emplace_back(plane);
  }

  std::vector<FlowGraph> GraphsTo(PortId destination) {
    senders_.clear();
    unsigned all_sls = 0;
    for (size_t index = 0; index < branches_.size(); ++index) {
      const Forwarding& plane = kinds_.planes()[index];
      for (const PortId source : kinds_.sources()) {
        const Flow flow = OnPlane(plane, {source, destination});
        const unsigned sls = SlsSent(kinds_, plane, flow);
        senders_.push_back({flow.from, sls});
        all_sls |= sls;
      }
    }
    std::vector<FlowGraph> graphs;
    ForEachBit(all_sls, [&](unsigned sl) { graphs.push_back(GraphTo(destination, sl)); });
    return graphs;
  }

 private:
  struct Sender {
    PortId port;
    unsigned sls;
  };
  struct Start {
    PortId source;
    NodeId at;
    uint32_t vertex;  // A state of the BranchGraph at first.
  };

  FlowGraph GraphTo(PortId destination, unsigned sl) {
    const size_t switches = kinds_.planes().front().graph().switch_count();
    FlowGraph graph{
        .sl = sl, .splits = &splits_, .split_of = std::vector<uint32_t>(switches, kNone)};
    starts_.clear();
    for (size_t plane = 0; plane < branches_.size(); ++plane) AddPlane(plane, destination, graph);
    for (const Start& start : starts_) {
      const uint32_t usual = graph.split_of[start.at] == kNone ? kNone : start.at;
      if (start.vertex != usual) graph.unusual_starts[start.source] = start.vertex;
    }
    return graph;
  }

  void AddPlane(size_t index, PortId destination, FlowGraph& graph) {
    const Forwarding& plane = kinds_.planes()[index];
    const PortId port = plane.OnThisPlane(destination);
    if (port == kNone || plane.topology().port(port).lid == kNoLid) return;
    BranchGraph& branches = branches_[index];
    branches.SetDestination(plane.DestinationAt(port, plane.topology().port(port).lid),
                            graph.sl == kSlCount ? std::nullopt : std::optional(graph.sl));
    const size_t known = starts_.size();
    const size_t sources = kinds_.sources().size();
    for (const Sender& sender : std::span(senders_).subspan(index * sources, sources)) {
      if ((sender.sls >> graph.sl & 1) == 0) continue;
      starts_.push_back(
          {sender.port, plane.graph().SwitchOf(sender.port), branches.Enter(sender.port)});
    }
    vertex_of_.assign(branches.size(), kNone);
    for (const BranchGraph::StateId id : branches.order()) {
      if (branches[id].fault == Fault::kNothing) vertex_of_[id] = AddVertex(branches, id, graph);
    }
    for (Start& start : std::span(starts_).subspan(known)) start.vertex = vertex_of_[start.vertex];
  }

  uint32_t AddVertex(const BranchGraph& branches, BranchGraph::StateId id, FlowGraph& graph) {
    const BranchGraph::State& state = branches[id];
    split_.ports = state.hop_count;
    split_.links = state.links;
    split_.hops.clear();
    for (const BranchGraph::Hop& hop : branches.HopsOf(id)) {
      if (hop.to != kNone) split_.hops.push_back({hop.exit, vertex_of_[hop.to]});
    }
    const auto [number, is_new] = numbers_.try_emplace(split_, splits_.size());
    if (is_new) splits_.push_back(split_);
    if (graph.split_of[state.at] == kNone) graph.split_of[state.at] = number->second;
    if (graph.split_of[state.at] == number->second) return state.at;
    graph.split_of.push_back(number->second);
    return graph.split_of.size() - 1;
  }

  const HostKinds& kinds_;
  std::vector<FlowSplit>& splits_;
  absl::flat_hash_map<FlowSplit, uint32_t> numbers_;  // Places in `splits_`.
  std::deque<BranchGraph> branches_;                  // By plane.
  std::vector<Sender> senders_;                       // By plane, and then by kind of source.
  std::vector<Start> starts_;
  std::vector<uint32_t> vertex_of_;  // By state.
  FlowSplit split_;
};

}  // namespace

FlowGraphs::FlowGraphs(const Fabric& fabric, std::span<const PortId> hosts)
    : kinds_(fabric, hosts), graphs_(kinds_.destinations().size()) {
  constexpr size_t kMostTasks = 16;
  splits_.resize(std::min(kMostTasks, graphs_.size()));
  tbb::parallel_for(size_t{0}, splits_.size(), [&](size_t task) {
    GraphBuilder builder(kinds_, splits_[task]);
    const auto first_of = [&](size_t each) { return each * graphs_.size() / splits_.size(); };
    for (size_t kind = first_of(task); kind < first_of(task + 1); ++kind) {
      graphs_[kind] = builder.GraphsTo(kinds_.destinations()[kind]);
    }
  });
}

bool FlowGraphs::Enter(Flow flow, double count, std::vector<Inflow>& inflows) const {
  const uint32_t kind = kinds_.AsDestination(flow.to);
  const Flow example{kinds_.sources()[kinds_.AsSource(flow.from)], kinds_.destinations()[kind]};
  const size_t known = inflows.size();
  for (const Forwarding& plane : kinds_.planes()) {
    const Flow here = OnPlane(plane, example);
    if (here.from == kNone || here.to == kNone) continue;
    if (EnterPlane(plane, here, graphs_[kind], count, inflows)) continue;
    inflows.resize(known);
    break;
  }
  return inflows.size() > known;
}

bool FlowGraphs::EnterPlane(const Forwarding& plane, Flow flow, std::span<const FlowGraph> graphs,
                            double count, std::vector<Inflow>& inflows) const {
  const unsigned sls = SlsSent(kinds_, plane, flow);
  for (const FlowGraph& graph : graphs) {
    if ((sls >> graph.sl & 1) == 0) continue;
    const auto unusual = graph.unusual_starts.find(flow.from);
    const uint32_t vertex =
        unusual == graph.unusual_starts.end() ? plane.graph().SwitchOf(flow.from) : unusual->second;
    if (vertex == kNone || graph.split_of[vertex] == kNone) return false;
    inflows.push_back({&graph, vertex, count / std::popcount(sls)});
  }
  return sls != 0;
}

}  // namespace ibverify
