#include "src/formats/unicast/assemble_tables.h"

#include <algorithm>

#include "src/fabric/input_error.h"
#include "src/formats/unicast/lmc.h"

namespace ibverify {
namespace {

constexpr std::string_view kMismatch = "these are not of one fabric at one time";

NodeId SwitchOf(const LftDump& dump, const TopologyDump& cabling) {
  const NodeId id = cabling.topology.FindNode(dump.guid);
  if (id == kNone || !cabling.topology.IsSwitch(id)) {
    throw InputError(dump.file, dump.first_line,
                     fmt::format("{} has no switch {}; {}", cabling.file, dump.guid, kMismatch));
  }
  return id;
}

bool OwnsEachLidOnce(const Topology& topology) {
  return std::ranges::all_of(topology.hosts(), [&](PortId host) {
    const Port& port = topology.port(host);
    const PortId owner = topology.PortAt(port.lid);
    return port.lid == kNoLid || owner == host ||
           (owner != kNone && topology.port(owner).node == port.node &&
            topology.port(owner).plane != port.plane);
  });
}

void RequireWhole(const LftDump& dump, size_t listed, const Topology& topology) {
  const Lid expected = std::min(topology.top_lid(), dump.top.value_or(kMaxUnicastLid));
  if (dump.closed || listed > Raw(expected)) return;
  throw InputError(dump.file, dump.last_line,
                   fmt::format("the table of {} is cut short: it ends before lid {}",
                               topology.NodeName(topology.FindNode(dump.guid)), expected));
}

void RequireSameLids(const LftDump& dump, NodeId at, const TopologyDump& cabling) {
  const Topology& topology = cabling.topology;
  const auto require = [&](Lid lid, Guid owner, uint64_t line) {
    const PortId port = topology.FindPort(owner);
    if (port != kNone && lid >= topology.port(port).lid &&
        lid < topology.port(port).lid + topology.port(port).lid_count()) {
      return;
    }
    throw InputError(dump.file, line,
                     fmt::format("lid {} is that of {} here, but {} has {}; {}", lid, owner,
                                 cabling.file, topology.LidName(lid), kMismatch));
  };
  if (dump.switch_lid != kNoLid) require(dump.switch_lid, topology.node(at).guid, dump.first_line);
  for (const LftDump::Owner& owner : dump.owners) {
    // Port 0 of a switch may have a GUID other than its node's, which no topology records.
    const bool of_port_0 = topology.PortAt(owner.lid) < topology.switch_port_count() &&
                           topology.FindPort(owner.port) == kNone;
    const bool is_virtual = topology.FindVirtualPort(owner.port) != kNone;
    if (!of_port_0 && !is_virtual) require(owner.lid, owner.port, owner.line);
  }
}

// An entry for a LID that the topology lacks shows that the topology has lost a port.
void RequireKnownLids(const LftDump& dump, std::span<const PortNum> row,
                      std::span<const Lid> unused, const TopologyDump& cabling) {
  const auto require_empty = [&](size_t lid) {
    if (lid >= row.size() || row[lid] == kNoRoute) return;
    if (cabling.topology.VirtualPortAt(static_cast<Lid>(lid)) != kNone) return;
    throw InputError(dump.file, dump.first_line,
                     fmt::format("this table routes lid {}, which no port in {} has; {}", lid,
                                 cabling.file, kMismatch));
  };
  for (const Lid lid : unused) require_empty(Raw(lid));
  for (size_t lid = Raw(cabling.topology.top_lid()) + 1U; lid < row.size(); ++lid) {
    require_empty(lid);
  }
}

// Stale entries for LIDs that no port has are shown by some tools and not by others.
void RequireEqual(LftDump& dump, const LftDump& first, std::span<const PortNum> row,
                  const Topology& topology) {
  dump.ports.resize(row.size(), kNoRoute);
  if (std::ranges::equal(dump.ports, row)) return;
  const auto describe = [](PortNum port) {
    return port == kNoRoute ? "no port" : fmt::format("port {}", port);
  };
  for (size_t lid = 0; lid < row.size(); ++lid) {
    if (dump.ports[lid] == row[lid] || topology.PortAt(static_cast<Lid>(lid)) == kNone) continue;
    throw InputError(dump.file, dump.first_line,
                     fmt::format("the table of {} gives {} {}, but that at {}:{} gives it {}",
                                 topology.NodeName(topology.FindNode(dump.guid)),
                                 topology.LidName(static_cast<Lid>(lid)), describe(dump.ports[lid]),
                                 first.file, first.first_line, describe(row[lid])));
  }
}

}  // namespace

UnicastTables AssembleTables(std::vector<LftDump> dumps, TopologyDump& cabling) {
  Topology& topology = cabling.topology;
  if (topology.top_lid() == kNoLid) {
    throw InputError(dumps.front().file, dumps.front().first_line,
                     fmt::format("these tables need a topology with LIDs, and {} has none; add "
                                 "opensm-subnet.lst or ibnetdiscover output",
                                 cabling.file));
  }
  std::vector<const LftDump*> first(topology.switch_count());
  std::vector<std::vector<PortNum>> rows(topology.switch_count());
  std::vector<size_t> listed;
  // An SM lists up to the last LID that it has given out. A switch's table may go further.
  Lid listed_top = kNoLid;
  for (LftDump& dump : dumps) {
    listed.push_back(dump.ports.size());
    if (dump.routes_known_lids && !dump.ports.empty()) {
      listed_top = std::max(listed_top, static_cast<Lid>(dump.ports.size() - 1));
    }
    if (dump.top) dump.ports.resize(std::min<size_t>(listed.back(), Raw(*dump.top) + 1U));
    const NodeId at = SwitchOf(dump, cabling);
    if (first[at] != nullptr) continue;
    first[at] = &dump;
    rows[at] = std::move(dump.ports);
  }
  topology = WithInferredLmc(topology, rows, listed_top);

  std::vector<Lid> unused;
  for (Lid lid{1}; lid <= topology.top_lid(); lid = lid + 1) {
    if (topology.PortAt(lid) == kNone) unused.push_back(lid);
  }
  // A topology that is at odds with itself fails for that, whatever the tables say of LIDs.
  const bool sound = topology.defects().empty() && OwnsEachLidOnce(topology);
  for (size_t i = 0; i < dumps.size(); ++i) {
    const LftDump& dump = dumps[i];
    const NodeId at = SwitchOf(dump, cabling);
    RequireWhole(dump, listed[i], topology);
    if (!sound) continue;
    RequireSameLids(dump, at, cabling);
    if (dump.routes_known_lids) {
      RequireKnownLids(dump, first[at] == &dump ? rows[at] : dump.ports, unused, cabling);
    }
  }
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    if (first[at] != nullptr) continue;
    throw InputError(
        dumps.back().file, dumps.back().last_line,
        fmt::format("the tables end without one for switch {} ({}:{}); is the dump "
                    "cut short, or did the switch not answer?",
                    topology.NodeName(at), cabling.file, cabling.LineOf(topology.PortOf(at, 0))));
  }

  UnicastTables tables(std::move(rows), topology.top_lid());
  for (LftDump& dump : dumps) {
    const NodeId at = SwitchOf(dump, cabling);
    if (first[at] != &dump) RequireEqual(dump, *first[at], tables.row(at), topology);
  }
  return tables;
}

}  // namespace ibverify
