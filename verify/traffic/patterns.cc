#include "verify/traffic/patterns.h"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>

#include "src/fabric/generate/random.h"
#include "verify/forwarding/forwarding.h"
#include "verify/traffic/pattern_engine.h"

namespace ibverify {
namespace {

bool IsStatic(const Fabric& fabric) {
  return fabric.groups.empty() && fabric.topology.plane_count() == 0 &&
         (SlsDroppedAnywhere(fabric) & SlsInUse(fabric)) == 0;
}

std::unique_ptr<PatternEngine> EngineFor(const Fabric& fabric, std::span<const PortId> slots) {
  return (IsStatic(fabric) ? StaticEngine : BranchingEngine)(fabric, slots);
}

std::vector<PortId> SortedHosts(std::vector<PortId> hosts) {
  std::erase(hosts, kNone);
  std::ranges::sort(hosts);
  hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
  return hosts;
}

}  // namespace

SlMask SlsInUse(const Fabric& fabric) {
  if (!fabric.path_sls) return 1;
  SlMask sls = 0;
  for (const PortId source : fabric.topology.hosts()) {
    for (const PortId to : fabric.topology.hosts()) {
      sls |= fabric.path_sls->Get(source, fabric.topology.port(to).lid);
    }
  }
  return sls;
}

std::vector<PortId> HostsByGuid(const Topology& topology) {
  std::vector<PortId> hosts(topology.hosts().begin(), topology.hosts().end());
  std::erase_if(hosts, [&](PortId host) {
    const Port& port = topology.port(host);
    return port.plane > 0 && port.lid != kNoLid && topology.PortAt(port.lid) != host;
  });
  return hosts;
}

std::vector<PortId> Slots(const Fabric& fabric) {
  return fabric.ca_order.empty() ? HostsByGuid(fabric.topology) : fabric.ca_order;
}

std::vector<Round> Shifts(const Fabric& fabric, std::span<const PortId> slots) {
  constexpr size_t kShiftsPerTask = 512;
  if (slots.size() < 2) return {};
  const std::unique_ptr<PatternEngine> engine = EngineFor(fabric, slots);
  std::vector<Round> rounds(slots.size() - 1);
  tbb::parallel_for(size_t{1}, slots.size(), kShiftsPerTask, [&](size_t first) {
    engine->Shift(first, std::min(first + kShiftsPerTask, slots.size()), rounds);
  });
  return rounds;
}

std::vector<Round> Bisections(const Fabric& fabric, std::span<const PortId> slots, size_t rounds,
                              uint64_t seed) {
  const std::vector<PortId> hosts = SortedHosts({slots.begin(), slots.end()});
  const std::unique_ptr<PatternEngine> engine = EngineFor(fabric, hosts);
  std::vector<uint64_t> seeds(rounds);
  Random random(seed);
  for (uint64_t& own : seeds) own = random.Below(UINT64_MAX);
  std::vector<Round> results(rounds);
  tbb::parallel_for(size_t{0}, rounds, [&](size_t round) {
    const std::vector<PortId> drawn = Random(seeds[round]).Shuffled(hosts);
    std::vector<Flow> flows;
    for (size_t i = 0; i < drawn.size() / 2 * 2; ++i) flows.push_back({drawn[i], drawn[i ^ 1]});
    results[round] = engine->Simultaneous(flows);
  });
  return results;
}

Round AllToAll(const Fabric& fabric, std::span<const PortId> slots) {
  const std::vector<PortId> hosts = SortedHosts({slots.begin(), slots.end()});
  return (IsStatic(fabric) ? StaticAllToAll : BranchingAllToAll)(fabric, hosts);
}

Round Simultaneous(const Fabric& fabric, std::span<const Flow> flows) {
  std::vector<bool> takes_part(fabric.topology.ports().size());
  for (const Flow& flow : flows) takes_part[flow.from] = takes_part[flow.to] = true;
  std::vector<PortId> hosts;
  for (PortId port = 0; port < takes_part.size(); ++port) {
    if (takes_part[port]) hosts.push_back(port);
  }
  return EngineFor(fabric, hosts)->Simultaneous(flows);
}

}  // namespace ibverify
