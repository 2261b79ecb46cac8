// Every way that a packet for one LID can take, on one SL, under static or adaptive routing.
//
// What a packet may do next depends on its switch and, rarely, on the port that it came in by. A
// State stands for all arrivals at a switch that have the same future, so the graph has about one
// for each switch, however many branches cross it.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "verify/forwarding/forwarding.h"

namespace ibverify {

class BranchGraph {
 public:
  using StateId = uint32_t;

  // One port by which packets may leave.
  struct Hop {
    PortId exit;  // kNone if the entry is empty, or names a port that does not exist.
    StateId to;   // kNone where the branch ends, well or badly.
    Blame blame;  // What goes wrong at this very hop.
  };

  struct State {
    NodeId at;
    PortNum input;                  // One of the ports of arrival that it stands for.
    Fault fault = Fault::kNothing;  // The worst of any branch from here.
    bool finished = false;
    bool by_arrival = false;  // It stands for `input` alone.
    uint32_t first_hop = 0;
    uint32_t hop_count = 0;
    // The hop towards `fault`, or else the first of a longest branch, as an index into HopsOf().
    uint32_t worst_hop = 0;
    uint32_t links = 0;  // Between switches on the longest branch, if all arrive.
    Blame blame;         // Filled in by BlameOf().
    PortNumSet onward;   // Its ports that lead to switches.
  };

  // O(switches + ports). The forwarding must outlive the graph.
  explicit BranchGraph(const Forwarding& forwarding);

  // Forgets the last destination, in O(1). The new one has a LID. Without an SL, packets may use
  // every group that is on for any SL, and take the VLs of SL 0.
  void SetDestination(const Destination& destination, std::optional<unsigned> sl = std::nullopt);

  // Follows every branch from a source, as far as they are not yet known: O(ports) in all for one
  // destination. `source` is an end port that has a switch (SwitchGraph::SwitchOf), or port 0.
  // What its own SL2VL table drops is left to Forwarding::BlameForSending.
  StateId Enter(PortId source);

  const State& operator[](StateId id) const { return states_[id]; }
  size_t size() const { return states_.size(); }
  std::span<const Hop> HopsOf(StateId id) const {
    return std::span(hops_).subspan(states_[id].first_hop, states_[id].hop_count);
  }
  const Hop& WorstHop(StateId id) const { return HopsOf(id)[states_[id].worst_hop]; }
  // All states so far. One without a fault comes after all that it forwards to.
  std::span<const StateId> order() const { return order_; }

  // What ends the branch that WorstHop() leads along; no blame if every branch arrives.
  Blame BlameOf(StateId id);
  // The ports of the loop that this branch ends in. The state's fault is kLoop.
  std::vector<PortId> LoopOf(StateId id) const;

  // The switches so far to which some packet came by a port that its entry allows it to leave by.
  // Only there does it matter which of an entry's ports is the static one.
  std::span<const NodeId> switches_with_turns_back() const { return turns_back_; }

 private:
  // What one switch does for the present destination.
  struct Switch {
    uint32_t round = 0;
    StateId usual = kNone;
    PortNumSet special_inputs;  // The ports of arrival that need a state of their own.
    NextHops next;
  };
  struct Arrival {
    uint32_t round = 0;
    StateId state = kNone;
  };

  Switch& Load(NodeId at);
  StateId StateAt(NodeId at, PortNum input);
  StateId AddState(NodeId at, PortNum input, bool by_arrival);
  void Explore(StateId start);
  void Finish(StateId id);

  const Forwarding& forwarding_;
  const Topology& topology_;
  std::vector<PortNum> far_port_;  // By switch port: the number of the port at its far end.
  std::vector<Switch> switches_;
  std::vector<Arrival> arrivals_;  // By switch port, for the special inputs.

  Destination destination_;
  unsigned sl_ = 0;
  SlMask group_sls_ = kAllSls;
  uint32_t round_ = 0;
  std::vector<State> states_;
  std::vector<Hop> hops_;
  std::vector<StateId> order_;
  std::vector<NodeId> turns_back_;
  std::vector<std::pair<StateId, uint32_t>> stack_;  // With the next hop to follow.
};

}  // namespace ibverify
