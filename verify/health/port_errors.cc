// port.errors
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "src/fabric/input_error.h"
#include "verify/health/counter_rises.h"
#include "verify/health/requirements.h"

namespace ibverify {
namespace {

// A switch counts a relay error for each multicast packet that it does not send back where it
// came from, so half the ports of a healthy fabric have some.
bool RisesWhenHealthy(size_t counter) {
  return kErrorCounters[counter].name == "PortRcvSwitchRelayErrors";
}

std::string Names(CounterSet counters) {
  std::vector<std::string_view> names;
  for (size_t i = 0; i < counters.size(); ++i) {
    if (counters[i]) names.push_back(kErrorCounters[i].name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

struct Findings {
  std::vector<Witness> failures;
  std::vector<Witness> warnings;
  bool within_limits = false;  // Some counter rose, but no further than the user allows.
};

void JudgePort(const Evidence& evidence, const CountedPort& port, const PortRises& rises,
               const ErrorLimits& limits, Findings& findings) {
  std::vector<std::string> words;
  uint64_t over_limit = 0;
  uint64_t tolerated = 0;
  for (size_t i = 0; i < kErrorCounters.size(); ++i) {
    const uint64_t rise = rises.rise[i];
    const uint64_t limit = limits[i].value_or(0);
    findings.within_limits |= rise != 0 && rise <= limit;
    if (rise <= limit) continue;
    uint64_t& sum = !limits[i] && RisesWhenHealthy(i) ? tolerated : over_limit;
    sum += std::min(rise, uint64_t{1} << 48);  // Small enough for any sum, and for JSON.
    words.push_back(fmt::format("{} rose by {}", kErrorCounters[i].name, Grouped(rise)));
    if (limit != 0) words.back() += fmt::format(" (the limit is {})", Grouped(limit));
  }
  if (words.empty()) return;
  Witness witness = WitnessAtPort(evidence, port);
  witness.text += fmt::format(": {}", fmt::join(words, ", "));
  witness.size = over_limit != 0 ? over_limit : tolerated;
  if (rises.order_assumed) {
    witness.steps = {"if it was cleared instead, name the earlier reading with --since"};
  }
  if (over_limit == 0) {
    // A waiver for the port's errors covers this, but not the other way round.
    witness.part_keys = {witness.key};
    witness.key += " relay";
  }
  (over_limit != 0 ? findings.failures : findings.warnings).push_back(std::move(witness));
}

Witness StuckWitness(const Evidence& evidence, const CountedPort& port, CounterSet stuck) {
  Witness witness = WitnessAtPort(evidence, port);
  witness.text += fmt::format(": {} can count no higher; clear it with perfquery -R", Names(stuck));
  witness.key += " stuck";
  witness.size = stuck.count();
  return witness;
}

void AddBlindSpots(const Evidence& evidence, const CounterRises& rises,
                   std::vector<Witness>& witnesses) {
  for (const auto& [port, each] : rises.ports) {
    if (each.stuck.any()) witnesses.push_back(StuckWitness(evidence, port, each.stuck));
  }
  if (rises.hidden.any()) {
    const std::string names = Names(rises.hidden);
    witnesses.push_back({.text = names + " may have risen unseen, suppressed or under a threshold",
                         .key = "hidden " + names});
  }
  if (rises.unread != 0) {
    witnesses.push_back(
        {.text = "the counters of " + Count(rises.unread, "port") + " were not read twice",
         .key = "unread",
         .violations = rises.unread});
  }
}

// Names a stuck counter now, as a second reading of it would show nothing.
Result AskForASecondReading(const Evidence& evidence, const Health& health) {
  std::string reason =
      "needs a second reading of the same ports by the same tool, to see what rises: give two "
      "readings, or see --since and --interval";
  uint64_t stuck_ports = 0;
  for (const OrderedReading& each : health.readings) {
    for (const auto& [port, counts] : each.reading.ports) {
      const CounterSet stuck = StuckCounters(each.reading, port, counts);
      if (stuck.any() && stuck_ports++ == 0) {
        reason += ". First see to " + StuckWitness(evidence, port, stuck).text;
      }
    }
  }
  if (stuck_ports > 1) reason += ", and so for " + Count(stuck_ports - 1, "more port");
  return Skipped(std::move(reason));
}

}  // namespace

Result CheckPortErrors(const Subject& subject) {
  const Health* health = subject.evidence.Find<Health>();
  if (health == nullptr || health->readings.empty()) {
    return Skipped(std::string(kCounterReadings.missing));
  }
  const CounterRises rises = FindRises(health->readings);
  if ((health->has_since ? rises.compared_between_readings : rises.compared) == 0) {
    return AskForASecondReading(subject.evidence, *health);
  }
  Findings findings;
  for (const auto& [port, each] : rises.ports) {
    JudgePort(subject.evidence, port, each, health->error_limits, findings);
  }
  const bool fails = !findings.failures.empty();
  if (!fails && rises.cut_short != nullptr) {
    throw InputError(
        rises.cut_short->file,
        fmt::format("a reading stops after {}, where the other goes on; is it cut short?",
                    Count(rises.cut_short->order.size(), "port")));
  }
  std::vector<Witness>& witnesses = fails ? findings.failures : findings.warnings;
  std::ranges::stable_sort(witnesses, std::greater(), &Witness::size);
  const std::string ports = Count(rises.compared, "port");
  const std::string summary =
      !witnesses.empty()
          ? fmt::format("{} rose on {} of {}", fails ? "errors" : "only relay errors",
                        Grouped(witnesses.size()), ports)
      : findings.within_limits ? "no error counter rose past its limit on " + ports
                               : "no error counter rose on " + ports;
  if (!fails) AddBlindSpots(subject.evidence, rises, witnesses);
  Result result = Judged(std::move(witnesses), fails ? Status::kFail : Status::kWarn);
  result.summary = summary;
  result.metrics = {{"ports", static_cast<double>(rises.compared)}};
  return result;
}

}  // namespace ibverify
