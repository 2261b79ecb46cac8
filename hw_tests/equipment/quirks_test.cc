// `check --live` and `snapshot` against what real equipment does, and ibsim does not.
#include <fmt/core.h>

#include "hw_tests/rigs/sim/live_fixture.h"
#include "src/fabric/generate/shapes.h"
#include "src/formats/input/output_file.h"
#include "verify/check.h"

namespace ibverify {
namespace {

using testing::HasSubstr;

class Quirks : public LiveTest {
 protected:
  // With a group that is too large for one packet of the SA's answer.
  void StartWithAGroup(const SmSettings& settings = {.engine = "ftree"}) {
    RestartSm(settings);
    for (size_t n = 0; n < 5; ++n) joins_.push_back(subnet().Join(host(n), {"ff12:401b:ffff::1"}));
  }
  void TearDown() override {
    joins_.clear();
    LiveTest::TearDown();
  }

  Json With(const std::string& quirks, const std::vector<std::string>& options = {}) {
    quirks_ = quirks;
    return CheckLive(options);
  }
  Evidence SnapshotWith(const std::string& quirks, const std::vector<std::string>& options = {}) {
    quirks_ = quirks;
    const EvidencePath snapshot = Snapshot(options);
    return ReadEvidence({&snapshot, 1});
  }

  // The requirements whose status differs.
  static std::map<std::string, std::string> Changes(const Json& before, const Json& after) {
    std::map<std::string, std::string> changes;
    for (const auto& [id, result] : after.items()) {
      if (result.contains("status") && result["status"] != before[id]["status"]) {
        changes[id] = result["status"];
      }
    }
    return changes;
  }

  std::vector<Joined> joins_;
};

TEST_F(Quirks, TheLayerIsSeenByOtherTools) {
  StartWithAGroup();
  const auto query = [](const std::vector<std::string>& words) {
    return OutputOf(rig().Run(host(0), {.words = words}), words[0]);
  };
  EXPECT_THAT(query({"smpquery", "-D", "portinfo", "0,1", "0"}),
              testing::ContainsRegex("LinkState:\\.+\\?\\(0\\)|LinkState:\\.+NoChange"));
  EXPECT_THAT(query({"smpquery", "-D", "portinfo", "0,1", "1"}),
              testing::ContainsRegex("PartEnforceInb:\\.+1"));
  EXPECT_THAT(query({"smpquery", "-D", "switchinfo", "0,1"}),
              testing::ContainsRegex("MulticastFDBTop:\\.+0xc01f"));
  EXPECT_THAT(query({"perfquery", "-x"}), HasSubstr("SymbolErrorCounter"));
  EXPECT_THAT(query({"saquery", "NR"}), HasSubstr("L3_3"));
}

TEST_F(Quirks, ThoseThatHideNothingChangeNothing) {
  StartWithAGroup();
  const Json plain = With("");
  EXPECT_EQ(plain["verdict"], "pass");
  EXPECT_EQ(plain["mcast.minimal-tree"]["status"], "pass");
  for (const char* quirks : {"busy", "lossy", "busy,lossy", "virtual_ports", "small_vl15"}) {
    EXPECT_EQ(Json::diff(plain, With(quirks)), Json::array()) << quirks;
  }
  for (const char* quirks : {"none", "sa_needs_key", "xdr"}) {
    EXPECT_THAT(Changes(plain, With(quirks)), testing::IsEmpty()) << quirks;
  }
}

TEST_F(Quirks, PathSlsAreReadFromABusySaThatNeedsItsKey) {
  subnet().Recable(Ring(5));
  RestartSm({.engine = "lash", .options = {"--qos"}});
  EXPECT_EQ(With("busy,lossy,sa_needs_key")["route.credit-loop-free"]["status"], "pass");
}

TEST_F(Quirks, XdrIsReadAndSaved) {
  const Evidence evidence = SnapshotWith("xdr");
  const Topology& topology = evidence.fabric->topology;
  EXPECT_EQ(Name(topology.port(topology.hosts()[0]).rate), "4xXDR");
}

TEST_F(Quirks, ALinkBelowWhatBothEndsSupportWarns) {
  RestartSm({.engine = "ftree"});
  const Json result = With("slow_links")["topology.link-rate"];
  EXPECT_EQ(result["violations"], 48);
  EXPECT_THAT(Witnesses(result), HasSubstr("support 4xEDR"));
  EXPECT_THAT(Witnesses(result), HasSubstr("4xQDR enabled"));
}

TEST_F(Quirks, AFabricIsReadFromTheSwitchThatItsSmRunsOn) {
  sim().Load(
      "Switch 4 \"s\"\n[1] \"t\"[1]\n[2] \"a\"[1]\n\nSwitch 4 \"t\"\n[1] \"s\"[1]\n[2] \"b\"[1]\n\n"
      "Ca 1 \"a\"\n[1] \"s\"[2]\n\nCa 1 \"b\"\n[1] \"t\"[2]\n");
  RestartSm({});
  for (const char* quirks : {"", "none"}) {
    const Json live = With(quirks);
    EXPECT_EQ(live["verdict"], "pass");
    EXPECT_EQ(live["route.reachable"]["metrics"]["pairs"], 2);
  }
  EXPECT_THAT(subnet().sm().Log(), testing::Not(HasSubstr("nsupported attribute")));
}

TEST_F(Quirks, AHostThatWaitsForItsLidMayShow65535) {
  RestartSm({.engine = "ftree"});
  Console("Clear \"H-0002c90000100010\"");
  Console("ReLink \"H-0002c90000100010\"");
  const Json plain = With("");
  EXPECT_EQ(Json::diff(plain, With("permissive_lid")), Json::array());
}

TEST_F(Quirks, PrivateTablesCostOnlyWhatNeedsTheRoutes) {
  StartWithAGroup();
  const Json live = With("private_tables");
  EXPECT_EQ(live["verdict"], "pass");
  EXPECT_THAT(live["route.reachable"]["reason"], HasSubstr("private tables"));
  EXPECT_EQ(live["mcast.delivers"]["status"], "pass");
  EXPECT_THAT(Ibverify({"check", "--live", kPatientTimeout}).out, HasSubstr("private tables"));
  // The same LinearFDBTop, from a switch that says that it has no private tables.
  EXPECT_EQ(With("empty_tables")["route.reachable"]["status"], "fail");
}

TEST_F(Quirks, AdaptiveRoutingIsNoStaticPass) {
  RestartSm({.engine = "ftree"});
  for (const char* quirks : {"adaptive", "shield"}) {
    const Json result = With(quirks)["route.credit-loop-free"];
    EXPECT_NE(result["status"], "pass") << quirks;
    EXPECT_THAT(result.dump(), HasSubstr("daptive")) << quirks;
  }
}

TEST_F(Quirks, AMemberThatHasLeftTheFabricCostsOnlyTheJudgementOfSpareBits) {
  StartWithAGroup();
  const Json plain = With("");
  const std::map<std::string, std::string> expected{{"mcast.minimal-tree", "skipped"}};
  EXPECT_EQ(Changes(plain, With("departed_member")), expected);
}

TEST_F(Quirks, WideCountersShowARiseWhereNarrowOnesAreStuck) {
  RestartSm({.engine = "ftree"});
  quirks_ = "worn_counters";
  const EvidencePath before = Snapshot();
  EXPECT_EQ(Report({"--live", "--since", before})["port.errors"]["status"], "pass");
  Console(fmt::format("PerformanceSet \"{}\"[3] PortCounters.PortRcvErrors=700", kLeaf));
  const Json result = Report({"--live", "--since", before})["port.errors"];
  EXPECT_EQ(result["violations"], 1);
  EXPECT_THAT(Witnesses(result), HasSubstr("rose by 700"));
}

TEST_F(Quirks, OurOwnSmpsAreNotDropped) {
  RestartSm({.engine = "ftree"});
  const auto dropped = [&](const std::vector<std::string>& options) {
    const Evidence evidence = SnapshotWith("small_vl15", options);
    const CounterReading& reading = evidence.Find<Health>()->readings.at(0).reading;
    return reading.ports.begin()->second[ErrorCounterNamed("VL15Dropped").value()];
  };
  EXPECT_EQ(dropped({}), 0);
  // Where it is told to send too many, it soon slows down.
  EXPECT_THAT(dropped({"--outstanding=8"}), testing::AllOf(testing::Gt(0), testing::Lt(20)));
}

TEST_F(Quirks, PortsWithTheirOwnMKeysAreReadWithTheSmsCache) {
  RestartSm({.engine = "ftree", .folder = folder_.path()});
  const Json plain = With("");
  const Topology topology = TopologyOf(Snapshot());
  std::string keys;
  for (const Port& port : topology.ports()) {
    keys += fmt::format("{} {:#018x}\n\n", port.guid, ~Raw(port.guid));
  }
  WriteFile(folder_.path() + "/guid2mkey", keys);  // OpenSM has written `neighbors`.
  EXPECT_EQ(Json::diff(plain, With("m_keys", {"--m-key-files", folder_.path()})), Json::array());
  EXPECT_THAT(Ibverify({"check", "--live"}).err, HasSubstr("--m-key"));
}

}  // namespace
}  // namespace ibverify
