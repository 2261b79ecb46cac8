#include "src/live/sweep.h"

#include <algorithm>

#include "src/formats/snapshot/record_file.h"
#include "src/live/adaptive.h"
#include "src/live/groups.h"
#include "src/live/partition_view.h"
#include "src/live/path_records.h"
#include "src/live/pkeys.h"

namespace ibverify {
namespace {

// A port that routes to known LIDs leave by, though nothing answers behind it; or kNone.
// Such routes would look broken, though the hidden switch may forward them well.
PortId HiddenHop(const Discovery& fabric, const UnicastTables& tables) {
  for (PortId id = 0; id < fabric.topology.switch_port_count(); ++id) {
    const Port& port = fabric.topology.port(id);
    if (fabric.HidesSomething(id) && std::ranges::count(tables.row(port.node), port.number) != 0) {
      return id;
    }
  }
  return kNone;
}

// The ports of an MLID's tree behind which nothing answers.
std::vector<PortId> HiddenBranches(const Discovery& fabric, std::span<const MftBit> bits) {
  std::vector<PortId> hidden;
  for (const MftBit bit : bits) {
    const PortId id = fabric.topology.PortOf(bit.at, bit.port);
    if (id != kNone && fabric.HidesSomething(id)) hidden.push_back(id);
  }
  return hidden;
}

}  // namespace

Sweep::Sweep(const MadOptions& options, const MKeys& m_keys, uint64_t sa_key)
    : port_(options), sa_(port_, sa_key), found_(Discover(port_, m_keys)) {
  state_.fabric.topology = found_.topology;
  state_.details.rates = RatesOf(found_);
  state_.sms = ReadSms(port_, found_);
  NoteSilences();
}

void Sweep::NoteSilences() {
  state_.record.silences.assign(found_.silences.begin(), found_.silences.end());
}

void Sweep::NoteAbsence(SweepPart part, const std::string& why) {
  constexpr std::string_view kParts[] = {"routes", "multicast trees", "multicast groups",
                                         "members of multicast groups"};
  state_.details.absences[part] = OnOneLine(why);
  state_.record.notes.push_back(
      fmt::format("the {} could not be read: {}", kParts[Raw(part)], OnOneLine(why)));
}

std::string Sweep::SilenceOver(std::string_view table) const {
  const Topology& topology = found_.topology;
  const auto silence = std::ranges::find_if(found_.silences, [&](const Silence& each) {
    return each.attribute == table || each.attribute == "SwitchInfo";
  });
  return fmt::format("{} does not answer for its {}",
                     topology.NodeName(topology.FindNode(silence->node)), silence->attribute);
}

void Sweep::ReadPKeys() {
  state_.pkeys = ReadPKeyTables(port_, found_);
  NoteSilences();
}

void Sweep::ReadUnicast() {
  const Topology& topology = found_.topology;
  if (topology.top_lid() == kNoLid)
    return NoteAbsence(SweepPart::kRoutes, "no SM has given out LIDs");
  state_.adaptive = ReadAdaptiveSettings(port_, found_);
  for (const AdaptiveSettings::Switch& each : state_.adaptive.switches) {
    if (!each.private_tables) continue;
    return NoteAbsence(SweepPart::kRoutes,
                       fmt::format("{} forwards by private tables, which cannot be read",
                                   topology.NodeName(topology.FindNode(each.guid))));
  }
  std::optional<UnicastTables> tables = ReadUnicastTables(port_, found_);
  NoteSilences();
  if (!tables) return NoteAbsence(SweepPart::kRoutes, SilenceOver("LinearForwardingTable"));
  if (const PortId hop = HiddenHop(found_, *tables); hop != kNone) {
    return NoteAbsence(
        SweepPart::kRoutes,
        fmt::format("routes lead through the switch behind {}, which does not answer",
                    topology.PortName(hop)));
  }
  state_.fabric.unicast = std::move(tables);
}

void Sweep::ReadSl2Vl(const PortPairs* wanted) {
  std::optional<Sl2VlTables>& tables = state_.fabric.sl2vl;
  if (!tables) tables.emplace(found_.topology);
  if (ReadSl2VlTables(port_, found_, wanted, *tables)) return;
  tables.reset();
  NoteSilences();
  state_.record.notes.push_back(OnOneLine("packets that are dropped on VL15 cannot be seen: " +
                                          SilenceOver("SLtoVLMappingTable")));
}

void Sweep::ReadGroups() {
  state_.membership = ReadMembership(sa_, found_, state_.details.incomplete_mlids);
  if (!state_.membership) {
    const std::string why = "the SA does not answer; is an SM running, and is --sa-key right?";
    NoteAbsence(SweepPart::kGroups, why);
    NoteAbsence(SweepPart::kMembers, why);
  } else if (!state_.membership->members_known) {
    NoteAbsence(SweepPart::kMembers, "the SA does not name the members; is --sa-key right?");
  }
}

void Sweep::ReadMulticast() {
  const Topology& topology = found_.topology;
  ReadGroups();
  std::optional<MulticastTables> tables = ReadMulticastTables(port_, found_);
  NoteSilences();
  if (!tables) return NoteAbsence(SweepPart::kTrees, SilenceOver("MulticastForwardingTable"));

  const bool groups_are_hidden =
      state_.membership && PartitionView(topology, state_.pkeys).LacksSomePartition(found_.local);
  for (const Mlid mlid : tables->Mlids()) {
    const std::vector<PortId> hidden = HiddenBranches(found_, tables->Bits(mlid));
    // A silent node joins two parts of a tree only if it is a switch that both reach.
    const auto is_switch_link = [&](PortId id) {
      return topology.port(id).node != topology.port(hidden.front()).node;
    };
    if (!state_.fabric.unicast && std::ranges::any_of(hidden, is_switch_link)) {
      return NoteAbsence(
          SweepPart::kTrees,
          fmt::format("a tree leads through the node behind {}, which does not answer",
                      topology.PortName(hidden.front())));
    }
    if (!hidden.empty() || (groups_are_hidden && state_.membership->GroupsOf(mlid).empty())) {
      state_.details.incomplete_mlids.insert(mlid);
    }
  }
  if (groups_are_hidden) {
    state_.record.notes.emplace_back(
        "the SA hides the multicast groups of partitions that this port is not in");
  }
  state_.multicast = std::move(tables);
}

void Sweep::ReadPathSls(SlMask dropped) {
  std::optional<PathSls> sls = ibverify::ReadPathSls(sa_, found_.topology);
  if (!sls) {
    state_.record.notes.emplace_back(
        "SL 0 is assumed for every path, as the SA does not answer; is --sa-key right?");
    return;
  }
  const PartitionView partitions(found_.topology, state_.pkeys);
  if (const uint64_t assumed = AssumeMissingSls(found_, partitions, dropped, *sls)) {
    state_.record.notes.push_back(
        fmt::format("an SL is assumed for the paths that the SA does not give: {}", assumed));
  }
  sls->origin = "the SA";
  state_.fabric.path_sls = std::move(sls);
}

void Sweep::ReadCounters(const std::function<bool(PortId from, Lid to)>& arrives) {
  if (!counters_) {
    const Topology& topology = found_.topology;
    const PartitionView partitions(topology, state_.pkeys);
    const Lid here = topology.port(found_.local).lid;
    counters_.emplace(port_, found_, [&](PortId agent) {
      const Port& there = topology.port(agent);
      if (there.lid == here) return true;
      return here != kNoLid && partitions.CanManage(found_.local, agent) &&
             (there.number == 0 || topology.CarriesData(agent)) &&
             arrives(found_.local, there.lid) && arrives(agent, here);
    });
  }
  state_.readings.push_back(counters_->Read());
}

}  // namespace ibverify
