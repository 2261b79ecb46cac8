// Where one connection ends and the next begins, and which answers belong to which.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "property_tests/packets/script.h"

namespace ibverify::model::script {
namespace {

using testing::HasSubstr;

TEST(Jumps, AreStepsOverTheWidestWindow) {
  EXPECT_EQ(Outcome(Send(100) + Send(101 + kFar)), "gap@2");
  EXPECT_EQ(Outcome(Send(100) + Send(102 + kFar)), "jump@2");
  EXPECT_EQ(Outcome(Send(100 + kFar) + Send(100)), "");
  EXPECT_EQ(Outcome(Send(101 + kFar) + Send(100)), "jump@2");
  EXPECT_EQ(Outcome(Send(kWrap - 1) + Send(0)), "");
}

TEST(Jumps, AllowForThePsnsOfReads) {
  EXPECT_EQ(Outcome(Read(100, 1 << 30) + Send(100 + (1 << 22))), "");
  // Sixteen reads of ten PSNs may be outstanding.
  EXPECT_EQ(Outcome(Read(260 + kFar, 2560) + Send(100)), "");
  EXPECT_EQ(Outcome(Read(261 + kFar, 2560) + Send(100)), "jump@2");
  EXPECT_EQ(Outcome(Cut(Read(100, 8)) + Send(5'000'000)), "length-cut=1 cut=1");
}

TEST(Jumps, OfAnswersStartAfresh) {
  EXPECT_EQ(Outcome(Send(100) + Ack(100) + Ack(5'000'000)), "jump@3 answers=1");
  EXPECT_EQ(Outcome(First(100) + First(101 + kFar, 512)), "answers=2");
  EXPECT_EQ(Outcome(First(100) + First(100 + kFar, 512)), "changed-mtu@2 response-gap@2 answers=2");
}

TEST(Jumps, EndTheEarlierConnection) {
  EXPECT_EQ(Outcome(ShowMtu() + SendFirst(5'000'000, 512)), "jump@3");
  EXPECT_EQ(Outcome(Send(100) + Send(102) + Send(5'000'000)), "jump@3 gap@2");
  EXPECT_EQ(Outcome(Send(100) + Ack(100) + Ack(100) + Atomic(5'000'000) + Only(5'000'000)),
            "wrong-answer@5 jump@4");
  EXPECT_EQ(
      Outcome(OnOtherQp(Send(1100) + Ack(1100) + Send(5'000'000)) + Atomic(1000) + Only(1000)),
      "wrong-answer@5 jump@3");
}

TEST(Jumps, OfAnswersTakeBackWhatTheyToldOfTheRequests) {
  const Script stray = Ack(5'000'000);
  EXPECT_EQ(Outcome(Send(100) + Send(102) + Ack(100) + stray), "gap@2 jump@4 answers=1");
  EXPECT_EQ(Outcome(Read(100, 1024) + First(100) + stray + Send(102)), "jump@3 answers=1");
  EXPECT_EQ(Outcome(Send(100) + Ack(101) + stray + Ack(100)), "jump@3 answers=1");
  EXPECT_EQ(Outcome(Send(100) + Ack(100) + stray + Atomic(101) + Only(101)),
            "wrong-answer@5 jump@3 answers=1");
  EXPECT_THAT(Play(Send(100) + Ack(100) + stray).Complaints(),
              HasSubstr("is far from the flow's last PSN, 100;"));
}

TEST(Pauses, OfOverASecondLetAPsnBeUsedAgain) {
  EXPECT_EQ(Outcome(Send(100) + Paused(Write(100))), "retransmits=1 late=1");
  EXPECT_EQ(Outcome(Send(100) + NotQuitePaused(Write(100))), "changed-retransmit@2 retransmits=1");
  EXPECT_EQ(Outcome(SendFirst(100) + Paused(Send(101))), "opcode-order@2");
  EXPECT_EQ(Outcome(Send(100) + Paused(Write(100)) + Send(102)), "gap@3 retransmits=1 late=1");
  EXPECT_EQ(Outcome(Sends(100, 102) + Paused(Send(100)) + Send(105)), "retransmits=1 late=1");
  EXPECT_EQ(Outcome(Sends(100, 102) + Paused(Read(101, 2560)) + Send(111)), "retransmits=1 late=1");

  EXPECT_EQ(Outcome(First(100) + Paused(AtomicAck(100))), "retransmits=1 late=1 answers=2");
  EXPECT_EQ(Outcome(First(100) + NotQuitePaused(AtomicAck(100))),
            "changed-retransmit@2 retransmits=1 answers=2");
  EXPECT_EQ(Outcome(First(100) + Paused(AtomicAck(101))), "opcode-order@2 answers=2");
}

TEST(Pauses, AreMeasuredFromTheLatestPacket) {
  EXPECT_EQ(Outcome(Send(100) + NotQuitePaused(Send(101) + Write(100))),
            "changed-retransmit@3 retransmits=1");
  EXPECT_EQ(Outcome(First(100) + NotQuitePaused(Middle(101) + AtomicAck(100))),
            "changed-retransmit@3 retransmits=1 answers=3");
}

TEST(Pauses, LeaveNothingOfTheEarlierConnection) {
  EXPECT_EQ(Outcome(ShowMtu() + Paused(SendFirst(98, 512))), "retransmits=1 late=1");
  EXPECT_EQ(Outcome(First(100) + Paused(First(100, 512))), "retransmits=1 late=1 answers=2");
  EXPECT_EQ(Outcome(Read(100, 1024) + First(100) + Paused(Read(100, 1024)) + Send(101)),
            "retransmits=1 late=1");
  EXPECT_EQ(Outcome(First(100) + Middle(101) + Paused(First(100)) + AtomicAck(105)),
            "retransmits=1 late=1 answers=4");

  const Script resumed = ShowMtu() + Read(100, 1024) + Read(102, 512, 512);
  const Script answers = First(100) + Middle(101) + First(102);
  EXPECT_EQ(Outcome(resumed + answers), "");
  EXPECT_EQ(Outcome(resumed + Paused(Read(100, 1024)) + answers),
            "resumed-unasked@8 retransmits=1 late=1");
}

TEST(ConnectRequest, StartsBothDirectionsAfresh) {
  const Script read = Read(100, 8) + Only(100);
  const Script atomic = Atomic(100) + AtomicAck(100);
  EXPECT_EQ(Outcome(Connect() + read + Connect() + atomic), "");
  EXPECT_EQ(Outcome(ShowMtu() + Ack(99) + Connect() + SendFirst(98, 512)), "");
  EXPECT_EQ(Outcome(First(100) + Connect() + First(100, 512)), "answers=2");
  EXPECT_EQ(Outcome(Ack(9000) + Ack(9000) + Connect() + Atomic(100) + Only(100)),
            "wrong-answer@5 answers=2");
}

TEST(ConnectRequest, KeepsTheGapsOfTheEarlierConnection) {
  EXPECT_EQ(Outcome(Send(100) + Send(102) + Ack(102) + Connect() + Send(101)),
            "acknowledged-gap@2");
  EXPECT_EQ(Outcome(First(100) + Middle(102) + Connect() + Middle(101)),
            "response-gap@2 answers=3");
}

TEST(ConnectRequest, CountsOnlyAsADatagramBetweenTheSameHosts) {
  const auto status_around = [](const Script& between) {
    return Play(Send(100) + Ack(100) + between + Write(100)).sequence.status;
  };
  EXPECT_EQ(status_around(Connect()), Status::kPass);
  EXPECT_EQ(status_around(ToOtherHost(Connect())), Status::kFail);
  // The headers of an XRC Send Only with Immediate are as long as a datagram's.
  EXPECT_EQ(status_around(As(0xA5, Connect())), Status::kFail);
}

TEST(Pairing, GoesByPsnsNearTheRequests) {
  EXPECT_EQ(Outcome(Send(1000) + Ack(744)), "");
  EXPECT_EQ(Outcome(Send(1000) + Ack(743)), "answers=1");
  EXPECT_EQ(Outcome(Send(1000) + Ack(1256)), "answer-to-nothing@2");
  EXPECT_EQ(Outcome(Send(1000) + Ack(1257)), "answers=1");
  EXPECT_EQ(Outcome(Read(1000, 1 << 25) + Ack(1000 + (1 << 16))), "");
  EXPECT_EQ(Outcome(Read(1000, 1 << 25) + Ack(1001 + (1 << 16))), "answers=1");
  EXPECT_EQ(Outcome(Read(kWrap - 1, 1024) + Ack(1)), "");
}

TEST(Pairing, FindsNothingWhereTwoConnectionsStartClose) {
  const Script wrong = Atomic(1000) + Only(1000);
  EXPECT_EQ(Outcome(OnOtherQp(Send(2000)) + wrong), "wrong-answer@3");
  EXPECT_EQ(Outcome(OnOtherQp(Send(1100)) + wrong), "messages=1 answers=1");
  EXPECT_EQ(Outcome(wrong + OnOtherQp(Send(1100))), "messages=1 answers=1");
  EXPECT_EQ(Outcome(wrong + OnOtherQp(Ack(1100))), "messages=1 answers=2");
}

TEST(Pairing, IsInDoubtUpTo256PsnsFromARival) {
  for (const uint32_t psn : {0U, 255U, 256U, 257U, kWrap - 257, kWrap - 256}) {
    for (const int apart : {-257, -256, 256, 257, 1 << 20}) {
      const uint32_t rival = (psn + apart) % kWrap;
      for (const Script& other : {Send(rival), Ack(rival)}) {
        EXPECT_EQ(Play(Atomic(psn) + Only(psn) + OnOtherQp(other)).sequence.status,
                  std::abs(apart) > 256 ? Status::kFail : Status::kPass)
            << psn << " and " << rival;
      }
    }
  }
}

TEST(Pairing, HasNoRivalInOtherHostsUcOrALaterAnswer) {
  const Script wrong = Atomic(1000) + Only(1000);
  EXPECT_EQ(Outcome(ToOtherHost(Send(1100)) + wrong), "wrong-answer@3");
  EXPECT_EQ(Outcome(Send(1100) + ToOtherHost(wrong)), "wrong-answer@3");
  EXPECT_EQ(Outcome(OnOtherQp(As(/*UC Send Only*/ 0x24, Send(1100))) + wrong), "wrong-answer@3");
  EXPECT_EQ(Outcome(OnOtherQp(Ack(5000) + Ack(1100)) + wrong), "wrong-answer@4 answers=2");
}

TEST(Pairing, IsTriedAgainOnceTheRequestsShow) {
  EXPECT_EQ(Outcome(Ack(99) + Atomic(100) + Only(100)), "wrong-answer@3 answers=1");
  EXPECT_EQ(Outcome(Ack(97) + Ack(98) + Ack(99) + Atomic(100) + Only(100)),
            "wrong-answer@5 answers=3");
}

TEST(Pairing, LooksPastSevenConnectionsThatStartNearerToTheAnswer) {
  Script requests = Read(1000, 1 << 20);
  for (uint32_t nearer = 1; nearer <= 8; ++nearer) {
    requests = requests + Send(1000 + 300 * nearer).With([&](Step& step) {
      step.sent.destination_qp += 2 * nearer;
    });
    EXPECT_EQ(Outcome(requests + Ack(5000)), nearer < 8 ? "" : "answers=1") << nearer;
  }
}

TEST(Pairing, LeavesOutAnAnswerFromBeforeTheWidestWindow) {
  const Script sends = Send(100) + Sends(100 + kFar, 102 + kFar);
  EXPECT_EQ(Outcome(sends + Ack(101)), "acknowledged-gap@2");
  EXPECT_EQ(Outcome(sends + Ack(100)), "gap@2 answers=1");
}

TEST(Pairing, IsJudgedForEachConnectionOfAQueuePair) {
  const Script reads = Read(100, 8) + Only(100, 4) + Read(5'000'000, 8) + Only(5'000'000, 4);
  EXPECT_EQ(Outcome(reads), "read-length@2,4 jump@3");
  EXPECT_EQ(Outcome(reads + OnOtherQp(Send(5'000'001))),
            "read-length@2 jump@3 messages=1 answers=1");
}

TEST(Pairing, HoldsWhenAnAnswerBearsThePsnOfAnotherConnection) {
  EXPECT_EQ(Outcome(Send(1000) + Ack(1000) + OnOtherQp(Send(5000)) + Ack(5000)),
            "answer-to-nothing@4");
}

TEST(Pairing, ThatIsInDoubtLendsNoMtu) {
  const Script inside = Read(1000, 1024) + First(1000) + Send(1002);
  EXPECT_EQ(Outcome(inside), "psn-taken@3");
  EXPECT_EQ(Outcome(inside + OnOtherQp(Send(1100))), "answers=1");
  EXPECT_EQ(Outcome(ShowMtu() + Read(100, 1024) + First(100) + Send(102) + OnOtherQp(Send(200))),
            "psn-taken@5 answers=1");
  const Script gaps = Read(1000, 1024) + First(1000) + Send(1006) + Send(1008) + Ack(1008);
  EXPECT_THAT(Outcome(gaps), testing::EndsWith("gap@3,4"));
  EXPECT_THAT(Outcome(gaps + OnOtherQp(Send(1100))), testing::EndsWith("gap@4 answers=2"));
}

TEST(Pairing, AddsItsFindingsToThoseOfTheFlow) {
  const Script gaps = Read(100, 1024) + First(100) + Each(kSendOnly, 106, 190, 8, 2) + Ack(188);
  const Result sequence = Play(gaps).sequence;
  ASSERT_EQ(sequence.witnesses.size(), 1);
  EXPECT_EQ(sequence.violations, 42);
  EXPECT_EQ(sequence.witnesses[0].frames.size(), 32);
}

}  // namespace
}  // namespace ibverify::model::script
