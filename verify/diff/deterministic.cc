#include <algorithm>

#include "verify/diff/requirements.h"
#include "verify/forwarding/forwarding.h"
#include "verify/forwarding/port_list.h"

namespace ibverify {
namespace {

// One destination in both states. Where its LMC differs, one state lacks a LID for it.
struct LidPair {
  Lid before;
  Lid after;
  PortId port;  // In the later state.
};

std::vector<LidPair> PairLids(const Counterparts& backward) {
  std::vector<LidPair> destinations;
  for (PortId id = 0; id < backward.from.ports().size(); ++id) {
    if (!backward.from.IsAddressable(id) || backward.OfPort(id) == kNone) continue;
    const Port& now = backward.from.port(id);
    const Port& then = backward.to.port(backward.OfPort(id));
    for (unsigned offset = 0; offset < std::max(now.lid_count(), then.lid_count()); ++offset) {
      destinations.push_back({offset < then.lid_count() ? then.lid + offset : kNoLid,
                              offset < now.lid_count() ? now.lid + offset : kNoLid, id});
    }
  }
  // So that at least one row is read in order.
  std::ranges::stable_sort(destinations, {}, &LidPair::after);
  return destinations;
}

// What differs in one row: of a switch's table, or of a source's path SLs.
struct Differences {
  uint64_t count = 0;
  const LidPair* first = nullptr;
};

template <class Differs>
Differences Compare(std::span<const LidPair> destinations, Differs differs) {
  const uint64_t count = std::ranges::count_if(destinations, differs);
  return {count, count == 0 ? nullptr : &*std::ranges::find_if(destinations, differs)};
}

Witness Describe(const Topology& topology, PortId source, std::string_view noun,
                 const Differences& found, std::string_view then, std::string_view now) {
  const Port& port = topology.port(source);
  Witness witness{
      .text = fmt::format("{} has {}; that for {} was {} and is {}", topology.PortName(source),
                          Count(found.count, fmt::format("changed {}", noun)),
                          topology.PortName(found.first->port), then, now),
      .key = fmt::format("{} {}", topology.PortKey(source), noun),
      .violations = found.count,
      .places = {{topology.node(port.node).guid, port.number}}};
  if (found.first->after != kNoLid) {
    witness.trace = {"--from", fmt::format("{}", port.guid), "--to",
                     fmt::format("{}", found.first->after)};
  }
  return witness;
}

// One switch's table in one state. Groups are compared by their ports, as their numbers may differ.
class SwitchTable {
 public:
  SwitchTable(const Fabric& fabric, NodeId at, bool with_groups)
      : row_(fabric.unicast->row(at)), groups_(with_groups ? &fabric.groups[at] : nullptr) {
    // Groups that are turned off are as good as none.
    if (!fabric.modes.empty() && fabric.modes[at].adaptive_sls == 0 &&
        !fabric.modes[at].private_tables) {
      groups_ = nullptr;
    }
  }

  PortNum StaticPort(Lid lid) const {
    return lid != kNoLid && Raw(lid) < row_.size() ? row_[Raw(lid)] : kNoRoute;
  }
  PortNumSet Group(Lid lid) const {
    return groups_ == nullptr ? PortNumSet() : groups_->Ports(groups_->GroupOf(lid));
  }
  // The static port and the group of each further private table.
  std::vector<std::pair<PortNum, PortNumSet>> Further(Lid lid) const {
    std::vector<std::pair<PortNum, PortNumSet>> entries;
    for (size_t i = 0; groups_ != nullptr && i < groups_->further_tables.size(); ++i) {
      const auto& [ports, groups] = groups_->further_tables[i];
      entries.emplace_back(Raw(lid) < ports.size() ? ports[Raw(lid)] : kNoRoute,
                           groups_->Ports(Raw(lid) < groups.size() ? groups[Raw(lid)] : kNoGroup));
    }
    return entries;
  }

  std::string EntryName(Lid lid) const {
    std::string name = NameOf(StaticPort(lid), Group(lid));
    for (const auto& [port, group] : Further(lid)) name += " / " + NameOf(port, group);
    return name;
  }

 private:
  static std::string NameOf(PortNum port, const PortNumSet& group) {
    const std::string name = port == kNoRoute ? "missing" : fmt::format("port {}", port);
    return group.empty() ? name : fmt::format("{} with group {}", name, PortRanges(group));
  }

  std::span<const PortNum> row_;
  const AdaptiveGroups* groups_;
};

// Returns how many entries it compared.
uint64_t CompareTables(const Fabric& before, const Fabric& after, const Counterparts& backward,
                       std::span<const LidPair> destinations, std::vector<Witness>& witnesses) {
  const bool groups = !before.groups.empty() && !after.groups.empty();
  const bool further = groups && (HasPrivateTables(before) || HasPrivateTables(after));
  uint64_t entries = 0;
  for (NodeId at = 0; at < after.topology.switch_count(); ++at) {
    if (backward.OfSwitch(at) == kNone) continue;
    const SwitchTable then(before, backward.OfSwitch(at), groups);
    const SwitchTable now(after, at, groups);
    const auto port_differs = [&](const LidPair& to) {
      return then.StaticPort(to.before) != now.StaticPort(to.after);
    };
    const auto entry_differs = [&](const LidPair& to) {
      return port_differs(to) || then.Group(to.before) != now.Group(to.after) ||
             (further && then.Further(to.before) != now.Further(to.after));
    };
    const Differences found =
        groups ? Compare(destinations, entry_differs) : Compare(destinations, port_differs);
    entries += destinations.size();
    if (found.count == 0) continue;
    witnesses.push_back(Describe(after.topology, after.topology.PortOf(at, 0), "route", found,
                                 then.EntryName(found.first->before),
                                 now.EntryName(found.first->after)));
  }
  return entries;
}

std::string SlNames(SlMask sls) {
  std::string names;
  for (unsigned sl = 0; sl < kSlCount; ++sl) {
    if (sls >> sl & 1) names += fmt::format("{}SL {}", names.empty() ? "" : " or ", sl);
  }
  return names.empty() ? "missing" : names;
}

void CompareSls(const Fabric& before, const Fabric& after, const Counterparts& backward,
                std::span<const LidPair> destinations, std::vector<Witness>& witnesses) {
  const Topology& topology = after.topology;
  for (const PortId source : topology.hosts()) {
    const PortId twin = backward.OfPort(source);
    if (twin == kNone) continue;
    const Differences found = Compare(destinations, [&](const LidPair& to) {
      const SlMask then = before.path_sls->Get(twin, to.before);
      const SlMask now = after.path_sls->Get(source, to.after);
      if (then == now) return false;
      // Tools differ on whether they list the paths to switches and to the source itself.
      const bool optional = to.port == source || to.port < topology.switch_port_count();
      return !optional || (then != 0 && now != 0);
    });
    if (found.count == 0) continue;
    witnesses.push_back(Describe(topology, source, "path SL", found,
                                 SlNames(before.path_sls->Get(twin, found.first->before)),
                                 SlNames(after.path_sls->Get(source, found.first->after))));
  }
}

}  // namespace

Result CheckDeterministic(const Fabric& before, const Fabric& after, const Matching& matching,
                          bool same_cabling) {
  if (!before.unicast || !after.unicast) return Skipped("needs forwarding tables in both states");
  const std::vector<LidPair> destinations = PairLids(matching.backward);
  std::vector<Witness> witnesses;
  const uint64_t entries = CompareTables(before, after, matching.backward, destinations, witnesses);
  const bool sls = before.path_sls && after.path_sls;
  if (sls && same_cabling) CompareSls(before, after, matching.backward, destinations, witnesses);

  Result result = Judged(std::move(witnesses));
  const uint64_t changed = result.violations;
  if (!same_cabling) {
    result = Skipped(fmt::format("the cabling differs; {} of the {} that both states have changed",
                                 Grouped(changed), Count(entries, "entry", "entries")));
  } else if (changed > 0) {
    result.summary =
        fmt::format("{} changed on the same cabling", Count(changed, "entry", "entries"));
  } else if (before.path_sls.has_value() != after.path_sls.has_value()) {
    result = Skipped("the routes are the same, but only one state has path SLs");
  } else if (before.groups.empty() != after.groups.empty()) {
    result = Skipped("the static routes are the same, but only one state has adaptive groups");
  } else {
    if (after.groups.empty()) result.scope = {"static forwarding tables only"};
    result.summary = fmt::format("the same {}{}{}", Count(entries, "entry", "entries"),
                                 after.groups.empty() ? "" : ", with the same adaptive groups",
                                 sls ? " and the same path SLs" : "");
  }
  result.metrics = {{"entries", static_cast<double>(entries)},
                    {"changed", static_cast<double>(changed)}};
  return result;
}

}  // namespace ibverify
