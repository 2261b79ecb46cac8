// flow.healthy names what slowed a conversation, and by how much.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>

#include "property_tests/packets/timed_capture.h"
#include "property_tests/packets/verdict.h"
#include "src/draw/draw.h"

namespace ibverify::model {
namespace {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)
using testing::ElementsAre;
using testing::HasSubstr;
using enum transport::Operation;
using Time = TimedCapture::Time;

Result HealthOf(const TimedCapture& capture) { return VerdictOn(capture.Pcap()).health; }

const Table& TableOf(const Result& result, std::string_view name) {
  static const Table kNone;
  const auto found = std::ranges::find(result.tables, name, &Table::name);
  return found == result.tables.end() ? kNone : *found;
}

enum Trouble : uint8_t { kIdle, kRnr, kTimeout, kLoss, kPause };
const std::array<std::string, 5> kCauses{"a sender with nothing to send", "RNR waits",
                                         "retransmit timeouts", "loss recovery", "pauses"};

// Bursts of two-packet messages, each of which meets one of `troubles` or none.
class Troubled {
 public:
  Troubled(uint32_t qp, uint32_t first_psn, const std::vector<Trouble>& troubles)
      : capture(qp, first_psn) {
    capture.Request(0).Answer(0);
    for (uint32_t bursts = Draw(1, 8); bursts > 0; --bursts) {
      end_ = begin_ + 2 * Draw(1, 4);
      const uint32_t choice = Draw(0, troubles.size());
      if (choice < troubles.size()) {
        Meet(troubles[choice]);
      } else {
        Send(begin_, end_);
      }
      capture.Wait(Time(Draw(0, 20))).Answer(end_ - 1);
      begin_ = end_;
    }
  }

  TimedCapture capture;
  std::map<Trouble, double> injected;  // Seconds.

 private:
  void Send(uint32_t from, uint32_t to) {
    for (uint32_t psn = from; psn < to; ++psn)
      capture.Request(psn, psn % 2 == 1 ? kSendFirst : kSendLast);
  }
  void Wait(Trouble trouble, Time time) {
    capture.Wait(time);
    injected[trouble] += std::chrono::duration<double>(time).count();
  }

  void Meet(Trouble trouble) {
    const Time time(Draw(2'000, 300'000));
    const uint32_t message = begin_ + 2 * Draw(0, (end_ - begin_) / 2 - 1);
    if (trouble == kIdle) {
      Wait(kIdle, time);
      return Send(begin_, end_);
    }
    if (trouble == kPause) {
      Send(begin_, message + 1);
      for (uint32_t left = Draw(1, 30); left > 0; --left) {
        capture.Pause(3);
        Wait(kPause, 1500us);
      }
      capture.Pause(3, 0);
      return Send(message + 1, end_);
    }
    // The packet may be lost before it is captured, or after.
    Send(begin_, message);
    Send(message + (trouble == kLoss && DrawFlag()), end_);
    for (uint32_t tries = trouble == kLoss ? 1 : Draw(1, 3); tries > 0; --tries) {
      if (trouble == kRnr) capture.Answer(message, TimedCapture::kRnrNak);
      if (trouble == kLoss) capture.Answer(message, TimedCapture::kSequenceNak);
      Wait(trouble, time);
      Send(trouble == kTimeout ? begin_ : message, end_);
    }
  }

  uint32_t begin_ = 1;
  uint32_t end_ = 1;
};

void AssertFound(const std::vector<Troubled>& connections) {
  TimedCapture all;
  std::map<std::string, double> injected;
  uint64_t unhealthy = 0;
  for (const Troubled& connection : connections) {
    all.Beside(connection.capture);
    bool warns = false;
    for (const auto& [trouble, seconds] : connection.injected) {
      injected[kCauses[trouble]] += seconds;
      warns |= trouble == kRnr || trouble == kTimeout || trouble == kPause;
    }
    unhealthy += warns;
  }
  const Verdict verdict = VerdictOn(all.Pcap());
  RC_ASSERT(verdict.Complaints() == "");
  const std::vector<Table::Row>& found = TableOf(verdict.health, "idle time").rows;
  RC_ASSERT(found.size() == injected.size());
  double worst = 0;
  for (const Table::Row& row : found) {
    RC_ASSERT(std::abs(row.values[0] - injected[row.label]) <= 0.1 * injected[row.label]);
    worst = std::max(worst, injected[row.label]);
  }
  if (!found.empty()) RC_ASSERT(injected[found[0].label] >= 0.99 * worst);
  // A loss whose recovery takes long enough is a stall.
  if (!injected.contains(kCauses[kLoss])) {
    RC_ASSERT((verdict.health.status == Status::kWarn) == (unhealthy > 0));
    RC_ASSERT(verdict.health.violations >= unhealthy);
  }
}

RC_GTEST_PROP(LostTime, IsPutDownToItsCausesWithinATenth, ()) {
  const uint32_t first_psn = DrawFlag() ? transport::kPsnMask - Draw(0, 20) : Draw(0, 1 << 23);
  AssertFound({Troubled(0x10, first_psn, {kIdle, kRnr, kTimeout, kLoss, kPause})});
}

RC_GTEST_PROP(LostTime, IsFoundAmongOtherConnections, ()) {
  std::vector<Troubled> connections;
  for (uint32_t count = Draw(2, 5); count > 0; --count) {
    connections.emplace_back(16 * count, 100'000 * count,
                             std::vector{kIdle, kRnr, kTimeout, kLoss});
  }
  AssertFound(connections);
}

// As NCCL's do. Their answers then cannot be told apart.
RC_GTEST_PROP(LostTime, IsFoundWhereAllConnectionsStartAtOnePsn, ()) {
  const Trouble trouble = DrawFlag() ? kRnr : kTimeout;
  std::vector<Troubled> connections;
  for (uint32_t count = Draw(2, 5); count > 0; --count) {
    connections.emplace_back(16 * count, 0, std::vector{kIdle, trouble});
  }
  AssertFound(connections);
}

RC_GTEST_PROP(LossAndReordering, AloneAreHealthy, ()) {
  Connection connection{.first_psn = Draw(0, transport::kPsnMask), .window = Draw(1, 24)};
  for (uint32_t count = Draw(1, 12); count > 0; --count) {
    connection.messages.push_back({static_cast<Kind>(Draw(0, 3)), Draw(0, 2000)});
  }
  const Network network{Draw(0, 25), Draw(0, 25), Draw(0, 10), Draw(0, 1 << 30)};
  const Result health = VerdictOn(CaptureOf(Converse(connection, network))).health;
  RC_ASSERT(health.status == Status::kPass);
  RC_ASSERT(MetricOf(health, "flows") == 1);
}

TEST(FatalNak, IsNamedWithItsFrame) {
  const Result health = HealthOf(TimedCapture().Request(0).Answer(0, 0x62));
  EXPECT_EQ(health.status, Status::kWarn);
  EXPECT_EQ(MetricOf(health, "fatal_naks"), 1);
  EXPECT_THAT(health.witnesses.at(0).text,
              HasSubstr("192.0.2.1 to 192.0.2.2 QP 0x10: died of a remote access error"));
  EXPECT_THAT(health.witnesses[0].frames, ElementsAre(2));
}

TEST(FatalNak, ComesBeforeFlowsThatOnlyLostTime) {
  const Result health = HealthOf(TimedCapture().Request(0).Wait(1s).Request(0).Beside(
      TimedCapture(0x20, 90'000).Request(0).Answer(0, 0x63)));
  EXPECT_EQ(health.violations, 2);
  EXPECT_THAT(health.witnesses.at(0).text,
              HasSubstr("QP 0x20: died of a remote operational error"));
  EXPECT_THAT(health.witnesses.at(1).steps, testing::Contains(HasSubstr("no answer to its last")));
}

TEST(FatalNak, ShowsWithoutItsRequest) {
  EXPECT_EQ(HealthOf(TimedCapture().Answer(0, 0x61)).status, Status::kWarn);
}

TEST(Answers, CutBeforeTheirSyndromeCannotPass) {
  const Result health = VerdictOn(TimedCapture().Request(0).Answer(0, 0x62).Pcap(54)).health;
  EXPECT_EQ(health.status, Status::kSkipped);
  EXPECT_THAT(health.reason, HasSubstr("1 answer is cut"));
}

TEST(Congestion, WarnsOfNoticesButNotOfMarksAlone) {
  TimedCapture capture;
  capture.Request(0).WithTrafficClass(3).Answer(0);
  EXPECT_EQ(HealthOf(capture).status, Status::kPass);
  EXPECT_EQ(MetricOf(HealthOf(capture), "ecn_marked"), 1);
  const Result health = HealthOf(capture.Cnp());
  EXPECT_EQ(health.violations, 1);
  EXPECT_THAT(health.witnesses.at(0).text, HasSubstr("QP 0x10: 1 CNP (frame 3), 1 ECN mark"));
}

TEST(Congestion, OnInfiniBandIsFecnAndBecn) {
  std::vector<WireFrame> frames = FramesOf(Converse({.messages = {{}}}), Wire::kInfiniBand);
  frames[0].bytes[frames[0].bth + 4] = 0x80;
  frames[1].bytes[frames[1].bth + 4] = 0x40;
  const Result health = VerdictOn(CaptureOf(frames, LinkTypeOf(Wire::kInfiniBand))).health;
  EXPECT_EQ(MetricOf(health, "ecn_marked"), 1);
  EXPECT_EQ(MetricOf(health, "cnps"), 1);
}

TEST(Congestion, NoticeMayRideOnARequest) {
  std::vector<WireFrame> frames = FramesOf(Converse({.messages = {{}}}), Wire::kInfiniBand);
  frames.resize(1);
  frames[0].bytes[frames[0].bth + 4] = 0x40;
  EXPECT_EQ(MetricOf(VerdictOn(CaptureOf(frames, LinkTypeOf(Wire::kInfiniBand))).health, "cnps"),
            1);
}

TEST(Pauses, HoldBackOnlyTheirOwnPriority) {
  const auto status = [](unsigned priority, uint16_t quanta) {
    constexpr uint8_t kDscp26 = 26 << 2;
    return HealthOf(TimedCapture()
                        .Request(0)
                        .WithTrafficClass(kDscp26)
                        .Pause(priority, quanta)
                        .Request(1))
        .status;
  };
  EXPECT_EQ(status(3, 100), Status::kWarn);
  EXPECT_EQ(status(3, 0), Status::kPass);
  EXPECT_EQ(status(0, 100), Status::kPass);
}

TEST(Pauses, ThatNeverEndAreWhyAMessageIsUnfinished) {
  TimedCapture capture;
  capture.Request(0, kSendFirst);
  for (int i = 0; i < 500; ++i) capture.Pause(3).Wait(1ms);
  const Result health = HealthOf(capture);
  EXPECT_EQ(MetricOf(health, "pauses"), 500);
  EXPECT_NEAR(MetricOf(health, "pause_seconds"), 0.5, 0.01);
}

TEST(Stall, IsALongSilenceWithWorkOutstanding) {
  const auto stalls = [](const TimedCapture& capture) {
    return MetricOf(HealthOf(capture), "stalls");
  };
  EXPECT_EQ(stalls(TimedCapture().Request(0).Wait(200ms).Answer(0)), 1);
  EXPECT_EQ(stalls(TimedCapture().Request(0, kSendFirst).Wait(200ms).Request(1, kSendLast)), 1);
  EXPECT_EQ(stalls(TimedCapture().Request(0).Wait(50ms).Answer(0)), 0);
  EXPECT_EQ(stalls(TimedCapture().Request(0).Answer(0).Wait(9s).Request(1)), 0);
}

TEST(Stall, IsNoSilenceOfTheCapture) {
  EXPECT_EQ(
      HealthOf(TimedCapture().Request(0, kSendFirst).Wait(200ms).Request(90, kSendLast)).status,
      Status::kPass);
  EXPECT_EQ(HealthOf(TimedCapture().Request(0).Wait(200ms).Answer(90)).status, Status::kPass);
}

TEST(Stall, IsNoIdleTimeBeforeAMessageWhoseFirstPacketWasLost) {
  TimedCapture capture;
  capture.Request(0, kReadRequest, {.dma_length = 256}).Wait(200ms).Request(2, kSendLast);
  EXPECT_EQ(MetricOf(HealthOf(capture), "stalls"), 0);
}

TEST(Timeout, IsNoCopyByAMirrorNorANewConnection) {
  EXPECT_EQ(HealthOf(TimedCapture().Request(0).Wait(50us).Request(0).Answer(0)).status,
            Status::kPass);
  EXPECT_EQ(HealthOf(TimedCapture().Request(0).Request(1).Answer(1).Wait(5s).Request(0)).status,
            Status::kPass);
  EXPECT_EQ(HealthOf(TimedCapture().Request(0).Request(1).Wait(5s).Request(0)).status,
            Status::kWarn);
}

TEST(Timeout, OfAReadEndsWithARequestForTheRest) {
  constexpr uint8_t kAck = TimedCapture::kAck;
  const Result health =
      HealthOf(TimedCapture()
                   .Request(0, kReadRequest, {.remote_address = 4096, .dma_length = 768})
                   .Answer(0, kAck, kReadResponseFirst)
                   .Answer(1, kAck, kReadResponseMiddle)
                   .Wait(67ms)
                   .Request(2, kReadRequest, {.remote_address = 4096 + 512, .dma_length = 256})
                   .Answer(2, kAck, kReadResponseOnly));
  EXPECT_NEAR(MetricOf(health, "timeout_seconds"), 0.067, 1e-4);
  EXPECT_NEAR(MetricOf(health, "goodput_gbps"), 768 * 8e-9 / 0.067, 1e-7);
}

TEST(AckLatency, LeavesOutWhatWasSentTwice) {
  TimedCapture capture;
  capture.Request(0).Wait(9us).Answer(0).Request(1).Wait(29us).Answer(1);
  capture.Request(2).Wait(67ms).Request(2).Answer(2);
  EXPECT_NEAR(MetricOf(HealthOf(capture), "ack_latency_usec"), 20, 1e-6);
  EXPECT_NEAR(MetricOf(HealthOf(capture), "longest_ack_latency_usec"), 30, 1e-6);
}

TEST(Timeline, HasEachByteOnceAndEachEventAtItsTime) {
  TimedCapture capture;
  capture.Request(0).Wait(500ms).Request(0).Answer(0).Wait(500ms).Request(1);
  const Result health = HealthOf(capture);
  const Table& timeline = TableOf(health, "timeline: test.pcap");
  ASSERT_THAT(timeline.columns, ElementsAre("seconds", "goodput Gb/s", "timeouts"));
  EXPECT_LE(timeline.rows.size(), 256);
  const double step = std::stod(timeline.rows.at(1).label);
  double bytes = 0, timeout_at = 0;
  for (const Table::Row& row : timeline.rows) {
    bytes += row.values[0] * 1e9 / 8 * step;
    timeout_at += row.values[1] * std::stod(row.label);
  }
  EXPECT_NEAR(bytes, 512, 1e-6);
  EXPECT_NEAR(timeout_at, 0.5, step);
}

}  // namespace
}  // namespace ibverify::model
