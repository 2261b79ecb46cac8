#include "verify/routing/explain.h"

#include <algorithm>
#include <array>

#include "verify/evidence/witness.h"
#include "verify/routing/fingerprint.h"

namespace ibverify {
namespace {

// Accounts with one cause: a single one, but for missing entries.
struct Cause {
  std::vector<const Account*> accounts;
  uint64_t routes = 0;
};

std::vector<Cause> WorstCauses(const std::vector<Account>& accounts) {
  std::vector<Cause> causes;
  absl::flat_hash_map<uint64_t, size_t> lacking;
  for (const Account& account : accounts) {
    size_t index = causes.size();
    if (account.blame.fault() == Fault::kNoEntry) {
      index = lacking.try_emplace(account.fingerprint, index).first->second;
    }
    if (index == causes.size()) causes.emplace_back();
    causes[index].accounts.push_back(&account);
    causes[index].routes += account.routes;
  }
  std::ranges::stable_sort(causes, std::greater(), &Cause::routes);
  causes.resize(std::min(causes.size(), kMaxWitnesses));
  return causes;
}

std::string SwitchName(const Topology& topology, PortId port) {
  const NodeId at = topology.port(port).node;
  return fmt::format("{} (lid {})", topology.NodeName(at), topology.PortsOf(at)[0].lid);
}

std::string DescribeLoop(const Fabric& fabric, const Account& account, Witness& witness) {
  constexpr size_t kMostNamed = 8;
  const Topology& topology = fabric.topology;
  const NodeId start = topology.port(account.blame.port()).node;
  std::string text;
  NodeId at = start;
  for (size_t named = 0; named == 0 || (at != start && named < kMostNamed); ++named) {
    const PortId exit = topology.PortOf(at, fabric.unicast->Get(at, account.destination.lid));
    text += topology.PortName(exit) + " -> ";
    if (named > 0) witness.places.push_back(PlaceOf(topology, exit));
    at = topology.Neighbour(exit);
  }
  return text + (at == start ? "" : "... -> ") + topology.NodeName(start);
}

std::string Describe(const Fabric& fabric, const Cause& cause, Witness& witness) {
  const Topology& topology = fabric.topology;
  const Account& account = *cause.accounts.front();
  const PortId blamed = account.blame.port();
  const Port& port = topology.port(blamed);
  std::string lids = topology.LidName(account.destination.lid);
  if (account.destinations > 1) lids += " and " + Count(account.destinations - 1, "more LID");
  const auto sends = [&] {
    return fmt::format("{} sends {} to port {}", SwitchName(topology, blamed), lids,
                       fabric.unicast->Get(port.node, account.destination.lid));
  };
  switch (account.blame.fault()) {
    case Fault::kNoEntry:
      if (cause.accounts.size() == 1) {
        return fmt::format("{} has no entry for {}", SwitchName(topology, blamed), lids);
      }
      return fmt::format("{} and {} have no entry for {}", SwitchName(topology, blamed),
                         Count(cause.accounts.size() - 1, "more switch", "more switches"), lids);
    case Fault::kNoSuchPort:
    case Fault::kUncabled:
      return sends() + ", which has no cable";
    case Fault::kInactive:
      return fmt::format("the link {} is {}, not Active, on the way to {}",
                         CableName(topology, blamed),
                         Name(port.state == PortState::kActive || port.state == PortState::kUnknown
                                  ? topology.port(port.peer).state
                                  : port.state),
                         lids);
    case Fault::kMisdelivered:
      if (!topology.IsSwitch(port.node)) {
        return fmt::format("the cable {} leads to no switch, and so not to {}",
                           CableName(topology, blamed), lids);
      }
      return sends() + (port.cabled() ? ", which leads to " + topology.PortName(port.peer)
                                      : ", the switch itself");
    case Fault::kLoop:
      return fmt::format("packets for {} go round {}", lids,
                         DescribeLoop(fabric, account, witness));
    case Fault::kNoLid:
      return topology.PortName(blamed) + " has no LID";
    case Fault::kManagementVl:
      return fmt::format("{} maps the SL of packets for {} to VL15, and so drops them",
                         topology.PortName(blamed), lids);
    case Fault::kDetour:
    case Fault::kNothing:
      break;
  }
  return fmt::format("{}, towards {}, which is no closer", sends(),
                     topology.NodeName(topology.Neighbour(blamed)));
}

Witness Explain(const Fabric& fabric, const Cause& cause, std::string_view unit) {
  constexpr std::array kKinds{"",         "no-entry",     "no-such-port", "uncabled",
                              "inactive", "misdelivered", "loop",         "no-lid",
                              "vl15",     "detour"};
  const Topology& topology = fabric.topology;
  const Account& account = *cause.accounts.front();
  Witness witness =
      WitnessAt(topology, kKinds.at(Raw(account.blame.fault())), {account.blame.port()}, "");
  uint64_t fingerprint = account.fingerprint;
  for (const Account* more : std::span(cause.accounts).subspan(1)) {
    witness.places.push_back(PlaceOf(topology, more->blame.port()));
    fingerprint += Fingerprint(Raw(witness.places.back().node), account.fingerprint);
  }
  witness.key += fmt::format(" #{:016x}", fingerprint);
  witness.violations = cause.routes;
  witness.text = fmt::format("{}: {}", Describe(fabric, cause, witness), Count(cause.routes, unit));
  if (account.destination.lid != kNoLid) {
    witness.trace = TraceArguments(topology, account.source, account.destination.lid);
  }
  return witness;
}

}  // namespace

Result JudgeAccounts(const Fabric& fabric, const std::vector<Account>& accounts,
                     std::string_view unit, Status otherwise) {
  std::vector<Witness> witnesses;
  for (const Cause& cause : WorstCauses(accounts))
    witnesses.push_back(Explain(fabric, cause, unit));
  Result result = Judged(std::move(witnesses), otherwise);
  result.violations = 0;
  for (const Account& account : accounts) result.violations += account.routes;
  return result;
}

std::vector<std::string> TraceArguments(const Topology& topology, PortId source, Lid lid) {
  return {"--from", fmt::format("{}", topology.port(source).guid), "--to", fmt::format("{}", lid)};
}

}  // namespace ibverify
