// topology.rails, with each of the rules in docs/plans.md on both sides of its limit.
#include <gmock/gmock.h>

#include <random>

#include "verify/topology/testing.h"

namespace ibverify {
namespace {

using testing::ElementsAre;
using testing::SizeIs;
using testing::UnorderedElementsAre;

// So many servers whose n-th adapter is on the leaf that the n-th letter names, or absent for a
// dot. They are s0, s1 and so on.
struct Batch {
  unsigned servers;
  std::string leaves;
};
using Batches = std::vector<Batch>;

enum class KnownBy : uint8_t { kName, kAddress, kBoth };

Cables Wired(const Batches& batches, KnownBy known_by = KnownBy::kName) {
  Cables cables;
  std::map<char, PortNum> ports_used;
  unsigned server = 0;
  for (const auto& [servers, leaves] : batches) {
    for (const unsigned end = server + servers; server < end; ++server) {
      for (size_t n = 0; n < leaves.size(); ++n) {
        if (leaves[n] == '.') continue;
        End adapter{fmt::format("s{} mlx5_{}", server, n)};
        if (known_by == KnownBy::kAddress) adapter.node = "MT4129 ConnectX7#" + adapter.node;
        if (known_by != KnownBy::kName) adapter.label = fmt::format("B{}D0F0/0/0/1", n);
        cables.push_back({adapter, {Switch(leaves.substr(n, 1)), ++ports_used[leaves[n]]}});
      }
    }
  }
  return cables;
}

Result Rails(const Cables& cables) { return Judge(Built(cables)).at("topology.rails"); }

// "2 of 36": the adapters that are reported, and those that are judged.
std::string Outcome(const Batches& batches, KnownBy known_by = KnownBy::kName) {
  const Result result = Rails(Wired(batches, known_by));
  if (result.status == Status::kSkipped) return "skipped";
  return fmt::format("{} of {}", result.violations, result.metrics.at(0).value);
}

TEST(Rails, NameEveryCrossingAndNoSoundServer) {
  EXPECT_EQ(Rails(Cluster()).summary, "all 32 adapters on 4 leaves are on their rails");
  for (size_t a = 20; a < 24; ++a) {
    for (size_t b = a + 1; b < 24; ++b) {
      EXPECT_THAT(Findings(Rails(Swapped(Cluster(), a, b))),
                  ElementsAre(fmt::format("gpu5: mlx5_{} and mlx5_{} are crossed", a % 4, b % 4)));
    }
  }
  EXPECT_THAT(
      Findings(Rails(Swapped(Cluster(), 0, 5))),
      ElementsAre("gpu0: mlx5_0 is on the wrong rail", "gpu1: mlx5_1 is on the wrong rail"));
}

TEST(Rails, NameAnAdapterOnALeafOfNoRail) {
  Cables cables = Cluster();
  cables[2].upper = {Switch("storage"), 1};
  EXPECT_THAT(Findings(Rails(cables)), ElementsAre("gpu0: mlx5_2 is on the wrong rail"));
}

TEST(Rails, LeaveAloneServersOfOtherKinds) {
  Cables cables = Cluster();
  for (PortNum rail = 0; rail < 4; ++rail) {
    cables.push_back({{fmt::format("other HCA-{}", 4 - rail)}, {Leaf(rail), 20}});
    cables.push_back({{fmt::format("new mlx5_{}", rail)}, {Leaf(rail + 4), 1}});
    cables.push_back({{fmt::format("login{} mlx5_0", rail)}, {Leaf(rail), 21}});
  }
  for (PortNum port = 0; port < 2; ++port)
    cables.push_back({{fmt::format("ufm mlx5_{}", port)}, {Leaf(3 - port), 22}});
  // Its second adapter is dead, so the others have moved up.
  for (const PortNum rail : {0, 2, 3}) {
    cables.push_back({{fmt::format("lame mlx5_{}", std::max(rail - 1, 0))}, {Leaf(rail), 23}});
  }
  for (PortNum port = 0; port < 16; ++port) {
    cables.push_back(
        {{fmt::format("oss{} mlx5_{}", port / 2, port % 2)},
         {Leaf(8 + (port < 2 ? 1 - port : port % 2)), static_cast<PortNum>(port + 1)}});
  }
  EXPECT_EQ(Rails(cables).status, Status::kPass);
}

TEST(Rails, FollowPcieAddressesWhereAdaptersHaveNoNames) {
  Cables cables = Cluster();
  for (size_t i = 0; i < 32; ++i) {
    cables[i].lower = {fmt::format("MT4129 ConnectX7 Mellanox Technologies#{}", i), 1,
                       fmt::format("B{}D0F0/0/0/1", i % 4)};
  }
  EXPECT_EQ(Rails(cables).status, Status::kPass);
  EXPECT_EQ(Rails(Swapped(cables, 0, 1)).violations, 2);
}

TEST(Rails, AreNotGuessedWhereThereAreNone) {
  Cables whole_servers = Cluster();
  for (size_t i = 0; i < 32; ++i)
    whole_servers[i].upper = {Leaf(i / 8), static_cast<PortNum>(i % 8 + 1)};
  EXPECT_EQ(Rails(whole_servers).status, Status::kSkipped);
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  for (int trial = 0; trial < 200; ++trial) {
    Cables cables = Cluster(12);
    for (size_t i = 1; i < 48; ++i) cables = Swapped(std::move(cables), i, random() % (i + 1));
    EXPECT_EQ(Rails(cables).status, Status::kSkipped) << trial;
  }
}

TEST(Rails, CallOnlyAnExchangeOfTwoACrossing) {
  const auto finding = [](const char* leaves) {
    return Rails(Wired({{8, "ABCD"}, {1, leaves}})).witnesses.at(0).text;
  };
  EXPECT_EQ(finding("BCCD"), "s8: mlx5_0 and mlx5_1 are on the wrong rails");
  EXPECT_EQ(finding("CACD"), "s8: mlx5_0 and mlx5_1 are on the wrong rails");
  EXPECT_EQ(finding("BADC"), "s8: mlx5_0 and mlx5_1 and mlx5_2 and mlx5_3 are on the wrong rails");
  EXPECT_THAT(Findings(Rails(Wired({{3, "ABCDEFGHIJK"}, {1, "ABKDEFGHIJC"}}))),
              ElementsAre("s3: mlx5_2 and mlx5_10 are crossed"));
}

TEST(Rails, SayWhatElseIsOnTheLeaf) {
  const Result result = Rails(Wired({{8, "ABCDE"}, {1, "BBCDZ"}}));
  EXPECT_EQ(result.summary, "2 of 45 adapters on 5 leaves on the wrong rail");
  EXPECT_THAT(
      result.witnesses.at(0).steps,
      ElementsAre(
          "s8 mlx5_0 port 1 is cabled to B port 9, where 9 of 10 adapters are mlx5_1, not mlx5_0",
          "s8 mlx5_4 port 1 is cabled to Z port 1, which has no other adapter of such servers"));
  EXPECT_THAT(result.witnesses[0].places, SizeIs(2));
}

TEST(Rails, NeedThreeServersOfAModel) {
  EXPECT_EQ(Outcome({{2, "ABCD"}}), "skipped");
  EXPECT_EQ(Outcome({{3, "ABCD"}}), "0 of 12");
}

TEST(Rails, OfServersWithTwoAdaptersNeedFourOfThemAndMostOfTheFabric) {
  EXPECT_EQ(Outcome({{3, "AB"}}), "skipped");
  EXPECT_EQ(Outcome({{4, "AB"}, {7, "Z"}}), "0 of 8");
  EXPECT_EQ(Outcome({{4, "AB"}, {8, "Z"}}), "skipped");
  EXPECT_EQ(Outcome({{3, "ABC"}, {20, "Z"}}), "0 of 9");
}

TEST(Rails, TakeAServerWithOverHalfOfAModelsAdaptersForTheCommonestSuchModel) {
  EXPECT_EQ(Outcome({{4, "ABCD"}, {1, "AB.D"}}), "0 of 19");
  EXPECT_EQ(Outcome({{4, "ABCD"}, {1, "AB"}}), "0 of 16");
  EXPECT_EQ(Outcome({{4, "ABCD"}, {1, "ABC.E"}}), "0 of 16");
  EXPECT_EQ(Outcome({{4, "ABCD"}, {3, "EFG.H"}, {1, "ABC"}}), "0 of 31");
  EXPECT_EQ(Outcome({{3, "ABCD"}, {4, "EFG.H"}, {1, "EFG"}}), "0 of 31");
}

TEST(Rails, StartNoModelFromALoneServerOnceThereAreSixtyFour) {
  const auto beside = [](unsigned oddities, Batches batches) {
    for (unsigned i = 0; i < oddities; ++i) {
      batches.push_back({1, std::string(4 + i, '.') + "VWXYZ"});
    }
    return Outcome(batches);
  };
  EXPECT_EQ(beside(63, {{1, "ABCD"}, {2, "ABC"}}), "0 of 9");
  EXPECT_EQ(beside(64, {{1, "ABCD"}, {2, "ABC"}}), "skipped");
  EXPECT_EQ(beside(64, {{2, "ABCD"}, {1, "ABC"}}), "0 of 11");
}

TEST(Rails, MayShareALeafUpToHalfOfAServer) {
  EXPECT_EQ(Outcome({{3, "AABB"}}), "0 of 12");
  EXPECT_EQ(Outcome({{3, "AAAB"}}), "skipped");
  // Leaves that hold whole servers say nothing against the rails of the others.
  EXPECT_EQ(Outcome({{4, "ABCD"}, {2, "ZZZZ"}}), "0 of 16");
}

TEST(Rails, NeedOverThreeLeavesInFourToAgree) {
  Batches batches{{2, "AABB"}, {2, "CCDD"}, {2, "EEFF"}, {2, "GHGH"}};
  EXPECT_EQ(Outcome(batches), "skipped");
  batches.push_back({2, "IIJJ"});
  EXPECT_EQ(Outcome(batches), "0 of 40");
}

TEST(Rails, NeedTwoThirdsOfTheAdaptersOnThem) {
  EXPECT_EQ(Outcome({{1, "ABX"}, {1, "ABY"}, {1, "ABZ"}}), "0 of 6");
  EXPECT_EQ(Outcome({{1, "ABCUX"}, {1, "ABCVY"}, {1, "ABCWZ"}}), "skipped");
}

TEST(Rails, NeedTwoThirdsOfTheServersSoundOrThreeQuartersOfThoseWithTwoAdapters) {
  EXPECT_EQ(Outcome({{2, "ABCD"}, {1, "BACD"}}), "2 of 12");
  EXPECT_EQ(Outcome({{3, "ABCD"}, {1, "BACD"}, {1, "ABDC"}}), "skipped");
  EXPECT_EQ(Outcome({{6, "AB"}, {1, "AA"}, {1, "BB"}}), "2 of 16");
  EXPECT_EQ(Outcome({{5, "AB"}, {1, "AA"}, {1, "BB"}}), "skipped");
}

TEST(Rails, LeaveAloneAnAdapterOfWhichOverAQuarterAreElsewhere) {
  EXPECT_EQ(Outcome({{6, "ABCDE"}, {2, "ABCED"}}), "4 of 40");
  EXPECT_EQ(Outcome({{5, "ABCDE"}, {2, "ABCED"}}), "0 of 31");
  EXPECT_EQ(Outcome({{5, "ABCD"}, {1, "ABCY"}, {1, "ABCZ"}}), "0 of 26");
  // With half of the adapters left alone, the model is not wired by rail.
  EXPECT_EQ(Outcome({{5, "ABCD"}, {2, "ABDC"}}), "skipped");
}

TEST(Rails, ReportAnAdapterAloneOnALeafOnlyIfMostOfItsServerIsOnRails) {
  EXPECT_EQ(Outcome({{8, "ABCD"}, {1, "ABCZ"}}), "1 of 36");
  EXPECT_EQ(Outcome({{8, "ABCD"}, {1, "ABYZ"}}), "0 of 34");
  EXPECT_EQ(Outcome({{8, "ABCD"}, {1, "ABCZ"}, {1, "ABZD"}}), "0 of 38");
}

TEST(Rails, AllowForDevicesThatTookTheNumbersOfADeadOne) {
  const auto reported = [](const char* leaves, KnownBy known_by = KnownBy::kName) {
    return Rails(Wired({{8, "ABCD"}, {1, leaves}}, known_by)).violations;
  };
  for (const char* leaves : {"ABD", "ACD", "BCD"}) EXPECT_EQ(reported(leaves), 0) << leaves;
  EXPECT_EQ(reported("BAD"), 3);
  EXPECT_EQ(reported("BBC"), 1);
  EXPECT_EQ(reported("CBD"), 2);
  EXPECT_EQ(reported(".ACD"), 1);
  EXPECT_EQ(reported("ABZ"), 1);
  // A PCIe address does not change.
  EXPECT_EQ(reported("ACD", KnownBy::kBoth), 2);
}

TEST(Rails, JudgeAnAdapterWithAnAddressAndANameOnce) {
  const Batches batches{{8, "ABCD"}, {1, "BADC"}, {1, "Z"}};
  EXPECT_EQ(Outcome(batches, KnownBy::kBoth), "4 of 36");
  EXPECT_THAT(Findings(Rails(Wired({{3, "ABCD"}, {1, "BACD"}}, KnownBy::kBoth))),
              ElementsAre("s3: mlx5_0 and mlx5_1 are crossed"));
}

TEST(Rails, NameAnAdapterByItsAddressWhereItsDescriptionHasOnlyTheServer) {
  Cables cables = Wired({{3, "ABCD"}, {1, "BACD"}}, KnownBy::kBoth);
  for (Cable& cable : cables) cable.lower.node[2] = '#';
  EXPECT_THAT(Findings(Rails(cables)), ElementsAre("s3: B0D0F0 and B1D0F0 are crossed"));
}

TEST(Rails, OfUnnamedAdaptersNeedThreeInFourOnTwoRailsOrMore) {
  EXPECT_EQ(Outcome({{3, "AB"}, {1, "BA"}}, KnownBy::kAddress), "2 of 8");
  EXPECT_EQ(Outcome({{2, "AB"}, {1, "BA"}}, KnownBy::kAddress), "skipped");
  EXPECT_EQ(Outcome({{7, "A"}, {1, "AA"}}, KnownBy::kAddress), "skipped");
}

TEST(Rails, HoldAnUnnamedAdapterAgainstTheNamedOnesOnItsLeaf) {
  Cables cables = Wired({{4, "ABCD"}}, KnownBy::kBoth);
  cables.push_back({{"localhost", 1, "B0D0F0/0/0/1"}, {Switch("B"), 9}});
  EXPECT_THAT(Findings(Rails(cables)),
              ElementsAre("localhost port 1: B0D0F0 is on the wrong rail"));
}

TEST(Rails, LeaveAloneServersThatShareAName) {
  Cables cables = Wired({{4, "ABCD"}, {2, "BACD"}});
  for (size_t i = 16; i < 24; ++i) cables[i].lower.node = fmt::format("new mlx5_{}#{}", i % 4, i);
  EXPECT_EQ(Rails(cables).summary, "all 16 adapters on 4 leaves are on their rails");
}

TEST(Rails, TellThePortsOfAnAdapterApartButNotItsPlanes) {
  const Cables crossed = Wired({{3, "ABCD"}, {1, "BACD"}});
  Cables dual = crossed;
  for (size_t i = 0; i < dual.size(); ++i) {
    dual[i].lower = {fmt::format("s{} mlx5_{}", i / 4, i / 2 % 2), static_cast<PortNum>(i % 2 + 1)};
  }
  EXPECT_THAT(Rails(dual).witnesses.at(0).steps,
              UnorderedElementsAre(testing::EndsWith("are mlx5_0 port 2, not mlx5_0"),
                                   testing::EndsWith("are mlx5_0, not mlx5_0 port 2")));
  EXPECT_EQ(Rails(OnTwoPlanes(crossed)).summary, "2 of 16 adapters on 4 leaves on the wrong rail");
}

}  // namespace
}  // namespace ibverify
