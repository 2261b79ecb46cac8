// No output may cost an input, another tool's evidence, or leave a part of itself behind.
#include <fmt/core.h>

#include <csignal>

#include "src/process/process.h"
#include "verify/cli/gate_tests/all_files.h"
#include "verify/cli/gate_tests/site.h"

namespace ibverify {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Writing : public Site {
 protected:
  // Runs a shell command in which `ibverify` is the real program.
  ProcessResult Shell(const std::string& command) const {
    return RunProcess(
        {.words = {"bash", "-c",
                   "PATH=" + (checkout_ / "verify/cli").string() + ":$PATH; " + command}});
  }

  static void ExpectRefused(const std::string& command, const std::string& cause) {
    const auto before = AllFiles();
    EXPECT_THAT(Ibverify(command), Exits(2, cause)) << command;
    EXPECT_TRUE(AllFiles() == before) << command << " changed a file";
  }
};

TEST_F(Writing, NeverReplacesAFileThatAnOptionNames) {
  Ibverify("route healthy -o tables");
  Ibverify("check healthy --json earlier.json");
  Ibverify("check healthy --json run.json");
  Shell("tar czf dumps.tgz healthy");
  Write("roots", "0x0002c90000200004\n");
  Write("groups", "join ff12:401b:ffff::1 H0\n");
  Write("flows", "H0 H4\n");
  for (const char* command : {
           "check dumps.tgz --json dumps.tgz",
           "trace healthy healthy/opensm.fdbs --from H0 --to H4 --json healthy/opensm.fdbs",
           "route healthy --roots roots --json roots",
           "route healthy --groups groups --junit groups",
           "traffic healthy --pattern flows --html flows",
           "report run.json --history earlier.json --json earlier.json",
           "route tables -o tables",
       }) {
    ExpectRefused(command, "is an input, and would be overwritten");
  }
  ExpectRefused("route healthy --previous tables --json tables/opensm.fdbs",
                "would be overwritten");
}

TEST_F(Writing, KnowsAnInputUnderAnotherName) {
  Write("flows", "H0 H4\n");
  fs::create_symlink("flows", "soft");
  fs::create_hard_link("flows", "hard");
  for (const std::string alias : {"soft", "hard", "healthy/../flows"}) {
    ExpectRefused("traffic healthy --pattern flows --json " + alias, "is an input");
  }
  EXPECT_THAT(Shell("ibverify traffic healthy --pattern /dev/stdin --json flows <flows").err,
              HasSubstr("is an input"));
}

TEST_F(Writing, NeverReplacesTheFirstFileOfAGlob) {
  for (const char* name : {"a.pcap", "b.pcap"}) {
    Write(name, Slurp(checkout_ / "property_tests/fuzz/seeds/capture/roce-ipv4.pcap"));
  }
  ExpectRefused("check --json a.pcap b.pcap", "a.pcap: is an archive, a capture");
  ExpectRefused("check --json loop/opensm-subnet.lst healthy", "is evidence (subnet.lst)");
  Ibverify("check loop --json a.json");
  Ibverify("check healthy --json b.json");
  ExpectRefused("report --json a.json b.json", "a.json: holds results");
  Write("a.xml", R"(<testsuite name="A"><testcase name="B"/></testsuite>)");
  ExpectRefused("report --junit a.xml b.json", "is evidence (JUnit XML)");
}

TEST_F(Writing, AMergedReportReplacesAnEarlierOneButNoRunsResults) {
  for (const auto& [option, type] : {std::pair("--json", "json"), {"--junit", "xml"}}) {
    const std::string merge = fmt::format("report {0} a.{1} b.{1}", option, type);
    Ibverify(fmt::format("check healthy {} b.{}", option, type));
    Write(fmt::format("a.{}", type), "notes\n");
    for (int run = 0; run < 2; ++run) EXPECT_THAT(Ibverify(merge), Exits(0, "PASS"));
    Ibverify(fmt::format("check loop {} a.{}", option, type));
    ExpectRefused(merge, "holds results");
  }
}

TEST_F(Writing, NeverReplacesOpenSmsDumpsOrABaseline) {
  ExpectRefused("route healthy -o healthy", "was not written by this command");
  ExpectRefused("route healthy --previous healthy -o healthy", "was not written by this command");
  ExpectRefused("route healthy -o loop", "was not written by this command");
  ExpectRefused("gen ring 3 -o loop/opensm-subnet.lst", "is evidence");
  Ibverify("check healthy --write-baseline known.toml");
  ExpectRefused("check healthy --json known.toml", "is a baseline");
}

TEST_F(Writing, ReplacesItsOwnEarlierOutputs) {
  for (int run = 0; run < 2; ++run) {
    EXPECT_EQ(Ibverify("gen fat-tree --levels 2 --radix 4 -o net").exit_code, 0);
    EXPECT_THAT(Ibverify("route net -o new/tables --json new/tables/route.json"),
                Exits(0, "wrote"));
    EXPECT_THAT(Ibverify("route net --previous new/tables -o new/tables"), Exits(0, "0 entries"));
    EXPECT_THAT(Ibverify("check healthy --json healthy/r.json --junit r.xml --html r.html"),
                Exits(0, "PASS"));
    EXPECT_THAT(Ibverify("report r.xml healthy/r.json --json all.json"), Exits(0, "PASS"));
  }
}

TEST_F(Writing, ChangesNothingOnExit2) {
  Ibverify("check healthy --json old.json");
  ExpectRefused("check loop --json old.json --junit new.xml --html nowhere/r.html", "cannot write");
  ExpectRefused("check loop --json old.json --write-baseline b.toml --html /dev/full", "No space");
  ExpectRefused("route healthy -o new/tables --json old.json --require perf.*", "not checked");
  ExpectRefused("check loop --json same --junit ./same", "two outputs");
}

TEST_F(Writing, AddsToWhatTheShellOpened) {
  for (const char* redirect : {"/dev/stdout >>log", "/dev/fd/3 3>>log", "log >>log"}) {
    Write("log", "earlier\n");
    EXPECT_TRUE(Shell(std::string("ibverify check healthy --json ") + redirect).ok());
    EXPECT_THAT(Slurp("log"), AllOf(StartsWith("earlier\n"), HasSubstr("\"schema\": 1")));
  }
}

TEST_F(Writing, OutlivesAReaderThatLeaves) {
  Shell(
      "mkfifo gone; true <gone & exec >gone; wait; ibverify check loop --json r.json; echo $? >rc");
  EXPECT_EQ(Slurp("rc"), "1\n");
  EXPECT_THAT(Slurp("r.json"), HasSubstr("\"verdict\": \"fail\""));
}

TEST_F(Writing, LeavesNothingWhenItIsKilled) {
  // The report goes to a full pipe once the tables are written, so the run stops just there.
  const std::string route =
      "mkfifo pipe; exec 3<>pipe; dd if=/dev/zero of=pipe bs=1 oflag=nonblock; set -m; "
      "ibverify route healthy -o tables --json r.json >pipe & "
      "for i in {1..3000}; do grep -q pipe_write /proc/$!/wchan && break; sleep 0.01; done; ";
  const auto before = AllFiles();
  for (const int signal : {SIGINT, SIGKILL}) {
    const std::string kill = "kill -" + std::to_string(signal) + " $!; wait $!; echo $?; rm pipe";
    EXPECT_EQ(Shell(route + kill).out, std::to_string(128 + signal) + "\n");
    EXPECT_TRUE(AllFiles() == before);
  }
}

}  // namespace
}  // namespace ibverify
