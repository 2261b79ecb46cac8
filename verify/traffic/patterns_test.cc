// The patterns against a brute-force walk of every branch of every flow.
#include "verify/traffic/patterns.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/random.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/topology_builder.h"

namespace ibverify {
namespace {

using Shares = std::map<PortId, double>;  // Flows, by link.

// Without path SLs, a flow may use every group, and takes the VLs of SL 0.
class Walk {
 public:
  Walk(const Fabric& fabric, Flow flow) : fabric_(fabric), topology_(fabric.topology), flow_(flow) {
    const Lid lid = topology_.port(flow.to).lid;
    const SlMask sls = fabric.path_sls ? fabric.path_sls->Get(flow.from, lid) : 0;
    arrives = lid != kNoLid && topology_.port(flow.from).lid != kNoLid;
    if (arrives && sls == 0) Leave(0, flow.from, std::nullopt, 1);
    for (unsigned sl = 0; arrives && sl < kSlCount; ++sl) {
      if (sls >> sl & 1) Leave(0, flow.from, sl, 1.0 / std::popcount(sls));
    }
  }

  bool arrives;
  Shares shares;

 private:
  void Leave(PortNum input, PortId exit, std::optional<unsigned> sl, double share) {
    arrives &= exit != kNone && topology_.CarriesData(exit) && !passed_.contains(exit) &&
               !(fabric_.sl2vl &&
                 fabric_.sl2vl->Get(input, exit).value_or(VlMap{0}).Vl(sl.value_or(0)) == 15);
    if (!arrives || topology_.port(exit).peer == flow_.to) return;
    const Port& entry = topology_.port(topology_.port(exit).peer);
    arrives = topology_.IsSwitch(entry.node);
    if (!arrives) return;
    if (exit != flow_.from) shares[exit] += share;
    const Lid lid = topology_.port(flow_.to).lid;
    std::set<PortNum> ports{fabric_.unicast->Get(entry.node, lid)};
    if (!fabric_.groups.empty() &&
        (!sl || fabric_.modes.empty() || *fabric_.modes[entry.node].adaptive_sls >> *sl & 1)) {
      const AdaptiveGroups& groups = fabric_.groups[entry.node];
      groups.Ports(groups.GroupOf(lid)).ForEach([&](PortNum port) {
        const bool works = topology_.CarriesData(topology_.PortOf(entry.node, port));
        if (works && port != entry.number) ports.insert(port);
      });
    }
    passed_.insert(exit);
    for (const PortNum port : ports) {
      arrives &= port != entry.number;
      Leave(entry.number, topology_.PortOf(entry.node, port), sl, share / ports.size());
    }
    passed_.erase(exit);
  }

  const Fabric& fabric_;
  const Topology& topology_;
  Flow flow_;
  std::set<PortId> passed_;
};

// Hosts run at 4x, and all links at one speed.
Round Walked(const Fabric& fabric, const std::vector<Flow>& flows) {
  Round round{.flows = flows.size()};
  std::vector<Shares> arriving;
  Shares loads;
  for (const Flow& flow : flows) {
    const Walk walk(fabric, flow);
    round.lost += !walk.arrives;
    if (!walk.arrives) continue;
    for (const auto& [link, share] : arriving.emplace_back(walk.shares)) {
      loads[link] += share * 4 / fabric.topology.port(link).rate.lanes;
    }
  }
  for (const auto& [link, load] : loads) {
    if (load < round.congestion + 1e-9) continue;
    round.congestion = load;
    round.link = link;
  }
  for (const Shares& shares : arriving) {
    double most = 1;
    for (const auto& [link, share] : shares) most = std::max(most, loads[link]);
    round.bandwidth += 1 / most;
  }
  return round;
}

void ExpectSame(const Round& found, const Round& walked) {
  EXPECT_EQ(found.flows, walked.flows);
  EXPECT_EQ(found.lost, walked.lost);
  EXPECT_NEAR(found.congestion, walked.congestion, 0.000501);
  EXPECT_EQ(found.link, walked.link);
}

std::vector<Flow> ShiftBy(size_t shift, std::span<const PortId> slots) {
  std::vector<Flow> flows;
  for (size_t i = 0; i < slots.size(); ++i) {
    const Flow flow{slots[i], slots[(i + shift) % slots.size()]};
    if (flow.from != kNone && flow.to != kNone) flows.push_back(flow);
  }
  return flows;
}

// Each entry is one of the ports on shortest paths, and its group has them all.
Fabric Routed(const Topology& cabling, bool adaptive, Random& random) {
  Fabric fabric{.topology = AssignLids(cabling)};
  const Topology& topology = fabric.topology;
  fabric.unicast.emplace(topology.switch_count(), topology.top_lid());
  fabric.groups.resize(topology.switch_count(), {});
  for (const PortId host : topology.hosts()) {
    const Lid lid = topology.port(host).lid;
    std::map<NodeId, unsigned> distances{{topology.port(host).node, 0}};
    std::map<NodeId, std::vector<PortNum>> nearer;
    std::vector<NodeId> queue{topology.port(host).node};
    for (size_t next = 0; next < queue.size(); ++next) {
      const unsigned distance = distances[queue[next]] + 1;
      for (const Port& port : topology.PortsOf(queue[next])) {
        if (port.peer >= topology.switch_port_count()) continue;
        const Port& far = topology.port(port.peer);
        if (distances.try_emplace(far.node, distance).second) queue.push_back(far.node);
        if (distances[far.node] == distance) nearer[far.node].push_back(far.number);
      }
    }
    for (const auto& [at, ports] : nearer) {
      fabric.unicast->Set(at, lid, ports[random.Below(ports.size())]);
      if (at == topology.Neighbour(host)) continue;
      PortNumSet group;
      for (const PortNum port : ports) group.Add(port);
      fabric.groups[at].Define(Raw(lid), group);
      fabric.groups[at].by_lid.resize(Raw(topology.top_lid()) + 1U, kNoGroup);
      fabric.groups[at].by_lid[Raw(lid)] = Raw(lid);
    }
  }
  if (!adaptive) fabric.groups.clear();
  return fabric;
}

void AddServiceLevels(Fabric& fabric, Random& random) {
  const Topology& topology = fabric.topology;
  if (random.Below(4) != 0) fabric.path_sls.emplace(topology);
  const SlMask in_use = 1 + random.Below(7);
  for (const PortId from : topology.hosts()) {
    for (const PortId to : topology.hosts()) {
      const SlMask sls = in_use & random.Below(8);
      if (fabric.path_sls) fabric.path_sls->Add(from, topology.port(to).lid, sls ? sls : in_use);
    }
  }
  for (size_t at = 0; at < fabric.groups.size(); ++at) {
    fabric.modes.push_back({random.Below(8) == 0 ? 1 + random.Below(7) : 0xFFFF});
  }
  fabric.sl2vl.emplace(topology);
  for (uint64_t drops = random.Below(3) * 4; drops > 0; --drops) {
    const PortId exit = random.Below(topology.ports().size());
    fabric.sl2vl->Set(exit < topology.switch_port_count() ? 1 + random.Below(5) : 0, exit,
                      VlMap{uint64_t{0xF} << 4 * random.Below(3)});
  }
}

void AddFaults(Fabric& fabric, Random& random) {
  const Topology& topology = fabric.topology;
  const auto any_host = [&] { return topology.hosts()[random.Below(topology.hosts().size())]; };
  for (int fault = 0; fault < 6; ++fault) {
    const NodeId at = random.Below(topology.switch_count());
    const Lid lid = topology.port(any_host()).lid;
    if (fabric.groups.empty() || fault == 0) {
      fabric.unicast->Set(at, lid, random.Below(topology.node(at).port_count + 2));
    } else if (fabric.groups[at].GroupOf(lid) != kNoGroup) {
      PortNumSet group = fabric.groups[at].Ports(Raw(lid));
      group.Add(1 + random.Below(topology.node(at).port_count));
      fabric.groups[at].Define(Raw(lid), group);
    }
  }
  if (random.Below(2) == 0) return;
  const PortId host = any_host();
  fabric.topology = topology.Edited([&](auto, std::span<Port> ports) { ports[host].lid = kNoLid; });
}

// Of a host, and of a switch.
void IdleTwoLinks(Fabric& fabric, Random& random) {
  const Topology& topology = fabric.topology;
  const PortId host = topology.hosts()[random.Below(topology.hosts().size())];
  const PortId any = random.Below(topology.switch_port_count());
  fabric.topology = topology.Edited([&](auto, std::span<Port> ports) {
    ports[host].state = ports[any].state = PortState::kInit;
  });
}

void ChangeRates(Fabric& fabric, Random& random) {
  const size_t switch_ports = fabric.topology.switch_port_count();
  fabric.topology = fabric.topology.Edited([&](auto, std::span<Port> ports) {
    for (Port& port : ports.first(switch_ports)) {
      if (port.peer >= switch_ports) continue;
      port.rate.lanes = ports[port.peer].rate.lanes = 1 << random.Below(4);
    }
  });
}

TEST(Patterns, LoadLinksAsAWalkOfEveryBranchDoes) {
  for (uint64_t seed = 0; seed < 256 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Fabric fabric = Routed(seed % 3 == 0   ? Pgft({{2, 2, 2}, {1, 2, 2}})
                           : seed % 3 == 1 ? Pgft({{3, 3}, {1, 3}})
                                           : Ring(4 + seed % 5),
                           seed & 1, random);
    if (seed & 2) AddServiceLevels(fabric, random);
    if (seed & 4) AddFaults(fabric, random);
    if (seed & 8) ChangeRates(fabric, random);
    std::vector<PortId> slots = Slots(fabric);
    if (seed & 128) IdleTwoLinks(fabric, random);
    if (seed & 16) slots = random.Sample(slots, slots.size() - 1);
    if (seed & 32) slots.insert(slots.begin() + random.Below(slots.size()), 2, kNone);

    const std::vector<Round> shifts = Shifts(fabric, slots);
    ASSERT_EQ(shifts.size(), slots.size() - 1);
    std::vector<Flow> all;
    for (size_t shift = 1; shift < slots.size(); ++shift) {
      const std::vector<Flow> flows = ShiftBy(shift, slots);
      const Round walked = Walked(fabric, flows);
      ExpectSame(shifts[shift - 1], walked);
      const Round at_once = Simultaneous(fabric, flows);
      ExpectSame(at_once, walked);
      EXPECT_NEAR(at_once.bandwidth, walked.bandwidth, 1e-9);
      all.insert(all.end(), flows.begin(), flows.end());
    }
    ExpectSame(AllToAll(fabric, slots), Walked(fabric, all));
  }
}

class TwoSpines : public testing::Test {
 protected:
  void ExpectWalkedLoads() const {
    const std::vector<PortId> slots = Slots(fabric);
    const std::vector<Round> shifts = Shifts(fabric, slots);
    for (size_t shift = 1; shift < slots.size(); ++shift) {
      ExpectSame(shifts.at(shift - 1), Walked(fabric, ShiftBy(shift, slots)));
    }
  }
  Lid LidOf(size_t host) const { return topology.port(topology.hosts()[host]).lid; }

  // Leaves 0 to 2 have two hosts each, and reach spines 3 and 4 by their ports 3 and 4.
  Random random{1};
  Fabric fabric = Routed(Pgft({{2, 3}, {1, 2}}), /*adaptive=*/true, random);
  const Topology& topology = fabric.topology;
};

TEST_F(TwoSpines, HostsOfOneLeafDifferWhereOnlyOneStaticPortTurnsBack) {
  // Spine 3 may send packets for leaf 2 to leaf 0, which sends those for one host straight back.
  PortNumSet to_leaves;
  for (const PortNum port : {1, 3}) to_leaves.Add(port);
  for (const size_t host : {4, 5}) {
    fabric.groups[3].Define(Raw(LidOf(host)), to_leaves);
    fabric.unicast->Set(0, LidOf(host), host == 4 ? 4 : 3);
  }
  EXPECT_EQ(AllToAll(fabric, Slots(fabric)).lost, 2);
  ExpectWalkedLoads();
}

TEST_F(TwoSpines, AFlowOfUnknownSlUsesEveryGroupAndTheVlsOfSlZero) {
  fabric.modes.assign(5, {.adaptive_sls = 1U << 1});
  fabric.sl2vl.emplace(topology).Set(1, topology.PortOf(0, 3), VlMap{0xF});
  EXPECT_EQ(AllToAll(fabric, Slots(fabric)).lost, 4);
  ExpectWalkedLoads();
  fabric.path_sls.emplace(topology).Add(topology.hosts()[0], LidOf(2), 1U << 1);
  fabric.path_sls->Add(topology.hosts()[1], LidOf(2), 1U << 0);
  EXPECT_EQ(AllToAll(fabric, Slots(fabric)).lost, 3);
  ExpectWalkedLoads();
}

TEST_F(TwoSpines, ATableThatDropsAnUnusedSlLosesNoFlow) {
  fabric.sl2vl.emplace(topology).Set(1, topology.PortOf(0, 3), VlMap{0xF});
  fabric.path_sls.emplace(topology);
  for (const PortId from : topology.hosts()) {
    for (size_t to = 0; to < 6; ++to) fabric.path_sls->Add(from, LidOf(to), 1U << 1);
  }
  EXPECT_EQ(AllToAll(fabric, Slots(fabric)).lost, 0);
}

TEST(Patterns, AreRightWhereTheWorkIsDividedAmongThreads) {
  for (const bool adaptive : {false, true}) {
    Random random(1);
    const Fabric fabric = Routed(Pgft({{4, 131}, {1, 2}}), adaptive, random);
    const std::vector<PortId> slots = Slots(fabric);
    const std::vector<Round> shifts = Shifts(fabric, slots);
    for (const size_t shift : {1, 2, 100, 511, 512, 513, 514, 523}) {
      ExpectSame(shifts.at(shift - 1), Walked(fabric, ShiftBy(shift, slots)));
    }
    const Round all = AllToAll(fabric, slots);
    EXPECT_EQ(all.flows, 524 * 523);
    EXPECT_EQ(all.lost, 0);
    // A leaf's 4 hosts send to 520 others, over two uplinks.
    if (adaptive) {
      EXPECT_EQ(all.congestion, 4 * 520 / 2);
    }
  }
}

TEST(Patterns, WithoutHostsHaveNoFlows) {
  for (const bool adaptive : {false, true}) {
    Random random(1);
    const Fabric fabric = Routed(Ring(3), adaptive, random);
    const std::vector<PortId> idle(2, kNone);
    ExpectSame(Shifts(fabric, idle).at(0), {});
    ExpectSame(AllToAll(fabric, idle), {});
    ExpectSame(Simultaneous(fabric, {}), {});
  }
}

// On each of two planes, switch L has hosts a and b on its ports 1 and 2, and switch R has c and d.
// Their ports 3 are joined, at half the hosts' rate on plane 2. Host d has no port on that plane.
Fabric TwoPlanes() {
  TopologyBuilder builder;
  for (const uint8_t plane : {1, 2}) {
    const auto on_switch = [&](unsigned side, PortNum number, uint8_t lanes) {
      const unsigned id = 2 * plane - 1 + side;
      return PortFacts{.node = {Guid{id}, NodeType::kSwitch},
                       .number = number,
                       .lid = static_cast<Lid>(id),
                       .rate = {lanes, Speed::kXdr},
                       .plane = plane};
    };
    builder.AddCable(on_switch(0, 3, 2 / plane), on_switch(1, 3, 2 / plane));
    for (unsigned host = 0; host < 5U - plane; ++host) {
      builder.AddCable(on_switch(host / 2, 1 + host % 2, 2),
                       {.node = {Guid{16 + host}, NodeType::kCa},
                        .number = plane,
                        .lid = static_cast<Lid>(5 + host),
                        .rate = {2, Speed::kXdr},
                        .plane = plane});
    }
  }
  const std::vector<PortNum> left{255, 255, 255, 255, 255, 1, 2, 3, 3};
  const std::vector<PortNum> right{255, 255, 255, 255, 255, 3, 3, 1, 2};
  return {.topology = builder.Build(),
          .unicast = UnicastTables({left, right, left, right}, Lid{8})};
}

TEST(Planes, EachCarryTheWholeFlowIfBothHostsAreOnThem) {
  Fabric fabric = TwoPlanes();
  const std::vector<PortId> hosts = Slots(fabric);
  ASSERT_EQ(hosts.size(), 4);
  const PortId first = fabric.topology.PortOf(0, 3);
  const PortId second = fabric.topology.PortOf(2, 3);
  const auto send = [&](const std::vector<Flow>& flows) { return Simultaneous(fabric, flows); };
  ExpectSame(send({{hosts[0], hosts[2]}}), {2, second, 1});
  EXPECT_EQ(send({{hosts[0], hosts[2]}}).bandwidth, 0.5);
  ExpectSame(send({{hosts[0], hosts[3]}}), {1, first, 1});
  ExpectSame(send({{hosts[3], hosts[0]}}), {1, fabric.topology.PortOf(1, 3), 1});
  ExpectSame(AllToAll(fabric, hosts), {4, first, 12});

  fabric.unicast->Set(2, Lid{7}, kNoRoute);
  ExpectSame(send({{hosts[0], hosts[2]}}), {.flows = 1, .lost = 1});
  ExpectSame(send({{hosts[1], hosts[3]}, {hosts[0], hosts[2]}}), {1, first, 2, 1});
}

}  // namespace
}  // namespace ibverify
