// nccl-tests and rccl-tests, in the layouts that their versions print.
#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "property_tests/perf/judge.h"
#include "src/fabric/input_error.h"
#include "verify/perf/gate.h"

namespace ibverify {
namespace {

using testing::HasSubstr;

const std::string kHead =
    "# nThread 1 nGpus 1 minBytes 8 maxBytes 1073741824 step: 2(factor) warmup iters: 5 iters: 20\n"
    "#\n# Using devices\n"
    "#  Rank  0 Group  0 Pid   4001 on     7-gpu device  0 [0000:18:00] GPU X\n"
    "#  Rank  1 Group  0 Pid   4002 on     8-gpu device  0 [0000:18:00] GPU X\n#\n";
const std::string kHeading =
    "#  size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n"
    "#  (B) (elements) (us) (GB/s) (GB/s) (us) (GB/s) (GB/s)\n";
const std::string kRows =
    "          8         2 float sum -1  20.00   0.00   0.00 0  21.00   0.00   0.00 0\n"
    " 1073741824 268435456 float sum -1  21475  50.00  50.00 0  22370  48.00  48.00 0\n";
const std::string kFoot = "# Out of bounds values : 0 OK\n# Avg bus bandwidth    : 24.5 \n#\n";
const std::string kRun = kHead + kHeading + kRows + kFoot;

std::string With(const std::string& from, const std::string& to, const std::string& text = kRun) {
  return absl::StrReplaceAll(text, {{from, to}});
}
PerfResults Judge(const std::string& text, const PerfOptions& options = {}) {
  return JudgePerf({{"a.log", text}}, options);
}
std::string LastLabel(const std::string& text) {
  return FindSamples(Judge(text).bandwidth)->rows.back().label;
}

TEST(Nccl, GivesTheBusBandwidthInGigabits) {
  const PerfResults results = Judge(kRun);
  EXPECT_EQ(results.valid.summary, "1 run finished, with 2 rows");
  EXPECT_EQ(MetricOf(results.valid, "best_gbps"), 400);
  const std::vector<Table::Row>& samples = FindSamples(results.bandwidth)->rows;
  ASSERT_EQ(samples.size(), 4);
  EXPECT_EQ(samples[0].label, "all_reduce bus BW, GPU X, 2 ranks on 2 hosts, float, sum @ 8 B");
  EXPECT_NEAR(samples[0].values.at(0), 8 * 8 / 20e-6 / 1e9, 1e-9);
  EXPECT_THAT(samples[3].values, testing::ElementsAre(384));
}

TEST(Nccl, MeetsAFloorOnlyInBothPlacements) {
  EXPECT_EQ(Judge(kRun, {.min_gbps = {.overall = 384}}).bandwidth.status, Status::kPass);
  EXPECT_EQ(Judge(kRun, {.min_gbps = {.overall = 390}}).bandwidth.status, Status::kFail);
  EXPECT_EQ(Judge(kRun, {.max_usec = {.overall = 21}}).latency.status, Status::kPass);
  EXPECT_EQ(Judge(kRun, {.max_usec = {.overall = 20.5}}).latency.status, Status::kFail);
}

TEST(Nccl, ARowOfNoBytesIsNoSampleAndNotTheSmallestSize) {
  const std::string empty_row = " 0 0 float sum -1  0.50   0.00   0.00 0  0.50   0.00   0.00 0\n";
  const PerfResults results =
      Judge(kHead + kHeading + empty_row + kRows + kFoot, {.max_usec = {.overall = 20.5}});
  EXPECT_THAT(results.latency.witnesses.at(0).text, HasSubstr("21 usec at 8 bytes"));
  EXPECT_EQ(FindSamples(results.bandwidth)->rows.size(), 4);
}

TEST(Nccl, IsNotHeldToTheCeilingOfALatencyTest) {
  const std::string latency =
      "#bytes #iterations t_min[usec] t_max[usec] t_typical[usec]\n2 1000 1.01 9.00 1.20\n" +
      std::string(87, '-') + "\n";
  EXPECT_EQ(JudgePerf({{"a.log", kRun}, {"b.txt", latency}}, {.max_usec = {.overall = 2}})
                .latency.summary,
            "1 row met --max-usec");
}

TEST(Nccl, GoesThroughTheGate) {
  const auto runs = [](double bandwidth) {
    Files files;
    for (int run = 0; run < 6; ++run) {
      files[std::to_string(run)] = With("50.00", fmt::format("{:.2f}", bandwidth + run * 0.02));
    }
    return JudgePerf(files).bandwidth;
  };
  const Table baseline = *FindSamples(runs(50));
  for (const auto& [bandwidth, status] : {std::pair(50, Status::kPass), {45, Status::kFail}}) {
    Result result = runs(bandwidth);
    ApplyThroughputGate(result, baseline);
    EXPECT_EQ(result.status, status) << result.summary;
  }
}

TEST(Nccl, FailsOnAWrongValue) {
  const Result valid = Judge(With("48.00 0", "48.00 17")).valid;
  EXPECT_EQ(valid.violations, 1);
  EXPECT_THAT(valid.witnesses.at(0).text, HasSubstr("a.log:10: 17 values are wrong in place"));
  for (const std::string& text :
       {With("50.00 0", "50.00 2e+06"), With(": 0 OK", ": 3 FAILED"), With("24.5 ", "24.5 FAILED"),
        With("48.00 0", "nan 0"), kRun + "7-gpu: Test NCCL failure common.cu:9 'internal error'\n",
        kRun + "srun: error: 8-gpu: task 1: Killed\n",
        std::string("gpu: Test CUDA failure a.cu:1 'x'\n")}) {
    EXPECT_EQ(Judge(text).valid.status, Status::kFail) << text;
  }
}

TEST(Nccl, CutAnywhereBeforeItsAverageNeverPasses) {
  for (size_t cut = 1; cut <= kRun.find("24.5"); ++cut) {
    try {
      EXPECT_EQ(Judge(kRun.substr(0, cut)).valid.status, Status::kFail) << cut;
      EXPECT_EQ(Judge(kRun.substr(0, cut) + "\n" + kRun).valid.status, Status::kFail) << cut;
    } catch (const InputError&) {
      EXPECT_LT(cut, kRun.find("maxBytes"));
    }
  }
}

TEST(Nccl, RefusesADamagedRow) {
  for (const std::string& text :
       {With("  50.00  50.00", "  50.00"), With("268435456 float", "26843?456 float"),
        With("  22370  48.00  48.00 0", ""), With("48.00", "48,00")}) {
    EXPECT_THAT([&] { Judge(text); }, testing::ThrowsMessage<InputError>(HasSubstr("a.log:10:")))
        << text;
  }
}

TEST(Nccl, ReadsRowsThatItsLogBreaksInto) {
  const std::string log = "7-gpu:4001:4001 [0] NCCL INFO Failed to open libibverbs.so\n";
  for (const std::string piece : {"sum -1", "50.00 0", "48.00 0"}) {
    EXPECT_EQ(MetricOf(Judge(With(piece, piece + log)).valid, "best_gbps"), 400) << piece;
    EXPECT_EQ(Judge(With(piece, piece + log)).valid.summary, "1 run finished, with 2 rows")
        << piece;
  }
}

TEST(Nccl, ReadsRowsThatMpirunTagsInPieces) {
  const std::string tagged = "[1,0]<stdout>:" + With("\n", "\n[1,0]<stdout>:");
  const std::string text = With("sum -1", "sum -1[1,1]<stdout>:other\n[1,0]<stdout>:", tagged);
  EXPECT_EQ(Judge(text).valid.summary, "1 run finished, with 2 rows");
}

TEST(Nccl, ReadsTheColumnsOfEachVersion) {
  const std::vector<std::pair<std::string, std::string>> layouts{
      {"bytes N type op time algbw busbw res time algbw busbw res",
       "float sum 21.475 50.00 50.00 2e-07 21.475 50.00 50.00 2e-07"},
      {"size count type redop time algbw busbw error time algbw busbw error",
       "float 21475 50.00 50.00 0e+00 21475 50.00 50.00 N/A"},
      {"size count type root time algbw busbw error time algbw busbw error",
       "half 0 21475 50.00 50.00 0e+00 21475 50.00 50.00 0e+00"},
      {"size count type redop root time algbw busbw #wrong",
       "bfloat16 avg -1 21475 50.00 50.00 N/A"},
      {"size count type redop root time algbw busbw #wrong time algbw busbw #wrong algo proto "
       "nchannels",
       "float sum -1 21475 50.00 50.00 0 21475 50.00 50.00 0 RING SIMPLE 32"},
      {"size count type redop root time algbw busbw #wrong i_min i_max time algbw busbw #wrong "
       "i_min i_max timestamp",
       "f8e4m3 sum -1 21475 50.00 50.00 0 1 2 21475 50.00 50.00 0 1 2 2026-01-02 03:04:05"}};
  for (const auto& [heading, row] : layouts) {
    const PerfResults results =
        Judge(fmt::format("{}# {}\n1073741824 268435456 {}\n{}", kHead, heading, row, kFoot),
              {.max_usec = {.overall = 21000}});
    EXPECT_EQ(results.valid.status, Status::kPass) << heading;
    EXPECT_EQ(MetricOf(results.valid, "best_gbps"), 400) << heading;
    EXPECT_THAT(results.latency.witnesses.at(0).text, HasSubstr("21475 usec")) << heading;
  }
  EXPECT_EQ(Judge(kRows + kFoot).valid.summary, "1 run finished, with 2 rows");
  EXPECT_EQ(Judge(With("#wrong", "error", With("50.00 0", "50.00 5e-02*"))).valid.status,
            Status::kFail);
}

TEST(Nccl, KeepsUnlikeCollectivesApart) {
  EXPECT_THAT(LastLabel("# Collective test starting: hypercube_perf\n" + kRun),
              HasSubstr("hypercube bus"));
  EXPECT_THAT(LastLabel(With("268435456", "134217728")), HasSubstr("reduce_scatter bus"));
  EXPECT_THAT(LastLabel(With("sum", "none", With("268435456", "134217728"))),
              HasSubstr("all_gather bus"));
  EXPECT_THAT(LastLabel(With("sum -1", "none 0")), HasSubstr("broadcast bus"));
  EXPECT_THAT(LastLabel(With("48.00 0", "48.00 N/A")), HasSubstr("sendrecv bus"));
}

TEST(Nccl, CountsACopyOfARunOnce) {
  EXPECT_EQ(
      MetricOf(JudgePerf({{"a", kRun}, {"b", kRun}, {"c", With("4001", "5001")}}).valid, "rows"),
      4);
}

TEST(Nccl, SaysThatItsValuesWereNotChecked) {
  EXPECT_EQ(Judge(With(".00 0", ".00 N/A")).valid.summary,
            "1 run finished, with 2 rows; 1 run did not check the values (-c 0)");
}

}  // namespace
}  // namespace ibverify
