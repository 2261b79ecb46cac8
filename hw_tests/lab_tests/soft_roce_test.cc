// ibverify-hil's perftest suites on the lab rig, through a real sshd and a real
// Slurm. All of it runs in one guest, whose two Soft-RoCE devices are the hosts.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <sstream>

#include "hw_tests/rigs/vm/guest.h"

namespace ibverify {
namespace {

using testing::HasSubstr;

constexpr Duration kSlowGuest = 4 * kPatience;

// As root, sshd needs an account and a folder of its own.
constexpr char kStartSite[] = R"(
  printf '%s\n' 'root:*:0:0::/:/bin/sh' 'sshd:*:99:99::/:/bin/false' >/run/passwd &&
  echo 'root:*:::::::' >/run/shadow &&
  mount --bind /run/passwd /etc/passwd && mount --bind /run/shadow /etc/shadow &&
  mkdir -m 755 /run/sshd && exec "$0" 2 sh -c 'env && echo READY=1 && exec sleep infinity')";

std::string Absolute(const char* runfile) { return std::filesystem::canonical(runfile); }

class Site {
 public:
  Site() {
    ProcessSpec start{.words = {"sh", "-c", kStartSite, Absolute("hw_tests/lab_tests/site.sh")}};
    for (const char* name : {"HOME", "XDG_CACHE_HOME"}) {
      if (const char* value = std::getenv(name)) start.environment[name] = value;
    }
    servers_ = guest_.Start(start);
    const auto ready = [&] { return servers_->Out().ends_with("READY=1\n"); };
    WaitUntil([&] { return ready() || !servers_->Running(); }, kSlowGuest);
    if (!ready()) Fail(servers_->Wait(Duration(0)), "site.sh");
    std::istringstream lines(servers_->Out());
    for (std::string name, value; std::getline(lines, name, '=') && std::getline(lines, value);) {
      environment_[name] = value;
    }
  }

  std::unique_ptr<Job> StartHil(const std::string& through, const std::string& filter,
                                const std::string& settings) {
    std::string lab = fmt::format(
        "link = 'roce'\nallow.verbs = true\n[access]\nthrough = '{}'\n"
        "connect_timeout = 180\n",
        through);
    if (through == "ssh") {
      lab += fmt::format("options = ['-F', '{}/ssh_config']\n", environment_.at("LAB_SITE"));
    }
    unsigned node = 0;
    for (const Host& host : Guest::Hosts()) {
      lab +=
          fmt::format("[[host]]\nname = 'node{}'\ndevice = '{}'\ngid_index = {}\naddress = '{}'\n",
                      ++node, host.device, host.gid_index.value(), host.address);
    }
    return guest_.Start({.words = {"sh", "-c", R"(cat >/run/lab.toml && exec "$@")", "sh",
                                   Absolute("hw_tests/ibverify-hil"), "--rig=lab",
                                   "--lab=/run/lab.toml", "--gtest_filter=" + filter},
                         .environment = environment_,
                         .input = lab + settings});
  }

  size_t PerftestProcesses(int after_seconds = 0) {
    const std::string list =
        fmt::format("sleep {}; grep -shE '^ib_.*_(bw|lat)$' /proc/[0-9]*/comm", after_seconds);
    return std::ranges::count(guest_.Run({{"sh", "-c", list}}).out, '\n');
  }

 private:
  Guest guest_;
  std::unique_ptr<Job> servers_;
  std::map<std::string, std::string> environment_;
};

class SoftRoce : public testing::Test {
 protected:
  static void SetUpTestSuite() { site.emplace(); }
  static void TearDownTestSuite() { site.reset(); }
  void TearDown() override { EXPECT_EQ(site->PerftestProcesses(), 0); }

  static inline std::optional<Site> site;
};

constexpr char kShortRuns[] = "[pairs]\noptions = ['--iters=20']\n";

TEST_F(SoftRoce, ThroughputMeetsOneFloorAndMissesAnotherThroughSsh) {
  const ProcessResult result =
      site->StartHil("ssh", "*Programs.*/ib_write_bw:*Programs.*/ib_read_lat",
                     "[floors]\nmin_gbps = 0.001\nmax_usec = 0.001")
          ->Wait(kSlowGuest);
  EXPECT_EQ(result.exit_code, 1) << result.err;
  EXPECT_THAT(result.out, testing::ContainsRegex(" OK . [A-Za-z/.]*ib_write_bw"));
  EXPECT_THAT(result.out, HasSubstr("is above 0.001"));
}

TEST_F(SoftRoce, ThroughputAndAllPairsPassThroughSlurm) {
  const ProcessResult result =
      site->StartHil("slurm", "*Programs.*/ib_read_lat:AllPairs.*", kShortRuns)->Wait(kSlowGuest);
  EXPECT_THAT(OutputOf(result, "ibverify-hil"), HasSubstr("[  PASSED  ] 2 tests"));
  EXPECT_THAT(result.out, HasSubstr("2 of 2 pairs measured"));
}

TEST_F(SoftRoce, AllPairsNamesADeadHostAndGoesOnToNameSlowOnes) {
  const std::string settings =
      "rounds = 1\n[floors]\nmin_gbps = 100\n[[host]]\nname = 'dead'\ndevice = 'rxe0'";
  const ProcessResult result =
      site->StartHil("ssh", "AllPairs.*", kShortRuns + settings)->Wait(kSlowGuest);
  EXPECT_EQ(result.exit_code, 1) << result.err;
  EXPECT_THAT(result.out, HasSubstr("host dead is left out: cannot reach dead: "));
  EXPECT_THAT(result.out,
              HasSubstr("host node1 (or its cable), or host node2 (or its cable): 1 slow"));
}

TEST_F(SoftRoce, AHungPerftestFailsAndIsEnded) {
  for (const char* through : {"ssh", "slurm"}) {
    // Both ends sleep with their queue pairs open, which costs the guest nothing.
    const std::unique_ptr<Job> hil =
        site->StartHil(through, "AllPairs.*",
                       "[pairs]\nrounds = 1\ntimeout = 15\n"
                       "options = ['--iters=5', '--wait_destroy=9999']");
    bool both_ran = false;
    while (!both_ran && hil->Running())
      both_ran = site->PerftestProcesses(/*after_seconds=*/2) == 2;
    EXPECT_TRUE(both_ran) << through;
    const ProcessResult result = hil->Wait(kSlowGuest);
    EXPECT_EQ(result.exit_code, 1) << result.err;
    EXPECT_THAT(result.out, testing::ContainsRegex("1 failed run .node1 to node2: .*timed out"));
    EXPECT_EQ(site->PerftestProcesses(), 0) << through;
  }
}

}  // namespace
}  // namespace ibverify
