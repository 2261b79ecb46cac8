#include "hw_tests/scenarios/draw_scenario.h"

#include <rapidcheck.h>

#include <algorithm>

#include "hw_tests/scenarios/draw_config.h"
#include "src/fabric/generate/failures.h"
#include "src/fabric/multicast/mft_block.h"

namespace ibverify::scenarios {
namespace {

class StepDrawer {
 public:
  StepDrawer(const DrawnFabric& drawn, const Site& site, Scenario& scenario)
      : fabric_(drawn.topology),
        chains_(drawn.chains),
        site_(site),
        steps_(scenario.steps),
        lmc_(scenario.config.Number("lmc")),
        partitioned_(scenario.config.files.contains(kPartitionFile)),
        hosts_(fabric_.hosts().begin(), fabric_.hosts().end()),
        switch_cables_(SwitchCables(fabric_)) {
    // A few hosts do most of the joining, so that their requests meet in the same groups.
    for (unsigned left = Draw(3, 6); left > 0; --left) busy_hosts_.push_back(AnyOf(hosts_));
  }

  // Appends one step, or a few that belong together.
  void Add(Topic topic) {
    switch (topic) {
      case Topic::kCables:
        return AddCableStep();
      case Topic::kNodes:
        return AddNodeStep();
      case Topic::kChains:
        return chains_.empty() ? AddNodeStep() : AddChainSteps();
      case Topic::kGroups:
        return AddGroupSteps();
      case Topic::kRestarts:
        return AddRestart();
      case Topic::kPartitions:
        return AddRepartition();
    }
  }

 private:
  Place At(PortId id) const { return PlaceOf(fabric_, id); }

  void AddChange(Action action, std::vector<Place> places) {
    const Alert alert = AnyOf<Alert>(
        {Alert::kSignal, Alert::kTrap, Alert::kTwoTraps, Alert::kTwoTraps, Alert::kLightSweep});
    steps_.push_back({.action = action, .places = std::move(places), .alert = alert});
  }

  // Brings back all that is out, or only some. Returns false if it chose not to.
  bool AddReturn(std::vector<Place>& out, Action action) {
    if (Draw(0, 2) >= out.size() && (out.empty() || DrawFlag())) return false;
    const size_t count = OneIn(3) ? 1 : out.size();
    AddChange(action, {out.begin(), out.begin() + count});
    out.erase(out.begin(), out.begin() + count);
    return true;
  }

  void AddCableStep() {
    if (AddReturn(unplugged_, Action::kPlug)) return;
    const auto any_cable = [&] {
      return At(switch_cables_.empty() || OneIn(4) ? AnyOf(hosts_) : AnyOf(switch_cables_));
    };
    if (OneIn(10)) return steps_.push_back({.action = Action::kSweep});
    if (OneIn(5)) return AddChange(Action::kFlap, {any_cable()});
    if (OneIn(8)) {
      const Place host = At(AnyOf(hosts_));
      return AddChange(Action::kSwap, {host, At(AnyOf(hosts_))});
    }
    std::vector<Place> cables{any_cable()};
    while (OneIn(4)) cables.push_back(any_cable());
    unplugged_.insert(unplugged_.end(), cables.begin(), cables.end());
    AddChange(Action::kUnplug, std::move(cables));
  }

  // A node that is only unplugged keeps its LID and its tables; one that loses power does not.
  void AddDeparture(const std::vector<NodeId>& nodes, bool loses_power) {
    std::vector<Place> places;
    for (const NodeId node : nodes) {
      if (loses_power) places.push_back({fabric_.node(node).guid});
      for (const Port& port : fabric_.PortsOf(node)) {
        if (loses_power || !port.cabled()) continue;
        if (std::ranges::count(nodes, fabric_.port(port.peer).node) == 0) {
          places.push_back({fabric_.node(node).guid, port.number});
        }
      }
    }
    std::vector<Place>& out = loses_power ? powered_off_ : unplugged_;
    out.insert(out.end(), places.begin(), places.end());
    AddChange(loses_power ? Action::kPowerOff : Action::kUnplug, std::move(places));
  }

  void AddNodeStep() {
    if (AddReturn(powered_off_, Action::kPowerOn)) return;
    if (unplugged_.size() > 1 && AddReturn(unplugged_, Action::kPlug)) return;
    const NodeId node = fabric_.switch_count() == 0 || OneIn(3)
                            ? fabric_.port(AnyOf(hosts_)).node
                            : Draw(0, fabric_.switch_count() - 1);
    if (OneIn(3)) return AddChange(Action::kReset, {{fabric_.node(node).guid}});
    AddDeparture({node}, !OneIn(3));
  }

  // The chain leaves at once or from its far end, and returns at once.
  void AddChainSteps() {
    std::vector<NodeId> chain;
    for (const Guid guid : AnyOf(chains_)) chain.push_back(fabric_.FindNode(guid));
    const bool loses_power = OneIn(3);
    if (OneIn(4)) {
      AddDeparture(chain, loses_power);
    } else {
      AddDeparture({chain.begin() + 1, chain.end()}, loses_power);
      AddDeparture({chain[0]}, loses_power);
    }
    AddChange(loses_power ? Action::kPowerOn : Action::kPlug,
              std::exchange(loses_power ? powered_off_ : unplugged_, {}));
  }

  // Solicited-node groups, and those that differ from one in a single field.
  static Mgid NearSolicitedNode(PKey pkey) {
    Mgid mgid{0xFF12'601B'0000'0000 | uint64_t{pkey} << 16,
              0x0000'0001'FF00'0000 | AnyOf<uint64_t>({1, 2, 0x100, 0xAB'0001})};
    if (DrawFlag()) return mgid;
    const Mgid flip = AnyOf<Mgid>({{0, 0x0100'0000},
                                   {0, 0x0100'0000},
                                   {0, 0x1'0000'0000},
                                   {0, 0x2'0000'0000},
                                   {0, 0x100'0000'0000},
                                   {0, 0x1'0000'0000'0000},
                                   {0x0001, 0},
                                   {0x0000'2000'0000'0000, 0},
                                   {0x0007'0000'0000'0000, 0}});
    return {mgid.high ^ flip.high, mgid.low ^ flip.low};
  }

  Step DrawJoin() const {
    Step join{.action = Action::kJoin, .places = {At(AnyOf(OneIn(4) ? hosts_ : busy_hosts_))}};
    if (partitioned_ && DrawFlag()) {
      join.pkey = kFullMembership | kDrawnPartitions[Draw(0, std::size(kDrawnPartitions) - 1)];
    }
    const uint64_t in_partition = uint64_t{join.pkey} << 16;
    const unsigned kind = Draw(0, 19);
    if (kind < 4) {
      join.mgid = BroadcastGroup(join.pkey);
    } else if (kind < 5 && partitioned_) {
      join.mgid = ListedGroup(join.pkey);
      join.flaw = Flaw::kNoCreationFields;
    } else if (kind < 12) {
      join.mgid = NearSolicitedNode(join.pkey);
    } else if (kind < 18) {
      join.mgid = {0xFF12'401B'0000'0000 | in_partition, Draw(1, 3)};
    } else {
      join.mgid = {0xFF15'0000'0000'0000 | in_partition, 0x100};
      if (DrawFlag()) join.count = Draw(kMlidsPerBlock - 4, kMlidsPerBlock + 8);
    }
    if (OneIn(kind < 4 ? 2 : 6)) {
      join.join_state = AnyOf<JoinState>(
          {kNonMember, kNonMember, kSendOnlyNonMember, kSendOnlyNonMember, kSendOnlyFullMember});
    }
    return join;
  }

  static void Spoil(Step& join) {
    join.flaw = AnyOf<Flaw>({Flaw::kNone, Flaw::kImpossibleMtu, Flaw::kImpossibleMtu,
                             Flaw::kNoCreationFields, Flaw::kWrongQKey, Flaw::kInvalidPKey,
                             Flaw::kUnknownPort});
    if (join.flaw == Flaw::kNone) join.join_state = 0;
  }

  void AddGroupSteps() {
    if (!joins_.empty() && OneIn(3)) {
      const auto joined = joins_.begin() + Draw(0, joins_.size() - 1);
      Step& leave = steps_.emplace_back(*joined);
      leave.action = Action::kLeave;
      leave.flaw = OneIn(10) ? Flaw::kForAnotherPort : Flaw::kNone;
      if (OneIn(10)) leave.join_state = Draw(0, 0xF);
      if (!OneIn(8)) joins_.erase(joined);
      return;
    }
    Step join = DrawJoin();
    if (!joins_.empty() && OneIn(3)) {  // One more member for a group that has some.
      const std::vector<Place> places = join.places;
      join = AnyOf(joins_);
      join.places = places;
    }
    // Only at first is a predefined group likely to have no full member.
    const bool listener_first = joins_.empty() && DrawFlag();
    if (listener_first) {
      join = {.action = Action::kJoin,
              .places = join.places,
              .mgid = BroadcastGroup(0xFFFF),
              .join_state = kNonMember};
    }
    if (OneIn(12)) Spoil(join);
    steps_.push_back(join);
    if (join.flaw == Flaw::kNone || join.flaw == Flaw::kNoCreationFields) joins_.push_back(join);
    if (listener_first || (join.count == 1 && OneIn(join.join_state == kFullMember ? 8 : 2))) {
      join.places = {At(AnyOf(busy_hosts_))};
      Spoil(join);
      steps_.push_back(join);
    }
  }

  // A file from another time: it lacks some ports, and has others where they are not now.
  std::vector<LidRange> DrawStaleLids() const {
    std::vector<LidRange> ranges;
    unsigned next = 1;
    const unsigned start = Draw(0, fabric_.ports().size() - 1);
    for (PortId i = 0; i < fabric_.ports().size(); ++i) {
      const PortId id = (start + i) % fabric_.ports().size();
      if (!fabric_.IsAddressable(id) || DrawFlag()) continue;
      const unsigned size = fabric_.IsSwitch(fabric_.port(id).node) ? 1 : 1U << lmc_;
      const unsigned first = (next + Draw(0, 3U << lmc_) + size - 1) / size * size;
      next = first + size;
      if (next > Raw(kMaxUnicastLid)) break;
      ranges.push_back(
          {fabric_.port(id).guid, static_cast<uint16_t>(first), static_cast<uint16_t>(next - 1)});
    }
    return ranges;
  }

  void AddRestart() {
    joins_.clear();
    if (OneIn(4)) {
      const Action action = DrawFlag() ? Action::kHandOver : Action::kFailOver;
      return steps_.push_back({.action = action, .places = {At(AnyOf(hosts_))}});
    }
    Step step{.action = Action::kRestart,
              .lid_file = AnyOf<LidFile>(
                  {LidFile::kKept, LidFile::kLost, LidFile::kStale, LidFile::kStale})};
    if (step.lid_file == LidFile::kStale) step.stale_lids = DrawStaleLids();
    if (!site_.config && !site_.overrides.settings.contains("lmc") && OneIn(4)) {
      step.lmc = lmc_ = Draw(0, 3);
    }
    steps_.push_back(step);
  }

  void AddRepartition() {
    if (site_.config || site_.overrides.files.contains(kPartitionFile)) return AddCableStep();
    partitioned_ = true;
    steps_.push_back({.action = Action::kRepartition, .partitions = DrawPartitions(fabric_)});
  }

  const Topology& fabric_;
  const std::vector<std::vector<Guid>>& chains_;
  const Site& site_;
  std::vector<Step>& steps_;
  unsigned lmc_;
  bool partitioned_;
  const std::vector<PortId> hosts_;
  const std::vector<PortId> switch_cables_;
  std::vector<PortId> busy_hosts_;
  std::vector<Place> unplugged_;
  std::vector<Place> powered_off_;
  std::vector<Step> joins_;
};

Scenario DrawWhole(const Theme& theme, const Site& site) {
  const DrawnFabric drawn =
      site.fabric ? DrawnFabric{*site.fabric} : DrawFabric(AnyOf(theme.shapes));
  const Topology& fabric = drawn.topology;
  Scenario scenario{.fabric = fabric,
                    .sm_port = fabric.port(fabric.hosts()[Draw(0, fabric.hosts().size() - 1)]).guid,
                    .config = site.config ? *site.config : DrawConfig(theme, drawn)};
  scenario.config.OverrideWith(site.overrides);
  const unsigned older = site.fabric ? 0 : AnyOf<unsigned>({0, 0, 30, 100});
  for (const Node& node : fabric.nodes()) {
    if (Chance(older)) scenario.older.insert(node.guid);
  }
  StepDrawer steps(drawn, site, scenario);
  while (scenario.steps.size() < theme.steps) steps.Add(AnyOf(theme.topics));
  return scenario;
}

}  // namespace

Scenario DrawScenario(const Theme& theme, const Site& site, uint64_t seed, uint64_t index) {
  uint64_t name = 0;
  for (const char letter : theme.name) name = 31 * name + letter;
  const rc::Random random(rc::Random::Key{seed, index, name, 0});
  return rc::gen::exec([&] { return DrawWhole(theme, site); })(random).value();
}

}  // namespace ibverify::scenarios
