// hfi1_do_send() against the reference's send engine.
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "hw_tests/driver/hfi1/draws.h"
#include "hw_tests/driver/hfi1/fields.h"
#include "hw_tests/driver/hfi1/properties.h"
#include "src/draw/draw.h"
#include "src/draw/noise.h"
#include "src/transport/properties/packets.h"
#include "src/transport/properties/properties.h"
#include "verify/check.h"

namespace ibverify::driver {
namespace {

using transport::Context;
using transport::Surroundings;

// Keeps the packets that it takes whole, for comparing.
struct Recorder : Surroundings {
  bool Send(const transport::OutgoingPacket& packet) override {
    if (!Surroundings::Send(packet)) return false;
    packets.push_back({*packet.header, {packet.payload.begin(), packet.payload.end()}});
    return true;
  }

  std::vector<SentPacket> packets;
};

// Compares what one run did, and forgets it.
void CompareRuns(Recorder& in_linux, Recorder& in_reference) {
  for (size_t i = 0; i < std::min(in_linux.packets.size(), in_reference.packets.size()); ++i) {
    SentPacket& packet = in_linux.packets[i];
    SetPsn(packet.header, PsnOf(packet.header) & transport::kPsnMask);
    ComparePackets(packet.view(), in_reference.packets[i].view());
  }
  Case::Compare("the number of requests looped back", in_linux.looped.size(),
                in_reference.looped.size());
  if (in_linux.looped != in_reference.looped) Case::Fail("other bytes were looped back");
  Case::Compare("the number of packets in this turn", in_linux.packets.size(),
                in_reference.packets.size());
  Case::Compare("the number of packets refused", in_linux.refusals, in_reference.refusals);
  for (Recorder* world : {&in_linux, &in_reference}) {
    // Linux may yield once more before it finds the queue empty.
    std::erase(world->yields, world->packets.size());
  }
  Case::Compare("the list of packets after which the CPU is yielded", in_linux.yields,
                in_reference.yields);
  for (Recorder* world : {&in_linux, &in_reference}) {
    world->packets.clear();
    world->wire.clear();
    world->looped.clear();
    world->yields.clear();
    world->refusals = 0;
  }
}

void SameTurns(Case& owner) {
  transport::Path path = transport::DrawPath();
  const uint32_t own = 1U << path.port.lmc;
  const uint32_t near[] = {path.port.lid - 1, path.port.lid + own, path.port.lid,
                           path.port.lid + own - 1};
  if (const uint32_t place = Draw(0, 15); place >= 12) path.dlid = near[place - 12];
  const transport::QueuePairOptions options{.mtu = transport::kMtus[Draw(0, 2)],
                                            .first_psn = DrawPsn() & transport::kPsnMask,
                                            .timeout = static_cast<uint8_t>(Draw(10, 20))};
  const int64_t slice = std::chrono::nanoseconds(transport::QueuePair(path, options).time_slice()) /
                        owner.kernel().tick();
  const int64_t packet_ticks = (slice >> Draw(0, 2)) + Draw(0, 1);
  const size_t room = DrawFlag() ? Draw(0, 4) : 1000;

  Recorder linux_world, reference_world;
  const std::array<Recorder*, 2> worlds{&linux_world, &reference_world};
  for (Recorder* world : worlds) {
    world->packet_time = packet_ticks * owner.kernel().tick();
    world->room = room;
  }
  const std::array<std::unique_ptr<transport::EngineUnderTest>, 2> engines{
      Hfi1Implementation(owner).make_engine(linux_world),
      transport::ReferenceImplementation().make_engine(reference_world)};
  for (const auto& engine : engines) engine->AddQueuePair(path, options);

  for (uint32_t steps = Draw(2, 24); steps > 0; --steps) {
    Step step;
    const size_t kind = step.Kind({1, 5, 9, 3});
    if (kind == 1) {
      const transport::WorkRequest request = PickRequest(step, path.service, options.mtu);
      for (const auto& engine : engines) engine->Post(0, request);
    } else if (kind == 2) {
      const Context context = step.OneIn(3) ? Context::kCaller : Context::kWorkerThread;
      linux_world.congested = reference_world.congested = step.OneIn(3);
      if (engines[1]->Scheduled(0) && !engines[0]->Scheduled(0)) {
        Case::Fail("the queue pair has packets to send, but is not scheduled");
      }
      for (const auto& engine : engines) {
        if (engine->Scheduled(0)) engine->Run(0, context);
      }
      CompareRuns(linux_world, reference_world);
    } else if (kind == 3) {
      const size_t more = step.Below(8);
      for (Recorder* world : worlds) world->room += more;
      for (const auto& engine : engines) engine->DeviceReady();
    }
  }
}

// One that sent nothing counts one more, and waits at the front. One that sent starts afresh.
void CountsStarvation(Case& owner) {
  constexpr size_t kQps = 3;
  Hfi1 hfi1(owner, {.use_ahg = false});
  size_t room = 0, taken = 0;
  bool refused = false;
  hfi1.on_packet = [&](size_t, const SentPacket&) {
    refused = taken == room;
    taken += !refused;
    return !refused;
  };
  for (size_t qp = 0; qp < kQps; ++qp) {
    hfi1.AddQueuePair({.service = DrawFlag() ? transport::Service::kUc : transport::Service::kRc,
                       .port = {.lid = 1},
                       .dlid = 2},
                      {.mtu = 256});
  }
  std::array<uint32_t, kQps> starved{};
  int waiters = 0;
  for (uint32_t steps = Draw(2, 24); steps > 0; --steps) {
    Step step;
    const size_t kind = step.Kind({1, 3, 6, 3});
    const size_t qp = step.Below(kQps);
    if (kind == 1) hfi1.Post(qp, {.work = {.payload = NoiseAt(0, size_t{256} * step.Below(3))}});
    if (kind == 3) {
      room += step.Below(3);
      waiters = 0;
      hfi1.WakeWaiters();
    }
    if (kind != 1 && kind != 2) continue;
    const size_t before = taken;
    refused = false;
    hfi1.Run(qp, true);
    const bool sent = taken > before;
    starved[qp] = sent ? 0 : starved[qp] + refused;
    const bridge_qp_state state = hfi1.Inspect(qp);
    Case::Compare("starved_cnt", state.starved_cnt, starved[qp]);
    if (!refused) continue;
    Case::Compare("the place among the waiters", state.place_among_waiters, sent ? waiters : 0);
    ++waiters;
  }
}

void DeliversSoundPackets(Case& owner) {
  const std::string pcap = EngineDeliversUnderRefusalsAndYields(Hfi1Implementation(owner));
  const std::vector<std::string> ids{"packet.*"};
  for (const Result& result :
       Check(AssembleEvidence(ReadDocuments("hfi1.pcap", pcap, EvidenceFormats())), ids)) {
    if (!result.witnesses.empty()) Case::Fail("{}: {}", result.id, result.witnesses[0].text);
    // The ICRC is the adapter's work.
    if (result.status == Status::kSkipped && result.id != "packet.icrc") {
      Case::Fail("{} could not be checked: {}", result.id, result.reason);
    }
  }
}

}  // namespace

std::vector<Property> SendEngineProperties() {
  return {
      {"same-turns", SameTurns},
      {"follows-the-protocol", FollowsTheProtocol},
      {"tid-requests", RequestsByTidRdma},
      {"tid-responses", AnswersByTidRdma},
      {"counts-starvation", CountsStarvation},
      {"loops-back",
       [](Case& owner) { EngineLoopsBackExactlyThePortsOwnLids(Hfi1Implementation(owner)); }},
      {"yields", [](Case& owner) { EngineYieldsOnceItsSliceHasPassed(Hfi1Implementation(owner)); }},
      {"delivers-sound-packets", DeliversSoundPackets}};
}

}  // namespace ibverify::driver
