#include "hw_tests/scenarios/engine_promises.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "hw_tests/scenarios/known_faults.h"
#include "hw_tests/scenarios/observe.h"
#include "src/formats/input/scanner.h"
#include "verify/traffic/patterns.h"

namespace ibverify::scenarios {
namespace {

bool IsOneOf(const std::string& engine, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, engine) != names.end();
}

std::vector<NodeId> RootsOf(const Topology& topology, const SmConfig& config) {
  std::vector<NodeId> roots;
  const auto file = config.files.find(kRootsFile);
  if (file == config.files.end()) return roots;
  Scanner line(file->second);
  do {
    Guid guid{};
    const NodeId at = line.Hex(guid) ? topology.FindNode(guid) : kNone;
    if (topology.IsSwitch(at) && std::ranges::count(roots, at) == 0) roots.push_back(at);
  } while (line.NextLine());
  return roots;
}

// Such settings trade an even spread for something else.
bool SteersRoutes(const SmConfig& config) {
  const auto has = [&](const char* file) { return config.files.contains(file); };
  return has("cn_guid_file") || has("io_guid_file") || has("port_prof_ignore_file") ||
         has("hop_weights_file") || config.Number("scatter_ports") != 0 ||
         config.Flag("port_shifting") || config.Flag("port_profile_switch_nodes") ||
         config.Flag("avoid_throttled_links");
}

bool HasOneRate(const Topology& topology) {
  const LinkRate first = topology.port(topology.hosts()[0]).rate;
  return std::ranges::all_of(
      topology.ports(), [&](const Port& port) { return !port.cabled() || port.rate == first; });
}

class Promises {
 public:
  Promises(const Routing& routing, const std::vector<Result>& results)
      : routing_(routing), topology_(routing.fabric.topology), results_(results) {}

  std::vector<Witness> Broken() && {
    const std::string& engine = routing_.engine;
    ExpectFirstEngine();
    if (routing_.tree || (IsOneOf(engine, {"minhop", "dor", "sssp", "dfsssp", "lash"}) &&
                          !routing_.config.files.contains("hop_weights_file"))) {
      if (!IsOneOf(engine, {"nue", "file"})) ExpectPass("route.minimal", "shortest paths");
    }
    if (!routing_.tree || !routing_.from_scratch) return std::move(broken_);
    // ftree's rule is made for trees that do not widen towards the top.
    const bool spreads_shifts =
        engine == "ibverify" || (engine == "ftree" && !routing_.tree->spare_uplinks);
    const bool one_rate = HasOneRate(topology_);
    // Our router gives slow links fewer routes.
    if (spreads_shifts && (one_rate || engine == "ftree")) ExpectLeastCongestion();
    if (one_rate && !routing_.tree->spare_uplinks &&
        (spreads_shifts || IsOneOf(engine, {"sssp", "dfsssp"}))) {
      ExpectPass("route.balanced", "balanced links");
    }
    if (IsOneOf(engine, {"minhop", "updn", "dnup"})) ExpectEvenUplinks();
    return std::move(broken_);
  }

 private:
  void Report(std::string_view key, const std::string& text) {
    broken_.push_back(Finding(fmt::format("{} {}", routing_.engine, text), std::string(key)));
  }

  void ExpectFirstEngine() {
    const SmConfig& config = routing_.config;
    const std::string first = config.Engines().front();
    const bool suits = IsOneOf(first, {"minhop", "dor", "sssp"}) ||
                       (routing_.tree && IsOneOf(first, {"dnup", "ibverify"})) ||
                       (routing_.tree && first == "ftree" && config.Number("lmc") == 0) ||
                       (routing_.tree && first == "updn" && !routing_.roots.empty());
    if (suits && routing_.fell_back()) {
      Report("fallback", fmt::format("routed a fabric that {} is made for", first));
    }
  }

  void ExpectPass(std::string_view id, std::string_view promise) {
    const auto result = std::ranges::find(results_, id, &Result::id);
    if (result == results_.end() || result->witnesses.empty()) return;
    Report(id, fmt::format("promises {}, but {}", promise, result->witnesses[0].text));
  }

  void ExpectLeastCongestion() {
    const unsigned found = ShiftCongestion(routing_.fabric);
    if (found <= routing_.tree->oversubscription) return;
    const bool known = routing_.engine == "ftree" && routing_.tree->pods_in_any_order;
    Report(known ? kFtreeCablingOrder : "congestion",
           fmt::format("puts {} flows of one shift on a link, where this tree needs {}", found,
                       routing_.tree->oversubscription));
  }

  // Each LID takes the port that has the fewest so far, and the LIDs of one host take different
  // switches for as long as there are any.
  void ExpectEvenUplinks() {
    const unsigned lids = topology_.port(topology_.hosts()[0]).lid_count();
    for (NodeId at = 0; at < topology_.switch_count(); ++at) {
      std::map<PortNum, unsigned> loads;
      std::set<NodeId> parents;
      for (const Port& port : topology_.PortsOf(at)) {
        const NodeId far = topology_.Neighbour(topology_.PortOf(at, port.number));
        if (!topology_.IsSwitch(far) || routing_.tree->level[far] < routing_.tree->level[at])
          continue;
        loads[port.number] = 0;
        parents.insert(far);
      }
      for (const PortId host : topology_.hosts()) {
        std::set<NodeId> used;
        for (unsigned offset = 0; offset < lids; ++offset) {
          const PortNum exit = routing_.fabric.unicast->Get(at, topology_.port(host).lid + offset);
          if (!loads.contains(exit)) continue;
          ++loads[exit];
          used.insert(topology_.Neighbour(topology_.PortOf(at, exit)));
        }
        if (used.empty() || used.size() >= std::min<size_t>(lids, parents.size())) continue;
        return Report("lmc-paths",
                      fmt::format("sends the {} LIDs of {} from {} through only {} of {} switches",
                                  lids, topology_.PortName(host), topology_.NodeName(at),
                                  used.size(), parents.size()));
      }
      if (loads.empty()) continue;
      const auto [least, most] =
          std::ranges::minmax_element(loads, {}, [](const auto& load) { return load.second; });
      if (most->second <= least->second + lids) continue;
      return Report(
          "uplinks",
          fmt::format("gives {} port {} {} of hosts, and port {} only {}", topology_.NodeName(at),
                      most->first, Count(most->second, "LID"), least->first, least->second));
    }
  }

  const Routing& routing_;
  const Topology& topology_;
  const std::vector<Result>& results_;
  std::vector<Witness> broken_;
};

}  // namespace

Routing::Routing(const Fabric& fabric, const SmConfig& config, std::string engine,
                 bool from_scratch)
    : fabric(fabric),
      config(config),
      engine(std::move(engine)),
      from_scratch(from_scratch),
      roots(RootsOf(fabric.topology, config)),
      tree(AsRegularTree(fabric.topology)) {
  // The cache may hold routes that were made for another fabric.
  if (SteersRoutes(config) || (config.Flag("use_ucast_cache") && !from_scratch)) tree.reset();
  if (!tree || !config.files.contains(kRootsFile)) return;
  const auto on_top = [&](NodeId at) { return tree->level[at] == tree->top; };
  if (std::cmp_not_equal(std::ranges::count(tree->level, tree->top), roots.size()) ||
      !std::ranges::all_of(roots, on_top)) {
    tree.reset();
  }
}

bool AssignsSls(const std::string& engine) {
  return IsOneOf(engine, {"dfsssp", "lash", "nue", "torus-2QoS"});
}

bool IsBuiltIn(const std::string& engine) {
  return AssignsSls(engine) || IsOneOf(engine, {"minhop", "updn", "dnup", "ftree", "dor", "sssp"});
}

bool PromisesNoCreditLoop(const Routing& routing) {
  const SmConfig& config = routing.config;
  // OpenSM's manual says of both settings that they may cost the freedom from deadlock.
  const bool turns_back = config.Flag("connect_roots") || config.Number("max_reverse_hops") != 0;
  return routing.tree ||
         (!turns_back && !IsOneOf(config.Engines().front(), {"minhop", "dor", "sssp"}));
}

unsigned ShiftCongestion(const Fabric& routed) {
  // OpenSM's engines count routes, whatever the rates of the links.
  const Fabric fabric{.topology = routed.topology.Edited([](auto, std::span<Port> ports) {
                        for (Port& port : ports) port.rate = {4, Speed::kQdr};
                      }),
                      .unicast = routed.unicast};
  std::vector<PortId> slots = routed.ca_order;
  if (slots.empty()) {
    slots.assign(fabric.topology.hosts().begin(), fabric.topology.hosts().end());
    std::ranges::sort(slots, {}, [&](PortId host) { return fabric.topology.port(host).peer; });
  }
  double most = 0;
  for (const Round& round : Shifts(fabric, slots)) most = std::max(most, round.congestion);
  return std::lround(most);
}

Result CheckPromises(const Routing& routing, const std::vector<Result>& results) {
  if (routing.fabric.topology.switch_count() == 0 || routing.engine.empty()) {
    return Skipped("no engine has routed");
  }
  Result result = Judged(Promises(routing, results).Broken());
  result.summary = Count(result.violations, "broken promise");
  return result;
}

}  // namespace ibverify::scenarios
