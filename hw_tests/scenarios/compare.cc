#include "hw_tests/scenarios/compare.h"

#include "hw_tests/scenarios/observe.h"

namespace ibverify::scenarios {
namespace {

Failure Worse(const std::string& figure, std::string text, size_t steps_done) {
  Entry entry{Judged({Finding(std::move(text), figure)})};
  entry.id = "sm.no-worse";
  entry.summary = "worse than the build of --against";
  return {entry, steps_done};
}

}  // namespace

std::optional<Failure> Comparison::Add(const Outcome& ours, const Outcome& theirs) {
  if (theirs.failure && !ours.failure) ++mended_[theirs.failure->entry.id];
  std::optional<Failure> failure;
  std::map<std::string, std::pair<double, double>> costs;
  size_t steps_done = 0;
  for (size_t i = 0; i < std::min(ours.states.size(), theirs.states.size()); ++i) {
    const StateFigures& our = ours.states[i];
    const StateFigures& their = theirs.states[i];
    if (our.steps_done != their.steps_done ||
        (theirs.failure && their.steps_done >= theirs.failure->steps_done)) {
      break;
    }
    steps_done = our.steps_done;
    ++states_;
    other_tables_ += our.tables_hash != their.tables_hash;
    for (const auto& [name, value] : our.cost) costs[name].first += value;
    for (const auto& [name, value] : their.cost) costs[name].second += value;
    for (const auto& [name, value] : our.quality) {
      const auto other = their.quality.find(name);
      if (other == their.quality.end() || other->second == value) continue;
      ++(value < other->second ? qualities_[name].better : qualities_[name].worse);
      if (value < other->second || failure) continue;
      failure =
          Worse(name, fmt::format("{}: {}, against {}", name, value, other->second), steps_done);
    }
  }
  for (const auto& [name, cost] : costs) {
    costs_[name].first += cost.first;
    costs_[name].second += cost.second;
    if (cost.first <= cost.second || failure) continue;
    failure = Worse(name, fmt::format("{} in all: {}, against {}", name, cost.first, cost.second),
                    steps_done);
  }
  return failure;
}

std::vector<std::string> Comparison::Lines() const {
  std::vector<std::string> lines;
  for (const auto& [id, count] : mended_) {
    lines.push_back(
        fmt::format("better: only the other build fails {}, in {}", id, Count(count, "scenario")));
  }
  for (const auto& [name, change] : qualities_) {
    lines.push_back(fmt::format("{}: {} is lower in {} and higher in {}",
                                change.worse == 0 ? "better" : "worse", name,
                                Count(change.better, "state"), change.worse));
  }
  for (const auto& [name, cost] : costs_) {
    if (cost.first == cost.second) continue;
    lines.push_back(fmt::format("{}: {} {}, against {}",
                                cost.first < cost.second ? "better" : "worse", Grouped(cost.first),
                                name, Grouped(cost.second)));
  }
  if (other_tables_ != 0) {
    lines.push_back(fmt::format("changed: the unicast tables differ in {} of {}",
                                Grouped(other_tables_), Count(states_, "state")));
  }
  if (lines.empty()) lines.push_back("no difference in " + Count(states_, "state"));
  return lines;
}

std::vector<Metric> Comparison::Metrics() const {
  std::vector<Metric> metrics;
  for (const auto& [name, cost] : costs_) {
    metrics.push_back({name, cost.first});
    metrics.push_back({name + " of the other build", cost.second});
  }
  return metrics;
}

}  // namespace ibverify::scenarios
