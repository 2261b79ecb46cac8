#include <algorithm>
#include <set>

#include "verify/multicast/multicast_view.h"
#include "verify/multicast/requirements.h"
#include "verify/multicast/tree_graph.h"
#include "verify/routing/credit/credit_loop.h"
#include "verify/routing/survey/route_survey.h"

namespace ibverify {
namespace {

using Link = TreeGraph::Link;

// The turns that the packets of one MLID take.
class TreeTurns {
 public:
  TreeTurns(const Fabric& fabric, const MulticastView& view, Mlid mlid)
      : fabric_(fabric),
        graph_(view.topology, view.tables.Bits(mlid)),
        entries_(view.SenderAttachments(mlid)) {
    std::vector<NodeId> origins;
    for (const PortId entry : entries_) origins.push_back(view.topology.port(entry).node);
    origins.erase(std::unique(origins.begin(), origins.end()), origins.end());
    const TreeGraph::Flood flood = graph_.FloodFrom(origins);
    for (const Link& link : graph_.links()) {
      if (flood.crossings[graph_.IndexOf(link)] == 0) continue;
      used_.push_back(&link);
      entries_.push_back(link.entry);
    }
  }

  template <class Visit>
  void ForEach(unsigned sl, Visit visit) const {
    const std::vector<uint16_t> lanes = LanesByLink(sl);
    for (const Link* held : used_) {
      for (const Link& wanted : graph_.LinksFrom(held->to)) {
        if (wanted.exit == held->entry) continue;
        const unsigned onward = Lane(held->entry, wanted, sl);
        const unsigned held_lanes = lanes[graph_.IndexOf(*held)];
        for (unsigned vl = 0; onward != kManagementVl && held_lanes >> vl != 0; ++vl) {
          if (held_lanes >> vl & 1) visit(Channel{held->exit, vl}, Channel{wanted.exit, onward});
        }
      }
    }
  }

 private:
  unsigned Lane(PortId entry, const Link& link, unsigned sl) const {
    if (!fabric_.path_sls) return 0;
    return VlMapAt(fabric_, fabric_.topology.port(entry).number, link.exit).Vl(sl);
  }

  // The VL on a link depends on the port that the packet came in by.
  std::vector<uint16_t> LanesByLink(unsigned sl) const {
    std::vector<uint16_t> lanes(graph_.links().size());
    for (const PortId entry : entries_) {
      for (const Link& link : graph_.LinksFrom(fabric_.topology.port(entry).node)) {
        const unsigned vl = link.exit == entry ? kManagementVl : Lane(entry, link, sl);
        if (vl != kManagementVl) lanes[graph_.IndexOf(link)] |= 1U << vl;
      }
    }
    return lanes;
  }

  const Fabric& fabric_;
  TreeGraph graph_;
  std::vector<PortId> entries_;  // The switch ports by which packets come in.
  std::vector<const Link*> used_;
};

// SL 0 stands in where the evidence gives none.
std::set<unsigned> GroupSls(const Evidence& evidence, Mlid mlid) {
  std::set<unsigned> sls;
  if (const auto* membership = evidence.Find<Membership>()) {
    for (const Group& group : membership->GroupsOf(mlid)) sls.insert(group.sl.value_or(0));
  }
  return sls.empty() ? std::set{0U} : sls;
}

template <class Visit>
void ForEachTurn(const Evidence& evidence, const MulticastView& view, Mlid mlid, Visit visit) {
  const TreeTurns turns(*evidence.fabric, view, mlid);
  for (const unsigned sl : GroupSls(evidence, mlid)) turns.ForEach(sl, visit);
}

std::string TreeBehind(const Evidence& evidence, const MulticastView& view, Channel held,
                       Channel wanted) {
  const auto bit_of = [&](Channel channel) {
    return MftBit{view.topology.port(channel.port).node, view.topology.port(channel.port).number};
  };
  for (const Mlid mlid : view.tables.Mlids()) {
    if (!view.tables.Has(mlid, bit_of(held)) || !view.tables.Has(mlid, bit_of(wanted))) continue;
    bool turns = false;
    ForEachTurn(evidence, view, mlid,
                [&](Channel from, Channel to) { turns |= from == held && to == wanted; });
    if (turns) return fmt::format("the tree of {} turns there", mlid);
  }
  return {};
}

}  // namespace

Result CheckMulticastCreditLoopFree(const Subject& subject) {
  const Evidence& evidence = subject.evidence;
  const MulticastView view = MulticastView::Of(evidence);
  const std::vector<Mlid> mlids = view.tables.Mlids();
  if (mlids.empty()) return Skipped("there are no multicast trees");

  const Fabric& fabric = *evidence.fabric;
  const bool has_routes = fabric.unicast && SwitchWithUnknownTables(fabric) == kNone;
  DependencyGraph graph =
      has_routes ? subject.Analysis<RouteSurvey>().dependencies : DependencyGraph(fabric.topology);
  for (const Mlid mlid : mlids) {
    ForEachTurn(evidence, view, mlid,
                [&](Channel held, Channel wanted) { graph.Add(held, wanted); });
  }
  std::vector<Witness> loops = DescribeCreditLoops(
      fabric, graph.CreditLoops(), kDataTraffic,
      [&](Channel held, Channel wanted) { return TreeBehind(evidence, view, held, wanted); });
  if (loops.empty() && !has_routes) {
    return Skipped("the trees alone have no credit loop, but no unicast tables were given");
  }
  if (!loops.empty() && HasPrivateTables(fabric)) {
    return Skipped(
        "switches have several private tables, and which one a packet meets is not known");
  }
  Result result = Judged(std::move(loops));
  result.summary = fmt::format("{} with {} added to the routes",
                               CountCreditLoops(result.violations), Count(mlids.size(), "tree"));
  QualifyCreditVerdict(fabric, result);
  return result;
}

}  // namespace ibverify
