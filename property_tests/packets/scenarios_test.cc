// Each rule of docs/captures.md at its edge, in a few packets.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "property_tests/packets/frames.h"
#include "property_tests/packets/verdict.h"
#include "src/formats/capture/pcap_writer.h"

namespace ibverify::model {
namespace {

using std::chrono::microseconds;
using testing::HasSubstr;
using transport::Operation;
using enum Operation;

constexpr uint32_t kMtu = 256;
constexpr uint32_t kFar = 1 << 18;
constexpr uint32_t kWrap = 1 << 24;

struct Step {
  Sent sent;
  microseconds wait{1};
  std::optional<uint8_t> opcode;  // In place of the one that it was built with.
  bool cut = false;               // Right after its BTH.
};

// Packets in the order of the capture.
struct Script : std::vector<Step> {
  Script operator+(const Script& more) const {
    Script both = *this;
    both.insert(both.end(), more.begin(), more.end());
    return both;
  }
  template <class Edit>
  Script With(Edit edit) const {
    Script edited = *this;
    for (Step& step : edited) edit(step);
    return edited;
  }
};

Script Packet(Operation operation, uint32_t psn, uint32_t size, transport::Extensions more = {}) {
  const bool answers = operation >= kReadResponseFirst && operation <= kAtomicAcknowledge;
  return {{{.sent = {.is_answer = answers,
                     .destination_qp = 0x10U + answers,
                     .fields = {.operation = operation, .psn = psn, .payload_size = size},
                     .extensions = more}}}};
}
Script Each(Operation operation, uint32_t first, uint32_t end, uint32_t size, uint32_t step = 1) {
  Script script;
  for (uint32_t psn = first; psn < end; psn += step) {
    script.push_back(Packet(operation, psn, size).front());
  }
  return script;
}

Script Send(uint32_t psn, uint32_t size = 8) { return Packet(kSendOnly, psn, size); }
Script Sends(uint32_t first, uint32_t end) { return Each(kSendOnly, first, end, 8); }
Script SendFirst(uint32_t psn, uint32_t size = kMtu) { return Packet(kSendFirst, psn, size); }
Script SendMiddle(uint32_t psn, uint32_t size = kMtu) { return Packet(kSendMiddle, psn, size); }
Script SendLast(uint32_t psn, uint32_t size = 8) { return Packet(kSendLast, psn, size); }
Script Write(uint32_t psn, uint32_t length = 8, uint32_t size = 8) {
  return Packet(kWriteOnly, psn, size, {.dma_length = length});
}
Script WriteFirst(uint32_t psn, uint32_t length) {
  return Packet(kWriteFirst, psn, kMtu, {.dma_length = length});
}
Script WriteMiddle(uint32_t psn) { return Packet(kWriteMiddle, psn, kMtu); }
Script WriteLast(uint32_t psn, uint32_t size) { return Packet(kWriteLast, psn, size); }
Script Read(uint32_t psn, uint32_t length, uint64_t offset = 0) {
  return Packet(kReadRequest, psn, 0, {.remote_address = 0x1000 + offset, .dma_length = length});
}
Script Atomic(uint32_t psn) { return Packet(kFetchAdd, psn, 0); }

Script First(uint32_t psn, uint32_t size = kMtu) { return Packet(kReadResponseFirst, psn, size); }
Script Middle(uint32_t psn) { return Packet(kReadResponseMiddle, psn, kMtu); }
Script Middles(uint32_t first, uint32_t end) { return Each(kReadResponseMiddle, first, end, kMtu); }
Script Last(uint32_t psn, uint32_t size = 8) { return Packet(kReadResponseLast, psn, size); }
Script Only(uint32_t psn, uint32_t size = 8) { return Packet(kReadResponseOnly, psn, size); }
Script AtomicAck(uint32_t psn) { return Packet(kAtomicAcknowledge, psn, 0); }
Script Ack(uint32_t psn, uint8_t syndrome = 0x1F) {
  return Packet(kAcknowledge, psn, 0, {.syndrome = syndrome});
}
Script Nak(uint32_t psn) { return Ack(psn, 0x60); }

// A send under PSNs 98 and 99, which shows the MTU.
Script ShowMtu() { return SendFirst(98) + SendLast(99); }

Script After(microseconds wait, const Script& packet) {
  return packet.With([&](Step& step) { step.wait = wait; });
}
Script Paused(const Script& packet) { return After(microseconds(1'000'001), packet); }
Script NotQuitePaused(const Script& packet) { return After(microseconds(1'000'000), packet); }
Script Cut(const Script& script) {
  return script.With([](Step& step) { step.cut = true; });
}
Script As(uint8_t opcode, const Script& script) {
  return script.With([&](Step& step) { step.opcode = opcode; });
}
Script OnOtherQp(const Script& script) {
  return script.With([](Step& step) { step.sent.destination_qp += 0x10; });
}

Verdict Play(const Script& script) {
  std::string file = capture::PcapHeader(LinkTypeOf(Wire::kRoceIpv4));
  microseconds time{};
  for (const Step& step : script) {
    WireFrame frame = FrameOf(step.sent, Wire::kRoceIpv4);
    frame.bytes[frame.bth] = step.opcode.value_or(frame.bytes[frame.bth]);
    Reseal(frame, Wire::kRoceIpv4);
    capture::AppendPcapRecord(file, time += step.wait, frame.bytes,
                              step.cut ? frame.bth + 12 : SIZE_MAX);
  }
  return VerdictOn(file);
}

// Each finding as KIND@FRAME, then the counts of what was repeated, refused or left unchecked.
std::string Outcome(const Script& script) {
  const Verdict verdict = Play(script);
  std::vector<std::string> words;
  for (const Result* result : {&verdict.length, &verdict.sequence}) {
    for (const Witness& found : result->witnesses) {
      words.push_back(fmt::format("{}@{}", found.key.substr(0, found.key.find(' ')),
                                  fmt::join(found.frames, ",")));
    }
  }
  for (const Result* result : {&verdict.length, &verdict.sequence}) {
    for (const Metric& metric : result->metrics) {
      const size_t name = metric.name.find('_') + 1;
      const bool shown = name != 0 || metric.name == "retransmits" || metric.name == "naks";
      if (!shown || metric.value == 0) continue;
      const bool of_length = result == &verdict.length && metric.name.ends_with("cut");
      words.push_back(fmt::format("{}{}={}", of_length ? "length-" : "", metric.name.substr(name),
                                  metric.value));
    }
  }
  return fmt::format("{}", fmt::join(words, " "));
}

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

TEST(Gaps, AreFilledInAnyOrder) {
  const Script gap = Send(100) + Send(104);
  EXPECT_THAT(Play(gap + Send(102)).Complaints(), HasSubstr("never shows PSN 101"));
  EXPECT_THAT(Play(gap + Send(102) + Send(101)).Complaints(), HasSubstr("never shows PSN 103"));
  EXPECT_THAT(Play(gap + Send(101)).Complaints(), HasSubstr("never shows PSN 102"));
  EXPECT_EQ(Outcome(gap + Send(103) + Send(101) + Send(102)), "");
  EXPECT_EQ(Outcome(gap + Read(101, 768)), "");
  EXPECT_EQ(Outcome(gap + Read(101, 512)), "gap@2");
  EXPECT_EQ(Outcome(gap + Cut(Read(101, 8))), "length-cut=1 cut=1");
}

TEST(Gaps, AfterAReadDependOnTheMtu) {
  EXPECT_EQ(Outcome(Read(100, 1024) + Send(104)), "");
  EXPECT_EQ(Outcome(Read(100, 1024) + Send(102)), "");
  EXPECT_THAT(Play(Read(100, 1024) + Send(103)).Complaints(), HasSubstr("never shows PSN 102"));
  EXPECT_EQ(Outcome(ShowMtu() + Read(100, 1024) + Send(103)), "psn-taken@4");
  EXPECT_EQ(Outcome(ShowMtu() + Read(100, 1024) + Send(105)), "gap@4");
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
}

// With a larger MTU the second would be a read of its own, and the send would follow on.
TEST(Reads, ThatMayBeResumedOrNewAreBoth) {
  EXPECT_EQ(Outcome(Read(100, 1024) + Read(101, 512, 512) + Send(102)), "");
  EXPECT_EQ(Outcome(Read(100, 1024) + Read(101, 512, 512) + Write(101)),
            "changed-retransmit@3 retransmits=1");
}

TEST(Answers, HaveTheLengthThatWasAskedFor) {
  const Script start = Read(100, 513) + First(100);
  EXPECT_EQ(Outcome(start + Middle(101) + Last(102, 1)), "");
  EXPECT_EQ(Outcome(start + Middle(101) + Last(102, 2)), "read-length@4");
  EXPECT_EQ(Outcome(start + Last(101, kMtu)), "read-length@3");
  EXPECT_EQ(Outcome(Read(100, 512) + First(100) + Middle(101)), "read-overrun@3");
  EXPECT_EQ(Outcome(start + Read(101, 256, 256) + Only(101, kMtu) + Last(102, 1)), "");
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
}

TEST(Pairing, AddsItsFindingsToThoseOfTheFlow) {
  const Script gaps = Read(100, 1024) + First(100) + Each(kSendOnly, 106, 190, 8, 2) + Ack(188);
  const Result sequence = Play(gaps).sequence;
  ASSERT_EQ(sequence.witnesses.size(), 1);
  EXPECT_EQ(sequence.violations, 42);
  EXPECT_EQ(sequence.witnesses[0].frames.size(), 32);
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

}  // namespace
}  // namespace ibverify::model
