// Holds our reading of partitions.conf to what OpenSM makes of the same file.
#include <fmt/core.h>

#include "hw_tests/rigs/sim/live_fixture.h"
#include "src/formats/input/output_file.h"

namespace ibverify {
namespace {

using testing::HasSubstr;

class Partitions : public LiveTest {
 protected:
  // Of the n-th host's port.
  static uint64_t guid(size_t n) { return 0x0002c90000100001 + 2 * n; }

  static void StartSm(const std::string& config, std::vector<std::string> options = {}) {
    options.emplace_back("--Pconfig=partitions.conf");
    RestartSm({.engine = "ftree", .options = options, .files = {{"partitions.conf", config}}});
  }
  Json HeldTo(const std::string& config, std::vector<std::string> options = {}) {
    const std::string path = folder_.path() + "/partitions.conf";
    WriteFile(path, config);
    options.insert(options.end(), {"--partitions", path});
    return CheckLive({}, options);
  }
};

TEST_F(Partitions, OpenSmAndWeReadOddFilesAlike) {
  const std::string configs[] = {
      "# Only a comment.\n",
      fmt::format("a=0x10 : {:#x}=full, {:#x};", guid(1), guid(2)),
      "Default=0x7fff,ipoib : ALL, ALL_SWITCHES=full, SELF=full ;\nb=0x8002 : ALL_CAS=f ;",
      // Cut-short and unknown words, an empty value, decimal and octal numbers.
      fmt::format("Default:A=full;x=010,def=full,junk:{},0{:o}=limi,{:#x}=FULL,{:#x}=,N,S", guid(1),
                  guid(2), guid(3), guid(4)),
      // Generated P_Keys, and definitions that are merged by name or by P_Key.
      fmt::format("one=1:{0:#x};\nnew:{0:#x}=full;\n9:{1:#x};new:{1:#x};\nagain=1:{0:#x}=full;\n"
                  "Default:ALL=full;",
                  guid(5), guid(6)),
      // A later entry replaces an earlier one, and a list goes on over lines and groups.
      fmt::format("Default,ipoib:\n mgid=ff12:401b::16,sl=0 # IGMP\n ALL=full\n {:#x}=limited,\n"
                  " 0x1234;\n",
                  guid(7)),
      fmt::format("Default:ALL=full;\nfirst=5,indx0:{:#x}=full,{:#x};\nfirst=5:{:#x};", guid(8),
                  guid(9), guid(9)),
  };
  for (const std::string& config : configs) {
    StartSm(config);
    const Json live = HeldTo(config);
    EXPECT_EQ(live["partition.as-configured"]["status"], "pass") << config << live.dump();
    EXPECT_EQ(live["partition.enforced"]["metrics"]["enforcing"], 16) << config;
    EXPECT_EQ(live["verdict"], "pass") << config;
  }
}

TEST_F(Partitions, BothMembershipsPassWhetherOrNotTheSmAllowsThem) {
  const std::string config = "Default : ALL=full;\na=3 : ALL_CAS=both;";
  for (const auto& options : {std::vector<std::string>{}, {"--allow_both_pkeys"}}) {
    StartSm(config, options);
    EXPECT_EQ(HeldTo(config)["verdict"], "pass");
  }
}

TEST_F(Partitions, FindsTheHostThatAnEditOfTheFileHasNotReached) {
  StartSm(fmt::format("Default : ALL=full; a=1 : {:#x}, {:#x};", guid(1), guid(2)));
  const Json result =
      HeldTo(fmt::format("Default : ALL=full; a=1 : {:#x};", guid(1)))["partition.as-configured"];
  EXPECT_EQ(result["violations"], 1);
  EXPECT_THAT(Witnesses(result), HasSubstr("should be no member"));
}

TEST_F(Partitions, FindsThatOpenSmIgnoresAFileWithWindowsLineEndings) {
  const std::string config = "Default : ALL, SELF=full;\r\na=1 : ALL=full;\r\n";
  StartSm(config);
  EXPECT_THAT(HeldTo(config)["partition.as-configured"].dump(), HasSubstr("cannot open or parse"));
}

TEST_F(Partitions, FindsThePKeysThatOpenSmLeavesInASwitchPort) {
  std::string many = "Default : ALL=full;\n";
  for (unsigned pkey = 1; pkey <= 32; ++pkey) many += fmt::format("{} : {:#x};\n", pkey, guid(5));
  StartSm(many);
  EXPECT_EQ(HeldTo(many)["verdict"], "pass");
  StartSm("Default : ALL=full;");
  const Json result = CheckLive()["partition.enforced"];
  EXPECT_EQ(result["violations"], 1);
  EXPECT_THAT(Witnesses(result), HasSubstr("but it is no member"));
}

TEST_F(Partitions, EachSettingOfEnforcementPassesAsItselfAndAsNoOther) {
  const std::string config = "Default : ALL=full; a=1 : ALL_CAS=full;";
  const std::string settings[] = {"both", "in", "out", "off"};
  for (const std::string& told : settings) {
    StartSm(config, {"--part_enforce=" + told});
    const EvidencePath snapshot = Snapshot();
    for (const std::string& expected : settings) {
      EXPECT_EQ(Report({snapshot, "--part-enforce", expected})["partition.enforced"]["violations"],
                told == expected ? 0 : 16)
          << told << " held to " << expected;
    }
  }
}

TEST_F(Partitions, TheTreesOfGroupsThatTheSaHidesAreNotCalledSpare) {
  StartSm(fmt::format("Default : ALL=full; a=1,ipoib,defmember=full : {:#x}, {:#x};", guid(3),
                      guid(9)));
  const Joined a = subnet().Join(host(3), {"ff12:401b:8001::1"});
  const Joined b = subnet().Join(host(9), {"ff12:401b:8001::1"});
  EXPECT_EQ(CheckLive()["mcast.minimal-tree"]["status"], "skipped");
  host_ = 3;
  EXPECT_EQ(CheckLive()["mcast.minimal-tree"]["status"], "pass");
}

}  // namespace
}  // namespace ibverify
