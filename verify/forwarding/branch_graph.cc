#include "verify/forwarding/branch_graph.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

namespace ibverify {

BranchGraph::BranchGraph(const Forwarding& forwarding)
    : forwarding_(forwarding),
      topology_(forwarding.topology()),
      far_port_(topology_.switch_port_count()),
      switches_(topology_.switch_count()),
      arrivals_(topology_.switch_port_count()) {
  for (const SwitchGraph::Link& link : forwarding.graph().links()) {
    far_port_[link.exit] = topology_.port(topology_.port(link.exit).peer).number;
  }
}

void BranchGraph::SetDestination(const Destination& destination, std::optional<unsigned> sl) {
  destination_ = destination;
  sl_ = sl.value_or(0);
  group_sls_ = sl ? 1U << *sl : kAllSls;
  ++round_;
  states_.clear();
  hops_.clear();
  order_.clear();
  turns_back_.clear();
}

BranchGraph::Switch& BranchGraph::Load(NodeId at) {
  Switch& here = switches_[at];
  here = {.round = round_, .next = forwarding_.HopsAt(at, destination_.lid, group_sls_)};
  here.special_inputs = here.next.fixed | here.next.adaptive;
  if (forwarding_.DependsOnArrival(at, sl_)) here.special_inputs.words.fill(UINT64_MAX);
  // The tables for packets from the switch itself are no part of DependsOnArrival.
  if (forwarding_.fabric().path_sls) here.special_inputs.Add(0);
  return here;
}

inline BranchGraph::StateId BranchGraph::StateAt(NodeId at, PortNum input) {
  Switch& here = switches_[at].round == round_ ? switches_[at] : Load(at);
  if (!here.special_inputs.Has(input)) [[likely]] {
    if (here.usual == kNone) here.usual = AddState(at, input, /*by_arrival=*/false);
    return here.usual;
  }
  Arrival& arrival = arrivals_[topology_.PortOf(at, input)];
  if (arrival.round != round_) arrival = {round_, AddState(at, input, /*by_arrival=*/true)};
  return arrival.state;
}

BranchGraph::StateId BranchGraph::AddState(NodeId at, PortNum input, bool by_arrival) {
  const NextHops& next = switches_[at].next;
  const Node& node = topology_.node(at);
  const NodeId* const next_switch = forwarding_.graph().next_switch().data();
  // Traffic to switches is not held to the VL rules, as SMPs have VL15 to themselves.
  const bool may_drop = by_arrival && (forwarding_.dropped_sls() >> sl_ & 1) != 0 &&
                        destination_.kind != Destination::Kind::kSwitch;
  if (!next.adaptive.empty() && (next.fixed | next.adaptive).Has(input)) turns_back_.push_back(at);

  State state{.at = at,
              .input = input,
              .by_arrival = by_arrival,
              .first_hop = static_cast<uint32_t>(hops_.size())};
  next.From(input).ForEach([&](PortNum number) {
    Hop hop{.exit = number <= node.port_count ? node.first_port + number : kNone, .to = kNone};
    if (hop.exit == kNone || next_switch[hop.exit] == kNone) {
      hop.blame = forwarding_.BlameForLastHop(at, number, destination_.port);
    } else if (number == input) {
      // The switch before may then choose another port, but the packet has been there twice.
      hop.blame = {Fault::kLoop, std::min(hop.exit, topology_.port(hop.exit).peer)};
    } else {
      state.onward.Add(number);
    }
    if (may_drop && !hop.blame &&
        VlMapAt(forwarding_.fabric(), input, hop.exit).Vl(sl_) == kManagementVl) {
      hop.blame = {Fault::kManagementVl, hop.exit};
    }
    hops_.push_back(hop);
  });
  state.hop_count = hops_.size() - state.first_hop;
  states_.push_back(state);
  return states_.size() - 1;
}

BranchGraph::StateId BranchGraph::Enter(PortId source) {
  const Port& port = topology_.port(source);
  const Port& entry = source < topology_.switch_port_count() ? port : topology_.port(port.peer);
  const StateId id = StateAt(entry.node, entry.number);
  if (!states_[id].finished) Explore(id);
  return id;
}

// Depth first, without recursion: a ring may have thousands of switches.
void BranchGraph::Explore(StateId start) {
  const NodeId* const next_switch = forwarding_.graph().next_switch().data();
  for (stack_.assign(1, {start, states_[start].first_hop}); !stack_.empty();) {
    const StateId id = stack_.back().first;
    const uint32_t end = states_[id].first_hop + states_[id].hop_count;
    const size_t known = states_.size();
    uint32_t index = stack_.back().second;
    for (; index < end && states_.size() == known; ++index) {
      const PortId exit = hops_[index].exit;
      if (exit == kNone || next_switch[exit] == kNone) continue;
      if (hops_[index].blame.fault() == Fault::kLoop) continue;
      const StateId to = StateAt(next_switch[exit], far_port_[exit]);
      hops_[index].to = to;
    }
    if (states_.size() == known) {
      Finish(id);
      stack_.pop_back();
    } else {
      stack_.back().second = index;
      stack_.emplace_back(known, states_[known].first_hop);
    }
  }
}

void BranchGraph::Finish(StateId id) {
  State& state = states_[id];
  const std::span<const Hop> hops = HopsOf(id);
  for (uint32_t index = 0; index < hops.size(); ++index) {
    const Hop& hop = hops[index];
    Fault fault = hop.blame.fault();
    uint32_t links = 0;
    if (hop.to != kNone) {
      // A state that is not finished is one that this branch has come through.
      const State& next = states_[hop.to];
      const Fault later = next.finished ? next.fault : Fault::kLoop;
      if (IsWorse(later, fault)) fault = later;
      links = next.links + 1;
    }
    if (fault == Fault::kNothing ? state.fault == fault && links > state.links
                                 : IsWorse(fault, state.fault)) {
      state.fault = fault;
      state.links = links;
      state.worst_hop = index;
    }
  }
  state.finished = true;
  order_.push_back(id);
}

std::vector<PortId> BranchGraph::LoopOf(StateId id) const {
  std::vector<PortId> exits;
  absl::flat_hash_map<StateId, size_t> position;
  for (; position.try_emplace(id, exits.size()).second; id = WorstHop(id).to) {
    const Hop& hop = WorstHop(id);
    if (hop.to == kNone) return {topology_.port(hop.exit).peer, hop.exit};
    exits.push_back(hop.exit);
  }
  exits.erase(exits.begin(), exits.begin() + position[id]);
  return exits;
}

Blame BranchGraph::BlameOf(StateId id) {
  const Fault fault = states_[id].fault;
  if (fault == Fault::kNothing || states_[id].blame) return states_[id].blame;
  // A walk with more steps than there are states is going round.
  StateId last = id;
  for (size_t steps = 0; !states_[last].blame; ++steps, last = WorstHop(last).to) {
    if (WorstHop(last).blame.fault() == fault) {
      states_[last].blame = WorstHop(last).blame;
      break;
    }
    if (steps > states_.size()) {
      states_[last].blame = {Fault::kLoop, std::ranges::min(LoopOf(last))};
      break;
    }
  }
  const Blame blame = states_[last].blame;
  for (; !states_[id].blame; id = WorstHop(id).to) states_[id].blame = blame;
  return blame;
}

}  // namespace ibverify
