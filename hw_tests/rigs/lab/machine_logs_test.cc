#include "hw_tests/rigs/lab/machine_logs.h"

#include <gmock/gmock.h>

namespace ibverify {
namespace {

// Its dmesg prints `log_`.
class OneMachine : public testing::Test {
 protected:
  Result AfterATestThatLogs(const std::string& lines) {
    logs_.WillUse("node1", {.name = "node1"});
    log_ += lines;
    return KernelLogWatch::Judge().value();
  }

  std::string log_ = "[ 1.0] WARNING: CPU: 0 PID: 1 at old.c:1 old+0x1/0x2\n[ 2.0] link up\n";
  std::string script_ = "cat";
  MachineLogs logs_{[this](const Host&, const ProcessSpec&) {
    return std::make_unique<Process>(ProcessSpec{.words = {"sh", "-c", script_}, .input = log_});
  }};
};

TEST_F(OneMachine, OnlyReportsSinceTheLastTestCount) {
  EXPECT_EQ(AfterATestThatLogs("").status, Status::kPass);
  const Result result = AfterATestThatLogs("[ 3.0] BUG: KASAN: use-after-free in f+0x1/0x2\n");
  ASSERT_EQ(result.witnesses.size(), 1);
  EXPECT_EQ(result.witnesses[0].text, "node1: BUG: KASAN: use-after-free in f+0x1/0x2");
  EXPECT_EQ(AfterATestThatLogs("[ 4.0] link down\n").status, Status::kPass);
  EXPECT_EQ(KernelLogWatch::Judge(), std::nullopt) << "no machine was used";
}

TEST_F(OneMachine, ALogThatCannotBeReadIsSkipped) {
  script_ = "cat >/dev/null; echo 'dmesg: Operation not permitted' >&2; exit 1";
  const Result result = AfterATestThatLogs("");
  EXPECT_EQ(result.status, Status::kSkipped);
  EXPECT_THAT(result.reason, testing::HasSubstr("not permitted"));
}

}  // namespace
}  // namespace ibverify
