// Captures as networks and their tools yield them: tunnelled, cut, rotated, reordered or empty.

#include <absl/strings/escaping.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "property_tests/packets/timed_capture.h"
#include "property_tests/packets/verdict.h"
#include "src/fabric/input_error.h"
#include "src/formats/capture/pcap_writer.h"
#include "src/process/process.h"
#include "verify/cli/scratch.h"
#include "verify/packets/area.h"

namespace ibverify::model {
namespace {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)
using testing::HasSubstr;
using testing::ThrowsMessage;
using enum transport::Operation;

// Frames 1 to 4 are the write and frame 5 is its acknowledgement.
std::vector<WireFrame> Write() {
  return FramesOf(Converse({.messages = {{Kind::kWrite, 1024}}}), Wire::kRoceIpv4);
}

std::string Tool(const std::vector<std::string>& command, const std::string& input = "") {
  return OutputOf(RunProcess({.words = command, .input = input}), command.front());
}

// Behind an Ethernet header, an IPv4 header for `protocol`, and the bytes of `hex`.
std::vector<WireFrame> Tunnelled(std::vector<WireFrame> frames, uint8_t protocol,
                                 const std::string& hex, bool without_ethernet = false) {
  for (WireFrame& frame : frames) {
    if (without_ethernet) frame.bytes.erase(frame.bytes.begin(), frame.bytes.begin() + 14);
    const std::string outer = absl::HexStringToBytes(
        fmt::format("{:024}08004500{:04x}0000000040{:02x}0000c6336401c6336402{}", 0,
                    20 + hex.size() / 2 + frame.bytes.size(), protocol, hex));
    frame.bytes.insert(frame.bytes.begin(), outer.begin(), outer.end());
  }
  return frames;
}

struct Tunnel {
  const char* name;
  uint8_t protocol;
  std::string hex;
  bool without_ethernet = false;
};

TEST(Tunnels, ShowTheSamePacketsThatTsharkFinds) {
  std::vector<WireFrame> frames = Write();
  frames[2].bytes[100] ^= 1;
  const std::string expected = VerdictOn(CaptureOf(frames, 1)).Complaints();
  ASSERT_THAT(expected, HasSubstr("frame 3"));
  const std::vector<Tunnel> tunnels{{"ERSPAN I", 47, "000088be"},
                                    {"ERSPAN II", 47, "100088be000000011000000100000000"},
                                    {"ERSPAN III", 47, "100022eb00000001200000010000000000000000"},
                                    {"ERSPAN III with a subheader", 47,
                                     "100022eb000000012000000100000000000000010c00000000000000"},
                                    {"NVGRE", 47, "2000655800000100"},
                                    {"GRE", 47, "00000800", true},
                                    {"VXLAN", 17, "c00012b5000000000800000000000100"},
                                    {"Geneve", 17, "c00017c100000000010065580000010000000000"},
                                    {"IP in IP", 4, "", true}};
  std::vector<WireFrame> one_of_each;
  std::string psns;
  for (const Tunnel& tunnel : tunnels) {
    std::vector<WireFrame> wrapped =
        Tunnelled(frames, tunnel.protocol, tunnel.hex, tunnel.without_ethernet);
    EXPECT_EQ(VerdictOn(CaptureOf(wrapped, 1)).Complaints(), expected) << tunnel.name;
    std::vector<uint8_t>& sample = one_of_each.emplace_back(wrapped[1]).bytes;
    if (tunnel.protocol == 17)
      sample[38] = (sample.size() - 34) >> 8, sample[39] = sample.size() - 34;
    psns += "1\n";
  }
  EXPECT_EQ(Tool({"tshark", "-r", "-", "-T", "fields", "-e", "infiniband.bth.psn"},
                 CaptureOf(one_of_each, 1)),
            psns);
}

TEST(Tunnels, MayBeASpectrumSwitchsOrNested) {
  const auto checked = [](const std::vector<WireFrame>& frames) {
    return MetricOf(VerdictOn(CaptureOf(frames, 1)).icrc, "checked");
  };
  EXPECT_EQ(checked(Tunnelled(Write(), 47, "00008949" + std::string(44, '0'))), 5);
  EXPECT_EQ(checked(Tunnelled(Tunnelled(Write(), 17, "c00012b5000000000800000000000100"), 47,
                              "000088be")),
            5);
}

TEST(Tunnels, PassOnAMarkFromAnOverlayButNotFromAMirror) {
  const auto marks = [](std::vector<WireFrame> frames) {
    frames[0].bytes[15] = 3;
    return MetricOf(VerdictOn(CaptureOf(frames, 1)).health, "ecn_marked");
  };
  EXPECT_EQ(marks(Tunnelled(Write(), 17, "c00012b5000000000800000000000100")), 1);
  EXPECT_EQ(marks(Tunnelled(Write(), 47, "000088be")), 0);
}

std::vector<WireFrame> CutTo(size_t size, std::vector<WireFrame> frames) {
  for (WireFrame& frame : frames) frame.bytes.resize(std::min(frame.bytes.size(), size));
  return frames;
}

TEST(MirrorPort, ThatCutsFramesLeavesThemUnchecked) {
  const Verdict verdict = VerdictOn(CaptureOf(CutTo(128, Write()), 1));
  EXPECT_EQ(verdict.Complaints(), "");
  EXPECT_EQ(MetricOf(verdict.icrc, "unchecked_cut"), 4);
  EXPECT_EQ(MetricOf(verdict.length, "unchecked_mirror_cut"), 4);
  EXPECT_EQ(MetricOf(verdict.sequence, "checked"), 5);
}

TEST(MirrorPort, ExcusesNoShortFrameBesideLongerOnes) {
  for (const size_t victim : {0, 2}) {
    std::vector<WireFrame> frames = Write();
    frames[victim].bytes.resize(128);
    const Result length = VerdictOn(CaptureOf(frames, 1)).length;
    EXPECT_EQ(length.violations, 1);
    EXPECT_TRUE(Blames(length, victim + 1));
  }
}

TEST(MirrorPort, ExcusesNoSenderThatLeavesOutItsIcrc) {
  std::vector<WireFrame> frames = Write();
  frames = {frames[1], frames[2]};
  EXPECT_EQ(VerdictOn(CaptureOf(CutTo(frames[0].bytes.size() - 4, frames), 1)).length.violations,
            2);
}

TEST(MirrorPort, MaySayThatItCutAFrame) {
  std::vector<WireFrame> frames = Tunnelled(Write(), 47, "100088be000000011000000100000000");
  frames[2].bytes.resize(200);
  // The other had only its Ethernet trailer cut.
  for (const size_t flagged : {1, 2}) frames[flagged].bytes[44] |= 0x04;
  const Verdict verdict = VerdictOn(CaptureOf(frames, 1));
  EXPECT_EQ(verdict.Complaints(), "");
  EXPECT_EQ(MetricOf(verdict.length, "unchecked_mirror_cut"), 1);
}

TEST(LatePackets, AreNoRetransmitsHoweverLate) {
  constexpr uint32_t kCount = 200'000;
  for (const transport::Operation operation : {kSendOnly, kReadResponseOnly}) {
    std::vector<Sent> packets;
    for (uint32_t psn = 0; psn < kCount; ++psn) {
      packets.push_back({.destination_qp = 0x10, .fields = {.operation = operation, .psn = psn}});
    }
    std::shuffle(packets.begin(), packets.end(), std::minstd_rand());
    packets.insert(packets.end(), {packets[0], packets[1], packets[2]});
    const Verdict verdict = VerdictOn(CaptureOf(packets));
    EXPECT_EQ(MetricOf(verdict.sequence, "retransmits"), 3);
    EXPECT_EQ(verdict.Complaints(), "");
  }
}

TEST(LargeCapture, KeepsItsOrderAndItsDamageAcrossThreads) {
  std::vector<WireFrame> frames =
      FramesOf(Converse({.mtu = 4096, .messages = {{Kind::kWrite, 4096 * 5000}}, .window = 5000}),
               Wire::kRoceIpv4);
  frames[4321].bytes[100] ^= 1;
  ++frames[10].bytes[frames[10].bth - 3];  // The UDP length.
  const std::string file = CaptureOf(frames, 1);
  const Verdict verdict = VerdictOn(file);
  EXPECT_EQ(verdict.sequence.status, Status::kPass);
  EXPECT_EQ(MetricOf(verdict.icrc, "checked"), frames.size() - 1);
  EXPECT_THAT(verdict.length.witnesses.at(0).frames, testing::ElementsAre(11));
  EXPECT_THAT(verdict.icrc.witnesses.at(0).frames, testing::ElementsAre(4322));
  EXPECT_THAT([&] { VerdictOn(file.substr(0, file.size() - 1)); },
              ThrowsMessage<InputError>(HasSubstr("frame 5001: truncated")));
}

TEST(Pcapng, MayMixLinkTypesAndClocks) {
  const std::string ethernet = ScratchFile("a.pcap", CaptureOf(Write(), 1));
  const std::string native =
      ScratchFile("b.pcap", Tool({"editcap", "-F", "nsecpcap", "-", "-"},
                                 CaptureOf(Converse({.messages = {{}}}), Wire::kInfiniBand)));
  const Verdict verdict = VerdictOn(Tool({"mergecap", "-w", "-", ethernet, native}));
  EXPECT_EQ(MetricOf(verdict.icrc, "checked"), 7);
  EXPECT_EQ(verdict.Complaints(), "");
}

TEST(Pcapng, KeepsTheTimes) {
  const std::string pcap =
      TimedCapture().Request(0).Wait(std::chrono::milliseconds(1500)).Request(0).Pcap();
  const std::string nanoseconds = Tool({"editcap", "-F", "nsecpcap", "-", "-"}, pcap);
  for (const std::string& file : {pcap, nanoseconds}) {
    const Result health = VerdictOn(Tool({"editcap", "-F", "pcapng", "-", "-"}, file)).health;
    EXPECT_NEAR(MetricOf(health, "timeout_seconds"), 1.500001, 1e-9);
  }
}

std::map<std::string, Result> ResultsFor(const std::vector<std::string>& paths) {
  const std::vector<Area> areas{PacketArea()};
  return ResultsOf(areas, Assemble(areas, ReadDocuments(paths, FormatsOf(areas))));
}

// The first packet is lost, and sent again in the third file.
TimedCapture LongWait() {
  TimedCapture capture;
  capture.Request(0)
      .Request(1)
      .Wait(std::chrono::milliseconds(300))
      .Request(0)
      .Request(1)
      .Answer(1);
  return capture.Request(2, kSendFirst).Request(3, kSendOnly);
}

TEST(RotatedFiles, AreOneCaptureInTheOrderOfTheirFrames) {
  const TimedCapture capture = LongWait();
  const std::string folder = ScratchFolder();
  // A ring of files has come round.
  ScratchFile("roce.pcap2", capture.Pcap(0, 2), folder);
  ScratchFile("roce.pcap0", capture.Pcap(2, 6), folder);
  ScratchFile("roce.pcap1", capture.Pcap(6, 7), folder);
  ScratchFile("roce.pcap3", capture.Pcap(0, 0), folder);
  const std::string archive = ScratchFolder() + "/all.tar.gz";
  ScratchFile("notes", "taken at the sender\n", folder);
  Tool({"tar", "-C", folder, "-czf", archive, "notes", "roce.pcap0", "roce.pcap1", "roce.pcap2"});
  for (const std::string& path : {folder, archive}) {
    std::map<std::string, Result> results = ResultsFor({path});
    EXPECT_EQ(MetricOf(results["packet.sequence"], "retransmits"), 2);
    EXPECT_THAT(results["packet.sequence"].witnesses.at(0).text,
                HasSubstr("roce.pcap1: frame 1, "));
    EXPECT_THAT(results["packet.sequence"].witnesses.at(0).frames, testing::ElementsAre(1));
    EXPECT_EQ(MetricOf(results["flow.healthy"], "flows"), 1);
    EXPECT_THAT(results["flow.healthy"].witnesses.at(0).text,
                HasSubstr("1 stall (frame 1 of " + path + "/roce.pcap0)"));
  }
}

TEST(RotatedFiles, GiveTheFramesOfTheFirstFileThatHasAny) {
  const TimedCapture capture = TimedCapture().Request(0).Request(1).Cnp().Cnp().Cnp();
  const std::string folder = ScratchFolder();
  ScratchFile("a.pcap0", capture.Pcap(0, 0), folder);
  ScratchFile("a.pcap1", capture.Pcap(0, 2), folder);
  ScratchFile("a.pcap2", capture.Pcap(2, 4), folder);
  ScratchFile("a.pcap3", capture.Pcap(4, 5), folder);
  const Result health = ResultsFor({folder})["flow.healthy"];
  EXPECT_THAT(health.witnesses.at(0).frames, testing::ElementsAre(1, 2));
  EXPECT_THAT(health.tables.at(0).name, testing::EndsWith("a.pcap1"));
}

TEST(RotatedFiles, LeaveOutTheOtherCapturesOfTheirArchive) {
  const std::string folder = ScratchFolder();
  ScratchFile("other.pcap", LongWait().Pcap(), folder);
  ScratchFile("a.pcap0", LongWait().Pcap(0, 2), folder);
  ScratchFile("a.pcap1", LongWait().Pcap(2, 7), folder);
  const std::string archive = ScratchFolder() + "/all.tar";
  Tool({"tar", "-C", folder, "-cf", archive, "other.pcap", "a.pcap1", "a.pcap0"});
  std::map<std::string, Result> results = ResultsFor({archive});
  EXPECT_EQ(MetricOf(results["packet.length"], "packets"), 14);
  EXPECT_EQ(MetricOf(results["flow.healthy"], "timeouts"), 2);
}

TEST(RotatedFiles, AreOfOneLinkType) {
  const std::string folder = ScratchFolder();
  ScratchFile("a.pcap0", CaptureOf(Write(), 1), folder);
  std::string raw_ip = capture::PcapHeader(101);
  const WireFrame frame = Write().front();
  capture::AppendPcapRecord(raw_ip, 9us, std::span(frame.bytes).subspan(frame.network));
  ScratchFile("a.pcap1", raw_ip, folder);
  EXPECT_EQ(MetricOf(ResultsFor({folder})["flow.healthy"], "flows"), 2);
}

TEST(RotatedFiles, AreNotThoseOfTwoTaps) {
  const std::string folder = ScratchFolder();
  ScratchFile("host1.pcap", LongWait().Pcap(0, 5), folder);
  ScratchFile("host2.pcap", LongWait().Pcap(1, 5), folder);
  EXPECT_EQ(MetricOf(ResultsFor({folder})["flow.healthy"], "flows"), 2);
}

// A file of two frames.
struct FileSpan {
  std::string name;
  TimedCapture::Time start;
  TimedCapture::Time length;
};

bool AreJoined(const FileSpan& first, const FileSpan& second) {
  const std::string folder = ScratchFolder();
  for (uint32_t psn = 0; const auto& [name, start, length] : {first, second}) {
    const std::string pcap =
        TimedCapture().Wait(start).Request(psn).After(length).Request(psn + 1).Pcap();
    ScratchFile(name, name.ends_with(".gz") ? Tool({"gzip"}, pcap) : pcap, folder);
    psn += 2;
  }
  return MetricOf(ResultsFor({folder})["flow.healthy"], "flows") == 1;
}

TEST(RotatedFiles, AreAtMostASecondApartUnlessAToolNamedThem) {
  const auto joined = [](const char* first, const char* second, TimedCapture::Time apart) {
    return AreJoined({first, 0us, 10us}, {second, 10us + apart, 10us});
  };
  EXPECT_TRUE(joined("a1.pcap", "a2.pcap", 1s));
  EXPECT_FALSE(joined("a1.pcap", "a2.pcap", 1s + 1us));
  EXPECT_FALSE(joined("a1.pcap", "b2.pcap", 1us));
  EXPECT_TRUE(joined("a.pcap", "a.pcap1", 9s));
  EXPECT_TRUE(joined("a.pcap1.gz", "a.pcap", 9s));
  EXPECT_TRUE(joined("a_00001_20260101.pcap", "a_00002_20260101.pcap", 9s));
}

TEST(RotatedFiles, MayOverlapByAMillisecondOrAnEighthOfTheShorter) {
  using Time = TimedCapture::Time;
  const auto joined = [](Time first_length, Time second_length, Time overlap) {
    return AreJoined({"a.pcap0", 0us, first_length},
                     {"a.pcap1", first_length - overlap, second_length});
  };
  EXPECT_TRUE(joined(1s, 1s, 1000us));
  EXPECT_FALSE(joined(1s, 1s, 1001us));
  EXPECT_TRUE(joined(800us, 1s, 100us));
  EXPECT_FALSE(joined(800us, 1s, 101us));
  EXPECT_FALSE(joined(1s, 800us, 101us));
  EXPECT_FALSE(joined(0us, 0us, 0us));
}

TEST(UselessCapture, InAFolderIsRefusedIfNothingElseIsThere) {
  const std::string other = CaptureOf(std::vector{WireFrame{std::vector<uint8_t>(60)}}, 1);
  for (const std::string& bytes : {other, capture::PcapHeader(1)}) {
    const std::string folder = ScratchFolder();
    ScratchFile("a.pcap1", bytes, folder);
    EXPECT_THROW(ResultsFor({folder}), InputError);
  }
}

TEST(UselessCapture, IsRefusedBesideAGoodOne) {
  const std::string good = ScratchFile("good.pcap", CaptureOf(Write(), 1));
  const std::string other = CaptureOf(std::vector{WireFrame{std::vector<uint8_t>(60)}}, 1);
  for (const auto& [bytes, cause] : std::map<std::string, std::string>{
           {"", "the file is empty"},
           {"tcpdump: mlx5_0: No such device exists\n", "not recognised"},
           {capture::PcapHeader(1), "it has no frames"},
           {capture::PcapHeader(1).substr(0, 20), "cut short"},
           {CaptureOf(Write(), 1) + std::string(64, '\0'), "frame 6: damaged"},
           {CaptureOf(Write(), 1, 50), "cut before the end of its BTH"},
           {CaptureOf(Write(), 1, 34), "5 are cut short"},
           {other, "no RDMA packets among 1 frame of Ethernet; where an adapter offloads"}}) {
    const std::string bad = ScratchFile("bad.pcap", bytes);
    EXPECT_THAT([&] { ResultsFor({good, bad}); }, ThrowsMessage<InputError>(HasSubstr(cause)));
  }
}

TEST(UselessCapture, OfOtherTrafficMayLieInAFolder) {
  const std::string folder = ScratchFolder();
  ScratchFile("good.pcap", CaptureOf(Write(), 1), folder);
  ScratchFile("dns.pcap", CaptureOf(std::vector{WireFrame{std::vector<uint8_t>(60)}}, 1), folder);
  EXPECT_EQ(ResultsFor({folder})["packet.icrc"].status, Status::kPass);
}

TEST(UselessCapture, ThatIsEmptyIsExcusedOnlyByTheNameOfARotatedFile) {
  const std::string folder = ScratchFolder();
  ScratchFile("host1.pcap", CaptureOf(Write(), 1), folder);
  ScratchFile("host2.pcap", capture::PcapHeader(1), folder);
  EXPECT_THAT([&] { ResultsFor({folder}); },
              ThrowsMessage<InputError>(HasSubstr("host2.pcap: the capture is empty")));
}

TEST(UselessCapture, OfOtherTrafficIsSkippedBesideEvidenceOfAnotherKind) {
  const Format notes{.name = "notes",
                     .starts = [](std::string_view text) { return text.starts_with("notes"); },
                     .read = [](LineReader&, Documents&) {},
                     .binary = true};
  const std::vector<Area> areas{PacketArea(), {.formats = {notes}}};
  const std::string folder = ScratchFolder();
  ScratchFile("lab.txt", "notes\n", folder);
  ScratchFile("dns.pcap", CaptureOf(std::vector{WireFrame{std::vector<uint8_t>(60)}}, 1), folder);
  const std::vector<std::string> paths{folder};
  const Result sequence =
      ResultsOf(areas, Assemble(areas, ReadDocuments(paths, FormatsOf(areas))))["packet.sequence"];
  EXPECT_EQ(sequence.status, Status::kSkipped);
  EXPECT_EQ(sequence.reason, "no RDMA packets among 1 frame of Ethernet");
  EXPECT_TRUE(sequence.tables.empty());
}

}  // namespace
}  // namespace ibverify::model
