#include "property_tests/checkers/any_fabric.h"

#include <fmt/ranges.h>
#include <rapidcheck.h>

#include <deque>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/random.h"
#include "src/fabric/topology_builder.h"

namespace ibverify {
namespace {

PortState StateOf(unsigned pick) { return pick % 16 == 15 ? PortState::kInit : PortState::kActive; }

class Cabling {
 public:
  explicit Cabling(const FabricRecipe& recipe) : ports_used_(recipe.switches % 8 + 1) {
    // Port numbers past 64 cross a word of the checker's bit sets.
    ports_used_[0] = recipe.seed % 2 * 60;
    // A ring, as cycles need one; cables on top of it add choices.
    for (unsigned at = 0; at < ports_used_.size(); ++at)
      Join(SwitchPort(at), SwitchPort(at + 1), 0);
    for (const auto& [a, b, state] : recipe.cables) Join(SwitchPort(a), SwitchPort(b), state);
    for (const unsigned at : {0, 2}) AddEndNode(at, 0, 0);
    for (const auto& [at, kind, state] : recipe.end_nodes) AddEndNode(at, kind, state);
  }

  TopologyBuilder builder;

 private:
  PortFacts SwitchPort(unsigned pick) {
    const unsigned at = pick % ports_used_.size();
    return {.node = {Guid{0x1000 + at}, NodeType::kSwitch}, .number = ++ports_used_[at]};
  }
  PortFacts EndPort(NodeType type = NodeType::kCa, std::string_view description = "") {
    next_guid_ += 4;
    return {
        .node = {Guid{next_guid_}, type, description}, .number = 1, .guid = Guid{next_guid_ + 1}};
  }
  void Join(PortFacts a, const PortFacts& b, unsigned state) {
    a.state = StateOf(state);
    builder.AddCable(a, b);
  }

  void AddEndNode(unsigned at, unsigned kind, unsigned state) {
    switch (kind % 16) {
      case 9:
        return Join(EndPort(NodeType::kRouter), SwitchPort(at), state);
      case 10:
      case 11:
      case 12:
      case 13:
        return Join(EndPort(NodeType::kCa, "Aggregation Node"), SwitchPort(at), state);
      case 14:
        return Join(EndPort(), EndPort(), state);
      default:
        PortFacts port = EndPort();
        Join(port, SwitchPort(at), state);
        if (kind % 16 != 15) return;
        port.number = 2;
        port.guid = Guid{Raw(port.guid) + 1};
        Join(port, SwitchPort(state), 0);
    }
  }

  std::vector<PortNum> ports_used_;
  uint64_t next_guid_ = 0x2000;
};

// Shortest routes over all cables, working or not, with ties broken at random.
void RouteTo(Lid lid, const Topology& topology, Random& random, UnicastTables& tables) {
  const Port& owner = topology.port(topology.PortAt(lid));
  const Port& last = owner.cabled() ? topology.port(owner.peer) : owner;
  if (!topology.IsSwitch(last.node)) return;
  tables.Set(last.node, lid, last.number);
  for (std::deque<NodeId> pending{last.node}; !pending.empty(); pending.pop_front()) {
    const std::span<const Port> ports = topology.PortsOf(pending.front());
    for (const Port& port : random.Shuffled(std::vector(ports.begin(), ports.end()))) {
      if (!port.cabled()) continue;
      const Port& far = topology.port(port.peer);
      if (!topology.IsSwitch(far.node) || tables.Get(far.node, lid) != kNoRoute) continue;
      tables.Set(far.node, lid, far.number);
      pending.push_back(far.node);
    }
  }
}

UnicastTables CorruptTables(const FabricRecipe& recipe, const Topology& topology, Random& random) {
  UnicastTables tables(topology.switch_count(), topology.top_lid());
  std::vector<Lid> lids;
  for (Lid lid{1}; lid <= topology.top_lid(); lid = lid + 1) {
    if (topology.PortAt(lid) != kNone) RouteTo(lids.emplace_back(lid), topology, random, tables);
  }
  for (const auto& [pick, lid, port] : recipe.corruptions) {
    const NodeId at = pick % topology.switch_count();
    std::vector<PortNum> choices{kNoRoute, 0, kMaxPortNum, 1};
    for (const Port& cabled : topology.PortsOf(at)) {
      if (!cabled.cabled()) continue;
      // Mostly other switches, as those make detours and loops.
      choices.insert(choices.end(), topology.IsSwitch(topology.port(cabled.peer).node) ? 4 : 1,
                     cabled.number);
    }
    tables.Set(at, lids[lid % lids.size()], choices[port % choices.size()]);
  }
  return tables;
}

// A switch's group n holds its ports on shortest paths to switch n, over all cables.
void AddShortestPathGroup(const Topology& topology, NodeId home,
                          std::vector<AdaptiveGroups>& groups) {
  std::vector<unsigned> distance(topology.switch_count(), kNone);
  std::vector<PortNumSet> nearer(topology.switch_count());
  distance[home] = 0;
  for (std::deque<NodeId> pending{home}; !pending.empty(); pending.pop_front()) {
    for (const Port& port : topology.PortsOf(pending.front())) {
      if (!port.cabled() || !topology.IsSwitch(topology.port(port.peer).node)) continue;
      const Port& far = topology.port(port.peer);
      if (distance[far.node] == kNone) pending.push_back(far.node);
      distance[far.node] = std::min(distance[far.node], distance[port.node] + 1);
      if (distance[far.node] > distance[port.node]) nearer[far.node].Add(far.number);
    }
  }
  for (NodeId at = 0; at < topology.switch_count(); ++at) groups[at].Define(home, nearer[at]);
}

void AddGroups(const FabricRecipe& recipe, Random& random, Fabric& fabric) {
  const Topology& topology = fabric.topology;
  const NodeId switches = topology.switch_count();
  fabric.groups.resize(switches);
  for (NodeId home = 0; home < switches; ++home)
    AddShortestPathGroup(topology, home, fabric.groups);
  for (AdaptiveGroups& groups : fabric.groups) {
    for (Lid lid{0}; lid <= topology.top_lid(); lid = lid + 1) {
      const PortId owner = topology.PortAt(lid);
      const NodeId home = owner == kNone                         ? kNone
                          : owner < topology.switch_port_count() ? topology.port(owner).node
                                                                 : topology.Neighbour(owner);
      groups.by_lid.push_back(home < switches && random.Below(40) != 0 ? home : kNoGroup);
    }
  }
  for (const auto& [pick, group, port] : recipe.strays) {
    const NodeId at = pick % switches;
    const unsigned ports = topology.node(at).port_count;
    PortNumSet wider = fabric.groups[at].Ports(group % switches);
    // Counted from the top, where the cabled ports are; the first does not exist.
    wider.Add(ports + 1 - port % std::min(ports + 1, 12U));
    fabric.groups[at].Define(group % switches, wider);
  }
  if (recipe.adaptive % 3 != 2) return;
  fabric.modes.resize(switches);
  for (ForwardingMode& mode : fabric.modes) mode.adaptive_sls = random.Below(8);
}

// Every pair has an SL, and so have some of the other routes.
PathSls RandomSls(const Topology& topology, bool drops, Random& random) {
  PathSls sls(topology);
  const unsigned spread = 1 + random.Below(3);
  const auto is_host = [&](PortId port) { return std::ranges::count(topology.hosts(), port) != 0; };
  for (PortId source = 0; source < topology.ports().size(); ++source) {
    for (Lid lid{1}; topology.IsAddressable(source) && lid <= topology.top_lid(); lid = lid + 1) {
      if (random.Below(3) == 0 && !(is_host(source) && is_host(topology.PortAt(lid)))) continue;
      sls.Add(source, lid, 1U << random.Below(spread));
      if (random.Below(10) == 0) sls.Add(source, lid, 1U << random.Below(3));
      if (drops && random.Below(50) == 0) sls.Add(source, lid, 1U << (kSlCount - 1));
    }
  }
  return sls;
}

Sl2VlTables RandomSl2Vl(const Topology& topology, bool drops, Random& random) {
  Sl2VlTables tables(topology);
  for (PortId output = 0; output < topology.ports().size(); ++output) {
    if (!topology.port(output).cabled()) continue;
    for (const Port& input : topology.PortsOf(topology.port(output).node)) {
      VlMap map;
      if (random.Below(4) == 0) map.Set(random.Below(3), random.Below(3));
      if (drops && random.Below(20) == 0) map.Set(random.Below(3), kManagementVl);
      tables.Set(input.number, output, map);
    }
  }
  return tables;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const FabricRecipe& recipe) {
  return out << fmt::format(
             "switches {}, cables {}, end nodes {}, corruptions {}, lmc {}, lanes {}, seed {}, "
             "adaptive {}, strays {}",
             recipe.switches, recipe.cables, recipe.end_nodes, recipe.corruptions, recipe.lmc,
             recipe.lanes, recipe.seed, recipe.adaptive, recipe.strays);
}

rc::Gen<FabricRecipe> AnyFabricRecipe() {
  const auto pick = rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0U, 960U));
  const auto up_to = [&](int most) {
    return rc::gen::resize(most, rc::gen::container<std::vector<FabricRecipe::Triple>>(
                                     rc::gen::tuple(pick, pick, pick)));
  };
  using rc::gen::set;
  return rc::gen::build<FabricRecipe>(
      set(&FabricRecipe::switches, pick), set(&FabricRecipe::cables, up_to(4)),
      set(&FabricRecipe::end_nodes, up_to(16)), set(&FabricRecipe::corruptions, up_to(30)),
      set(&FabricRecipe::lmc, pick), set(&FabricRecipe::lanes, pick),
      set(&FabricRecipe::seed, pick), set(&FabricRecipe::adaptive, pick),
      set(&FabricRecipe::strays, up_to(6)));
}

Fabric Cook(const FabricRecipe& recipe) {
  Random random(recipe.seed);
  Fabric fabric{.topology = AssignLids(Cabling(recipe).builder.Build(), recipe.lmc % 3)};
  fabric.unicast = CorruptTables(recipe, fabric.topology, random);
  const bool drops = recipe.drops_on_vl15();
  if ((recipe.lanes & 1) != 0) fabric.path_sls = RandomSls(fabric.topology, drops, random);
  if ((recipe.lanes & 2) != 0) fabric.sl2vl = RandomSl2Vl(fabric.topology, drops, random);
  if (recipe.adaptive % 3 != 0) AddGroups(recipe, random, fabric);
  return fabric;
}

}  // namespace ibverify
