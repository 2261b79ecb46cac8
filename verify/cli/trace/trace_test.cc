#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "verify/cli/testing.h"

namespace ibverify {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// left and right are cabled by their ports 3. Host "a" is on left, and both ports of "b" on right.
constexpr std::string_view kTopology = R"(switchguid=0x200000(200000)
Switch 4 "S-0000000000200000" # "left" base port 0 lid 1 lmc 0
[1] "H-0000000000100000"[1](100001) # "a mlx5_0" lid 3 4xQDR
[3] "S-0000000000200001"[3] # "right" lid 2 4xQDR

switchguid=0x200001(200001)
Switch 4 "S-0000000000200001" # "right" base port 0 lid 2 lmc 0
[1] "H-0000000000100010"[1](100011) # "b mlx5_0" lid 4 4xQDR
[2] "H-0000000000100010"[2](100012) # "b mlx5_0" lid 5 4xQDR
[3] "S-0000000000200000"[3] # "left" lid 1 4xQDR

caguid=0x100000
Ca 1 "H-0000000000100000" # "a mlx5_0"
[1](100001) "S-0000000000200000"[1] # lid 3 lmc 0 "left" lid 1 4xQDR

caguid=0x100010
Ca 2 "H-0000000000100010" # "b mlx5_0"
[1](100011) "S-0000000000200001"[1] # lid 4 lmc 0 "right" lid 2 4xQDR
[2](100012) "S-0000000000200001"[2] # lid 5 lmc 0 "right" lid 2 4xQDR
)";

std::string Fdbs(std::string_view guid, const std::vector<int>& ports) {
  std::string text =
      fmt::format("dump_ucast_routes: Switch {}\nLID    : Port : Hops : Optimal\n", guid);
  for (size_t i = 0; i < ports.size(); ++i)
    text += fmt::format("0x{:04X} : {:03}  : 01   : yes\n", i + 1, ports[i]);
  return text;
}

class Trace : public testing::Test {
 protected:
  Trace() {
    Add("fabric.txt", kTopology);
    // The route to lid 5 loops.
    Add("opensm.fdbs",
        Fdbs("0x0000000000200000", {0, 3, 1, 3, 3}) + Fdbs("0x0000000000200001", {3, 0, 3, 1, 3}));
    Add("opensm.mcfdbs",
        "Switch 0x200000\nLID : Out Port(s)\n0xC000 : 0x001 0x003\n"
        "Switch 0x200001\nLID : Out Port(s)\n0xC000 : 0x000 0x001 0x003\n");
  }
  void Add(std::string_view name, std::string_view text) { ScratchFile(name, text, folder); }
  CommandRun Run(const std::string& from, const std::string& to,
                 std::vector<std::string> more = {}) {
    more.insert(more.begin(), {"trace", folder, "--from", from, "--to", to});
    return RunIbverify(more);
  }

  std::string folder = ScratchFolder();
};

TEST_F(Trace, ShowsEachHop) {
  const CommandRun run = Run("a", "4");
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_EQ(run.out,
            "from a mlx5_0 port 1 to lid 4 (b mlx5_0 port 1)\n"
            "   1  a mlx5_0 port 1 -> left port 1   4xQDR\n"
            "   2  left port 3 -> right port 3      4xQDR\n"
            "   3  right port 1 -> b mlx5_0 port 1  4xQDR\n"
            "delivered in 3 hops\n");
}

TEST_F(Trace, TakesLidsGuidsAndNames) {
  const std::string expected = Run("a", "4").out;
  EXPECT_EQ(Run("0x3", "0x0000000000100011").out, expected);
  EXPECT_EQ(Run("0x100000", "B port 1").out, expected);
  EXPECT_EQ(Run("a mlx5_0", "0000000000100011").out, expected);
  EXPECT_THAT(Run("right", "left").out, HasSubstr("delivered in 1 hop\n"));
}

TEST_F(Trace, TakesAServerForAllItsPorts) {
  const CommandRun run = Run("a", "B");
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.out,
              AllOf(HasSubstr("a mlx5_0 port 1 -> left -> right -> b mlx5_0 port 1: deliv"),
                    HasSubstr("FAIL  1 of 2 routes does not arrive")));
  EXPECT_THAT(Run("a,b", "a").out, HasSubstr("all 2 routes arrive"));
  EXPECT_THAT(Run("a", "b[1-2]").err, HasSubstr("'b1'"));
}

TEST_F(Trace, RefusesAnAmbiguousNameWithTheCandidates) {
  const CommandRun run = Run("a", "b mlx5_0");
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_THAT(run.err, AllOf(HasSubstr("0x0000000000100011"), HasSubstr("0x0000000000100012")));
  EXPECT_EQ(Run("a", "nobody").exit_code, 2);
}

TEST_F(Trace, FailsOnARouteThatDoesNotArrive) {
  const CommandRun run = Run("a", "5", {"--json", "-"});
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.out, AllOf(testing::StartsWith("{"), HasSubstr(R"("fate": "loop")")));
}

TEST_F(Trace, ShowsVlsAndADropOnVl15) {
  std::string tables;
  for (const std::string_view guid : {"0x0000000000200000", "0x0000000000200001"}) {
    for (int ports = 0; ports < 16; ++ports) {
      tables += fmt::format("{} {} {} 0x05 0xf3 0x45 0x67 0x01 0x23 0x45 0x67\n", guid, ports / 4,
                            ports % 4);
    }
  }
  Add("sl2vl.txt", tables);
  EXPECT_THAT(Run("a", "4", {"--sl", "1"}).out, AllOf(HasSubstr("on SL 1"), HasSubstr("VL 5")));
  const CommandRun dropped = Run("a", "4", {"--sl", "2"});
  EXPECT_EQ(dropped.exit_code, 1);
  EXPECT_THAT(dropped.out, HasSubstr("left port 3 maps its SL to VL15"));
}

TEST_F(Trace, ShowsTheBranchesAndTheOneThatFails) {
  Add("ibdiagnet2.far", R"(File version: 2
Switch 0x200000
Groups Definition:
LFT Definition:
0x1 0 Static 0
0x2 3 Static 0
0x3 1 Static 0
0x4 3 Static 0
0x5 3 Static 0
Switch 0x200001
Groups Definition:
1 0 1 2,3,
LFT Definition:
0x1 3 Static 0
0x2 0 Static 0
0x3 3 Free 1
0x4 1 Static 0
0x5 3 Static 0
)");
  const CommandRun run = Run("4", "a");
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_EQ(run.out,
            "from b mlx5_0 port 1 to lid 3 (a mlx5_0 port 1)\n"
            "   1  b mlx5_0 port 1 -> right port 1  4xQDR\n"
            "   2  right port 2 -> b mlx5_0 port 2  4xQDR  (an adaptive port)\n"
            "branches:\n"
            "   2  right ports 2-3 -> b mlx5_0, left  (can fail by port 2)\n"
            "FAIL  on the branch shown, it ends at b mlx5_0, on a port that is not lid 3\n");
  EXPECT_EQ(Run("5", "a").exit_code, 0);
  EXPECT_THAT(Run("4", "a", {"--json", "-"}).out, HasSubstr(R"("static_port": 3)"));
}

TEST_F(Trace, FollowsATreeAndNamesWhomItMisses) {
  EXPECT_THAT(Run("a", "0xC000").out,
              AllOf(HasSubstr("right port 0"), HasSubstr("delivered to 2 ports")));
  Add("opensm-sa.dump",
      "MC Group 0xc000 : mgid=0xff12401bffff0000:0x1 pkey=0xffff sl_flow_hop=0x0 proxy_join=0x0\n"
      "mcm_port: port_gid=0xfe80000000000000:0x100012 scope_state=0x21 proxy_join=0x0\n");
  const CommandRun run = Run("a", "ff12:401b:ffff::1");
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.out, AllOf(HasSubstr("b mlx5_0 port 2 gets nothing"), HasSubstr("(no member)")));
}

}  // namespace
}  // namespace ibverify
