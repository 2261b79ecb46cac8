#include "verify/cli/conclude/conclude.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <sstream>

#include "src/fabric/generate/shapes.h"
#include "src/fabric/input_error.h"
#include "src/process/process.h"
#include "verify/cli/claim_outputs.h"
#include "verify/cli/gate_tests/exits.h"
#include "verify/evidence/area.h"
#include "verify/report/printable.h"

namespace ibverify {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Options = std::vector<std::pair<std::string, std::string>>;

constexpr std::string_view kHostile = "a\x1b[2J\n\xff</x>&\"'$(id)\\";

Result Named(std::string id, Result result) {
  result.id = std::move(id);
  return result;
}
Result Passing(std::string id = "route.reachable") { return Named(std::move(id), Judged({})); }
Result Unchecked(std::string id = "route.reachable") {
  return Named(std::move(id), Skipped("no tables"));
}
Witness Fault(const std::string& key, uint64_t violations = 1) {
  return {.text = "fault at " + key, .key = key, .violations = violations};
}
Result Failing(std::vector<Witness> witnesses, Status status = Status::kFail) {
  return Named("route.reachable", Judged(std::move(witnesses), status));
}
Result Measuring(double value, Better better) {
  Result result = Passing();
  result.metrics = {{"max_hops", value, better}};
  return result;
}
Result Sampled(double level, int runs = 20) {
  Result result = Unchecked("perf.bandwidth");
  result.tables = {{"samples", {"set-up", "Gb/s"}, {{"write @ 64 B", {}}}}};
  for (int run = 0; run < runs; ++run)
    result.tables[0].rows[0].values.push_back(level + run * 1e-4);
  return result;
}

CommandRun Concluded(const Outcome& outcome, const Options& options = {}) {
  Arguments arguments;
  for (const auto& [name, value] : options) arguments.Add(name, value);
  std::ostringstream out;
  Console console{out, out};
  try {
    ClaimOutputs(JudgingOptions(), arguments, console.outputs);
    const int exit_code = Conclude(outcome, arguments, console);
    console.outputs.Commit();
    return {exit_code, out.str()};
  } catch (const InputError& error) {
    return {kExitUnusable, error.what()};
  }
}
CommandRun Judge(std::vector<Result> results, const Options& options = {}) {
  return Concluded({.command = "check", .results = std::move(results)}, options);
}

std::string Jq(const std::string& filter, const std::string& json) {
  return OutputOf(RunProcess({.words = {"jq", "-jc", filter}, .input = json}), "jq");
}
std::string XPath(const std::string& path, const std::string& xml) {
  return OutputOf(RunProcess({.words = {"xmllint", "--xpath", path, "-"}, .input = xml}),
                  "xmllint");
}

TEST(ExitCode, FollowsTheWorstResult) {
  EXPECT_THAT(Judge({Passing(), Unchecked("mcast.delivers")}),
              Exits(0, "PASS  1 requirement holds, 1 skipped"));
  EXPECT_THAT(Judge({Failing({Fault("a")}, Status::kWarn)}), Exits(0, "WARN  route.reachable"));
  EXPECT_THAT(Judge({Passing("route.minimal"), Failing({Fault("a")})}),
              Exits(1, "FAIL  1 requirement fails, 1 holds"));
  EXPECT_THAT(Judge({Unchecked()}),
              Exits(2, "nothing could be checked (route.reachable: no tables)"));
}

TEST(Only, SelectsAndRefusesAGlobThatMatchesNothing) {
  const std::vector results{Passing("topology.consistent"), Failing({Fault("a")})};
  EXPECT_THAT(Judge(results, {{"--only", "topology.*"}}), Exits(0, "PASS"));
  EXPECT_THAT(Judge(results, {{"--only", "topology.*"}, {"--only", "ruote.*"}}),
              Exits(2, "ruote.*"));
}

TEST(Only, SuggestsAnIdOfThisRunAndGivesEachReasonOnce) {
  EXPECT_THAT(Judge({Passing("test.Verbs")}, {{"--only", "test.Verb"}}),
              Exits(2, "mean test.Verbs?"));
  EXPECT_THAT(Judge({Passing("a.b")}, {{"--only", "route.minimal"}}).out,
              Not(HasSubstr("mean route.minimal")));
  EXPECT_THAT(Judge({Unchecked("a.b"), Unchecked("a.c")}), Exits(2, "(a.b: no tables)"));
}

TEST(Terminal, SaysWhatWasReadAndWhatTheVerdictCovers) {
  Evidence evidence;
  evidence.fabric = Fabric{.topology = Ring(3)};
  evidence.sources = {{"d/net", "ibnetdiscover", true},
                      {"d/syslog"},
                      {"d/old", "ibsim net", false, "yields to a dump"}};
  const std::vector results{
      Passing("topology.consistent"), Unchecked("topology.as-planned"), Unchecked(),
      Unchecked("route.minimal"),     Unchecked("packet.icrc"),         Unchecked("perf.valid")};
  EXPECT_EQ(Concluded({.results = results, .evidence = &evidence}).out,
            R"(read  d/net (ibnetdiscover)
      not used: d/old (yields to a dump)
      passed over 1 unrelated file
      3 switches, 3 CA ports, 6 links

pass  topology.consistent
skip  topology.as-planned   no tables
skip  no evidence for route.*, packet.*, perf.*

PASS  1 requirement holds, 5 skipped; routing was not checked, as there are no forwarding tables
)");
  evidence.fabric->unicast.emplace();
  const Requirement on_tables{"a.b", [](const Subject&) { return Passing(); }, {kForwardingTables}};
  EXPECT_THAT(
      Concluded({.results = {Judge(on_tables, Subject(evidence))}, .evidence = &evidence}).out,
      EndsWith("; static forwarding tables only\n"));
}

TEST(Terminal, SuggestsATraceOnlyWhereItCouldRun) {
  Outcome outcome{.results = {Failing({{.text = "lost", .trace = {"--from", "node 0"}}})}};
  EXPECT_THAT(Concluded(outcome).out, Not(HasSubstr("trace")));
  outcome.evidence_paths = {"-"};
  EXPECT_THAT(Concluded(outcome).out, Not(HasSubstr("trace")));
  outcome.evidence_paths = {"my dumps"};
  EXPECT_THAT(Concluded(outcome).out,
              HasSubstr("see: ibverify trace 'my dumps' --from 'node 0'\n"));
}

TEST(Terminal, NamesALimitOfTheVerdictOnce) {
  std::vector results{Passing("a.b"), Passing("c.d")};
  for (Result& result : results) result.scope = {"one plane only"};
  EXPECT_THAT(Judge(results).out, EndsWith("hold; one plane only\n"));
}

TEST(ShellWord, ReadsBackAsItself) {
  for (const std::string_view text :
       std::initializer_list<std::string_view>{kHostile, "", "it's", "~", "a b*", "!x", "\001b"}) {
    EXPECT_EQ(RunProcess({.words = {"bash", "-c", "printf '[%s]' " + ShellWord(text)}}).out,
              fmt::format("[{}]", text));
  }
}

TEST(Outputs, KeepAnyBytesAsText) {
  const std::vector results{Failing({{.text = std::string(kHostile)}})};
  const std::string shown = "a\\x1b[2J\\x0a\\xff</x>&\"'$(id)\\";
  EXPECT_THAT(Judge(results).out, HasSubstr(shown));
  EXPECT_EQ(Jq(".results[0].witnesses[0].text", Judge(results, {{"--json", "-"}}).out), shown);
  EXPECT_THAT(XPath("string(//failure)", Judge(results, {{"--junit", "-"}}).out), HasSubstr(shown));
}

TEST(Outputs, NeverOverwriteAnInputOrEachOther) {
  const std::string path = ScratchFile("tables", "precious");
  Evidence evidence;
  evidence.sources = {{path, "fdbs", true}};
  EXPECT_THAT(Concluded({.results = {Passing()}, .evidence = &evidence}, {{"--html", path}}),
              Exits(2, "is an input"));
  EXPECT_THAT(Judge({Passing()}, {{"--json", path}, {"--baseline", path}}),
              Exits(2, "is an input"));
  EXPECT_THAT(Judge({Passing()}, {{"--json", "-"}, {"--junit", "-"}}), Exits(2, "two outputs"));
  EXPECT_THAT(Judge({Passing()}, {{"--write-baseline", path}}), Exits(2, "not a baseline"));
  EXPECT_EQ(Slurp(path), "precious");
}

TEST(BaselineFile, WithAccentsOutsideItsStringsIsRefused) {
  for (const char* text : {"\u00e9 = 1\n", "format = 1\u00e9\n", "format\u0416 = 1\n"}) {
    EXPECT_THAT(Judge({Passing()}, {{"--baseline", ScratchFile("b.toml", text)}}),
                Exits(2, "b.toml:1: not a baseline"));
  }
}

TEST(Json, HoldsTheContract) {
  Evidence evidence;
  evidence.fabric = Fabric{.topology = Ring(4, 2)};
  Result failing = Failing(std::vector(150, Fault("a", 2)));
  failing.metrics = {{"pairs", 992}, {"share", 0.5}, {"unknown", NAN}};
  const std::string json =
      Concluded({.results = {failing, Unchecked("mcast.delivers")}, .evidence = &evidence},
                {{"--json", "-"}})
          .out;
  EXPECT_EQ(Jq("[.schema, .verdict, .fabric]", json),
            R"([1,"fail",{"switches":4,"ca_ports":8,"links":12}])");
  EXPECT_EQ(
      Jq(".results[0] | [.violations, (.witnesses | length), .witnesses_left_out, .metrics]", json),
      R"([300,100,50,{"pairs":992,"share":0.5,"unknown":null}])");
  EXPECT_THAT(json, HasSubstr("\"pairs\": 992,"));
  EXPECT_EQ(
      Jq(".results[1]", json),
      R"({"id":"mcast.delivers","status":"skipped","reason":"no tables","violations":0,"metrics":{},"witnesses":[]})");
}

TEST(Junit, CountsFailuresAndSkips) {
  const std::string xml =
      Judge({Passing("a.b"), Failing({Fault("a")}), Unchecked("c.d")}, {{"--junit", "-"}}).out;
  EXPECT_THAT(XPath("concat(//testsuite/@tests, //testsuite/@failures, //testsuite/@skipped, "
                    "//testcase[failure]/@name, //skipped/@message)",
                    xml),
              StartsWith("311route.reachableno tables"));
}

class Baseline : public testing::Test {
 protected:
  void Accept(std::vector<Result> results, Options options = {}) {
    options.emplace_back("--write-baseline", path_);
    ASSERT_THAT(Judge(std::move(results), options), Exits(0, "wrote"));
  }
  CommandRun Against(std::vector<Result> results, Options options = {}) {
    options.emplace_back("--baseline", path_);
    return Judge(std::move(results), options);
  }
  void Edit(const std::string& from, const std::string& to) {
    std::string text = Slurp(path_);
    ScratchFile("baseline.toml", text.replace(text.rfind(from), from.size(), to), folder_);
  }

  const std::string folder_ = ScratchFolder();
  const std::string path_ = folder_ + "/baseline.toml";
};

TEST_F(Baseline, WaivesThatFindingAlone) {
  const Witness known = Fault(std::string(kHostile), 4);
  Accept({Failing({known})});
  EXPECT_THAT(Against({Failing({known})}), Exits(0, "1 finding waived"));
  EXPECT_THAT(Against({Failing({Fault("other", 4)})}), Exits(1, "1 new finding"));
  EXPECT_THAT(Against({Failing({known, Fault("other")})}), Exits(1, "fault at other"));
  EXPECT_THAT(Against({Failing({Fault(known.key, 5)})}), Exits(1, "grew"));
  EXPECT_THAT(Against({Failing({known, known})}), Exits(1, "grew"));
  EXPECT_THAT(Against({Passing(), Named("route.loop-free", Failing({known}))}),
              Exits(1, "1 new finding"));
  EXPECT_THAT(Against({Passing()}), Exits(0, "1 waiver that no finding needs"));
}

TEST_F(Baseline, CannotWaiveAFailureThatIsNotListed) {
  Result more = Failing({Fault("a")});
  more.violations = 2;
  Accept({Failing({Fault("a")})});
  EXPECT_THAT(Against({more}), Exits(1, "FAIL"));
  EXPECT_THAT(Judge({more}, {{"--write-baseline", path_}}), Exits(2, "cannot accept"));
}

TEST_F(Baseline, HoldsAWarningToItsCountOfUnlistedViolations) {
  const auto warning = [](uint64_t violations) {
    Result result = Failing({Fault("a")}, Status::kWarn);
    result.violations = violations;
    return result;
  };
  Accept({warning(5)});
  EXPECT_THAT(Against({warning(5)}, {{"--strict", ""}}), Exits(0, "waived"));
  EXPECT_THAT(Against({warning(6)}), Exits(1, "1 finding grew past what is waived, from 4 to 5"));
}

TEST_F(Baseline, NamesOneOfSeveralFindingsThatGrew) {
  Accept({Failing({Fault("a"), Fault("b")})});
  EXPECT_THAT(Against({Failing({Fault("a", 2), Fault("b", 3)})}),
              Exits(1, "2 findings grew past what is waived, one of them from 1 to 2 violations"));
}

TEST_F(Baseline, TakesOnlyAPlainDateAsAnExpiry) {
  for (const char* date : {"2999", "2999-02-30", "2999-01-01 # soon", "next week"}) {
    EXPECT_THAT(Judge({Passing()}, {{"--write-baseline", path_}, {"--waiver-expires", date}}),
                Exits(2, "takes a date"));
  }
}

TEST_F(Baseline, WithoutSamplesIsNoPassForARunThatHasSome) {
  Accept({Passing("perf.valid")});
  EXPECT_THAT(Against({Passing("perf.valid"), Sampled(100)}),
              Exits(1, "the baseline has no samples"));
}

TEST_F(Baseline, FailsANewWarning) {
  Accept({Passing()});
  EXPECT_THAT(Against({Failing({Fault("a")}, Status::kWarn)}), Exits(1, "1 new finding"));
  EXPECT_THAT(Against({Named("route.reachable", {.status = Status::kWarn})}),
              Exits(1, "used to pass"));
}

TEST_F(Baseline, LeavesAWarningOfARequirementThatItDoesNotList) {
  Accept({Passing("topology.consistent")});
  const std::vector results{Passing("topology.consistent"), Failing({Fault("a")}, Status::kWarn)};
  EXPECT_THAT(Against(results), Exits(0, "WARN  route.reachable"));
  EXPECT_THAT(Against(results, {{"--strict", ""}}), Exits(1, "fails because of --strict"));
}

TEST_F(Baseline, TakesNoFindingFromAResultThatPasses) {
  const auto worst_case = [](const char* key) { return Failing({Fault(key, 0)}, Status::kPass); };
  Accept({worst_case("a")});
  EXPECT_THAT(Slurp(path_), Not(HasSubstr("[[waiver]]")));
  EXPECT_THAT(Against({worst_case("b")}, {{"--strict", ""}}), Exits(0, "pass  route.reachable"));
}

TEST_F(Baseline, HoldsTheSizeOfAFinding) {
  const auto errors = [](uint64_t size) { return Failing({{.key = "port", .size = size}}); };
  Accept({errors(1)});
  EXPECT_THAT(Against({errors(1)}), Exits(0, "waived"));
  EXPECT_THAT(Against({errors(60'000)}), Exits(1, "in size from 1 to 60,000"));
  const Witness half{.key = "port", .size = 3};
  Accept({Failing({half, half})});
  EXPECT_THAT(Against({errors(6)}), Exits(0, "waived"));
  EXPECT_THAT(Against({errors(7)}), Exits(1, "in size from 6 to 7"));
  Accept({errors(0)});
  EXPECT_THAT(Against({errors(7)}), Exits(0, "waived"));
}

TEST_F(Baseline, WaivesAFindingWhosePartsAreAllWaived) {
  Accept({Failing({Fault("a"), Fault("b")})});
  const auto swap = [](std::vector<std::string> parts) {
    return Failing({{.key = "swap", .violations = 2, .part_keys = std::move(parts)}});
  };
  EXPECT_THAT(Against({swap({"a", "b"})}), Exits(0, "1 finding waived"));
  EXPECT_THAT(Against({swap({"a", "c"})}), Exits(1, "1 new finding"));
}

TEST_F(Baseline, StrictLetsOnlyAcceptedWarningsThrough) {
  const Options strict{{"--strict", ""}};
  const Result partly_checked = Named("route.minimal", {.status = Status::kWarn});
  EXPECT_THAT(Judge({Passing()}, strict), Exits(0, "PASS"));
  EXPECT_THAT(Judge({Failing({Fault("a")}, Status::kWarn)}, strict), Exits(1, "FAIL"));
  EXPECT_THAT(Judge({partly_checked}, strict), Exits(1, "FAIL"));
  Accept({Failing({Fault("a")}, Status::kWarn), partly_checked});
  EXPECT_THAT(Against({Failing({Fault("a")}, Status::kWarn), partly_checked}, strict),
              Exits(0, "waived"));
}

TEST_F(Baseline, FailsAWorseMetric) {
  Accept({Measuring(4, Better::kLower)});
  EXPECT_THAT(Against({Measuring(3, Better::kLower)}), Exits(0, "PASS"));
  EXPECT_THAT(Against({Measuring(4, Better::kLower)}), Exits(0, "PASS"));
  EXPECT_THAT(Against({Measuring(6, Better::kLower)}), Exits(1, "max_hops rose from 4 to 6"));
  EXPECT_THAT(Against({Measuring(3, Better::kHigher)}), Exits(1, "max_hops fell from 4 to 3"));
  EXPECT_THAT(Against({Measuring(4, Better::kHigher)}), Exits(0, "PASS"));
  EXPECT_THAT(Against({Measuring(6, Better::kNeither)}), Exits(0, "PASS"));
  EXPECT_THAT(Against({Measuring(NAN, Better::kLower)}), Exits(1, "no longer measured"));
  EXPECT_THAT(Against({Passing()}), Exits(1, "no longer measured"));
}

TEST_F(Baseline, FailsWhatIsNoLongerChecked) {
  Accept({Passing("topology.consistent"), Passing()});
  EXPECT_THAT(Against({Passing("topology.consistent"), Unchecked()}),
              Exits(1, "used to be checked"));
  EXPECT_THAT(Against({Passing("topology.consistent")}), Exits(1, "used to be checked"));
  EXPECT_THAT(Against({Passing("topology.consistent")}, {{"--only", "topology.*"}}),
              Exits(0, "leaves out 1 requirement"));
}

TEST_F(Baseline, HoldsForItsOwnRigAlone) {
  const std::vector known{Failing({Fault("a")})};
  Accept(known, {{"--rig", "lab"}});
  EXPECT_THAT(Against(known, {{"--rig", "lab"}}), Exits(0, "waived"));
  EXPECT_THAT(Against(known, {{"--rig", "sim"}}), Exits(1, "1 new finding"));
  EXPECT_THAT(Judge(known, {{"--rig", "sim"}, {"--write-baseline", path_}}),
              Exits(2, "did not check: route.reachable [lab]"));
}

TEST(BaselineFile, ThatIsAmbiguousOrOfAnotherFormatIsRefused) {
  const std::string requirement = "[[requirement]]\nid = \"a.b\"\n";
  const std::string waiver = "[[waiver]]\nrequirement = \"a.b\"\nfinding = \"a\"\nreason = \"r\"\n";
  for (const auto& [text, cause] :
       Options{{"format = 0\n", "reads formats 1 to 2"},
               {"format = 3\n", "reads formats 1 to 2"},
               {"format = 2\n" + requirement + requirement, "b.toml:4: this requirement is listed"},
               {"format = 2\n" + waiver + waiver, "b.toml:6: this finding is waived twice"},
               {"format = 2\n" + requirement + "metrics.hops = nan\n", "`hops` is not a number"},
               {"format = 2\n" + requirement + "samples = [[]]\n", "has no label"}}) {
    EXPECT_THAT(Judge({Passing()}, {{"--baseline", ScratchFile("b.toml", text + "[end]\n")}}),
                Exits(2, cause));
  }
}

TEST(BaselineFile, WithAValueThatIsMalformedIsRefused) {
  const auto with = [](const std::string& line) {
    const std::string text = "format = 2\n[[requirement]]\nid = \"a.b\"\n" + line + "\n[end]\n";
    return Judge({Passing()}, {{"--baseline", ScratchFile("b.toml", text)}});
  };
  for (const std::string cable : {"/1 0x2/1 4xEDR", "0x1 1 0x2/1 4xEDR", "0x1/1 0x2/x 4xEDR",
                                  "0x1/1 4xEDR", "0x1/1 0x2/1 xEDR", "0x1/1 0x2/1 4 EDR"}) {
    EXPECT_THAT(with("cables = ['" + cable + "']"), Exits(2, "b.toml:4: a cable is")) << cable;
  }
  EXPECT_THAT(with("nodes = ['leaf']\ncables = []"), Exits(2, "b.toml:4: a node is a GUID"));
  EXPECT_THAT(with("passed = 'yes'"), Exits(2, "b.toml:4: `passed` has the wrong type"));
  EXPECT_THAT(with("metrics = 4"), Exits(2, "b.toml:4: `metrics` has the wrong type"));
  const std::string waiver = "[[waiver]]\nrequirement = 'a.b'\nfinding = 'a'\n";
  EXPECT_THAT(with(waiver), Exits(2, "b.toml:4: `reason` is missing"));
  EXPECT_THAT(with(waiver + "reason = 'r'\nexpires = 5"), Exits(2, "b.toml:8: `expires` must be"));
}

TEST(BaselineFile, WithAKeyOfNoMeaningIsRefusedWhereverItIs) {
  for (const std::string text :
       {"odd = 1\n[end]\n", "[end]\nodd = 1\n", "[[requirement]]\nid = 'a.b'\nodd = 1\n[end]\n"}) {
    EXPECT_THAT(Judge({Passing()}, {{"--baseline", ScratchFile("b.toml", "format = 2\n" + text)}}),
                Exits(2, "`odd` has no meaning"));
  }
}

TEST_F(Baseline, KeepsTheUnitOfSamplesThatOnlyLeavesOut) {
  Accept({Passing(), Sampled(100)});
  Accept({Passing()}, {{"--only", "route.*"}});
  EXPECT_THAT(Slurp(path_), HasSubstr(R"(columns = ["set-up", "Gb/s"])"));
  EXPECT_THAT(Against({Passing(), Named("perf.bandwidth", Judged({}))}),
              Exits(1, "no valid run measured it"));
}

TEST_F(Baseline, WaiversExpire) {
  Accept({Failing({Fault("a")})}, {{"--waiver-expires", "2999-01-01"}});
  EXPECT_THAT(Against({Failing({Fault("a")})}), Exits(0, "waived"));
  Edit("2999", "2001");
  EXPECT_THAT(Against({Failing({Fault("a")})}), Exits(1, "1 waiver expired after 2001-01-01"));
  Edit("expires", "expiry");
  EXPECT_THAT(Against({Passing()}), Exits(2, "baseline.toml:16: `expiry` has no meaning"));
}

TEST_F(Baseline, RewritingKeepsReasonsAndWhatOnlyLeavesOut) {
  Accept({Passing("topology.consistent"), Failing({Fault("a")})},
         {{"--waiver-reason", "ticket 7"}, {"--waiver-expires", "2999-01-01"}});
  Accept({Failing({Fault("a"), Fault("b")})}, {{"--only", "route.*"}});
  EXPECT_THAT(Slurp(path_), AllOf(HasSubstr("reason = \"ticket 7\"\nexpires = 2999-01-01"),
                                  HasSubstr("topology.consistent"), HasSubstr("fault at b")));
  Edit("\"ticket 7\"", "\" \"");
  EXPECT_THAT(Against({Passing()}), Exits(2, "needs a reason"));
}

TEST_F(Baseline, IsRefusedWhenCutAtAnyLine) {
  Accept({Passing("topology.consistent"), Measuring(4, Better::kLower)});
  const std::string text = Slurp(path_);
  for (size_t end = 0; end + 1 < text.size(); end = text.find('\n', end + 1)) {
    ScratchFile("baseline.toml", text.substr(0, end), folder_);
    EXPECT_THAT(Against({Passing()}), Exits(2, "baseline.toml"));
  }
}

TEST_F(Baseline, RefusesAnEndlessKey) {
  for (const char* part : {"a.", "1.", "','.", "\",\"."}) {
    std::string text = "format = 1\n";
    for (int count = 0; count < 200'000; ++count) text += part;
    ScratchFile("baseline.toml", text + "a = 1\n", folder_);
    EXPECT_THAT(Against({Passing()}), Exits(2, "baseline.toml:2: a line holds over")) << part;
  }
}

TEST_F(Baseline, OpensWithThousandsOfRunsOfOneSetUp) {
  Accept({Passing("perf.valid"), Sampled(100, 5000)});
  EXPECT_THAT(Against({Passing("perf.valid"), Sampled(100, 5000)}),
              Exits(0, "pass  perf.bandwidth"));
}

TEST_F(Baseline, SendsSamplesThroughTheThroughputGate) {
  Accept({Passing("perf.valid"), Sampled(100)});
  EXPECT_THAT(Against({Passing("perf.valid"), Sampled(100)}), Exits(0, "pass  perf.bandwidth"));
  EXPECT_THAT(Against({Passing("perf.valid"), Sampled(80)}), Exits(1, "FAIL  perf.bandwidth"));
  EXPECT_THAT(Against({Passing("perf.valid"), Unchecked("perf.bandwidth")}),
              Exits(1, "FAIL  perf.bandwidth"));
}

TEST_F(Baseline, HoldsNoMetricThatIsNoisyUnknownOrWithoutADirection) {
  Result sampled = Sampled(100);
  sampled.metrics = {{"best_gbps", 100, Better::kHigher}};
  Result no_rows = Sampled(100);
  no_rows.id = "perf.latency";
  no_rows.tables[0].rows.clear();
  Accept({Measuring(NAN, Better::kLower), Named("a.b", Measuring(4, Better::kNeither)), sampled,
          no_rows});
  EXPECT_THAT(Slurp(path_), AllOf(Not(HasSubstr("metrics")), Not(HasSubstr("perf.latency"))));
}

TEST_F(Baseline, CannotAcceptAFailureThatListsNothing) {
  EXPECT_THAT(Judge({Named("a.b", {.status = Status::kFail})}, {{"--write-baseline", path_}}),
              Exits(2, "cannot accept a.b"));
}

TEST_F(Baseline, AddsUpTheSizesOfAFindingsPartsIfAllHaveOne) {
  const auto whole = [](uint64_t size) {
    return Failing({{.key = "ab", .size = size, .part_keys = {"a", "b"}}});
  };
  Accept({Failing({{.key = "a", .size = 2}, {.key = "b", .size = 3}})});
  EXPECT_THAT(Against({whole(5)}), Exits(0, "waived"));
  EXPECT_THAT(Against({whole(6)}), Exits(1, "in size from 5 to 6"));
  Accept({Failing({{.key = "a"}, {.key = "b", .size = 3}})});
  EXPECT_THAT(Against({whole(6)}), Exits(0, "waived"));
}

TEST_F(Baseline, SaysOnlyWhatGotWorse) {
  Accept({Passing()});
  EXPECT_THAT(Against({Failing({Fault("a")}, Status::kWarn)}).out,
              AllOf(Not(HasSubstr("used to pass")), Not(HasSubstr("leaves out")),
                    Not(HasSubstr("no finding needs"))));
  Accept({Failing({Fault("a")}, Status::kWarn)});
  EXPECT_THAT(Slurp(path_), AllOf(Not(HasSubstr("unlisted")), Not(HasSubstr("size = "))));
  EXPECT_THAT(Against({Named("route.reachable", {.status = Status::kWarn})}), Exits(0, "WARN"));
}

TEST_F(Baseline, WaivesAFindingOfARequirementThatItDoesNotList) {
  ScratchFile("baseline.toml", R"(format = 2
[[waiver]]
requirement = "route.reachable"
finding = "a"
reason = "known"
expires = "2999-01-01"
[end]
)",
              folder_);
  const Options strict{{"--strict", ""}};
  EXPECT_THAT(Against({Failing({Fault("a")})}, strict), Exits(0, "waived"));
  EXPECT_THAT(Against({Failing({Fault("a", 2)})}), Exits(1, "from 1 to 2 violations"));
  Result more = Failing({Fault("a")}, Status::kWarn);
  more.violations = 2;
  EXPECT_THAT(Against({more}), Exits(0, "WARN"));
  EXPECT_THAT(Against({more}, strict), Exits(1, "because of --strict"));
}

TEST_F(Baseline, OptionsThatMakeNoSenseAreRefused) {
  for (const std::string name : {"--waiver-reason", "--waiver-expires", "--drop"}) {
    EXPECT_THAT(Judge({Passing()}, {{name, "a"}}), Exits(2, name + " goes with --write-baseline"));
  }
  EXPECT_THAT(Judge({Passing()}, {{"--write-baseline", path_}, {"--waiver-reason", " "}}),
              Exits(2, "--waiver-reason is empty"));
}

// Stored files must open in every later release: never edit this text.
TEST_F(Baseline, ReadsFormat1) {
  ScratchFile("baseline.toml", R"(format = 1
[[requirement]]
id = "route.reachable"
passed = false
metrics."max_hops" = 4
[[waiver]]
requirement = "route.reachable"
finding = "a"
text = "fault at a"
violations = 2
reason = "known"
expires = 2999-01-01
[end]
)",
              folder_);
  Result result = Failing({Fault("a", 2)});
  result.metrics = {{"max_hops", 4, Better::kLower}};
  EXPECT_THAT(Against({result}), Exits(0, "waived"));
}

constexpr std::string_view kTestLog = R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="Sm" rig="sim">
    <testcase name="Routes" classname="Sm">
      <properties>
        <property name="requirements" value="route.reachable route.minimal"/>
        <property name="seed" value="42"/>
      </properties>
    </testcase>
    <testcase name="Heals" classname="Sm" requirements="route.minimal">
      <failure message="sm_test.cc:9&#x0A;took a detour"/>
    </testcase>
  </testsuite>
  <testsuite name="Verbs">
    <testcase name="Sends/vm" classname="Verbs" result="skipped">
      <skipped message="verbs_test.cc:3&#x0A;no device"/>
    </testcase>
  </testsuite>
</testsuites>
)";

class Merging : public testing::Test {
 protected:
  std::string Store(const std::string& name, std::vector<Result> results, Options options = {}) {
    options.emplace_back("--json", folder_ + "/" + name);
    Judge(std::move(results), options);
    return options.back().second;
  }

  const std::string folder_ = ScratchFolder();
};

TEST_F(Merging, GivesEachRequirementAStatusOnEachRig) {
  Store("lab.json", {Passing(), Unchecked("mcast.delivers")}, {{"--rig", "lab"}});
  ScratchFile("test.xml", kTestLog, folder_);
  ScratchFile("test.log", "quoted:\n{\"schema\": 1}\n", folder_);
  const CommandRun run = RunIbverify({"report", folder_, "--json", "-"});
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_EQ(Jq("[.results[] | [.id, .rig, .status, .reason] | join(\" \")] | join(\"|\")", run.out),
            "route.reachable lab pass |route.reachable sim pass |route.minimal sim fail |"
            "mcast.delivers lab skipped no tables|test.Verbs vm skipped no device");
  EXPECT_EQ(Jq(".runs[1].labels.seed", run.out), "42");
}

TEST_F(Merging, KeepsAllThatAResultSays) {
  Result result =
      Failing({{"lost", "k", 3, {"turn"}, {{Guid{0xF002c90000100001}, 7}}, {9}, {"--from", "a"}}});
  result.metrics = {{"max_hops", 4, Better::kLower}};
  result.tables = Sampled(1).tables;
  const std::string path = Store("one.json", {result});
  EXPECT_EQ(Jq(".results | del(.[].origin)", RunIbverify({"report", path, "--json", "-"}).out),
            Jq(".results", Slurp(path)));
}

TEST_F(Merging, NoticesThatOneOfTwoFabricsWentUnchecked) {
  const std::string baseline = ScratchFile("baseline.toml", "");
  Store("east.json", {Passing()});
  const std::string west = Store("west.json", {Passing()});
  ASSERT_THAT(RunIbverify({"report", folder_, "--write-baseline", baseline}), Exits(0, "wrote"));
  EXPECT_THAT(RunIbverify({"report", folder_, "--baseline", baseline}), Exits(0, "PASS"));
  std::filesystem::remove(west);
  EXPECT_THAT(RunIbverify({"report", folder_, "--baseline", baseline}), Exits(1, "from west.json"));
}

TEST_F(Merging, LetsTheOnlyFileOfARequirementBeRenamed) {
  const std::string baseline = ScratchFile("baseline.toml", "");
  const std::string monday = Store("monday.json", {Failing({Fault("a")})});
  ASSERT_THAT(RunIbverify({"report", monday, "--write-baseline", baseline}), Exits(0, "wrote"));
  const std::string tuesday = Store("tuesday.json", {Failing({Fault("a")})});
  EXPECT_THAT(RunIbverify({"report", tuesday, "--baseline", baseline}), Exits(0, "waived"));
}

TEST_F(Merging, RenewsWithoutAFileOnlyIfItIsDropped) {
  const std::string baseline = ScratchFile("baseline.toml", "");
  const auto renew = [&] { return RunIbverify({"report", folder_, "--write-baseline", baseline}); };
  Store("east.json", {Passing()});
  ASSERT_THAT(renew(), Exits(0, "wrote"));
  for (const char* name : {"north.json", "west.json"}) Store(name, {Passing()});
  ASSERT_THAT(renew(), Exits(0, "wrote"));
  Store("west.json", {Unchecked(), Passing("a.b")});
  EXPECT_THAT(renew(), Exits(2, "did not check: route.reachable from west.json"));
  Store("west.json", {Passing()});
  std::filesystem::remove(folder_ + "/east.json");
  EXPECT_THAT(RunIbverify({"report", folder_, "--write-baseline", baseline, "--drop", "route.*"}),
              Exits(0, "dropped from the baseline: route.reachable from east.json\n"));
}

TEST_F(Merging, RenewsTheSamplesOfEachFile) {
  const std::string baseline = ScratchFile("baseline.toml", "");
  for (const char* name : {"east.json", "west.json"}) Store(name, {Passing(), Sampled(100)});
  for (int run = 0; run < 2; ++run) {
    EXPECT_THAT(RunIbverify({"report", folder_, "--write-baseline", baseline}), Exits(0, "wrote"));
  }
}

TEST_F(Merging, RefusesAFileThatIsCutAtAnyByte) {
  Store("good.json", {Passing()});
  const std::string results = Slurp(Store("cut.json", {Failing({Fault("a")})}));
  for (const auto& [name, text] :
       {std::pair("cut.json", results), {"cut.xml", std::string(kTestLog)}}) {
    for (size_t size = 0; size + 1 < text.size(); size += size < 64 ? 1 : 37) {
      ScratchFile(name, text.substr(0, size), folder_);
      EXPECT_THAT(RunIbverify({"report", folder_}), Exits(2, name)) << size;
    }
    ScratchFile(name, text, folder_);
  }
}

TEST_F(Merging, RefusesResultsThatItCannotTrust) {
  const auto report = [](std::string_view text) {
    return RunIbverify({"report", ScratchFile("r.json", text)});
  };
  EXPECT_THAT(
      report(R"({"schema": 1, "verdict": "pass", "results": [{"id": "a.b", "status": "pass"}]})"),
      Exits(0, "PASS"));
  EXPECT_THAT(
      report(R"({"schema": 1, "verdict": "fail", "results": [{"id": "a.b", "status": "pass"}]})"),
      Exits(2, "contradicts"));
  EXPECT_THAT(report(R"({"schema": 2})"), Exits(2, "schema 2"));
  EXPECT_THAT(report(R"({"schema": )" + std::string(100'000, '[')), Exits(2, "too deeply"));
  EXPECT_THAT(RunIbverify({"report", folder_}), Exits(2, "no results"));
}

}  // namespace
}  // namespace ibverify
