#include <algorithm>
#include <map>

#include "src/fabric/joined_sets.h"
#include "verify/evidence/witness.h"
#include "verify/multicast/multicast_view.h"
#include "verify/multicast/requirements.h"
#include "verify/multicast/tree_graph.h"

namespace ibverify {
namespace {

// The members of one group whose packets all go the same way.
struct Senders {
  const Group* group;
  uint32_t origin;
  uint64_t count;
  PortId first;
};

// Pairs that fail for one reason.
struct Fault {
  void Add(PortId to, uint64_t senders) {
    if (receivers++ == 0) first_receiver = to;
    pairs += senders;
  }

  uint64_t pairs = 0;
  uint64_t receivers = 0;
  PortId first_receiver = kNone;
};

class MlidAudit {
 public:
  MlidAudit(const MulticastView& view, Mlid mlid, Findings& findings)
      : view_(view),
        topology_(view.topology),
        mlid_(mlid),
        graph_(topology_, view.tables.Bits(mlid)),
        islands_(topology_.switch_count()),
        findings_(findings) {
    // Around a cycle, how many copies arrive depends on where they start.
    if (!graph_.FindCycle().empty()) return;
    for (const TreeGraph::Link& link : graph_.links()) {
      if (graph_.IsTwoWay(link)) islands_.Join(link.from, link.to);
    }
  }

  void Run(std::span<const Group> groups) {
    std::map<uint32_t, std::vector<Senders>> by_origin;
    for (const Group& group : groups) {
      for (const Member& member : group.members) {
        const uint32_t origin = OriginOf(member.port);
        std::vector<Senders>& senders = by_origin[origin];
        if (senders.empty() || senders.back().group != &group) {
          senders.push_back({&group, origin, 0, member.port});
        }
        ++senders.back().count;
      }
      ReportMissingBits(group);
    }
    for (const auto& [origin, all] : by_origin) {
      const auto flood = graph_.FloodFrom({&origin, topology_.IsSwitch(origin) ? 1U : 0U});
      for (const Senders& senders : all) Follow(senders, flood);
    }
  }

 private:
  // A switch that stands for the member's island; past the switches, a member on its own.
  uint32_t OriginOf(PortId member) {
    const PortId attachment = AttachmentOf(topology_, member);
    if (attachment == kNone) return topology_.switch_count() + member;
    return islands_.Find(topology_.port(attachment).node);
  }

  bool LacksBit(const Member& member) const {
    const PortId attachment = AttachmentOf(topology_, member.port);
    if (attachment == kNone) return false;
    const Port& port = topology_.port(attachment);
    return !view_.tables.Has(mlid_, {port.node, port.number});
  }

  unsigned Copies(const Senders& senders, const TreeGraph::Flood& flood, PortId receiver) const {
    const PortId attachment = AttachmentOf(topology_, receiver);
    if (attachment != kNone) return flood.CopiesAt(topology_.port(attachment).node);
    // Two adapters cabled to each other need no table.
    return topology_.CarriesData(receiver) && topology_.port(receiver).peer == senders.first;
  }

  void Follow(const Senders& senders, const TreeGraph::Flood& flood) {
    Fault lost;
    Fault doubled;
    for (const Member& receiver : senders.group->members) {
      if (!Receives(receiver.state)) continue;
      const unsigned copies = Copies(senders, flood, receiver.port);
      if (copies == 1 || LacksBit(receiver)) continue;
      const uint64_t others = senders.count - (OriginOf(receiver.port) == senders.origin);
      if (others > 0) (copies == 0 ? lost : doubled).Add(receiver.port, others);
    }
    Report(senders, lost, "never reach");
    Report(senders, doubled, "arrive more than once at");
  }

  std::string NameAmong(PortId first, uint64_t count) const {
    const std::string name = topology_.PortName(first);
    return count == 1 ? name : fmt::format("{} and {}", name, Count(count - 1, "other member"));
  }

  void Report(const Senders& senders, const Fault& fault, std::string_view verb) {
    if (fault.pairs == 0) return;
    findings_.Add(fault.pairs, [&] {
      const std::string mgid = Name(senders.group->mgid);
      return Witness{
          .text = fmt::format("on {} ({}), packets from {} {} {}", mlid_, mgid,
                              NameAmong(senders.first, senders.count), verb,
                              NameAmong(fault.first_receiver, fault.receivers)),
          .key = fmt::format("{} {} {} {}", mgid, topology_.PortKey(senders.first), verb,
                             topology_.PortKey(fault.first_receiver)),
          .places = {PlaceOf(topology_, senders.first), PlaceOf(topology_, fault.first_receiver)},
          .trace = view_.TraceArguments(senders.first, mlid_)};
    });
  }

  void ReportMissingBits(const Group& group) {
    if (group.members.size() < 2) return;
    for (const Member& member : group.members) {
      if (!Receives(member.state) || !LacksBit(member)) continue;
      findings_.Add(group.members.size() - 1, [&] {
        const Port& attachment = topology_.port(AttachmentOf(topology_, member.port));
        const PortId sender = group.members[group.members[0] == member ? 1 : 0].port;
        return Witness{
            .text = fmt::format("{} gets nothing on {} ({}): {} lacks the bit for port {}",
                                topology_.PortName(member.port), mlid_, Name(group.mgid),
                                topology_.NodeName(attachment.node), attachment.number),
            .key = fmt::format("{} {}", Name(group.mgid), topology_.PortKey(member.port)),
            .places = {PlaceOf(topology_, AttachmentOf(topology_, member.port))},
            .trace = view_.TraceArguments(sender, mlid_)};
      });
    }
  }

  const MulticastView& view_;
  const Topology& topology_;
  Mlid mlid_;
  TreeGraph graph_;
  JoinedSets islands_;
  Findings& findings_;
};

}  // namespace

Result CheckMulticastDelivers(const Subject& subject) {
  const MulticastView view = MulticastView::Of(subject.evidence);

  Findings findings;
  uint64_t pairs = 0;
  const std::vector<Group>& groups = view.membership->groups;
  for (size_t next = 0; next < groups.size();) {
    const std::span<const Group> sharing = view.membership->GroupsOf(groups[next].mlid);
    MlidAudit(view, groups[next].mlid, findings).Run(sharing);
    next += sharing.size();
  }
  for (const Group& group : groups) {
    pairs +=
        std::ranges::count_if(group.members, Receives, &Member::state) * (group.members.size() - 1);
  }

  Result result = std::move(findings).Judge();
  result.summary = result.violations == 0
                       ? fmt::format("{} in {}, each served exactly once",
                                     Count(pairs, "member pair"), Count(groups.size(), "group"))
                       : fmt::format("{} of {} not served exactly once", Grouped(result.violations),
                                     Count(pairs, "member pair"));
  result.metrics = {{"groups", static_cast<double>(groups.size())},
                    {"pairs", static_cast<double>(pairs)}};
  return result;
}

}  // namespace ibverify
