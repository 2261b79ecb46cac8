// The header builder against the checker's decoder, and the send engine against a fickle device.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <deque>
#include <random>

#include "property_tests/draw/draw.h"
#include "property_tests/packets/verdict.h"
#include "src/formats/capture/decode.h"
#include "src/transport/capture_device.h"

namespace ibverify::transport {
namespace {

using capture::Big16;
using capture::Big32;
using capture::Big64;
using std::chrono::nanoseconds;
using Bytes = std::vector<uint8_t>;

constexpr std::array<uint32_t, 7> kMtus{256, 512, 1024, 2048, 4096, 8192, 10240};

uint32_t Draw32() { return Draw(0, UINT32_MAX); }
uint64_t Draw64() { return uint64_t{Draw32()} << 32 | Draw32(); }

Bytes Noise(size_t size) {
  Bytes bytes(size);
  std::ranges::generate(bytes, std::minstd_rand(Draw32()));
  return bytes;
}

// Its destination is not the port itself.
Path AnyPath() {
  const bool is_16b = DrawFlag();
  const uint8_t lmc = Draw(0, 7);
  Path path{
      .format = is_16b ? HeaderFormat::k16B : HeaderFormat::k9B,
      .service = DrawFlag() ? Service::kUc : Service::kRc,
      .port = {.lid = Draw(128, is_16b ? 0x7FFFFF : 0x7FFF) >> lmc << lmc, .lmc = lmc},
      .source_path_bits = static_cast<uint8_t>(Draw(0, (1 << lmc) - 1)),
      .dlid = is_16b ? Draw(DrawFlag() ? 0xF00000 : 0x800000, 0xFFFFFE) : Draw(0x8000, 0xBFFF),
      .sl = static_cast<uint8_t>(Draw(0, 15)),
      .vl = static_cast<uint8_t>(Draw(0, is_16b ? 31 : 15)),
      .pkey = static_cast<uint16_t>(Draw(0, 0xFFFF)),
      .destination_qp = Draw(2, 0xFFFFFF)};
  if (DrawFlag()) {
    path.global = {.sgid = {0xFE, 0x80, 1},
                   .dgid = {0xFE, 0x80, 2},
                   .flow_label = Draw(0, 0xFFFFF),
                   .traffic_class = static_cast<uint8_t>(Draw(0, 255)),
                   .hop_limit = static_cast<uint8_t>(Draw(0, 255))};
  }
  return path;
}

// The packet views `record`.
capture::Packet Decoded(const Bytes& record) {
  capture::Packet packet;
  RC_ASSERT(Decode({.link_type = kErfLinkType,
                    .bytes = record,
                    .wire_size = static_cast<uint32_t>(record.size())},
                   packet));
  return packet;
}

Bytes RecordOf(const OutgoingPacket& packet, Link link = Link::kOmniPath) {
  Bytes record;
  MakeErfRecord(link, {}, packet, record);
  return record;
}

Bytes PayloadOf(const capture::Packet& packet) {
  const int size = packet.payload_size();
  RC_ASSERT(size >= 0);
  RC_ASSERT(packet.size <= packet.bytes.size());
  return {packet.at(packet.payload_offset()), packet.at(packet.payload_offset() + size)};
}

bool Becn(const capture::Packet& packet) {
  return packet.is_16b() ? *packet.at(3) >> 7 : *packet.at(packet.bth + 4) >> 6 & 1;
}
bool MigReq(const capture::Packet& packet) {
  return packet.is_16b() ? *packet.at(packet.bth + 4) >> 7 : *packet.at(packet.bth + 1) >> 6 & 1;
}

void AssertAddressed(const capture::Packet& packet, const Path& path) {
  const bool is_16b = path.format == HeaderFormat::k16B;
  RC_ASSERT(packet.is_16b() == is_16b);
  RC_ASSERT(packet.dlid() == path.dlid);
  RC_ASSERT(packet.slid() == path.port.lid + path.source_path_bits);
  RC_ASSERT((is_16b ? capture::Little32(packet.at(4)) >> 20 & 31 : *packet.at(0) >> 4) == path.vl);
  RC_ASSERT(is_16b || *packet.at(1) >> 4 == path.sl);
  RC_ASSERT(Big16(packet.at(packet.bth + 2)) == path.pkey);
  RC_ASSERT(packet.destination_qp() == path.destination_qp);
  RC_ASSERT(packet.has_grh == (path.global && (!is_16b || path.dlid >= 0xF00000)));
  if (!packet.has_grh) return;
  const GlobalRoute& route = *path.global;
  RC_ASSERT(Big32(packet.grh()) == (6U << 28 | route.traffic_class << 20 | route.flow_label));
  RC_ASSERT(Big16(packet.grh() + 4) == packet.size - packet.bth);
  RC_ASSERT(packet.grh()[7] == route.hop_limit);
  RC_ASSERT(std::equal(route.sgid.begin(), route.sgid.end(), packet.grh() + 8));
  RC_ASSERT(std::equal(route.dgid.begin(), route.dgid.end(), packet.grh() + 24));
}

void AssertExtended(const capture::Packet& packet, const Extensions& put) {
  const capture::Opcode& opcode = packet.opcode();
  const uint8_t* first = packet.at(packet.bth + capture::kBthSize);
  const uint8_t* end = packet.at(packet.payload_offset());
  if (opcode.has(capture::kReth) || opcode.has(capture::kAtomicEth)) {
    RC_ASSERT(Big64(first) == put.remote_address);
    RC_ASSERT(Big32(first + 8) == put.rkey);
  }
  RC_ASSERT(!opcode.has(capture::kReth) || packet.dma_length() == put.dma_length);
  RC_ASSERT(!opcode.has(capture::kAtomicEth) || Big64(first + 12) == put.swap_or_add);
  RC_ASSERT(!opcode.has(capture::kAtomicEth) || Big64(first + 20) == put.compare);
  RC_ASSERT(!opcode.has(capture::kAeth) || Big32(first) == (put.syndrome << 24 | put.msn));
  RC_ASSERT(!opcode.has(capture::kAtomicAckEth) || Big64(end - 8) == put.original);
  RC_ASSERT(!opcode.has(capture::kImmDt) || Big32(end - 4) == put.immediate);
  RC_ASSERT(!opcode.has(capture::kIeth) || Big32(end - 4) == put.invalidate_rkey);
}

RC_GTEST_PROP(Headers, DecodeToWhatWasBuilt, ()) {
  const Path path = AnyPath();
  HeaderBuilder builder(path);
  // Several, as each header is an edit of the one before.
  for (uint32_t count = Draw(1, 4); count > 0; --count) {
    const uint32_t operation = Draw(0, path.service == Service::kRc ? 22 : 11);
    const Bytes payload = Noise(Draw(0, kMtus[Draw(0, kMtus.size() - 1)]));
    const PacketFields fields{static_cast<Operation>(operation + (operation >= 21)), DrawFlag(),
                              DrawFlag(), Draw(0, kPsnMask), static_cast<uint32_t>(payload.size())};
    const Extensions extensions{Draw64(), Draw32(), Draw32(), Draw64(),          Draw64(),
                                Draw64(), Draw32(), Draw32(), Draw(0, 0xFFFFFF), 0x61};
    const Bytes record = RecordOf({&builder.Build(fields, extensions), payload});
    const capture::Packet packet = Decoded(record);
    RC_ASSERT(packet.size == packet.wire_size);
    AssertAddressed(packet, path);
    AssertExtended(packet, extensions);
    RC_ASSERT(packet.code() == (Raw(path.service) | Raw(fields.operation)));
    RC_ASSERT(*packet.at(packet.bth + 1) >> 7 == fields.solicited);
    RC_ASSERT(Big32(packet.at(packet.bth + 8)) ==
              (uint32_t{fields.ack_request} << 31 | fields.psn));
    RC_ASSERT(PayloadOf(packet) == payload);
  }
}

RC_GTEST_PROP(Headers, AreReusedOnlyWhenNothingElseChanges, ()) {
  const Path path = AnyPath();
  const Bytes payload(256);
  HeaderBuilder builder(path);
  bool migrated = true;
  bool previous_is_plain = false;
  uint64_t reusable = 0;
  for (uint32_t psn = 0, count = Draw(1, 30); psn < count; ++psn) {
    const bool becn = Draw(0, 3) == 3;
    const bool migrates = Draw(0, 7) == 7;
    if (becn) builder.RequestBecn();
    if (migrates)
      builder.SetMigration((migrated = !migrated) ? Migration::kMigrated : Migration::kArmed);
    const Bytes record = RecordOf(
        {&builder.Build({.operation = Operation::kSendMiddle, .psn = psn, .payload_size = 256}),
         payload});
    const capture::Packet packet = Decoded(record);
    RC_ASSERT(packet.psn() == psn);
    RC_ASSERT(Becn(packet) == becn);
    RC_ASSERT(MigReq(packet) == migrated);
    const bool is_plain = migrated && !becn && !packet.has_grh;
    reusable += previous_is_plain && is_plain;
    previous_is_plain = is_plain;
  }
  RC_ASSERT(builder.reused() == reusable);
}

// All that the engine is given, in one.
struct World : Device, Clock, Scheduler {
  bool Send(const OutgoingPacket& packet) override {
    if (room == 0) return false;
    --room;
    wire.push_back(RecordOf(packet));
    now += packet_time;
    return true;
  }
  void LoopBack(const Path&, const WorkRequest& request) override {
    looped.emplace_back(request.payload.begin(), request.payload.end());
  }
  nanoseconds Now() override { return now; }
  void Schedule(QueuePair& qp) override { runnable.push_back(&qp); }
  bool Congested() override { return congested; }
  void YieldCpu() override { yields.push_back(wire.size()); }

  void RunOne(size_t index = 0, Context context = Context::kWorkerThread) {
    QueuePair* qp = runnable[index];
    runnable.erase(runnable.begin() + index);
    engine.Run(*qp, context);
  }
  void RunAllInAnyOrder() {
    while (!runnable.empty()) {
      congested = random() % 2 != 0;
      RunOne(random() % runnable.size(), random() % 2 ? Context::kCaller : Context::kWorkerThread);
    }
  }
  void MakeRoom(size_t packets) {
    room += packets;
    engine.DeviceReady();
  }

  SendEngine engine{*this, *this, *this};
  std::minstd_rand random{Draw32()};
  size_t room = 0;
  bool congested = false;
  nanoseconds now{};
  nanoseconds packet_time{};
  std::deque<QueuePair*> runnable;
  std::vector<Bytes> wire;
  std::vector<Bytes> looped;
  std::vector<size_t> yields;  // How many packets had gone at each.
};

// What a receiver makes of the packets to one QP.
std::vector<Bytes> Reassemble(const std::vector<Bytes>& wire, uint32_t qp,
                              const QueuePairOptions& options) {
  std::vector<Bytes> messages;
  uint32_t psn = options.first_psn;
  for (const Bytes& record : wire) {
    const capture::Packet packet = Decoded(record);
    if (packet.destination_qp() != qp) continue;
    RC_ASSERT((Big32(packet.at(packet.bth + 8)) & INT32_MAX) == psn);
    const bool is_read = packet.opcode().verb == capture::Verb::kRead;
    const uint32_t used = is_read ? (packet.dma_length() + options.mtu - 1) / options.mtu : 1;
    psn = (psn + std::max(used, 1U)) % (1 << 24);
    if (packet.opcode().starts_message()) messages.emplace_back();
    RC_ASSERT(!messages.empty());
    std::ranges::copy(PayloadOf(packet), std::back_inserter(messages.back()));
  }
  return messages;
}

struct Sender {
  explicit Sender(uint32_t number)
      : options{.mtu = kMtus[Draw(0, 3) == 3 ? Draw(0, kMtus.size() - 1) : 0],
                .first_psn = DrawFlag() ? kPsnMask - Draw(0, 3) : Draw(0, kPsnMask),
                .timeout = static_cast<uint8_t>(Draw(0, 4)),
                .depth = Draw(1, 6)},
        qp(Numbered(AnyPath(), number), options) {
    for (uint32_t count = Draw(1, 6); count > 0; --count) {
      const auto work = static_cast<Work>(Draw(0, qp.path().service == Service::kRc ? 7 : 3));
      const uint32_t length = Draw(0, 3) * options.mtu + (DrawFlag() ? Draw(0, options.mtu) : 0);
      payloads.push_back(Noise(work < Work::kRead ? length : 0));
      unposted.push_back(
          {.work = work, .payload = payloads.back(), .extensions = {.dma_length = length}});
    }
  }
  static Path Numbered(Path path, uint32_t number) {
    path.destination_qp = number;
    return path;
  }

  QueuePairOptions options;
  QueuePair qp;
  std::vector<Bytes> payloads;
  std::deque<WorkRequest> unposted;
};

RC_GTEST_PROP(Engine, DeliversWhatWasPostedUnderRefusalsAndYields, ()) {
  World world;
  world.packet_time = nanoseconds(Draw(0, 4000));
  std::deque<Sender> senders;
  for (uint32_t number = Draw(2, 4); number >= 2; --number) senders.emplace_back(number);
  for (int round = 0; round < 300; ++round) {
    for (Sender& sender : senders) {
      while (!sender.unposted.empty() && world.random() % 4 != 0 &&
             world.engine.Post(sender.qp, sender.unposted.front())) {
        sender.unposted.pop_front();
      }
    }
    world.RunAllInAnyOrder();
    if (world.room == 0) world.MakeRoom(world.random() % 4);
  }
  for (Sender& sender : senders) {
    RC_ASSERT(Reassemble(world.wire, sender.qp.path().destination_qp, sender.options) ==
              sender.payloads);
  }
  std::string capture = capture::PcapHeader(kErfLinkType);
  for (const Bytes& record : world.wire) capture::AppendPcapRecord(capture, {}, record);
  RC_ASSERT(model::VerdictOn(capture).Complaints() == "");
}

RC_GTEST_PROP(Engine, LoopsBackExactlyThePortsOwnLids, ()) {
  Path path = AnyPath();
  const uint32_t own = 1 << path.port.lmc;
  path.dlid = path.port.lid + (DrawFlag() ? Draw(0, own - 1) : DrawFlag() ? own : -1);
  QueuePair qp(path, {});
  World world;
  world.room = 1;
  const Bytes payload = Noise(Draw(0, 100));
  world.engine.Post(qp, {.payload = payload});
  world.RunOne();
  const bool is_own = path.dlid >= path.port.lid && path.dlid < path.port.lid + own;
  RC_ASSERT(world.looped == (std::vector<Bytes>(is_own, payload)));
  RC_ASSERT(world.wire.size() == (is_own ? 0U : 1U));
}

RC_GTEST_PROP(Engine, YieldsOnceItsSliceHasPassed, ()) {
  const Path path = AnyPath();
  const uint8_t timeout = Draw(0, 31);
  QueuePair qp(path, {.mtu = 256, .timeout = timeout});
  const bool times_out = path.service == Service::kRc && timeout != 0;
  const int64_t slice = (times_out ? int64_t{4096} << timeout : 5'000'000'000) / 8;
  World world;
  world.room = SIZE_MAX;
  world.congested = DrawFlag();
  // The slice ends exactly on a packet, which is not yet "later".
  const size_t turn = (1 << Draw(0, 2)) + 1;
  world.packet_time = nanoseconds(slice / (turn - 1));
  const Bytes payload(3 * turn * 256);
  world.engine.Post(qp, {.payload = payload});
  const Context context = DrawFlag() ? Context::kCaller : Context::kWorkerThread;
  world.RunOne(0, context);
  const bool goes_on = context == Context::kWorkerThread && !world.congested;
  RC_ASSERT(world.wire.size() == (goes_on ? 3 * turn : turn));
  RC_ASSERT(world.yields == (goes_on ? std::vector{turn, 2 * turn} : std::vector<size_t>()));
  RC_ASSERT(world.runnable.size() == (goes_on ? 0U : 1U));
}

RC_GTEST_PROP(Engine, StarvesNoQueuePair, ()) {
  World world;
  const Bytes payload(600);
  const uint32_t count = Draw(2, 6);
  std::deque<QueuePair> qps;
  for (uint32_t i = 0; i < count; ++i) {
    qps.emplace_back(Path{.dlid = 1, .destination_qp = i},
                     QueuePairOptions{.mtu = 256, .depth = 2});
  }
  std::vector<uint32_t> rounds_unserved(count);
  for (int round = 0; round < 60; ++round) {
    // Some are greedy, and some slip in one small packet just as room appears.
    for (uint32_t i = 0; i < count; ++i) {
      const size_t size = i % 2 == 0 ? payload.size() : 0;
      if (size != 0 || !qps[i].has_work()) {
        world.engine.Post(qps[i], {.payload = std::span(payload).first(size)});
      }
    }
    std::vector<int64_t> starvation;
    for (const QueuePair& qp : qps) starvation.push_back(world.engine.Starvation(qp));
    world.wire.clear();
    world.MakeRoom(1 + world.random() % 3);
    world.RunAllInAnyOrder();
    RC_ASSERT(!world.wire.empty());
    const uint32_t served_first = Decoded(world.wire.front()).destination_qp();
    RC_ASSERT(starvation[served_first] == std::ranges::max(starvation));
    for (uint32_t& rounds : rounds_unserved) ++rounds;
    for (const Bytes& record : world.wire) rounds_unserved[Decoded(record).destination_qp()] = 0;
    for (uint32_t i = 0; i < count; ++i) {
      RC_ASSERT(rounds_unserved[i] <= 2 * count);
      RC_ASSERT(world.engine.Starvation(qps[i]) >= rounds_unserved[i]);
    }
  }
}

}  // namespace
}  // namespace ibverify::transport
