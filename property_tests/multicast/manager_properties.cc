// The whole multicast manager against model switches, on a network that loses MADs.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <rapidcheck/state.h>

#include "property_tests/multicast/model_switches.h"
#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/failures.h"
#include "src/fabric/generate/shapes.h"
#include "src/multicast/multicast_manager.h"
#include "src/routing/router.h"
#include "verify/multicast/area.h"

namespace ibverify {
namespace {

// At any size that rapidcheck asks for.
rc::Gen<unsigned> Below(size_t bound) {
  return rc::gen::resize(rc::kNominalSize, rc::gen::inRange<unsigned>(0, bound));
}

struct Joined {
  unsigned group;
  unsigned member;

  auto operator<=>(const Joined&) const = default;
};

struct Model {
  std::set<Joined> joined;
};

// Half of them solicited-node groups.
Mgid MgidOf(unsigned group) {
  return {0xFF12'601B'FFFF'0000, group % 2 == 0 ? 0x1'FF00'0000U + group : group};
}

std::vector<unsigned> CapacitiesOf(const Topology& topology) {
  std::vector<unsigned> capacities;
  for (NodeId at = 0; at < topology.switch_count(); ++at)
    capacities.push_back(at % 2 == 0 ? 96 : 130);
  return capacities;
}

class Subnet {
 public:
  explicit Subnet(const PgftShape& shape)
      : whole_(AssignLids(Pgft(shape))),
        topology_(whole_),
        unicast_(Route(whole_).tables),
        manager(whole_, unicast_, {.mlid_capacities = CapacitiesOf(whole_)}),
        switches(topology_, CapacitiesOf(whole_), manager.distributor()) {}

  NodeId Switch(unsigned pick) const { return pick % whole_.switch_count(); }
  // One in four is a switch.
  PortId Member(unsigned pick) const {
    return pick % 4 == 3 ? whole_.PortOf(Switch(pick / 4), 0)
                         : whole_.hosts()[pick * 7 % whole_.hosts().size()];
  }

  // Fails or repairs a cable. Every shape stays routable without two that do not meet.
  void Toggle(unsigned pick) {
    const std::vector<PortId> cables = SwitchCables(whole_);
    const PortId cable = cables[pick % cables.size()];
    std::vector<PortId> failed = failed_;
    const bool repair = std::erase(failed, cable) > 0;
    if (!repair) failed.push_back(cable);
    if (failed.size() > 2 || (failed.size() == 2 && Meet(failed[0], failed[1]))) return;
    failed_ = failed;
    topology_ = whole_.Unplugged(failed_);
    unicast_ = Route(topology_).tables;
    manager.Recable(topology_, unicast_);
    if (!repair) return;
    switches.Reboot(whole_.port(cable).node);
    switches.Reboot(whole_.Neighbour(cable));
  }

  void Settle() {
    while (switches.DeliverSlowAnswer() || switches.DeliverLate()) {
    }
    const MulticastTables wanted = manager.distributor().Wanted();
    const size_t lower_bound = switches.LowerBound(wanted);
    size_t sent = 0;
    while (sent <= lower_bound && switches.Send(MadFate::kAnswered)) ++sent;
    RC_ASSERT(sent == lower_bound);
    const bool switches_hold_the_wanted_tables = switches.Tables() == wanted;
    RC_ASSERT(switches_hold_the_wanted_tables);
    const bool history_leaves_no_trace = BuiltAfresh() == wanted;
    RC_ASSERT(history_leaves_no_trace);
    RC_ASSERT(Faults() == "");
  }

 private:
  bool Meet(PortId a, PortId b) const {
    return std::set{whole_.port(a).node, whole_.Neighbour(a), whole_.port(b).node,
                    whole_.Neighbour(b)}
               .size() < 4;
  }

  MulticastTables BuiltAfresh() {
    MulticastTables tables;
    TreeBuilder builder(topology_, unicast_, [&](Mlid mlid, MftBit bit, bool set) {
      set ? tables.Set(mlid, bit) : tables.Clear(mlid, bit);
    });
    for (const Group& group : manager.groups().membership().groups) {
      for (const auto& member : group.members) builder.Update(group.mlid, member, +1);
    }
    return tables;
  }

  std::string Faults() {
    Evidence evidence;
    evidence.fabric = {.topology = topology_, .unicast = unicast_};
    const bool no_trees = evidence.Attach(switches.Tables()).Mlids().empty();
    evidence.Attach(manager.groups().membership());
    const Subject subject(evidence);
    std::string faults;
    for (const Requirement& requirement : MulticastArea().requirements) {
      const Result result = Judge(requirement, subject);
      if (result.status == Status::kFail) faults += result.witnesses.front().text + "\n";
      if (result.status == Status::kSkipped && !no_trees) faults += result.reason + "\n";
    }
    return faults;
  }

  Topology whole_;
  Topology topology_;
  UnicastTables unicast_;
  std::vector<PortId> failed_;

 public:
  MulticastManager manager;
  ModelSwitches switches;
};

using Command = rc::state::Command<Model, Subnet>;

struct Join : Command {
  Joined who{*Below(5), *Below(48)};
  JoinState state = *rc::gen::element(kFullMember, kFullMember, kSendOnlyFullMember);
  unsigned wanted_mlid = *rc::gen::element(0, 31, 32, 95, 96);

  void apply(Model& model) const override { model.joined.insert(who); }
  void run(const Model&, Subnet& subnet) const override {
    const Mgid mgid = MgidOf(who.group);
    subnet.manager.groups().Join({mgid, subnet.Member(who.member), state, MlidAt(wanted_mlid)});
    subnet.switches.Cover(subnet.manager.groups().MlidOf(mgid).value());
  }
  void show(std::ostream& out) const override {
    out << fmt::format("member {} joins group {} in state {}, asking for {}", who.member, who.group,
                       state, MlidAt(wanted_mlid));
  }
};

struct Leave : Command {
  explicit Leave(const Model& model) : who(*rc::gen::elementOf(model.joined)) {}

  void apply(Model& model) const override { model.joined.erase(who); }
  void run(const Model&, Subnet& subnet) const override {
    subnet.manager.groups().Leave(MgidOf(who.group), subnet.Member(who.member));
  }
  void show(std::ostream& out) const override {
    out << fmt::format("member {} leaves group {}", who.member, who.group);
  }

  Joined who;
};

struct ExtendTable : Command {
  Mlid top = MlidAt(*Below(200));

  void run(const Model&, Subnet& subnet) const override {
    subnet.manager.distributor().Cover(top);
    subnet.switches.Cover(top);
  }
  void show(std::ostream& out) const override { out << fmt::format("the table grows to {}", top); }
};

struct ResetSwitch : Command {
  unsigned pick = *Below(64);

  void run(const Model&, Subnet& subnet) const override {
    subnet.switches.Reboot(subnet.Switch(pick));
    subnet.manager.distributor().Reset(subnet.Switch(pick));
  }
  void show(std::ostream& out) const override { out << "switch " << pick << " resets"; }
};

struct ToggleCable : Command {
  unsigned pick = *rc::gen::element(0, 1, 4, 8, 11, 29);

  void run(const Model&, Subnet& subnet) const override { subnet.Toggle(pick); }
  void show(std::ostream& out) const override { out << "cable " << pick << " fails or comes back"; }
};

struct SendMads : Command {
  static constexpr std::array kNames{"answered",     "rejected",        "lost",
                                     "not answered", "answered slowly", "late"};
  unsigned fate = *Below(kNames.size());
  unsigned count = *rc::gen::element(1, 3, 20, 400);

  void run(const Model&, Subnet& subnet) const override {
    for (unsigned sent = 0; sent < count && subnet.switches.Send(static_cast<MadFate>(fate));)
      ++sent;
  }
  void show(std::ostream& out) const override { out << count << " MADs are " << kNames[fate]; }
};

struct DeliverLateMad : Command {
  void run(const Model&, Subnet& subnet) const override { subnet.switches.DeliverLate(); }
  void show(std::ostream& out) const override { out << "a late MAD arrives"; }
};

struct Settle : Command {
  void run(const Model&, Subnet& subnet) const override { subnet.Settle(); }
  void show(std::ostream& out) const override { out << "all goes quiet"; }
};

RC_GTEST_PROP(MulticastManager, ReachesTheWantedTablesWithTheFewestMads, ()) {
  const std::vector<PgftShape> shapes{
      {{18, 3}, {1, 3}}, {{14, 2}, {1, 3}, {1, 2}}, {{14, 2, 2}, {1, 3, 2}}, {{251, 2}, {1, 3}}};
  Subnet subnet(shapes[*rc::gen::element(0, 0, 1, 1, 2, 2, 3)]);
  rc::state::check(
      Model(), subnet,
      rc::state::gen::execOneOfWithArgs<Join, Join, Join, Leave, Leave, ExtendTable, ResetSwitch,
                                        ToggleCable, SendMads, SendMads, DeliverLateMad, Settle>());
  subnet.Settle();
  for (const Group& group : subnet.manager.groups().membership().groups) {
    for (const Member& member : group.members)
      subnet.manager.groups().Leave(group.mgid, member.port);
  }
  subnet.Settle();
  RC_ASSERT(subnet.switches.Tables().Mlids().empty());
}

}  // namespace
}  // namespace ibverify
