#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <sstream>
#include <thread>

#include "src/process/process.h"
#include "src/transport/capture_device.h"
#include "src/transport/wire.h"

namespace ibverify::transport {
namespace {

std::string Hex(std::span<const uint8_t> bytes) {
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

// No decoder that we know of reads 16B. These bytes were worked out from
// hfi1_make_16b_hdr(), hfi1_make_ruc_header_16B() and hfi1_make_grh() in Linux.
TEST(Header16B, MatchesHfi1ForAWrite) {
  HeaderBuilder builder({.format = HeaderFormat::k16B,
                         .port = {.lid = 0xABCDEC, .lmc = 2},
                         .source_path_bits = 0x7F,
                         .dlid = 0x123456,
                         .vl = 3,
                         .pkey = 0x8001,
                         .destination_qp = 0x123,
                         .global = GlobalRoute{}});  // Dropped, as the DLID is unicast.
  const Header& header = builder.Build(
      {.operation = Operation::kWriteOnly, .ack_request = true, .psn = 0xABCDEF, .payload_size = 5},
      {.remote_address = 0x1122334455667788, .rkey = 0x0BADF00D, .dma_length = 5});
  // 44 of headers + 5 + 2 of padding + ICRC + tail = 7 x 8 bytes.
  EXPECT_EQ(Hex(header.bytes()),
            "efcd7b0056343240091a018000000000"
            "0a2080018000012380abcdef"
            "11223344556677880badf00d00000005");
}

TEST(Header16B, MatchesHfi1WithAGrhABecnAndNoLid) {
  HeaderBuilder builder(
      {.format = HeaderFormat::k16B,
       .service = Service::kUc,
       .dlid = 0xF00001,
       .vl = 31,
       .destination_qp = 0xFFFFFF,
       .global = GlobalRoute{{0xFE, 0x80}, {0xFF, 0x12}, /*flow_label=*/0x12345, 0xAB, 64}});
  builder.SetMigration(Migration::kArmed);
  builder.RequestBecn();
  // 68 of headers + 7 of padding + ICRC + tail = 10 x 8 bytes.
  EXPECT_EQ(Hex(builder.Build({.solicited = true, .psn = 1}).bytes()),
            "ffffaf800100f0410affffff00000000"
            "6ab1234500181b40fe800000000000000000000000000000ff120000000000000000000000000000"
            "24f0ffff00ffffff00000001");
}

TEST(Header16B, HasAGrhFromTheFirstMulticastLidToTheLastButOne) {
  const auto has_grh = [](uint32_t dlid) {
    HeaderBuilder builder({.format = HeaderFormat::k16B, .dlid = dlid, .global = GlobalRoute{}});
    return builder.Build({}).bth_offset > 16;
  };
  EXPECT_FALSE(has_grh(0xEFFFFF));
  EXPECT_TRUE(has_grh(0xF00000));
  EXPECT_TRUE(has_grh(0xFFFFFE));
  EXPECT_FALSE(has_grh(0xFFFFFF));
}

TEST(QueuePair, RefusesWhatItCannotSend) {
  EXPECT_THROW(QueuePair({.dlid = 0x10000}, {}), std::invalid_argument);
  EXPECT_THROW(QueuePair({}, {.mtu = 1500}), std::invalid_argument);
  QueuePair uc({.service = Service::kUc}, {.depth = 1});
  EXPECT_THROW(uc.Enqueue({.work = Work::kRead}), std::invalid_argument);
  EXPECT_TRUE(uc.Enqueue({}));
  EXPECT_FALSE(uc.Enqueue({}));
}

TEST(QueuePair, TakesEachValueUpToItsLimit) {
  QueuePair widest({}, {.first_psn = kPsnMask, .timeout = 31});
  EXPECT_TRUE(widest.Enqueue({.work = Work::kRead, .extensions = {.dma_length = 1U << 31}}));
  EXPECT_THROW(widest.Enqueue({.work = Work::kRead, .extensions = {.dma_length = (1U << 31) + 1}}),
               std::invalid_argument);
  const std::array<uint8_t, 1> byte{};
  EXPECT_THROW(widest.Enqueue({.work = Work::kRead, .payload = byte}), std::invalid_argument);
  for (const QueuePairOptions options :
       {QueuePairOptions{.first_psn = kPsnMask + 1}, {.timeout = 32}, {.depth = 0}}) {
    EXPECT_THROW(QueuePair({}, options), std::invalid_argument);
  }
}

TEST(QueuePair, AsksForAnAcknowledgementAfterEverySixteenPacketsAndAtTheEndOfAnRcRequest) {
  const auto asking = [](Service service, Work work) {
    const std::vector<uint8_t> bytes(20 * 256);
    QueuePair qp({.service = service}, {.mtu = 256, .first_psn = 1});
    qp.Enqueue({.work = work, .payload = bytes});
    std::vector<int> psns;
    for (int psn = 1; qp.has_work(); ++psn, qp.Pop()) {
      if (qp.Front().header->transport()[8] & 0x80) psns.push_back(psn);
    }
    return psns;
  };
  EXPECT_THAT(asking(Service::kRc, Work::kSend), testing::ElementsAre(17, 20));
  EXPECT_THAT(asking(Service::kRc, Work::kReadResponse), testing::IsEmpty());
  EXPECT_THAT(asking(Service::kUc, Work::kSend), testing::IsEmpty());
}

TEST(QueuePair, SolicitsAnEventOnlyIfAsked) {
  for (const bool solicited : {false, true}) {
    QueuePair qp({}, {});
    qp.Enqueue({.solicited = solicited});
    EXPECT_EQ(qp.Front().header->transport()[1] >> 7, solicited);
  }
}

TEST(HeaderBuilder, TakesEachFieldUpToItsWidth) {
  const Path widest{.port = {.lid = 0xFF80, .lmc = 7},
                    .dlid = 0xFFFF,
                    .sl = 15,
                    .vl = 31,
                    .destination_qp = 0xFFFFFF,
                    .global = GlobalRoute{.flow_label = 0xFFFFF}};
  EXPECT_NO_THROW(HeaderBuilder{widest});
  EXPECT_NO_THROW(HeaderBuilder({.port = {.lid = 0xFFFF}}));
  for (const Path& path :
       {Path{.port = {.lid = 0x10000}}, Path{.port = {.lmc = 8}}, Path{.port = {1, 1}},
        Path{.sl = 16}, Path{.vl = 32}, Path{.destination_qp = 1 << 24},
        Path{.global = GlobalRoute{.flow_label = 1 << 20}}}) {
    EXPECT_THROW(HeaderBuilder{path}, std::invalid_argument);
  }
}

std::vector<uint8_t> OnTheWire(const Path& path, std::vector<uint8_t> before = {}) {
  AppendPacket(HeaderBuilder(path).Build({.payload_size = 3}), std::vector<uint8_t>{1, 2, 3},
               before);
  return before;
}
std::string IcrcOn(const Path& path) {
  const std::vector<uint8_t> wire = OnTheWire(path);
  return Hex(std::span(wire).last(4));
}

TEST(Icrc, CoversAllButWhatSwitchesAndRoutersChange) {
  EXPECT_EQ(IcrcOn({.vl = 1}), IcrcOn({}));
  EXPECT_NE(IcrcOn({.sl = 1}), IcrcOn({}));
  const std::string global = IcrcOn({.global = GlobalRoute{}});
  EXPECT_EQ(IcrcOn({.dlid = 9, .sl = 1, .global = GlobalRoute{{}, {}, 0xFFFFF, 0xFF, 9}}), global);
  EXPECT_NE(IcrcOn({.global = GlobalRoute{.sgid = {1}}}), global);
}

// zlib's CRC-32 of the bytes before it, with ones for the VL and for the BTH's fifth byte.
TEST(Icrc, IsTheCrcOfThePacketAloneWhereverItIsAppended) {
  EXPECT_EQ(Hex(OnTheWire({}, {0xEE})),
            "ee"
            "0002000000070000"
            "0450ffff0000000000000000"
            "01020300"
            "f5417310");
}

TEST(ErfRecord, OfInfiniBandTakesOnlyWhatInfiniBandCarries) {
  const auto record = [](Link link, HeaderFormat format, uint32_t size) {
    HeaderBuilder builder({.format = format});
    const std::vector<uint8_t> payload(size);
    std::vector<uint8_t> bytes;
    MakeErfRecord(link, std::chrono::microseconds(2'500'000),
                  {&builder.Build({.payload_size = size}), payload}, bytes);
    return bytes;
  };
  // The ERF header, LRH, BTH and ICRC; only InfiniBand has a VCRC.
  EXPECT_EQ(record(Link::kInfiniBand, HeaderFormat::k9B, 4096).size(), 16 + 8 + 12 + 4096 + 4 + 2);
  EXPECT_EQ(record(Link::kOmniPath, HeaderFormat::k9B, 8192).size(), 16 + 8 + 12 + 8192 + 4);
  EXPECT_THROW(record(Link::kInfiniBand, HeaderFormat::k9B, 4100), std::invalid_argument);
  EXPECT_THROW(record(Link::kInfiniBand, HeaderFormat::k16B, 0), std::invalid_argument);
  // 2.5 s, type 28, 72 bytes of which 56 follow; then port 1 and a bypass PBC of 12 words.
  const std::vector<uint8_t> bypass = record(Link::kOmniPath, HeaderFormat::k16B, 0);
  EXPECT_EQ(Hex(std::span(bypass).first(32)),
            "00000080020000001c04004800000038"
            "01000000000000000c00001000000000");
}

TEST(CoarseClock, FollowsTheSteadyClock) {
  using std::chrono::steady_clock;
  for (int reading = 0; reading < 3; ++reading) {
    const auto before = steady_clock::now().time_since_epoch();
    const std::chrono::nanoseconds now = CoarseClock().Now();
    EXPECT_LE(now, steady_clock::now().time_since_epoch());
    EXPECT_GT(now, before - std::chrono::milliseconds(100));
    std::this_thread::sleep_for(std::chrono::milliseconds(60));
  }
}

struct Idle : Scheduler {
  void Schedule(QueuePair&) override {}
  bool Congested() override { return false; }
  void YieldCpu() override {}
};

// A device with room for so many packets, and a record of what was scheduled.
class BusyDevice : public testing::Test, Device, Idle {
 protected:
  bool Send(const OutgoingPacket&) override { return room_-- > 0; }
  void LoopBack(const Path&, const WorkRequest&) override {}
  void Schedule(QueuePair& qp) override { scheduled_.push_back(&qp); }
  void PostTwoAndRun(QueuePair& qp) {
    for (int count = 0; count < 2; ++count) engine_.Post(qp, {});
    engine_.Run(qp, Context::kWorkerThread);
  }

  int room_ = 0;
  std::vector<QueuePair*> scheduled_;
  CoarseClock clock_;
  SendEngine engine_{*this, clock_, *this};
  QueuePair first_{{}, {.timeout = 31}};
  QueuePair second_{{}, {.timeout = 31}};
};

TEST_F(BusyDevice, ServesEquallyStarvedQueuePairsInTurn) {
  PostTwoAndRun(first_);
  PostTwoAndRun(second_);
  engine_.DeviceReady();
  EXPECT_THAT(scheduled_, testing::ElementsAre(&first_, &second_, &first_));
}

TEST_F(BusyDevice, ServesOneThatSentNothingBeforeOneThatSentSome) {
  room_ = 1;
  PostTwoAndRun(first_);
  PostTwoAndRun(second_);
  engine_.DeviceReady();
  EXPECT_THAT(scheduled_, testing::ElementsAre(&first_, &second_, &second_));
}

TEST_F(BusyDevice, DoesNotHoldUpAQueuePairThatLoopsBack) {
  PostTwoAndRun(first_);
  QueuePair local({.port = {.lid = 5}, .dlid = 5}, {.timeout = 31});
  PostTwoAndRun(local);
  EXPECT_FALSE(local.has_work());
}

TEST_F(BusyDevice, LetsNobodyAheadOfAWaiterThatIsAboutToRun) {
  room_ = 1;
  PostTwoAndRun(first_);
  engine_.Post(second_, {});
  engine_.DeviceReady();
  engine_.Run(second_, Context::kWorkerThread);
  room_ = 1;
  engine_.Run(first_, Context::kWorkerThread);
  EXPECT_FALSE(first_.has_work());
  EXPECT_EQ(scheduled_.back(), &second_);
}

using Fields = std::map<std::string, std::string>;

struct Protocol {
  std::string name;  // In tshark.
  Link link;
  bool global;
};

class Wireshark : public testing::TestWithParam<Protocol> {
 protected:
  // Sends each kind of work as one packet and, where it can be, as three.
  static void SendEverything(Service service, Device& device) {
    Path path{.service = service,
              .port = {.lid = 0x5678},
              .dlid = 0x1234,
              .sl = 5,
              .vl = 3,
              .pkey = 0x8001,
              .destination_qp = 0xABCDE};
    if (GetParam().global) path.global = {{0xFE, 0x80}, {0xFE, 0xC0}, 0x12345, 0xAB, 64};
    QueuePair qp(path, {.mtu = 256, .first_psn = kPsnMask});
    CoarseClock clock;
    Idle scheduler;
    SendEngine engine(device, clock, scheduler);
    const std::vector<uint8_t> bytes(517, 0x55);
    for (int work = 0; work <= (service == Service::kRc ? 10 : 3); ++work) {
      const bool has_payload = work <= 4 || work == 8;
      for (const size_t size : has_payload ? std::vector{5, 517} : std::vector{0}) {
        engine.Post(qp,
                    {.work = static_cast<Work>(work),
                     .solicited = true,
                     .response_psn = 1000,
                     .payload = std::span(bytes).first(size),
                     .extensions = {1001, 1002, 5, 1004, 1005, 1006, 0x1007, 0x1008, 1009, 31}});
      }
    }
    engine.Run(qp, Context::kWorkerThread);
  }

  // The fields that tshark finds in each packet, less the protocol's name.
  static std::vector<Fields> Dissect(const std::string& file) {
    std::istringstream pdml(OutputOf(RunProcess({.words = {"tshark", "-n", "-r", file, "-T", "pdml",
                                                           "--disable-protocol", "rpcordma"}}),
                                     "tshark"));
    std::vector<Fields> packets;
    for (std::string line; std::getline(pdml, line);) {
      const auto attribute = [&](const std::string& name) {
        const size_t start = line.find(' ' + name + "=\"");
        const size_t value = start + name.size() + 3;
        return start == std::string::npos ? "" : line.substr(value, line.find('"', value) - value);
      };
      if (line == "<packet>") packets.emplace_back();
      std::string name = attribute("name");
      EXPECT_NE(name, "_ws.malformed");
      if (!name.starts_with(GetParam().name + ".")) continue;
      name.erase(0, GetParam().name.size() + 1);
      const std::string shown = attribute("show");
      packets.back()[name] =
          shown.starts_with("0x") ? std::to_string(std::stoull(shown, nullptr, 16)) : shown;
    }
    return packets;
  }
};

struct Expected {
  int opcode;
  int payload;
};

// Opcodes and header sizes as Linux's ib_pack.h and ib_hdrs.h give them.
const std::vector<Expected> kUcPackets{{4, 5},   {0, 256}, {1, 256}, {2, 5},   {5, 5},   {0, 256},
                                       {1, 256}, {3, 5},   {10, 5},  {6, 256}, {7, 256}, {8, 5},
                                       {11, 5},  {6, 256}, {7, 256}, {9, 5}};
const std::vector<Expected> kRcOnlyPackets{{23, 5}, {0, 256}, {1, 256}, {22, 5},   {12, 0},
                                           {19, 0}, {20, 0},  {16, 5},  {13, 256}, {14, 256},
                                           {15, 5}, {17, 0},  {18, 0}};

// Adds the fields of the extension headers, and returns their size.
int ExpectExtensions(int opcode, bool opa, Fields& fields) {
  const auto among = [&](std::initializer_list<int> opcodes) {
    return std::ranges::count(opcodes, opcode) > 0;
  };
  int size = 0;
  const auto add = [&](int bytes, const Fields& more) {
    size += bytes;
    // Wireshark's Omni-Path dissector stops at the BTH of a Write Only with Immediate.
    if (!opa || opcode != 11) fields.insert(more.begin(), more.end());
  };
  if (among({6, 10, 11, 12})) {
    add(16,
        {{"reth.va", "1001"}, {"reth.r_key", "1002"}, {"reth.dmalen", opcode == 6 ? "517" : "5"}});
  }
  if (among({19, 20})) {
    const std::string target = opa ? "atomiceth" : "reth";
    add(28, {{target + ".va", "1001"},
             {target + ".r_key", "1002"},
             {"atomiceth.swapdt", "1004"},
             {"atomiceth.cmpdt", "1005"}});
  }
  if (among({13, 15, 16, 17, 18})) add(4, {{"aeth.syndrome", "31"}, {"aeth.msn", "1009"}});
  if (opcode == 18) add(8, {{"atomicacketh.origremdt", "1006"}});
  if (among({3, 5, 9, 11})) add(4, {{opa ? "immdt.data" : "immdt", opa ? "4103" : "00:00:10:07"}});
  if (among({22, 23})) add(4, {{opa ? "ieth.r_key" : "ieth", opa ? "4104" : "00:00:10:08"}});
  fields["bth.se"] = among({2, 3, 4, 5, 9, 11, 22, 23}) ? "1" : "0";
  return size;
}

Fields ExpectedFields(const Protocol& protocol, Service service, const Expected& packet,
                      uint32_t psn) {
  const bool opa = protocol.link == Link::kOmniPath;
  const int pad = -packet.payload & 3;
  Fields fields{{"bth.opcode", std::to_string(static_cast<int>(service) | packet.opcode)},
                {"bth.m", "1"},
                {"bth.padcnt", std::to_string(pad)},
                {"bth.p_key", "32769"},
                {"bth.destqp", "703710"},
                {"bth.psn", std::to_string(psn)}};
  const int from_bth = 12 + ExpectExtensions(packet.opcode, opa, fields) + packet.payload + pad + 4;
  const std::string lrh = opa ? "9b." : "lrh.";
  fields.insert(
      {{lrh + (opa ? "sc" : "vl"), "3"},
       {lrh + "sl", "5"},
       {lrh + "dlid", "4660"},
       {lrh + "slid", "22136"},
       {opa ? "length" : "lrh.pktlen", std::to_string((8 + 40 * protocol.global + from_bth) / 4)}});
  if (protocol.global) {
    fields.insert({{"grh.tclass", "171"},
                   {"grh.flowlabel", "74565"},
                   {"grh.paylen", std::to_string(from_bth)},
                   {"grh.hoplmt", "64"},
                   {"grh.sgid", "fe80::"},
                   {"grh.dgid", "fec0::"}});
  }
  return fields;
}

TEST_P(Wireshark, DecodesEveryOpcodeToTheValuesPutIn) {
  const std::string file = testing::TempDir() + "/sent.pcap";
  CaptureDevice device(file, GetParam().link);
  std::vector<Fields> expected;
  for (const Service service : {Service::kRc, Service::kUc}) {
    SendEverything(service, device);
    std::vector<Expected> packets = kUcPackets;
    if (service == Service::kRc) std::ranges::copy(kRcOnlyPackets, std::back_inserter(packets));
    uint32_t next_psn = kPsnMask;
    for (const Expected& packet : packets) {
      const bool answers = packet.opcode >= 13 && packet.opcode <= 18;
      const uint32_t psn = !answers              ? next_psn++ % (1 << 24)
                           : packet.opcode <= 15 ? 1000 + packet.opcode - 13
                                                 : 1000;
      expected.push_back(ExpectedFields(GetParam(), service, packet, psn));
    }
  }
  device.Commit();

  std::vector<Fields> decoded = Dissect(file);
  ASSERT_EQ(decoded.size(), expected.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    for (const auto& [name, value] : expected[i]) {
      EXPECT_EQ(decoded[i][name], value) << name << " of frame " << i + 1;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Wireshark,
                         testing::Values(Protocol{"infiniband", Link::kInfiniBand, false},
                                         Protocol{"infiniband", Link::kInfiniBand, true},
                                         Protocol{"opa", Link::kOmniPath, false},
                                         Protocol{"opa", Link::kOmniPath, true}),
                         [](const auto& info) {
                           return info.param.name + (info.param.global ? "_grh" : "");
                         });

}  // namespace
}  // namespace ibverify::transport
