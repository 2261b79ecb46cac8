// route.adaptive-groups: each group holds the working ports that lead one step nearer to the host,
// and no others. O(links x switches with hosts + switches x LIDs), in parallel.
#include <absl/container/flat_hash_map.h>
#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "verify/evidence/witness.h"
#include "verify/forwarding/levels.h"
#include "verify/forwarding/port_list.h"
#include "verify/routing/requirements.h"
#include "verify/routing/survey/explain.h"
#include "verify/routing/survey/route_survey.h"

namespace ibverify {
namespace {

constexpr uint16_t kNoPath = DistancesToHosts::kNoPath;

// The paths that never go up after they have gone down.
class UpDownPaths {
 public:
  struct Distance {
    uint16_t links = kNoPath;
    bool down = false;  // The target is below this switch.
  };

  explicit UpDownPaths(const SwitchGraph& graph)
      : up_(graph.switch_count()), down_(graph.switch_count()) {
    const Levels levels(graph);
    for (NodeId at = 0; levels.is_tree() && at < graph.switch_count(); ++at) {
      highest_first_.push_back(at);
      for (const SwitchGraph::Link& link : graph.LinksFrom(at)) {
        if (levels.Of(link.to) == levels.Of(at)) continue;
        (levels.Of(link.to) > levels.Of(at) ? up_ : down_)[at].push_back(link);
      }
    }
    std::ranges::stable_sort(highest_first_, std::greater(),
                             [&](NodeId at) { return levels.Of(at); });
  }

  // By switch. A fabric that is no tree has no such paths.
  std::vector<Distance> To(NodeId target) const {
    std::vector<Distance> distances(up_.size());
    distances[target] = {0, true};
    std::vector<NodeId> above{target};
    for (size_t i = 0; i < above.size(); ++i) {
      for (const SwitchGraph::Link& link : up_[above[i]]) {
        if (distances[link.to].down) continue;
        distances[link.to] = {static_cast<uint16_t>(distances[above[i]].links + 1), true};
        above.push_back(link.to);
      }
    }
    for (const NodeId at : highest_first_) {
      if (distances[at].down) continue;
      uint16_t least = kNoPath;
      for (const SwitchGraph::Link& link : up_[at]) {
        least = std::min(least, distances[link.to].links);
      }
      if (least != kNoPath) distances[at].links = least + 1;
    }
    return distances;
  }

  PortNumSet NearerPorts(NodeId at, PortId first_port, std::span<const Distance> distances) const {
    PortNumSet ports;
    const Distance here = distances[at];
    for (const SwitchGraph::Link& link : (here.down ? down_ : up_)[at]) {
      const Distance next = distances[link.to];
      if (next.links + 1 == here.links && (next.down || !here.down)) {
        ports.Add(link.exit - first_port);
      }
    }
    return ports;
  }

 private:
  std::vector<std::vector<SwitchGraph::Link>> up_;
  std::vector<std::vector<SwitchGraph::Link>> down_;
  std::vector<NodeId> highest_first_;
};

struct WrongPorts {
  PortNumSet missing;
  PortNumSet no_nearer;
  PortNumSet down;

  bool empty() const { return (missing | no_nearer | down).empty(); }
  bool operator<(const WrongPorts& other) const {
    return std::tie(missing.words, no_nearer.words, down.words) <
           std::tie(other.missing.words, other.no_nearer.words, other.down.words);
  }
};

struct WrongGroup {
  Lid lid;  // The lowest that shows it.
  WrongPorts ports;
};

struct Findings {
  void Add(NodeId at, GroupNum group, const WrongGroup& found) {
    const auto [known, is_new] = wrong.try_emplace({at, group}, found);
    if (!is_new && found.lid < known->second.lid) known->second = found;
  }

  absl::flat_hash_map<std::pair<NodeId, GroupNum>, WrongGroup> wrong;
  bool any_group = false;
};

class PlaneCheck {
 public:
  PlaneCheck(const Forwarding& forwarding, const DistancesToHosts& shortest)
      : forwarding_(forwarding), shortest_(shortest), up_down_(forwarding.graph()) {}

  // `hosts` are in order of their switches. It goes table by table, for the cache's sake.
  void Check(std::span<const Destination> hosts, Findings& findings) const {
    std::vector<std::span<const Destination>> by_home;
    std::vector<std::vector<UpDownPaths::Distance>> distances;
    for (auto first = hosts.begin(); first != hosts.end(); first += by_home.back().size()) {
      by_home.emplace_back(first,
                           std::ranges::upper_bound(hosts, first->home, {}, &Destination::home));
      distances.push_back(up_down_.To(first->home));
    }
    for (NodeId at = 0; at < forwarding_.graph().switch_count(); ++at) {
      const AdaptiveGroups* groups = forwarding_.GroupsOf(at);
      const PortId self = forwarding_.topology().PortOf(at, 0);
      if (groups == nullptr || forwarding_.OnThisPlane(self) == kNone) continue;
      for (size_t i = 0; i < by_home.size(); ++i) {
        GroupNum last = kNoGroup;
        for (const Destination& host : by_home[i]) {
          const GroupNum group = groups->GroupOf(host.lid);
          if (group == kNoGroup || (group == last && at != host.home)) continue;
          last = group;
          findings.any_group = true;
          const WrongPorts wrong = Compare(at, groups->Ports(group), host, distances[i]);
          if (!wrong.empty()) findings.Add(at, group, {host.lid, wrong});
        }
      }
    }
  }

 private:
  // Engines choose among up/down paths or among all shortest ones. Either set is accepted.
  WrongPorts Compare(NodeId at, const PortNumSet& group, const Destination& host,
                     std::span<const UpDownPaths::Distance> distances) const {
    const Topology& topology = forwarding_.topology();
    const PortNumSet working = group & forwarding_.graph().WorkingPorts(at);
    PortNumSet expected = up_down_.NearerPorts(at, topology.node(at).first_port, distances);
    if (at == host.home) {
      expected.Add(topology.port(topology.port(host.port).peer).number);
    } else if (working != expected || expected.empty()) {
      const PortNumSet shortest = PortsOnShortestPaths(at, host.home);
      if (expected.empty() || working == shortest) expected = shortest;
    }
    // Where there is no choice, an empty group takes nothing away.
    if (group.empty() && expected.size() <= 1) return {};
    return {expected - working, working - expected, group - working};
  }

  PortNumSet PortsOnShortestPaths(NodeId at, NodeId target) const {
    const std::span<const uint16_t> distances = shortest_.To(target);
    PortNumSet ports;
    for (const SwitchGraph::Link& link : forwarding_.graph().LinksFrom(at)) {
      if (distances[link.to] < distances[at]) {
        ports.Add(forwarding_.topology().port(link.exit).number);
      }
    }
    return ports;
  }

  const Forwarding& forwarding_;
  const DistancesToHosts& shortest_;
  UpDownPaths up_down_;
};

Findings FindWrongGroups(const RouteSurvey& survey) {
  constexpr size_t kLidsPerTask = 512;
  tbb::enumerable_thread_specific<Findings> by_thread;
  for (size_t plane = 0; plane < survey.planes.size(); ++plane) {
    std::vector<Destination> hosts = survey.planes[plane].Destinations();
    std::erase_if(hosts, [](const Destination& each) {
      return each.kind != Destination::Kind::kHost || each.home == kNone || each.lid == kNoLid;
    });
    std::ranges::stable_sort(hosts, {}, &Destination::home);
    const PlaneCheck check(survey.planes[plane], survey.distances[plane]);
    tbb::parallel_for(size_t{0}, hosts.size(), kLidsPerTask, [&](size_t first) {
      check.Check(std::span(hosts).subspan(first, std::min(kLidsPerTask, hosts.size() - first)),
                  by_thread.local());
    });
  }
  Findings all;
  for (const Findings& some : by_thread) {
    all.any_group |= some.any_group;
    for (const auto& [name, found] : some.wrong) all.Add(name.first, name.second, found);
  }
  return all;
}

// The groups of one switch that are wrong in the same way.
struct Cause {
  Lid lid = kMaxUnicastLid;
  GroupNum group = kNoGroup;
  uint64_t groups = 0;
};

Witness Describe(const Topology& topology, NodeId at, const WrongPorts& wrong, const Cause& cause) {
  const PortId self = topology.PortOf(at, 0);
  Witness witness = WitnessAt(topology, "group", {self}, "");
  std::string faults;
  const auto add = [&](const PortNumSet& ports, std::string_view key, std::string_view verb,
                       std::string_view one, std::string_view several) {
    if (ports.empty()) return;
    faults += fmt::format("{}{} {}, which {}", faults.empty() ? "" : ", and ", verb,
                          PortList(ports), ports.size() == 1 ? one : several);
    witness.key += fmt::format(" {} {}", key, PortRanges(ports));
    ports.ForEach([&](PortNum port) {
      if (topology.PortOf(at, port) != kNone)
        witness.places.push_back({topology.node(at).guid, port});
    });
  };
  add(wrong.no_nearer, "no-nearer", "holds", "is on no best path", "are on no best path");
  add(wrong.down, "down", "holds", "has no working link", "have no working link");
  add(wrong.missing, "missing", "lacks", "is as good", "are as good");
  witness.violations = cause.groups;
  witness.text = fmt::format("on {}, group {} for {} {}", topology.NodeName(at), cause.group,
                             topology.LidName(cause.lid), faults);
  if (cause.groups > 1) witness.text += "; the same in " + Count(cause.groups - 1, "more group");
  witness.trace = TraceArguments(topology, self, cause.lid);
  return witness;
}

}  // namespace

Result CheckAdaptiveGroups(const Subject& subject) {
  const Fabric& fabric = *subject.evidence.fabric;
  if (HasPrivateTables(fabric)) {
    return Skipped("switches with several private tables use longer paths on purpose");
  }
  const Findings findings = FindWrongGroups(subject.Analysis<RouteSurvey>());
  if (!findings.any_group) return Skipped("no entry for a host uses a group");

  std::map<std::pair<NodeId, WrongPorts>, Cause> causes;
  for (const auto& [name, found] : findings.wrong) {
    Cause& cause = causes[{name.first, found.ports}];
    ++cause.groups;
    if (found.lid <= cause.lid)
      std::tie(cause.lid, cause.group) = std::pair(found.lid, name.second);
  }
  std::vector<Witness> witnesses;
  for (const auto& [where, cause] : causes) {
    if (witnesses.size() == kMaxWitnesses) break;
    witnesses.push_back(Describe(fabric.topology, where.first, where.second, cause));
  }
  Result result = Judged(std::move(witnesses), Status::kWarn);
  result.violations = findings.wrong.size();
  if (result.violations == 0 && HasUnknownGroups(fabric)) {
    return Skipped("adaptive routing is on in switches whose groups are not given");
  }
  result.summary = result.violations == 0
                       ? "every group holds all the best working ports, and no others"
                       : Count(result.violations, "group") + " with a port too many or too few";
  return result;
}

}  // namespace ibverify
