#include "ci/benchmarks/routing/contenders.h"

#include <algorithm>
#include <chrono>

#include "hw_tests/rigs/sim/sim_rig.h"
#include "src/formats/input/scanner.h"
#include "src/routing/router.h"
#include "verify/check.h"

namespace ibverify {
namespace {

Fabric Routed(const Topology& topology, Routing routing) {
  return {.topology = topology,
          .unicast = std::move(routing.tables),
          .ca_order = std::move(routing.ca_order)};
}

// Timed from a cold start, once, as OpenSM is.
Attempt RunOurs(Engine engine, const Task& task) {
  const auto start = std::chrono::steady_clock::now();
  Routing routing = Route(task.topology, {.engine = engine});
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  Attempt attempt{.seconds = taken.count()};
  if (task.time_only) return attempt;
  attempt.fabric = Routed(task.topology, std::move(routing));
  if (task.then_unplug != kNone) {
    const Topology cut = task.topology.Unplugged({&task.then_unplug, 1});
    attempt.after_unplugging =
        Routed(cut, Route(cut, {.engine = engine, .previous = &*attempt.fabric}));
  }
  return attempt;
}

// Generated switches are named L<level>_<n>.
std::string RootsFile(const Topology& topology) {
  const auto level = [](const Node& node) { return node.description.at(1); };
  const std::span<const Node> switches = topology.nodes().first(topology.switch_count());
  const char top = level(std::ranges::max(switches, {}, level));
  std::string text;
  for (const Node& node : switches) {
    if (level(node) == top) text += fmt::format("{}\n", node.guid);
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
  if (task.time_only) return attempt;
  const auto dumped = [&] { return ReadEvidence(std::vector{subnet.SmDumps()}).fabric; };
  attempt.fabric = dumped();
  if (task.then_unplug != kNone) {
    const Undo outage = subnet.Unplug(task.topology, {task.then_unplug});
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
