// What flow.healthy reports of a capture: its words, its waiver keys and its tables.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "property_tests/packets/timed_capture.h"
#include "property_tests/packets/verdict.h"
#include "verify/packets/area.h"

namespace ibverify::model {
namespace {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr uint8_t kRnr = TimedCapture::kRnrNak;
const std::string kFlow = "192.0.2.1 to 192.0.2.2 QP 0x10";

Result HealthOf(const TimedCapture& capture) { return VerdictOn(capture.Pcap()).health; }
Result HealthOf(const Files& files) {
  return ResultsOf(PacketArea(), EvidenceOf(PacketArea(), files))["flow.healthy"];
}

// A line for each row, or none if there is no such table.
std::vector<std::string> Rows(const Result& result, std::string_view name) {
  std::vector<std::string> lines;
  for (const Table& table : result.tables) {
    if (table.name != name) continue;
    for (const Table::Row& row : table.rows) {
      lines.push_back(fmt::format("{}: {:g}", row.label, fmt::join(row.values, " ")));
    }
  }
  return lines;
}

// 768 bytes in 10 ms: a timeout of 6 ms, RNR waits of 1 and 2 ms, and 1 ms of all else.
TimedCapture Troubled() {
  TimedCapture capture;
  capture.Request(0).After(6ms).Request(0).After(10us).Answer(0).After(10us);
  capture.Request(1).WithTrafficClass(3).Answer(1, kRnr).After(999us).Request(1);
  capture.Answer(1, kRnr).After(1999us).Request(1).After(10us).Answer(1);
  return capture.After(930us).Request(2).After(40us).Answer(2);
}

TEST(HealthReport, OfAFlowGivesItsEventsWaitsAndFigures) {
  const Result health = HealthOf(Troubled());
  EXPECT_EQ(health.summary,
            "1 of 1 flow held back or ended, at 614.4 kb/s; 1 stall, 2 RNR NAKs, 1 ECN mark; main "
            "cause of idle time: retransmit timeouts (6 ms)");
  const Witness& witness = health.witnesses.at(0);
  EXPECT_EQ(witness.text, kFlow +
                              ": 1 stall (frame 2), 2 RNR NAKs (from frame 5), 1 ECN mark (frame "
                              "4); main cause of idle time: retransmit timeouts (6 ms)");
  EXPECT_THAT(
      witness.steps,
      ElementsAre(
          "retransmit timeouts: 6 ms, 60% of the flow's time; the longest, 6 ms, ends at frame 2",
          "RNR waits: 3 ms, 30% of the flow's time; the longest, 2 ms, ends at frame 8",
          "a sender with nothing to send: 930 us, 9% of the flow's time; the longest, 930 us, ends "
          "at frame 10",
          "goodput 614.4 kb/s over 10 ms; ACK latency 40 us on average, 40 us at most"));
  EXPECT_THAT(witness.frames, ElementsAre(2, 5, 7));
  EXPECT_THAT(health.advice, testing::MatchesRegex("A stall [^.]*\\. RNR NAKs [^.]*\\."));
}

TEST(HealthReport, LetsAWaiverCoverOnlyTheSameTroubleAndNoMore) {
  const Witness witness = HealthOf(Troubled()).witnesses.at(0);
  EXPECT_EQ(witness.key, kFlow + " stalls timeouts rnr_naks");
  EXPECT_EQ(witness.size, 4);
}

TEST(HealthReport, HasATableOfFlowsAndOneOfIdleTime) {
  const Result health = HealthOf(Troubled());
  EXPECT_THAT(Rows(health, "idle time"),
              ElementsAre("retransmit timeouts: 0.006", "RNR waits: 0.003",
                          "a sender with nothing to send: 0.00093"));
  EXPECT_THAT(Rows(health, "flow health"),
              ElementsAre(kFlow + ": 0.01 0.0006144 40 40 0 1 1 2 0 0 0 1 0.006 0.003 0.00093"));
  EXPECT_THAT(health.tables.back().columns,
              ElementsAre("flow", "seconds", "goodput Gb/s", "mean ACK usec", "longest ACK usec",
                          "fatal NAKs", "stalls", "timeouts", "RNR NAKs", "sequence NAKs", "pauses",
                          "CNPs", "ECN marks", "retransmit timeouts, s", "RNR waits, s",
                          "a sender with nothing to send, s"));
}

TEST(HealthReport, OfASoundFlowHasOnlyItsGoodput) {
  const Result health = HealthOf(TimedCapture().Request(0).Request(1));
  EXPECT_EQ(health.summary, "1 flow not held back, at 4.096 Gb/s");
  EXPECT_EQ(health.advice, "");
  EXPECT_EQ(health.tables.size(), 2);
  EXPECT_EQ(MetricOf(health, "unchecked_cut", -1), -1);
  EXPECT_THAT(Rows(health, "flow health"),
              ElementsAre(kFlow + ": 1e-06 4.096 0 0 0 0 0 0 0 0 0 0"));
  EXPECT_EQ(HealthOf(TimedCapture().Request(0)).summary, "1 flow not held back, at 0 kb/s");
}

TEST(HealthReport, GivesTimesAndRatesInFittingUnits) {
  const auto summary = [](TimedCapture::Time idle) {
    return HealthOf(TimedCapture().Request(0).After(idle).Request(1)).summary;
  };
  const auto has = [](const char* rate, const char* time) {
    return testing::AllOf(HasSubstr(fmt::format("at {};", rate)),
                          testing::EndsWith(fmt::format("({})", time)));
  };
  EXPECT_THAT(summary(999us), has("4.1 Mb/s", "999 us"));
  EXPECT_THAT(summary(4096us), has("1 Mb/s", "4.1 ms"));
  EXPECT_THAT(summary(999'499us), has("4.098 kb/s", "999 ms"));
  EXPECT_THAT(summary(999'500us), has("4.098 kb/s", "1 s"));
  EXPECT_THAT(summary(4096s), has("0.001 kb/s", "4096 s"));
}

TEST(HealthReport, ChangesUnitsWhereAFigureReachesOne) {
  TimedCapture gigabit;
  for (uint32_t psn = 0; psn < 124; ++psn) gigabit.Request(psn).After(2us);
  EXPECT_THAT(HealthOf(gigabit.Wait(8us).Request(124)).summary, testing::EndsWith("at 1 Gb/s"));

  TimedCapture slow;
  slow.Request(0).After(999us).Answer(0).Request(1).After(1000us).Answer(1);
  slow.Request(2).After(1000us).Answer(2).Cnp();
  EXPECT_THAT(HealthOf(slow).witnesses.at(0).steps.back(),
              testing::EndsWith("ACK latency 1 ms on average, 1 ms at most"));
}

TEST(HealthReport, GivesNoAckLatencyWithoutAnAnswer) {
  EXPECT_THAT(HealthOf(TimedCapture().Request(0).Cnp()).witnesses.at(0).steps,
              ElementsAre("goodput 2.048 Gb/s over 1 us"));
}

TEST(HealthReport, PointsAtTheLongestWaitForAnAnswer) {
  TimedCapture capture;
  capture.Request(0).After(100ms).Answer(0).Request(1).After(300ms).Answer(1);
  const Witness witness = HealthOf(capture).witnesses.at(0);
  EXPECT_THAT(witness.text, HasSubstr("2 stalls"));
  EXPECT_THAT(witness.frames, testing::Contains(4));
}

TEST(HealthReport, CountsANakThatTwoFlowsHeedUnderTheFirst) {
  const Result health =
      HealthOf(TimedCapture().Request(0).Answer(0, kRnr).After(2ms).Request(0).Beside(
          TimedCapture(0x20).Request(0).After(3ms).Request(0)));
  EXPECT_THAT(health.witnesses.at(0).text,
              HasSubstr("QP 0x20: RNR NAKs, counted under another flow with the same PSNs;"));
  EXPECT_THAT(health.witnesses.at(1).text, StartsWith(kFlow + ": 1 RNR NAK (frame 3);"));
}

TEST(HealthReport, NamesTheFirstFatalNak) {
  const auto text = [](uint8_t syndrome) {
    return HealthOf(TimedCapture().Request(0).Answer(0, syndrome).Answer(0, 0x62))
        .witnesses.at(0)
        .text;
  };
  EXPECT_THAT(text(0x61), HasSubstr("died of an invalid request; 2 fatal NAKs (from frame 2)"));
  EXPECT_THAT(text(0x64), HasSubstr("died of an invalid RD request"));
  EXPECT_THAT(text(0x65), HasSubstr("died of the reserved code 5"));
}

TEST(HealthReport, ListsEightFramesOfEachEvent) {
  TimedCapture capture;
  capture.Request(0);
  for (int i = 0; i < 9; ++i) capture.Cnp();
  capture.Answer(0, TimedCapture::kSequenceNak).Pause(3).Pause(3).Request(0).Pause(3).Request(1);
  const Witness witness = HealthOf(capture).witnesses.at(0);
  EXPECT_THAT(witness.frames, ElementsAre(2, 3, 4, 5, 6, 7, 8, 9, 13, 15));
  EXPECT_THAT(witness.text, HasSubstr("3 pause frames"));
}

TEST(HealthReport, SaysWhenNoAnswerFollowedTheLastResend) {
  const auto ends_unanswered = [](const TimedCapture& capture) {
    return std::ranges::count(HealthOf(capture).witnesses.at(0).steps,
                              "the capture shows no answer to its last resend") != 0;
  };
  for (const bool has_rival : {false, true}) {
    TimedCapture capture;
    if (has_rival) capture.Beside(TimedCapture(0x20).Request(0));
    capture.Request(0).Request(1).Answer(0).After(2ms).Request(1);
    EXPECT_TRUE(ends_unanswered(capture)) << has_rival;
    EXPECT_FALSE(ends_unanswered(capture.After(0us).Answer(1))) << has_rival;
  }
  // The answer is known to be another flow's.
  EXPECT_TRUE(
      ends_unanswered(TimedCapture().Request(0).Request(1).Answer(0).After(2ms).Request(1).Beside(
          TimedCapture(0x20, 90'000).Wait(1s).Request(0).Answer(0))));
}

TEST(HealthReport, PutsANoticeWithItsSenderOnlyIfThatIsKnown) {
  TimedCapture capture;
  capture.Request(0).After(50us).Cnp().After(10us).Cnp();
  EXPECT_THAT(Rows(HealthOf(capture), "flow health"), ElementsAre(StartsWith(kFlow + ": 6e-05 ")));
  capture.Beside(TimedCapture(0x20, 90'000).Request(0));
  EXPECT_THAT(Rows(HealthOf(capture), "flow health"),
              ElementsAre(StartsWith("192.0.2.2 to 192.0.2.1 QP 0x11: 1e-05 "), StartsWith(kFlow),
                          HasSubstr("QP 0x20")));
  EXPECT_THAT(HealthOf(capture.Answer(0)).witnesses.at(0).text, StartsWith(kFlow + ": 2 CNPs"));
}

TEST(HealthReport, OfSeveralCapturesAddsThemUpAndNamesEach) {
  const std::string cut = TimedCapture().Request(0).After(20us).Answer(0).Pcap(54);
  const Result health = HealthOf(Files{{"a.pcap", Troubled().Pcap()},
                                       {"b.pcap", Troubled().Pcap()},
                                       {"cut.pcap", cut},
                                       {"mads.pcap", TimedCapture(1).Request(0).Pcap()}});
  EXPECT_THAT(health.summary, StartsWith("2 of 3 flows held back or ended, at 716.1 kb/s; 2 st"));
  EXPECT_EQ(MetricOf(health, "unchecked_cut"), 1);
  EXPECT_THAT(health.witnesses.at(1).key, StartsWith("b.pcap: " + kFlow));
  EXPECT_EQ(Rows(health, "timeline: cut.pcap").size(), 21);
  EXPECT_EQ(health.tables.size(), 3 + 2);
}

TEST(HealthReport, OfSeveralCapturesPutsTheGravestFlowFirst) {
  const Result health = HealthOf(
      Files{{"a.pcap", Troubled().Pcap()}, {"b.pcap", TimedCapture().Answer(0, 0x62).Pcap()}});
  EXPECT_THAT(health.witnesses.at(0).text, StartsWith("b.pcap: "));
}

TEST(Timeline, PlacesFramesThatAreOutOfOrderByTheirTimeOrAtItsStart) {
  TimedCapture capture;
  capture.Request(0).After(2us).Request(1).After(-4us).Request(2).After(4us).Request(3);
  EXPECT_THAT(Rows(HealthOf(capture.After(-1us).Request(4)), "timeline: test.pcap"),
              ElementsAre("0.000000: 4.096", "0.000001: 2.048", "0.000002: 4.096"));
}

TEST(Timeline, IsGivenForSixtyFourCaptures) {
  Files files;
  for (int tap = 0; tap < 65; ++tap) {
    files[fmt::format("tap{}.pcap", tap)] = TimedCapture().Request(0).Pcap();
  }
  EXPECT_EQ(HealthOf(files).tables.size(), 64 + 1);
}

TEST(Timeline, DoublesItsStepPast256Steps) {
  const auto rows = [](TimedCapture::Time length) {
    return Rows(
        HealthOf(TimedCapture().Request(0).Pause(3).Request(1).After(length - 2us).Pause(3)),
        "timeline: test.pcap");
  };
  EXPECT_EQ(rows(255us).size(), 256);
  const std::vector<std::string> doubled = rows(256us);
  ASSERT_EQ(doubled.size(), 129);
  EXPECT_EQ(doubled[0], "0.000000: 1.024 1");
  EXPECT_EQ(doubled[1], "0.000002: 1.024 0");
  EXPECT_EQ(doubled[128], "0.000256: 0 1");
}

}  // namespace
}  // namespace ibverify::model
