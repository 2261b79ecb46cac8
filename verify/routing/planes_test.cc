// Routes on a fabric with XDR planes.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/topology_builder.h"
#include "verify/forwarding/testing.h"
#include "verify/routing/testing.h"
#include "verify/trace/trace.h"

namespace ibverify {
namespace {

using testing::HasSubstr;

// One switch of two chips, joined by their ports 3. Hosts a and b, with LIDs 3 and 4, have a port
// on each chip.
Evidence TwoPlanes() {
  const auto chip = [](unsigned plane, PortNum number) {
    return PortFacts{.node = {Guid{plane}, NodeType::kSwitch,
                              plane == 1 ? "MF0;sw:Q3400_RA/U1" : "MF0;sw:Q3400_RA/U2"},
                     .number = number,
                     .lid = number == 0 ? static_cast<Lid>(plane) : kNoLid};
  };
  TopologyBuilder builder;
  builder.AddCable(chip(1, 3), chip(2, 3));
  for (const PortNum plane : {1, 2}) {
    builder.AddPort(chip(plane, 0));
    for (const PortNum host : {1, 2}) {
      builder.AddCable(chip(plane, host),
                       {.node = {Guid{16U * host}, NodeType::kCa, host == 1 ? "a" : "b"},
                        .number = plane,
                        .guid = Guid{16U * host},
                        .lid = static_cast<Lid>(host + 2),
                        .rate = {1, Speed::kXdr}});
    }
  }
  Evidence evidence;
  evidence.fabric = {.topology = builder.Build(),
                     .unicast = UnicastTables({{255, 0, 3, 1, 2}, {255, 3, 0, 1, 2}}, Lid{4})};
  return evidence;
}

TEST(Planes, AreEachCheckedOnTheirOwn) {
  Results results = JudgeRouting(TwoPlanes());
  EXPECT_EQ(results["route.reachable"].summary, "all 4 pairs arrive");
  EXPECT_EQ(results["route.switch-reachable"].status, Status::kPass);
}

TEST(Planes, ARouteThatLeavesItsPlaneFailsInCheckAndInTrace) {
  Evidence evidence = TwoPlanes();
  EXPECT_TRUE(Trace(evidence, {"a", "b"}).at(0).arrives());
  evidence.fabric->unicast->Set(1, Lid{4}, 3);
  const Result result = JudgeRouting(evidence)["route.reachable"];
  EXPECT_EQ(result.violations, 1);
  EXPECT_THAT(result.witnesses.at(0).text, HasSubstr("port 3, which leads to another plane"));
  const std::vector<Journey> journeys = Trace(evidence, {"a", "b"});
  ASSERT_EQ(journeys.size(), 1);
  EXPECT_FALSE(journeys[0].arrives());
  EXPECT_EQ(journeys[0].notes.at(0), "this is plane 2; it arrives on 1 of 2 planes");
}

TEST(Planes, AFindingIsOfItsOwnPlane) {
  Fabric fabric = Routed(Doubled(AssignLids(Ring(5))));
  EXPECT_THAT(JudgeRouting(fabric)["route.credit-loop-free"].witnesses.back().steps,
              testing::Each(HasSubstr(" port 2 sends to lid")));
  fabric.unicast->Set(5, Lid{1}, 2);
  Results results = JudgeRouting(fabric);
  EXPECT_EQ(results["route.loop-free"].summary, "4 pairs caught in a loop");
  EXPECT_THAT(results["route.loop-free"].witnesses.at(0).text, HasSubstr("go round S0' port 2 ->"));
}

TEST(Planes, RouteAdaptivelyIfOneDoes) {
  Fabric fabric = Routed(Doubled(AssignLids(Pgft({{1, 2}, {1, 2}}))));
  SetGroup(fabric, 0, Lid{2}, {2, 3});
  EXPECT_THAT(JudgeRouting(fabric)["route.reachable"].summary, HasSubstr("every adaptive branch"));
}

}  // namespace
}  // namespace ibverify
