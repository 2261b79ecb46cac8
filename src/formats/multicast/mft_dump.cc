#include "src/formats/multicast/mft_dump.h"

#include <algorithm>

#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

// One file's word on one switch.
struct Claim {
  const MftDump* dump = nullptr;
  std::span<const std::pair<Mlid, PortNum>> bits;
  uint64_t line = 1;
};

void Reconcile(const Topology& topology, NodeId at, const Claim& claim, Claim& known) {
  if (known.dump == nullptr) known = claim;
  const auto [ours, theirs] = std::ranges::mismatch(claim.bits, known.bits);
  if (ours == claim.bits.end() && theirs == known.bits.end()) return;
  const bool set_here = theirs == known.bits.end() || (ours != claim.bits.end() && *ours < *theirs);
  const auto [mlid, port] = set_here ? *ours : *theirs;
  throw InputError(claim.dump->file, claim.line,
                   fmt::format("{} {} {} to port {}, but {}:{} says otherwise",
                               topology.NodeName(at), set_here ? "forwards" : "does not forward",
                               mlid, port, known.dump->file, known.line));
}

}  // namespace

MulticastTables AssembleMulticastTables(const Topology& topology, std::span<const MftDump> dumps) {
  std::vector<Claim> claims(topology.switch_count());
  for (const MftDump& dump : dumps) {
    std::vector<bool> listed(topology.switch_count());
    for (const ListedMft& table : dump.switches) {
      const NodeId at = topology.FindNode(table.guid);
      if (!topology.IsSwitch(at)) {
        throw InputError(dump.file, table.line,
                         fmt::format("the topology has no switch {}", table.guid));
      }
      listed[at] = true;
      Reconcile(topology, at, {&dump, table.bits, table.line}, claims[at]);
    }
    for (NodeId at = 0; dump.omits_empty_tables && at < listed.size(); ++at) {
      if (!listed[at]) Reconcile(topology, at, {.dump = &dump}, claims[at]);
    }
  }

  MulticastTables tables;
  for (NodeId at = 0; at < claims.size(); ++at) {
    if (claims[at].dump == nullptr) {
      throw InputError(dumps.empty() ? "the evidence" : dumps.back().file,
                       fmt::format("the multicast table of {} is missing", topology.NodeName(at)));
    }
    for (const auto& [mlid, port] : claims[at].bits) tables.Set(mlid, {at, port});
  }
  return tables;
}

}  // namespace ibverify
