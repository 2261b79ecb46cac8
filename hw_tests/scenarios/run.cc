#include "hw_tests/scenarios/run.h"

#include <infiniband/umad_sm.h>

#include <algorithm>
#include <filesystem>

#include "hw_tests/scenarios/group_model.h"
#include "hw_tests/scenarios/known_faults.h"
#include "hw_tests/scenarios/lid_model.h"
#include "hw_tests/scenarios/path_checks.h"
#include "hw_tests/scenarios/port_checks.h"
#include "src/fabric/multicast/multicast_tables.h"
#include "src/formats/multicast/group_dump.h"
#include "src/formats/multicast/mft_dump.h"
#include "src/formats/unicast/ca_order.h"
#include "src/formats/unicast/formats.h"
#include "src/formats/write/ibnetdiscover.h"
#include "src/formats/write/opensm_dumps.h"
#include "verify/check.h"
#include "verify/diff/diff.h"

namespace ibverify::scenarios {
namespace {

// The other requirements judge the cabling, which is the scenario's doing and not the SM's.
const std::vector<std::string> kRequirements{"topology.consistent", "route.*", "mcast.*", "snm.*",
                                             "partition.*"};

constexpr char kCacheKeepsLostSwitch[] = "cache-keeps-lost-switch";  // A known fault.

std::string SetsName(uint16_t attribute) {
  switch (attribute) {
    case UMAD_SM_ATTR_LINEAR_FT:
      return "LFT Sets";
    case UMAD_SM_ATTR_MCAST_FT:
      return "MFT Sets";
    case UMAD_SM_ATTR_PORT_INFO:
      return "PortInfo Sets";
    case UMAD_SM_ATTR_PKEY_TABLE:
      return "P_Key table Sets";
    case UMAD_SM_ATTR_SLVL_TABLE:
    case UMAD_SM_ATTR_VL_ARB_TABLE:
      return "QoS Sets";
    default:
      return "other Sets";
  }
}

size_t HashOf(const UnicastTables& tables) {
  size_t hash = 0;
  for (NodeId at = 0; at < tables.switch_count(); ++at) {
    const std::span<const PortNum> row = tables.row(at);
    hash = 31 * hash +
           std::hash<std::string_view>()({reinterpret_cast<const char*>(row.data()), row.size()});
  }
  return hash;
}

int Severity(const Entry& entry) {
  const auto rank = std::ranges::find(kStatuses, entry.status) - kStatuses.begin();
  return 2 * static_cast<int>(kStatuses.size() - rank) + !entry.waived.empty();
}

// What a step did, as far as that bears on what the next state must be like.
struct Change {
  bool new_sm = false;
  bool from_scratch = false;  // The SM had no reason to keep an earlier route.
  bool quiet = false;         // Nothing happened that should move a unicast route.
  bool racy = false;          // How many sweeps it takes depends on the timing of threads.
};

class Runner {
 public:
  Runner(const Scenario& scenario, const RunOptions& options)
      : scenario_(scenario),
        options_(options),
        emulator_(scenario.fabric, scenario.older),
        devices_(emulator_.devices()),
        sm_(emulator_, {.words = {options.program}, .environment = options.environment},
            scenario.config, options.quiet),
        sa_(emulator_, sm_),
        groups_(sa_, sm_) {}

  Outcome Run() && {
    try {
      sm_.Start(devices_.design().FindPort(scenario_.sm_port));
      JudgeState({.new_sm = true, .from_scratch = true});
      while (steps_done_ < scenario_.steps.size() && !outcome_.failure && !sm_has_moved_ &&
             !ends_here_) {
        const Step& step = scenario_.steps[steps_done_++];
        const std::optional<Change> change = Apply(step);
        if (!change) continue;
        if (step.action != Action::kJoin && step.action != Action::kLeave) groups_.ExpectSweep();
        if (evidence_) kept_trees_.Update(groups_.emptied_mlids(), *evidence_);
        JudgeState(*change);
      }
    } catch (const emulator::SmFailure& failure) {
      const std::string what = failure.what();
      Result result = Judged({Finding(what, what.substr(0, what.find(':')))});
      result.summary = "the SM stopped working";
      Record("sm.responsive", std::move(result));
    }
    outcome_.version = sm_.Version();
    if (options_.keep_evidence) KeepEvidence();
    return std::move(outcome_);
  }

 private:
  // Nothing if the step makes no sense in this state.
  std::optional<Change> Apply(const Step& step) {
    const Reach before(devices_, sm_.port());
    for (PortId id = 0; id < was_active_.size(); ++id) {
      was_active_[id] = devices_.port(id).state() == PortState::kActive;
    }
    std::vector<PortId> ports;
    for (const Place& place : step.places) {
      if (const PortId id = PortOf(devices_.design(), place); id != kNone) ports.push_back(id);
    }
    if (ChangesCabling(step.action)) return ChangeCabling(step, ports, before);
    const bool from_host = !ports.empty() && before.ports[ports[0]] && sm_.says_subnet_is_up() &&
                           !devices_.design().IsSwitch(devices_.design().port(ports[0]).node);
    switch (step.action) {
      case Action::kJoin:
      case Action::kLeave:
        if (!from_host || groups_.is_lost()) return std::nullopt;
        groups_.Request(step, ports[0], before);
        sm_.Settle();
        return Change{.quiet = true};
      case Action::kRestart:
        lids_.Restart(step, before, sm_.config());
        ExpectNewSm();
        sm_.Restart(step);
        return Change{.new_sm = true, .from_scratch = true};
      case Action::kHandOver:
      case Action::kFailOver:
        if (!from_host || ports[0] == sm_.port()) return std::nullopt;
        lids_.Restart({.lid_file = LidFile::kLost}, before, sm_.config());
        ExpectNewSm();
        sm_.Replace(ports[0], step.action == Action::kHandOver);
        return Change{.new_sm = true, .racy = true};
      case Action::kRepartition:
        if (!sm_.says_subnet_is_up()) return std::nullopt;
        // As hosts do when their P_Keys change.
        groups_.LeaveAll(before,
                         [](PortId, PKey key) { return PartitionOf(key) != kDefaultPartition; });
        sm_.Repartition(step.partitions);
        return Change{.quiet = true};
      default:
        sm_.Sweep();
        return Change{.quiet = true};
    }
  }

  void ExpectNewSm() {
    groups_.ExpectNewSm();
    for (const PortId id : devices_.design().hosts()) devices_.port(id).told_to_reregister = false;
    for (NodeId at = 0; at < devices_.design().switch_count(); ++at) MarkMftUnwritten(at);
  }

  // The SM no longer knows what the switch holds.
  void MarkMftUnwritten(NodeId at) {
    emulator::SwitchRegisters& registers = devices_.switch_at(at);
    for (const auto& [address, block] : registers.mft) registers.mft_unwritten.insert(address);
  }

  // The known faults whose MFT bits make this requirement fail. None if any other bit does.
  std::vector<std::string> FaultsThatLeftBits(const std::string& id) const {
    const Topology& topology = evidence_->fabric->topology;
    const auto holds_with = [&](MulticastTables tables) {
      Evidence changed = *evidence_;
      changed.Attach(std::move(tables));
      return Check(changed, {&id, 1}).at(0).status != Status::kFail;
    };
    const MulticastTables written = WrittenMulticastTables(devices_, topology);
    if (holds_with(written)) return {kStaleMftBlocks};
    if (id != "mcast.minimal-tree") return {};
    if (holds_with(kept_trees_.Without(*evidence_->Find<MulticastTables>(), topology))) {
      return {kEmptiedGroupKeepsTree};
    }
    if (!holds_with(kept_trees_.Without(written, topology))) return {};
    return {kStaleMftBlocks, kEmptiedGroupKeepsTree};
  }

  std::optional<Change> ChangeCabling(const Step& step, const std::vector<PortId>& ports,
                                      const Reach& before) {
    const Topology& design = devices_.design();
    const auto links = [&] {
      std::vector<std::pair<PortId, PortState>> ends;
      for (PortId id = 0; id < before.ports.size(); ++id) {
        if (before.ports[id]) ends.emplace_back(devices_.Peer(id), devices_.port(id).state());
      }
      return ends;
    };
    const auto links_before = links();
    if (step.action == Action::kSwap && ports.size() == 2 && ports[0] != ports[1] &&
        sm_.says_subnet_is_up()) {
      // The SM may take a host that has moved for a new one, or for the same.
      for (const PortId id : ports)
        groups_.LeaveAll(before, [&](PortId member, PKey) { return member == id; });
      devices_.SwapCables(ports[0], ports[1]);
      sm_has_moved_ = std::ranges::count(ports, sm_.port()) != 0;
    }
    for (const PortId id : ports) {
      const NodeId node = design.port(id).node;
      if (step.action == Action::kUnplug) devices_.SetPlugged(id, false);
      if (step.action == Action::kPlug) devices_.SetPlugged(id, true);
      if (step.action == Action::kFlap) devices_.Retrain(id);
      if (node == design.port(sm_.port()).node) continue;
      if (step.action == Action::kPowerOff || step.action == Action::kReset) {
        devices_.SetPowered(node, false);
      }
      if (step.action == Action::kPowerOn || step.action == Action::kReset) {
        devices_.SetPowered(node, true);
      }
    }
    if (links() == links_before) return std::nullopt;

    const Reach after(devices_, sm_.port());
    bool link_came_up = false;
    for (PortId id = 0; id < design.switch_port_count(); ++id) {
      link_came_up |= after.ports[id] && devices_.port(id).state() == PortState::kInit;
    }
    for (NodeId at = 0; at < design.switch_count(); ++at) {
      if (!after.ports[design.PortOf(at, 0)]) MarkMftUnwritten(at);
    }
    lost_transit_leaf_ = sm_.config().Flag("use_ucast_cache") && RoutesCrossLostLeaf(after);
    groups_.DropAbsentPorts(after);
    sm_.TellOfChange(step.alert, before.ports);
    return Change{.from_scratch = link_came_up && IsBuiltIn(sm_.engine()) &&
                                  !sm_.config().Flag("use_ucast_cache"),
                  .racy = step.alert == Alert::kTwoTraps};
  }

  // Whether a switch with hosts is out of reach, and a route to another host still leads into it.
  bool RoutesCrossLostLeaf(const Reach& reach) const {
    const Topology& design = devices_.design();
    const auto is_host = [&](PortId id) { return !design.IsSwitch(design.port(id).node); };
    for (PortId exit = 0; exit < design.switch_port_count(); ++exit) {
      const Port& port = design.port(exit);
      const NodeId far = design.Neighbour(exit);
      if (!reach.ports[exit] || !design.IsSwitch(far) || reach.ports[port.peer] ||
          std::ranges::none_of(design.PortsOf(far), [&](const Port& each) {
            return each.cabled() && is_host(each.peer);
          })) {
        continue;
      }
      const std::vector<PortNum>& lft = devices_.switch_at(port.node).lft;
      for (const PortId id : reach.end_ports) {
        const size_t first = Raw(devices_.port(id).lid());
        const size_t end = std::min(lft.size(), first + (1U << devices_.port(id).lmc()));
        for (size_t lid = first; is_host(id) && lid < end; ++lid) {
          if (lft[lid] == port.number) return true;
        }
      }
    }
    return false;
  }

  // Returns whether the run may go on.
  bool Record(std::string id, Result result) {
    result.id = std::move(id);
    if (result.status == Status::kSkipped) return true;
    if (!outcome_.states.empty() && !result.id.starts_with("mft.")) {
      outcome_.states.back().quality[result.id + " violations"] = result.violations;
    }
    const Entry entry = options_.waivers.Judge(std::move(result));
    Merge(entry, 1, outcome_.requirements[entry.id]);
    for (const Waived& each : entry.waived) {
      outcome_.waived.try_emplace(each.witness.key, Failure{entry, steps_done_});
    }
    if (entry.status == Status::kFail && !outcome_.failure) outcome_.failure = {entry, steps_done_};
    return !outcome_.failure;
  }

  // An SM that has no routes must not open links to traffic.
  Result CheckNothingActivated(const Reach& reach) const {
    std::vector<Witness> witnesses;
    for (PortId id = 0; id < reach.ports.size(); ++id) {
      if (was_active_[id] || devices_.Peer(id) == kNone ||
          devices_.port(id).state() != PortState::kActive)
        continue;
      witnesses.push_back(Finding(reach.NameOf(id) + " was made Active", "no routes"));
    }
    Result result = Judged(std::move(witnesses));
    result.summary = "no engine routed the fabric, but the SM went on to bring it up";
    return result;
  }

  void JudgeState(Change change) {
    const emulator::SmpTally tally = std::exchange(emulator_.tally(), {});
    StateFigures& figures = outcome_.states.emplace_back(StateFigures{.steps_done = steps_done_});
    figures.cost["Gets"] = tally.gets;
    for (const auto& [attribute, count] : tally.sets) figures.cost[SetsName(attribute)] += count;
    if (change.racy) figures.cost.clear();
    Record("sm.responsive", Judged({}));
    is_first_ |= change.new_sm;

    const Reach reach(devices_, sm_.port());
    const std::optional<Evidence> previous = std::exchange(evidence_, std::nullopt);
    if (devices_.Peer(sm_.port()) == kNone) return;
    const SmConfig& config = sm_.config();
    evidence_ = Observe(reach, config);
    // The SA knows its clients by their LIDs, so nothing else can be judged while those are wrong.
    if (!Record("sm.lids", lids_.Check(reach, config))) return;
    if (config.MayRefuseToRoute() && !sm_.says_subnet_is_up()) {
      Record("sm.subnet-up", CheckNothingActivated(reach));
      return evidence_.reset();
    }
    Result up = CheckSubnetUp(reach, config);
    for (Witness& witness : up.witnesses) {
      if (sm_has_moved_) witness.key = kMovedSmPort;
    }
    if (!Record("sm.subnet-up", std::move(up)) || sm_has_moved_) return;
    Record("sm.qos", CheckQos(reach, config, AssignsSls(sm_.engine())));

    Fabric& fabric = *evidence_->fabric;
    if (!groups_.is_lost()) {
      Membership membership;
      if (!Record("sa.groups", groups_.Check(reach, fabric.topology, membership))) return;
      if (!groups_.is_lost()) evidence_->Attach(std::move(membership));
    }
    if (AssignsSls(sm_.engine()) && fabric.sl2vl) {
      fabric.path_sls = change.quiet && previous && !config.files.contains(kPartitionFile)
                            ? previous->fabric->path_sls
                            : ReadPathSls(sa_, reach, fabric.topology);
    }
    ReadCaOrder(fabric);

    const Routing routing(fabric, config, sm_.engine(), change.from_scratch);
    if (std::exchange(lost_transit_leaf_, false)) {
      const std::string id = "route.reachable";
      Result reachable = Check(*evidence_, {&id, 1}).at(0);
      for (Witness& witness : reachable.witnesses) witness.key = kCacheKeepsLostSwitch;
      ends_here_ = reachable.status == Status::kFail;
      if (ends_here_) {
        Record(id, std::move(reachable));
        return;
      }
    }
    JudgeTables(routing, figures);
    const std::span<const PortId> hosts = fabric.topology.hosts();
    const Guid source = fabric.topology.port(hosts[steps_done_ % hosts.size()]).guid;
    Record("sa.paths", CheckPathsFrom(devices_.design().FindPort(source), sa_, reach, fabric));
    if (previous) JudgeUpdate(*previous, routing, change, tally.mft_sets, figures);
    if (change.from_scratch) CompareWithEarlierFreshRoutes(routing);
    if (options_.also_check) {
      const Result result = options_.also_check(routing, is_first_);
      Record(result.id, result);
    }
    is_first_ = false;
  }

  void ReadCaOrder(Fabric& fabric) const {
    const std::string path = sm_.folder() + "/opensm-ftree-ca-order.dump";
    if (sm_.engine() != "ftree" && sm_.engine() != "ibverify") return;
    const std::string text = Contents(path);
    const Format format = CaOrderFormat();
    if (text.empty()) return;
    fabric.ca_order = AssembleCaOrder(
        ReadDocuments(path, text, {&format, 1}).documents.Take<CaOrderDump>(), fabric.topology);
  }

  void RecordNamed(const Routing& routing, Result result) {
    NameFindings(routing, result);
    const std::string id = result.id;
    if (id.starts_with("mcast.") && result.status == Status::kFail) {
      std::vector<Witness> named;
      for (const std::string& fault : FaultsThatLeftBits(id)) {
        named.emplace_back(result.witnesses.at(0)).key = fault;
      }
      if (!named.empty()) result.witnesses = std::move(named);
    }
    Record(id, std::move(result));
  }

  void JudgeTables(const Routing& routing, StateFigures& figures) {
    const std::vector<Result> results = Check(*evidence_, kRequirements);
    const bool sls_unread =
        AssignsSls(routing.engine) && routing.fabric.sl2vl && !routing.fabric.path_sls;
    bool skip_credit_loops = sls_unread || !PromisesNoCreditLoop(routing);
    for (const Result& result : results) {
      if (result.id.ends_with("credit-loop-free")) {
        if (skip_credit_loops) continue;
        // The later ones add turns to these routes, and would only find the same loop again.
        skip_credit_loops = result.id == "route.credit-loop-free" && result.status == Status::kFail;
      }
      for (const Metric& metric : result.metrics) {
        if (metric.better == Better::kLower) figures.quality[metric.name] = metric.value;
      }
      RecordNamed(routing, result);
    }
    Record("route.as-promised", CheckPromises(routing, results));
    if (routing.fabric.topology.switch_count() != 0) {
      figures.quality["shift congestion"] = ShiftCongestion(routing.fabric);
    }
    figures.tables_hash = HashOf(*routing.fabric.unicast);
  }

  // Path SLs are left out, as dfsssp draws them anew for each query.
  static Evidence WithoutSls(Evidence evidence) {
    evidence.fabric->path_sls.reset();
    return evidence;
  }

  void JudgeUpdate(const Evidence& previous, const Routing& routing, Change change,
                   const MftTrace& sent, StateFigures& figures) {
    for (const Result& result : Diff(WithoutSls(previous), WithoutSls(*evidence_),
                                     {.trace = change.quiet ? &sent : nullptr})) {
      const bool about_routes = result.id == "route.deterministic";
      for (const Metric& metric : result.metrics) {
        if (about_routes && metric.name == "changed")
          figures.cost["changed entries"] = metric.value;
      }
      if (change.quiet && (about_routes || result.id == "mft.minimal-update")) {
        RecordNamed(routing, result);
      }
    }
  }

  // Routes made afresh depend on the cabling and the LIDs alone, whatever came in between.
  void CompareWithEarlierFreshRoutes(const Routing& routing) {
    const auto [earlier, is_new] = fresh_routes_.try_emplace(
        IbnetdiscoverText(routing.fabric.topology), WithoutSls(*evidence_));
    if (is_new) return;
    for (Result& result : Diff(earlier->second, WithoutSls(*evidence_))) {
      if (result.id != "route.deterministic") continue;
      result.summary += ", though both states were routed afresh";
      RecordNamed(routing, std::move(result));
    }
  }

  void KeepEvidence() {
    std::map<std::string, std::string>& files = outcome_.evidence;
    files["opensm.log"] = sm_.Log();
    files["opensm.conf"] = Contents(sm_.folder() + "/opensm.conf");
    for (const auto& [name, text] : sm_.config().files) files[name] = text;
    // After a crash, this is what the devices held when it came.
    const Evidence evidence = Observe(Reach(devices_, sm_.port()), sm_.config());
    const Topology& topology = evidence.fabric->topology;
    files["state/ibnetdiscover.txt"] = IbnetdiscoverText(topology);
    if (topology.switch_count() == 0) return;
    WriteFdbs(topology, *evidence.fabric->unicast,
              [&](std::string_view text) { files["state/opensm.fdbs"] += text; });
    files["state/opensm.mcfdbs"] = FormatMcfdbs(topology, *evidence.Find<MulticastTables>());
    const bool judged = evidence_ && outcome_.states.back().steps_done == steps_done_;
    if (const Membership* groups = judged ? evidence_->Find<Membership>() : nullptr) {
      files["state/opensm-sa.dump"] = FormatSaDump(topology, *groups);
    }
  }

  const Scenario& scenario_;
  const RunOptions& options_;
  emulator::Emulator emulator_;
  emulator::Devices& devices_;
  MasterSm sm_;
  SaClient sa_;
  LidModel lids_;
  GroupModel groups_;
  KeptTrees kept_trees_;

  std::vector<bool> was_active_ =
      std::vector<bool>(scenario_.fabric.ports().size());  // Before the step.
  size_t steps_done_ = 0;
  bool is_first_ = true;              // The present SM has not been seen to route yet.
  bool lost_transit_leaf_ = false;    // In this step, with the cache on.
  bool ends_here_ = false;            // A known fault has left tables that no later step mends.
  bool sm_has_moved_ = false;         // To another cable. See kMovedSmPort; it ends the run.
  std::optional<Evidence> evidence_;  // Of the last state, if it was judged.
  std::map<std::string, Evidence> fresh_routes_;  // By topology.
  Outcome outcome_;
};

}  // namespace

std::string Failure::Kind() const {
  return entry.witnesses.empty() ? entry.id : entry.id + " " + entry.witnesses[0].key;
}

Outcome Run(const Scenario& scenario, const RunOptions& options) {
  return Runner(scenario, options).Run();
}

void Merge(const Entry& entry, uint64_t states, std::pair<Entry, uint64_t>& into) {
  if (into.second == 0 || Severity(entry) > Severity(into.first)) into.first = entry;
  into.second += states;
}

}  // namespace ibverify::scenarios
