#include "verify/traffic/congestion.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace ibverify {
namespace {

// "1,024", "1.5"
std::string Figure(double flows) {
  return flows == std::floor(flows) ? Grouped(flows) : fmt::format("{}", flows);
}

// "leaf-3 port 19 towards spine-0 in shift 18"
std::string Where(const Topology& topology, const Traffic& traffic, const Round& round) {
  std::string text = fmt::format("{} towards {}", topology.PortName(round.link),
                                 topology.NodeName(topology.Neighbour(round.link)));
  if (traffic.round_name.empty()) return text;
  return fmt::format("{} in {} {}", text, traffic.round_name, &round - traffic.rounds.data() + 1);
}

// One witness for each link that is the busiest of some round over the limit.
std::vector<Witness> OverLimit(const Topology& topology, const Traffic& traffic, double limit) {
  std::map<PortId, std::vector<const Round*>> by_link;
  for (const Round& round : traffic.rounds) {
    if (round.congestion > limit) by_link[round.link].push_back(&round);
  }
  std::vector<Witness> witnesses;
  for (const auto& [link, rounds] : by_link) {
    const Round& worst = *std::ranges::max(rounds, {}, &Round::congestion);
    const Port& port = topology.port(link);
    witnesses.push_back(
        {.text = fmt::format("{} flows share {}, over the limit of {}", Figure(worst.congestion),
                             Where(topology, traffic, worst), Figure(limit)),
         .key = "congested " + topology.PortKey(link),
         .violations = rounds.size(),
         .places = {{topology.node(port.node).guid, port.number}},
         .size = static_cast<uint64_t>(std::ceil(worst.congestion))});
  }
  return witnesses;
}

Table Histogram(const Traffic& traffic) {
  std::map<double, double> counts;
  for (const Round& round : traffic.rounds) ++counts[std::ceil(round.congestion * 10) / 10];
  Table table{.name = "congestion", .columns = {"congestion", traffic.round_name + "s"}};
  for (const auto& [congestion, count] : counts)
    table.rows.push_back({fmt::format("{}", congestion), {count}});
  return table;
}

Result Judge(const Topology& topology, const Traffic& traffic, std::optional<double> limit) {
  Round total;
  double congestion_sum = 0;
  for (const Round& round : traffic.rounds) {
    total.flows += round.flows;
    total.lost += round.lost;
    total.bandwidth += round.bandwidth;
    congestion_sum += round.congestion;
  }
  if (total.flows == 0) return Skipped("the pattern has no flow between two hosts");
  if (total.lost == total.flows) return Skipped("no flow arrives: see `ibverify check`");

  Result result = Judged(OverLimit(topology, traffic, limit.value_or(INFINITY)));
  const Round& worst = *std::ranges::max_element(traffic.rounds, {}, &Round::congestion);
  const double mean = congestion_sum / traffic.rounds.size();
  result.metrics = {{"worst", worst.congestion, Better::kLower},
                    {"mean", mean, Better::kLower},
                    {"flows", static_cast<double>(total.flows)},
                    {"lost", static_cast<double>(total.lost), Better::kLower}};
  result.summary = worst.link == kNone ? "no flow crosses a link between switches"
                                       : fmt::format("worst {}, at {}", Figure(worst.congestion),
                                                     Where(topology, traffic, worst));
  if (!traffic.round_name.empty()) {
    result.summary += fmt::format("; mean {:.2f} over {}", mean,
                                  Count(traffic.rounds.size(), traffic.round_name));
    result.tables = {Histogram(traffic)};
  }
  if (total.bandwidth > 0) {
    result.metrics.push_back({"bandwidth", total.bandwidth / total.flows, Better::kHigher});
    result.summary +=
        fmt::format("; a flow gets {:.1f}% of a link", 100 * total.bandwidth / total.flows);
  }
  if (total.lost > 0) {
    if (result.status == Status::kPass) result.status = limit ? Status::kFail : Status::kWarn;
    result.violations += total.lost;
    result.witnesses.push_back(
        {.text = fmt::format("{} of {} never arrive, and load no link here", Grouped(total.lost),
                             Count(total.flows, "flow")),
         .key = "lost flows",
         .violations = total.lost});
    result.advice = "`ibverify check` names the routes that fail";
  }
  return result;
}

}  // namespace

Result JudgeCongestion(const Topology& topology, const Traffic& traffic,
                       std::optional<double> limit) {
  Result result = Judge(topology, traffic, limit);
  result.id = "traffic.congestion";
  return result;
}

}  // namespace ibverify
