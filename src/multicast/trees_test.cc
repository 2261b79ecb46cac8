// The order of turns, the spanning trees and the trees cut from them, against brute force.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/random.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/input_error.h"
#include "src/multicast/channel_order.h"
#include "src/multicast/tree_builder.h"
#include "src/routing/router.h"

namespace ibverify {
namespace {

using Turns = std::set<std::pair<PortId, PortId>>;

// A cycle is what remains once all turns that lead to no other are taken away.
bool HasCycle(Turns turns) {
  for (size_t before = 0; before != turns.size();) {
    before = turns.size();
    std::set<PortId> held;
    for (const auto& turn : turns) held.insert(turn.first);
    std::erase_if(turns, [&](const auto& turn) { return !held.contains(turn.second); });
  }
  return !turns.empty();
}

TEST(ChannelOrder, TakesABatchOfTurnsExactlyIfItClosesNoCycle) {
  // The links between switches are on ports 63 to 66, in two words of a bit set.
  const Topology torus = Torus({3, 3}, 62);
  Random random(1);
  const auto link_from = [&](NodeId at) { return torus.PortOf(at, 63 + random.Below(4)); };
  for (int round = 0; round < 20; ++round) {
    ChannelOrder order(torus);
    Turns taken;
    for (int step = 0; step < 100; ++step) {
      std::vector<Turn> batch(1 + random.Below(3));
      Turns with_batch = taken;
      for (Turn& turn : batch) {
        turn.held = link_from(random.Below(9));
        turn.wanted = link_from(torus.Neighbour(turn.held));
        with_batch.emplace(turn.held, turn.wanted);
      }
      const bool is_safe = !HasCycle(with_batch);
      ASSERT_EQ(order.TryAdd(batch), is_safe);
      if (is_safe) taken = with_batch;
      for (const Turn turn : batch) {
        ASSERT_EQ(order.Has(turn), taken.contains({turn.held, turn.wanted}));
      }
    }
  }
}

PortNum PortTowards(const Topology& topology, NodeId at, NodeId neighbour) {
  PortNum number = 1;
  while (topology.Neighbour(topology.PortOf(at, number)) != neighbour) ++number;
  return number;
}

TEST(SpanningTrees, GrowFromASwitchWithHosts) {
  const Topology tree = AssignLids(Pgft({{1, 4}, {1, 2}}));
  const std::vector<SpanningTree> trees = PlanSpanningTrees(tree, Route(tree).tables);
  std::set<PortId> first_choices;
  for (const SpanningTree& each : trees) {
    EXPECT_THAT(each.roots, testing::Each(0));
    first_choices.insert(each.uplinks[1]);
  }
  EXPECT_THAT(first_choices, testing::SizeIs(2));
}

TEST(SpanningTrees, AreRefusedOnlyIfTheRoutesToHostsHaveACreditLoop) {
  // The last LID is a host's.
  const Topology ring = AssignLids(Ring(3)).Edited([](auto, std::span<Port> ports) {
    for (Port& port : ports) {
      if (port.lid != kNoLid) port.lid = static_cast<Lid>(7 - Raw(port.lid));
    }
  });
  const auto clockwise_to = [&](bool hosts) {
    UnicastTables tables(3, ring.top_lid());
    for (Lid lid{1}; lid <= ring.top_lid(); lid = lid + 1) {
      const NodeId owner = ring.port(ring.PortAt(lid)).node;
      if (ring.IsSwitch(owner) == hosts) continue;
      const NodeId home = hosts ? ring.Neighbour(ring.PortAt(lid)) : owner;
      for (NodeId at = 0; at < 3; ++at) {
        if (at != home) tables.Set(at, lid, PortTowards(ring, at, (at + 1) % 3));
      }
    }
    return tables;
  };
  EXPECT_THAT(PlanSpanningTrees(ring, clockwise_to(/*hosts=*/false)), testing::SizeIs(16));
  EXPECT_THROW(PlanSpanningTrees(ring, clockwise_to(/*hosts=*/true)), InputError);
}

// Routes turn at every switch of a ring but one each way. No tree may turn at those two, so one
// spans the ring only if it can end at both.
TEST(SpanningTrees, AreInAsFewPiecesAsIsSafe) {
  const Topology ring = AssignLids(Ring(5));
  for (NodeId clockwise_gap = 0; clockwise_gap < 5; ++clockwise_gap) {
    for (NodeId apart = 0; apart < 5; ++apart) {
      UnicastTables tables(5, ring.top_lid());
      for (const PortId host : ring.hosts()) {
        const NodeId home = ring.Neighbour(host);
        for (const auto& [back, gap] :
             {std::pair(4U, clockwise_gap), {1, (clockwise_gap + apart) % 5}}) {
          const NodeId near = (home + back) % 5, far = (near + back) % 5;
          tables.Set(near, ring.port(host).lid, PortTowards(ring, near, home));
          if (near != gap) tables.Set(far, ring.port(host).lid, PortTowards(ring, far, near));
        }
      }
      for (const SpanningTree& tree : PlanSpanningTrees(ring, tables)) {
        EXPECT_EQ(std::ranges::count(tree.uplinks, kNone), apart == 2 || apart == 3 ? 2 : 1)
            << "from " << clockwise_gap << ", " << apart << " apart";
      }
    }
  }
}

TEST(SpanningTrees, LeaveOutALinkThatIsNotActive) {
  const Topology whole = AssignLids(Pgft({{1, 4}, {1, 2}}));
  const PortId idle = whole.PortOf(1, 2);
  const Topology tree =
      whole.Edited([&](auto, std::span<Port> ports) { ports[idle].state = PortState::kInit; });
  for (const SpanningTree& each : PlanSpanningTrees(tree, Route(tree).tables)) {
    EXPECT_EQ(each.uplinks[1], tree.PortOf(1, 3));
  }
}

// The bits on the way from each member to each other that receives.
std::set<PortId> BitsOfEveryPair(const Topology& topology, const SpanningTree& plan,
                                 const std::map<PortId, JoinState>& members) {
  const auto way_up = [&](PortId host) {
    std::set<PortId> uplinks;
    for (NodeId at = topology.Neighbour(host); plan.uplinks[at] != kNone;) {
      uplinks.insert(plan.uplinks[at]);
      at = topology.Neighbour(plan.uplinks[at]);
    }
    return uplinks;
  };
  std::set<PortId> bits;
  for (const auto& sender : members) {
    for (const auto& [receiver, state] : members) {
      if (receiver == sender.first || state != kFullMember) continue;
      bits.insert(topology.port(receiver).peer);
      const std::set<PortId> up = way_up(sender.first), down = way_up(receiver);
      for (const PortId link : up) {
        if (!down.contains(link)) bits.insert(link);
      }
      for (const PortId link : down) {
        if (!up.contains(link)) bits.insert(topology.port(link).peer);
      }
    }
  }
  return bits;
}

TEST(TreeBuilder, SetsTheBitsBetweenEachSenderAndEachReceiverAndNoOthers) {
  const Topology tree = AssignLids(Pgft({{2, 2, 2}, {1, 2, 2}}));
  const UnicastTables routes = Route(tree).tables;
  const SpanningTree plan = PlanSpanningTrees(tree, routes).at(3);
  std::set<PortId> bits;
  TreeBuilder builder(tree, routes, [&](Mlid, MftBit bit, bool set) {
    bits.erase(tree.PortOf(bit.at, bit.port));
    if (set) bits.insert(tree.PortOf(bit.at, bit.port));
  });
  Random random(1);
  std::map<PortId, JoinState> members;
  for (int step = 0; step < 2000; ++step) {
    const PortId host = tree.hosts()[random.Below(8)];
    if (const auto left = members.extract(host)) {
      builder.Update(MlidAt(3), {host, left.mapped()}, -1);
    } else if (random.Below(3) == 0) {
      members[host] = random.Below(2) == 0 ? kFullMember : kSendOnlyFullMember;
      builder.Update(MlidAt(3), {host, members[host]}, +1);
    }
    ASSERT_EQ(bits, BitsOfEveryPair(tree, plan, members)) << "step " << step;
  }
}

}  // namespace
}  // namespace ibverify
