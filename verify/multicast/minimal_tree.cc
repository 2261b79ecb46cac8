#include <algorithm>

#include "verify/multicast/multicast_view.h"
#include "verify/multicast/requirements.h"
#include "verify/multicast/tree_graph.h"

namespace ibverify {
namespace {

using Link = TreeGraph::Link;

// The exits of the links that lead to a switch with a member, in order. That the
// member's own bit is missing is for mcast.delivers to report.
std::vector<PortId> UsefulExits(const Topology& topology, const TreeGraph& graph,
                                std::span<const PortId> attachments) {
  std::vector<Link> inward(graph.links().begin(), graph.links().end());
  std::ranges::sort(inward, {}, &Link::entry);
  std::vector<bool> marked(inward.size());
  std::vector<PortId> useful;
  const auto mark_links_into = [&](PortId onward) {
    const NodeId at = topology.port(onward).node;
    for (auto link = std::ranges::lower_bound(inward, at, {}, &Link::to);
         link != inward.end() && link->to == at; ++link) {
      if (link->entry == onward || marked[link - inward.begin()]) continue;
      marked[link - inward.begin()] = true;
      useful.push_back(link->exit);
    }
  };
  for (const PortId attachment : attachments) mark_links_into(attachment);
  for (size_t next = 0; next < useful.size(); ++next) mark_links_into(useful[next]);
  std::ranges::sort(useful);
  return useful;
}

std::string Cause(const MulticastView& view, Mlid mlid, MftBit bit) {
  const Topology& topology = view.topology;
  const std::string where = fmt::format("{} port {}", topology.NodeName(bit.at), bit.port);
  const PortId exit = topology.PortOf(bit.at, bit.port);
  if (bit.port == 0)
    return fmt::format("{} is set on {}, but the switch is no member", mlid, where);
  if (exit == kNone || !topology.port(exit).cabled()) {
    return fmt::format("{} is set on {}, which has no cable", mlid, where);
  }
  if (!topology.CarriesData(exit)) {
    return fmt::format("{} is set on {}, whose link is not Active", mlid, where);
  }
  if (!topology.IsSwitch(topology.Neighbour(exit))) {
    return fmt::format("{} reaches {} from {}, but that is no member", mlid,
                       topology.PortName(topology.port(exit).peer), where);
  }
  return fmt::format("{} reaches {} from {}, but no {} lies that way", mlid,
                     topology.NodeName(topology.Neighbour(exit)), where,
                     view.membership != nullptr ? "member" : "end port");
}

void FindSpareBits(const MulticastView& view, Mlid mlid, Findings& findings) {
  const Topology& topology = view.topology;
  const std::span<const MftBit> bits = view.tables.Bits(mlid);
  const auto trace_from = [&](NodeId at) {
    return view.TraceArguments(topology.PortOf(at, 0), mlid);
  };
  if (view.membership != nullptr && view.membership->GroupsOf(mlid).empty()) {
    return findings.Add(bits.size(), [&] {
      return Witness{.text = fmt::format("{} has {} set, but belongs to no group", mlid,
                                         Count(bits.size(), "bit")),
                     .key = view.Key(mlid),
                     .trace = trace_from(bits.front().at)};
    });
  }
  const std::vector<PortId> attachments = view.SenderAttachments(mlid);
  const std::vector<PortId> useful = UsefulExits(topology, TreeGraph(topology, bits), attachments);
  for (const MftBit bit : bits) {
    const PortId exit = ExitOf(topology, bit);
    if (std::ranges::binary_search(attachments, exit) || std::ranges::binary_search(useful, exit)) {
      continue;
    }
    findings.Add(1, [&] {
      const Guid guid = topology.node(bit.at).guid;
      return Witness{.text = Cause(view, mlid, bit),
                     .key = fmt::format("{} {}/{}", view.Key(mlid), guid, bit.port),
                     .places = {{guid, bit.port}},
                     .trace = trace_from(bit.at)};
    });
  }
}

}  // namespace

Result CheckMinimalTree(const Subject& subject) {
  const MulticastView view = MulticastView::Of(subject.evidence);

  Findings findings;
  uint64_t bits = 0;
  std::vector<Mlid> unjudged;
  for (const Mlid mlid : view.tables.Mlids()) {
    if (view.membership != nullptr &&
        std::ranges::binary_search(view.membership->incomplete, mlid)) {
      unjudged.push_back(mlid);
      continue;
    }
    bits += view.tables.Bits(mlid).size();
    FindSpareBits(view, mlid, findings);
  }
  Result result = std::move(findings).Judge();
  if (result.violations == 0 && bits > 0 && view.membership == nullptr) {
    return Skipped(fmt::format("no branch is a dead end; a full check {}", kNeedsMembers));
  }
  if (result.violations == 0 && !unjudged.empty()) {
    return Skipped(
        fmt::format("not all members are known of {}, the first being {}; the rest have "
                    "no spare bit",
                    Count(unjudged.size(), "MLID"), unjudged.front()));
  }
  result.summary =
      fmt::format("{} of {} spare", result.violations == 0 ? "none" : Grouped(result.violations),
                  Count(bits, "MFT bit"));
  if (bits == 0) result.summary = "there are no multicast trees";
  if (result.violations > 0 && view.membership != nullptr) {
    result.advice =
        "A stale opensm-sa.dump looks the same: OpenSM rewrites it only on a sweep, and only "
        "with sa_db_dump on.";
  }
  result.metrics = {{"bits", static_cast<double>(bits)}};
  return result;
}

}  // namespace ibverify
