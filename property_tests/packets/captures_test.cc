// The packet checks on particular captures: as tools save them, and as real networks make them.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "property_tests/packets/frames.h"
#include "property_tests/packets/verdict.h"
#include "src/fabric/input_error.h"
#include "src/formats/capture/pcap_writer.h"
#include "src/process/process.h"
#include "verify/packets/area.h"

namespace ibverify::model {
namespace {

using testing::HasSubstr;
using transport::Operation;

// Frames 1 to 3 are the write and frame 4 is its acknowledgement.
std::vector<Sent> Write(uint32_t first_psn = 100) {
  return Converse({.first_psn = first_psn, .messages = {{Kind::kWrite, 600}}});
}
std::vector<Sent> Sends(uint32_t count, uint32_t first_psn = 100) {
  return Converse({.first_psn = first_psn, .messages = std::vector<Message>(count, {.length = 8})});
}
template <class T>
std::vector<T> operator+(std::vector<T> left, const std::vector<T>& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

std::string Piped(const std::string& bytes, const std::vector<std::string>& command) {
  return OutputOf(RunProcess({.words = command, .input = bytes}), command.front());
}

// A RoCEv2 frame with another opcode, and `body` between its BTH and its ICRC.
WireFrame Foreign(uint8_t code, uint32_t qp, const std::vector<uint8_t>& body) {
  WireFrame frame = FrameOf(
      {.destination_qp = qp, .fields = {.payload_size = static_cast<uint32_t>(body.size())}},
      Wire::kRoceIpv4);
  frame.bytes[frame.bth] = code;
  std::ranges::copy(body, &frame.bytes[frame.bth + 12]);
  Reseal(frame, Wire::kRoceIpv4);
  return frame;
}

TEST(SavedCapture, KeepsItsFaultAsPcapngNanosecondsOrCompressed) {
  std::vector<WireFrame> frames = FramesOf(Write(), Wire::kRoceIpv6);
  frames[1].bytes[100] ^= 1;
  const std::string plain = CaptureOf(frames, 1);
  const std::string expected = VerdictOn(plain).Complaints();
  ASSERT_THAT(expected, HasSubstr("frame 2, fe80::1 to fe80::2 QP 0x10: Write Middle (PSN 101)"));
  EXPECT_EQ(VerdictOn(Piped(plain, {"editcap", "-F", "pcapng", "-", "-"})).Complaints(), expected);
  EXPECT_EQ(VerdictOn(Piped(plain, {"editcap", "-F", "nsecpcap", "-", "-"})).Complaints(),
            expected);
  EXPECT_EQ(VerdictOn(Piped(plain, {"xz"})).Complaints(), expected);
}

TEST(SavedCapture, OfInfiniBandSurvivesPcapng) {
  const Verdict verdict = VerdictOn(
      Piped(CaptureOf(Write(), Wire::kInfiniBand), {"editcap", "-F", "pcapng", "-", "-"}));
  EXPECT_EQ(verdict.Complaints(), "");
  EXPECT_EQ(MetricOf(verdict.icrc, "checked"), 4);
}

TEST(SavedCapture, CutInsideAFrameIsRefused) {
  std::string capture = CaptureOf(Write());
  capture.pop_back();
  EXPECT_THAT([&] { VerdictOn(capture); },
              testing::ThrowsMessage<InputError>(testing::AllOf(
                  HasSubstr("test.pcap: frame 4: truncated"), HasSubstr("editcap"))));
}

TEST(OtherTraffic, AloneIsRefused) {
  const std::string capture = CaptureOf(std::vector{WireFrame{std::vector<uint8_t>(60)}}, 1);
  EXPECT_THAT(
      [&] { VerdictOn(capture); },
      testing::ThrowsMessage<InputError>(HasSubstr("no RDMA packets among 1 frame of Ethernet")));
}

TEST(OtherTraffic, CountsTowardsFrameNumbers) {
  std::vector<WireFrame> frames =
      std::vector{WireFrame{std::vector<uint8_t>(60)}} + FramesOf(Write(), Wire::kRoceIpv4);
  frames[1].bytes[100] ^= 1;
  const Verdict verdict = VerdictOn(CaptureOf(frames, 1));
  EXPECT_EQ(MetricOf(verdict.length, "packets"), 4);
  EXPECT_TRUE(Blames(verdict.icrc, 2));
  EXPECT_EQ(verdict.length.summary, "4 packets with sound lengths, among 1 other frame");
}

TEST(SeveralCaptures, AreAddedUpAndNamedInTheirFindings) {
  std::vector<WireFrame> frames = FramesOf(Write(), Wire::kRoceIpv4);
  frames[0].bytes[100] ^= 1;
  const Files files{{"a.pcap", CaptureOf(Write())}, {"b.pcap", CaptureOf(frames, 1)}};
  const Result icrc = ResultsOf(PacketArea(), EvidenceOf(PacketArea(), files))["packet.icrc"];
  EXPECT_EQ(icrc.summary, "1 of 8 packets with a wrong ICRC");
  EXPECT_THAT(icrc.witnesses.at(0).text, testing::StartsWith("b.pcap: frame 1, "));
  EXPECT_EQ(icrc.witnesses[0].key, "b.pcap: icrc 192.0.2.1 to 192.0.2.2 QP 0x10 frame 1");
}

TEST(Flows, AreNamedByLidWithoutAGrh) {
  const auto name_on = [](Wire wire) {
    return VerdictOn(CaptureOf(Write(), wire)).sequence.tables.at(0).rows.at(0).label;
  };
  EXPECT_EQ(name_on(Wire::kInfiniBand), "lid 1 to lid 2 QP 0x10");
  EXPECT_EQ(name_on(Wire::kInfiniBandGlobal), "fe80::1 to fe80::2 QP 0x10");
}

TEST(Headers, CutBeforeTheBthEndsAreCountedAsUnchecked) {
  const std::vector<WireFrame> frames = FramesOf(Write(), Wire::kRoceIpv4);
  std::string file = CaptureOf(frames, 1, frames[0].bth + 11);
  capture::AppendPcapRecord(file, {}, frames[0].bytes);
  const Verdict verdict = VerdictOn(file);
  EXPECT_EQ(MetricOf(verdict.length, "unchecked_cut"), 4);
  EXPECT_THAT(verdict.sequence.summary, HasSubstr("not checked: 4 packets with headers cut"));
}

TEST(Length, FailsOnAnIpFragment) {
  std::vector<WireFrame> frames = FramesOf(Write(), Wire::kRoceIpv4);
  frames[1].bytes[frames[1].network + 6] = 0x20;
  const Verdict verdict = VerdictOn(CaptureOf(frames, 1));
  EXPECT_THAT(verdict.Failures(), HasSubstr("the packet is an IP fragment"));
  EXPECT_EQ(MetricOf(verdict.icrc, "unchecked_length"), 1);
}

TEST(Length, TakesNoLidForAFragmentFlag) {
  std::vector<WireFrame> frames = FramesOf(Write(), Wire::kInfiniBand);
  for (WireFrame& frame : frames) frame.bytes[frame.network + 6] = 0x20;
  EXPECT_EQ(VerdictOn(CaptureOf(frames, LinkTypeOf(Wire::kInfiniBand))).length.status,
            Status::kPass);
}

TEST(Length, AllowsForAVcrcOnInfiniBandAlone) {
  // The acknowledgement, with its frame made longer or shorter.
  const auto resized = [](Wire wire, int more) {
    WireFrame frame = FramesOf(Write(), wire)[3];
    frame.bytes.resize(frame.bytes.size() + more);
    if (wire != Wire::kRoceIpv4) {
      for (const size_t erf_length : {11, 15}) frame.bytes[erf_length] += more;
    }
    return VerdictOn(CaptureOf({&frame, 1}, LinkTypeOf(wire))).Failures();
  };
  EXPECT_EQ(resized(Wire::kInfiniBand, -2), "");
  EXPECT_THAT(resized(Wire::kInfiniBand, 2), HasSubstr("gives 28 bytes, but the frame holds 32"));
  EXPECT_THAT(resized(Wire::kOpa9B, 2), HasSubstr("gives 28 bytes, but the frame holds 30"));
  EXPECT_THAT(resized(Wire::kRoceIpv4, -2), HasSubstr("gives 48 bytes, but the frame holds 46"));
}

TEST(Length, OfAnInfiniBandFrameLeavesOutItsVcrc) {
  std::vector<WireFrame> frames = FramesOf(Write(), Wire::kInfiniBand);
  ++frames[3].bytes[frames[3].network + 5];
  EXPECT_THAT(VerdictOn(CaptureOf(frames, LinkTypeOf(Wire::kInfiniBand))).Failures(),
              HasSubstr("the length field gives 32 bytes, but the frame holds 28"));
}

TEST(Length, FailsOnAPacketWithNoRoomForItsIcrc) {
  std::vector<WireFrame> frames = FramesOf(Write(), Wire::kRoceIpv4);
  frames[3].bytes[frames[3].network + 3] = 43;  // IP, UDP, BTH and three bytes.
  EXPECT_THAT(VerdictOn(CaptureOf(frames, 1)).Failures(),
              HasSubstr("has 43 bytes, but its headers, padding and ICRC need 44"));
}

TEST(Length, OfUdpIsCheckedThoughTheCaptureEndsRightAfterIt) {
  std::vector<WireFrame> frames = FramesOf(Write(), Wire::kRoceIpv4);
  ++frames[3].bytes[frames[3].bth - 3];
  const auto failures = [&](size_t snap_length) {
    std::string file = CaptureOf(frames, 1, snap_length);
    capture::AppendPcapRecord(file, {}, frames[0].bytes);
    return VerdictOn(file).Failures();
  };
  EXPECT_THAT(
      failures(frames[3].bth),
      HasSubstr("frame 4, no whole BTH: the UDP length is 29, but the IP header leaves 28"));
  EXPECT_EQ(failures(frames[3].bth - 3), "");
}

TEST(Length, FailsOnAPayloadThatItsPaddingDoesNotAlign) {
  WireFrame frame = FrameOf({.fields = {.payload_size = 9}}, Wire::kRoceIpv4);
  frame.bytes.pop_back();
  --frame.bytes[frame.network + 3];  // The IP length.
  --frame.bytes[frame.bth - 3];      // The UDP length.
  EXPECT_THAT(VerdictOn(CaptureOf({&frame, 1}, 1)).Failures(),
              HasSubstr("has 11 bytes of payload and padding, which is no multiple of 4"));
}

TEST(Icrc, IsCheckedFromTheSmallestPacketToTheLargestOnEveryWire) {
  for (const Wire wire : {Wire::kRoceIpv4, Wire::kRoceIpv6, Wire::kRoceV1, Wire::kInfiniBand,
                          Wire::kInfiniBandGlobal}) {
    std::vector<Sent> packets;
    for (uint32_t size = 0; size <= 4096; size += 4) {
      packets.push_back({.fields = {.psn = size / 4, .payload_size = size}});
    }
    EXPECT_EQ(VerdictOn(CaptureOf(packets, wire)).icrc.summary,
              "1,025 packets with the right ICRC");
  }
}

TEST(Icrc, OfInfiniBandIgnoresTheVlButNotTheLinkVersion) {
  const auto status = [](uint8_t first_byte) {
    std::vector<WireFrame> frames = FramesOf(Write(), Wire::kInfiniBand);
    frames[0].bytes[frames[0].network] = first_byte;
    return VerdictOn(CaptureOf(frames, LinkTypeOf(Wire::kInfiniBand))).icrc.status;
  };
  EXPECT_EQ(status(0x70), Status::kPass);
  EXPECT_EQ(status(0x01), Status::kFail);
}

TEST(Icrc, IgnoresWhatRoutersChangeAndTheEthernetTrailer) {
  std::vector<WireFrame> frames = FramesOf(Write(), Wire::kRoceIpv4);
  for (WireFrame& frame : frames) {
    for (const size_t variant : {1, 8, 10, 11, 26, 27, 32}) frame.bytes[14 + variant] ^= 0x5A;
    frame.bytes.insert(frame.bytes.end(), 4, 0xEE);
  }
  EXPECT_EQ(VerdictOn(CaptureOf(frames, 1)).Complaints(), "");
}

TEST(Icrc, IsSkippedOnOmniPathUnlessAPacketConfirmsTheRule) {
  std::vector<WireFrame> frames = FramesOf(Write(), Wire::kOpa9B);
  for (WireFrame& frame : frames) frame.bytes.back() ^= 1;
  const Result unconfirmed = VerdictOn(CaptureOf(frames, LinkTypeOf(Wire::kOpa9B))).icrc;
  EXPECT_EQ(unconfirmed.reason, "not checked: 4 Omni-Path packets with an unpublished ICRC");
  frames[0].bytes.back() ^= 1;
  EXPECT_EQ(VerdictOn(CaptureOf(frames, LinkTypeOf(Wire::kOpa9B))).icrc.violations, 3);
  EXPECT_EQ(VerdictOn(CaptureOf(Write(), Wire::kOpa16B)).icrc.status, Status::kSkipped);
}

TEST(Icrc, LeftUnjudgedOnOmniPathTakesNoOtherFindingWithIt) {
  std::vector<Sent> packets = Write();
  packets[3].fields.payload_size = 4;
  std::vector<WireFrame> frames = FramesOf(packets, Wire::kOpa9B);
  for (WireFrame& frame : frames) frame.bytes.back() ^= 1;
  const Verdict verdict = VerdictOn(CaptureOf(frames, LinkTypeOf(Wire::kOpa9B)));
  EXPECT_EQ(verdict.length.violations, 1);
  EXPECT_EQ(MetricOf(verdict.icrc, "unchecked_omni_path"), 4);
}

TEST(Icrc, ConfirmedFor9BSaysNothingOf16BOrOfPacketsLeavingADriver) {
  WireFrame leaving = FrameOf({.destination_qp = 0x20}, Wire::kOpa9B);
  leaving.bytes.back() ^= 1;
  // Behind hfi1's snoop header, whose direction 0 is out of the host.
  leaving.bytes.insert(leaving.bytes.begin() + 16, 16, 0);
  leaving.bytes[8] = FrameOf({}, Wire::kOpa16B).bytes[8];  // The ERF type.
  for (const size_t erf_length : {11, 15}) leaving.bytes[erf_length] += 16;
  const Result icrc =
      VerdictOn(CaptureOf(FramesOf(Write(), Wire::kOpa9B) + FramesOf(Write(), Wire::kOpa16B) +
                              std::vector{leaving},
                          LinkTypeOf(Wire::kOpa9B)))
          .icrc;
  EXPECT_EQ(
      icrc.summary,
      "4 packets with the right ICRC; not checked: 5 Omni-Path packets with an unpublished ICRC");
}

TEST(Icrc, OfACnpIsChecked) {
  WireFrame cnp = Foreign(0x81, 16, std::vector<uint8_t>(16));
  cnp.bytes.back() ^= 1;
  EXPECT_THAT(VerdictOn(CaptureOf({&cnp, 1}, 1)).Failures(), HasSubstr("CNP (PSN 0) has the ICRC"));
}

TEST(Length, FailsOnAPaddedMiddle) {
  std::vector<WireFrame> frames = FramesOf(Write(), Wire::kRoceIpv4);
  frames[1].bytes[frames[1].bth + 1] |= 0x10;
  Reseal(frames[1], Wire::kRoceIpv4);
  EXPECT_EQ(VerdictOn(CaptureOf(frames, 1)).Complaints(),
            "frame 2, 192.0.2.1 to 192.0.2.2 QP 0x10: Write Middle (PSN 101) has a pad count of 1, "
            "but only a message's last packet is padded\n");
}

TEST(Length, FailsOnAnEarlierPacketOnceTheMtuIsKnown) {
  const Verdict verdict = VerdictOn(
      CaptureOf(Converse({.mtu = 1024, .first_psn = 99, .messages = {{.length = 300}}}) + Write()));
  EXPECT_THAT(verdict.Failures(), HasSubstr("carries 300 bytes, which is over the MTU of 256"));
  EXPECT_TRUE(Blames(verdict.length, 1));
}

TEST(Length, FailsOnAChangeOfMtu) {
  const Verdict verdict = VerdictOn(CaptureOf(
      Write() + Converse({.mtu = 512, .first_psn = 103, .messages = {{.length = 2000}}})));
  EXPECT_EQ(verdict.length.violations, 1);
  EXPECT_TRUE(Blames(verdict.length, 5));
}

TEST(Length, FailsOnAnAcknowledgementWithAPayload) {
  std::vector<Sent> packets = Write();
  packets[3].fields.payload_size = 4;
  EXPECT_TRUE(Blames(VerdictOn(CaptureOf(packets)).length, 4));
}

TEST(Sequence, FailsOnAReadInUc) {
  const Sent read{.service = transport::Service::kUc, .fields = {Operation::kReadRequest}};
  EXPECT_EQ(VerdictOn(CaptureOf(std::vector{read})).sequence.status, Status::kFail);
}

TEST(Sequence, FailsOnAReservedSyndrome) {
  std::vector<Sent> packets = Write();
  packets[3].extensions.syndrome = 0x40;
  EXPECT_THAT(VerdictOn(CaptureOf(packets)).Failures(), HasSubstr("reserved syndrome 0x40"));
}

TEST(Sequence, CountsCnps) {
  const Verdict verdict = VerdictOn(CaptureOf(
      FramesOf(Write(), Wire::kRoceIpv4) + std::vector{Foreign(0x81, 16, std::vector<uint8_t>(16))},
      1));
  EXPECT_EQ(verdict.Complaints(), "");
  EXPECT_EQ(MetricOf(verdict.sequence, "cnps"), 1);
}

TEST(Sequence, WarnsOfAnAcknowledgementOfNothing) {
  std::vector<Sent> packets = Sends(16);
  packets[8].fields.psn += 12;
  const Result sequence = VerdictOn(CaptureOf(packets)).sequence;
  EXPECT_EQ(sequence.status, Status::kWarn);
  EXPECT_TRUE(Blames(sequence, 9));
}

TEST(Sequence, AllowsAnAcknowledgementCapturedJustBeforeItsRequest) {
  std::vector<Sent> packets = Write();
  std::swap(packets[2], packets[3]);
  EXPECT_EQ(VerdictOn(CaptureOf(packets)).Complaints(), "");
}

TEST(Sequence, CountsAGapThatTheCaptureEndsBeforeMending) {
  std::vector<Sent> packets = Write();
  packets.erase(packets.begin() + 1);
  packets.back().fields.psn = 101;
  packets.back().extensions.syndrome = 0x60;
  const Result sequence = VerdictOn(CaptureOf(packets)).sequence;
  EXPECT_EQ(sequence.status, Status::kPass);
  EXPECT_EQ(MetricOf(sequence, "unchecked_gaps"), 1);
}

TEST(Sequence, CountsRetransmitsFromBeyondItsHistory) {
  const Verdict verdict = VerdictOn(CaptureOf(Sends(3000) + Sends(3000)));
  EXPECT_EQ(verdict.Complaints(), "");
  EXPECT_EQ(MetricOf(verdict.sequence, "retransmits"), 3000);
}

TEST(Sequence, FollowsReadsOfTheLargestSize) {
  std::vector<Sent> reads;
  for (uint32_t psn = 0; reads.size() < 5; psn ^= 1 << 23) {
    reads.push_back({.fields = {.operation = Operation::kReadRequest, .psn = psn},
                     .extensions = {.dma_length = 1U << 31}});
  }
  const Verdict verdict = VerdictOn(CaptureOf(reads));
  EXPECT_EQ(verdict.Complaints(), "");
  EXPECT_EQ(MetricOf(verdict.sequence, "retransmits"), 0);
}

TEST(ReusedQp, WarnsOfTheJumpToANewPsn) {
  const Verdict verdict = VerdictOn(CaptureOf(Write() + Sends(3, 9'000'000)));
  EXPECT_EQ(verdict.sequence.status, Status::kWarn);
  EXPECT_EQ(verdict.sequence.violations, 1);
}

TEST(ReusedQp, PassesAfterAPause) {
  std::string capture = CaptureOf(Write());
  for (const WireFrame& frame : FramesOf(Sends(5), Wire::kRoceIpv4)) {
    capture::AppendPcapRecord(capture, std::chrono::seconds(5), frame.bytes);
  }
  EXPECT_EQ(VerdictOn(capture).Complaints(), "");
}

// The status of a write and then sends under the same PSNs, with a MAD from the requester between.
Status StatusAround(uint8_t management_class, uint8_t attribute, size_t qp_at, size_t size = 256,
                    uint32_t to_qp = 1) {
  std::vector<uint8_t> deth_and_mad(8 + 256);
  deth_and_mad[8 + 1] = management_class;
  deth_and_mad[8 + 17] = attribute;
  deth_and_mad[8 + 24 + qp_at + 2] = 0x11;
  const WireFrame mad = Foreign(0x64, to_qp, deth_and_mad);
  std::string file = CaptureOf(Write());
  capture::AppendPcapRecord(file, {}, mad.bytes, mad.bth + 12 + 8 + size);
  for (const WireFrame& frame : FramesOf(Sends(5), Wire::kRoceIpv4)) {
    capture::AppendPcapRecord(file, {}, frame.bytes);
  }
  return VerdictOn(file).sequence.status;
}

TEST(ReusedQp, PassesAfterAConnectRequestOrReply) {
  constexpr uint8_t kCm = 0x07, kRequest = 0x10, kReject = 0x12, kReply = 0x13;
  EXPECT_EQ(StatusAround(kCm, kRequest, 32), Status::kPass);
  EXPECT_EQ(StatusAround(kCm, kReply, 12), Status::kPass);
  EXPECT_EQ(StatusAround(kCm, kRequest, 32, /*size=*/60), Status::kPass);
  EXPECT_EQ(StatusAround(kCm, kRequest, 32, /*size=*/59), Status::kFail);
  EXPECT_EQ(StatusAround(kCm, kRequest, 32, 256, /*to_qp=*/2), Status::kFail);
  EXPECT_EQ(StatusAround(kCm, kReject, 12), Status::kFail);
  EXPECT_EQ(StatusAround(/*subnet administration*/ 0x03, kRequest, 32), Status::kFail);
}

}  // namespace
}  // namespace ibverify::model
