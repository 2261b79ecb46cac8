// The lab rig through a real sshd and a real Slurm, with ibsim for its fabric.
// It runs inside isolate.sh and site.sh.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>

#include "hw_tests/rigs/lab/lab_rig.h"
#include "hw_tests/rigs/lab/remote_job.h"
#include "hw_tests/rigs/sim/sim_rig.h"
#include "src/formats/input/local_files.h"
#include "src/formats/input/output_file.h"

namespace ibverify {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

constexpr char kHil[] = "hw_tests/ibverify-hil";

// The names of all processes with this text in their environment.
std::vector<std::string> ProcessesWith(std::string_view variable) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    if (Contents(entry.path() / "environ").find(variable) == std::string::npos) continue;
    names.push_back(Contents(entry.path() / "comm"));
  }
  return names;
}

// The parameter is `through` of lab.toml.
class Through : public testing::TestWithParam<std::string> {
 protected:
  void TearDown() override {
    // The mark is ours rather than the rig's, so that the rig cannot lose it.
    const auto all_gone = [&] { return RemoteProcesses().empty() && Queue().empty(); };
    WaitUntil(all_gone);
    EXPECT_THAT(RemoteProcesses(), IsEmpty());
    EXPECT_THAT(Queue(), IsEmpty());
    EXPECT_EQ(Undo::failures(), 0);
  }

  static std::vector<std::string> RemoteProcesses() { return ProcessesWith("ON_A_LAB_HOST=1"); }
  static std::string Queue() { return OutputOf(RunProcess({{"squeue", "--noheader"}}), "squeue"); }

  // The start of a lab.toml. It ends in [defaults.environment].
  std::string Preamble(const std::string& defaults = "") const {
    const std::string options = fmt::format("'-F', '{}/ssh_config'", std::getenv("LAB_SITE"));
    return fmt::format(R"(link = "infiniband"
      [access]
      through = "{0}"
      options = [{1}]
      connect_timeout = 180
      [defaults]
      device = "ibsim0"
      directory = "{2}"
      {3}
      [defaults.environment]
      ON_A_LAB_HOST = "1"
      TMPDIR = "{2}"
    )",
                       GetParam(), GetParam() == "ssh" ? options : "", folder(), defaults);
  }

  const std::string& folder() const { return folder_.path(); }

 private:
  TemporaryFolder folder_;
};

class Commands : public Through {
 protected:
  void SetUp() override { Open(); }
  void TearDown() override {
    rig_.reset();
    Through::TearDown();
  }

  void Open(const std::string& defaults = "") {
    rig_.emplace(ParseLab(Preamble(defaults) + "[[host]]\nname = 'node[1-2]'\n"
                                               "[[host]]\nname = 'dead'",
                          "lab.toml"));
  }
  Host host(size_t n) { return rig_->hosts().at(n); }

  // Returns once it has a child, and another that has left its session.
  std::unique_ptr<Job> StartFamily() {
    std::unique_ptr<Job> job = rig_->Start(
        host(0), {{"sh", "-c", "trap '' TERM HUP; sleep 999 & setsid sleep 999 & exec sleep 999"}});
    EXPECT_TRUE(
        WaitUntil([] { return RemoteProcesses() == std::vector<std::string>(3, "sleep\n"); }));
    return job;
  }

  std::optional<LabRig> rig_;
};

TEST_P(Commands, GetTheirWordsEnvironmentAndDirectoryUnchanged) {
  const std::string text = "it's \"$HOME\" `id` *;\n\\ é !x %n";
  fs::create_directory(folder() + "/" + text);
  const ProcessResult result = rig_->Run(
      host(1), {.words = {"sh", "-c", R"(printf '<%s>' "$@" "$V" "${PWD##*/}")", "sh", text, ""},
                .environment = {{"V", text}},
                .directory = folder() + "/" + text});
  EXPECT_EQ(OutputOf(result, "printf"), fmt::format("<{0}><><{0}><{0}>", text));
}

TEST_P(Commands, RunOnTheirHost) {
  const ProcessSpec where{{"sh", "-c", "echo $SLURMD_NODENAME${SSH_CONNECTION##* }"}};
  EXPECT_EQ(rig_->Run(host(1), where).out, GetParam() == "ssh" ? "2222\n" : "node2\n");
}

TEST_P(Commands, PassBytesAndExitCodeWithoutTheChatterOfLogins) {
  Open(R"(prefix = ["sh", "-c", 'echo Welcome; printf motd >&2; exec "$@"', "sh"])");
  std::string bytes;
  for (unsigned i = 0; i < 1'000'000; ++i) bytes += static_cast<char>(i * i >> 9);
  const ProcessResult result =
      rig_->Run(host(0), {.words = {"sh", "-c", "cat; printf oops >&2; exit 255"}, .input = bytes});
  EXPECT_TRUE(result.out == bytes) << result.out.size() << " bytes";
  EXPECT_EQ(result.err, "oops");
  EXPECT_EQ(result.exit_code, 255);
}

TEST_P(Commands, ThatAreNotInstalledFail) {
  const ProcessResult result = rig_->Run(host(0), {{"no-such-program"}});
  EXPECT_EQ(result.exit_code, 127);
  EXPECT_THAT(result.err, HasSubstr("no-such-program"));
}

TEST_P(Commands, AreGoneWhenTheirTimeoutReturns) {
  EXPECT_TRUE(StartFamily()->Wait(Duration(0)).timed_out);
  EXPECT_THAT(RemoteProcesses(), IsEmpty());
}

TEST_P(Commands, AreGoneWithTheirJob) {
  StartFamily().reset();
  EXPECT_THAT(RemoteProcesses(), IsEmpty());
}

TEST_P(Commands, EndAndFallBackWhenTheirHostHearsNothing) {
  const Lab& lab = rig_->lab();
  const std::unique_ptr<Launcher> launcher =
      GetParam() == "ssh" ? MakeSshLauncher(lab.access) : MakeSlurmLauncher(lab.access, lab.hosts);
  RemoteJob job({.words = launcher->CommandFor("node1", kRemoteShell),
                 .heartbeat = std::chrono::hours(1),
                 .silence = std::chrono::seconds(3)},
                {{"sleep", "999"}}, {{"touch", folder() + "/fell back"}});
  const ProcessResult result = job.Wait(kPatience);
  EXPECT_FALSE(result.timed_out);
  EXPECT_EQ(result.exit_code, 128 + SIGKILL) << result.err;
  EXPECT_TRUE(fs::exists(folder() + "/fell back"));
}

TEST_P(Commands, OnADeadHostFailByNameAndSpareTheOthers) {
  const ProcessResult result = rig_->Run(host(2), {{"true"}});
  EXPECT_EQ(result.exit_code, 255);
  EXPECT_THAT(result.err, StartsWith("cannot reach dead: "));
  EXPECT_TRUE(rig_->Run(host(0), {{"true"}}).ok());
}

// ibverify-hil on a fabric that has an SM of its own. The site's commands leave
// requests in a folder, and we carry them out as its service manager would.
class Suites : public Through {
 protected:
  void SetUp() override {
    fs::create_directory(requests());
    site_.subnet().RestartSm({.engine = "updn"});
  }

  std::string Ask(const std::string& request) const {
    return fmt::format(R"('''r={}/$$; echo "{}" >$r; while [ -e $r ]; do sleep 0.02; done''')",
                       requests(), request);
  }

  std::string SiteSm() const {
    return fmt::format("[site_sm]\nstop = {}\nstart = {}\n", Ask("stop"), Ask("start"));
  }

  // ibsim ignores `ibportstate disable`, so its console stands in for that.
  std::string EverythingAllowed() const {
    return fmt::format(
        "{}[allow]\nrestart_sm = true\nunplug = true\njoin = true\n"
        "[cables]\nunplug = {}\nreplug = {}\n",
        SiteSm(), Ask(R"(Unlink \"S-${1#0x}\"[$2])"), Ask(R"(ReLink \"S-${1#0x}\"[$2])"));
  }

  std::unique_ptr<Process> StartHil(const std::string& filter, const std::string& settings,
                                    bool installed = true) {
    std::string lab =
        Preamble(installed ? fmt::format("program = '{}'", fs::absolute(kHil).string()) : "");
    for (const auto& [name, value] : site_.ibsim().Attached({}, "").environment) {
      lab += fmt::format("{} = '{}'\n", name, value);
    }
    for (const size_t n : {1, 2, 3}) {
      lab += fmt::format("[[host]]\nname = 'node{}'\nenvironment.SIM_HOST = '{}'\n", n,
                         site_.hosts().at(7 * (n - 1)).name);
    }
    WriteFile(folder() + "/lab.toml", lab + settings);
    ProcessSpec hil{.words = {"env", "--unset=XML_OUTPUT_FILE", "--unset=TEST_PREMATURE_EXIT_FILE",
                              kHil, "--rig=lab", "--gtest_filter=" + filter},
                    .environment = users_variables_};
    hil.environment["IBVERIFY_LAB"] = folder() + "/lab.toml";
    return std::make_unique<Process>(hil);
  }

  void ServeUntil(const std::function<bool()>& condition) {
    while (!condition()) {
      ASSERT_TRUE(WaitUntil([&] { return ServeOne() || condition(); }, 3 * kPatience));
    }
  }

  ProcessResult Finish(Process& hil) {
    ServeUntil([&] { return !hil.Running(); });
    return hil.Wait(Duration(0));
  }

  void ExpectToPass(const std::string& filter, int tests, bool installed = true) {
    const ProcessResult result = Finish(*StartHil(filter, EverythingAllowed(), installed));
    EXPECT_THAT(OutputOf(result, kHil), HasSubstr(fmt::format("[  PASSED  ] {} test", tests)));
  }

  // Sends the signal while a cable is out and the site's SM is stopped.
  ProcessResult SignalDuringOutage(int signal) {
    const auto hil = StartHil("Failure.OfACable*/updn", EverythingAllowed());
    ServeUntil([&] { return served_.size() == 2 || !hil->Running(); });
    hil->Signal(signal);
    return Finish(*hil);
  }

  std::map<std::string, std::string> users_variables_;
  std::vector<std::string> served_;  // The first word of each request.

 private:
  std::string requests() const { return folder() + "/requests"; }

  bool ServeOne() {
    for (const fs::directory_entry& entry : fs::directory_iterator(requests())) {
      std::string request = Contents(entry);
      if (!request.ends_with('\n')) continue;
      request.pop_back();
      if (request == "stop") {
        site_.subnet().ReleaseSm();
      } else if (request == "start") {
        site_.subnet().RestartSm({.engine = "updn"});
      } else {
        site_.ibsim().Command(request);
      }
      served_.push_back(request.substr(0, request.find(' ')));
      fs::remove(entry);
      return true;
    }
    return false;
  }

  SimRig site_;
};

TEST_P(Suites, Determinism) {
  ExpectToPass(
      "Determinism.AcrossRestarts/ftree:Determinism.AcrossSmPlacement/ftree:"
      "Determinism.AcrossAFailureThatWasMended/ftree",
      3);
  EXPECT_THAT(served_,
              ElementsAre("stop", "start", "stop", "start", "stop", "Unlink", "ReLink", "start"));
}

TEST_P(Suites, MftUpdate) { ExpectToPass("MftUpdate.OfAJoin", 1); }

TEST_P(Suites, AllThatALabCanRun) {
  const ProcessResult result = Finish(*StartHil("*", EverythingAllowed()));
  const std::string out = OutputOf(result, kHil);
  for (const std::string suite :
       {"Determinism", "Failure", "Multicast", "MftUpdate", "SolicitedNodeSharing"}) {
    EXPECT_THAT(out, HasSubstr("[       OK ] " + suite));
  }
}

TEST_P(Suites, RunWhereTheProgramIsNotInstalledAndLeaveNoCopy) {
  ExpectToPass("RunningFabric.*", 1, /*installed=*/false);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder())) {
    EXPECT_THAT(entry.path().filename(), testing::Not(StartsWith("ibverify-hil")));
  }
}

TEST_P(Suites, RunWhateverTheUsersVariablesTellSrun) {
  users_variables_ = {{"SLURM_EXPORT_ENV", "NONE"},  // As `sbatch --export=NONE` sets it.
                      {"SLURM_LABELIO", "1"},
                      {"SLURM_STDOUTMODE", "none"},
                      {"SRUN_OUTPUT", "none"}};
  ExpectToPass("RunningFabric.*", 1);
}

TEST_P(Suites, SkipWhatIsNotAllowedAndSayWhy) {
  const ProcessResult result = Finish(*StartHil("*", SiteSm()));
  EXPECT_THAT(OutputOf(result, kHil), HasSubstr("[       OK ] RunningFabric."));
  for (const std::string step : {"restart_sm", "unplug", "verbs"}) {
    EXPECT_THAT(result.out, ContainsRegex("does not allow: " + step));
  }
  EXPECT_THAT(served_, IsEmpty());
}

TEST_P(Suites, UndoTheirStepsWhenInterrupted) {
  const ProcessResult result = SignalDuringOutage(SIGINT);
  EXPECT_EQ(result.exit_code, 2) << result.out << result.err;
  EXPECT_THAT(served_, ElementsAre("stop", "Unlink", "ReLink", "start"));
  EXPECT_THAT(RemoteProcesses(), IsEmpty());
}

TEST_P(Suites, HaveTheirStepsUndoneByTheHostsWhenKilled) {
  // Filters that would hide the steps from the process that waits for them.
  users_variables_ = {{"SQUEUE_PARTITION", "another"}, {"SQUEUE_USERS", "root"}};
  SignalDuringOutage(SIGKILL);
  ServeUntil([&] { return served_.size() >= 4; });
  EXPECT_THAT(served_, testing::UnorderedElementsAre("stop", "Unlink", "ReLink", "start"));
}

TEST_P(Suites, StartTheSitesSmAgainWhenOursFails) {
  const ProcessResult result = Finish(
      *StartHil("Determinism.AcrossRestarts/updn", EverythingAllowed() + "[opensm]\npath='false'"));
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.out, HasSubstr("OpenSM on node1 exited with 1"));
  EXPECT_THAT(served_, ElementsAre("stop", "start"));
}

TEST_P(Suites, StartNoSmBesideOneThatStillRuns) {
  const ProcessResult result =
      Finish(*StartHil("Determinism.AcrossRestarts/updn", "[allow]\nrestart_sm = true"));
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.out, HasSubstr("an SM is still master"));
}

const auto kWays = testing::Values("ssh", "slurm");
std::string WayName(const testing::TestParamInfo<std::string>& info) { return info.param; }
INSTANTIATE_TEST_SUITE_P(, Commands, kWays, WayName);
INSTANTIATE_TEST_SUITE_P(, Suites, kWays, WayName);

}  // namespace
}  // namespace ibverify
