// The multicast checkers against a brute-force oracle, on arbitrary bits and members.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "src/fabric/generate/random.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/input_error.h"
#include "src/multicast/tree_builder.h"
#include "src/routing/router.h"
#include "verify/generators/fabrics.h"
#include "verify/multicast/area.h"
#include "verify/routing/area.h"

namespace ibverify {
namespace {

Result Judge(const Evidence& evidence, std::string_view id, const Area& area = MulticastArea()) {
  return Judge(*std::ranges::find(area.requirements, id, &Requirement::id), Subject(evidence));
}

// One MLID of two groups, with bits that are mostly two-way.
struct Tangle {
  explicit Tangle(uint64_t seed) {
    Random random(seed);
    topology = random.Below(2) == 0 ? Pgft({{2, 3}, {1, 2}, {1, 2}}) : Torus({3, 2}, 1);
    const uint64_t density = 1 + random.Below(6);
    for (PortId id = 0; id < topology.switch_port_count(); ++id) {
      const Port& port = topology.port(id);
      if (!topology.IsSwitch(topology.Neighbour(id))) {
        if (random.Below(4) > 0) bits.insert(id);
        const PortId member = port.number == 0 ? id : port.peer;
        if (member == kNone || random.Below(2) == 0) continue;
        groups[random.Below(2)].members.push_back(
            {member, random.Below(4) == 0 ? kSendOnlyFullMember : kFullMember});
      } else if (id < port.peer && random.Below(10) < density) {
        for (const PortId end : {id, port.peer}) {
          if (random.Below(8) > 0) bits.insert(end);
        }
      }
    }
  }

  Evidence AsEvidence() const {
    Evidence evidence;
    evidence.fabric = {.topology = topology};
    MulticastTables tables;
    for (const PortId id : bits)
      tables.Set(kFirstMlid, {topology.port(id).node, topology.port(id).number});
    evidence.Attach(tables);
    Membership membership{.groups = groups};
    membership.Sort();
    evidence.Attach(membership);
    return evidence;
  }

  PortId Attachment(PortId member) const {
    return topology.port(member).number == 0 ? member : topology.port(member).peer;
  }

  // How many copies of a packet that comes in by `entry` leave by each port, up to 2.
  void Forward(PortId entry, std::map<PortId, int>& copies) const {
    for (const PortId exit : bits) {
      if (topology.port(exit).node != topology.port(entry).node || exit == entry) continue;
      if (copies[exit] == 2) continue;
      ++copies[exit];
      if (topology.IsSwitch(topology.Neighbour(exit))) Forward(topology.port(exit).peer, copies);
    }
  }

  uint64_t UnservedPairs() const {
    uint64_t pairs = 0;
    for (const Group& group : groups) {
      for (const Member& sender : group.members) {
        std::map<PortId, int> copies;
        Forward(Attachment(sender.port), copies);
        for (const Member& receiver : group.members) {
          pairs += receiver != sender && receiver.state == kFullMember &&
                   copies[Attachment(receiver.port)] != 1;
        }
      }
    }
    return pairs;
  }

  bool LeadsToMember(PortId bit) const {
    std::map<PortId, int> copies{{bit, 1}};
    if (topology.IsSwitch(topology.Neighbour(bit))) Forward(topology.port(bit).peer, copies);
    for (const Group& group : groups) {
      for (const Member& member : group.members) {
        const PortId attachment = Attachment(member.port);
        if (attachment == bit) return true;
        for (const auto& [exit, count] : copies) {
          if (topology.Neighbour(exit) == topology.port(attachment).node) return true;
        }
      }
    }
    return false;
  }

  // A graph has a cycle if cables remain once all loose ends are cut off.
  bool HasCycle() const {
    std::set<PortId> ends;
    for (const PortId bit : bits) {
      if (topology.IsSwitch(topology.Neighbour(bit))) ends.insert({bit, topology.port(bit).peer});
    }
    const auto is_loose = [&](PortId end) {
      return std::ranges::count(ends, topology.port(end).node,
                                [&](PortId id) { return topology.port(id).node; }) == 1;
    };
    for (auto end = ends.begin(); (end = std::ranges::find_if(ends, is_loose)) != ends.end();) {
      ends.erase(topology.port(*end).peer);
      ends.erase(end);
    }
    return !ends.empty();
  }

  Topology topology;
  std::set<PortId> bits;
  std::vector<Group> groups{{.mgid = {0xFF12ULL << 48, 1}, .mlid = kFirstMlid},
                            {.mgid = {0xFF12ULL << 48, 2}, .mlid = kFirstMlid}};
};

RC_GTEST_PROP(MulticastCheckers, CountWhatBruteForceCounts, (uint64_t seed)) {
  const Tangle tangle(seed);
  const Evidence evidence = tangle.AsEvidence();
  const uint64_t spare =
      std::ranges::count_if(tangle.bits, [&](PortId bit) { return !tangle.LeadsToMember(bit); });
  RC_ASSERT(Judge(evidence, "mcast.delivers").violations == tangle.UnservedPairs());
  RC_ASSERT(Judge(evidence, "mcast.minimal-tree").violations == spare);
  RC_ASSERT(Judge(evidence, "mcast.loop-free").violations == uint64_t{tangle.HasCycle()});
}

// The hardest case for credit loops: every port on every spanning tree.
RC_GTEST_PROP(TreeBuilder, SpansDamagedTreesWithoutACreditLoop, ()) {
  Evidence evidence;
  Fabric& fabric = evidence.fabric.emplace();
  fabric.topology = *gen::DegradedFatTree();
  try {
    fabric.unicast = Route(fabric.topology).tables;
  } catch (const InputError& no_tree) {
    RC_DISCARD(no_tree.what());
  }

  MulticastTables tables;
  TreeBuilder builder(fabric.topology, *fabric.unicast, [&](Mlid mlid, MftBit bit, bool set) {
    set ? tables.Set(mlid, bit) : tables.Clear(mlid, bit);
  });
  Membership membership;
  const bool hosts_only = *rc::gen::arbitrary<bool>();
  for (unsigned index = 0; index < kSpanningTreeCount; ++index) {
    Group& group = membership.groups.emplace_back(Group{{0xFF12ULL << 48, index}, MlidAt(index)});
    for (Lid lid{1}; lid <= fabric.topology.top_lid(); lid = lid + 1) {
      const PortId port = fabric.topology.PortAt(lid);
      if (port == kNone || fabric.topology.port(port).lid != lid) continue;
      if (hosts_only && std::ranges::count(fabric.topology.hosts(), port) == 0) continue;
      group.members.push_back({port});
      builder.Update(group.mlid, group.members.back(), +1);
    }
  }
  membership.Sort();
  evidence.Attach(tables);
  evidence.Attach(membership);
  for (const std::string_view id :
       {"mcast.credit-loop-free", "mcast.loop-free", "mcast.minimal-tree"}) {
    RC_ASSERT(Judge(evidence, id).violations == 0U);
  }
  // Like unicast, multicast may find no safe way to a switch, or between some hosts.
  if (!hosts_only || Judge(evidence, "route.reachable", RoutingArea()).violations > 0) return;
  const Result delivers = Judge(evidence, "mcast.delivers");
  if (delivers.status != Status::kPass) RC_FAIL(delivers.witnesses.at(0).text);
}

}  // namespace
}  // namespace ibverify
