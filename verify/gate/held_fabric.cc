#include "verify/gate/held_fabric.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "verify/evidence/witness.h"

namespace ibverify {
namespace {

using Cable = HeldFabric::Cable;
using End = HeldFabric::End;

std::pair<End, End> EndsOf(const Cable& cable) { return {cable.a, cable.b}; }

class Comparison {
 public:
  Comparison(const HeldFabric& held, const Topology& topology)
      : held_(held), topology_(topology), now_(Hold(topology)) {}

  std::vector<Witness> Findings() {
    std::vector<const Cable*> lost;
    std::set<const Cable*> kept;  // A set, as an edited baseline may list a cable twice.
    for (const Cable& cable : held_.cables) {
      const auto twin = std::ranges::lower_bound(now_.cables, EndsOf(cable), {}, EndsOf);
      if (twin == now_.cables.end() || EndsOf(*twin) != EndsOf(cable)) {
        lost.push_back(&cable);
        continue;
      }
      kept.insert(&*twin);
      if (NarrowerOrSlower(twin->rate, cable.rate)) AddSlower(cable, twin->rate);
    }
    AddLost(lost);
    added_ = now_.cables.size() - kept.size();
    return std::move(witnesses_);
  }

  uint64_t added() const { return added_; }

 private:
  void AddSlower(const Cable& cable, LinkRate rate) {
    Witness& witness =
        Add(cable, "is slower",
            fmt::format("runs at {}, but ran at {} in the baseline", Name(rate), Name(cable.rate)));
    witness.size = std::max(1L, std::lround(NominalGbps(cable.rate) - NominalGbps(rate)));
  }

  void AddLost(const std::vector<const Cable*>& lost) {
    std::map<Guid, std::vector<const Cable*>> by_gone_node;
    for (const Cable* cable : lost) {
      for (const End& end : {cable->a, cable->b}) {
        if (!now_.names.contains(end.guid)) by_gone_node[end.guid].push_back(cable);
      }
    }
    // A lost switch comes first, so that it accounts for the hosts that went with it.
    std::vector<std::pair<Guid, std::vector<const Cable*>>> gone(by_gone_node.begin(),
                                                                 by_gone_node.end());
    std::ranges::stable_sort(gone, std::greater(), [](auto& node) { return node.second.size(); });
    std::set<const Cable*> explained;
    for (const auto& [guid, cables] : gone) {
      Witness witness{.key = fmt::format("{} is gone", guid), .violations = 0};
      for (const Cable* cable : cables) {
        if (!explained.insert(cable).second) continue;
        ++witness.violations;
        witness.steps.push_back(CableText(*cable));
        AddPlaces(*cable, witness);
      }
      witness.text = fmt::format("{} ({}) is gone, with {}", NodeText(guid), guid,
                                 Count(witness.violations, "cable"));
      if (witness.violations > 0) witnesses_.push_back(std::move(witness));
    }
    for (const Cable* cable : lost) {
      if (!explained.contains(cable)) Add(*cable, "is gone", "is gone, or is not Active");
    }
  }

  Witness& Add(const Cable& cable, std::string_view kind, std::string_view change) {
    Witness& witness = witnesses_.emplace_back(
        Witness{.text = fmt::format("the cable {} {}", CableText(cable), change),
                .key = fmt::format("{}/{} {}/{} {}", cable.a.guid, cable.a.port, cable.b.guid,
                                   cable.b.port, kind)});
    AddPlaces(cable, witness);
    return witness;
  }

  void AddPlaces(const Cable& cable, Witness& witness) const {
    for (const End& end : {cable.a, cable.b}) {
      if (const PortId port = Find(end); port != kNone) {
        witness.places.push_back(PlaceOf(topology_, port));
      }
    }
  }

  PortId Find(const End& end) const {
    const PortId any = topology_.FindPort(end.guid);
    return any == kNone ? kNone : topology_.PortOf(topology_.port(any).node, end.port);
  }

  std::string NodeText(Guid guid) const {
    const auto name = held_.names.find(guid);
    return name == held_.names.end() ? fmt::format("{}", guid) : name->second;
  }

  std::string EndText(const End& end) const {
    const PortId port = Find(end);
    return port != kNone ? topology_.PortName(port)
                         : fmt::format("{} port {}", NodeText(end.guid), end.port);
  }

  std::string CableText(const Cable& cable) const {
    return EndText(cable.a) + " - " + EndText(cable.b);
  }

  const HeldFabric& held_;
  const Topology& topology_;
  const HeldFabric now_;
  std::vector<Witness> witnesses_;
  uint64_t added_ = 0;
};

}  // namespace

HeldFabric Hold(const Topology& topology) {
  HeldFabric held;
  for (PortId id = 0; id < topology.ports().size(); ++id) {
    if (!topology.CarriesData(id)) continue;
    const Port& port = topology.port(id);
    if (!held.names.contains(port.guid)) held.names[port.guid] = topology.NodeName(port.node);
    const End here{port.guid, port.number};
    const End there{topology.port(port.peer).guid, topology.port(port.peer).number};
    if (here < there) held.cables.push_back({here, there, topology.RateOf(id)});
  }
  std::ranges::sort(held.cables, {}, EndsOf);
  return held;
}

Result CompareWithHeld(const HeldFabric& held, const Topology& topology) {
  Comparison comparison(held, topology);
  Result result = Judged(comparison.Findings(), Status::kWarn);
  result.id = kUnchangedId;
  const std::string all = Count(held.cables.size(), "cable");
  result.summary =
      result.violations == 0
          ? fmt::format("the baseline's {} are there, and none is slower", all)
          : fmt::format("{} of the baseline's {} lost or slower", Grouped(result.violations), all);
  if (comparison.added() > 0) result.summary += "; " + Count(comparison.added(), "new cable");
  return result;
}

Result CountsOf(const FabricCounts& fabric) {
  Result result{
      .id = std::string(kUnchangedId), .status = Status::kPass, .summary = Describe(fabric)};
  for (const auto& [name, count] : {std::pair("switches", fabric.switches),
                                    {"ca_ports", fabric.ca_ports},
                                    {"links", fabric.links},
                                    {"link_gbps", fabric.link_gbps}}) {
    if (count > 0) result.metrics.push_back({name, static_cast<double>(count), Better::kHigher});
  }
  return result;
}

}  // namespace ibverify
