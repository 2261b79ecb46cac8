// Slows a real connection in a known way, and asks flow.healthy why it was slow.
#include <gmock/gmock.h>

#include "hw_tests/flow_health/slow_transfer.h"
#include "hw_tests/publish/publish.h"
#include "hw_tests/rigs/suite.h"
#include "hw_tests/verbs/ingress_filters.h"
#include "verify/evidence/testing.h"
#include "verify/packets/area.h"

namespace ibverify {
namespace {

using std::chrono::milliseconds;

class FlowHealth : public RigTest {
 protected:
  void SetUp() override {
    REQUIRE_CAPABILITY(verbs);
    REQUIRE_CAPABILITY(capture);
    // Otherwise the machine's load would add to the times.
    REQUIRE_CAPABILITY(steady_clock);
  }

  static Result Judge(const SlowTransferReport& report) {
    const Area area = PacketArea();
    Result result = ResultsOf(area, EvidenceOf(area, {{"slow.pcap", report.pcap}}))["flow.healthy"];
    result.id = "flow.healthy";
    return result;
  }

  static void ExpectMainCause(const Result& result, const std::string& cause, double seconds) {
    const auto idle = std::ranges::find(result.tables, "idle time", &Table::name);
    ASSERT_NE(idle, result.tables.end()) << result.summary << result.reason;
    const Table::Row& worst = idle->rows.at(0);
    EXPECT_EQ(worst.label, cause) << result.summary;
    EXPECT_NEAR(worst.values.at(0), seconds, 0.1 * seconds);
    RecordProperty("injected_seconds", std::to_string(seconds));
    RecordProperty("found_seconds", std::to_string(worst.values[0]));
  }
};

TEST_F(FlowHealth, NamesRnrWaitsWhenTheReceiverPostsLate) {
  const SlowTransferReport report =
      RunSlowTransfer(rig(), {.before_each_receive = milliseconds(100)});
  const Result result = Judge(report);
  EXPECT_EQ(result.status, Status::kWarn);
  EXPECT_EQ(MetricOf(result, "timeouts"), 0);
  ExpectMainCause(result, "RNR waits", report.delay_seconds);
}

TEST_F(FlowHealth, NamesTimeoutsWhenLastPacketsAreLost) {
  REQUIRE_CAPABILITY(drop_packets);
  constexpr uint32_t kLost = 3;
  constexpr double kAckTimeout = 4.096e-6 * (1 << 14);
  verbs::IngressFilters filters(rig(), rig().hosts()[1]);
  for (uint32_t psn = 0; psn < kLost; ++psn) filters.DropOnce(psn);
  const Result result = Judge(RunSlowTransfer(rig(), {.messages = kLost + 1}));
  ASSERT_EQ(filters.Dropped(), kLost);
  EXPECT_EQ(result.status, Status::kWarn);
  EXPECT_EQ(MetricOf(result, "stalls"), kLost);
  ExpectMainCause(result, "retransmit timeouts", kLost * kAckTimeout);
}

TEST_F(FlowHealth, NamesAnIdleSenderAndDoesNotWarn) {
  const SlowTransferReport report = RunSlowTransfer(rig(), {.before_each_send = milliseconds(150)});
  const Result result = Judge(report);
  Publish(result);
  EXPECT_EQ(result.status, Status::kPass);
  ExpectMainCause(result, "a sender with nothing to send", report.delay_seconds);
}

}  // namespace
}  // namespace ibverify
