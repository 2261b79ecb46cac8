#include "verify/routing/survey/explain.h"

#include <algorithm>
#include <map>

#include "verify/evidence/witness.h"
#include "verify/forwarding/branch_graph.h"
#include "verify/routing/survey/fingerprint.h"

namespace ibverify {
namespace {

// Counts with one cause: a single one, but for missing entries.
struct Cause {
  std::vector<const FaultCount*> counts;
  uint64_t routes = 0;
};

std::vector<Cause> WorstCauses(const std::vector<FaultCount>& counts) {
  std::vector<Cause> causes;
  absl::flat_hash_map<uint64_t, size_t> lacking;
  for (const FaultCount& count : counts) {
    size_t index = causes.size();
    if (count.blame.fault() == Fault::kNoEntry) {
      index = lacking.try_emplace(count.fingerprint, index).first->second;
    }
    if (index == causes.size()) causes.emplace_back();
    causes[index].counts.push_back(&count);
    causes[index].routes += count.routes;
  }
  std::ranges::stable_sort(causes, std::greater(), &Cause::routes);
  causes.resize(std::min(causes.size(), kMaxWitnesses));
  return causes;
}

std::string SwitchName(const Topology& topology, PortId port) {
  const NodeId at = topology.port(port).node;
  return fmt::format("{} (lid {})", topology.NodeName(at), topology.PortsOf(at)[0].lid);
}

// One for each plane, as making one costs far more than following a loop in it.
using Graphs = std::map<const Forwarding*, BranchGraph>;

// The ports of the loop that is blamed, from the blamed one on.
std::vector<PortId> LoopOf(const Forwarding& forwarding, const FaultCount& count, Graphs& graphs) {
  const Fabric& fabric = forwarding.fabric();
  const SlMask sls = fabric.path_sls ? SlsOf(fabric, count.source, count.destination.lid) : 0;
  BranchGraph& graph = graphs.try_emplace(&forwarding, forwarding).first->second;
  std::vector<PortId> loop;
  const auto follow = [&](std::optional<unsigned> sl) {
    graph.SetDestination(count.destination, sl);
    const BranchGraph::StateId start = graph.Enter(count.source);
    if (graph.BlameOf(start) == count.blame) loop = graph.LoopOf(start);
  };
  sls == 0 ? follow(std::nullopt) : ForEachBit(sls, follow);
  std::rotate(loop.begin(), std::ranges::find(loop, count.blame.port()), loop.end());
  return loop;
}

std::string DescribeLoop(const Forwarding& forwarding, const FaultCount& count, Witness& witness,
                         Graphs& graphs) {
  constexpr size_t kMostNamed = 8;
  const Topology& topology = forwarding.fabric().topology;
  const std::vector<PortId> loop = LoopOf(forwarding, count, graphs);
  std::string text;
  bool adaptive = false;
  for (size_t i = 0; i < loop.size(); ++i) {
    const Port& port = topology.port(loop[i]);
    adaptive |= forwarding.fabric().unicast->Get(port.node, count.destination.lid) != port.number;
    if (i >= kMostNamed) continue;
    text += topology.PortName(loop[i]) + " -> ";
    if (i > 0) witness.places.push_back(PlaceOf(topology, loop[i]));
  }
  return fmt::format("{}go round {}{}{}", adaptive ? "may, by an adaptive port, " : "", text,
                     loop.size() > kMostNamed ? "... -> " : "",
                     topology.NodeName(topology.port(count.blame.port()).node));
}

std::string Describe(const Forwarding& forwarding, const Cause& cause, Witness& witness,
                     Graphs& graphs) {
  const Fabric& fabric = forwarding.fabric();
  const Topology& topology = fabric.topology;
  const FaultCount& count = *cause.counts.front();
  const PortId blamed = count.blame.port();
  const Port& port = topology.port(blamed);
  std::string lids = topology.LidName(count.destination.lid);
  if (count.destinations > 1) lids += " and " + Count(count.destinations - 1, "more LID");
  const auto sends = [&] {
    const PortNum fixed = fabric.unicast->Get(port.node, count.destination.lid);
    const PortNum number = count.blame.fault() == Fault::kNoSuchPort ? fixed : port.number;
    return fmt::format("{} {} {} to {}port {}", SwitchName(topology, blamed),
                       number == fixed ? "sends" : "may send", lids,
                       number == fixed ? "" : "adaptive ", number);
  };
  switch (count.blame.fault()) {
    case Fault::kNoEntry:
      if (cause.counts.size() == 1) {
        return fmt::format("{} has no entry for {}", SwitchName(topology, blamed), lids);
      }
      return fmt::format("{} and {} have no entry for {}", SwitchName(topology, blamed),
                         Count(cause.counts.size() - 1, "more switch", "more switches"), lids);
    case Fault::kNoSuchPort:
    case Fault::kUncabled:
      return sends() + (port.cabled() ? ", which leads to another plane" : ", which has no cable");
    case Fault::kInactive:
      return fmt::format("the link {} is {}, not Active, on the way to {}",
                         CableName(topology, blamed),
                         Name(port.state == PortState::kActive || port.state == PortState::kUnknown
                                  ? topology.port(port.peer).state
                                  : port.state),
                         lids);
    case Fault::kMisdelivered:
      if (!topology.IsSwitch(port.node)) {
        return fmt::format("the cable {} leads to no switch, and so not to {}",
                           CableName(topology, blamed), lids);
      }
      return sends() + (port.cabled() ? ", which leads to " + topology.PortName(port.peer)
                                      : ", the switch itself");
    case Fault::kLoop:
      return fmt::format("packets for {} {}", lids,
                         DescribeLoop(forwarding, count, witness, graphs));
    case Fault::kNoLid:
      return topology.PortName(blamed) + " has no LID";
    case Fault::kManagementVl:
      return fmt::format("{} maps the SL of packets for {} to VL15, and so drops them",
                         topology.PortName(blamed), lids);
    case Fault::kDetour:
    case Fault::kNothing:
      break;
  }
  return fmt::format("{}, towards {}, which is no closer", sends(),
                     topology.NodeName(topology.Neighbour(blamed)));
}

Witness Explain(const RouteSurvey& survey, const Cause& cause, std::string_view unit,
                Graphs& graphs) {
  const FaultCount& count = *cause.counts.front();
  const Forwarding& forwarding = survey.PlaneOf(count.destination.port);
  const Topology& topology = forwarding.fabric().topology;
  Witness witness = WitnessAt(topology, Name(count.blame.fault()), {count.blame.port()}, "");
  uint64_t fingerprint = count.fingerprint;
  for (const FaultCount* more : std::span(cause.counts).subspan(1)) {
    witness.places.push_back(PlaceOf(topology, more->blame.port()));
    fingerprint += Fingerprint(Raw(witness.places.back().node), count.fingerprint);
  }
  witness.key += fmt::format(" #{:016x}", fingerprint);
  witness.violations = cause.routes;
  witness.text = fmt::format("{}: {}", Describe(forwarding, cause, witness, graphs),
                             Count(cause.routes, unit));
  if (count.destination.lid != kNoLid) {
    witness.trace = TraceArguments(topology, count.source, count.destination.lid);
  }
  return witness;
}

}  // namespace

Result JudgeFaults(const RouteSurvey& survey, const std::vector<FaultCount>& counts,
                   std::string_view unit, Status otherwise) {
  std::vector<Witness> witnesses;
  Graphs graphs;
  for (const Cause& cause : WorstCauses(counts)) {
    witnesses.push_back(Explain(survey, cause, unit, graphs));
  }
  Result result = Judged(std::move(witnesses), otherwise);
  result.violations = 0;
  for (const FaultCount& count : counts) result.violations += count.routes;
  return result;
}

std::vector<std::string> TraceArguments(const Topology& topology, PortId source, Lid lid) {
  return {"--from", fmt::format("{}", topology.port(source).guid), "--to", fmt::format("{}", lid)};
}

}  // namespace ibverify
