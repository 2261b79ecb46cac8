// Each rule by which flow.healthy explains a silence, at its edge. Frames are a microsecond apart
// unless a case says otherwise.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "property_tests/packets/timed_capture.h"
#include "property_tests/packets/verdict.h"

namespace ibverify::model {
namespace {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)
using enum transport::Operation;
using Time = TimedCapture::Time;

constexpr uint8_t kAck = TimedCapture::kAck;
constexpr uint8_t kRnr = TimedCapture::kRnrNak;
constexpr uint8_t kLost = TimedCapture::kSequenceNak;

// Sends of one packet each, from PSN 0 on.
TimedCapture Sends(uint32_t count, TimedCapture capture = TimedCapture()) {
  for (uint32_t psn = 0; psn < count; ++psn) capture.Request(psn);
  return capture;
}

// A second queue pair starts at the same PSN, so that no answer can be paired with its requests.
TimedCapture Unpaired(TimedCapture capture, uint32_t first_psn = 100) {
  return capture.Beside(TimedCapture(0x20, first_psn).Request(0));
}

// The events that were counted, and the microseconds put down to each cause.
std::string Found(const TimedCapture& capture) {
  constexpr std::string_view kSeconds = "_seconds";
  std::vector<std::string> words;
  for (const auto& [name, value, better] : VerdictOn(capture.Pcap()).health.metrics) {
    if (value == 0 || name == "flows" || name == "goodput_gbps" || name.ends_with("usec")) continue;
    words.push_back(
        name.ends_with(kSeconds)
            ? fmt::format("{}={:.0f}us", name.substr(0, name.size() - kSeconds.size()), 1e6 * value)
            : fmt::format("{}={}", name, value));
  }
  return fmt::format("{}", fmt::join(words, " "));
}

Status StatusOf(const TimedCapture& capture) { return VerdictOn(capture.Pcap()).health.status; }

TEST(Silence, CountsFromAHundredMicroseconds) {
  EXPECT_EQ(Found(Sends(1).After(99us).Request(1)), "");
  EXPECT_EQ(Found(Sends(1).After(100us).Request(1)), "nothing_to_send=100us");
  EXPECT_EQ(Found(Sends(1).After(100us).Answer(0)), "answer_wait=100us");
  EXPECT_EQ(Found(Sends(1).Request(1, kSendFirst).After(100us).Request(2, kSendLast)),
            "inside_message=100us");
  EXPECT_EQ(Found(Sends(1).Answer(0, kLost).After(10us).Request(0)),
            "sequence_naks=1 loss_recovery=11us")
      << "a recovery counts however short it is";
}

TEST(Silence, IsAStallFromAHundredMilliseconds) {
  EXPECT_EQ(Found(Sends(1).After(99'999us).Answer(0)), "answer_wait=99999us");
  EXPECT_EQ(Found(Sends(1).After(100ms).Answer(0)), "stalls=1 answer_wait=100000us");
  EXPECT_EQ(Found(Sends(1).Answer(0, kLost).After(99'999us).Request(0)),
            "stalls=1 sequence_naks=1 loss_recovery=100000us");
  EXPECT_EQ(Found(Sends(1).Answer(0, kRnr).After(99'999us).Request(0)),
            "rnr_naks=1 rnr_wait=100000us");
}

TEST(Silence, IsNotEndedByAnAcknowledgementThatSaysNothingNew) {
  EXPECT_EQ(Found(Sends(1).Answer(0).After(300us).Answer(0).After(300us).Request(1)),
            "nothing_to_send=600us");
}

TEST(Silence, BeforeEachNewReadResponseIsAWaitForAnAnswer) {
  TimedCapture capture;
  capture.Read(0, 512).After(200us).Answer(0, kAck, kReadResponseFirst);
  capture.After(1ms).Answer(0, kAck, kReadResponseFirst);
  capture.After(300us).Answer(1, kAck, kReadResponseLast).After(400us).Request(2);
  EXPECT_EQ(Found(capture), "answer_wait=500us nothing_to_send=400us");
}

TEST(Silence, BeforeAnswersThatMayBeAnotherFlowsIsTheSenders) {
  const TimedCapture capture =
      Sends(1).After(200ms).Answer(0).Beside(TimedCapture(0x20).Wait(1s).Request(0));
  EXPECT_EQ(Found(capture), "nothing_to_send=200000us");
  EXPECT_EQ(MetricOf(VerdictOn(capture.Pcap()).health, "ack_latency_usec", -1), -1);
}

TEST(Silence, BeforeAnswersIsTheSendersIfAnyOfItsConnectionsIsInDoubt) {
  constexpr uint32_t kNext = 1 << 20;
  TimedCapture capture = Sends(1).After(200us).Answer(0).Request(kNext).After(300us).Answer(kNext);
  EXPECT_EQ(Found(capture), "answer_wait=500us");
  EXPECT_EQ(Found(capture.Beside(TimedCapture(0x20).Wait(1s).Request(kNext))),
            "nothing_to_send=500us");
}

TEST(Silence, BeforeANewReadIsNoTimeout) {
  EXPECT_EQ(Found(TimedCapture().Read(0, 512).After(20ms).Read(2, 512, 4096)),
            "nothing_to_send=20000us");
}

TEST(Silence, OfServicesThatNeverResendIsNoTimeout) {
  const auto twice_as = [](uint8_t code) {
    return Found(Sends(1).WithOpcode(code).After(20ms).Request(0).WithOpcode(code));
  };
  EXPECT_EQ(twice_as(/*UC Send Only*/ 0x24), "");
  EXPECT_EQ(twice_as(/*UD Send Only*/ 0x64), "nothing_to_send=20000us");
}

TEST(Silence, OfManagementQueuePairsAndUnknownOpcodesIsNotJudged) {
  EXPECT_EQ(StatusOf(Sends(1, TimedCapture(/*qp=*/1))), Status::kSkipped);
  EXPECT_EQ(StatusOf(Sends(1, TimedCapture(/*qp=*/2))), Status::kPass);
  EXPECT_EQ(StatusOf(Sends(1).WithOpcode(0xC0)), Status::kSkipped);
}

TEST(Timeout, TakesAMillisecondOrTenIfThePacketMayBeLate) {
  EXPECT_EQ(Found(Sends(1).After(999us).Request(0)), "");
  EXPECT_EQ(Found(Sends(1).After(1ms).Request(0)), "stalls=1 timeouts=1 timeout=1000us");
  EXPECT_EQ(Found(Sends(1).Request(2).After(9999us).Request(1)), "");
  EXPECT_EQ(Found(Sends(1).Request(2).After(10ms).Request(1)),
            "stalls=1 timeouts=1 timeout=10000us");
  EXPECT_EQ(Found(Sends(1).After(200ms).Request(0)), "stalls=1 timeouts=1 timeout=200000us");
}

TEST(Timeout, LastsUntilAllIsResentOrAcknowledged) {
  const auto went_back = [] { return Sends(3).After(2ms).Request(0).After(30us); };
  EXPECT_EQ(Found(went_back().Request(1).After(40us).Request(2).After(200us).Answer(2)),
            "stalls=1 timeouts=1 timeout=2070us answer_wait=200us");
  EXPECT_EQ(Found(went_back().Answer(1).After(200us).Request(1)),
            "stalls=1 timeouts=1 timeout=2230us");
  EXPECT_EQ(Found(went_back().Answer(2).After(200us).Request(1)),
            "stalls=1 timeouts=1 timeout=2030us");
}

TEST(Timeout, IsNoReuseOfAQueuePairAfterOverASecond) {
  const auto is_timeout = [](TimedCapture before, Time silence, uint32_t psn) {
    return StatusOf(before.After(silence).Request(psn)) == Status::kWarn;
  };
  EXPECT_FALSE(is_timeout(Sends(2).Answer(1), 1s + 1us, 0));
  EXPECT_FALSE(is_timeout(TimedCapture().Request(5), 2s, 4));
  EXPECT_TRUE(is_timeout(Sends(2).Answer(1), 1s, 0));
  EXPECT_TRUE(is_timeout(Sends(2).Answer(1), 2s, 1));
  EXPECT_TRUE(is_timeout(Sends(2).Answer(0), 2s, 0));
  EXPECT_TRUE(is_timeout(Sends(1).Answer(0), 2s, 0));
  EXPECT_FALSE(is_timeout(TimedCapture().Request(1 << 20), 20ms, 0));
}

TEST(ResumedRead, IsLossRecoveryUnlessItWaitedForATimeout) {
  const auto resumed = [](bool answered, Time silence) {
    TimedCapture capture;
    capture.Read(0, 768);
    if (answered) capture.Answer(0, kAck, kReadResponseFirst);
    return Found(capture.After(silence).Read(1, 512, 256));
  };
  EXPECT_EQ(resumed(true, 999us), "loss_recovery=999us");
  EXPECT_EQ(resumed(true, 1ms), "stalls=1 timeouts=1 timeout=1000us");
  // Without the responses, the flow only looks silent.
  EXPECT_EQ(resumed(false, 9999us), "loss_recovery=9999us");
  EXPECT_EQ(resumed(false, 10ms), "stalls=1 timeouts=1 timeout=10000us");
  EXPECT_EQ(Found(TimedCapture().Read(0, 768).After(50us).Read(0, 768)), "");
  EXPECT_EQ(Found(Sends(1).Request(2).After(50us).Read(1, 256)), "") << "merely late";
}

// What explains 2 ms of silence that end with `psn` being sent again.
std::string CauseOfResend(TimedCapture capture, uint32_t psn) {
  const auto seconds = [&](const std::string& metric) {
    return MetricOf(VerdictOn(capture.Pcap()).health, metric + "_seconds");
  };
  capture.After(2ms).Request(psn);
  for (const char* cause : {"rnr_wait", "loss_recovery", "timeout"}) {
    if (seconds(cause) >= 2e-3) return cause;
  }
  return "";
}

TEST(Nak, ExplainsGoingBackToItsPsnOrFurther) {
  for (const uint32_t first_psn : {100U, transport::kPsnMask - 1, transport::kPsnMask}) {
    SCOPED_TRACE(first_psn);
    const TimedCapture paired = Sends(3, TimedCapture(0x10, first_psn));
    for (TimedCapture sent : {paired, Unpaired(paired, first_psn)}) {
      EXPECT_EQ(CauseOfResend(TimedCapture(sent).Answer(2, kRnr), 2), "rnr_wait");
      EXPECT_EQ(CauseOfResend(TimedCapture(sent).Answer(2, kLost), 0), "loss_recovery");
      EXPECT_EQ(CauseOfResend(TimedCapture(sent).Answer(3, kLost), 0), "timeout");
      EXPECT_EQ(CauseOfResend(sent.Answer(1, kRnr), 2), "timeout");
    }
  }
}

TEST(Nak, ForAPacketThatWasLostAgainExplainsTheNext) {
  EXPECT_EQ(CauseOfResend(Sends(3).Answer(1, kLost), 2), "loss_recovery");
  EXPECT_EQ(CauseOfResend(Sends(3).Answer(1, kLost).Request(1).Request(2), 2), "timeout");
  EXPECT_EQ(CauseOfResend(Sends(1).Request(3).Answer(1, kLost), 2), "") << "merely late";
}

TEST(Nak, ExplainsOneResendAndNoneOnceItsPacketIsAcknowledged) {
  EXPECT_EQ(CauseOfResend(Sends(2).Answer(1, kRnr).Request(1), 1), "timeout");
  EXPECT_EQ(CauseOfResend(Sends(2).Answer(1, kRnr).Answer(1), 1), "timeout");
  EXPECT_EQ(CauseOfResend(Sends(2).Answer(1, kRnr).Answer(0), 1), "rnr_wait");
}

TEST(Nak, OfSequenceRightAfterOneOfRnrIsPartOfTheRnrWait) {
  EXPECT_EQ(CauseOfResend(Sends(2).Answer(0, kRnr).Answer(0, kLost), 0), "rnr_wait");
  EXPECT_EQ(CauseOfResend(Sends(2).Answer(0, kRnr).Answer(1, kLost), 1), "loss_recovery");
  EXPECT_EQ(CauseOfResend(Sends(2).Answer(0, kRnr).Request(0).Answer(0, kLost), 0),
            "loss_recovery");
  EXPECT_EQ(CauseOfResend(Sends(2).Answer(0, kLost).Answer(0, kRnr), 0), "rnr_wait");
}

TEST(Nak, AmongSeveralIsThatOfAKnownResponderThenAFreeOneThenTheNearest) {
  const auto other = [](uint32_t qp) { return Sends(4, TimedCapture(qp)); };
  // The other flow's NAK is for a later PSN.
  EXPECT_EQ(CauseOfResend(Sends(4).Answer(1, kRnr).Beside(other(0x20).Answer(2, kLost)), 0),
            "rnr_wait");
  // It is nearer, but this flow has gone back for its own responder before.
  TimedCapture known = Sends(4).Answer(0, kLost).Request(0).Answer(2, kRnr);
  EXPECT_EQ(CauseOfResend(known.Beside(other(0x20).Wait(9us).Answer(1, kLost)), 0), "rnr_wait");
  // It is nearer, but the other flow has gone back for it.
  TimedCapture taken = Sends(4).Wait(9us).Answer(2, kRnr);
  EXPECT_EQ(CauseOfResend(taken.Beside(other(0x20).Answer(1, kLost).Request(1)), 0), "rnr_wait");
}

TEST(Nak, OfAFlowsOwnResponderComesBeforeANearerOne) {
  TimedCapture paired = Sends(4).Answer(0).Answer(2, kRnr);
  EXPECT_EQ(CauseOfResend(paired.Beside(TimedCapture(0x20).Wait(9us).Answer(1, kLost)), 1),
            "rnr_wait");
}

TEST(Nak, IsNearestByPsnsThatWrap) {
  for (uint32_t first_psn = transport::kPsnMask - 3; first_psn <= transport::kPsnMask;
       ++first_psn) {
    const auto nak = [&](uint32_t qp, uint32_t psn, uint8_t syndrome) {
      return Sends(4, TimedCapture(qp, first_psn)).Answer(psn, syndrome);
    };
    EXPECT_EQ(CauseOfResend(nak(0x10, 1, kRnr).Beside(nak(0x20, 3, kLost)), 0), "rnr_wait");
    EXPECT_EQ(CauseOfResend(nak(0x10, 2, kRnr).Beside(nak(0x20, 1, kLost)), 0), "loss_recovery");
  }
}

TEST(Nak, FromAnotherHostExplainsNothing) {
  EXPECT_EQ(CauseOfResend(Sends(2).Answer(1, kRnr).From(3), 1), "timeout");
}

TEST(Nak, IsSoughtAmongTheSixteenNearestThatAreOpen) {
  const auto behind = [](uint32_t older_naks) {
    TimedCapture capture = Unpaired(Sends(2, TimedCapture().Wait(5us)).Answer(1, kRnr));
    for (uint32_t i = 0; i < older_naks; ++i)
      capture.Beside(TimedCapture(0x100 + 2 * i).Answer(0, kLost));
    return CauseOfResend(capture, 0);
  };
  EXPECT_EQ(behind(15), "rnr_wait");
  EXPECT_EQ(behind(16), "timeout");

  TimedCapture superseded = Unpaired(Sends(20));
  for (uint32_t psn = 0; psn < 19; ++psn) superseded.Answer(psn, kLost);
  EXPECT_EQ(CauseOfResend(superseded.Answer(19, kRnr), 0), "rnr_wait");
}

TimedCapture PausedFor(Time time, TimedCapture capture) {
  // A pause frame holds for 3.3 ms, so a switch repeats it.
  for (; time > 2ms; time -= 2ms) capture.Pause(3).After(2ms);
  return capture.Pause(3).After(time).Pause(3, 0);
}

TEST(Pause, CountsFromFiveMicrosecondsAndLeavesTheRestOfTheSilence) {
  EXPECT_EQ(Found(PausedFor(4us, Sends(1)).Request(1)), "pauses=1");
  EXPECT_EQ(Found(PausedFor(5us, Sends(1)).Request(1)), "pauses=1 pause=5us");
  EXPECT_EQ(Found(PausedFor(50us, Sends(1)).After(98us).Request(1)), "pauses=1 pause=50us");
  EXPECT_EQ(Found(PausedFor(50us, Sends(1)).After(99us).Request(1)),
            "pauses=1 pause=50us nothing_to_send=100us");
  // 1,000 quanta of 512 bits at 10 Gb/s.
  EXPECT_EQ(Found(Sends(1).Pause(3, 1000).Wait(60us).Request(1).After(200us).Request(2)),
            "pauses=1 pause=51us nothing_to_send=200us");
}

TEST(Pause, InsideAMessageTakesTheWholeSilence) {
  const auto paused_for = [](Time time) {
    return Found(
        PausedFor(time, TimedCapture().Request(0, kSendFirst)).After(300us).Request(1, kSendLast));
  };
  EXPECT_EQ(paused_for(4us), "pauses=1 pause=4us inside_message=301us");
  EXPECT_EQ(paused_for(5us), "pauses=1 pause=306us");
}

TEST(Pause, TakesARecoveryThatItFillsOverHalfOfButNoRnrWait) {
  EXPECT_EQ(Found(PausedFor(1000us, Sends(1)).After(999us).Request(0)),
            "stalls=1 timeouts=1 pauses=1 timeout=2000us");
  EXPECT_EQ(Found(PausedFor(1001us, Sends(1)).After(998us).Request(0)),
            "stalls=1 timeouts=1 pauses=1 pause=2000us");
  EXPECT_EQ(Found(PausedFor(1997us, Sends(1).Answer(0, kRnr)).Request(0)),
            "rnr_naks=1 pauses=1 rnr_wait=2000us");
}

TEST(Pause, OfAHundredMillisecondsIsAStallWhateverEndsIt) {
  EXPECT_EQ(Found(PausedFor(99'999us, Sends(1)).Request(1)), "pauses=50 pause=99999us");
  EXPECT_EQ(Found(PausedFor(100ms, Sends(1)).Request(1)), "stalls=1 pauses=50 pause=100000us");
  const TimedCapture rival = TimedCapture(0x20).Wait(1s).Request(0);
  EXPECT_EQ(Found(PausedFor(100ms, Sends(1)).Answer(0).Beside(rival)),
            "stalls=1 pauses=50 pause=100000us");
}

TEST(Pause, KeepsItsPriorityFarIntoACapture) {
  TimedCapture capture;
  capture.Request(0).WithTrafficClass(/*DSCP*/ 26 << 2).Pause(0);
  for (uint32_t psn = 1; psn < 2000; ++psn) capture.Request(psn);
  EXPECT_EQ(Found(PausedFor(50us, capture).Request(2000)), "pauses=2 pause=50us");
}

TEST(Pause, AfterAFlowsLastPacketIsItsOwnOnlyIfSoonOrIfWorkIsOutstanding) {
  EXPECT_EQ(StatusOf(Sends(1).Answer(0).After(99'999us).Pause(3)), Status::kWarn);
  EXPECT_EQ(StatusOf(Sends(1).Answer(0).After(100ms).Pause(3)), Status::kPass);
  const auto paused_later = [](TimedCapture capture) {
    return Found(capture.After(200ms).Pause(3).After(1ms).Pause(3));
  };
  EXPECT_EQ(paused_later(Sends(2).Answer(0)), "pauses=2 pause=1000us");
  EXPECT_EQ(paused_later(Sends(2).Answer(1)), "pauses=2");
  EXPECT_EQ(paused_later(Sends(2)), "pauses=2");
  EXPECT_EQ(Found(Sends(1).Answer(0).Pause(3).After(1ms).Pause(3)), "pauses=2");
}

// "MEAN LONGEST", in microseconds.
std::string Latency(const TimedCapture& capture) {
  const Result health = VerdictOn(capture.Pcap()).health;
  return fmt::format("{:.0f} {:.0f}", MetricOf(health, "ack_latency_usec"),
                     MetricOf(health, "longest_ack_latency_usec"));
}

TEST(AckLatency, IsTakenOfTheOldestAndTheNewestMessage) {
  EXPECT_EQ(Latency(Sends(3).After(10us).Answer(0).After(10us).Answer(2)), "16 20");
  EXPECT_EQ(Latency(Sends(3).Answer(1).Request(3).Request(4).After(10us).Answer(3)), "11 11");
  EXPECT_EQ(Latency(Sends(2).Answer(0).Request(2).Request(3).After(9us).Answer(2)), "6 10");
  TimedCapture two_packets;
  two_packets.Request(0, kSendFirst).Request(1, kSendLast).Request(2);
  EXPECT_EQ(Latency(two_packets.Answer(0).After(10us).Answer(1)), "12 12");
}

TEST(AckLatency, IsTakenInsideAMessageWhereAPacketAsksForAnAck) {
  TimedCapture capture;
  capture.Request(0, kSendFirst).AskingForAck().Request(1, kSendMiddle).After(10us).Answer(0);
  EXPECT_EQ(Latency(capture), "11 11");
}

TEST(AckLatency, IsNeverNegative) {
  EXPECT_EQ(Latency(Sends(1).After(0us).Answer(0)), "0 0");
  EXPECT_EQ(Latency(Sends(1).After(-1us).Answer(0)), "nan nan");
}

}  // namespace
}  // namespace ibverify::model
