#include "verify/live/live.h"

#include <algorithm>
#include <thread>

#include "src/formats/topology/topology_dump.h"
#include "src/live/sweep.h"
#include "verify/forwarding/virtual_lanes.h"
#include "verify/live/area.h"
#include "verify/live/used_port_pairs.h"
#include "verify/multicast/area.h"
#include "verify/partitions/area.h"
#include "verify/trace/follow_route.h"

namespace ibverify {
namespace {

constexpr std::string_view kSourceName = "the live fabric";

bool SelectsAnyOf(const std::vector<std::string>& only, const Area& area) {
  return std::ranges::any_of(area.requirements,
                             [&](const Requirement& each) { return Selects(only, each.id); });
}

bool SelectsAnyThatNeeds(const std::vector<std::string>& only, const EvidenceKind& kind) {
  for (const Area& area : Areas()) {
    for (const Requirement& each : area.requirements) {
      const bool needs_it = std::ranges::count(each.needs, kind.given, &EvidenceKind::given) != 0;
      if (needs_it && Selects(only, each.id)) return true;
    }
  }
  return false;
}

bool HasCycleOnOneVl(const LiveState& state) {
  LiveState on_one_vl{
      .fabric = {.topology = state.fabric.topology, .unicast = state.fabric.unicast},
      .multicast = state.multicast,
      .membership = state.membership};
  const std::string ids[] = {"route.credit-loop-free", "mcast.credit-loop-free"};
  const std::vector<Result> results = Check(LiveEvidence(std::move(on_one_vl)), ids);
  return std::ranges::count(results, Status::kFail, &Result::status) != 0;
}

// If no table on a route drops an SL, and there is no cycle on one VL, then no choice of SLs can
// change a verdict. So only otherwise are the paths' SLs worth what they cost the SA, and the other
// SL2VL tables, which multicast may meet, worth their SMPs.
void ReadServiceLevels(const SweepOptions& options, Sweep& sweep) {
  const Fabric& fabric = sweep.state().fabric;
  const PortPairs used = UsedPortPairs(fabric, sweep.local_port());
  sweep.ReadSl2Vl(options.read_unused_sl2vl ? nullptr : &used);
  if (SlsDroppedAnywhere(fabric) == 0 && !HasCycleOnOneVl(sweep.state())) return;
  if (fabric.sl2vl) sweep.ReadSl2Vl(nullptr);
  sweep.ReadPathSls(SlsDroppedAnywhere(fabric));
}

void ReadCounters(const SweepOptions& options, Sweep& sweep) {
  std::optional<RouteFollower> routes;
  if (sweep.state().fabric.unicast) routes.emplace(sweep.state().fabric);
  const auto arrives = [&](PortId from, Lid to) {
    return !routes || routes->Follow(from, to, /*sl=*/0).arrives();
  };
  sweep.ReadCounters(arrives);
  if (!options.counter_interval) return;
  std::this_thread::sleep_for(*options.counter_interval);
  sweep.ReadCounters(arrives);
}

}  // namespace

LiveState ReadFabric(const SweepOptions& options) {
  const bool multicast = SelectsAnyOf(options.only, MulticastArea());
  const bool routes = SelectsAnyThatNeeds(options.only, kForwardingTables);
  const bool unicast = multicast || routes;
  const bool service_levels =
      routes || options.read_counters || Selects(options.only, "mcast.credit-loop-free");
  Sweep sweep(options.mads, options.m_keys, options.sa_key);
  // The P_Keys also tell what the SA hides, and which agents we may talk to.
  if (unicast || options.read_counters || SelectsAnyThatNeeds(options.only, kPKeyTables)) {
    sweep.ReadPKeys();
  }
  if (unicast) sweep.ReadUnicast();
  if (multicast) sweep.ReadMulticast();
  if (service_levels && sweep.state().fabric.unicast) ReadServiceLevels(options, sweep);
  // Last, so that nothing of ours falls between the two readings.
  if (options.read_counters) ReadCounters(options, sweep);
  return std::move(sweep).state();
}

Evidence LiveEvidence(LiveState state, const CheckOptions& options) {
  const std::string name(kSourceName);
  Reading reading{.sources = {{.path = name, .format = "MADs", .used = true}}};
  Documents& documents = reading.documents;
  documents.Add(TopologyDump{.file = name, .topology = std::move(state.fabric.topology)});
  documents.Add(std::move(state.adaptive));
  documents.Add(std::move(state.record));
  documents.Add(std::move(state.sms));
  if (state.pkeys) documents.Add(std::move(*state.pkeys));
  for (CounterReading& counters : state.readings) documents.Add(std::move(counters));
  Evidence evidence = AssembleEvidence(std::move(reading), options);
  // Assembly may rename nodes, but keeps the ids by which the tables are indexed.
  evidence.fabric->unicast = std::move(state.fabric.unicast);
  evidence.fabric->sl2vl = std::move(state.fabric.sl2vl);
  evidence.fabric->path_sls = std::move(state.fabric.path_sls);
  if (state.multicast) evidence.Attach(std::move(*state.multicast));
  if (state.membership) evidence.Attach(std::move(*state.membership));
  ApplySweepDetails(state.details, evidence);
  return evidence;
}

}  // namespace ibverify
