// Unicast routing: each engine on its kind of fabric, determinism, and failures.
#include <fmt/core.h>

#include <ctime>

#include "hw_tests/subnet/spare.h"
#include "hw_tests/subnet/subnet_suite.h"
#include "src/fabric/generate/failures.h"
#include "src/fabric/generate/shapes.h"

namespace ibverify {
namespace {

// The fabric as it stands, under its own SM. The one suite that disturbs nothing.
using RunningFabric = SubnetTest;

TEST_F(RunningFabric, MeetsEveryRequirement) {
  if (rig().capabilities().recable) RestartSm({.engine = "ftree"});
  EXPECT_THAT(Checked(subnet().Snapshot({"--interval", "0.2"})),
              Satisfy("topology.consistent topology.responsive route.* port.errors sm.*"));
}

struct EngineCase {
  std::string name;
  Topology (*fabric)();
  SmSettings settings;
  std::string multicast = "mcast.*";  // The multicast requirements that it meets.
};
void PrintTo(const EngineCase& each, std::ostream* out) { *out << each.name; }

Topology Tree() { return Pgft({.down = {3, 3, 4}, .up = {1, 3, 3}}); }
Topology TreeWithParallelCables() { return Pgft({{4, 4}, {1, 2}, {1, 2}}); }
Topology FiveInARing() { return Ring(5, 2); }
Topology FiveByFive() { return Torus({5, 5}); }

SmSettings Torus2Qos() {
  const Topology torus = FiveByFive();
  const auto guid = [&](NodeId at) { return torus.node(at).guid; };
  return {.engine = "torus-2QoS",
          .options = {"--qos", "--torus_config=torus.conf"},
          .files = {{"torus.conf", fmt::format("torus 5 5 1\nxp_link {0} {1}\nyp_link {0} {2}\n",
                                               guid(0), guid(1), guid(5))}}};
}

class Engine : public SubnetTest, public testing::WithParamInterface<EngineCase> {};

TEST_P(Engine, MeetsEveryRequirement) {
  REQUIRE_CAPABILITY(recable);
  subnet().Recable(GetParam().fabric());
  RestartSm(GetParam().settings);
  EXPECT_EQ(subnet().sm().RoutedBy(), GetParam().settings.engine) << "OpenSM fell back";
  // A join over broken routes would only time out, and tell nothing of the cause.
  ASSERT_THAT(Checked(subnet().Snapshot()), Satisfy("route.reachable"));
  std::vector<Joined> members;
  for (const size_t n : {1, 4, 7, 9})
    members.push_back(subnet().Join(host(n), {"ff12:401b:ffff::7"}));
  EXPECT_THAT(
      Checked(subnet().Snapshot()),
      Satisfy("topology.consistent topology.link-rate route.* sm.* " + GetParam().multicast));
}

INSTANTIATE_TEST_SUITE_P(
    , Engine,
    testing::ValuesIn(std::vector<EngineCase>{
        {"ftree", Tree, {.engine = "ftree"}},
        {"ftree_parallel_cables", TreeWithParallelCables, {.engine = "ftree"}},
        {"updn", Tree, {.engine = "updn"}},
        {"updn_lmc2", Tree, {.engine = "updn", .options = {"--lmc=2"}}},
        {"minhop", Tree, {.engine = "minhop"}},
        {"dfsssp_tree", Tree, {.engine = "dfsssp", .options = {"--qos"}}},
        // Whether its tree closes a credit loop depends on the SLs that it draws at random.
        {"dfsssp_ring",
         FiveInARing,
         {.engine = "dfsssp", .options = {"--qos"}},
         "mcast.delivers mcast.loop-free mcast.minimal-tree"},
        {"lash_ring", FiveInARing, {.engine = "lash", .options = {"--qos"}}},
        {"torus_2QoS", FiveByFive, Torus2Qos()},
    }),
    testing::PrintToStringParamName());

class Fallback : public SubnetTest {
  void SetUp() override { REQUIRE_CAPABILITY(recable); }
};

TEST_F(Fallback, IsNoticedThoughTheSubnetComesUp) {
  subnet().Recable(FailCables(Tree(), 1, /*seed=*/1));
  RestartSm({.engine = "ftree"});
  if (subnet().sm().RoutedBy() == "ftree") GTEST_SKIP() << "this ftree routes a damaged tree";
  EXPECT_EQ(subnet().sm().RoutedBy(), "minhop");
}

TEST_F(Fallback, ToMinhopOnARingIsACreditLoop) {
  subnet().Recable(FiveInARing());
  RestartSm({.engine = "ftree"});
  EXPECT_EQ(ResultOf(Checked(subnet().Snapshot()), "route.credit-loop-free").status, Status::kFail);
}

// Runs on whatever fabric the rig has, with the engines that need no SLs.
class AnyEngine : public SubnetTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    REQUIRE_CAPABILITY(restart_sm);
    SubnetTest::SetUp();
    if (!IsSkipped()) RestartSm(settings());
  }
  static SmSettings settings() { return {.engine = GetParam()}; }
};
const auto kEngines = testing::Values("ftree", "updn", "minhop");
std::string EngineName(const testing::TestParamInfo<std::string>& info) { return info.param; }

class Determinism : public AnyEngine {};
INSTANTIATE_TEST_SUITE_P(, Determinism, kEngines, EngineName);

TEST_P(Determinism, AcrossRestarts) {
  const EvidencePath before = subnet().Snapshot();
  RestartSm(settings());
  EXPECT_THAT(Diffed(before, subnet().Snapshot()), Satisfy("route.deterministic"));
}

TEST_P(Determinism, AcrossSmPlacement) {
  const EvidencePath before = subnet().Snapshot();
  RestartSm(settings(), rig().hosts().back());
  EXPECT_THAT(Diffed(before, subnet().Snapshot()), Satisfy("route.deterministic"));
}

TEST_P(Determinism, AcrossSmPlacementOnANewFabric) {
  REQUIRE_CAPABILITY(recable);
  const EvidencePath before = subnet().Snapshot();
  SubnetTest::SetUp();
  RestartSm(settings(), rig().hosts().back());
  EXPECT_THAT(Diffed(before, subnet().Snapshot()), Satisfy("route.deterministic"));
}

TEST_P(Determinism, AcrossAFailureThatWasMended) {
  REQUIRE_CAPABILITY(unplug);
  const EvidencePath before = subnet().Snapshot();
  const Topology topology = TopologyOf(before);
  const std::optional<PortId> cable = AnySpareCable(topology);
  if (!cable) GTEST_SKIP() << "no cable can be spared";
  subnet().Unplug(topology, {*cable}).Now();
  EXPECT_THAT(Diffed(before, subnet().Snapshot()), Satisfy("route.deterministic"));
}

// Whether a damaged fabric has the same routes however it came to be so.
class History : public SubnetTest {
 protected:
  void SetUp() override {
    REQUIRE_CAPABILITY(recable);
    SubnetTest::SetUp();
  }

  static Results LiveFailureAgainstRestart(const std::string& engine) {
    RestartSm({.engine = engine});
    const Topology topology = TopologyOf(subnet().Snapshot());
    const Undo outage = subnet().Unplug(topology, {AnySpareCable(topology).value()});
    const EvidencePath after_failure = subnet().Snapshot();
    RestartSm({.engine = engine});
    return Diffed(after_failure, subnet().Snapshot());
  }
};

TEST_F(History, DoesNotShowInDfssspsTables) {
  EXPECT_THAT(LiveFailureAgainstRestart("dfsssp"), Satisfy("route.deterministic"));
}

TEST_F(History, ShowsInMinhopAndSoInFtree) {
  for (const char* engine : {"minhop", "ftree"}) {
    EXPECT_THAT(LiveFailureAgainstRestart(engine),
                ShowKnownFault("routes-depend-on-history", "route.deterministic"))
        << engine;
  }
}

// dfsssp draws SLs with rand(), seeded by the clock.
TEST_F(History, OfTheClockShowsInDfsssp) {
  const SmSettings settings{.engine = "dfsssp", .options = {"--qos"}};
  subnet().Recable(FiveByFive());
  RestartSm(settings);
  const std::time_t started = std::time(nullptr);
  const EvidencePath before = subnet().Snapshot();
  WaitUntil([&] { return std::time(nullptr) != started; });
  RestartSm(settings);
  EXPECT_THAT(Diffed(before, subnet().Snapshot()),
              ShowKnownFault("dfsssp-random-sls", "route.deterministic"));
}

class Failure : public AnyEngine {
 protected:
  void SetUp() override {
    REQUIRE_CAPABILITY(unplug);
    AnyEngine::SetUp();
    if (!IsSkipped()) healthy_ = TopologyOf(subnet().Snapshot());
  }

  // All hosts are there, `cables_out` cables are not, and every packet arrives.
  void ExpectDelivery(size_t cables_out) {
    const EvidencePath snapshot = subnet().Snapshot();
    const Topology topology = TopologyOf(snapshot);
    EXPECT_EQ(topology.hosts().size(), healthy_.hosts().size());
    EXPECT_EQ(topology.cable_count(), healthy_.cable_count() - cables_out);
    EXPECT_THAT(Checked(snapshot), Satisfy("topology.consistent route.reachable route.loop-free"));
  }

  Topology healthy_;
};
INSTANTIATE_TEST_SUITE_P(, Failure, kEngines, EngineName);

TEST_P(Failure, OfACableIsRoutedAroundAndRecoveredFrom) {
  const std::optional<PortId> cable = AnySpareCable(healthy_);
  if (!cable) GTEST_SKIP() << "no cable can be spared";
  Undo outage = subnet().Unplug(healthy_, {*cable});
  ExpectDelivery(1);
  outage.Now();
  ExpectDelivery(0);
}

TEST_P(Failure, OfASwitchIsRoutedAroundAndRecoveredFrom) {
  const std::vector<PortId> cables = AnySpareSwitch(healthy_);
  if (cables.empty()) GTEST_SKIP() << "no switch can be spared";
  Undo outage = subnet().Unplug(healthy_, cables);
  ExpectDelivery(cables.size());
  outage.Now();
  ExpectDelivery(0);
}

TEST_P(Failure, IsNoticedFromTheSwitchesTrap) {
  const std::optional<PortId> cable = AnySpareCable(healthy_);
  if (!cable) GTEST_SKIP() << "no cable can be spared";
  RestartSm({.engine = GetParam(), .sweep_on_trap = true});
  const Undo outage = subnet().Unplug(healthy_, {*cable});
  WaitUntil([] {
    return subnet().Ibverify("check", {"--live", "--only", "route.reachable"}).ok();
  });
  ExpectDelivery(1);
}

}  // namespace
}  // namespace ibverify
