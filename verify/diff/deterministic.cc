#include <algorithm>

#include "verify/diff/requirements.h"

namespace ibverify {
namespace {

// One destination in both states. Where its LMC differs, one state lacks a LID for it.
struct Destination {
  Lid before;
  Lid after;
  PortId port;  // In the later state.
};

std::vector<Destination> PairLids(const Counterparts& backward) {
  std::vector<Destination> destinations;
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
  std::ranges::stable_sort(destinations, {}, &Destination::after);
  return destinations;
}

// What differs in one row: of a switch's table, or of a source's path SLs.
struct Differences {
  uint64_t count = 0;
  const Destination* first = nullptr;
};

template <class Differs>
Differences Compare(std::span<const Destination> destinations, Differs differs) {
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

PortNum Entry(std::span<const PortNum> row, Lid lid) {
  return lid != kNoLid && Raw(lid) < row.size() ? row[Raw(lid)] : kNoRoute;
}

std::string EntryName(PortNum port) {
  return port == kNoRoute ? "missing" : fmt::format("port {}", port);
}

// Returns how many entries it compared.
uint64_t CompareTables(const Fabric& before, const Fabric& after, const Counterparts& backward,
                       std::span<const Destination> destinations, std::vector<Witness>& witnesses) {
  uint64_t entries = 0;
  for (NodeId at = 0; at < after.topology.switch_count(); ++at) {
    if (backward.OfSwitch(at) == kNone) continue;
    const std::span<const PortNum> then = before.unicast->row(backward.OfSwitch(at));
    const std::span<const PortNum> now = after.unicast->row(at);
    const Differences found = Compare(destinations, [&](const Destination& to) {
      return Entry(then, to.before) != Entry(now, to.after);
    });
    entries += destinations.size();
    if (found.count == 0) continue;
    witnesses.push_back(Describe(after.topology, after.topology.PortOf(at, 0), "route", found,
                                 EntryName(Entry(then, found.first->before)),
                                 EntryName(Entry(now, found.first->after))));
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
                std::span<const Destination> destinations, std::vector<Witness>& witnesses) {
  const Topology& topology = after.topology;
  for (const PortId source : topology.hosts()) {
    const PortId twin = backward.OfPort(source);
    if (twin == kNone) continue;
    const Differences found = Compare(destinations, [&](const Destination& to) {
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
  const std::vector<Destination> destinations = PairLids(matching.backward);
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
  } else {
    result.summary = fmt::format("the same {}{}", Count(entries, "entry", "entries"),
                                 sls ? " and the same path SLs" : "");
  }
  result.metrics = {{"entries", static_cast<double>(entries)},
                    {"changed", static_cast<double>(changed)}};
  return result;
}

}  // namespace ibverify
