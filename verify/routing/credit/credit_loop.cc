#include "verify/routing/credit/credit_loop.h"

#include "verify/evidence/witness.h"
#include "verify/routing/credit/turn_finder.h"
#include "verify/routing/survey/explain.h"
#include "verify/routing/survey/fingerprint.h"

namespace ibverify {
namespace {

// Longer cycles than this come only from large rings, where every turn is like the last.
constexpr size_t kMostTurnsShown = 64;
// Finding a turn's route takes a pass over the fabric, and nobody reads so many.
constexpr size_t kMostLoopsWithCauses = 256;

using OtherCause = std::function<std::string(Channel, Channel)>;

std::string ChannelName(const Fabric& fabric, Channel channel) {
  return fabric.topology.PortName(channel.port) +
         (fabric.path_sls ? fmt::format(" VL{}", channel.vl) : "");
}

std::string Describe(const Fabric& fabric, const TurnCause& cause) {
  std::string text = fmt::format("{} sends to {}", fabric.topology.PortName(cause.source),
                                 fabric.topology.LidName(cause.lid));
  if (fabric.path_sls) text += fmt::format(" on SL {}", cause.sl);
  return cause.adaptive ? text + ", by an adaptive branch" : text;
}

// `finder` may be null.
Witness Describe(const Fabric& fabric, const CreditLoop& loop, TurnFinder* finder,
                 const OtherCause& other_cause) {
  const Topology& topology = fabric.topology;
  const std::span<const Channel> cycle = loop.cycle;
  Witness witness{.size = loop.channels.size()};
  uint64_t fingerprint = 0;
  bool adaptive = false;
  for (size_t i = 0; i < cycle.size(); ++i) {
    const Channel held = cycle[i];
    const Channel wanted = cycle[(i + 1) % cycle.size()];
    const Place place = witness.places.emplace_back(PlaceOf(topology, held.port));
    fingerprint += Fingerprint(Raw(place.node), place.port * kSlCount + held.vl);
    if (i >= kMostTurnsShown) continue;
    std::string why;
    if (const auto cause = finder != nullptr ? finder->Find(held, wanted) : std::nullopt) {
      why = Describe(fabric, *cause);
      adaptive |= cause->adaptive;
      if (witness.trace.empty()) {
        witness.trace = TraceArguments(topology, cause->source, cause->lid);
      }
    } else if (finder != nullptr && other_cause) {
      why = other_cause(held, wanted);
    }
    witness.steps.push_back(fmt::format("{} waits for {}{}", ChannelName(fabric, held),
                                        ChannelName(fabric, wanted),
                                        why.empty() ? "" : ", as " + why));
  }
  if (cycle.size() > kMostTurnsShown) {
    witness.steps.push_back("and " + Count(cycle.size() - kMostTurnsShown, "more turn"));
  }
  witness.key = fmt::format("cycle {} #{:016x}", topology.PortKey(cycle.front().port), fingerprint);
  witness.text =
      fmt::format("{}{} can wait for each other forever, from {} on",
                  adaptive ? "a possible deadlock: if switches choose adaptive ports, " : "",
                  Count(cycle.size(), "link"), ChannelName(fabric, cycle.front()));
  if (witness.size > cycle.size()) {
    witness.text +=
        fmt::format("; {} are on this loop or on one that joins it", Count(witness.size, "link"));
  }
  return witness;
}

}  // namespace

std::vector<Witness> DescribeCreditLoops(const Fabric& fabric, std::span<const CreditLoop> loops,
                                         uint8_t traffic, const OtherCause& other_cause) {
  std::vector<Witness> witnesses;
  if (loops.empty()) return witnesses;
  TurnFinder finder(fabric, traffic);
  for (const CreditLoop& loop : loops) {
    witnesses.push_back(Describe(
        fabric, loop, witnesses.size() < kMostLoopsWithCauses ? &finder : nullptr, other_cause));
  }
  return witnesses;
}

std::string CountCreditLoops(size_t loops) {
  return loops == 0 ? "no credit loop" : Count(loops, "credit loop");
}

void QualifyCreditVerdict(const Fabric& fabric, Result& result) {
  if (result.violations > 0 && !fabric.path_sls) {
    result.advice =
        "This assumes one VL. If the routing engine spreads paths over SLs (lash, dfsssp, nue, "
        "torus-2QoS), add a path SL file and the SL2VL dump to the evidence: `ibverify snapshot` "
        "saves both.";
  }
  if (result.status != Status::kPass || !HasUnknownGroups(fabric)) return;
  result.status = Status::kWarn;
  result.summary = "the static tables have no credit loop, but adaptive routing is on";
  result.witnesses = {{.text = fabric.adaptive_routing +
                               " shows adaptive routing, whose other ports were not checked",
                       .key = "adaptive-routing",
                       .violations = 0}};
  result.advice = "Add ibdiagnet2.far, which `ibdiagnet -r` writes, to check every branch.";
}

}  // namespace ibverify
