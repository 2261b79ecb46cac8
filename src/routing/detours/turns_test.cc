// Which turns from descending to climbing are safe, and which of them routes take.
#include "src/routing/detours/turns.h"

#include <gtest/gtest.h>

#include <set>

#include "src/routing/detours/route_grower.h"
#include "src/routing/detours/turns_taken.h"
#include "src/routing/testing.h"

namespace ibverify::routing {
namespace {

// By the ids of their two groups.
using TurnSet = std::set<std::pair<uint32_t, uint32_t>>;

int Rise(const Tree& tree, const PortGroup& group) {
  return tree.level(group.far) - tree.level(group.near);
}

std::vector<Turn> AllTurns(const Tree& tree) {
  std::vector<Turn> turns;
  for (const PortGroup& in : tree.groups()) {
    for (const PortGroup& out : tree.groups(in.far)) {
      if (Rise(tree, in) < 0 && Rise(tree, out) > 0 && out.far != in.near) {
        turns.push_back({&in, &out});
      }
    }
  }
  return turns;
}

// Whether a packet that takes `turn` can come to it again, by up/down paths and `permitted` turns.
bool ClosesACycle(const Tree& tree, const TurnSet& permitted, Turn turn) {
  std::vector<uint8_t> reached(tree.groups().size());
  for (std::vector stack{turn.out}; !stack.empty();) {
    const PortGroup& in = *stack.back();
    stack.pop_back();
    for (const PortGroup& out : tree.groups(in.far)) {
      if (reached[out.id] != 0 || out.far == in.near || Rise(tree, out) == 0) continue;
      if (Rise(tree, in) < 0 && Rise(tree, out) > 0 && !permitted.contains({in.id, out.id}))
        continue;
      reached[out.id] = 1;
      stack.push_back(&out);
    }
  }
  return reached[turn.in->id] != 0;
}

std::vector<Turn> SomeTurns(const Tree& tree, Random& random, size_t most) {
  const std::vector<Turn> all = AllTurns(tree);
  return random.Sample(all, std::min(all.size(), most));
}

// Those that are safe when they are taken one by one.
TurnSet SafeInOrder(const Tree& tree, std::span<const Turn> turns) {
  TurnSet safe;
  for (const Turn& turn : turns) {
    if (!ClosesACycle(tree, safe, turn)) safe.emplace(turn.in->id, turn.out->id);
  }
  return safe;
}

TurnSet Permitted(const Tree& tree, const Turns& turns) {
  TurnSet permitted;
  for (const auto& [in, out] : AllTurns(tree)) {
    if (turns.Permitted(*in, *out)) permitted.emplace(in->id, out->id);
  }
  return permitted;
}

TEST(Turns, ArePermittedUntilOneWouldCloseACycle) {
  ForEachSmallTree([](const Ranked& fabric, Random& random) {
    const std::vector<Turn> wanted = SomeTurns(fabric.tree, random, 20);
    const TurnSet safe = SafeInOrder(fabric.tree, wanted);
    Turns singly(fabric.tree), together(fabric.tree);
    for (const auto& [in, out] : wanted) {
      EXPECT_TRUE(singly.Open(*in, *out));
      EXPECT_EQ(singly.Request(*in, *out), safe.contains({in->id, out->id}));
      EXPECT_FALSE(singly.Open(*in, *out));
      EXPECT_EQ(singly.Request(*in, *out), safe.contains({in->id, out->id}));
    }
    together.RequestEach(wanted);
    EXPECT_EQ(Permitted(fabric.tree, singly), safe);
    EXPECT_EQ(Permitted(fabric.tree, together), safe);
  });
}

TEST(Turns, AreAllPermittedOrAllLeftOpen) {
  ForEachSmallTree([](const Ranked& fabric, Random& random) {
    const std::vector<Turn> wanted = SomeTurns(fabric.tree, random, 4);
    const bool safe = SafeInOrder(fabric.tree, wanted).size() == wanted.size();
    Turns turns(fabric.tree);
    EXPECT_EQ(turns.RequestAll(wanted), safe);
    for (const auto& [in, out] : wanted) {
      EXPECT_EQ(turns.Permitted(*in, *out), safe);
      EXPECT_EQ(turns.Open(*in, *out), !safe);
    }
  });
}

TEST(Turns, LeadNeitherBackNorAlongALevel) {
  const Ranked fabric(TwoLevels(4, {2, 2, 2, 2, 0, 0}, {{0, 1}}));
  const Tree& tree = fabric.tree;
  const PortGroup &up = tree.up(0)[0], &down = tree.groups()[up.reverse];
  const PortGroup &along = *tree.GroupAt(0, 5), &from_along = tree.groups()[along.reverse];
  Turns turns(tree);
  EXPECT_FALSE(turns.Request(down, up));
  EXPECT_FALSE(turns.Request(down, along));
  EXPECT_FALSE(turns.Request(from_along, up));
  EXPECT_EQ(turns.steps_left(), Turns::kSearchSteps);
}

TEST(Turns, PutTheirSwitchAndThoseAboveItInUse) {
  const Ranked fabric(kThreeLevels);
  const std::span<const PortGroup> up = fabric.tree.up(4);
  Turns turns(fabric.tree);
  ASSERT_TRUE(turns.Request(fabric.tree.groups()[up[0].reverse], up[1]));
  for (NodeId at = 0; at < fabric.tree.size(); ++at) {
    EXPECT_EQ(turns.InUse(at), at == 4 || at == up[0].far || at == up[1].far) << at;
  }
}

TEST(Turns, AreAllRefusedOnceTheSearchIsSpent) {
  const Ranked fabric(PgftShape{{1, 3}, {1, 3}});
  const std::span<const PortGroup> up = fabric.tree.up(0);
  const PortGroup& down = fabric.tree.groups()[up[0].reverse];
  EXPECT_FALSE(Turns(fabric.tree, 0).Request(down, up[1]));
  Turns turns(fabric.tree, 1);
  EXPECT_TRUE(turns.Request(down, up[1]));
  EXPECT_FALSE(turns.Request(down, up[2]));
}

// Has an entry wherever there is an up/down path. With `random`, most others lead anywhere.
UnicastTables Tables(const Ranked& fabric, Random* random = nullptr) {
  const Tree& tree = fabric.tree;
  UnicastTables tables(tree.size(), fabric.topology.top_lid());
  for (NodeId at = 0; at < tree.size(); ++at) {
    for (NodeId to = 0; to < tree.size(); ++to) {
      for (const uint16_t lid : fabric.addresses.LidsAt(to)) {
        PortNum& entry = tables.row(at)[lid];
        entry = at == to ? fabric.addresses[lid].port : fabric.paths.any_port(at)[to];
        if (entry != kNoRoute || random == nullptr || tree.Part(at) != tree.Part(to)) continue;
        const PortGroup& group = tree.groups(at)[random->Below(tree.groups(at).size())];
        if (Rise(tree, group) == 0 || random->Below(20) == 0) continue;
        entry = fabric.topology.port(group.ports[random->Below(group.ports.size())]).number;
      }
    }
  }
  return tables;
}

// The switches that cables join to the switch of `lid`, but no up/down path.
std::vector<NodeId> Stranded(const Ranked& fabric, unsigned lid) {
  const NodeId to = fabric.addresses[lid].at;
  std::vector<NodeId> stranded;
  for (NodeId at = 0; to != kNone && at < fabric.tree.size(); ++at) {
    if (fabric.tree.Part(at) != fabric.tree.Part(to)) continue;
    if (fabric.paths.reach(at)[to] == kOutOfReach) stranded.push_back(at);
  }
  return stranded;
}

// The first two hops from a stranded switch. Either is null at a gap.
Turn Hops(const Tree& tree, const UnicastTables& tables, NodeId at, unsigned lid) {
  const PortGroup* in = tree.GroupAt(at, tables.row(at)[lid]);
  return {in, in == nullptr ? nullptr : tree.GroupAt(in->far, tables.row(in->far)[lid])};
}

TEST(TurnsTaken, AreThoseOfEveryDetour) {
  ForEachSmallTree([](const Ranked& fabric, Random& random) {
    const UnicastTables tables = Tables(fabric, &random);
    Turns turns(fabric.tree);
    turns.RequestEach(SomeTurns(fabric.tree, random, 10));
    TurnSet open;
    std::vector<NodeId> unsound(fabric.addresses.size(), kNone);
    for (unsigned lid = 1; lid < unsound.size(); ++lid) {
      for (const NodeId at : Stranded(fabric, lid)) {
        const auto [in, out] = Hops(fabric.tree, tables, at, lid);
        if (in == nullptr || (out != nullptr && !turns.Permitted(*in, *out))) {
          unsound[lid] = unsound[lid] == kNone ? at : TurnsTaken::kSeveral;
        }
        if (out != nullptr && turns.Open(*in, *out)) open.emplace(in->id, out->id);
      }
    }
    const TurnsTaken taken(fabric.paths, fabric.addresses, tables);
    EXPECT_EQ(taken.UnsoundAt(turns), unsound);
    for (const auto& [in, out] : taken.Open(turns)) EXPECT_EQ(open.erase({in->id, out->id}), 1);
    EXPECT_EQ(open, TurnSet());
  });
}

TEST(Pivots, AreTheLowSwitchesWithTheMostAboveThem) {
  const Topology whole = AssignLids(Pgft(kThreeLevels));
  const Ranked fabric(whole.Unplugged(std::vector{whole.PortOf(0, 3)}));
  EXPECT_EQ(Pivots(fabric.paths), (std::vector<NodeId>{1, 2, 3, 0, 4, 5, 6, 7, 8, 9, 10, 11}));
}

bool ArrivesByPermittedTurns(const Ranked& fabric, const UnicastTables& tables, const Turns& turns,
                             NodeId at, unsigned lid) {
  while (fabric.paths.reach(at)[fabric.addresses[lid].at] == kOutOfReach) {
    const auto [in, out] = Hops(fabric.tree, tables, at, lid);
    if (out == nullptr || Rise(fabric.tree, *in) == 0 || !turns.Permitted(*in, *out)) return false;
    at = in->far;
  }
  return true;
}

TEST(RouteGrower, KeepsTheDetoursThatArriveAndMendsOthersWhileAnyTurnIsSafe) {
  ForEachSmallTree([](const Ranked& fabric, Random& random) {
    const Tree& tree = fabric.tree;
    const UnicastTables before = Tables(fabric, &random);
    UnicastTables tables = before;
    Turns turns(tree);
    turns.RequestEach(SomeTurns(tree, random, 3));
    const std::vector<NodeId> pivots = Pivots(fabric.paths);
    RouteGrower grower(fabric.paths, fabric.addresses, pivots, RouteGrower::Aim::kAny, turns,
                       tables);
    for (unsigned lid = 1; lid < fabric.addresses.size(); ++lid) {
      const std::vector<NodeId> stranded = Stranded(fabric, lid);
      if (stranded.empty()) continue;
      const std::span<const NodeId> left = grower.Mend(lid);
      for (const NodeId at : stranded) {
        const bool arrives = ArrivesByPermittedTurns(fabric, tables, turns, at, lid);
        ASSERT_EQ(arrives, std::ranges::count(left, at) == 0);
        ASSERT_EQ(arrives, tables.row(at)[lid] != kNoRoute);
        for (const PortGroup& in : arrives ? std::span<const PortGroup>() : tree.groups(at)) {
          const PortGroup* out = tree.GroupAt(in.far, tables.row(in.far)[lid]);
          if (out != nullptr && Rise(tree, in) != 0) {
            ASSERT_FALSE(Turns(turns).Request(in, *out));
          }
        }
        if (ArrivesByPermittedTurns(fabric, before, turns, at, lid) && left.empty()) {
          EXPECT_EQ(tables.row(at)[lid], before.row(at)[lid]);
        }
      }
    }
  });
}

TEST(RouteGrower, FillsALoneGapLikeTheLastOnlyIfEveryRouteThenArrives) {
  size_t filled = 0, refused = 0;
  ForEachSmallTree([&](const Ranked& fabric, Random& random) {
    UnicastTables tables = Tables(fabric, &random);
    Turns turns(fabric.tree);
    turns.RequestEach(SomeTurns(fabric.tree, random, 10));
    const std::vector<NodeId> pivots = Pivots(fabric.paths);
    RouteGrower grower(fabric.paths, fabric.addresses, pivots, RouteGrower::Aim::kAny, turns,
                       tables);
    for (unsigned lid = 1; lid < fabric.addresses.size(); ++lid) {
      if (!Stranded(fabric, lid).empty()) grower.Mend(lid);
    }
    for (unsigned lid = 1; lid < fabric.addresses.size(); ++lid) {
      const std::vector<NodeId> stranded = Stranded(fabric, lid);
      const auto arrives = [&](NodeId at) {
        return ArrivesByPermittedTurns(fabric, tables, turns, at, lid);
      };
      if (stranded.empty() || !std::ranges::all_of(stranded, arrives)) continue;
      const NodeId at = stranded[random.Below(stranded.size())];
      EXPECT_FALSE(grower.FillLikeTheLast(lid, at));
      const PortNum was = std::exchange(tables.row(at)[lid], kNoRoute);
      const bool done = grower.FillLikeTheLast(lid, at);
      EXPECT_EQ(std::ranges::all_of(stranded, arrives), done);
      ++(done ? filled : refused);
      tables.row(at)[lid] = was;
    }
  });
  EXPECT_GT(filled, refused);
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace ibverify::routing
