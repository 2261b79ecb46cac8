#include "src/fabric/generate/tree_recipe.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/failures.h"
#include "src/fabric/generate/random.h"
#include "src/fabric/generate/wiring.h"

namespace ibverify {
namespace {

using Cable = std::pair<NodeId, NodeId>;

// The parts of a regular tree that are left, in terms of its NodeIds.
struct Parts {
  std::vector<NodeId> switches;
  std::vector<Cable> cables;
  std::vector<NodeId> host_ports;  // The switch of each.

  bool Sound() const {
    std::set<NodeId> reached{switches.front()};
    for (size_t known = 0; known != reached.size();) {
      known = reached.size();
      for (const auto& [a, b] : cables) {
        if (reached.contains(a) || reached.contains(b)) reached.insert({a, b});
      }
    }
    return reached.size() == switches.size() &&
           std::set(host_ports.begin(), host_ports.end()).size() >= 2;
  }
};

Parts Damaged(Parts parts, const TreeRecipe& recipe, Random& random) {
  const auto repeat = [&](unsigned count, const auto& damage) {
    for (unsigned i = 0; i < count; ++i) {
      Parts left = parts;
      damage(left);
      if (left.Sound()) parts = std::move(left);
    }
  };
  const auto any = [&](auto& items) { return items.begin() + random.Below(items.size()); };
  repeat(recipe.absent_hosts, [&](Parts& left) { left.host_ports.erase(any(left.host_ports)); });
  repeat(recipe.emptied_leaves,
         [&](Parts& left) { std::erase(left.host_ports, NodeId{*any(left.host_ports)}); });
  repeat(recipe.failed_switches, [&](Parts& left) {
    const NodeId dead = *any(left.switches);
    std::erase(left.switches, dead);
    std::erase(left.host_ports, dead);
    std::erase_if(left.cables, [&](Cable c) { return c.first == dead || c.second == dead; });
  });
  repeat(recipe.failed_cables, [&](Parts& left) { left.cables.erase(any(left.cables)); });
  return parts;
}

// A switch that had no host gets one, while the leaves keep at least four in five.
void AddHostsAbove(const Topology& regular, unsigned count, Random& random, Parts& parts) {
  std::vector<NodeId> upper = parts.switches;
  for (const PortId host : regular.hosts()) std::erase(upper, regular.Neighbour(host));
  for (size_t left = std::min<size_t>(count, parts.host_ports.size() / 4); left > 0; --left) {
    parts.host_ports.push_back(upper[random.Below(upper.size())]);
  }
}

}  // namespace

Topology Build(const TreeRecipe& recipe) {
  const Topology regular = Pgft(recipe.shape);
  Random random(recipe.seed);
  Parts parts{.switches = std::vector<NodeId>(regular.switch_count())};
  std::iota(parts.switches.begin(), parts.switches.end(), 0);
  for (const PortId end : SwitchCables(regular)) {
    parts.cables.emplace_back(regular.port(end).node, regular.Neighbour(end));
  }
  for (const PortId host : regular.hosts()) parts.host_ports.push_back(regular.Neighbour(host));
  parts = Damaged(std::move(parts), recipe, random);
  AddHostsAbove(regular, recipe.hosts_above_leaves, random, parts);

  const auto mixed = [&](auto items) { return recipe.scrambled ? random.Shuffled(items) : items; };
  Wiring wiring;
  std::vector<Wiring::Handle> handles(regular.switch_count());
  for (const NodeId at : mixed(parts.switches)) {
    handles[at] = wiring.AddSwitch(regular.node(at).description);
  }
  std::vector<std::pair<Wiring::Handle, Wiring::Handle>> cables;
  for (const NodeId at : mixed(parts.host_ports)) {
    const bool second_port =
        cables.size() % 2 == 1 && cables.size() / 2 < recipe.dual_port_adapters;
    const Wiring::Handle host = second_port ? cables.back().second : wiring.AddHost();
    cables.emplace_back(handles[at], host);
  }
  for (const auto& [a, b] : parts.cables) cables.emplace_back(handles[a], handles[b]);
  for (const auto& [a, b] : mixed(cables)) wiring.Connect(a, b);
  for (const NodeId at : recipe.aggregation_nodes ? parts.switches : std::vector<NodeId>()) {
    wiring.Connect(handles[at], wiring.AddCa("Aggregation Node"));
  }
  return AssignLids(wiring.Build(), recipe.lmc);
}

}  // namespace ibverify
