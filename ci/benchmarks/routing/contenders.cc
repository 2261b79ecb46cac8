#include "ci/benchmarks/routing/contenders.h"

#include <algorithm>
#include <chrono>

#include "hw_tests/rigs/sim/sim_rig.h"
#include "src/formats/input/scanner.h"
#include "src/routing/router.h"
#include "src/routing/tree/tree.h"
#include "verify/check.h"

namespace ibverify {
namespace {

Fabric Routed(const Topology& topology, Routing routing) {
  return {.topology = topology,
          .unicast = std::move(routing.tables),
          .ca_order = std::move(routing.ca_order)};
}

// Timed from a cold start, once, as OpenSM is.
std::pair<Fabric, double> TimedRoute(const Topology& topology, const RouteOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  Routing routing = Route(topology, options);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  return {Routed(topology, std::move(routing)), taken.count()};
}

Attempt RunOurs(Engine engine, const Task& task) {
  Attempt attempt;
  std::tie(attempt.fabric, attempt.seconds) = TimedRoute(task.topology, {.engine = engine});
  if (task.then_unplug != kNone) {
    std::tie(attempt.after_unplugging, attempt.seconds_after_unplugging) =
        TimedRoute(task.topology.Unplugged({&task.then_unplug, 1}),
                   {.engine = engine, .previous = &*attempt.fabric});
  }
  if (task.time_only) attempt.fabric = attempt.after_unplugging = std::nullopt;
  return attempt;
}

std::string RootsFile(const Topology& topology) {
  const routing::Tree tree(topology);
  std::string text;
  for (const NodeId at : tree.switches(tree.level_count() - 1)) {
    text += fmt::format("{}\n", topology.node(at).guid);
  }
  return text;
}

// The time of day of the first line that has `text`: "Jan 02 03:24:05 123456 ...".
std::optional<double> LoggedAt(std::string_view log, std::string_view text) {
  const size_t found = log.find(text);
  if (found == std::string_view::npos) return std::nullopt;
  Scanner line(log.substr(log.rfind('\n', found) + 1));
  std::string_view month;
  unsigned day = 0, hours = 0, minutes = 0, seconds = 0, micros = 0;
  if (!(line.Word(month) && line.Decimal(day) && line.Decimal(hours) && line.Take(":") &&
        line.Decimal(minutes) && line.Take(":") && line.Decimal(seconds) && line.Decimal(micros))) {
    throw std::runtime_error("OpenSM's log has no time before " + std::string(text));
  }
  return ((day * 24.0 + hours) * 60 + minutes) * 60 + seconds + micros / 1e6;
}

// Only ftree logs the end of its computation. The others' times include queueing the MADs.
double RoutingSeconds(std::string_view log) {
  std::optional<double> end = LoggedAt(log, "FatTree routing is done");
  if (!end) end = LoggedAt(log, "tables configured on all switches");
  return end.value() - LoggedAt(log, "building routing with").value();
}

Attempt RunOpenSm(const std::string& name, const Task& task) {
  SmSettings settings{
      .engine = name == "ftree-roots" ? "ftree" : name,
      .files = {{"modules.conf", "osm_ucast_mgr.c 0x04\nosm_ucast_ftree.c 0x04\n"}}};
  if (name == "ftree-roots" || name == "updn") {
    settings.files["roots"] = RootsFile(task.topology);
    settings.options.emplace_back("--root_guid_file=roots");
  }
  if (task.time_only) settings.options.insert(settings.options.end(), {"-D", "0x03"});
  SimRig rig;
  Subnet& subnet = rig.subnet();
  subnet.Recable(task.topology);
  subnet.RestartSm(settings);
  Attempt attempt{.seconds = RoutingSeconds(subnet.sm().Log())};
  if (const std::string used = subnet.sm().RoutedBy(); used != settings.engine) {
    attempt.fell_back_to = used;
  }
  const auto dumped = [&] {
    return task.time_only ? std::nullopt : ReadEvidence(std::vector{subnet.SmDumps()}).fabric;
  };
  attempt.fabric = dumped();
  if (task.then_unplug != kNone) {
    const size_t logged = subnet.sm().Log().size();
    const Undo outage = subnet.Unplug(task.topology, {task.then_unplug});
    attempt.seconds_after_unplugging = RoutingSeconds(subnet.sm().Log().substr(logged));
    attempt.after_unplugging = dumped();
  }
  return attempt;
}

}  // namespace

Attempt Run(const std::string& engine, const Task& task) {
  constexpr std::string_view kOpenSm = "opensm-";
  if (engine.starts_with(kOpenSm)) return RunOpenSm(engine.substr(kOpenSm.size()), task);
  if (engine == "balanced") return RunOurs(Engine::kBalanced, task);
  if (engine == "ftree") return RunOurs(Engine::kFtree, task);
  throw std::runtime_error("there is no engine " + engine);
}

}  // namespace ibverify
