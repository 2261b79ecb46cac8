// Plans, rails and symmetry, on a cluster of servers with one adapter on each of four rails.
#include <gmock/gmock.h>

#include <random>

#include "src/fabric/generate/shapes.h"
#include "src/fabric/input_error.h"
#include "src/fabric/topology_builder.h"
#include "verify/cli/scratch.h"
#include "verify/evidence/testing.h"
#include "verify/topology/area.h"

namespace ibverify {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct End {
  std::string node;
  PortNum port = 1;
  std::string label;
};

struct Cable {
  End lower, upper;
  LinkRate rate{4, Speed::kNdr};
};

using Cables = std::vector<Cable>;

std::string Switch(std::string_view name) { return fmt::format("MF0;{}:MQM9700/U1", name); }
std::string Leaf(unsigned rail) { return Switch(fmt::format("leaf-{}", rail)); }

// Server s has cable 4s + r, on rail r. The uplinks follow, to two spines, four from each leaf.
Cables Cluster(unsigned servers = 8) {
  Cables cables;
  for (unsigned server = 0; server < servers; ++server) {
    for (unsigned rail = 0; rail < 4; ++rail) {
      cables.push_back({{fmt::format("gpu{} mlx5_{}", server, rail)},
                        {Leaf(rail), static_cast<PortNum>(server + 1)}});
    }
  }
  for (unsigned link = 0; link < 16; ++link) {
    cables.push_back(
        {{Leaf(link / 4), static_cast<PortNum>(33 + link % 4)},
         {Switch(fmt::format("spine-{}", link % 2)), static_cast<PortNum>(link / 2 + 1)}});
  }
  return cables;
}

Topology Built(const Cables& cables) {
  const auto facts = [](const End& end, LinkRate rate) {
    const bool is_switch = end.node.starts_with("MF0;");
    // What follows a '#' tells nodes of one description apart.
    return PortFacts{.node = {Guid{std::hash<std::string>()(end.node)},
                              is_switch ? NodeType::kSwitch : NodeType::kCa,
                              std::string_view(end.node).substr(0, end.node.find('#')),
                              static_cast<PortNum>(is_switch ? 64 : 1)},
                     .number = end.port,
                     .rate = rate,
                     .label = end.label};
  };
  TopologyBuilder builder;
  for (const Cable& cable : cables)
    builder.AddCable(facts(cable.lower, cable.rate), facts(cable.upper, cable.rate));
  return builder.Build();
}

std::map<std::string, Result> Judge(Topology topology, const std::string& plan = "") {
  TopologyOptions options;
  if (!plan.empty()) options.plan = {ScratchFile("plan.csv", plan)};
  Evidence evidence = EvidenceOf(TopologyArea(options), {});
  evidence.fabric = {.topology = std::move(topology)};
  return ResultsOf(TopologyArea(), evidence);
}

Result Rails(const Cables& cables) { return Judge(Built(cables)).at("topology.rails"); }
Result Symmetric(const Cables& cables) { return Judge(Built(cables)).at("topology.symmetric"); }
Result AsPlanned(const Cables& cables, const std::string& plan) {
  return Judge(Built(cables), plan).at("topology.as-planned");
}

std::vector<std::string> Findings(const Result& result) {
  std::vector<std::string> texts;
  for (const Witness& witness : result.witnesses) texts.push_back(witness.text);
  return texts;
}

Cables Swapped(Cables cables, size_t a, size_t b) {
  std::swap(cables[a].upper, cables[b].upper);
  return cables;
}

std::string Sheet(const Cables& cables, std::string_view speed = "4xNDR") {
  std::string text = "Source,Source Port,Destination,Destination Port,Speed\n";
  for (const Cable& cable : cables) {
    text += fmt::format("{},{},{},{},{}\n", cable.lower.node, cable.lower.port, cable.upper.node,
                        cable.upper.port, speed);
  }
  return text;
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

TEST(Symmetric, NamesLeavesThatAreShortOfUplinks) {
  Cables cables = Cluster();
  EXPECT_EQ(Symmetric(cables).status, Status::kPass);
  cables.pop_back();
  EXPECT_THAT(Findings(Symmetric(cables)),
              ElementsAre("leaf-3 has 3 uplinks, where 3 of 4 such leaves have 4"));
  cables.resize(cables.size() - 2);
  EXPECT_EQ(Symmetric(cables).witnesses.at(0).size, 3);
}

TEST(Symmetric, AllowsASmallLeafForStorage) {
  Cables cables = Cluster();
  for (const PortNum port : {1, 2}) {
    cables.push_back({{fmt::format("oss{}", port)}, {Switch("storage"), port}});
    cables.push_back({{Switch("storage"), static_cast<PortNum>(32 + port)},
                      {Switch(fmt::format("spine-{}", port - 1)), 30}});
  }
  EXPECT_EQ(Symmetric(cables).status, Status::kPass);
}

TEST(Symmetric, CountsNoCableToASwitchOnTheSide) {
  Cables cables = Cluster();
  cables.push_back({{"old"}, {Switch("side"), 9}});
  for (const PortNum leaf : {1, 2}) cables.push_back({{Leaf(leaf), 40}, {Switch("side"), leaf}});
  EXPECT_EQ(Symmetric(cables).status, Status::kPass);
}

TEST(Symmetric, HoldsOnEveryLevelOfATree) {
  const Topology tree = Pgft({.down = {2, 2, 4}, .up = {1, 2, 2}});
  EXPECT_EQ(Judge(tree).at("topology.symmetric").status, Status::kPass);
  for (PortId id = 0; id < tree.switch_port_count(); ++id) {
    if (!tree.IsSwitch(tree.Neighbour(id))) continue;
    EXPECT_EQ(Judge(tree.Unplugged({&id, 1})).at("topology.symmetric").violations, 1)
        << tree.PortName(id);
  }
}

TEST(Plan, OneSwapIsOneFinding) {
  EXPECT_EQ(AsPlanned(Cluster(), Sheet(Cluster())).summary, "all 48 cables as planned");
  const Result result = AsPlanned(Swapped(Cluster(), 4, 5), Sheet(Cluster()));
  EXPECT_EQ(result.violations, 2);
  ASSERT_THAT(
      Findings(result),
      ElementsAre(HasSubstr(
          "swapped: gpu1 mlx5_0 port 1 leads to leaf-1 port 2, but should lead to leaf-0 port 2")));
  EXPECT_EQ(result.witnesses[0].part_keys.size(), 2);
  EXPECT_EQ(AsPlanned(Swapped(Swapped(Cluster(), 4, 5), 5, 6), Sheet(Cluster())).witnesses.size(),
            1);
}

TEST(Plan, OneDeadSwitchOrServerIsOneFinding) {
  for (const auto& [name, count] : {std::pair("leaf-2", 12), {"spine-0", 8}, {"gpu3", 4}}) {
    Cables cables = Cluster();
    std::erase_if(cables, [part = name](const Cable& cable) {
      return (cable.lower.node + cable.upper.node).find(part) != std::string::npos;
    });
    const Result result = AsPlanned(cables, Sheet(Cluster()));
    EXPECT_EQ(result.violations, count);
    EXPECT_THAT(Findings(result),
                ElementsAre(testing::StartsWith(fmt::format("{} is not in the fabric", name))));
    EXPECT_THAT(Findings(AsPlanned(Cluster(), Sheet(cables))),
                ElementsAre(HasSubstr("that are not in the plan")));
  }
}

TEST(Plan, ASlowerLinkFailsAndAPlannedOneDoesNotWarn) {
  Cables cables = Cluster();
  cables[0].rate.speed = Speed::kHdr;
  for (const char* speed : {"4xNDR", "ndr", "400G", "400 Gb/s", "400000", "NDR 4x", "4x100"}) {
    const Result result = AsPlanned(cables, Sheet(cables, speed));
    ASSERT_EQ(result.violations, 1) << speed;
    EXPECT_EQ(result.witnesses[0].size, 200) << speed;
  }
  auto results = Judge(Built(cables), Sheet(cables, "HDR"));
  EXPECT_EQ(results["topology.as-planned"].status, Status::kPass);
  EXPECT_EQ(results["topology.link-rate"].status, Status::kPass);
  EXPECT_EQ(Judge(Built(cables), Sheet(cables, ""))["topology.link-rate"].status, Status::kWarn);
  EXPECT_THROW(AsPlanned(cables, Sheet(cables, "fast")), InputError);
}

TEST(Plan, NamesAndPortsMatchAsPeopleWriteThem) {
  const Cables cables{{{"gpu1 mlx5_0"}, {Leaf(0), 35}}};
  for (const char* row :
       {"GPU1,GPU1 mlx5_0,LEAF-0,Port 35", "gpu1,mlx5_0,leaf-0/U1,1/18/1",
        "gpu1.example.org,mlx5_0/1,leaf-0,18/1", "gpu1/mlx5_0,P1,leaf-0:MQM9700,IB1/18/1",
        "gpu1,1,\"leaf-0\",35", "gpu1 mlx5_0,,leaf-0,35",
        "gpu1 mlx5_0,Port B9D0F0/0/0/1,leaf-0,Port 1/18/1",
        "gpu1\xc2\xa0mlx5_0,1.0,leaf-0,35.0\r"}) {
    const std::string plan =
        fmt::format("Rack 7\n#Fields:StartDevice,StartPort,EndDevice,EndPort\n{}\n,,,\n", row);
    EXPECT_EQ(AsPlanned(cables, plan).status, Status::kPass) << row;
  }
  EXPECT_EQ(
      AsPlanned(cables, "Device A;Port A;Device B;Port B\ngpu1;mlx5_0;leaf-0;1/18/2\n").status,
      Status::kFail);
}

TEST(Plan, MayCoverOnlyTheCablesBetweenSwitchesFromBothEnds) {
  const std::string chip = "MF0;core:MCS8500/L03/U2";
  const Cables cables{{{Leaf(0), 21}, {chip, 20}},
                      {{chip, 21}, {"MF0;core:MCS8500/S01/U1", 1}},
                      {{"gpu1 mlx5_0"}, {Leaf(0), 1}}};
  const Result result =
      AsPlanned(cables,
                "#StartDevice,StartPort,EndDevice,EndPort\nleaf-0,Port 21,CORE,Blade 3_Port "
                "2/20\ncore,Blade 03_Port 2/20,leaf-0,Port 21\n");
  EXPECT_EQ(result.summary,
            "all 1 cable as planned; not compared: 1 cable of a kind that the plan leaves out");
}

TEST(Plan, ThatCannotBeMeantIsRefused) {
  const auto refusal = [](const std::string& rows) -> std::string {
    try {
      return AsPlanned(Cluster(), "From,From Port,To,To Port\n" + rows).summary;
    } catch (const InputError& error) {
      return error.what();
    }
  };
  EXPECT_THAT(refusal("x,1,y,1\n"), HasSubstr("matches nothing"));
  EXPECT_THAT(refusal("leaf-0,1,a,1\nleaf-0,1/1/1,b,1\n"),
              HasSubstr("plan.csv:3: the plan gives leaf-0 1/1/1 a second cable"));
  EXPECT_THAT(refusal("leaf-0,1,a,1\nleaf-0,2"), HasSubstr("plan.csv:3: the row is cut short"));
  EXPECT_THAT(refusal("leaf-0,1,\"a,1\n"), HasSubstr("never closed"));
  EXPECT_THAT(refusal(""), HasSubstr("holds no cable"));
}

}  // namespace
}  // namespace ibverify
