// The state machine itself: its emulator, its saved cases, and that its checks can fail.
#include <gmock/gmock.h>

#include <filesystem>

#include "hw_tests/scenarios/known_faults.h"
#include "hw_tests/scenarios/scenario_file.h"
#include "hw_tests/scenarios/shrink.h"
#include "hw_tests/scenarios/suite.h"
#include "hw_tests/subnet/subnet_suite.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/input_error.h"
#include "src/formats/input/output_file.h"
#include "verify/check.h"

namespace ibverify::scenarios {
namespace {

using testing::HasSubstr;

class Scenarios : public SubnetTest {
 protected:
  void SetUp() override {}

  static Scenario OnATree(const std::string& engine) {
    const Topology tree = Pgft(FatTreeShape(3, 4));
    return {.fabric = tree,
            .sm_port = tree.port(tree.hosts()[0]).guid,
            .config = {.settings = {{"routing_engine", engine}}}};
  }

  static RunOptions Using(const std::string& program) {
    return {.program = program, .waivers = CurrentWaivers()};
  }

  // A program that runs the shell's `line`, in the SM's folder and with its arguments.
  std::string Script(const std::string& line) const {
    const std::string path = folder_.path() + "/opensm";
    WriteFile(path, "#!/bin/sh\nPATH=$PATH:/usr/sbin\n" + line + "\n");
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return path;
  }

  // What fails where OpenSM runs with another setting than the scenario's.
  std::string FailureWith(const std::string& setting, const Scenario& scenario) const {
    const Outcome outcome =
        scenarios::Run(scenario, Using(Script(fmt::format(R"((cat opensm.conf; echo {}) >other.conf
exec opensm "$2" --config=other.conf)",
                                                          setting))));
    return outcome.failure ? outcome.failure->Kind() : "";
  }

  TemporaryFolder folder_;
};

TEST_F(Scenarios, OpenSmRoutesTheEmulatorAsItDoesIbsim) {
  const Scenario scenario = OnATree("ftree");
  RunOptions options = Using("opensm");
  options.keep_evidence = true;
  const Outcome outcome = scenarios::Run(scenario, options);
  for (const char* name : {"ibnetdiscover.txt", "opensm.fdbs"}) {
    WriteFile(folder_.path() + "/" + name, outcome.evidence.at(std::string("state/") + name));
  }
  subnet().Recable(scenario.fabric);
  subnet().RestartSm({.engine = "ftree"});
  EXPECT_EQ(ResultOf(Diffed(folder_.path(), subnet().Snapshot()), "route.deterministic").status,
            Status::kPass);
}

TEST_F(Scenarios, EachSavedCaseShowsItsKnownFault) {
  unsigned cases = 0;
  for (const auto& file : std::filesystem::directory_iterator("hw_tests/scenarios/cases")) {
    const Outcome outcome =
        scenarios::Run(ParseScenario(file.path(), Contents(file.path())), Using("opensm"));
    EXPECT_FALSE(outcome.failure) << file;
    EXPECT_TRUE(outcome.waived.contains(file.path().stem())) << file;
    ++cases;
  }
  EXPECT_GT(cases, 0);
}

TEST_F(Scenarios, AnEmptiedGroupsTreeIsWaivedUntilOpenSmRoutesItAgain) {
  const std::string path = "hw_tests/scenarios/cases/emptied-group-keeps-tree.toml";
  for (const char* mgid : {"ff12:401b:ffff::ffff:ffff", "ff12:401b:ffff::1"}) {
    Scenario scenario = ParseScenario(path, Contents(path));
    for (Step& step : scenario.steps) step.mgid = ParseGid(mgid).value();
    scenario.steps.push_back({.action = Action::kSweep});
    scenario.steps.push_back(scenario.steps.front());
    const Outcome outcome = scenarios::Run(scenario, Using("opensm"));
    EXPECT_FALSE(outcome.failure) << mgid;
    EXPECT_TRUE(outcome.waived.contains(kEmptiedGroupKeepsTree)) << mgid;
  }
}

TEST(KeptTrees, ExplainOnlyTheBitsThatTheEmptiedMlidHadBefore) {
  Evidence before;
  const Topology& topology = before.fabric.emplace(Fabric{.topology = Ring(3)}).topology;
  MulticastTables tables;
  for (const Mlid mlid : {MlidAt(0), MlidAt(1)}) tables.Set(mlid, {1, 2});
  before.Attach(tables);
  KeptTrees kept;
  kept.Update({MlidAt(0)}, before);
  tables.Set(MlidAt(0), {1, 3});
  before.Attach(tables);
  kept.Update({MlidAt(0)}, before);
  MulticastTables others = tables;
  others.Clear(MlidAt(0), {1, 2});
  EXPECT_TRUE(kept.Without(tables, topology) == others);
  kept.Update({}, before);
  EXPECT_TRUE(kept.Without(tables, topology) == tables);
}

TEST_F(Scenarios, AnSmThatIgnoresItsSettingsFails) {
  Scenario scenario = OnATree("ftree");
  scenario.config.settings["qos"] = "TRUE";
  for (const PortId host : {scenario.fabric.hosts()[1], scenario.fabric.hosts()[9]}) {
    scenario.steps.push_back({.action = Action::kJoin,
                              .places = {PlaceOf(scenario.fabric, host)},
                              .mgid = ParseGid("ff12:601b:ffff::1:ff00:1").value(),
                              .count = 2});
  }
  EXPECT_EQ(FailureWith("", scenario), "");
  EXPECT_EQ(FailureWith("lmc 1", scenario), "sm.lids LMC");
  EXPECT_EQ(FailureWith("max_op_vls 1", scenario), "sm.subnet-up OperationalVLs");
  EXPECT_EQ(FailureWith("qos FALSE", scenario), "sm.qos table");
  EXPECT_EQ(FailureWith("routing_engine minhop", scenario), "route.as-promised fallback");
  EXPECT_EQ(FailureWith("no_clients_rereg TRUE", scenario), "sa.groups reregister");
  EXPECT_EQ(FailureWith("consolidate_ipv6_snm_req TRUE", scenario), "sa.groups shared");
  EXPECT_THAT(FailureWith("part_enforce off", scenario), HasSubstr("partition.enforced"));
}

TEST_F(Scenarios, ACrashFails) {
  const Outcome outcome = scenarios::Run(OnATree("minhop"), Using(Script("kill -SEGV $$")));
  ASSERT_TRUE(outcome.failure);
  EXPECT_EQ(outcome.failure->Kind(), "sm.responsive the SM crashed");
}

TEST_F(Scenarios, WorseBalanceThanTheOtherBuildFails) {
  const Scenario scenario = OnATree("ftree");
  const Outcome ftree = scenarios::Run(scenario, Using("opensm"));
  const Outcome minhop = scenarios::Run(OnATree("minhop"), Using("opensm"));
  EXPECT_FALSE(Comparison().Add(ftree, scenarios::Run(scenario, Using("opensm"))));
  const std::optional<Failure> failure = Comparison().Add(minhop, ftree);
  ASSERT_TRUE(failure);
  EXPECT_EQ(failure->entry.id, "sm.no-worse");
}

TEST_F(Scenarios, SurviveBeingWrittenAndRead) {
  for (const Theme& theme : Themes()) {
    const std::string text = ScenarioText(DrawScenario(theme, {}, 1, 0), "a\nremark");
    EXPECT_EQ(ScenarioText(ParseScenario("case", text), "a\nremark"), text) << theme.name;
    EXPECT_THROW(ParseScenario("case", text + "colour = 1\n"), InputError);
  }
}

TEST_F(Scenarios, ShrinkToWhatTheFaultNeeds) {
  Scenario scenario = OnATree("ftree");
  scenario.steps.resize(20);
  scenario.steps[13].action = Action::kRestart;
  const Scenario shrunk = Shrink(
      scenario,
      [](const Scenario& each) {
        return std::ranges::count(each.steps, Action::kRestart, &Step::action) != 0;
      },
      300);
  EXPECT_EQ(shrunk.steps.size(), 1);
  EXPECT_EQ(shrunk.fabric.nodes().size(), 2);
  EXPECT_THAT(shrunk.config.settings, testing::IsEmpty());
}

}  // namespace
}  // namespace ibverify::scenarios
