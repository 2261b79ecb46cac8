#include "verify/trace/follow_tree.h"

#include <algorithm>
#include <set>

#include "verify/evidence/result.h"

namespace ibverify {
namespace {

class TreeWalk {
 public:
  TreeWalk(const Fabric& fabric, const MulticastTables& tables, Mlid mlid, Journey& journey)
      : fabric_(fabric),
        topology_(fabric.topology),
        tables_(tables),
        mlid_(mlid),
        journey_(journey) {}

  // `members` may be null.
  void Run(const std::set<PortId>* members) {
    members_ = members;
    if (topology_.port(journey_.source).number == 0) {
      Enter(journey_.source, 0);
    } else {
      pending_.push_back({0, {journey_.source}});
    }
    while (!pending_.empty()) {
      auto [input, hop] = std::move(pending_.back());
      pending_.pop_back();
      Cross(input, std::move(hop));
    }
  }

  std::set<PortId> reached;
  NodeId revisited = kNone;

 private:
  void Enter(PortId entry, unsigned depth) {
    const Port& port = topology_.port(entry);
    entered_.insert(port.node);
    const std::span<const MftBit> bits = tables_.Bits(mlid_, port.node);
    const size_t earlier = pending_.size();
    for (auto bit = bits.rbegin(); bit != bits.rend(); ++bit) {
      const PortId exit = topology_.PortOf(port.node, bit->port);
      if (exit == kNone) {
        journey_.notes.push_back(fmt::format("{} has a bit for port {}, which has no cable",
                                             topology_.NodeName(port.node), bit->port));
      } else if (exit != entry) {
        pending_.push_back({port.number, {exit, depth}});
      }
    }
    if (pending_.size() == earlier && depth > 0) journey_.hops.back().remark = "goes no further";
  }

  void Cross(PortNum input, Hop hop) {
    const PortId exit = hop.exit;
    const unsigned depth = hop.depth;
    if (!journey_.AddHop(fabric_, input, std::move(hop))) return;
    std::string& remark = journey_.hops.back().remark;
    const Port& port = topology_.port(exit);
    if (port.number != 0 && !topology_.CarriesData(exit)) {
      remark = port.cabled() ? "the link is not Active" : "no cable";
    } else if (port.number == 0 || !topology_.IsSwitch(topology_.Neighbour(exit))) {
      const PortId end = port.number == 0 ? exit : port.peer;
      reached.insert(end);
      if (members_ != nullptr && !members_->contains(end)) remark = "no member";
    } else if (entered_.contains(topology_.Neighbour(exit))) {
      remark = "a second copy";
      if (revisited == kNone) revisited = topology_.Neighbour(exit);
    } else {
      Enter(port.peer, depth + 1);
    }
  }

  const Fabric& fabric_;
  const Topology& topology_;
  const MulticastTables& tables_;
  Mlid mlid_;
  Journey& journey_;
  const std::set<PortId>* members_ = nullptr;
  std::vector<std::pair<PortNum, Hop>> pending_;  // With the port that each came in by.
  std::set<NodeId> entered_;
};

bool HasMember(const Group& group, PortId port) {
  return std::ranges::binary_search(group.members, port, {}, &Member::port);
}

// The receivers of the source's own groups, or of all if it has joined none.
std::set<PortId> Audience(std::span<const Group> groups, PortId source) {
  const auto joined = [&](const Group& group) { return HasMember(group, source); };
  const bool outsider = std::ranges::none_of(groups, joined);
  std::set<PortId> audience;
  for (const Group& group : groups) {
    if (!outsider && !joined(group)) continue;
    for (const Member& member : group.members) {
      if (Receives(member.state) && member.port != source) audience.insert(member.port);
    }
  }
  return audience;
}

}  // namespace

Journey FollowTree(const Fabric& fabric, const MulticastTables& tables, PortId source, Mlid mlid,
                   std::optional<std::span<const Group>> groups, std::optional<unsigned> sl) {
  const Topology& topology = fabric.topology;
  Journey journey{.source = source, .lid = Raw(mlid)};
  if (sl) journey.sls = {*sl};
  std::set<PortId> members;
  for (const Group& group : groups.value_or(std::span<const Group>())) {
    for (const Member& member : group.members) members.insert(member.port);
  }
  TreeWalk walk(fabric, tables, mlid, journey);
  walk.Run(groups ? &members : nullptr);

  const std::set<PortId> audience = groups ? Audience(*groups, source) : std::set<PortId>();
  uint64_t missed = 0;
  for (const PortId port : audience) {
    if (walk.reached.contains(port)) continue;
    ++missed;
    journey.notes.push_back(fmt::format("{} gets nothing", topology.PortName(port)));
  }
  journey.summary = fmt::format("delivered to {}", Count(walk.reached.size(), "port"));
  if (walk.revisited != kNone) {
    journey.fate = "loop";
    journey.summary =
        fmt::format("it reaches {} more than once", topology.NodeName(walk.revisited));
  } else if (missed > 0) {
    journey.fate = "members-missed";
    journey.summary =
        fmt::format("it misses {} of {}", Grouped(missed), Count(audience.size(), "member"));
  } else if (walk.reached.empty()) {
    journey.fate = "no-entry";
    journey.summary = "it reaches no port";
  }
  if (!groups) journey.notes.emplace_back("the members are unknown: add opensm-sa.dump");
  return journey;
}

}  // namespace ibverify
