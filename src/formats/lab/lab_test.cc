#include "src/formats/lab/lab.h"

#include <gmock/gmock.h>

#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::StartsWith;
using testing::ThrowsMessage;

// Three lines, and then the test's own.
Lab Parsed(const std::string& more) {
  return ParseLab("link = 'infiniband'\n[defaults]\ndevice = 'mlx5_0'\n" + more, "lab.toml");
}

std::vector<std::string> Names(const Lab& lab) {
  std::vector<std::string> names;
  names.reserve(lab.hosts.size());
  for (const LabHost& each : lab.hosts) names.push_back(each.host.name);
  return names;
}

TEST(LabFile, TheExampleIsRead) {
  const Lab lab = ReadLab("examples/lab.toml");
  ASSERT_EQ(lab.hosts.size(), 9);
  EXPECT_EQ(lab.hosts[7].host.address, "node08");
  EXPECT_EQ(lab.hosts[7].host.device, "mlx5_0");
  EXPECT_EQ(lab.hosts[8].host.address, "storage1-ib");
  EXPECT_EQ(lab.hosts[8].host.device, "mlx5_1");
  EXPECT_THAT(lab.suite_arguments,
              testing::IsSupersetOf({Pair("--min-gbps", "180"), Pair("--max-usec", "3.5")}));
  EXPECT_EQ(lab.site_sm.value().take_back, "systemctl start opensm");
}

TEST(LabFile, AllowsNoStepByDefault) {
  const Lab lab = Parsed("[[host]]\nname = 'a'");
  const Allowed& can = lab.allowed;
  EXPECT_TRUE(lab.infiniband);
  EXPECT_FALSE(can.verbs || can.restart_sm || can.unplug || can.join || can.drop_packets ||
               can.capture);
}

TEST(LabFile, MayHaveAByteOrderMarkAndCarriageReturns) {
  const Lab lab = ParseLab("\xef\xbb\xbflink='roce'\r\n[[host]]\r\nname='a'\r\ndevice='d'\r\n", "");
  EXPECT_THAT(Names(lab), ElementsAre("a"));
}

TEST(LabFile, RangesKeepTheirZerosAndPairWithAddresses) {
  const Lab lab = Parsed("[[host]]\nname = 'me@r[1-2]n[09-10,7]'\naddress = '192.0.2.[5-10]'");
  EXPECT_THAT(Names(lab), ElementsAre("r1n09", "r1n10", "r1n7", "r2n09", "r2n10", "r2n7"));
  EXPECT_EQ(lab.hosts[5].machine, "me@r2n7");
  EXPECT_EQ(lab.hosts[5].host.address, "192.0.2.10");
}

TEST(LabFile, PortsOfOneMachineGetNamesOfTheirOwn) {
  EXPECT_THAT(Names(Parsed("[[host]]\nname = 'n[1-2]'\n[[host]]\nname = 'n1'\nport = 2")),
              ElementsAre("n1/mlx5_0/1", "n2", "n1/mlx5_0/2"));
}

TEST(LabFile, AHostAddsToTheDefaultEnvironment) {
  const Lab lab = Parsed("environment = {A='1', B='2'}\n[[host]]\nname='a'\nenvironment = {B='3'}");
  EXPECT_THAT(lab.hosts[0].environment, ElementsAre(Pair("A", "1"), Pair("B", "3")));
}

TEST(LabFile, FaultsAreRefusedWithTheirLine) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"devcie = 'x'", "6: `devcie` is unknown here; the keys are name, address, device"},
      {"[alow]", "6: `alow` is unknown here"},
      {"[allow]\nunplug = 'no'", "7: `unplug` must be true or false"},
      {"[allow]\ndrop_packets = true", "7: `drop_packets` has no meaning on infiniband"},
      {"port = 0", "6: `port` must be a whole number from 1 to 254"},
      {"port = 1.5", "6: `port` must be a whole number"},
      {"port = ", "6: "},
      {"a" + std::string(5000, '.'), "6: a line holds over"},
      {"device = ''", "6: `device` is empty"},
      {"device = 7", "6: `device` takes text in quotes"},
      {"directory = \"a\\u0000\"", "6: `directory` holds a NUL"},
      {"prefix = 'sudo -n'", "6: `prefix` must be a list of words"},
      {"environment = {'A B' = 'c'}", "6: `environment` cannot set a variable named \"A B\""},
      {"address = 'b[1-2]'", "6: `address` gives 2 for 1 names"},
      {"[[host]]\nport = 2", "6: `name` is missing"},
      {"[[host]]\nname = 'me@a'", "7: `name` lists a/mlx5_0/1 a second time"},
      {"[[host]]\nname = '-v'", "7: `name` cannot be \"-v\""},
      {"[[host]]\nname = 'b;c'", "7: `name` cannot be \"b;c\""},
      {"[[host]]\nname = ', '", "7: `name` names no machine"},
      {"[[host]]\nname = 'b[3-1]'", "7: `name` cannot be read: a range is written like"},
      {"[[host]]\nname = 'b[1-2'", "7: `name` cannot be read"},
      {"[[host]]\nname = 'b[0-4294967295]'", "7: `name` cannot be read: it stands for more"},
      {"[[host]]\nname = 'b[1-999]c[1-999]'", "7: `name` cannot be read: it stands for more"},
      {"[floors]\nmin_gbps = 0", "7: `min_gbps` must be a number above 0"},
      {"[floors]\nmin_gbps = nan", "7: `min_gbps` must be a number above 0"},
      {"[floors]\nmin_gbps = true", "7: `min_gbps` must be a number above 0"},
      {"[access]\nthrough = 'rsh'", "7: `through` must be \"ssh\" or \"slurm\""},
      {"[site_sm]\nstop = 'x'", "6: `start` is missing"},
      {"[site_sm]\nhost = 'b'", "7: `host` is not the name of any [[host]]"},
  };
  for (const auto& fault : faults) {
    EXPECT_THAT([&] { Parsed("[[host]]\nname = 'a'\n" + fault.first); },
                ThrowsMessage<InputError>(StartsWith("lab.toml:" + fault.second)));
  }
}

TEST(LabFile, ThatIsEmptyNewerOrMissingIsRefused) {
  EXPECT_THAT([] { ParseLab("", "f"); }, ThrowsMessage<InputError>(HasSubstr("[[host]]")));
  EXPECT_THAT([] { ParseLab("format = 2", "f"); }, ThrowsMessage<InputError>(HasSubstr("newer")));
  EXPECT_THAT([] { ReadLab("none"); }, ThrowsMessage<InputError>(StartsWith("none: No such file")));
}

}  // namespace
}  // namespace ibverify
