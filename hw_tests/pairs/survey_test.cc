#include <gmock/gmock.h>

#include <atomic>
#include <set>

#include "hw_tests/pairs/blame.h"
#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/shapes.h"
#include "src/routing/router.h"

namespace ibverify::pairs {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

TEST(Rounds, HoldEveryOrderedPairOnceAndNoHostTwice) {
  for (uint32_t hosts = 2; hosts <= 21; ++hosts) {
    const std::vector<Round> rounds = AllPairRounds(hosts);
    EXPECT_EQ(rounds.size(), 2 * (hosts - 1 + hosts % 2));
    std::set<Pair> seen;
    for (const Round& round : rounds) {
      std::set<uint32_t> busy;
      for (const Pair pair : round) {
        ASSERT_LT(std::max(pair.from, pair.to), hosts);
        ASSERT_TRUE(busy.insert(pair.from).second && busy.insert(pair.to).second);
        ASSERT_TRUE(seen.insert(pair).second);
      }
    }
    EXPECT_EQ(seen.size(), hosts * (hosts - 1));
  }
}

Layout Hosts(uint32_t count) {
  Layout layout;
  for (uint32_t n = 0; n < count; ++n) layout.hosts.push_back("n" + std::to_string(n));
  return layout;
}

Survey Surveyed(const Layout& layout, const std::function<Measurement(Pair)>& measure) {
  return SurveyPairs(layout.hosts.size(), AllPairRounds(layout.hosts.size()), measure);
}

std::vector<std::string> Texts(const std::vector<Witness>& witnesses) {
  std::vector<std::string> texts;
  texts.reserve(witnesses.size());
  for (const Witness& witness : witnesses) texts.push_back(witness.text);
  return texts;
}

// What is said of a lab in which just these pairs run at half speed.
std::vector<std::string> Findings(const Layout& layout, const std::function<bool(Pair)>& is_slow) {
  const auto measure = [&](Pair pair) { return Measurement{.gbps = is_slow(pair) ? 50. : 100.}; };
  return Texts(BlameSlowPairs(Surveyed(layout, measure), layout));
}

bool Has(Pair pair, uint32_t host) { return pair.from == host || pair.to == host; }

TEST(Blame, FallsOnNothingInAHealthyLab) {
  EXPECT_THAT(Findings(Hosts(7), [](Pair) { return false; }), IsEmpty());
}

TEST(Blame, FallsOnTheSlowHostOfThree) {
  EXPECT_THAT(Findings(Hosts(3), [](Pair pair) { return Has(pair, 1); }),
              ElementsAre("host n1 (or its cable): 4 slow pairs, at best 50 Gb/s (n1 to n2), "
                          "where the upper quartile is 100"));
}

TEST(Blame, TellsSeveralFaultsApart) {
  const auto is_slow = [](Pair pair) { return Has(pair, 2) || pair.to == 5 || pair == Pair{7, 8}; };
  EXPECT_THAT(Findings(Hosts(12), is_slow),
              ElementsAre(StartsWith("host n2 (or its cable): 22 slow pairs"),
                          StartsWith("host n5 (or its cable) when receiving: 10 slow pairs"),
                          StartsWith("one path: 1 slow pair, at best 50 Gb/s (n7 to n8)")));
}

TEST(Blame, DoesNotChooseWhereAllAreBelowTheFloor) {
  const auto findings = [](const Layout& layout) {
    const auto measure = [](Pair) { return Measurement{.gbps = 9, .meets_floor = false}; };
    return Texts(BlameSlowPairs(Surveyed(layout, measure), layout));
  };
  EXPECT_THAT(findings(Hosts(2)),
              ElementsAre(StartsWith("host n0 (or its cable), or host n1 (or its cable): 2 slow")));
  EXPECT_THAT(findings(Hosts(5)), ElementsAre(StartsWith("every host: 20 slow pairs")));
}

TEST(Blame, SparesASlowerHostThatMeetsTheFloor) {
  const auto measure = [](Pair pair) {
    return Measurement{.gbps = Has(pair, 0) ? 50. : 100., .meets_floor = true};
  };
  EXPECT_THAT(BlameSlowPairs(Surveyed(Hosts(6), measure), Hosts(6)), IsEmpty());
}

TEST(Blame, FallsOnEachSlowCableOfAFatTree) {
  Fabric fabric{.topology = AssignLids(Pgft({.down = {3, 4}, .up = {1, 3}}))};
  const Topology& topology = fabric.topology;
  fabric.unicast = Route(topology).tables;
  Layout layout = Hosts(12);
  layout.fabric = &fabric;
  layout.ports.assign(topology.hosts().begin(), topology.hosts().end());
  // With two levels, the sender's leaf picks the spine, and that settles both cables.
  const auto leaf = [&](uint32_t host) { return topology.Neighbour(layout.ports[host]); };
  const auto spine = [&](Pair pair) {
    const Lid lid = topology.port(layout.ports[pair.to]).lid;
    const NodeId at = leaf(pair.from);
    return topology.Neighbour(topology.PortOf(at, fabric.unicast->Get(at, lid)));
  };
  for (NodeId at = 0; at < 4; ++at) {
    for (PortNum number = 4; number <= 6; ++number) {
      const PortId up = topology.PortOf(at, number);
      const std::string near = topology.PortName(up);
      const std::string far = topology.PortName(topology.port(up).peer);
      const auto climbs = [&](Pair pair) {
        return leaf(pair.from) == at && spine(pair) == topology.Neighbour(up);
      };
      const auto crosses = [&](Pair pair) {
        return climbs(pair) || (leaf(pair.to) == at && spine(pair) == topology.Neighbour(up));
      };
      EXPECT_THAT(Findings(layout, crosses),
                  ElementsAre(StartsWith(fmt::format("the cable between {} and {}:", near, far))));
      EXPECT_THAT(Findings(layout, climbs),
                  ElementsAre(StartsWith(fmt::format("the cable from {} to {}:", near, far))));
    }
  }
}

TEST(Survey, ClearsPairsThatWereSlowOnlyAmongOthers) {
  std::vector<std::atomic<int>> tries(16UL * 16);
  const auto measure = [&](Pair pair) {
    const bool crowded = ++tries[pair.from * 16 + pair.to] <= 2 && pair.from % 3 == 0;
    return Measurement{.gbps = crowded || Has(pair, 4) ? 50. : 100.};
  };
  EXPECT_THAT(Texts(BlameSlowPairs(Surveyed(Hosts(16), measure), Hosts(16))),
              ElementsAre(StartsWith("host n4 (or its cable): 30 slow pairs")));
}

TEST(Survey, DoesNotTryEveryPairAloneWhenAllAreSlow) {
  std::atomic<int> runs = 0;
  Surveyed(Hosts(32), [&](Pair) {
    ++runs;
    return Measurement{.gbps = 9, .meets_floor = false};
  });
  EXPECT_LT(runs, 3 * 32 * 31);
}

TEST(Survey, GivesUpOnAHostThatKeepsFailingAndMeasuresAllOthers) {
  const Survey survey = Surveyed(Hosts(12), [](Pair pair) {
    return Has(pair, 3) ? Measurement{.failure = "timed out"} : Measurement{.gbps = 100};
  });
  EXPECT_EQ(survey.outcomes.size(), 11 * 10 + 8);
  EXPECT_THAT(Texts(BlameFailedPairs(survey, Hosts(12))),
              ElementsAre("host n3 (or its cable): 8 failed runs (n3 to n8: timed out)"));
  EXPECT_THAT(BlameSlowPairs(survey, Hosts(12)), IsEmpty());
}

TEST(Survey, KeepsAFailureThatWouldNotRecur) {
  std::atomic<int> runs = 0;
  const Survey survey = Surveyed(Hosts(4), [&](Pair) {
    return ++runs == 5 ? Measurement{.failure = "retry exceeded"} : Measurement{.gbps = 100};
  });
  EXPECT_THAT(Texts(BlameFailedPairs(survey, Hosts(4))),
              ElementsAre(StartsWith("one path: 1 failed run")));
}

}  // namespace
}  // namespace ibverify::pairs
