// The reference header builder and send engine, against the properties that any must have.
#include "src/transport/properties/properties.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "property_tests/packets/verdict.h"
#include "src/draw/draw.h"
#include "src/transport/properties/packets.h"

namespace ibverify::transport {
namespace {

RC_GTEST_PROP(Headers, DecodeToWhatWasBuilt, ()) {
  HeadersDecodeToWhatWasBuilt(ReferenceImplementation());
}

RC_GTEST_PROP(Headers, AreReusedOnlyWhenNothingElseChanges, ()) {
  HeadersAreReusedOnlyWhenNothingElseChanges(ReferenceImplementation());
}

RC_GTEST_PROP(Engine, DeliversWhatWasPostedUnderRefusalsAndYields, ()) {
  const std::string pcap = EngineDeliversUnderRefusalsAndYields(ReferenceImplementation());
  RC_ASSERT(model::VerdictOn(pcap).Complaints() == "");
}

RC_GTEST_PROP(Engine, LoopsBackExactlyThePortsOwnLids, ()) {
  EngineLoopsBackExactlyThePortsOwnLids(ReferenceImplementation());
}

RC_GTEST_PROP(Engine, YieldsOnceItsSliceHasPassed, ()) {
  EngineYieldsOnceItsSliceHasPassed(ReferenceImplementation());
}

// This one is the reference's alone: hfi1 lets a queue pair that has not waited go first.
RC_GTEST_PROP(Engine, StarvesNoQueuePair, ()) {
  Surroundings world;
  ReferenceEngine engine(world);
  std::minstd_rand random(Draw(0, UINT32_MAX));
  const Bytes payload(600);
  const uint32_t count = Draw(2, 6);
  for (uint32_t i = 0; i < count; ++i) {
    engine.AddQueuePair({.dlid = 1, .destination_qp = i}, {.mtu = 256, .depth = 2});
  }
  std::vector<uint32_t> rounds_unserved(count);
  for (int round = 0; round < 60; ++round) {
    // Some are greedy, and some slip in one small packet just as room appears.
    for (uint32_t i = 0; i < count; ++i) {
      const size_t size = i % 2 == 0 ? payload.size() : 0;
      if (size != 0 || !engine.queue_pair(i).has_work()) {
        engine.Post(i, {.payload = std::span(payload).first(size)});
      }
    }
    std::vector<int64_t> starvation;
    for (uint32_t i = 0; i < count; ++i) starvation.push_back(engine.Starvation(i));
    world.wire.clear();
    world.room += 1 + random() % 3;
    engine.DeviceReady();
    RunAllInAnyOrder(engine, count, world, random);
    RC_ASSERT(!world.wire.empty());
    const uint32_t served_first = Decoded(world.wire.front()).destination_qp();
    RC_ASSERT(starvation[served_first] == std::ranges::max(starvation));
    for (uint32_t& rounds : rounds_unserved) ++rounds;
    for (const Bytes& record : world.wire) rounds_unserved[Decoded(record).destination_qp()] = 0;
    for (uint32_t i = 0; i < count; ++i) {
      RC_ASSERT(rounds_unserved[i] <= 2 * count);
      RC_ASSERT(engine.Starvation(i) >= rounds_unserved[i]);
    }
  }
}

}  // namespace
}  // namespace ibverify::transport
