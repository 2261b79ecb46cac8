#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "src/fabric/input_error.h"
#include "src/formats/capture/decode.h"
#include "src/formats/capture/pcap_writer.h"
#include "src/formats/capture/smp.h"

namespace ibverify::capture {
namespace {

std::string Zeros(size_t bytes) { return std::string(2 * bytes, '0'); }

// A Send Only with no payload to QP 0x123, with PSN 7.
const std::string kTransport = "0400ffff0000012300000007" + Zeros(4);
const std::string kUdp = "c00012b700180000" + kTransport;
const std::string kIpv4 = "4500002c0000400040110000c0000201c0000202" + kUdp;
const std::string kIpv6 = "6000000000181140" + Zeros(32) + kUdp;
const std::string kLrh = "0002000100060002" + kTransport;
const std::string k16B = "02005000010000400900ffff000000000430ffff0000012300000007" + Zeros(12);
const std::string kMacs = Zeros(12);

std::string Erf(std::string_view type, const std::string& packet, const std::string& between = "") {
  return fmt::format("{}{}0400000000{:04x}{}{}", Zeros(8), type, packet.size() / 2, between,
                     packet);
}

std::string CaptureOf(uint32_t link_type, const std::string& hex, size_t snap_length = SIZE_MAX) {
  const std::string frame = absl::HexStringToBytes(hex);
  std::string file = PcapHeader(link_type);
  AppendPcapRecord(file, {}, {reinterpret_cast<const uint8_t*>(frame.data()), frame.size()},
                   snap_length);
  return file;
}

// The carrier of the packet above, if it is found.
std::optional<Carrier> Found(uint32_t link_type, const std::string& hex) {
  const std::string file = CaptureOf(link_type, hex);
  Input input("test.pcap", file);
  FrameReader frames(input);
  Packet packet;
  if (!Decode(*frames.Next(), packet)) return {};
  EXPECT_TRUE(packet.shows_bth() && packet.destination_qp() == 0x123 && packet.psn() == 7);
  EXPECT_EQ(packet.size, packet.wire_size);
  return packet.carrier;
}

TEST(Decode, FindsRoceUnderVlanTags) {
  EXPECT_EQ(Found(1, kMacs + "0800" + kIpv4), Carrier::kRoceIpv4);
  EXPECT_EQ(Found(1, kMacs + "8100600586dd" + kIpv6), Carrier::kRoceIpv6);
  EXPECT_EQ(Found(1, kMacs + "88a80001810000028915" + "6000000000101b40" + Zeros(32) + kTransport),
            Carrier::kRoceV1);
}

TEST(Decode, FindsRoceUnderCookedHeadersOrNone) {
  EXPECT_EQ(Found(113, Zeros(14) + "810000050800" + kIpv4), Carrier::kRoceIpv4);
  EXPECT_EQ(Found(276, "86dd" + Zeros(18) + kIpv6), Carrier::kRoceIpv6);
  EXPECT_EQ(Found(101, kIpv4), Carrier::kRoceIpv4);
}

TEST(Decode, StepsOverIpv4Options) {
  EXPECT_EQ(Found(101, "46000030" + kIpv4.substr(8, 32) + "01010100" + kUdp), Carrier::kRoceIpv4);
}

TEST(Decode, PassesOverOtherTraffic) {
  EXPECT_EQ(Found(1, kMacs + "0806" + Zeros(46)), std::nullopt);
  EXPECT_EQ(Found(101, kIpv4.substr(0, 40) + "12b7003500180000" + kTransport), std::nullopt);
  EXPECT_EQ(Found(247, "0000" + kLrh.substr(4)), std::nullopt);
}

TEST(Decode, ReadsErfByItsWireLength) {
  EXPECT_EQ(Found(197, Erf("15", kLrh) + Zeros(6)), Carrier::kInfiniBand);
  EXPECT_EQ(Found(197, Erf("95", kLrh, "80" + Zeros(15))), Carrier::kInfiniBand);
  EXPECT_EQ(Found(197, Erf("02", kMacs + "0800" + kIpv4, "0000")), Carrier::kRoceIpv4);
}

TEST(Decode, TellsTheOmniPathFormatsApart) {
  EXPECT_EQ(Found(197, Erf("1d", kLrh)), Carrier::kOpa9B);
  EXPECT_EQ(Found(197, Erf("1d", k16B)), Carrier::kOpa16B);
  EXPECT_EQ(Found(197, Erf("1c", Zeros(16) + kLrh)), Carrier::kOpa9B);
  EXPECT_EQ(Found(197, Erf("1c", Zeros(11) + "10" + Zeros(4) + k16B)), Carrier::kOpa16B);
  EXPECT_EQ(Found(197, Erf("1c", "0101" + Zeros(7) + "40" + Zeros(6) + k16B)), Carrier::kOpa16B);
}

// A directed-route GetResp of MFT block 2, position 1, two hops away.
const std::string kSmp = Erf("15", "f002ffff0048ffff6400ffff" + Zeros(16) +
                                       "01810181800c00020000000000000063001b000010000002" +
                                       Zeros(40) + "ab" + Zeros(63) + "000107" + Zeros(131));

TEST(Smps, AreReadFromANativeCapture) {
  const std::string file = CaptureOf(197, kSmp);
  Input input("test.pcap", file);
  std::string seen;
  ForEachSmp(input, [&](const Smp& smp) {
    seen +=
        fmt::format("{:x} {:x} {} {:x} {:x} {} {:x}", smp.method, smp.status, smp.transaction_id,
                    smp.attribute, smp.modifier, fmt::join(smp.path, ","), smp.data[0]);
  });
  EXPECT_EQ(seen, "81 c 99 1b 10000002 1,7 ab");
}

TEST(Smps, MustBeWhole) {
  const std::string file = CaptureOf(197, kSmp, 200);
  Input input("test.pcap", file);
  EXPECT_THROW(ForEachSmp(input, [](const Smp&) {}), InputError);
}

TEST(FrameReader, PassesOnTheFailureOfItsInput) {
  Input input("test.pcap", [](char*, size_t) -> size_t { throw InputError("bad checksum"); });
  EXPECT_THAT([&] { FrameReader frames(input); },
              testing::ThrowsMessage<InputError>(testing::StrEq("bad checksum")));
}

}  // namespace
}  // namespace ibverify::capture
