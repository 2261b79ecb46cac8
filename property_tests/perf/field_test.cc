// perftest as people run it: through launchers, without end, in old versions, and not at all.
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "property_tests/perf/judge.h"
#include "property_tests/perf/perftest_text.h"
#include "verify/cli/scratch.h"
#include "verify/perf/samples.h"

namespace ibverify {
namespace {

using testing::HasSubstr;

std::string RunText(unsigned serial, double gbps = 100) {
  return BandwidthRun{.rows = {{65536, gbps}}, .in_gigabits = true, .serial = serial}.ClientText();
}
std::string Unclosed(const std::string& text) {
  return text.substr(0, text.size() - kPerftestRule.size());
}
Result Valid(const std::string& text) { return JudgePerf({{"a.txt", text}}).valid; }

// As `ibverify check FOLDER` would.
Result ValidFolder(const Files& files) {
  const std::vector<std::string> folder{ScratchFolder()};
  for (const auto& [name, bytes] : files) ScratchFile(name, bytes, folder[0]);
  const std::vector<Area> areas{PerfArea()};
  return ResultsOf(areas, Assemble(areas, ReadDocuments(folder, FormatsOf(areas))))["perf.valid"];
}

// Line by line in turn. In `prefix`, {0} is the number of the text and {1} a count of seconds.
std::string Interleaved(const std::string& prefix, const std::vector<std::string>& texts) {
  std::string mixed;
  for (size_t line = 0; line < 60; ++line) {
    for (size_t i = 0; i < texts.size(); ++i) {
      const std::vector<std::string> lines = absl::StrSplit(texts[i], '\n');
      if (line + 1 < lines.size())
        mixed += fmt::format(fmt::runtime(prefix), i, line) + lines[line] + '\n';
    }
  }
  return mixed;
}

TEST(Prefixes, KeepInterleavedHostsApart) {
  for (const char* prefix :
       {"node-{0}: ", " {0}: ", "[{0}] ",
        "[1,{0}]<stdout>:", "[job@1,{0}]<stdout>: ", "[pod/ib-{0}/main] ", "ib-{0}  | ",
        "(worker, rank={0}, pid=7) ", "[pod/ib-{0}/main] 2026-01-02T03:04:{1:02}.123456789Z ",
        "Jan  2 03:04:{1:02} node-{0} ib_write_bw[77]: ", "03:04:{1:02} node-{0}: ",
        "> node-{0}: "}) {
    const std::string text = Interleaved(prefix, {RunText(1, 90), RunText(2, 40), RunText(3, 95)});
    const PerfResults results =
        JudgePerf({{"a.txt", "$ launch\n" + text}}, {.min_gbps = {.overall = 80}});
    EXPECT_EQ(results.valid.summary, "3 runs finished, with 3 rows") << prefix;
    ASSERT_EQ(results.bandwidth.violations, 1) << prefix;
    EXPECT_THAT(results.bandwidth.witnesses[0].text, HasSubstr("a.txt:45: 40 Gb/s")) << prefix;
  }
}

TEST(Prefixes, MayBeTimesOrQuotes) {
  for (const char* prefix :
       {"> ", ">", "> > ", "[2026-01-02 03:04:{1:02}] ", "[  1{1}.000123] ",
        "2026-01-02 03:04:{1:02},123 - INFO - ", "17000000{1:02}.123456 ",
        "2026-01-02T03:04:{1:02}+01:00 stdout F ", "Fri Jan  2 03:04:{1:02} 2026<stdout>:"}) {
    EXPECT_EQ(Valid(Interleaved(prefix, {RunText(1)})).summary, "1 run finished, with 1 row")
        << prefix;
  }
}

TEST(Prefixes, LeaveAPlainRunInTheSameFile) {
  const std::string quoted = Interleaved("> ", {RunText(1)});
  EXPECT_EQ(MetricOf(Valid(quoted + "Mine:\n" + RunText(2)), "rows"), 2);
  EXPECT_EQ(MetricOf(Valid(RunText(2) + "Yours:\n" + quoted), "rows"), 2);
  EXPECT_EQ(Valid(quoted + "Unable to see why.\n").status, Status::kPass);
}

TEST(Prefixes, HideNoHostThatFailed) {
  for (const std::string& failed :
       {Unclosed(RunText(2)), std::string("bash: ib_write_bw: command not found\n"),
        std::string("ssh: connect to host node-0 port 22: No route to host\n")}) {
    EXPECT_EQ(Valid(Interleaved("node-{0}: ", {failed, RunText(1)})).status, Status::kFail)
        << failed;
  }
  EXPECT_EQ(Valid("pdsh@head: node-9: ssh exited with exit code 255\n" +
                  Interleaved("node-{0}: ", {RunText(1)}))
                .status,
            Status::kFail);
}

TEST(LostRuns, LeftOnlyAnExitStatus) {
  Files files{{"1.txt", RunText(1)}, {"1.exit", "0\n"}};
  for (const char* name : {"2", "3", "4", "5", "6"}) files[name + std::string(".exit")] = "127\n";
  const Result valid = ValidFolder(files);
  EXPECT_THAT(valid.summary, HasSubstr("5 of 6 runs failed"));
  EXPECT_THAT(valid.witnesses.at(0).text, HasSubstr("2.exit:1: exit status 127"));
  EXPECT_EQ(ValidFolder({{"2.exit", "127\n"}}).status, Status::kFail);
}

TEST(LostRuns, LeftAFileThatIsNoOutput) {
  for (const auto& [file, cause] : std::vector<std::pair<Files::value_type, std::string>>{
           {{"2.txt", ""}, "2.txt: the file is empty"},
           {{"b.txt", ""}, "b.txt: the file is empty"},
           {{"2.txt", kPerftestRule}, "2.txt: it holds no perftest"},
           {{"b.txt", "ssh: Could not resolve hostname b\n"}, "b.txt:1: ssh: Could not"},
           {{"b.log", "bash: line 1: ib_send_lat: command not found\n"}, "b.log:1: bash"},
           {{"2.err", "Killed\n"}, "2.err:1: Killed"},
           {{"1.exit", ""}, "empty where an exit status is expected"}}) {
    const Result valid = ValidFolder({{"1.txt", RunText(1)}, file});
    ASSERT_EQ(valid.status, Status::kFail) << file.first;
    EXPECT_THAT(valid.witnesses[0].text, HasSubstr(cause));
  }
}

TEST(LostRuns, AreNotOtherFiles) {
  EXPECT_EQ(
      ValidFolder(
          {{"1.txt", RunText(1)}, {"1.stderr.txt", ""}, {"notes.txt", "rack 4\n"}, {"lock", ""}})
          .status,
      Status::kPass);
  EXPECT_EQ(ValidFolder({{"mysql.err", "Error: no socket\n"}, {"mysql.status", "up\n"}}).status,
            Status::kSkipped);
}

TEST(DataValidation, FailsTheRunUnlessItPassed) {
  for (const char* line :
       {"VALIDATION: FAILED - 17 error(s)\n", "VALIDATION: ERROR - not initialized\n",
        "VALIDATION: WARNING (SERVER) - no data validated\n"}) {
    EXPECT_THAT(Valid(RunText(1) + line).witnesses.at(0).text, HasSubstr("VALIDATION"));
    EXPECT_EQ(JudgePerf({{"a.txt", RunText(1)}, {"a.err", line}}).valid.status, Status::kFail);
  }
  EXPECT_EQ(Valid(RunText(1) + "VALIDATION: PASSED - 9 chunks, 900 bytes\n").status, Status::kPass);
}

const BandwidthRun kEndless{.rows = {{65536, 90}, {65536, 94}, {65536, 92}}, .in_gigabits = true};

TEST(EndlessRun, EndsWhenItIsStopped) {
  const std::string text = Unclosed(kEndless.ClientText());
  for (const char* end : {"", "^C\n", "Terminated\n", "exit status: 124\n"}) {
    EXPECT_EQ(Valid(text + end).status, Status::kPass) << end;
  }
  EXPECT_EQ(JudgePerf({{"a.txt", text}, {"a.exit", "130\n"}}).valid.status, Status::kPass);
  EXPECT_EQ(JudgePerf({{"a.txt", text}, {"a.exit", "1\n"}}).valid.status, Status::kFail);
  EXPECT_EQ(Valid(text + "Completion with error at client\n").status, Status::kFail);
  EXPECT_EQ(Valid(Unclosed(RunText(1)) + "Terminated\n").status, Status::kFail);
}

TEST(EndlessRun, LeavesItsServerWithoutAClient) {
  std::string server = kEndless.ServerText();
  server.erase(server.find(" 65536"));
  const Files files{{"a.txt", Unclosed(kEndless.ClientText())},
                    {"b.txt", server + "ethernet_read_keys: Couldn't read remote address\n"}};
  EXPECT_EQ(JudgePerf(files).valid.summary, "1 run finished, with 3 rows");
}

TEST(EndlessRun, MeetsAFloorInEachRowButIsOneSample) {
  const Result bandwidth =
      JudgePerf({{"a.txt", Unclosed(kEndless.ClientText())}}, {.min_gbps = {.overall = 91}})
          .bandwidth;
  EXPECT_EQ(bandwidth.violations, 1);
  EXPECT_THAT(FindSamples(bandwidth)->rows.at(0).values,
              testing::ElementsAre(testing::DoubleNear(92, 0.01)));
}

TEST(OtherBenchmarks, AreNoPerftestRows) {
  EXPECT_EQ(
      ValidFolder({{"imb.txt", "0 10000 0.13 0.41 0.16\n8 10000 24.06 30.77 27.94\n"}}).status,
      Status::kSkipped);
}

TEST(OldBanner, GivesTheSetUp) {
  const std::string text =
      "RDMA Write BW Test\nNumber of qp's running 4\nConnection type : RC\n"
      "Inline data is used up to 400 bytes message\nLink type is IB\nMtu : 2048\n"
      "#bytes #iterations BW peak[MB/sec] BW average[MB/sec]\n65536 5000 900.00 900.00\n" +
      kPerftestRule;
  EXPECT_EQ(FindSamples(JudgePerf({{"a.txt", text}}).bandwidth)->rows.at(0).label,
            "RDMA Write BW, IB, RC, MTU 2048, 4 QPs, inline 400 @ 65536 B");
}

TEST(Paste, MayHaveTheServersBannerAboveTheClient) {
  const std::string text =
      "* Waiting for client to connect... *\n" + RunText(0) + BandwidthRun().ServerText();
  EXPECT_EQ(Valid(text).summary, "1 run finished, with 1 row");
}

TEST(Paste, WithoutAClosingRuleIsNotBlamedOnTheTextBelow) {
  EXPECT_THAT(Valid(Unclosed(RunText(1)) + "Regards\n-- \n2.37.2\n").witnesses.at(0).text,
              HasSubstr("with no closing rule"));
}

}  // namespace
}  // namespace ibverify
