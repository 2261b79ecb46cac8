// The perf.* requirements, from the files on.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "property_tests/perf/judge.h"
#include "property_tests/perf/perftest_text.h"
#include "src/fabric/input_error.h"
#include "src/formats/perftest/formats.h"
#include "verify/cli/options/area_options.h"
#include "verify/perf/samples.h"

namespace ibverify {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string kRun = BandwidthRun().ClientText();
const std::string kJson = BandwidthRun().ClientJson();
const std::string kSweep =
    BandwidthRun{.rows = {{2, 0.1}, {1024, 95}, {4096, 80}, {8192, 96}}}.ClientText();

constexpr char kBandwidthHeading[] =
    "#bytes #iterations BW peak[MB/sec] BW average[MB/sec] MsgRate[Mpps]";
constexpr char kLatencyHeading[] =
    "#bytes #iterations t_min[usec] t_max[usec] t_typical[usec] t_avg[usec] t_stdev[usec] "
    "99% percentile[usec] 99.9% percentile[usec]";

std::string Tabled(std::string_view heading, std::string_view rows) {
  return fmt::format("{} {}\n {}\n{}", kPerftestRule, heading, rows, kPerftestRule);
}
std::string Replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}
std::string Unclosed(const std::string& text) {
  return text.substr(0, text.size() - kPerftestRule.size());
}

Result Valid(const std::string& text) { return JudgePerf({{"a.txt", text}}).valid; }
Status StatusOf(const Files& files) { return JudgePerf(files).valid.status; }
double Latency(const std::string& text) {
  return FindSamples(JudgePerf({{"a.txt", text}}).latency)->rows.at(0).values.at(0);
}

PerfResults WithLimits(const std::string& text, std::string_view option,
                       const std::vector<std::string>& limits) {
  Arguments arguments;
  for (const std::string& limit : limits) arguments.Add(option, limit);
  return JudgePerf({{"a.txt", text}}, ParsePerfOptions(arguments));
}
Result WithFloor(const std::string& text, const std::vector<std::string>& floors) {
  return WithLimits(text, "--min-gbps", floors).bandwidth;
}

TEST(Units, MegabytesAreMebibytes) {
  const Result valid = Valid(Tabled(kBandwidthHeading, "65536 1000 0.00 119.21 0.001907"));
  EXPECT_NEAR(MetricOf(valid, "best_gbps"), 1, 1e-4);
}

TEST(Units, AnUnknownOneIsRefused) {
  EXPECT_THAT([] { Valid(Replaced(kRun, "average[MiB", "average[KB")); },
              ThrowsMessage<InputError>(HasSubstr("a.txt:14: 'KB/sec'")));
}

TEST(Units, JsonThatFitsNeitherIsRefused) {
  EXPECT_THAT([] { Valid(Replaced(kJson, "0.190735", "0.019073")); },
              ThrowsMessage<InputError>(HasSubstr("no unit")));
}

TEST(Units, AnAverageRoundedToZeroComesFromTheRate) {
  EXPECT_NEAR(MetricOf(Valid(Tabled(kBandwidthHeading, "2 5 0.00 0.00 0.001000")), "best_gbps"),
              1.6e-5, 1e-9);
}

TEST(Columns, AreFoundByName) {
  const std::string by_sl =
      Tabled("#bytes #sl #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]",
             "65536 3 1000 99.00 92.50 0.176430");
  const std::string by_port = Tabled(
      "#bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps] BW Port1[Gb/sec] "
      "MsgRate Port1[Mpps] BW Port2[Gb/sec] MsgRate Port2[Mpps] CPU_Util[%]",
      "65536 1000 0.00 92.50 0.176430 46.25 0.088215 46.25 0.088215 12.50");
  EXPECT_EQ(MetricOf(Valid(by_sl), "best_gbps"), 92.5);
  EXPECT_EQ(MetricOf(Valid(by_port), "best_gbps"), 92.5);
}

TEST(Columns, LatencyIsTheMedianWhereThereIsOne) {
  EXPECT_EQ(Latency(Tabled(kLatencyHeading, "2 1000 1.01 9.00 1.10 1.30 0.00 2.00 9.00")), 1.1);
  EXPECT_EQ(Latency(Tabled("#bytes #iterations t_min[usec] t_max[usec] t_typical[usec]",
                           "2 1000 1.01 9.00 1.20")),
            1.2);
  EXPECT_EQ(Latency(Tabled("#bytes #iterations t_avg[usec] tps average", "2 99999 1.30 384615.38")),
            1.3);
}

TEST(Text, AHistogramIsNoRow) {
  const std::string text =
      fmt::format("Send Latency Test\n{}\n#, usec\n1, 1.05\n2, 1.1\n{}", kLatencyHeading,
                  Tabled(kLatencyHeading, "2 5 1.01 9.00 1.10 1.30 0.00 2.00 9.00"));
  EXPECT_EQ(Valid(text).status, Status::kPass);
  EXPECT_EQ(MetricOf(Valid(text), "rows"), 1);
}

TEST(Text, TablesForEachDirectionAreNoFurtherRuns) {
  const std::string half = Tabled(kBandwidthHeading, "65536 5000 0.00 5960.46 0.095367");
  const Result valid = Valid(kRun + " Local results:\n" + half + " Remote results:\n" + half);
  EXPECT_EQ(valid.status, Status::kPass);
  EXPECT_EQ(MetricOf(valid, "rows"), 1);
}

TEST(Text, HarmlessMessagesAreNoFailure) {
  EXPECT_EQ(
      StatusOf(
          {{"a.txt", Replaced(kRun, "[Mpps]\n",
                              "[Mpps]\nConflicting CPU frequency values detected: "
                              "1200.000000 != 2400.000000. CPU Frequency is not max.\n")},
           {"a.stderr.txt", "Device not recognized to implement inline feature. Disabling it\n"}}),
      Status::kPass);
}

TEST(Text, BothEndsMayWriteToOneFileAtOnce) {
  const std::string heading = std::string(kBandwidthHeading) + "\n";
  const std::string last = "4 5 0.00 8.00 2.097152\n" + kPerftestRule;
  const std::string text = "RDMA_Write BW Test\nRDMA_Write BW Test\n" + heading + heading +
                           "2 5 0.00 4.00 2.097152\n" + last + last;
  EXPECT_EQ(Valid(text).status, Status::kPass);
  EXPECT_EQ(MetricOf(Valid(text), "rows"), 2);
}

TEST(Text, TheServersRuleClosesAClientThatGotAsFar) {
  EXPECT_EQ(Valid(Unclosed(kRun) + kRun).status, Status::kFail);
  EXPECT_EQ(Valid(Unclosed(kRun) + BandwidthRun().ServerText()).status, Status::kPass);
  EXPECT_EQ(Valid(Unclosed(kSweep) + BandwidthRun().ServerText()).status, Status::kFail);
}

TEST(Text, TheServerOfAReadLatencyTestPrintsNoTable) {
  const auto start = [](const char* depth, int local, int remote) {
    return fmt::format(
        "{0}RDMA_Read Latency Test\nDevice : a\n{1}\n{0}local address: LID {2}\nremote address: "
        "LID {3}\n",
        kPerftestRule, depth, local, remote);
  };
  const std::string client =
      start("TX depth : 1", 1, 2) + Tabled(kLatencyHeading, "2 5 1.0 9.0 1.1 1.3 0.0 2.0 9.0");
  const std::string server = start("", 2, 1) + kPerftestRule;
  EXPECT_EQ(Valid(server + client).status, Status::kPass);
  EXPECT_EQ(Valid(client + server).status, Status::kPass);
  EXPECT_EQ(Valid(server).status, Status::kWarn);
  EXPECT_EQ(Valid(client + Unclosed(server)).status, Status::kFail);
  EXPECT_EQ(Valid(server + Unclosed(client)).status, Status::kFail);
}

TEST(Text, AReadTestsTwoOpeningRulesDoNotCloseASweep) {
  EXPECT_EQ(Valid(Unclosed(kSweep) + kPerftestRule + Replaced(kRun, "Write", "Read")).status,
            Status::kFail);
}

TEST(Text, ADamagedRowIsRefused) {
  for (const char* row : {"65536 1000 0.00 119,21 0,001907", "65536 1000 119.21 0.001907",
                          "x65536 1000 0.00 119.21 0.001907"}) {
    EXPECT_THAT(
        [&] { Valid(Tabled(kBandwidthHeading, std::string("2 5 0.00 4.00 2.097152\n") + row)); },
        ThrowsMessage<InputError>(HasSubstr("a.txt:4:")));
  }
}

TEST(Failure, ShowsWhereverItIsPrinted) {
  const std::string message = "Failed to exchange data between server and clients\n";
  for (const std::string& text :
       {message, message + kRun, kRun + message, Replaced(kRun, "0.190735\n", "0.190735" + message),
        kRun + "Segmentation fault (core dumped)\n", kRun + "exit status: 1\n", kJson + message}) {
    EXPECT_EQ(Valid(text).status, Status::kFail) << text;
  }
}

TEST(Failure, ShowsInACompanionFile) {
  for (const Files::value_type& companion :
       Files{{"a.stderr.txt", "Error: BW result is below bw limit\n"},
             {"a.err", "Killed\n"},
             {"a.exit", "124\n"},
             {"runs.txt", "a client=0 server=1 : ib_write_bw\n"}}) {
    EXPECT_EQ(StatusOf({{"a.txt", kRun}, companion}), Status::kFail) << companion.first;
    EXPECT_EQ(StatusOf({{"a.json", kJson}, companion}), Status::kFail) << companion.first;
  }
}

TEST(Failure, OfAnotherProgramIsNotOurs) {
  EXPECT_EQ(StatusOf({{"a.txt", kRun}, {"db/b.err", "Killed\n"}, {"b.exit", "0\n"}}),
            Status::kPass);
}

TEST(Failure, OfTheServerFailsTheClient) {
  const std::string server = Replaced(BandwidthRun().ServerText(), "0.00 ", "inf ");
  const Result valid = JudgePerf({{"a.txt", kRun}, {"b.txt", server}}).valid;
  EXPECT_EQ(valid.violations, 1);
  EXPECT_THAT(valid.witnesses.at(0).text, HasSubstr("b.txt:18: a figure is inf"));
}

TEST(Failure, FiguresMustBeReal) {
  EXPECT_EQ(Valid(Tabled(kLatencyHeading, "2 5 1.01 9.00 1.10 1.30 -nan 2.00 9.00")).status,
            Status::kFail);
  EXPECT_EQ(Valid(Tabled(kBandwidthHeading, "65536 0 0.00 0.00 0.000000")).status, Status::kFail);
  EXPECT_EQ(Valid(Tabled(kBandwidthHeading, "65536 5 0.00 -1.00 0.000016")).status, Status::kFail);
  EXPECT_EQ(Valid(Replaced(kJson, "11920.93", "inf")).status, Status::kFail);
}

TEST(Json, NeedsSomethingElseToShowThatItFinished) {
  EXPECT_EQ(StatusOf({{"a.json", kJson}}), Status::kWarn);
  EXPECT_EQ(StatusOf({{"a.json", kJson}, {"a.exit", "0\n"}}), Status::kPass);
  EXPECT_EQ(StatusOf({{"a.json", kJson}, {"b.txt", Unclosed(kRun)}}), Status::kFail);
}

TEST(Json, MayHaveBeenRewrittenOnOneLine) {
  const Result valid = Valid(
      R"([{"results":{"BW_average":37.98,"MsgRate":5e-06,"MsgSize":8388608,"n_iterations":5},)"
      R"("test_info":{"Device":"a,{b}","test":"Send_BW_Test"}}])");
  EXPECT_NEAR(MetricOf(valid, "best_gbps"), 0.3186, 1e-4);
}

TEST(BareRows, CarryTheirUnitAndMayCarryTheirExitStatus) {
  const std::string row = " 65536 200 95.19 94.76 0.001516\n";
  EXPECT_EQ(Valid(row + row).status, Status::kWarn);
  EXPECT_NEAR(MetricOf(Valid(row), "best_gbps"), 0.7949, 1e-4);
  EXPECT_EQ(Valid("1 0" + row + "2 0" + row).status, Status::kPass);
  EXPECT_EQ(Valid("1 124\n2 0" + row).status, Status::kFail);
  EXPECT_THROW(Valid("65536 200 95.19 94.76 0.002000\n"), InputError);
}

TEST(Samples, AreKeptApartBySetUpAndSize) {
  const Result bandwidth =
      JudgePerf(
          {{"1", BandwidthRun{.rows = {{4096, 90}}, .in_gigabits = true, .serial = 1}.ClientText()},
           {"2", BandwidthRun{.rows = {{4096, 91}}, .in_gigabits = true, .serial = 2}.ClientJson()},
           {"3", BandwidthRun{.mtu = 1024, .queue_pairs = 4, .serial = 3}.ClientText()},
           {"4", Unclosed(kRun)}})
          .bandwidth;
  EXPECT_EQ(bandwidth.status, Status::kSkipped);
  const std::vector<Table::Row>& rows = FindSamples(bandwidth)->rows;
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0].label,
            "RDMA Write BW, mlx5_0, IB, RC, MTU 1024, 4 QPs, TX depth 128 @ 65536 B");
  EXPECT_EQ(SampleLabel::Parse(rows[1].label)->bytes, 4096);
  EXPECT_THAT(rows[1].values,
              ElementsAre(testing::DoubleNear(90, 1e-4), testing::DoubleNear(91, 1e-4)));
}

TEST(Samples, LeaveOutARowThatIsNotReal) {
  const std::string text = Tabled(
      kLatencyHeading, "2 5 1.0 9.0 1.10 1.3 -nan 2.0 9.0\n 4 5 1.0 9.0 1.20 1.3 0.0 2.0 9.0");
  EXPECT_EQ(Latency(text), 1.2);
}

TEST(Floor, MustBeReachedAndKept) {
  EXPECT_EQ(WithFloor(kSweep, {"79"}).status, Status::kPass);
  EXPECT_THAT(WithFloor(kSweep, {"90"}).witnesses.at(0).text,
              HasSubstr("at 4096 bytes is below 90"));
  EXPECT_THAT(WithFloor(kSweep, {"97"}).witnesses.at(0).text,
              HasSubstr("at 8192 bytes is below 97"));
}

TEST(Floor, ForOneSizeComesFirst) {
  EXPECT_EQ(WithFloor(kSweep, {"90", "4096:70"}).status, Status::kPass);
  EXPECT_EQ(WithFloor(kSweep, {"2:1"}).status, Status::kFail);
}

TEST(Floor, IsNotMetByWhatWasNotMeasured) {
  EXPECT_EQ(WithFloor(kSweep, {"512:1"}).status, Status::kFail);
  EXPECT_EQ(WithFloor(Unclosed(kRun), {"1"}).status, Status::kFail);
  EXPECT_EQ(WithLimits(kRun, "--max-usec", {"5"}).latency.status, Status::kFail);
}

TEST(Floor, MustBeAPositiveNumber) {
  for (const char* floor : {"0", "fast", "nan", "1k:5", "2:"})
    EXPECT_THROW(WithFloor(kRun, {floor}), InputError);
}

TEST(Ceiling, HoldsAtTheSmallestSize) {
  const std::string sweep = Tabled(
      kLatencyHeading, "2 5 1.0 9.0 1.10 1.3 0.0 2.0 9.0\n 4096 5 3.0 9.0 3.50 3.6 0.0 4.0 9.0");
  EXPECT_EQ(WithLimits(sweep, "--max-usec", {"1.1"}).latency.status, Status::kPass);
  EXPECT_EQ(WithLimits(sweep, "--max-usec", {"1.09", "4096:3"}).latency.violations, 2);
}

TEST(Floor, IsReachedByAFigureThatEqualsIt) {
  const std::string sweep = Tabled(
      "#bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]",
      "1024 5 0.00 90.00 10.986328\n 2048 5 0.00 80.00 4.882813\n 4096 5 0.00 95.00 2.899170");
  const Result result = WithFloor(sweep, {"90"});
  EXPECT_EQ(result.summary, "1 row did not meet --min-gbps");
  EXPECT_THAT(result.witnesses.at(0).text, HasSubstr("80 Gb/s at 2048 bytes is below 90"));
  EXPECT_EQ(WithFloor(sweep, {"80"}).summary, "3 rows met --min-gbps");
}

TEST(Floor, IsNotMetByAFewReceivesThatAServerTimed) {
  const auto status = [](const char* test, const char* depth, int iterations, int bytes) {
    const std::string row =
        fmt::format("{} {} 0.00 100.00 {:.6f}", bytes, iterations, 100e3 / 8 / bytes);
    const std::string heading = fmt::format(
        "{0}{1} BW Test\nDevice : a\n{2}\n{0}local address: LID 1\n", kPerftestRule, test, depth);
    return WithFloor(heading + Tabled("#bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] "
                                      "MsgRate[Mpps]",
                                      row),
                     {"1"})
        .status;
  };
  EXPECT_EQ(status("Send", "RX depth : 512", 999, 65536), Status::kFail);
  EXPECT_EQ(status("Send", "RX depth : 512", 1000, 65536), Status::kPass);
  // These take over 10 ms.
  EXPECT_EQ(status("Send", "RX depth : 512", 999, 131072), Status::kPass);
  EXPECT_EQ(status("Send", "TX depth : 128", 999, 65536), Status::kPass);
  EXPECT_EQ(status("RDMA_Write", "", 999, 65536), Status::kPass);
}

TEST(Floor, IsGivenOnceForEachSize) {
  EXPECT_THROW(WithFloor(kRun, {"1", "2"}), InputError);
  EXPECT_THROW(WithFloor(kRun, {"8:1", "8:2"}), InputError);
  EXPECT_EQ(JudgePerf({}, {.min_gbps = {.overall = 1}}).bandwidth.status, Status::kFail);
}

TEST(Summaries, CountRunsAndRows) {
  const PerfResults sound = JudgePerf({{"a.txt", kSweep}});
  EXPECT_EQ(sound.valid.summary, "1 run finished, with 4 rows");
  EXPECT_NEAR(MetricOf(sound.valid, "best_gbps"), 96, 0.01);
  EXPECT_EQ(sound.latency.reason, "no run measured latency");
  EXPECT_THAT(sound.bandwidth.reason, HasSubstr("give --min-gbps or --baseline"));
  const Result cut =
      JudgePerf({{"a.txt", Unclosed(kSweep)}, {"b.txt", BandwidthRun{.serial = 2}.ClientText()}})
          .valid;
  EXPECT_EQ(cut.summary, "1 of 2 runs failed or gave wrong figures");
  EXPECT_EQ(cut.violations, 4);
  EXPECT_THAT(cut.witnesses.at(0).text, HasSubstr("for 8192 bytes, with no closing rule (RDMA"));
  EXPECT_EQ(JudgePerf({{"a.json", kJson}}).valid.summary, "1 of 1 run may not have finished");
  const Result latency = Valid(Tabled(kLatencyHeading, "2 5 1.0 9.0 1.10 1.3 0.0 2.0 9.0"));
  EXPECT_TRUE(std::isnan(MetricOf(latency, "best_gbps")));
}

TEST(Summaries, SayWhatIsMissingWithoutAnyRun) {
  const std::string reason = "no perftest or nccl-tests output was given";
  EXPECT_EQ(JudgePerf({}).valid.reason, reason);
  EXPECT_EQ(JudgePerf({}).latency.reason, reason);
  const PerfResults results = JudgePerf({}, {.max_usec = {.by_size = {{8, 1}}}});
  EXPECT_EQ(results.valid.reason, reason);
  EXPECT_EQ(results.latency.violations, 1);
  EXPECT_EQ(results.latency.witnesses.at(0).text,
            "--max-usec was given, but no valid run measured latency at 8 bytes");
}

TEST(Findings, AreKeyedByTheirKindTheirFilesNameAndTheirSize) {
  const auto judge = [](const std::string& text) {
    return JudgePerf({{"monday/a", text}}, {.min_gbps = {.overall = 200}});
  };
  const auto keyed = [](const std::string& pattern) {
    return ElementsAre(testing::Field(&Witness::key, testing::MatchesRegex(pattern)));
  };
  EXPECT_THAT(judge(kRun).bandwidth.witnesses, keyed("limit RDMA Write BW.* in a at 65536"));
  EXPECT_THAT(judge(kJson).valid.witnesses, keyed("unconfirmed RDMA Write BW.* in a"));
  const PerfResults cut = judge(Unclosed(kRun));
  const PerfResults unreal = judge(Replaced(kRun, "11920.93", "inf"));
  for (const auto result : {&PerfResults::valid, &PerfResults::bandwidth}) {
    EXPECT_THAT((cut.*result).witnesses, keyed("failed RDMA Write BW.* in a"));
    EXPECT_THAT((unreal.*result).witnesses, keyed("unreal RDMA Write BW.* in a at 65536"));
  }
  EXPECT_TRUE(std::isnan(MetricOf(unreal.valid, "best_gbps")));
  EXPECT_EQ(Valid(Unclosed(Replaced(kRun, "11920.93", "inf"))).violations, 1);
}

TEST(Failure, BeforeTheTitleCountsAgainstEitherLimit) {
  const PerfResults results = JudgePerf(
      {{"a.txt", kRun}, {"b.txt", "Failed to exchange data between server and clients\n"}},
      {.min_gbps = {.overall = 1}, .max_usec = {.overall = 1}});
  for (const Result& result : {results.bandwidth, results.latency}) {
    EXPECT_THAT(result.witnesses.at(0).text, testing::EndsWith("between server and clients"));
  }
}

TEST(Samples, OfOneSizeInOneRunAreAveragedToSevenDigits) {
  EXPECT_EQ(Latency(Tabled("#bytes #iterations t_avg[usec] tps average",
                           "2 9 1.00 500000.00\n 2 9 1.00 500000.00\n 2 9 2.00 250000.00")),
            1.333333);
}

TEST(Ceiling, SaysThatAFigureIsAboveIt) {
  const std::string run = Tabled(kLatencyHeading, "2 5 1.0 9.0 1.10 1.3 0.0 2.0 9.0");
  EXPECT_THAT(WithLimits(run, "--max-usec", {"1"}).latency.witnesses.at(0).text,
              HasSubstr("a.txt:3: 1.1 usec at 2 bytes is above 1"));
}

TEST(CompanionFile, ThatIsUnreadableIsNoLongerTakenForEvidence) {
  const auto format_after = [](const SourceFile& source) {
    Documents documents;
    Evidence evidence;
    evidence.sources = {source};
    PerfArea().assemble(documents, evidence);
    return evidence.sources.at(0).format;
  };
  const std::string companion(kPerftestCompanion);
  EXPECT_EQ(format_after({.path = "job.err", .format = companion, .unreadable = true}), "");
  EXPECT_EQ(format_after({.path = "job.err", .format = companion}), companion);
  EXPECT_EQ(format_after({.path = "a.pcap", .format = "capture", .unreadable = true}), "capture");
}

TEST(Samples, OfBandwidthAndOfLatencyAreKeptApartAndDrawn) {
  const PerfResults results = JudgePerf(
      {{"a.txt", kRun}, {"b.txt", Tabled(kLatencyHeading, "2 5 1.0 9.0 1.10 1.3 0.0 2.0 9.0")}},
      {.max_usec = {.overall = 2}});
  for (const Result& result : {results.bandwidth, results.latency}) {
    EXPECT_EQ(FindSamples(result)->rows.size(), 1);
    EXPECT_THAT(result.tables.at(1).name, testing::StartsWith("curve: "));
  }
  EXPECT_THAT(WithLimits(kRun, "--max-usec", {"5"}).latency.witnesses.at(0).text,
              testing::EndsWith("no valid run measured latency"));
}

TEST(Summaries, TakeNoBestFigureFromARowThatIsNotReal) {
  const Result valid = Valid(Tabled(kBandwidthHeading, "65536 5000 -nan 119.21 0.001907"));
  EXPECT_TRUE(std::isnan(MetricOf(valid, "best_gbps")));
  EXPECT_THAT(JudgePerf({{"a.json", kJson}}).valid.advice, HasSubstr("NAME.exit"));
}

}  // namespace
}  // namespace ibverify
