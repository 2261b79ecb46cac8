#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "verify/health/area.h"

namespace ibverify {
namespace {

using Series = std::vector<const OrderedReading*>;

struct PortHistory {
  ErrorCounts rise{};
  std::set<std::string_view> stuck;  // Counters at their limit, which can show no rise.
  bool order_assumed = false;
};

struct Comparison {
  std::map<CountedPort, PortHistory> ports;  // Those seen in two readings.
  uint64_t compared = 0;  // With those that a tool left out for having no errors.
  uint64_t unread = 0;
  std::set<std::string_view> hidden;  // Counters that a tool was told to leave out.
};

// A port that the reading does not list has no errors.
const ErrorCounts& CountsIn(const CounterReading& reading, const CountedPort& port) {
  static constexpr ErrorCounts kNoErrors{};
  const auto found = reading.ports.find(port);
  return found != reading.ports.end() ? found->second : kNoErrors;
}

// A count that a reading hides is taken as whatever shows the least rise.
ErrorCounts Unhidden(ErrorCounts counts, const ErrorCounts& hidden, const ErrorCounts& other) {
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0) counts[i] = std::min(hidden[i], other[i]);
  }
  return counts;
}

void AddStep(const ErrorCounts& before, const ErrorCounts& after, bool ordered,
             PortHistory& history) {
  for (size_t i = 0; i < kErrorCounters.size(); ++i) {
    if (after[i] >= before[i]) {
      history.rise[i] += after[i] - before[i];
    } else {
      // A counter that fell was cleared, and has counted what it holds since.
      history.rise[i] += ordered ? after[i] : before[i] - after[i];
    }
    history.order_assumed |= !ordered && before[i] != after[i];
    if (before[i] == after[i] && after[i] == kErrorCounters[i].most) {
      history.stuck.insert(kErrorCounters[i].name);
    }
  }
}

bool InKnownOrder(const OrderedReading& a, const OrderedReading& b) {
  return a.reading.unix_ms || a.argument != b.argument || a.reading.file == b.reading.file;
}

void Compare(const Series& series, Comparison& comparison) {
  if (series.size() < 2) return;
  // A port's readings may be spread over many files, each of which has few ports.
  std::map<CountedPort, Series> sightings;
  for (const OrderedReading* each : series) {
    for (const auto& [port, counts] : each->reading.ports) sightings[port].push_back(each);
    comparison.unread = std::max(comparison.unread, each->reading.ports_unread);
    for (size_t i = 0; i < kErrorCounters.size(); ++i) {
      if (each->reading.hidden[i] != 0) comparison.hidden.insert(kErrorCounters[i].name);
    }
  }
  const std::optional<uint64_t> ports_read = series.back()->reading.ports_read;
  uint64_t compared = 0;
  for (const auto& [port, own] : sightings) {
    const Series& seen = ports_read ? series : own;
    for (size_t i = 1; i < seen.size(); ++i) {
      const CounterReading& earlier = seen[i - 1]->reading;
      const CounterReading& later = seen[i]->reading;
      const ErrorCounts& before = CountsIn(earlier, port);
      const ErrorCounts& after = CountsIn(later, port);
      const bool ordered = InKnownOrder(*seen[i - 1], *seen[i]);
      AddStep(Unhidden(before, earlier.hidden, after),
              ordered ? after : Unhidden(after, later.hidden, before), ordered,
              comparison.ports[port]);
    }
    compared += seen.size() > 1;
  }
  comparison.unread = std::max(comparison.unread, sightings.size() - compared);
  comparison.compared += std::max(ports_read.value_or(0), compared);
}

// Names the port, and the far end of its cable, as well as the evidence allows.
Witness Locate(const Evidence& evidence, const CountedPort& counted) {
  const bool by_lid = counted.lid != kNoLid;
  const std::string address =
      by_lid ? fmt::format("lid {}", counted.lid) : fmt::format("{}", counted.guid);
  Witness witness{.text = fmt::format("{} port {}", address, counted.number),
                  .key = fmt::format("{}/{}", address, counted.number)};
  if (!evidence.fabric) return witness;
  const Topology& topology = evidence.fabric->topology;
  const PortId addressed = by_lid ? topology.PortAt(counted.lid) : topology.FindPort(counted.guid);
  if (addressed == kNone) return witness;
  const NodeId node = topology.port(addressed).node;
  const PortId id = topology.PortOf(node, counted.number);
  if (id == kNone) return witness;
  witness.text = topology.PortName(id);
  if (topology.port(id).cabled()) {
    witness.text += fmt::format(" (cabled to {})", topology.PortName(topology.port(id).peer));
  }
  witness.key = fmt::format("{}/{}", topology.port(addressed).guid, counted.number);
  witness.places = {{topology.node(node).guid, counted.number}};
  return witness;
}

std::vector<Witness> Rises(const Evidence& evidence, const Comparison& comparison) {
  std::multimap<uint64_t, Witness, std::greater<>> by_size;
  for (const auto& [port, history] : comparison.ports) {
    std::vector<std::string> rises;
    for (size_t i = 0; i < kErrorCounters.size(); ++i) {
      if (history.rise[i] == 0) continue;
      rises.push_back(
          fmt::format("{} rose by {}", kErrorCounters[i].name, Grouped(history.rise[i])));
    }
    if (rises.empty()) continue;
    Witness witness = Locate(evidence, port);
    witness.text += fmt::format(": {}", fmt::join(rises, ", "));
    if (history.order_assumed) {
      witness.steps = {"if it was cleared instead, name the earlier reading with --since"};
    }
    by_size.emplace(std::ranges::max(history.rise), std::move(witness));
  }
  std::vector<Witness> witnesses;
  for (auto& [size, witness] : by_size) witnesses.push_back(std::move(witness));
  return witnesses;
}

std::vector<Witness> BlindSpots(const Evidence& evidence, const Comparison& comparison) {
  std::vector<Witness> witnesses;
  for (const auto& [port, history] : comparison.ports) {
    if (history.stuck.empty()) continue;
    Witness& witness = witnesses.emplace_back(Locate(evidence, port));
    witness.text += fmt::format(": {} can count no higher; clear it with perfquery -R",
                                fmt::join(history.stuck, ", "));
    witness.key += " stuck";
  }
  if (!comparison.hidden.empty()) {
    const std::string names = fmt::format("{}", fmt::join(comparison.hidden, ", "));
    witnesses.push_back({.text = names + " may have risen unseen, suppressed or under a threshold",
                         .key = "hidden " + names});
  }
  if (comparison.unread != 0) {
    witnesses.push_back(
        {.text = "the counters of " + Count(comparison.unread, "port") + " were not read twice",
         .key = "unread",
         .violations = comparison.unread});
  }
  return witnesses;
}

}  // namespace

Result CheckPortErrors(const Subject& subject) {
  std::map<std::string_view, Series> by_tool;
  if (const Health* health = subject.evidence.Find<Health>()) {
    for (const OrderedReading& each : health->readings) by_tool[each.reading.tool].push_back(&each);
  }
  Comparison comparison;
  for (const auto& [tool, series] : by_tool) Compare(series, comparison);
  if (comparison.compared == 0) {
    return Skipped("needs two readings of the counters by one tool: see --since and --interval");
  }
  const std::string ports = Count(comparison.compared, "port");
  Result result = Judged(Rises(subject.evidence, comparison));
  if (result.status == Status::kPass) {
    result = Judged(BlindSpots(subject.evidence, comparison), Status::kWarn);
    result.summary = "no error counter rose on " + ports;
  } else {
    result.summary = fmt::format("errors rose on {} of {}", Grouped(result.violations), ports);
  }
  result.metrics = {{"ports", static_cast<double>(comparison.compared)}};
  return result;
}

}  // namespace ibverify
