// Runs this very program on a test that publishes, and reads GoogleTest's own log of it.
#include "hw_tests/publish/publish.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "src/process/process.h"
#include "verify/cli/scratch.h"
#include "verify/report/junit.h"

namespace ibverify {
namespace {

Result Finding(const std::string& id, Status status, double hops) {
  Result result = Judged({{.text = "a <fault> & \"more\"", .key = "k", .violations = 8}}, status);
  if (status == Status::kPass) result = Judged({});
  result.id = id;
  result.metrics = {{"max_hops", hops, Better::kLower}};
  return result;
}

TEST(Publish, CarriesTheWorstResultOfEachRequirementIntoTheReport) {
  if (std::getenv("PUBLISHING") != nullptr) {
    Publish(Finding("route.minimal", Status::kPass, 4));
    Publish(Finding("route.minimal", Status::kWarn, 6));
    Publish(Finding("route.minimal", Status::kPass, 5));
    Publish(Finding("route.reachable", Status::kFail, 4));
    return;
  }
  const std::string log = ScratchFolder() + "/test.xml";
  OutputOf(RunProcess({.words = {"env", "-i", "PUBLISHING=1",
                                 std::filesystem::read_symlink("/proc/self/exe"),
                                 "--gtest_output=xml:" + log}}),
           "the publishing test");
  const std::vector<Entry> entries = EntriesOf(std::vector{ParseJunit(log, Slurp(log))});
  ASSERT_EQ(entries.size(), 2);
  EXPECT_EQ(entries[0].status, Status::kWarn);
  EXPECT_EQ(entries[0].violations, 8);
  EXPECT_EQ(entries[0].witnesses.at(0).text, "a <fault> & \"more\"");
  EXPECT_EQ(entries[0].metrics.at(0).value, 6);
  EXPECT_EQ(entries[1].id, "route.reachable");
  EXPECT_EQ(entries[1].status, Status::kFail);
}

}  // namespace
}  // namespace ibverify
