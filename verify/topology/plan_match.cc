#include "verify/topology/plan_match.h"

#include <algorithm>
#include <optional>
#include <set>

#include "src/fabric/counterparts.h"
#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

using Ports = std::vector<PortId>;

class EndFinder {
 public:
  explicit EndFinder(const PlanMatch& match) : match_(match) {
    if (match.plan.topology && match.plan.has_guids)
      by_guid_.emplace(*match.plan.topology, match.actual);
  }

  Ports Find(const PlannedEnd& end) const {
    if (!by_guid_) return match_.names.Find(end);
    if (const PortId same = by_guid_->OfPort(end.in_topology); same != kNone) return {same};
    // A port that the plan knows by its GUID cannot stand in for another.
    Ports named = match_.names.Find(end);
    std::erase_if(named, [&](PortId id) {
      return by_guid_->from.FindPort(match_.actual.port(id).guid) != kNone;
    });
    return named;
  }

 private:
  const PlanMatch& match_;
  std::optional<Counterparts> by_guid_;
};

// The same for two rows that mean one end, however each spells it.
std::string Identity(const PlannedEnd& end, const Ports& ports) {
  if (ports.size() == 1) return std::to_string(ports.front());
  return fmt::format("{}\n{}", PlainDeviceName(end.device), PlainDeviceName(end.port));
}

// Spreadsheets often list a cable from both its ends.
class Repeats {
 public:
  // The row that already lists this cable, or null. Ports that share a name may have many cables.
  const PlannedCable* Note(const PlannedCable& cable, const Ports& a, const Ports& b) {
    const std::array ends{Identity(cable.a, a), Identity(cable.b, b)};
    const auto [same, is_new] = cables_.try_emplace(std::minmax(ends[0], ends[1]), &cable);
    if (!is_new) return a.size() <= 1 || b.size() <= 1 || planes_ ? same->second : nullptr;
    for (const auto& [end, name, ports] :
         {std::tuple(&cable.a, &ends[0], &a), std::tuple(&cable.b, &ends[1], &b)}) {
      if (ports->size() != 1 || end->port.empty()) continue;
      if (const auto [first, is_free] = ports_.try_emplace(*name, &cable); !is_free) {
        throw InputError(cable.where,
                         fmt::format("the plan gives {} {} a second cable; the first is at {}",
                                     end->device, end->port, first->second->where));
      }
    }
    return nullptr;
  }

  explicit Repeats(const Topology& actual) : planes_(actual.plane_count() != 0) {}

 private:
  bool planes_;
  absl::flat_hash_map<std::pair<std::string, std::string>, const PlannedCable*> cables_;
  absl::flat_hash_map<std::string, const PlannedCable*> ports_;
};

PortId OnePort(const Ports& ports, const Topology& actual) {
  const auto on_first_plane = [&](PortId id) { return actual.port(id).plane == 1; };
  if (ports.size() == 1) return ports.front();
  return std::ranges::count_if(ports, on_first_plane) == 1
             ? *std::ranges::find_if(ports, on_first_plane)
             : kNone;
}

size_t PlanesOf(const Ports& ports, const Topology& actual) {
  std::set<uint8_t> planes;
  for (const PortId id : ports) planes.insert(actual.port(id).plane);
  planes.erase(0);
  return planes.size();
}

}  // namespace

PlanMatch::PlanMatch(const Subject& subject)
    : plan(*subject.evidence.Find<CablingPlan>()),
      actual(subject.evidence.fabric->topology),
      names(actual),
      planned_at(actual.ports().size()) {
  const EndFinder finder(*this);
  Repeats repeats(actual);
  absl::flat_hash_map<const PlannedCable*, size_t> index_of;
  for (const PlannedCable& planned : plan.cables) {
    const Ports a = finder.Find(planned.a);
    const Ports b = finder.Find(planned.b);
    knows_a_device |= !a.empty() || !b.empty();
    if (!plan.topology) {
      if (const PlannedCable* first = repeats.Note(planned, a, b)) {
        if (!HasRate(*first)) cables[index_of[first]].planned = &planned;
        continue;
      }
      index_of[&planned] = cables.size();
    }
    Cable& cable = cables.emplace_back(Cable{&planned, OnePort(a, actual), OnePort(b, actual)});
    const auto& [fewer, more] = a.size() <= b.size() ? std::tie(a, b) : std::tie(b, a);
    for (const PortId end : fewer) {
      const PortId peer = actual.port(end).peer;
      if (planned_at[end] != nullptr || !std::ranges::binary_search(more, peer)) continue;
      planned_at[end] = planned_at[peer] = &planned;
      cable.found.push_back(std::min(end, peer));
      if (actual.port(end).plane == 0 || plan.topology) break;
    }
    if (plan.topology || cable.found.empty()) continue;
    // An older adapter has one plane, even on a switch that has more.
    const PortId end = cable.found.front();
    const bool xdr_adapter =
        !actual.IsSwitch(actual.Neighbour(end)) && actual.RateOf(end).speed == Speed::kXdr;
    if (fewer.size() > 1 || xdr_adapter) cable.planes = PlanesOf(more, actual);
  }
  for (const Cable& cable : cables) {
    for (const PortId end : cable.found)
      planned_at[end] = planned_at[actual.port(end).peer] = cable.planned;
  }
}

}  // namespace ibverify
