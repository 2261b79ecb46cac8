// The router as a plug-in of stock OpenSM, judged from what ibsim's switches then hold.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

#include "hw_tests/subnet/subnet_suite.h"
#include "src/fabric/generate/failures.h"
#include "src/fabric/generate/tree_recipe.h"
#include "src/routing/router.h"
#include "verify/check.h"

namespace ibverify {
namespace {

using testing::HasSubstr;

class Plugin : public RigTest {
 protected:
  static Subnet& subnet() { return rig().subnet(); }

  void SetUp() override {
    REQUIRE_CAPABILITY(recable);
    setenv("LD_LIBRARY_PATH", std::filesystem::absolute("src/routing/opensm").c_str(), 1);
  }

  void Start(const Topology& topology, SmSettings settings = {}) {
    settings.engine = "ibverify,minhop";
    settings.files["opensm.conf"] += "event_plugin_name ibverify_router\n";
    subnet().Recable(topology);
    subnet().RestartSm(settings);
  }

  // Expects the switches to hold what Route() makes of the last state, and every check to pass.
  void ExpectRoutedAsByRoute(const std::vector<NodeId>& roots = {}) {
    ASSERT_EQ(subnet().sm().RoutedBy(), "ibverify") << subnet().sm().Log();
    const Evidence held = ReadEvidence(std::vector{subnet().Snapshot()});
    const Topology& topology = held.fabric.value().topology;
    Routing routing = Route(topology, {.roots = roots, .previous = last ? &*last : nullptr});
    for (NodeId at = 0; at < topology.switch_count(); ++at) {
      for (Lid lid{1}; lid <= topology.top_lid(); lid = lid + 1) {
        ASSERT_EQ(held.fabric->unicast.value().Get(at, lid), routing.tables.Get(at, lid))
            << topology.NodeName(at) << " to " << topology.LidName(lid);
      }
    }
    for (const Result& result : Check(held)) {
      EXPECT_NE(result.status, Status::kFail) << result.id << ": " << result.summary;
    }
    last = {.topology = topology, .unicast = routing.tables, .ca_order = routing.ca_order};
  }

  std::optional<Fabric> last;
};

TEST_F(Plugin, RoutesAnIrregularTreeWithAnLmc) {
  Start(Build({.shape = {{6, 5}, {1, 3}, {1, 2}},
               .seed = 2,
               .scrambled = true,
               .absent_hosts = 4,
               .dual_port_adapters = 2,
               .hosts_above_leaves = 2,
               .aggregation_nodes = true,
               .failed_cables = 3}),
        {.options = {"--lmc=1"}});
  ExpectRoutedAsByRoute();
}

TEST_F(Plugin, ReroutesFromItsLastTablesDespiteTheRouteCache) {
  const Topology tree = Build({.shape = FatTreeShape(3, 6)});
  Start(tree, {.options = {"--ucast_cache"}});
  ExpectRoutedAsByRoute();
  const std::vector<PortId> cables = SwitchCables(tree);
  {
    const Undo first = subnet().Unplug(tree, {cables[4]});
    ExpectRoutedAsByRoute();
    {
      const Undo leaf = subnet().Unplug(tree, {cables[9], cables[10], cables[11]});
      ExpectRoutedAsByRoute();
    }
    ExpectRoutedAsByRoute();
  }
  ExpectRoutedAsByRoute();
}

TEST_F(Plugin, BuildsMulticastTreesThatFitItsRoutes) {
  Start(Build({.shape = FatTreeShape(3, 4), .seed = 3, .failed_cables = 5}));
  std::vector<Joined> joins;
  for (const size_t index : {0, 5, 10, 15}) {
    const Host host = rig().hosts().at(index);
    joins.push_back(subnet().Join(host, {"ff12:401b:ffff::fff:100", "ff12:401b:ffff::fff:101"}));
  }
  ExpectRoutedAsByRoute();
  for (const Result& result : Check(ReadEvidence(std::vector{subnet().Snapshot()}),
                                    std::vector<std::string>{"mcast.delivers"})) {
    EXPECT_EQ(result.status, Status::kPass) << result.summary << result.reason;
  }
}

TEST_F(Plugin, TakesOpenSmsRootsFile) {
  const Topology tree = Build({.shape = {{4, 4}, {1, 4}}});
  Start(tree,
        {.options = {"--root_guid_file=roots"},
         .files = {{"roots", fmt::format("{}\n{}\n", tree.node(4).guid, tree.node(6).guid)}}});
  ExpectRoutedAsByRoute({4, 6});
}

TEST_F(Plugin, HandsARingToTheNextEngineAndTakesItBackOnceItIsCut) {
  const Topology ring = Ring(5);
  Start(ring);
  EXPECT_EQ(subnet().sm().RoutedBy(), "minhop");
  EXPECT_THAT(subnet().sm().Log(), HasSubstr("next engine: this fabric is no fat tree"));
  const Undo cut = subnet().Unplug(ring, {SwitchCables(ring)[0]});
  ExpectRoutedAsByRoute();
}

}  // namespace
}  // namespace ibverify
