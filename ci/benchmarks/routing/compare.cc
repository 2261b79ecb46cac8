// Routes one kind of tree with several engines, and prints a row for each engine and seed.
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "ci/benchmarks/routing/contenders.h"
#include "hw_tests/rigs/options.h"
#include "property_tests/routing/oracles.h"
#include "src/fabric/generate/damage.h"
#include "src/fabric/generate/failures.h"
#include "src/fabric/generate/random.h"
#include "src/fabric/generate/tree_recipe.h"
#include "src/formats/input/scanner.h"
#include "src/process/process.h"
#include "src/routing/prepare.h"
#include "verify/check.h"
#include "verify/traffic/patterns.h"

namespace ibverify {
namespace {

constexpr size_t kFlowsInBisections = 4'000'000;

std::vector<Option> Options() {
  return {{"--fail", "PERCENT", "Of the cables between switches"},
          {"--half-rate", "PERCENT", "Of the cables between switches, the share at half rate"},
          {"--quarter-rate", "PERCENT", "And at a quarter"},
          {"--dead", "N", "Switches that fail"},
          {"--absent", "N", "Hosts that are absent"},
          {"--above", "N", "Hosts on switches above the leaves"},
          {"--seeds", "N", "Trees to draw (default 1)"},
          {"--churn", "", "Then fail one more cable, and count the entries that change"},
          {"--time-only", "", "Spare OpenSM its dumps"}};
}

// "18,36/1,18", or with parallel cables "18,18/1,9/1,2".
PgftShape ParseShape(std::string_view text) {
  PgftShape shape;
  Scanner scanner(text);
  for (std::vector<unsigned>* list : {&shape.down, &shape.up, &shape.parallel}) {
    for (unsigned size = 0; scanner.Decimal(size); scanner.Maybe(",")) list->push_back(size);
    scanner.Maybe("/");
  }
  return shape;
}

// `fabric` is a shape, or a file that holds a topology.
Task Draw(const std::string& fabric, unsigned seed, const Arguments& arguments) {
  const auto count = [&](std::string_view name) -> unsigned {
    return arguments.Whole(name).value_or(0);
  };
  const Topology whole =
      std::filesystem::exists(fabric)
          ? PrepareForRouting(ReadEvidence(std::vector{fabric}).fabric.value().topology)
          : Build({.shape = ParseShape(fabric),
                   .seed = seed,
                   .absent_hosts = count("--absent"),
                   .hosts_above_leaves = count("--above"),
                   .failed_switches = count("--dead")});
  const double share = arguments.Real("--fail").value_or(0) / 100;
  Task task{.topology = FailCables(whole, std::lround(share * SwitchCables(whole).size()), seed),
            .time_only = arguments.Has("--time-only")};
  task.topology =
      Damaged(std::move(task.topology),
              {.half_rate_cables = Damage::Percent{arguments.Real("--half-rate").value_or(0)},
               .quarter_rate_cables = Damage::Percent{arguments.Real("--quarter-rate").value_or(0)},
               .seed = seed});
  if (arguments.Has("--churn"))
    task.then_unplug = Random(seed).Sample(SwitchCables(task.topology), 1)[0];
  return task;
}

// In GUID order, which is leaf by leaf, or in the engine's own if that does better.
double WorstShiftInEitherOrder(const Fabric& fabric) {
  const auto worst = [&](std::span<const PortId> slots) {
    return std::ranges::max(Shifts(fabric, slots), {}, &Round::congestion).congestion;
  };
  const std::span<const PortId> hosts = fabric.topology.hosts();
  const double by_guid = worst(hosts);
  const bool same = fabric.ca_order.empty() || std::ranges::equal(fabric.ca_order, hosts);
  return same ? by_guid : std::min(by_guid, worst(fabric.ca_order));
}

std::string Bisect(const Fabric& fabric) {
  const size_t rounds = kFlowsInBisections / fabric.topology.hosts().size();
  double worst = 0, bandwidth = 0;
  for (const Round& round : Bisections(fabric, fabric.topology.hosts(), rounds, 1)) {
    worst += round.congestion;
    bandwidth += round.bandwidth / round.flows;
  }
  return fmt::format("{:9.2f} {:8.2f}%", worst / rounds, 100 * bandwidth / rounds);
}

// The busiest link and its lower bound, then the requirements that fail on one VL.
std::pair<std::string, std::string> Judge(const Fabric& fabric) {
  Evidence evidence;
  evidence.fabric = fabric;
  std::map<std::string, double> metrics;
  std::string failures;
  for (const Result& result : Check(evidence)) {
    for (const Metric& metric : result.metrics) metrics[metric.name] = metric.value;
    if (result.status == Status::kFail) failures += " fails " + result.id;
  }
  const double most = metrics["max_routes_per_link"];
  return {fmt::format("{:8} {:7.3f}", most, most / metrics["lower_bound"]), failures};
}

// LIDs and NodeIds are the same in both.
size_t ChangedHostEntries(const Fabric& before, const Fabric& after) {
  size_t changed = 0;
  for (NodeId at = 0; at < before.topology.switch_count(); ++at) {
    for (const PortId host : before.topology.hosts()) {
      const Lid lid = before.topology.port(host).lid;
      changed += before.unicast->Get(at, lid) != after.unicast->Get(at, lid);
    }
  }
  return changed;
}

std::string Describe(const Attempt& attempt) {
  std::string text;
  if (attempt.fabric) {
    const auto [load, failures] = Judge(*attempt.fabric);
    text = fmt::format(" {:5.3} {} {}", WorstShiftInEitherOrder(*attempt.fabric), load,
                       Bisect(*attempt.fabric));
    if (attempt.after_unplugging) {
      text += fmt::format(" {:8} {:5.3}",
                          ChangedHostEntries(*attempt.fabric, *attempt.after_unplugging),
                          WorstShiftInEitherOrder(*attempt.after_unplugging));
    }
    text += failures;
  }
  return attempt.fell_back_to.empty() ? text : text + " fell back to " + attempt.fell_back_to;
}

int Main(int argc, char** argv) {
  Arguments arguments;
  const std::vector<std::string> words =
      ParseOptions({argv + 1, argv + argc}, Options(), arguments);
  if (words.size() < 2) {
    fmt::print("usage: compare DOWN/UP[/PARALLEL]|FILE ENGINE... [OPTION...]\n{}",
               DescribeOptions(Options()));
    return 2;
  }
  CatchInterrupts();
  fmt::print("{:18} seed  seconds speed-up{}{}{}\n", "engine",
             arguments.Has("--churn") ? "  reroute speed-up" : "",
             arguments.Has("--time-only") ? "" : " shift   routes  /bound bisection bandwidth",
             arguments.Has("--churn") && !arguments.Has("--time-only") ? "  changed shift" : "");
  for (unsigned seed = 1; seed <= arguments.Whole("--seeds").value_or(1); ++seed) {
    const Task task = Draw(words[0], seed, arguments);
    std::optional<std::pair<double, double>> first_seconds;
    for (const std::string& engine : std::span(words).subspan(1)) {
      const Attempt attempt = Run(engine, task);
      if (!first_seconds) first_seconds = {attempt.seconds, attempt.seconds_after_unplugging};
      fmt::print("{:18} {:4} {:8.4f} {:7.1f}x", engine, seed, attempt.seconds,
                 first_seconds->first / attempt.seconds);
      if (task.then_unplug != kNone) {
        fmt::print(" {:8.4f} {:7.1f}x", attempt.seconds_after_unplugging,
                   first_seconds->second / attempt.seconds_after_unplugging);
      }
      fmt::print("{}", Describe(attempt));
      if (attempt.fabric && (arguments.Has("--half-rate") || arguments.Has("--quarter-rate"))) {
        fmt::print(" by rate /bound {:.3f}", BusiestByRateOverBound(*attempt.fabric));
      }
      fmt::print("\n");
      std::fflush(stdout);
    }
  }
  return 0;
}

}  // namespace
}  // namespace ibverify

int main(int argc, char** argv) {
  return ibverify::RunProgram("compare", ibverify::Main, argc, argv);
}
