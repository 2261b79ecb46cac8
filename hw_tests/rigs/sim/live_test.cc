// `check --live` and `snapshot` against faults that only a simulator can stage.
#include <fmt/core.h>

#include <set>

#include "hw_tests/rigs/sim/live_fixture.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/multicast/multicast_tables.h"
#include "src/formats/input/output_file.h"
#include "verify/check.h"

namespace ibverify {
namespace {

using testing::HasSubstr;
using Live = LiveTest;

TEST_F(Live, AgreesWithOpenSmsDumpsAt648Hosts) {
  subnet().Recable(Pgft(FatTreeShape(2, 36)));
  RestartSm({.engine = "ftree"});
  const Joined a = subnet().Join(host(1), {"ff12:401b:ffff::1", "ff12:401b:ffff::2"});
  const Joined b = subnet().Join(host(647), {"ff12:401b:ffff::1", "ff12:401b:ffff::2"});
  Json live = CheckLive();
  EXPECT_EQ(live["fabric"], Json({{"switches", 54}, {"ca_ports", 648}, {"links", 1296}}));
  EXPECT_EQ(live["route.reachable"]["metrics"]["pairs"], 648 * 647);
  EXPECT_EQ(live["mcast.delivers"]["status"], "pass");
  Json dumped = Report({subnet().SmDumps()});
  for (const char* only_live : {"topology.responsive", "sm.single-master", "partition.enforced"}) {
    EXPECT_EQ(live[only_live]["status"], "pass");
    dumped[only_live] = live[only_live];
  }
  EXPECT_EQ(Json::diff(live, dumped), Json::array());
}

TEST_F(Live, ReadsTheTablesThatDumpFtsReads) {
  RestartSm({.engine = "updn", .options = {"--lmc=2"}});
  const Joined a = subnet().Join(host(1), {"ff12:401b:ffff::1"});
  const Joined b = subnet().Join(host(14), {"ff12:401b:ffff::1"});
  const TemporaryFolder folder;
  const std::string script = "ibnetdiscover >topology && dump_fts >lfts && dump_fts -M >mfts";
  OutputOf(rig().Run(host(0), {.words = {"sh", "-c", "PATH=$PATH:/usr/sbin; " + script},
                               .directory = folder.path()}),
           script);
  const EvidencePath snapshot = subnet().Snapshot();
  const Evidence ours = ReadEvidence({&snapshot, 1});
  const Evidence theirs = ReadEvidence({&folder.path(), 1});
  EXPECT_TRUE(ours.fabric->unicast == theirs.fabric->unicast.value());
  EXPECT_TRUE(*ours.Find<MulticastTables>() == *theirs.Find<MulticastTables>());
  EXPECT_EQ(CheckLive()["route.reachable"]["metrics"]["pairs"], 16 * 15 * 4);
}

TEST_F(Live, FetchesSlsOnlyForACycle) {
  const auto has_sls = [] {
    const EvidencePath snapshot = subnet().Snapshot();
    return ReadEvidence({&snapshot, 1}).fabric->path_sls.has_value();
  };
  subnet().Recable(Ring(3));
  RestartSm({.engine = "lash", .options = {"--qos"}});
  EXPECT_FALSE(has_sls());
  subnet().Recable(Ring(5));
  RestartSm({.engine = "lash", .options = {"--qos"}});
  EXPECT_TRUE(has_sls());
  EXPECT_EQ(CheckLive()["route.credit-loop-free"]["status"], "pass");
  EXPECT_EQ(Report({subnet().SmDumps()})["route.credit-loop-free"]["status"], "fail");
}

TEST_F(Live, SeesALinkThatIsNotActive) {
  RestartSm({.engine = "ftree"});
  Console(fmt::format("Unlink \"{}\"[3]", kLeaf));
  Console(fmt::format("ReLink \"{}\"[3]", kLeaf));
  const Json live = CheckLive();
  EXPECT_EQ(live["route.reachable"]["status"], "fail");
  EXPECT_THAT(Witnesses(live["route.reachable"]), HasSubstr("Init"));
}

TEST_F(Live, ReportsASwitchThatDoesNotAnswer) {
  RestartSm({.engine = "ftree"});
  Console(fmt::format("Error \"{}\" 100", kSpine));
  const Json live = CheckLive();
  EXPECT_EQ(live["verdict"], "fail");
  EXPECT_EQ(live["topology.responsive"]["violations"], 4);
  EXPECT_THAT(Witnesses(live["topology.responsive"]), HasSubstr("does not answer"));
  EXPECT_EQ(live["route.reachable"]["status"], "skipped");
}

TEST_F(Live, NamesASwitchThatWithholdsItsTable) {
  RestartSm({.engine = "ftree"});
  Console(fmt::format("Error \"{}\" 100 0x19", kSpine));
  const Json live = CheckLive();
  EXPECT_THAT(Witnesses(live["topology.responsive"]),
              HasSubstr("L3_3 does not answer for its LinearForwardingTable"));
  EXPECT_EQ(live["route.reachable"]["reason"],
            "L3_3 does not answer for its LinearForwardingTable");
  EXPECT_EQ(live["mcast.loop-free"]["status"], "pass");
}

TEST_F(Live, SeesAnSlThatIsDroppedWhereThereIsNoCycle) {
  const auto with_map = [&](const std::string& map) {
    RestartSm({.engine = "ftree",
               .options = {"--qos", "--Pconfig=partitions.conf"},
               .files = {{"opensm.conf", "qos_swe_sl2vl " + map + ",0,0,0,0,0,0,0,0,0,0,0,0,0,0\n"},
                         {"partitions.conf", "Default,sl=1 : ALL=full;"}}});
    return CheckLive()["route.reachable"];
  };
  EXPECT_EQ(with_map("15,0")["status"], "pass");
  EXPECT_THAT(Witnesses(with_map("0,15")), HasSubstr("VL15"));
}

TEST_F(Live, ChecksTheRoutesAroundAHungHost) {
  RestartSm({.engine = "ftree"});
  Console("Error \"H-0002c90000100010\" 100");
  const Json live = CheckLive();
  EXPECT_EQ(live["topology.responsive"]["violations"], 1);
  EXPECT_EQ(live["route.reachable"]["status"], "pass");
}

TEST_F(Live, TellsATwinFromSilence) {
  Console("Guid \"H-0002c90000100010\" 0x0002c90000100004");
  EXPECT_THAT(Witnesses(Report({"--live"})["topology.responsive"]),
              HasSubstr("has GUID 0x0002c90000100004"));
}

TEST_F(Live, TellsATwinSwitchFromSilence) {
  Console(fmt::format("Guid \"{}\" 0x0002c90000200001", kLeaf));
  EXPECT_THAT(Witnesses(Report({"--live"})["topology.responsive"]),
              HasSubstr("has GUID 0x0002c90000200001"));
}

TEST_F(Live, AsksForNoCountersWhereItsOwnQueryWouldBeDiscarded) {
  RestartSm({.engine = "ftree"});
  Console(fmt::format("Unlink \"{}\"[1]", kLeaf));
  Console(fmt::format("ReLink \"{}\"[1]", kLeaf));
  const EvidencePath before = Snapshot();
  const Evidence evidence = ReadEvidence({&before, 1});
  for (const auto& [port, counts] : evidence.Find<Health>()->readings.at(0).reading.ports) {
    EXPECT_THAT(counts, testing::Each(0)) << Raw(port.guid);
  }
}

TEST_F(Live, FindsErrorsThatRoseSinceASnapshot) {
  RestartSm({.engine = "ftree"});
  const auto set = [](unsigned count) {
    Console(fmt::format("PerformanceSet \"{}\"[3] PortCounters.PortRcvErrors={}", kLeaf, count));
  };
  set(5);
  const EvidencePath before = subnet().Snapshot();
  EXPECT_EQ(Report({"--live", "--interval", "0"})["port.errors"]["status"], "pass");
  set(12);
  const Json live = Report({"--live", "--since", before})["port.errors"];
  EXPECT_EQ(live["violations"], 1);
  EXPECT_EQ(live["metrics"]["ports"], 96);
  EXPECT_THAT(Witnesses(live),
              HasSubstr("L1_2 port 3 (cabled to L2_2 port 1): PortRcvErrors rose by 7"));
  EXPECT_EQ(Report({subnet().Snapshot(), before})["port.errors"], live);
}

TEST_F(Live, ReadsWhatTheDiagnosticsPrint) {
  RestartSm({.engine = "ftree"});
  const TemporaryFolder folder;
  const auto save = [&](const std::vector<std::string>& words, const std::string& name) {
    WriteFile(folder.path() + "/" + name, rig().Run(host(0), {.words = words}).out);
    return folder.path() + "/" + name;
  };
  const std::string errors = save({"ibqueryerrors"}, "a");
  const std::string counters = save({"perfquery"}, "b");
  Console("PerformanceSet \"H-0002c90000100000\"[1] PortCounters.SymbolErrorCounter=3");
  EXPECT_EQ(Report({errors, save({"ibqueryerrors", "-r"}, "c")})["port.errors"]["violations"], 1);
  EXPECT_EQ(Report({counters, save({"perfquery"}, "d")})["port.errors"]["violations"], 1);
  EXPECT_EQ(Report({save({"saquery", "SMIR"}, "e")})["sm.single-master"]["status"], "pass");
}

TEST_F(Live, AFabricWithoutAnSmFails) {
  const Json live = CheckLive();
  EXPECT_EQ(live["sm.single-master"]["status"], "fail");
  EXPECT_EQ(live["route.reachable"]["status"], "skipped");
}

TEST_F(Live, AStandbyIsNoSecondMaster) {
  RestartSm({.options = {"--priority=9"}});
  const auto standby = subnet().StartAnotherSm({}, host(15));
  const Json result = CheckLive()["sm.single-master"];
  EXPECT_EQ(result["status"], "pass");
  EXPECT_THAT(result.dump(), HasSubstr("of 2 SMs"));
}

TEST_F(Live, FindsTwoMastersAfterTwoFabricsAreJoined) {
  subnet().Recable(Pgft({.down = {2, 2}, .up = {1, 1}}));
  Console("Unlink \"S-0002c90000200000\"[3]");
  RestartSm({});
  const auto other = subnet().StartAnotherSm({}, host(3));
  Console("ReLink \"S-0002c90000200000\"[3]");
  EXPECT_EQ(Report({"--live", kPatientTimeout})["sm.single-master"]["violations"], 2);
}

TEST_F(Live, SkipsMembershipWithoutTheSaKey) {
  RestartSm({.files = {{"opensm.conf", "sa_key 0x1234\n"}}});
  const Joined a = subnet().Join(host(1), {"ff12:401b:ffff::1"});
  const Joined b = subnet().Join(host(9), {"ff12:401b:ffff::1"});
  const Json without_key = Report({"--live", "--timeout", "500"});
  EXPECT_EQ(without_key["mcast.delivers"]["status"], "skipped");
  EXPECT_EQ(without_key["snm.shared-mlid"]["status"], "pass");
  EXPECT_EQ(CheckLive({"--sa-key", "0x1234"})["mcast.delivers"]["status"], "pass");
}

TEST_F(Live, SendsOnlyGetAndGetTable) {
  subnet().Recable(Ring(5));
  RestartSm({.engine = "lash", .options = {"--qos"}});
  Console("Verbose 3");  // ibsim then prints every MAD in hex.
  subnet().Snapshot();
  Console("Verbose 0");
  const std::string log = sim().ibsim().Log();
  const std::string mark = "--- packet ---\n";
  std::set<std::string> classes_and_methods;
  for (size_t at = log.find(mark); at != std::string::npos; at = log.find(mark, at + 1)) {
    classes_and_methods.insert(log.substr(at + mark.size() + 2, 2) + "/" +
                               log.substr(at + mark.size() + 7, 2));
  }
  // SMP Get, performance Get, SA GetTable; and the SM's answers to the first and the last.
  EXPECT_THAT(classes_and_methods,
              testing::UnorderedElementsAre("81/01", "04/01", "03/12", "81/81", "03/92"));
}

TEST_F(Live, ASnapshotReplacesAnEarlierOneButNoOtherFiles) {
  const TemporaryFolder folder;
  const auto snapshot = [&] { return Ibverify({"snapshot", "-o", folder.path()}); };
  WriteFile(folder.path() + "/opensm.fdbs", "precious");
  EXPECT_THAT(snapshot().err, HasSubstr("give another folder"));
  std::filesystem::remove(folder.path() + "/opensm.fdbs");
  RestartSm({});
  EXPECT_TRUE(snapshot().ok());
  subnet().Recable(Ring(3));
  EXPECT_TRUE(snapshot().ok());
  EXPECT_EQ(Report({folder.path()})["fabric"]["switches"], 3);
}

TEST_F(Live, RefusesAPortThatIsNotThere) {
  const ProcessResult run = Ibverify({"check", "--live", "-C", "mlx9_9"});
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_THAT(run.err, HasSubstr("no InfiniBand port that fits"));
  EXPECT_TRUE(
      Ibverify({"check", "--live", "-C", "ibsim0", "-P", "1", "--only", "topology.*"}).ok());
}

}  // namespace
}  // namespace ibverify
