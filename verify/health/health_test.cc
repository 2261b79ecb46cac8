#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "src/fabric/input_error.h"
#include "src/formats/health/formats.h"
#include "src/formats/health/routing_log.h"
#include "verify/cli/scratch.h"
#include "verify/evidence/testing.h"
#include "verify/health/area.h"
#include "verify/health/testing.h"

namespace ibverify {
namespace {

using testing::HasSubstr;

// Each text is one file, named by an argument of its own unless `folder` is set.
// With `named`, there is a topology too: two leaves of two hosts under one spine.
Result Judge(std::string_view id, const std::vector<std::string>& texts, bool folder = false,
             bool named = false, HealthOptions options = {}) {
  Documents documents;
  if (folder) options.reading_order = {"dir"};
  for (size_t i = 0; i < texts.size(); ++i) {
    const std::string name = fmt::format("dir/{}", 9 - i);
    if (!folder) options.reading_order.push_back(name);
    documents.Append(ReadDocuments(name, texts[i], HealthArea().formats).documents);
  }
  Evidence evidence;
  if (named) evidence.fabric = {.topology = SmallTree()};
  const Area area = HealthArea(options);
  area.assemble(documents, evidence);
  return ResultsOf(area, evidence).at(std::string(id));
}

Result Errors(const std::vector<std::string>& texts) { return Judge("port.errors", texts); }
Result Masters(const std::vector<std::string>& texts) { return Judge("sm.single-master", texts); }

// As infiniband-diags 44 print them.
std::string Perfquery(unsigned symbol_errors, unsigned port = 1, unsigned wait = 0) {
  return fmt::format(R"(# Port counters: Lid 2 port {0} (CapMask: 0x1300)
PortSelect:......................{0}
CounterSelect:...................0x0000
SymbolErrorCounter:..............{1}
LinkErrorRecoveryCounter:........0
LinkDownedCounter:...............0
PortRcvErrors:...................0
PortRcvRemotePhysicalErrors:.....0
PortRcvSwitchRelayErrors:........0
PortXmitDiscards:................0
PortXmitConstraintErrors:........0
PortRcvConstraintErrors:.........0
CounterSelect2:..................0x00
LocalLinkIntegrityErrors:........0
ExcessiveBufferOverrunErrors:....0
QP1Dropped:......................0
VL15Dropped:.....................0
PortXmitData:....................72720
PortXmitWait:....................{2}
)",
                     port, symbol_errors, wait);
}

std::string Ibqueryerrors(unsigned downed, std::string_view thresholds = "",
                          std::string_view suppressed = "") {
  const std::string listed = fmt::format(R"(Errors for 0x2c90000200000 "L1_0"
   GUID 0x2c90000200000 port ALL: [LinkDownedCounter == {0}]
   GUID 0x2c90000200000 port 3: [LinkDownedCounter == {0}] [PortXmitData == 5 (20.000B)]
)",
                                         downed);
  return fmt::format(R"({0}
## Summary: 40 nodes checked, {1} bad nodes found
##          128 ports checked, {1} ports have errors beyond threshold
## Thresholds: {2}
## Suppressed: {3}
)",
                     downed == 0 ? "" : listed, downed == 0 ? 0 : 1, thresholds, suppressed);
}

std::string Sminfo(unsigned lid, unsigned state) {
  return fmt::format(
      "sminfo: sm lid {0} sm guid 0x2c9000010000{0}, activity count 9 priority 0 state {1} "
      "SMINFO\n",
      lid, state);
}

std::string SmRecordText(unsigned lid, unsigned state) {
  return fmt::format(
      "SMInfoRecord dump:\n\t\tRID\n\t\tLID...................{0}\n\t\tSMInfo dump:\n"
      "\t\tGUID..................0x0002c9000010000{0}\n\t\tSM_Key................0x0\n"
      "\t\tActCount..............9\n\t\tPriority..............0\n\t\tSMState...............{1}\n",
      lid, state);
}

// Version 1, which every later release must read.
std::string SweepText(unsigned time, unsigned discards) {
  return fmt::format(R"(ibverify sweep 1
note the routes could not be read: a switch does not answer
silent 0x0002c90000200000 port 7
silent 0x0002c90000200000 port 8 twin 0x0002c90000100004
silent 0x0002c90000200001 port 0 attribute LinearForwardingTable
sm 0x0002c90000100001 lid 1 priority 5 state 3
sm 0x0002c90000100003 lid 4 silent
reading {} unread 0
port 0x0002c90000200000 1 errors 0 0 0 0 0 0 {} 0 0 0 0 0
end 8
)",
                     time, discards);
}

TEST(PortErrors, NeedTwoReadingsOfOnePortByOneTool) {
  EXPECT_EQ(Errors({Perfquery(5)}).status, Status::kSkipped);
  EXPECT_EQ(Errors({Perfquery(5, 1), Perfquery(9, 2)}).status, Status::kSkipped);
  EXPECT_EQ(Errors({Perfquery(5), Ibqueryerrors(1)}).status, Status::kSkipped);
}

TEST(PortErrors, OldErrorsAndCongestionPass) {
  EXPECT_EQ(Errors({Perfquery(5), Perfquery(5, 1, /*wait=*/99)}).status, Status::kPass);
  EXPECT_EQ(Errors({Ibqueryerrors(2), Ibqueryerrors(2)}).status, Status::kPass);
  EXPECT_EQ(Errors({Ibqueryerrors(0), Ibqueryerrors(0)}).metrics.at(0).value, 128);
}

TEST(PortErrors, ARiseFails) {
  const Result result = Errors({Perfquery(5) + Perfquery(0, 2), Perfquery(12) + Perfquery(0, 2)});
  EXPECT_EQ(result.status, Status::kFail);
  EXPECT_EQ(result.violations, 1);
  EXPECT_EQ(result.witnesses.at(0).text, "lid 2 port 1: SymbolErrorCounter rose by 7");
}

TEST(PortErrors, APortThatIbqueryerrorsLeftOutHadNone) {
  EXPECT_EQ(Errors({Ibqueryerrors(0), Ibqueryerrors(1)}).status, Status::kFail);
}

TEST(PortErrors, OneFileMayHoldBothReadings) {
  EXPECT_EQ(Errors({Perfquery(1) + "$ perfquery 2 1\n" + Perfquery(2)}).status, Status::kFail);
  EXPECT_EQ(Errors({Ibqueryerrors(1) + Ibqueryerrors(2)}).status, Status::kFail);
}

TEST(PortErrors, AClearedCounterStartsFromZero) {
  EXPECT_EQ(Errors({Perfquery(9), Perfquery(0)}).status, Status::kPass);
  EXPECT_THAT(Errors({Perfquery(9), Perfquery(2)}).witnesses.at(0).text, HasSubstr("rose by 2"));
}

TEST(PortErrors, ReadingsInNoKnownOrderPassOnlyIfEqual) {
  EXPECT_EQ(Judge("port.errors", {Perfquery(9), Perfquery(0)}, true).status, Status::kFail);
  EXPECT_EQ(Judge("port.errors", {Perfquery(9), Perfquery(9)}, true).status, Status::kPass);
}

TEST(PortErrors, AreOrderedAsTheirFoldersAndStandardInputWereGiven) {
  const auto status = [](const std::string& low, const std::string& high,
                         std::vector<std::string> arguments) {
    const Area area = HealthArea({.reading_order = std::move(arguments)});
    const Evidence evidence = EvidenceOf(area, {{low, Perfquery(0)}, {high, Perfquery(9)}});
    return ResultsOf(area, evidence).at("port.errors").status;
  };
  // A counter that fell to 0 was cleared.
  EXPECT_EQ(status("a/x", "ab/x", {"ab", "a"}), Status::kPass);
  EXPECT_EQ(status("a/x", "ab/x", {"a/", "ab/"}), Status::kFail);
  EXPECT_EQ(status("a/x", "a/y", {"a/y", "a"}), Status::kPass);
  EXPECT_EQ(status("a/x", "stdin", {"-", "a"}), Status::kPass);
}

TEST(PortErrors, SnapshotsAreOrderedByTheirTimes) {
  EXPECT_EQ(Errors({SweepText(2000, 3), SweepText(1000, 0)}).status, Status::kFail);
  EXPECT_EQ(Errors({SweepText(2000, 0), SweepText(1000, 3)}).status, Status::kPass);
}

TEST(PortErrors, WhatCannotBeSeenWarns) {
  EXPECT_EQ(Errors({Perfquery(0, 1) + Perfquery(0, 2), Perfquery(0, 2)}).status, Status::kWarn);
  EXPECT_EQ(Errors({Perfquery(65535), Perfquery(65535)}).status, Status::kWarn);
  const Result unread = Errors({Ibqueryerrors(0), Ibqueryerrors(0, "\n##  3 PMA query failures")});
  EXPECT_EQ(unread.status, Status::kWarn);
  EXPECT_EQ(unread.witnesses.at(0).text, "the counters of 3 ports were not read twice");
}

TEST(PortErrors, ThatIbqueryerrorsWasToldToHideNeitherPassNorFail) {
  const std::string threshold = "[LinkDownedCounter = 10][PortXmitWait = 9]";
  const std::string suppressing = Ibqueryerrors(0, "", "LinkDownedCounter PortXmitWait");
  for (const std::string& hiding : {Ibqueryerrors(0, threshold), suppressing}) {
    for (const bool in_one_folder : {false, true}) {
      const Result result = Judge("port.errors", {hiding, Ibqueryerrors(10)}, in_one_folder);
      EXPECT_EQ(result.status, Status::kWarn);
      EXPECT_THAT(result.witnesses.at(0).text, testing::StartsWith("LinkDownedCounter may have"));
    }
    EXPECT_EQ(Judge("port.errors", {Ibqueryerrors(10), hiding}, true).status, Status::kWarn);
  }
  EXPECT_THAT(
      Errors({Ibqueryerrors(0, threshold), Ibqueryerrors(12, threshold)}).witnesses.at(0).text,
      HasSubstr("LinkDownedCounter rose by 2"));
}

TEST(PortErrors, AreNotShownByAListOfTrafficCounters) {
  const std::string traffic =
      "Data Counters for 0x2c90000100000 \"H0\"\n"
      "   GUID 0x2c90000100000 port 1: [PortXmitData == 72 (288.000B)]\n" +
      Ibqueryerrors(0);
  EXPECT_EQ(Errors({traffic, traffic}).status, Status::kSkipped);
  EXPECT_EQ(Errors({Ibqueryerrors(0) + traffic + Ibqueryerrors(1)}).status, Status::kFail);
}

TEST(PortErrors, CarryTheirSizeAndTheNameThatTheToolPrinted) {
  const Witness witness = Errors({Ibqueryerrors(1), Ibqueryerrors(61)}).witnesses.at(0);
  EXPECT_EQ(witness.size, 60);
  EXPECT_EQ(witness.key, "0x0002c90000200000/3");
  EXPECT_THAT(witness.text, testing::StartsWith("L1_0 port 3"));
}

TEST(PortErrors, OfRelayingOnlyWarnUnlessALimitIsSet) {
  const auto relay = [](unsigned count) {
    return absl::StrReplaceAll(Ibqueryerrors(count),
                               {{"LinkDownedCounter", "PortRcvSwitchRelayErrors"}});
  };
  EXPECT_EQ(Errors({relay(100), relay(140)}).status, Status::kWarn);
  const auto with_limit = [&](uint64_t limit) {
    HealthOptions options;
    options.error_limits.at(ErrorCounterNamed("PortRcvSwitchRelayErrors").value_or(0)) = limit;
    return Judge("port.errors", {relay(100), relay(140)}, false, false, options).status;
  };
  EXPECT_EQ(with_limit(40), Status::kPass);
  EXPECT_EQ(with_limit(39), Status::kFail);
}

TEST(PortErrors, OneReadingAsksForAnotherAndNamesAStuckCounter) {
  EXPECT_THAT(
      Errors({Ibqueryerrors(255)}).reason,
      testing::ContainsRegex("second reading.*L1_0 port 3.*LinkDownedCounter can count no"));
}

TEST(PortErrors, WideCountersDoNotStick) {
  const auto wide = [](unsigned count) {
    return absl::StrReplaceAll(Perfquery(count), {{"Port counters", "Port extended counters"}});
  };
  EXPECT_EQ(Errors({wide(65535), wide(65535)}).status, Status::kPass);
  EXPECT_EQ(Errors({wide(65535), wide(70000)}).witnesses.at(0).size, 4465);
}

TEST(HealthFiles, ThatAToolFailedInAreRefused) {
  for (const std::string error : {"perfquery: iberror: failed: perfquery\n",
                                  "bash: line 1: ibqueryerrors: command not found\n",
                                  "/usr/sbin/sminfo: iberror: failed: query\n"}) {
    EXPECT_THROW(Errors({Perfquery(1), Perfquery(1) + error}), InputError) << error;
    EXPECT_THROW(Errors({Perfquery(1), error + Perfquery(1)}), InputError) << error;
  }
}

std::string LogLines(std::initializer_list<std::string_view> messages) {
  std::string text;
  for (const std::string_view message : messages) {
    text += fmt::format("Jan 02 02:57:35 921813 [DD6D36C0] {}\n", message);
  }
  return text;
}

Result Engine(const Files& files) {
  return ResultsOf(HealthArea(), EvidenceOf(HealthArea(), files)).at("sm.engine");
}

const std::string kRouted =
    LogLines({"0x02 -> osm_ucast_mgr_process: ftree tables configured on all switches"});
const std::string kFellBack =
    LogLines({"0x80 -> Fabric topology is not fat-tree - falling back to default routing",
              "0x01 -> ucast_mgr_route: ftree: cannot build lid matrices",
              "0x02 -> osm_ucast_mgr_process: minhop tables configured on all switches"});

TEST(Engine, WarnsOfAFallbackInTheLatestRouting) {
  EXPECT_EQ(Engine({{"opensm.log", kFellBack + std::string(99'999, '\0') + "\n" + kRouted}}).status,
            Status::kPass);
  const Result result = Engine({{"opensm.log", kRouted + kFellBack}});
  EXPECT_EQ(result.status, Status::kWarn);
  EXPECT_EQ(result.witnesses.at(0).text,
            "ftree could not route, and minhop routed the fabric (opensm.log:3)");
  EXPECT_THAT(result.witnesses.at(0).steps, testing::ElementsAre(HasSubstr("not fat-tree")));
}

TEST(Engine, ThatCouldNotBeSetUpCountsUntilOpenSmRestarts) {
  const std::string unknown =
      LogLines({"0x01 -> setup_routing_engine: cannot find or setup routing engine 'ar_updn'"});
  EXPECT_EQ(Engine({{"opensm.log", unknown + kRouted + kRouted}}).violations, 1);
  EXPECT_EQ(
      Engine({{"opensm.log", unknown + LogLines({"0x03 -> OpenSM 3.3.23"}) + kRouted}}).status,
      Status::kPass);
}

TEST(Engine, IsTakenFromTheNewestLogThatShowsARouting) {
  const std::string quiet = LogLines({"0x02 -> SUBNET UP"});
  EXPECT_EQ(Engine({{"opensm.log", quiet}}).status, Status::kSkipped);
  EXPECT_EQ(Engine({{"opensm.log", quiet}, {"opensm.log.1", kFellBack}}).status, Status::kWarn);
  EXPECT_EQ(Engine({{"opensm.log", kRouted}, {"opensm.log.1", kFellBack}}).status, Status::kPass);
}

TEST(Engine, IsSummedUpWithItsEarlierFallbacks) {
  const Result sound = Engine({{"opensm.log", kRouted}});
  EXPECT_EQ(sound.summary, "ftree made the latest routes, with no fallback");
  EXPECT_EQ(sound.advice, "");
  const Result fell_back = Engine({{"opensm.log", kFellBack + kFellBack + kRouted + kFellBack}});
  EXPECT_EQ(fell_back.summary, "OpenSM fell back from 1 engine; it fell back 2 times before");
  EXPECT_THAT(fell_back.advice, HasSubstr("no_fallback"));
}

TEST(Engine, SetsAsideTheLogsThatItDoesNotUse) {
  const Files logs{{"opensm.log", LogLines({"0x02 -> SUBNET UP"})},
                   {"opensm.log.1", kRouted},
                   {"opensm.log.10", kFellBack}};
  std::vector<std::string> uses;
  for (const SourceFile& source : EvidenceOf(HealthArea(), logs).sources) {
    uses.push_back(source.used ? "used" : source.note);
  }
  EXPECT_THAT(uses,
              testing::ElementsAre("shows no routing", "used", "a newer log shows the routing"));
}

TEST(PortErrors, AreSummedUp) {
  EXPECT_EQ(Errors({Ibqueryerrors(0), Ibqueryerrors(0)}).summary,
            "no error counter rose on 128 ports");
  const Result rose = Errors({Perfquery(1), Perfquery(3), Perfquery(7)});
  EXPECT_EQ(rose.summary, "errors rose on 1 of 1 port");
  EXPECT_THAT(rose.witnesses.at(0).text, HasSubstr("rose by 6"));
  EXPECT_THAT(rose.witnesses.at(0).steps, testing::IsEmpty());
  const Result unordered = Judge("port.errors", {Perfquery(9), Perfquery(2), Perfquery(2)}, true);
  EXPECT_THAT(unordered.witnesses.at(0).text, HasSubstr("rose by 7"));
  EXPECT_THAT(unordered.witnesses.at(0).steps, testing::ElementsAre(HasSubstr("--since")));
}

TEST(Findings, UseTheNamesOfATopologyThatHasThem) {
  const auto texts = [](const char* id, const std::vector<std::string>& files) {
    std::string all;
    for (const Witness& each : Judge(id, files, false, /*named=*/true).witnesses) {
      all += each.text + "\n";
    }
    return all;
  };
  EXPECT_EQ(texts("port.errors", {Perfquery(1), Perfquery(2)}),
            "H1 port 1 (cabled to L1_0 port 2): SymbolErrorCounter rose by 1\n");
  EXPECT_THAT(texts("port.errors", {Perfquery(1, 9), Perfquery(2, 9)}), HasSubstr("lid 2 port 9:"));
  EXPECT_THAT(texts("port.errors", {Ibqueryerrors(1), Ibqueryerrors(2)}),
              HasSubstr("L1_0 port 3 (cabled to L2_0 port 1):"));
  EXPECT_EQ(texts("sm.single-master", {Sminfo(1, 3), Sminfo(2, 3)}),
            "the SM on H0 port 1 (lid 1, priority 0) is master\n"
            "the SM on 0x0002c90000100002 (lid 2, priority 0) is master\n");
  EXPECT_EQ(texts("topology.responsive", {SweepText(1, 0)}),
            "the link at L1_0 port 7 is up, but the switch or host behind it does not answer\n"
            "the node behind L1_0 port 8 has GUID 0x0002c90000100004, as does H2 elsewhere\n"
            "L1_1 does not answer for its LinearForwardingTable\n");
}

TEST(SingleMaster, HoldsBesideStandbys) {
  EXPECT_EQ(Masters({SmRecordText(1, 3) + SmRecordText(2, 2)}).status, Status::kPass);
  EXPECT_EQ(Masters({Sminfo(1, 3), Sminfo(2, 2)}).status, Status::kPass);
}

TEST(SingleMaster, FailsWithTwoOrNone) {
  EXPECT_EQ(Masters({SmRecordText(1, 3) + SmRecordText(2, 3)}).violations, 2);
  EXPECT_EQ(Masters({Sminfo(1, 3) + Sminfo(2, 3)}).violations, 2);
  EXPECT_EQ(Masters({SmRecordText(1, 2)}).summary, "no SM is master");
  EXPECT_EQ(Masters({Sminfo(1, 2), Sminfo(2, 2)}).status, Status::kSkipped);
}

TEST(SingleMaster, OneSminfoAnswerProvesNothing) {
  EXPECT_EQ(Masters({Sminfo(1, 3), Sminfo(1, 3)}).status, Status::kSkipped);
}

TEST(SingleMaster, MayChangeBetweenSurveys) {
  EXPECT_EQ(Masters({SmRecordText(1, 3), SmRecordText(2, 3)}).status, Status::kPass);
}

TEST(SingleMaster, ASilentSmWarns) {
  const Result result = Masters({SweepText(1, 0)});
  EXPECT_EQ(result.status, Status::kWarn);
  EXPECT_THAT(result.summary, HasSubstr("(lid 1, priority 5) is master, of 2 SMs"));
  EXPECT_THAT(result.witnesses.at(0).text, HasSubstr("(lid 4) has its IsSM bit set"));
}

TEST(Responsive, NamesEachSilence) {
  const Result result = Judge("topology.responsive", {SweepText(1, 0)});
  ASSERT_EQ(result.violations, 3);
  EXPECT_EQ(result.summary, "3 places in the fabric could not be read");
  EXPECT_THAT(result.witnesses[0].text, HasSubstr("link at 0x0002c90000200000 port 7"));
  EXPECT_THAT(result.witnesses[0].text, HasSubstr("port 7 is up, but"));
  EXPECT_THAT(result.witnesses[1].text, HasSubstr("has GUID 0x0002c90000100004"));
  EXPECT_THAT(result.witnesses[2].text, HasSubstr("not answer for its LinearForwardingTable"));
}

TEST(SweepFile, IsWrittenAsItIsRead) {
  const std::string text = SweepText(1000, 3);
  const Format format = SweepFormat();
  Documents read = ReadDocuments("sweep", text, {&format, 1}).documents;
  EXPECT_EQ(FormatSweep(read.Take<SweepRecord>().at(0), read.Take<SmSurvey>().at(0),
                        read.Take<CounterReading>()),
            absl::StrReplaceAll(text, {{"sweep 1", "sweep 2"}}));
  EXPECT_THROW(Errors({"ibverify sweep 99\nend 0\n"}), InputError);
}

TEST(HealthFiles, CutAnywhereNeverHideARise) {
  const std::vector<std::pair<std::string, std::string>> rises{
      {Perfquery(1), Perfquery(12)},
      {Perfquery(0, 1) + Perfquery(1, 2), Perfquery(0, 1) + Perfquery(12, 2)},
      {Ibqueryerrors(1), Ibqueryerrors(12)},
      {SweepText(1, 1), SweepText(2, 12)}};
  for (const auto& [before, after] : rises) {
    for (size_t length = 0; length < after.size(); ++length) {
      Status status = Status::kFail;
      try {
        status = Errors({before, after.substr(0, length)}).status;
      } catch (const InputError&) {
        continue;
      }
      EXPECT_EQ(status, Status::kFail) << after.substr(0, length);
    }
  }
}

TEST(Findings, OfSmsAndSilencesAreKeyedAndPlacedByGuid) {
  const Result silences = Judge("topology.responsive", {SweepText(1, 0), SweepText(2, 0)});
  EXPECT_THAT(OfEachWitness(silences, &Witness::key),
              testing::ElementsAre("0x0002c90000200000/7", "0x0002c90000200000/8",
                                   "0x0002c90000200001/0 LinearForwardingTable"));
  EXPECT_EQ(silences.witnesses.at(1).places.at(0).port, 8);
  EXPECT_THAT(silences.advice, HasSubstr("--m-key"));
  const Result masters = Judge("sm.single-master", {Sminfo(1, 3), Sminfo(3, 3)}, false, true);
  EXPECT_EQ(masters.summary, "2 SMs are master at once");
  EXPECT_THAT(masters.advice, HasSubstr("sm_key"));
  EXPECT_EQ(masters.witnesses.at(1).key, "0x0002c90000100003");
  EXPECT_EQ(masters.witnesses.at(1).places.at(0).node, Guid{0x0002c90000100002});
}

TEST(Responsive, PassesASweepWithoutSilences) {
  const Result result = JudgeHealth("topology.responsive", {.sweeps = {{}}});
  EXPECT_EQ(result.status, Status::kPass);
  EXPECT_EQ(result.summary, "every node answered");
  EXPECT_EQ(result.advice, "");
}

TEST(SingleMaster, ThatIsMissingListsWhatEachSmDoes) {
  EXPECT_THAT(
      Masters({SmRecordText(1, 0) + SmRecordText(2, 1) + SmRecordText(3, 2)}).witnesses.at(0).steps,
      testing::ElementsAre(HasSubstr("is not active"), HasSubstr("is discovering"),
                           HasSubstr("stands by")));
  EXPECT_EQ(JudgeHealth("sm.single-master", {.surveys = {{.complete = true}}}).summary,
            "no SM is running");
}

TEST(SingleMaster, IsAsBadAsItsWorstSurvey) {
  const std::string sound = SmRecordText(1, 3), none = SmRecordText(1, 2), silent = SweepText(1, 0);
  EXPECT_EQ(Masters({sound, silent, sound}).status, Status::kWarn);
  EXPECT_EQ(Masters({silent, none, sound}).status, Status::kFail);
  EXPECT_EQ(Masters({sound, Sminfo(2, 3)}).status, Status::kPass);
}

TEST(Engine, IsKeyedByWhatFailedAndWhatRoutedInstead) {
  EXPECT_EQ(Engine({{"opensm.log", kFellBack}}).witnesses.at(0).key, "ftree to minhop");
  Evidence evidence;
  evidence.Attach(std::vector<RoutingLog>{{.failures = {{.engine = "updn"}}}});
  const Witness witness = ResultsOf(HealthArea(), evidence).at("sm.engine").witnesses.at(0);
  EXPECT_EQ(witness.key, "updn to none");
  EXPECT_THAT(witness.text, HasSubstr("no engine routed the fabric"));
}

TEST(Engine, TellsTheNewerOfTwoLogsByItsTimeBeforeItsName) {
  const auto status = [](int64_t log_modified, int64_t copy_modified) {
    const Area area = HealthArea();
    Documents documents;
    Evidence evidence;
    for (const auto& [name, text, modified] : {std::tuple("opensm.log", kRouted, log_modified),
                                               {"opensm.log.1", kFellBack, copy_modified}}) {
      const Reading reading = ReadDocuments(name, text, area.formats);
      documents.Append(reading.documents);
      evidence.sources.emplace_back(reading.sources.at(0)).modified = modified;
    }
    area.assemble(documents, evidence);
    EXPECT_NE(evidence.sources[0].used, evidence.sources[1].used);
    return ResultsOf(area, evidence).at("sm.engine").status;
  };
  EXPECT_EQ(status(2, 1), Status::kPass);
  EXPECT_EQ(status(1, 1), Status::kPass);
  EXPECT_EQ(status(1, 2), Status::kWarn);
}

TEST(Engine, OfEachSmHasItsOwnLog) {
  EXPECT_EQ(Engine({{"a/opensm.log", kFellBack}, {"b/opensm.log", kFellBack}}).violations, 2);
}

TEST(PortErrors, RiseSinceTheReadingThatTheUserNames) {
  const auto since = [](const std::string& earlier) {
    return Judge("port.errors", {Perfquery(5)}, false, false,
                 {.since = ScratchFile("old", earlier)});
  };
  EXPECT_EQ(since(Perfquery(5)).status, Status::kPass);
  EXPECT_EQ(since(Perfquery(1)).witnesses.at(0).size, 4);
  EXPECT_EQ(since(Perfquery(9)).witnesses.at(0).size, 5);
  EXPECT_THROW(since(Sminfo(1, 3)), InputError);
}

TEST(PortErrors, InOneFileAreInTheOrderOfItsLines) {
  EXPECT_EQ(Errors({Perfquery(9) + Perfquery(0)}).status, Status::kPass);
}

TEST(HealthRequirements, AreSkippedWithoutTheirOwnEvidence) {
  for (const Requirement& requirement : HealthArea().requirements) {
    const Result result = JudgeHealth(std::string(requirement.id), {});
    EXPECT_THAT(result.reason, testing::StartsWith("needs ")) << requirement.id;
    EXPECT_EQ(ResultsOf(HealthArea(), Evidence()).at(result.id).reason, result.reason);
  }
}

}  // namespace
}  // namespace ibverify
