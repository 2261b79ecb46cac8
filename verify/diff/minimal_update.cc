#include <algorithm>

#include "verify/diff/requirements.h"

namespace ibverify {
namespace {

// What one switch got beyond its due.
struct Excess {
  uint64_t unchanged = 0;
  uint64_t repeats = 0;
  BlockAddress first;
};

Witness Describe(const Topology& topology, NodeId at, const Excess& excess) {
  std::string causes;
  if (excess.unchanged > 0) causes = Count(excess.unchanged, "MAD") + " for unchanged blocks";
  if (excess.repeats > 0) {
    causes += fmt::format("{}{} with no failure before", causes.empty() ? "" : " and ",
                          Count(excess.repeats, "repeat"));
  }
  const Guid guid = topology.node(at).guid;
  return {.text = fmt::format("{} got {}, such as {}", topology.NodeName(at), causes,
                              Name(excess.first)),
          .key = fmt::format("{}", guid),
          .violations = excess.unchanged + excess.repeats,
          .places = {{guid}}};
}

}  // namespace

Result CheckMinimalUpdate(const MftUpdate& update) {
  std::map<NodeId, Excess> by_switch;
  for (const auto& [key, sends] : update.trace.blocks) {
    const NodeId at = update.topology.FindNode(key.first);
    if (!update.topology.IsSwitch(at)) continue;  // It left on the way.
    const bool due = update.may_get_all[at] ||
                     std::ranges::binary_search(update.needed, SwitchBlock{at, key.second});
    const uint64_t spare = sends.count - sends.retries - due;
    if (spare == 0) continue;
    Excess& excess = by_switch.try_emplace(at, Excess{.first = key.second}).first->second;
    (due ? excess.repeats : excess.unchanged) += spare;
  }
  std::vector<Witness> witnesses;
  for (const auto& [at, excess] : by_switch)
    witnesses.push_back(Describe(update.topology, at, excess));

  Result result = Judged(std::move(witnesses));
  result.summary = fmt::format("{} sent for {}", Count(update.sent, "MAD"),
                               Count(update.needed.size(), "changed block"));
  if (result.violations > 0) {
    result.summary += fmt::format("; {} needless", Grouped(result.violations));
    result.advice = "The trace must cover one update. Name any switch that rebooted with --reset.";
  }
  result.metrics = {{"sent", static_cast<double>(update.sent)},
                    {"needed", static_cast<double>(update.needed.size())}};
  return result;
}

}  // namespace ibverify
