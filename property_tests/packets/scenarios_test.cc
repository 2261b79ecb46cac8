// Each rule of docs/captures.md at its edge, in a few packets.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "property_tests/packets/script.h"
#include "src/draw/draw.h"

namespace ibverify::model::script {
namespace {

using testing::HasSubstr;

TEST(Sizes, FitTheirOpcodes) {
  EXPECT_EQ(Outcome(Send(100, 0) + Send(101, 4096)), "");
  EXPECT_EQ(Outcome(Send(100, 4100)), "over-mtu@1");
  EXPECT_EQ(Outcome(SendFirst(100, 260)), "illegal-mtu@1");
  EXPECT_EQ(Outcome(SendFirst(100) + SendLast(101, 0)), "empty-last@2");
  EXPECT_EQ(Outcome(Packet(kReadRequest, 100, 4)), "wrong-payload@1");
  EXPECT_THAT(Play(As(0x0A, Send(100, 12))).Failures(),
              HasSubstr("has 56 bytes, but its headers, padding and ICRC need 60"));
  EXPECT_EQ(Outcome(Cut(Write(100))), "length-cut=1");
}

TEST(Sizes, AreThoseThatTheRethDeclares) {
  EXPECT_EQ(Outcome(Write(100, 9, 8)), "write-length@1");
  EXPECT_EQ(Outcome(WriteFirst(100, 256)), "write-overrun@1");
  EXPECT_EQ(Outcome(WriteFirst(100, 257) + WriteLast(101, 1)), "");
  EXPECT_EQ(Outcome(WriteFirst(100, 512) + WriteMiddle(101)), "write-overrun@2");
  EXPECT_EQ(Outcome(WriteFirst(100, 513) + WriteMiddle(101) + WriteLast(102, 1)), "");
  EXPECT_EQ(Outcome(Read(100, 1U << 31)), "");
  EXPECT_EQ(Outcome(Read(100, (1U << 31) + 1)), "oversize-message@1");
  EXPECT_THAT(Play(WriteFirst(100, 600) + WriteLast(101, 8)).Failures(),
              HasSubstr("ends a write at 264 bytes, but its RETH declared 600"));
  EXPECT_THAT(Play(WriteFirst(100, 500) + WriteMiddle(101)).Failures(),
              HasSubstr("leaves a write open at 512 bytes"));
}

TEST(Sizes, OfAWriteEndedEarlyLeaveItsOtherPsnsFree) {
  EXPECT_EQ(Outcome(WriteFirst(100, 2000) + WriteLast(101, 8) + Send(102)), "write-length@2");
  EXPECT_EQ(Outcome(WriteFirst(100, 2000) + WriteLast(101, 8) + WriteMiddle(101)),
            "write-length@2 changed-retransmit@3 retransmits=1");
}

TEST(Sizes, OfAWriteWaitForItsFirstPacket) {
  const Script tail = WriteMiddle(101) + WriteLast(102, 88);
  EXPECT_EQ(Outcome(tail), "messages=1");
  EXPECT_EQ(Outcome(tail + WriteFirst(100, 600)), "");
  EXPECT_EQ(Outcome(tail + WriteFirst(100, 601)), "write-length@3");
  EXPECT_EQ(Outcome(WriteLast(99, 8) + tail + WriteFirst(100, 600)), "messages=1");
  EXPECT_EQ(Outcome(WriteLast(96, 8) + WriteFirst(97, 264) + WriteLast(98, 8) + WriteLast(100, 8) +
                    WriteFirst(99, 264)),
            "messages=1");
  EXPECT_EQ(Outcome(WriteLast(102, 8) + WriteFirst(100, 512)), "messages=1");
  EXPECT_EQ(Outcome(WriteLast(110, 8) + SendLast(102) + WriteFirst(100, 1024)),
            "psn-taken@3 messages=1");
}

TEST(Sizes, LeftUncheckedStaySoWhenAnotherWriteIsResent) {
  const Script first = WriteFirst(100, 200 * kMtu);
  const Script sent =
      first + Each(kWriteMiddle, 101, 299, kMtu) + WriteLast(299, kMtu) + Sends(300, 360);
  EXPECT_EQ(Outcome(sent + first), "retransmits=1 late=1");
  EXPECT_EQ(Outcome(WriteLast(99, 8) + sent + first), "messages=1 retransmits=1 late=1");
}

TEST(Sizes, ThatAreWrongAreNotHeldAgainstOtherPackets) {
  EXPECT_EQ(Outcome(ShowMtu() + Read(100, (1U << 31) + 1) + Send(101)), "oversize-message@3");
  EXPECT_EQ(Outcome(WriteFirst(100, 600) + WriteLast(101, 260)), "over-mtu@2 messages=1");
  EXPECT_EQ(Outcome(Last(100, 4100) + Middle(101)),
            "over-mtu@1 resumed-unasked@2 messages=1 answers=2");
  EXPECT_EQ(Outcome(Read(100, 8) + Only(100, 4100)), "over-mtu@2");
}

TEST(Mtu, IsOutvotedByTwoPacketsInARow) {
  EXPECT_EQ(
      Outcome(SendFirst(100) + SendMiddle(101, 512) + SendMiddle(102, 512) + SendLast(103, 512)),
      "changed-mtu@2");
  EXPECT_EQ(Outcome(SendFirst(100) + SendMiddle(101, 512) + SendMiddle(102) + SendMiddle(103, 512)),
            "changed-mtu@2,4");
  EXPECT_EQ(Outcome(SendFirst(100) + SendLast(101, 256) + Send(102, 260)), "over-mtu@3");
}

TEST(Flush, AndAtomicWriteAreAnsweredLikeEmptyReads) {
  EXPECT_EQ(Outcome(As(0x1C, Write(100, 0, 4)) + Only(100, 0)), "");
  EXPECT_EQ(Outcome(As(0x1D, Write(100)) + Only(100, 0)), "");
  EXPECT_EQ(Outcome(As(0x1D, Write(100, 4, 4))), "wrong-payload@1");
  Script huge = As(0x1C, Write(100, 0, 4));
  huge[0].bytes[12 + 4 + 12] = 0xFF;
  EXPECT_EQ(Outcome(huge), "") << "a flush is no message, so it may cover over 2 GiB";
}

TEST(Opcodes, ThatAreReservedFailAndThoseOfVendorsGoUnchecked) {
  EXPECT_EQ(Outcome(As(0x1F, Send(100))), "undefined-opcode@1 opcode=1");
  EXPECT_EQ(Outcome(Send(100) + As(0xC0, Send(7))), "opcode=1");
  EXPECT_EQ(Outcome(Send(100) + As(0x81, Send(0, 16))), "");
  EXPECT_THAT(Play(As(0x1F, Send(100))).Failures(), HasSubstr("opcode 0x1f (PSN 100) is no"));
}

TEST(Order, HoldsWhicheverNeighbourComesFirst) {
  EXPECT_EQ(Outcome(SendFirst(100) + Send(101)), "opcode-order@2");
  EXPECT_EQ(Outcome(Send(101) + SendFirst(100)), "opcode-order@2");
  EXPECT_EQ(Outcome(Send(100) + SendLast(101)), "opcode-order@2");
  EXPECT_EQ(Outcome(SendFirst(100) + WriteMiddle(101)), "opcode-order@2");
  EXPECT_EQ(Outcome(ShowMtu() + Read(100, 512) + SendLast(102)), "opcode-order@4");
  EXPECT_EQ(Outcome(ShowMtu() + SendLast(102) + Read(100, 512)), "opcode-order@4");
  EXPECT_EQ(Outcome(Read(100, 512) + SendLast(102)), "");
}

TEST(Psns, OfAReadOrAWriteAreNoOtherRequests) {
  EXPECT_EQ(Outcome(ShowMtu() + Read(100, 1024) + WriteMiddle(102)), "psn-taken@4");
  const Script write = WriteFirst(100, 1024);
  EXPECT_EQ(Outcome(write + SendMiddle(102)), "psn-taken@2");
  EXPECT_EQ(Outcome(write + Write(103)), "psn-taken@2");
  EXPECT_EQ(Outcome(write + Write(104)), "gap@2");
  EXPECT_THAT(Play(write + Send(103)).Failures(),
              HasSubstr("(PSN 103) takes a PSN that belongs to the Write First at PSN 100"));
}

TEST(Psns, ThatWereTakenAreBlamedOnce) {
  EXPECT_EQ(Outcome(ShowMtu() + Read(100, 1024) + Sends(101, 104)), "psn-taken@4");
  EXPECT_EQ(Outcome(ShowMtu() + Sends(101, 104) + Read(100, 1024)), "psn-taken@6");
}

TEST(Order, OfAnswersNamesTheOtherPacket) {
  EXPECT_THAT(Play(First(100) + AtomicAck(101)).Failures(),
              HasSubstr("does not fit beside Read Response First at PSN 100"));
  EXPECT_THAT(Play(AtomicAck(101) + First(100)).Failures(),
              HasSubstr("does not fit beside Atomic Acknowledge at PSN 101"));
}

TEST(Order, OfAnswersAllowsAResumedRead) {
  EXPECT_EQ(Outcome(First(100) + First(101)), "answers=2");
  EXPECT_EQ(Outcome(Last(100, 8) + Middle(101)), "opcode-order@2 messages=1 answers=2");
  EXPECT_EQ(Outcome(Last(100, kMtu) + Middle(101)), "resumed-unasked@2 messages=1 answers=2");
  EXPECT_EQ(Outcome(AtomicAck(100) + Cut(Last(101))), "opcode-order@2 messages=1 cut=1 answers=2");
}

TEST(Retransmits, MustBeTheSamePacket) {
  EXPECT_EQ(Outcome(Send(100) + Send(100)), "retransmits=1");
  EXPECT_EQ(Outcome(Send(100) + Send(100, 12)), "changed-retransmit@2 retransmits=1");
  EXPECT_EQ(Outcome(Read(100, 8) + Read(100, 8, 64)), "changed-retransmit@2 retransmits=1");
  EXPECT_EQ(Outcome(Read(100, 8) + Cut(Read(100, 8))), "length-cut=1 retransmits=1 cut=1");
  EXPECT_EQ(Outcome(Cut(Read(100, 8)) + Read(100, 8)), "length-cut=1 retransmits=1 cut=1");
  EXPECT_EQ(Outcome(Send(100, 4100) + Send(100)), "over-mtu@1 retransmits=1");
  EXPECT_EQ(Outcome(Send(100) + Send(100, 4100)), "over-mtu@2 retransmits=1");
}

TEST(Retransmits, AreStillCountedBeyondTheHistory) {
  const Script sends = Sends(100, 110) + Sends(111, 500);
  EXPECT_EQ(Outcome(sends + Send(110)), "late=1");
  EXPECT_EQ(Outcome(sends + Send(110) + Send(99)), "late=2");
  EXPECT_EQ(Outcome(sends + Send(110) + Send(100) + Send(111)), "retransmits=2 late=3");
  EXPECT_EQ(Outcome(Read(100, 8) + Sends(101, 500) + Read(100, 8)), "retransmits=1");
  EXPECT_EQ(Outcome(Read(100, 8) + Sends(101, 500) + Read(101, 8)), "retransmits=1 late=1");

  const Script answers = Middles(100, 110) + Middles(111, 500);
  EXPECT_EQ(Outcome(answers), "response-gap@11 answers=399");
  EXPECT_EQ(Outcome(answers + Middle(110) + Middle(99)), "late=2 answers=401");
  EXPECT_EQ(Outcome(answers + Middle(110) + Middle(100) + Middle(111)),
            "retransmits=2 late=3 answers=402");
}

TEST(Retransmits, BeyondTheHistoryAreStillHeldAgainstTheirMessage) {
  const Script read = Read(100, 8) + Sends(101, 500);
  EXPECT_EQ(Outcome(read + Send(100)), "psn-taken@401 retransmits=1 late=1");
  EXPECT_EQ(Outcome(read + Read(100, 12) + Only(100, 12)), "retransmits=1");
}

// Up to twenty, close together, from just below where PSNs wrap.
std::vector<uint32_t> AnyPositions() {
  std::vector<uint32_t> positions(Draw(1, 20));
  const uint32_t spread = Draw(1, 12);
  for (uint32_t& position : positions) position = kWrap - 5 + Draw(0, spread);
  return positions;
}

RC_GTEST_PROP(MissingPsns, AreThoseAboveTheFirstThatNoPacketBrings, ()) {
  const std::vector<uint32_t> positions = AnyPositions();
  const std::set<uint32_t> seen(positions.begin(), positions.end());
  std::vector<uint32_t> missing;
  std::set<uint64_t> revealing_frames;
  for (uint32_t position = positions[0]; position < *seen.rbegin(); ++position) {
    if (seen.contains(position)) continue;
    missing.push_back(position % kWrap);
    const auto above = std::ranges::find_if(positions, [&](uint32_t at) { return at > position; });
    revealing_frames.insert(above - positions.begin() + 1);
  }

  for (const Operation operation : {kSendOnly, kReadResponseMiddle}) {
    Script script;
    for (const uint32_t position : positions)
      script = script + Packet(operation, position % kWrap, kMtu);
    const Result sequence = Play(script).sequence;
    RC_ASSERT(MetricOf(sequence, "retransmits") == positions.size() - seen.size());
    RC_ASSERT(sequence.status == (missing.empty() ? Status::kPass : Status::kWarn));
    if (missing.empty()) continue;
    const Witness& gap = sequence.witnesses.at(0);
    RC_ASSERT(gap.text.substr(0, gap.text.find(';')).ends_with(" " + std::to_string(missing[0])));
    if (operation == kSendOnly)
      RC_ASSERT(gap.frames == std::vector(revealing_frames.begin(), revealing_frames.end()));
  }
}

TEST(Gaps, AreFilledInAnyOrder) {
  const Script gap = Send(100) + Send(104);
  EXPECT_THAT(Play(gap + Send(102)).Complaints(), HasSubstr("never shows PSN 101"));
  EXPECT_THAT(Play(gap + Send(102) + Send(101)).Complaints(), HasSubstr("never shows PSN 103"));
  EXPECT_THAT(Play(gap + Send(101)).Complaints(), HasSubstr("never shows PSN 102"));
  EXPECT_EQ(Outcome(gap + Send(103) + Send(101) + Send(102)), "");
  EXPECT_EQ(Outcome(gap + Read(101, 768)), "");
  EXPECT_EQ(Outcome(gap + Read(101, 512)), "gap@2");
  EXPECT_EQ(Outcome(gap + Cut(Read(101, 8))), "length-cut=1 cut=1");
  EXPECT_EQ(Outcome(gap + Cut(Read(99, 8))), "gap@2 length-cut=1 cut=1");
}

TEST(Gaps, AfterAReadDependOnTheMtu) {
  EXPECT_EQ(Outcome(Read(100, 1024) + Send(104)), "");
  EXPECT_EQ(Outcome(Read(100, 1024) + Send(102)), "");
  EXPECT_THAT(Play(Read(100, 1024) + Send(103)).Complaints(), HasSubstr("never shows PSN 102"));
  EXPECT_EQ(Outcome(ShowMtu() + Read(100, 1024) + Send(103)), "psn-taken@4");
  EXPECT_EQ(Outcome(ShowMtu() + Read(100, 1024) + Send(105)), "gap@4");
  const Script larger = SendFirst(98, 512) + SendLast(99) + Read(100, 1024);
  EXPECT_EQ(Outcome(larger + Send(102)), "");
  EXPECT_EQ(Outcome(larger + Send(104)), "gap@4");
  EXPECT_EQ(Outcome(ShowMtu() + Read(100, 1024) + Send(104) + Ack(104)), "");
}

TEST(Gaps, AreJudgedByWhatWasAcknowledged) {
  const Script gap = Send(100) + Sends(102, 104);
  EXPECT_EQ(Outcome(gap), "gap@2");
  EXPECT_EQ(Outcome(gap + Ack(100)), "gaps=1");
  EXPECT_EQ(Outcome(gap + Ack(101)), "acknowledged-gap@2");
  EXPECT_EQ(Outcome(gap + Ack(102) + Ack(100)), "acknowledged-gap@2");
  EXPECT_EQ(Outcome(gap + Nak(101)), "naks=1 gaps=1");
  EXPECT_EQ(Outcome(gap + Ack(101, /*RNR NAK*/ 0x20)), "naks=1 gaps=1");
  EXPECT_EQ(Outcome(gap + Nak(102)), "acknowledged-gap@2 naks=1");
  EXPECT_EQ(Outcome(gap + Cut(Ack(101))), "cut=1 gaps=1");
  EXPECT_EQ(Outcome(gap + Cut(Only(101))), "acknowledged-gap@2 messages=1 cut=1");
  EXPECT_EQ(Outcome(Send(100) + Ack(100) + Ack(102) + Send(102)), "acknowledged-gap@4");
}

TEST(Gaps, ThatARetransmissionStepsOverAgainAreNotAwaitingRecovery) {
  const Script gap = Send(100) + Sends(102, 104) + Ack(100);
  EXPECT_EQ(Outcome(gap + Send(102)), "gap@2 retransmits=1");
  EXPECT_EQ(Outcome(gap + Send(100)), "retransmits=1 gaps=1");
  EXPECT_EQ(Outcome(gap + Send(103)), "retransmits=1 gaps=1");
}

TEST(Gaps, AreAllCountedThoughFewAreKept) {
  const Result sequence = Play(Each(kSendOnly, 0, 6000, 8, /*step=*/2)).sequence;
  EXPECT_EQ(sequence.violations, 2999);
  EXPECT_EQ(sequence.witnesses.at(0).frames.size(), 32);
  EXPECT_THAT(sequence.witnesses.at(0).text, testing::EndsWith("PSN 1; 2,998 more like it"));
}

TEST(Gaps, PastAThousandAreGivenUpOnOnceNoPacketCouldFillThem) {
  const auto gaps_and_then = [](uint32_t count, uint32_t psn) {
    return Outcome(Send(0) + Ack(0) + Each(kSendOnly, 2, 2 * count + 1, 8, /*step=*/2) + Send(psn));
  };
  EXPECT_EQ(gaps_and_then(1023, 3 + kFar), "gaps=1024");
  EXPECT_EQ(gaps_and_then(1024, 2 + kFar), "gaps=1025");
  EXPECT_EQ(gaps_and_then(1024, 3 + kFar), "gap@3 gaps=1024");
}

TEST(Gaps, AreGivenUpOnOnceTheCaptureHasTooManyOpen) {
  constexpr uint32_t kMostOpen = kFar / 2;
  const Script mended = OnOtherQp(Send(9'000'000) + Send(9'000'004) + Send(9'000'002) +
                                  Send(9'000'001) + Send(9'000'003));
  const Result sequence =
      Play(mended + Send(0) + Ack(0) + Each(kSendOnly, 2, 2 * kMostOpen + 3, 0, /*step=*/2))
          .sequence;
  EXPECT_EQ(sequence.violations, 1);
  EXPECT_EQ(MetricOf(sequence, "unchecked_gaps"), kMostOpen);
}

TEST(Gaps, AmongAnswersShowOnlyInsideAMessage) {
  EXPECT_EQ(Outcome(AtomicAck(100) + AtomicAck(102)), "answers=2");
  EXPECT_THAT(Play(First(100) + AtomicAck(103)).Complaints(), HasSubstr("with PSN 101"));
  EXPECT_THAT(Play(AtomicAck(100) + Last(103)).Complaints(), HasSubstr("with PSN 102"));
  const Script apart = AtomicAck(100) + AtomicAck(105);
  EXPECT_THAT(Play(apart + First(102)).Complaints(), HasSubstr("with PSN 103"));
  EXPECT_EQ(Outcome(apart + AtomicAck(102)), "answers=3");
  EXPECT_EQ(Outcome(First(100) + Middle(102) + Middle(101)), "answers=3");
}

TEST(Reads, MayBeAskedForAgainInPart) {
  const Script read = ShowMtu() + Read(100, 1024);
  EXPECT_EQ(Outcome(read + Read(102, 512, 512)), "");
  EXPECT_EQ(Outcome(read + Read(102, 256, 512) + Read(102, 512, 512)), "retransmits=1");
  EXPECT_EQ(Outcome(read + Read(102, 512, 256)), "psn-taken@4");
  EXPECT_EQ(Outcome(read + Read(102, 513, 512)), "psn-taken@4");
  EXPECT_EQ(Outcome(read + Read(104, 0, 1024) + Send(105)), "");
  EXPECT_EQ(Outcome(ShowMtu() + Read(100, 0) + Read(100, 0)), "retransmits=1");
  EXPECT_EQ(Outcome(WriteFirst(100, 0x1400) + Read(116, 256)), "psn-taken@2");
  EXPECT_EQ(Outcome(read + Read(101, 512, 512)), "psn-taken@4");
  EXPECT_EQ(Outcome(read + Read(103, 256, 768)), "");
  EXPECT_EQ(Outcome(ShowMtu() + Read(102, 512, 512) + Read(100, 1024)), "");
}

// With a larger MTU the second would be a read of its own, and the send would follow on.
TEST(Reads, ThatMayBeResumedOrNewAreBoth) {
  EXPECT_EQ(Outcome(Read(100, 1024) + Read(101, 512, 512) + Send(102)), "");
  EXPECT_EQ(Outcome(Read(100, 1024) + Read(101, 512, 512) + Write(101)),
            "changed-retransmit@3 retransmits=1");
  EXPECT_EQ(Outcome(Read(100, 1024) + Read(103, 256, 768)), "");
  EXPECT_EQ(Outcome(Read(100, 1024) + Read(103, 256, 4096)), "gap@2");
}

TEST(Answers, HaveTheLengthThatWasAskedFor) {
  const Script start = Read(100, 513) + First(100);
  EXPECT_EQ(Outcome(start + Middle(101) + Last(102, 1)), "");
  EXPECT_EQ(Outcome(start + Middle(101) + Last(102, 2)), "read-length@4");
  EXPECT_EQ(Outcome(start + Last(101, kMtu)), "read-length@3");
  EXPECT_EQ(Outcome(Read(100, 512) + First(100) + Middle(101)), "read-overrun@3");
  EXPECT_EQ(Outcome(start + Read(101, 256, 256) + Only(101, kMtu) + Last(102, 1)), "");
  EXPECT_EQ(Outcome(start + Read(102, 0, 512) + Last(101, kMtu)), "read-length@4");
  EXPECT_THAT(Play(start + Middle(101) + Last(102, 2)).Failures(),
              HasSubstr("ends a read at 514 bytes, but the request was for 513"));
}

TEST(Answers, AreHeldAgainstTheirOwnReadInWhateverOrderTheReadsCame) {
  constexpr uint32_t kReads = 12;
  for (const uint32_t stride : {1, 5, 11}) {
    Script reads;
    for (uint32_t turn = 0; turn < kReads; ++turn) {
      const uint32_t read = turn * stride % kReads;
      reads = reads + Read(2 * read, kMtu + 1 + read, 4096 * read);
    }
    for (uint32_t read = 0; read < kReads; ++read) {
      const Script start = reads + First(2 * read);
      EXPECT_EQ(Outcome(start + Last(2 * read + 1, 1 + read)), "") << read;
      EXPECT_EQ(Outcome(start + Last(2 * read + 1, 2 + read)), "read-length@14") << read;
    }
  }
}

TEST(Answers, AreCheckedForAsManyReadsAsMayBeOutstanding) {
  Script reads;
  for (uint32_t psn = 0; psn < 513; ++psn) reads.push_back(Read(psn, 8).front());
  EXPECT_EQ(Outcome(reads + Only(513 - 255, 4)), "read-length@514");
  EXPECT_EQ(Outcome(reads + Only(0, 4)), "messages=1");
}

TEST(Answers, OpenAndResumeOnlyWhereTheyWereAskedTo) {
  EXPECT_EQ(Outcome(Send(99) + Read(100, 600) + Middle(100)), "headless-answer@3");
  EXPECT_EQ(Outcome(Read(100, 600) + Middle(100)), "");
  EXPECT_THAT(Outcome(ShowMtu() + Read(100, 256) + Read(101, 0, 256) + Middle(101)),
              HasSubstr("headless-answer@5"));
  EXPECT_EQ(Outcome(Send(98) + Read(100, 600) + Middle(100)), "acknowledged-gap@2");
  EXPECT_EQ(Outcome(Read(100, 600) + First(100) + First(101)), "resumed-unasked@3");
}

TEST(Answers, AreOfTheKindOfTheirRequest) {
  EXPECT_EQ(Outcome(Atomic(100) + AtomicAck(100)), "");
  EXPECT_EQ(Outcome(Atomic(100) + Only(100)), "wrong-answer@2");
  EXPECT_EQ(Outcome(Read(100, 8) + AtomicAck(100)), "wrong-answer@2");
  EXPECT_EQ(Outcome(Read(100, 256) + Only(100, 256) + Only(101)), "answer-to-nothing@3 messages=1");
}

TEST(Answers, MayBeCapturedAheadOfTheirRequests) {
  const Script start = Send(100) + Ack(100);
  EXPECT_EQ(Outcome(start + Ack(101)), "answer-to-nothing@3");
  EXPECT_EQ(Outcome(start + Ack(101) + Ack(100) + Send(101)), "");
  EXPECT_EQ(Outcome(start + Ack(102) + Send(101)), "answer-to-nothing@3");
  EXPECT_EQ(Outcome(start + Send(101) + Ack(103) + Ack(101) + Sends(102, 104)),
            "answer-to-nothing@4");
  EXPECT_EQ(Outcome(Read(100, 1024) + Ack(103)), "");
  EXPECT_EQ(Outcome(Read(100, 1024) + Ack(104)), "answer-to-nothing@2");
  EXPECT_EQ(Outcome(start + Send(101) + Ack(103) + Ack(101) + Ack(104)), "answer-to-nothing@4,6");
}

TEST(Summaries, SayWhatWasCheckedAndWhatWasNot) {
  const Verdict sound = Play(Send(100) + Send(100) + Nak(101));
  EXPECT_EQ(sound.length.summary, "3 packets with sound lengths");
  EXPECT_EQ(sound.icrc.summary, "3 packets with the right ICRC");
  EXPECT_EQ(sound.sequence.summary, "3 RC or UC packets in sequence; 1 retransmit, 1 NAK");
  EXPECT_EQ(sound.sequence.advice, "");

  const Verdict odd = Play(Send(100, 4100) + Cut(Send(102)));
  EXPECT_EQ(odd.length.summary, "1 of 2 packets with a wrong length");
  EXPECT_EQ(odd.icrc.summary,
            "1 packet with the right ICRC; not checked: 1 packet cut by the snap length or a "
            "mirror port");
  EXPECT_EQ(odd.sequence.summary, "1 of 2 RC or UC packets out of sequence; 0 retransmits, 0 NAKs");
  EXPECT_THAT(odd.sequence.advice, HasSubstr("tcpdump -B"));
  EXPECT_EQ(Play(As(0x81, Send(0, 16))).sequence.reason, "the capture has no RC or UC packets");
}

TEST(Summaries, ListTheBusiestFlowsAndAddUpTheRest) {
  Script script;
  for (uint32_t qp = 0; qp < 1003; ++qp) {
    script.push_back(Send(100).With([&](Step& step) { step.sent.destination_qp += qp; }).front());
  }
  const std::vector<Table::Row> rows =
      Play(script + OnOtherQp(SendFirst(101) + SendLast(102))).sequence.tables.at(0).rows;
  ASSERT_EQ(rows.size(), 1001);
  EXPECT_EQ(rows.front().label, "192.0.2.1 to 192.0.2.2 QP 0x20");
  EXPECT_THAT(rows.front().values, testing::ElementsAre(3, 2, 272, 0, 0, 0));
  EXPECT_EQ(rows.back().label, "3 other flows");
  EXPECT_THAT(rows.back().values, testing::ElementsAre(3, 3, 24, 0, 0, 0));
  EXPECT_THAT(Play(Ack(100) + As(0x1F, Ack(100))).sequence.tables.at(0).rows.at(0).values,
              testing::ElementsAre(2, 0, 0, 0, 0, 0));
}

TEST(Summaries, KeepEachOfManyFlowsApartAndListTenThousandFindings) {
  Script script;
  for (const Script& packet : {SendFirst(100), Send(101), Ack(101, /*remote access error*/ 0x62)}) {
    for (uint32_t qp = 0; qp < 10'001; ++qp) {
      script.push_back(packet.front());
      script.back().sent.destination_qp += 2 * qp;
    }
  }
  const Verdict verdict = Play(script);
  EXPECT_EQ(MetricOf(verdict.sequence, "flows"), 20'002);
  for (const Result* result : {&verdict.sequence, &verdict.health}) {
    EXPECT_EQ(result->violations, 10'001);
    EXPECT_EQ(result->witnesses.size(), 10'000);
  }
}

}  // namespace
}  // namespace ibverify::model::script
