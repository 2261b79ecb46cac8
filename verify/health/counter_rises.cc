#include "verify/health/counter_rises.h"

#include <algorithm>

namespace ibverify {
namespace {

using Series = std::vector<const OrderedReading*>;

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

bool InKnownOrder(const OrderedReading& a, const OrderedReading& b) {
  return a.reading.unix_ms || a.argument != b.argument || a.reading.file == b.reading.file;
}

void AddStep(const OrderedReading& first, const OrderedReading& second, const CountedPort& port,
             PortRises& rises) {
  const CounterReading& earlier = first.reading;
  const CounterReading& later = second.reading;
  const bool ordered = InKnownOrder(first, second);
  const ErrorCounts& listed_before = CountsIn(earlier, port);
  const ErrorCounts& listed_after = CountsIn(later, port);
  const ErrorCounts before = Unhidden(listed_before, earlier.hidden, listed_after);
  const ErrorCounts after =
      ordered ? listed_after : Unhidden(listed_after, later.hidden, listed_before);
  const CounterSet stuck_before = StuckCounters(earlier, port, before);
  const CounterSet stuck_after = StuckCounters(later, port, after);
  const bool widened = later.extended.contains(port);
  for (size_t i = 0; i < kErrorCounters.size(); ++i) {
    // A stuck narrow counter says only that the wide one is at least as high.
    if ((stuck_before[i] && (stuck_after[i] || (widened && after[i] >= before[i]))) ||
        (stuck_after[i] && before[i] > after[i])) {
      rises.stuck.set(i);
    } else if (after[i] >= before[i]) {
      rises.rise[i] += after[i] - before[i];
    } else {
      // A counter that fell was cleared, and has counted what it holds since.
      rises.rise[i] += ordered ? after[i] : before[i] - after[i];
    }
    rises.order_assumed |= !ordered && before[i] != after[i];
  }
}

void NoteGaps(const CounterReading& reading, CounterRises& rises) {
  rises.unread = std::max(rises.unread, reading.ports_unread);
  for (size_t i = 0; i < kErrorCounters.size(); ++i) {
    if (reading.hidden[i] != 0) rises.hidden.set(i);
  }
}

const CounterReading* FindCutShort(const Series& series) {
  for (size_t i = 1; i < series.size(); ++i) {
    const auto [shorter, longer] =
        std::minmax({&series[i - 1]->reading, &series[i]->reading},
                    [](auto* a, auto* b) { return a->order.size() < b->order.size(); });
    if (!shorter->order.empty() && shorter->order.size() < longer->order.size() &&
        std::equal(shorter->order.begin(), shorter->order.end(), longer->order.begin())) {
      return shorter;
    }
  }
  return nullptr;
}

void Compare(const Series& series, CounterRises& rises) {
  if (series.size() < 2) return;
  // A port's readings may be spread over many files, each of which has few ports.
  std::map<CountedPort, Series> sightings;
  for (const OrderedReading* each : series) {
    for (const auto& [port, counts] : each->reading.ports) sightings[port].push_back(each);
    NoteGaps(each->reading, rises);
  }
  const std::optional<uint64_t> ports_read = series.back()->reading.ports_read;
  uint64_t compared = 0;
  for (const auto& [port, own] : sightings) {
    const Series& seen = ports_read ? series : own;
    PortRises found;
    for (size_t i = 1; i < seen.size(); ++i) AddStep(*seen[i - 1], *seen[i], port, found);
    compared += seen.size() > 1;
    if (found.rise == ErrorCounts{} && found.stuck.none()) continue;
    PortRises& known = rises.ports[port];
    for (size_t i = 0; i < found.rise.size(); ++i)
      known.rise[i] = std::max(known.rise[i], found.rise[i]);
    known.stuck |= found.stuck;
    known.order_assumed |= found.order_assumed;
  }
  if (compared < sightings.size() && rises.cut_short == nullptr)
    rises.cut_short = FindCutShort(series);
  rises.unread = std::max(rises.unread, sightings.size() - compared);
  rises.compared_between_readings += std::max(ports_read.value_or(0), compared);
}

// The rise within a run may be part of that between two runs, so the two are not added up.
void AddRisesWithinRun(const CounterReading& during, const Series& totals, CounterRises& rises) {
  NoteGaps(during, rises);
  for (const auto& [port, counts] : during.ports) {
    if (counts == ErrorCounts{}) continue;
    ErrorCounts& rise = rises.ports[port].rise;
    for (size_t i = 0; i < rise.size(); ++i) rise[i] = std::max(rise[i], counts[i]);
  }
  for (const OrderedReading* each : totals) {
    if (each->reading.file != during.file) continue;
    for (const auto& [port, counts] : each->reading.ports) {
      const CounterSet stuck = StuckCounters(each->reading, port, counts);
      if (stuck.any()) rises.ports[port].stuck |= stuck;
    }
  }
}

}  // namespace

CounterSet StuckCounters(const CounterReading& reading, const CountedPort& port,
                         const ErrorCounts& counts) {
  CounterSet stuck;
  for (size_t i = 0; i < counts.size(); ++i) stuck[i] = counts[i] == kErrorCounters[i].most;
  return stuck.any() && reading.extended.contains(port) ? CounterSet() : stuck;
}

CounterRises FindRises(const std::vector<OrderedReading>& readings) {
  std::map<std::string_view, Series> by_tool;
  Series within_run;
  for (const OrderedReading& each : readings) {
    (each.reading.rises ? within_run : by_tool[each.reading.tool]).push_back(&each);
  }
  CounterRises rises;
  for (const auto& [tool, series] : by_tool) Compare(series, rises);
  rises.compared = rises.compared_between_readings;
  for (const OrderedReading* each : within_run) {
    const CounterReading& during = each->reading;
    if (during.unix_ms < within_run.back()->reading.unix_ms) continue;
    AddRisesWithinRun(during, by_tool[during.tool], rises);
    rises.compared =
        std::max<uint64_t>(rises.compared, during.ports_read.value_or(during.ports.size()));
  }
  return rises;
}

}  // namespace ibverify
