#include "src/formats/host_list/host_list.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>

#include "src/formats/host_list/adapter_name.h"

namespace ibverify {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAreArray;

TEST(HostList, ExpandsRangesAndLists) {
  EXPECT_THAT(ExpandHostList("r[1-2]n[09-10,15],gw"),
              ElementsAre("r1n09", "r1n10", "r1n15", "r2n09", "r2n10", "r2n15", "gw"));
  EXPECT_THAT(ExpandHostList(" n[9-10]-ib,, a\nb\n"), ElementsAre("n9-ib", "n10-ib", "a", "b"));
  EXPECT_THAT(ExpandHostList(""), IsEmpty());
}

TEST(HostList, RefusesMalformedAndHugeLists) {
  for (const char* list : {"n[", "n[]", "n[1", "n]", "n[2-1]", "n[a-b]", "n[1,]", "n[[1]]",
                           "n[0-999999999999]", "a[1-300]b[1-300]", "a[1-40000],b[1-40000]"}) {
    EXPECT_THROW(ExpandHostList(list), std::invalid_argument) << list;
  }
  EXPECT_THROW(ExpandHostList(std::string(256, 'n')), std::invalid_argument);
}

TEST(HostList, CompressesTheNumberAtTheEnd) {
  EXPECT_EQ(CompressHostList({"dgx010", "dgx008", "dgx009", "dgx017", "dgx008", "gw", "login1"}),
            "dgx[008-010,017],gw,login1");
  EXPECT_EQ(CompressHostList({"n10", "n9", "n", "r1n1", "r2n1"}), "n,n[9-10],r1n1,r2n1");
  EXPECT_EQ(CompressHostList({}), "");
}

TEST(HostList, EverySubsetOfAwkwardNamesSurvivesARoundTrip) {
  const std::vector<std::string> pool = {"n",
                                         "n0",
                                         "n00",
                                         "n1",
                                         "n01",
                                         "n9",
                                         "n09",
                                         "n10",
                                         "n99",
                                         "n100",
                                         "n099",
                                         "7",
                                         "n12345678901234567890"};
  for (unsigned subset = 0; subset < 1U << pool.size(); subset += 3) {
    std::vector<std::string> names;
    for (size_t i = 0; i < pool.size(); ++i) {
      if ((subset >> i & 1) != 0) names.push_back(pool[i]);
    }
    ASSERT_THAT(ExpandHostList(CompressHostList(names)), UnorderedElementsAreArray(names));
  }
}

std::string Parsed(std::string_view description) {
  const std::optional<AdapterName> name = ParseAdapterName(description);
  return name ? std::string(name->server) + "|" + std::string(name->device) : "none";
}

TEST(AdapterName, SplitsServerAndDevice) {
  EXPECT_EQ(Parsed("dgx017 mlx5_3"), "dgx017|mlx5_3");
  EXPECT_EQ(Parsed(" GPU-7.example.org  HCA-1 "), "GPU-7|HCA-1");
  EXPECT_EQ(Parsed("10.0.0.7 ibp3s0"), "10.0.0.7|ibp3s0");
  EXPECT_EQ(Parsed("node-3"), "node-3|");
}

TEST(AdapterName, GivesNothingWhereNoServerIsNamed) {
  for (const char* description :
       {"", "MT4129 ConnectX7   Mellanox Technologies", "Mellanox Technologies Aggregation Node",
        "localhost HCA-1", "localhost.localdomain mlx5_0", "(none) HCA-1", " mlx5_0", "HCA-2",
        "$(id) mlx5_0", "-n mlx5_0"}) {
    EXPECT_EQ(Parsed(description), "none") << description;
  }
}

}  // namespace
}  // namespace ibverify
