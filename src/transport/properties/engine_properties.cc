// A send engine against a device that often has no room.
#include <rapidcheck/Assertions.h>

#include <algorithm>

#include "src/draw/draw.h"
#include "src/draw/noise.h"
#include "src/transport/capture_device.h"
#include "src/transport/properties/packets.h"
#include "src/transport/properties/properties.h"

namespace ibverify::transport {
namespace {

using std::chrono::nanoseconds;

struct Sender {
  Path path;
  QueuePairOptions options;
  std::vector<WorkRequest> requests;
  size_t posted = 0;
};

Sender DrawSender(uint32_t destination_qp, uint32_t largest_mtu) {
  Sender sender{.path = DrawPath(),
                .options = {.mtu = kMtus[Draw(0, 3) == 3 ? Draw(0, kMtus.size() - 1) : 0],
                            .first_psn = DrawFlag() ? kPsnMask - Draw(0, 3) : Draw(0, kPsnMask),
                            .timeout = static_cast<uint8_t>(Draw(0, 4)),
                            .depth = Draw(1, 6)}};
  sender.path.destination_qp = destination_qp;
  const uint32_t mtu = sender.options.mtu = std::min(sender.options.mtu, largest_mtu);
  for (uint32_t count = Draw(1, 6); count > 0; --count) {
    const auto work = static_cast<Work>(Draw(0, sender.path.service == Service::kRc ? 7 : 3));
    const uint32_t length = Draw(0, 3) * mtu + (DrawFlag() ? Draw(0, mtu) : 0);
    sender.requests.push_back({.work = work,
                               .payload = DrawNoise(work < Work::kRead ? length : 0),
                               .extensions = {.dma_length = length}});
  }
  return sender;
}

// Puts the messages to one QP together again, as a receiver does.
void AssertReceived(const std::vector<Bytes>& wire, const Sender& sender, uint32_t psn_mask) {
  const uint32_t mtu = sender.options.mtu;
  std::vector<Bytes> messages;
  uint32_t psn = sender.options.first_psn;
  for (const Bytes& record : wire) {
    const capture::Packet packet = Decoded(record);
    if (packet.destination_qp() != sender.path.destination_qp) continue;
    RC_ASSERT((capture::Big32(packet.at(packet.bth + 8)) & INT32_MAX) == psn);
    const std::span<const uint8_t> payload = PayloadOf(packet);
    const bool is_read = packet.opcode().verb == capture::Verb::kRead;
    const uint32_t used = is_read ? (packet.dma_length() + mtu - 1) / mtu : 1;
    psn = (psn + std::max(used, 1U)) & psn_mask;
    if (packet.opcode().starts_message()) messages.emplace_back();
    RC_ASSERT(!messages.empty());
    messages.back().insert(messages.back().end(), payload.begin(), payload.end());
  }
  RC_ASSERT(messages.size() == sender.requests.size());
  for (size_t i = 0; i < messages.size(); ++i) {
    RC_ASSERT(std::ranges::equal(messages[i], sender.requests[i].payload));
  }
}

}  // namespace

void RunAllInAnyOrder(EngineUnderTest& engine, size_t qps, Surroundings& world,
                      std::minstd_rand& random) {
  constexpr int kMostRuns = 10'000;
  for (int runs = 0;; ++runs) {
    std::vector<size_t> scheduled;
    for (size_t qp = 0; qp < qps; ++qp) {
      if (engine.Scheduled(qp)) scheduled.push_back(qp);
    }
    if (scheduled.empty()) return;
    RC_ASSERT(runs < kMostRuns);
    world.congested = random() % 2 != 0;
    const size_t qp = scheduled[random() % scheduled.size()];
    engine.Run(qp, random() % 2 != 0 ? Context::kCaller : Context::kWorkerThread);
  }
}

std::string EngineDeliversUnderRefusalsAndYields(const Implementation& implementation) {
  Surroundings world;
  world.packet_time = nanoseconds(Draw(0, 4000)) + implementation.tick * Draw(0, 1);
  std::minstd_rand random(Draw(0, UINT32_MAX));
  const std::unique_ptr<EngineUnderTest> engine = implementation.make_engine(world);
  std::vector<Sender> senders;
  for (uint32_t number = Draw(2, 4); number >= 2; --number) {
    const Sender& sender = senders.emplace_back(DrawSender(number, implementation.largest_mtu));
    engine->AddQueuePair(sender.path, sender.options);
  }
  for (int round = 0; round < 300; ++round) {
    bool all_posted = true;
    for (size_t qp = 0; qp < senders.size(); ++qp) {
      Sender& sender = senders[qp];
      while (sender.posted < sender.requests.size() && random() % 4 != 0 &&
             engine->Post(qp, sender.requests[sender.posted])) {
        ++sender.posted;
      }
      all_posted &= sender.posted == sender.requests.size();
    }
    RunAllInAnyOrder(*engine, senders.size(), world, random);
    if (world.room > 0 && all_posted) break;
    if (world.room > 0) continue;
    world.room = random() % 4;
    engine->DeviceReady();
  }
  for (const Sender& sender : senders) AssertReceived(world.wire, sender, implementation.psn_mask);
  std::string pcap = capture::PcapHeader(kErfLinkType);
  for (const Bytes& record : world.wire) capture::AppendPcapRecord(pcap, {}, record);
  return pcap;
}

void EngineLoopsBackExactlyThePortsOwnLids(const Implementation& implementation) {
  Path path = DrawPath();
  const uint32_t own = 1 << path.port.lmc;
  path.dlid = path.port.lid + (DrawFlag() ? Draw(0, own - 1) : DrawFlag() ? own : -1);
  Surroundings world;
  world.room = 1;
  const std::unique_ptr<EngineUnderTest> engine = implementation.make_engine(world);
  engine->AddQueuePair(path, {});
  const std::span<const uint8_t> payload = DrawNoise(Draw(0, 100));
  engine->Post(0, {.payload = payload});
  engine->Run(0, Context::kWorkerThread);
  const bool is_own = path.dlid >= path.port.lid && path.dlid < path.port.lid + own;
  RC_ASSERT(world.wire.size() == (is_own ? 0U : 1U));
  RC_ASSERT(world.looped == (std::vector<Bytes>(is_own, Bytes(payload.begin(), payload.end()))));
}

void EngineYieldsOnceItsSliceHasPassed(const Implementation& implementation) {
  const Path path = DrawPath();
  const uint8_t timeout = Draw(0, 31);
  const bool times_out = path.service == Service::kRc && timeout != 0;
  const int64_t slice =
      nanoseconds(times_out ? int64_t{4096} << timeout : 5'000'000'000) / 8 / implementation.tick;
  // The slice often ends exactly on a packet, which is not yet "later", or one tick before it.
  const int64_t packet_ticks = std::max<int64_t>(1, (slice >> Draw(0, 2)) + Draw(0, 1));
  const size_t turn = slice / packet_ticks + 1;

  Surroundings world;
  world.room = SIZE_MAX;
  world.congested = DrawFlag();
  world.packet_time = packet_ticks * implementation.tick;
  const std::unique_ptr<EngineUnderTest> engine = implementation.make_engine(world);
  engine->AddQueuePair(path, {.mtu = 256, .timeout = timeout});
  engine->Post(0, {.payload = NoiseAt(0, 3 * turn * 256)});
  const Context context = DrawFlag() ? Context::kCaller : Context::kWorkerThread;
  engine->Run(0, context);

  const bool goes_on = context == Context::kWorkerThread && !world.congested;
  const size_t packets_sent = world.wire.size();
  RC_ASSERT(packets_sent == (goes_on ? 3 * turn : turn));
  std::erase(world.yields, 3 * turn);  // It may yield once more before it finds the queue empty.
  RC_ASSERT(world.yields == (goes_on ? std::vector{turn, 2 * turn} : std::vector<size_t>()));
  RC_ASSERT(engine->Scheduled(0) == !goes_on);
}

}  // namespace ibverify::transport
