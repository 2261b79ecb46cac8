// topology.as-planned. Cables that are wrong for one cause, such as a swap or a dead switch, are
// one finding.
#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "src/fabric/input_error.h"
#include "src/fabric/joined_sets.h"
#include "src/fabric/node_names.h"
#include "src/formats/host_list/adapter_name.h"
#include "verify/evidence/witness.h"
#include "verify/topology/plan_match.h"
#include "verify/topology/requirements.h"

namespace ibverify {
namespace {

using Cable = PlanMatch::Cable;

// One finding for several, whose texts become its steps.
Witness SumUp(std::string_view kind, std::string text, std::vector<Witness> parts) {
  constexpr size_t kMostSteps = 16;
  if (parts.size() == 1) return std::move(parts.front());
  Witness sum{.text = std::move(text), .violations = parts.size()};
  for (Witness& part : parts) {
    if (sum.steps.size() < kMostSteps) sum.steps.push_back(std::move(part.text));
    sum.places.insert(sum.places.end(), part.places.begin(), part.places.end());
    sum.part_keys.push_back(std::move(part.key));
  }
  if (parts.size() > kMostSteps)
    sum.steps.push_back(fmt::format("and {} more", Grouped(parts.size() - kMostSteps)));
  std::ranges::sort(sum.part_keys);
  sum.key = fmt::format("{} {}", kind, fmt::join(sum.part_keys, ", "));
  return sum;
}

std::string ServerOrSwitch(std::string_view description, bool is_switch) {
  const std::optional<AdapterName> adapter =
      is_switch ? std::nullopt : ParseAdapterName(description);
  return adapter ? std::string(adapter->server) : ShortName(description);
}

enum class CableKind : uint8_t { kBetweenSwitches, kToHost, kInsideChassis };

CableKind KindOf(const Topology& topology, NodeId a, NodeId b) {
  if (!topology.IsSwitch(a) || !topology.IsSwitch(b)) return CableKind::kToHost;
  const SwitchName near = SplitSwitchName(topology.node(a).description);
  const SwitchName far = SplitSwitchName(topology.node(b).description);
  return near.chassis == far.chassis && near.chip != far.chip ? CableKind::kInsideChassis
                                                              : CableKind::kBetweenSwitches;
}

class Comparison {
 public:
  explicit Comparison(const PlanMatch& match)
      : match_(match), actual_(match.actual), explained_(actual_.ports().size()) {
    for (PortId id = 0; id < explained_.size(); ++id)
      explained_[id] = match.planned_at[id] != nullptr;
    for (const Cable& cable : match.cables) {
      if (cable.found.empty()) {
        absent_.push_back(&cable);
        continue;
      }
      const PortId end = cable.found.front();
      covered_[Raw(KindOf(actual_, actual_.port(end).node, actual_.Neighbour(end)))] = true;
      CompareRate(cable);
      ComparePlanes(cable);
    }
    FindMisplaced();
    FindMissing();
    FindUnplanned();
  }

  std::vector<Witness> faults;
  uint64_t outside_plan = 0;   // Cables of a kind of which the plan has none.
  uint64_t rates_unknown = 0;  // Cables with a planned rate, for which the evidence has none.

 private:
  std::string EndName(const PlannedEnd& end, PortId found) const {
    if (match_.plan.topology) return match_.plan.topology->PortName(end.in_topology);
    if (found != kNone) return actual_.PortName(found);
    if (end.port.starts_with(end.device)) return end.port;
    const bool bare = !end.port.empty() && absl::ascii_isdigit(end.port.front());
    return std::string(
        Trim(fmt::format("{}{}{}", ShortName(end.device), bare ? " port " : " ", end.port)));
  }

  static std::string Where(const Cable& cable) {
    return cable.planned->where.empty() ? "" : fmt::format(" ({})", cable.planned->where);
  }

  void CompareRate(const Cable& cable) {
    const PlannedCable& planned = *cable.planned;
    if (!HasRate(planned)) return;
    const PortId end = cable.found.front();
    // The planes of one cable are its lanes.
    LinkRate rate = actual_.RateOf(end);
    for (const PortId plane : std::span(cable.found).subspan(1)) {
      rate = {static_cast<uint8_t>(rate.lanes + actual_.RateOf(plane).lanes),
              std::min(rate.speed, actual_.RateOf(plane).speed)};
    }
    const double gbps = NominalGbps(rate);
    rates_unknown += gbps == 0;
    if (!NarrowerOrSlower(rate, planned.rate) && (gbps == 0 || gbps >= planned.gbps)) return;
    const LinkRate full{planned.rate.lanes != 0 ? planned.rate.lanes : rate.lanes,
                        planned.rate.speed != Speed::kUnknown ? planned.rate.speed : rate.speed};
    const double wanted = std::max(planned.gbps, NominalGbps(full));
    // Fewer but faster lanes may carry as much.
    if (gbps != 0 && gbps >= wanted && rate.speed > full.speed) return;
    Witness& fault = faults.emplace_back(WitnessAt(
        actual_, "slower", {end, actual_.port(end).peer},
        fmt::format("{} runs at {}, but is planned for {}{}", CableName(actual_, end), Name(rate),
                    planned.gbps != 0 ? fmt::format("{:g} Gb/s", planned.gbps) : Name(full),
                    Where(cable))));
    fault.size = std::max<int64_t>(1, std::llround(wanted - gbps));
  }

  // A plan that gives a width finds the same fault by its lanes.
  void ComparePlanes(const Cable& cable) {
    const PlannedCable& planned = *cable.planned;
    if (cable.found.size() >= cable.planes || planned.rate.lanes != 0 || planned.gbps != 0) return;
    const PortId end = cable.found.front();
    Witness& fault = faults.emplace_back(
        WitnessAt(actual_, "planes", {end, actual_.port(end).peer},
                  fmt::format("{} is up on only {} of its {} planes{}", CableName(actual_, end),
                              cable.found.size(), cable.planes, Where(cable))));
    fault.size = cable.planes - cable.found.size();
  }

  // The end of a planned cable that has some other cable in it, which no finding has named yet.
  PortId TakeMisplacedEnd(const Cable& cable) {
    for (const PortId end : {cable.a, cable.b}) {
      if (end == kNone || !actual_.port(end).cabled() || explained_[end]) continue;
      explained_[end] = explained_[actual_.port(end).peer] = true;
      return end;
    }
    return kNone;
  }

  Witness Miswired(const Cable& cable, PortId end) const {
    const PortId peer = actual_.port(end).peer;
    const Node& far = actual_.node(actual_.Neighbour(end));
    const bool unnamed =
        far.type == NodeType::kCa && !match_.plan.has_guids && !ParseAdapterName(far.description);
    return WitnessAt(
        actual_, "miswired", {end, peer},
        fmt::format("{} leads to {}, {}but should lead to {}{}", actual_.PortName(end),
                    actual_.PortName(peer), unnamed ? "whose server has not named it, " : "",
                    end == cable.a ? EndName(cable.planned->b, cable.b)
                                   : EndName(cable.planned->a, cable.a),
                    Where(cable)));
  }

  // A cable with one end in the wrong place is one fault, not a missing and a spare cable. Those
  // that have taken each other's ports belong together.
  void FindMisplaced() {
    absl::flat_hash_map<PortId, uint32_t> wanted_by;
    for (uint32_t i = 0; i < absent_.size(); ++i)
      wanted_by[absent_[i]->a] = wanted_by[absent_[i]->b] = i;
    JoinedSets tangles(absent_.size());
    std::vector<std::pair<uint32_t, Witness>> misplaced;
    for (uint32_t i = 0; i < absent_.size(); ++i) {
      const PortId end = TakeMisplacedEnd(*absent_[i]);
      if (end == kNone) {
        missing_.push_back(absent_[i]);
        continue;
      }
      covered_[Raw(KindOf(actual_, actual_.port(end).node, actual_.Neighbour(end)))] = true;
      misplaced.emplace_back(i, Miswired(*absent_[i], end));
      const auto other = wanted_by.find(actual_.port(end).peer);
      if (other != wanted_by.end()) tangles.Join(i, other->second);
    }
    std::map<uint32_t, std::vector<Witness>> by_tangle;
    for (auto& [i, witness] : misplaced) by_tangle[tangles.Find(i)].push_back(std::move(witness));
    for (auto& [tangle, parts] : by_tangle) {
      const std::string text =
          parts.size() == 2
              ? fmt::format("two cables are swapped: {}; {}", parts[0].text, parts[1].text)
              : fmt::format("{} are in each other's ports", Count(parts.size(), "cable"));
      Witness& fault = faults.emplace_back(SumUp("swap", text, std::move(parts)));
      if (fault.violations == 2) fault.steps.clear();
    }
  }

  Witness Missing(const Cable& cable) const {
    const PlannedCable& planned = *cable.planned;
    const std::string text =
        fmt::format("the cable {} - {} is missing{}", EndName(planned.a, cable.a),
                    EndName(planned.b, cable.b), Where(cable));
    if (match_.plan.topology) {
      return WitnessAt(*match_.plan.topology, "missing",
                       {planned.a.in_topology, planned.b.in_topology}, text);
    }
    // A port that is gone has no GUID, so the key is the plan's own words.
    Witness witness = WitnessAt(actual_, "missing", {cable.a, cable.b}, text);
    const auto words = [](const PlannedEnd& end) {
      return PlainDeviceName(end.device) + "/" + PlainDeviceName(end.port);
    };
    const std::array ends{words(planned.a), words(planned.b)};
    witness.key =
        fmt::format("missing {} {}", std::min(ends[0], ends[1]), std::max(ends[0], ends[1]));
    return witness;
  }

  // The switch or server of an end that the fabric lacks; empty if the end is there.
  std::string AbsentDevice(const PlannedEnd& end, PortId found) const {
    if (found != kNone) return "";
    const std::optional<Topology>& planned = match_.plan.topology;
    if (planned && planned->IsSwitch(planned->port(end.in_topology).node)) {
      return planned->NodeName(planned->port(end.in_topology).node);
    }
    if (Scanner port(end.port); port.Take("Blade")) {
      return fmt::format("{} {}", end.device, end.port.substr(0, end.port.find('/')));
    }
    const std::string device = ServerOrSwitch(end.device, end.device.starts_with("MF0;"));
    return match_.names.HasDevice(device) || match_.names.HasDevice(end.device) ? "" : device;
  }

  // A dead switch takes its hosts with it, so a cable belongs to the absent end that has more.
  void FindMissing() {
    std::vector<std::array<std::string, 2>> devices;
    std::map<std::string, size_t> cable_counts;
    for (const Cable* cable : missing_) {
      devices.push_back(
          {AbsentDevice(cable->planned->a, cable->a), AbsentDevice(cable->planned->b, cable->b)});
      for (const std::string& device : devices.back()) cable_counts[device] += !device.empty();
    }
    std::map<std::string, std::vector<Witness>> by_device;
    for (size_t i = 0; i < missing_.size(); ++i) {
      const auto& [a, b] = devices[i];
      const std::string& device = cable_counts[a] >= cable_counts[b] ? a : b;
      (device.empty() ? faults : by_device[device]).push_back(Missing(*missing_[i]));
    }
    for (auto& [device, parts] : by_device) {
      const std::string text =
          fmt::format("{} is not in the fabric, or has another name: its {} are missing", device,
                      Count(parts.size(), "cable"));
      faults.push_back(SumUp("absent", text, std::move(parts)));
    }
  }

  // The name of a node of which the plan has no cable; empty if it has one. An adapter without a
  // name goes by that of its switch.
  std::string UnplannedDevice(NodeId id) const {
    const auto is_explained = [&](const Port& port) {
      return explained_[actual_.PortOf(id, port.number)];
    };
    if (std::ranges::any_of(actual_.PortsOf(id), is_explained)) return "";
    if (actual_.IsSwitch(id)) return actual_.NodeName(id);
    if (const auto adapter = ParseAdapterName(actual_.node(id).description)) {
      return std::string(adapter->server);
    }
    const auto cabled = std::ranges::find_if(actual_.PortsOf(id), &Port::cabled);
    return actual_.NodeName(actual_.port(cabled->peer).node);
  }

  // Sites keep host cables and switch cables in separate sheets, and none has a director's inner
  // links. A topology lists all that there should be.
  bool IsCovered(CableKind kind) const {
    return covered_[Raw(kind)] || (match_.plan.topology && kind != CableKind::kInsideChassis);
  }

  void FindUnplanned() {
    std::map<std::string, std::vector<Witness>> by_device;
    for (PortId id = 0; id < actual_.ports().size(); ++id) {
      const Port& port = actual_.port(id);
      // An aggregation node is inside its switch: nobody cables it.
      if (!port.cabled() || port.peer < id || explained_[id] ||
          actual_.node(actual_.Neighbour(id)).aggregation)
        continue;
      if (const CableKind kind = KindOf(actual_, port.node, actual_.Neighbour(id));
          !IsCovered(kind)) {
        outside_plan += kind != CableKind::kInsideChassis;
        continue;
      }
      std::string device = UnplannedDevice(port.node);
      if (device.empty()) device = UnplannedDevice(actual_.Neighbour(id));
      (device.empty() ? faults : by_device[device])
          .push_back(
              WitnessAt(actual_, "unplanned", {id, port.peer},
                        fmt::format("the cable {} is not in the plan", CableName(actual_, id))));
    }
    for (auto& [device, parts] : by_device) {
      const std::string text =
          fmt::format("{} has {} that are not in the plan", device, Count(parts.size(), "cable"));
      faults.push_back(SumUp("extra", text, std::move(parts)));
    }
  }

  const PlanMatch& match_;
  const Topology& actual_;
  std::vector<bool> explained_;  // By the fabric's port: its cable is planned, or in a finding.
  std::vector<const Cable*> absent_;   // The planned cables that the fabric lacks.
  std::vector<const Cable*> missing_;  // Those of them that are not in some other port.
  std::array<bool, 3> covered_{};      // By CableKind: whether the plan has such a cable.
};

}  // namespace

Result CheckAsPlanned(const Subject& subject) {
  const PlanMatch& match = subject.Analysis<PlanMatch>();
  if (!match.knows_a_device) {
    throw InputError(
        match.plan.name,
        fmt::format("the plan matches nothing in this fabric: it has devices such as '{}', "
                    "and the fabric such as '{}'. Is it the plan of another fabric, or do "
                    "the nodes need --node-name-map?",
                    match.plan.cables.front().a.device, match.actual.NodeName(0)));
  }
  Comparison comparison(match);
  Result result = Judged(std::move(comparison.faults));
  result.summary = result.violations == 0
                       ? fmt::format("all {} as planned", Count(match.cables.size(), "cable"))
                       : Count(result.violations, "cable") + " not as planned";
  if (comparison.outside_plan != 0) {
    result.scope.push_back(fmt::format("{} of a kind that the plan leaves out",
                                       Count(comparison.outside_plan, "cable")));
    result.summary += "; not compared: " + result.scope.back();
  }
  if (comparison.rates_unknown != 0) {
    result.summary += fmt::format("; the evidence gives no rate for {}",
                                  Count(comparison.rates_unknown, "cable"));
  }
  return result;
}

}  // namespace ibverify
