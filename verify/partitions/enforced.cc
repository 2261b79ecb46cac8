// partition.enforced: the switch port of each host admits that host's P_Keys, and no others.
#include <algorithm>

#include "verify/partitions/area.h"
#include "verify/partitions/port_pkeys.h"

namespace ibverify {
namespace {

constexpr Enforcement kBothWays{.inbound = true, .outbound = true};

struct HostLink {
  PortId host;
  const PortPKeys& at_host;
  const PortPKeys& at_switch;
};

Enforcement Common(Enforcement a, Enforcement b) {
  return {a.inbound && b.inbound, a.outbound && b.outbound};
}

Enforcement InEffect(const PortPKeys& port) { return Common(port.enforces, port.can_enforce); }

// A full P_Key admits all that the limited one does.
Memberships Admitted(const PortPKeys& port) {
  Memberships memberships = MembershipsOf(port);
  for (auto& [partition, membership] : memberships) {
    if (membership == PartitionMembership::kBoth) membership = PartitionMembership::kFull;
  }
  return memberships;
}

std::string_view Describe(Enforcement enforcement) {
  if (enforcement.inbound) return enforcement.outbound ? "in both directions" : "inbound only";
  return enforcement.outbound ? "outbound only" : "in no direction";
}

std::vector<std::string> FaultsOf(const Topology& topology, const HostLink& link,
                                  Enforcement told) {
  const Memberships of_host = Admitted(link.at_host);
  const bool fits = of_host.size() <= link.at_switch.capacity;
  const Enforcement found = InEffect(link.at_switch);
  const Enforcement expected = fits ? Common(told, link.at_switch.can_enforce) : Enforcement();
  const std::string host = topology.PortName(link.host);
  std::vector<std::string> faults;
  if (found != expected) {
    faults.push_back(fmt::format("enforces the partitions of {} {}, and should do so {}{}", host,
                                 Describe(found), Describe(expected),
                                 fits ? "" : ", as its table has no room for all of them"));
  }
  if (!fits || told == Enforcement()) return faults;
  ForEachDifference(Admitted(link.at_switch), of_host, [&](PKey partition, auto here, auto there) {
    faults.push_back(fmt::format("takes {} for {} of partition {:#06x}, but it is {}", host,
                                 ibverify::Describe(here), partition, ibverify::Describe(there)));
  });
  return faults;
}

// The setting of part_enforce that would explain every link, if it is not the default.
// With `off`, OpenSM leaves the tables of switch ports alone.
std::optional<Enforcement> OtherSetting(const Topology& topology,
                                        const std::vector<HostLink>& links) {
  const Memberships untouched{{kDefaultPartition, PartitionMembership::kFull}};
  for (const Enforcement setting : {Enforcement(), {.inbound = true}, {.outbound = true}}) {
    const bool explains = std::ranges::all_of(links, [&](const HostLink& link) {
      const bool shows_setting =
          link.at_switch.can_enforce != Enforcement() || Admitted(link.at_switch) == untouched;
      return shows_setting && FaultsOf(topology, link, setting).empty();
    });
    if (explains) return setting;
  }
  return std::nullopt;
}

}  // namespace

Result CheckPartitionsEnforced(const Subject& subject) {
  const Topology& topology = subject.evidence.fabric->topology;
  const auto& tables = *subject.evidence.Find<PKeyTables>();
  const auto* given = subject.evidence.Find<PartitionPolicy>();
  const bool is_told = given != nullptr && given->enforcement;
  const Enforcement told = is_told ? *given->enforcement : kBothWays;

  std::vector<HostLink> links;
  std::vector<PortId> unread;
  for (PortId id = topology.switch_port_count(); id < topology.ports().size(); ++id) {
    if (!topology.CarriesData(id) || !topology.IsSwitch(topology.Neighbour(id))) continue;
    const PortPKeys* at_host = PKeysOf(tables, topology, id);
    const PortPKeys* at_switch = PKeysOf(tables, topology, topology.port(id).peer);
    if (at_switch != nullptr && at_switch->capacity == 0) continue;
    if (at_host == nullptr || at_switch == nullptr) {
      unread.push_back(at_host == nullptr ? id : topology.port(id).peer);
    } else {
      links.push_back({id, *at_host, *at_switch});
    }
  }

  std::vector<Witness> witnesses;
  const bool any_can_enforce = std::ranges::any_of(
      links, [](const HostLink& link) { return link.at_switch.can_enforce != Enforcement(); });
  uint64_t enforcing = 0;
  for (const HostLink& link : links) {
    enforcing += InEffect(link.at_switch) != Enforcement();
    if (auto faults = FaultsOf(topology, link, told); !faults.empty()) {
      witnesses.push_back(PortWitness(topology, topology.port(link.host).peer, std::move(faults)));
    }
  }
  if (witnesses.empty() && !unread.empty()) return SkippedForUnread(topology, unread);
  if (links.empty()) return Skipped("no host has an Active link to a switch that holds P_Keys");

  const std::optional<Enforcement> other =
      witnesses.empty() || is_told ? std::nullopt : OtherSetting(topology, links);
  if (other && !any_can_enforce) {
    return Skipped("no switch can enforce partitions, and the SM gave the switches no P_Keys");
  }
  // A site that gives no partitions file may well have turned enforcement off.
  const bool may_be_meant = other && (given == nullptr || !given->config);
  Result result = Judged(std::move(witnesses), may_be_meant ? Status::kWarn : Status::kFail);
  result.metrics = {{"ports", static_cast<double>(links.size())},
                    {"enforcing", static_cast<double>(enforcing)}};
  const std::string ports = Count(links.size(), "switch port");
  if (result.violations != 0) {
    result.summary = fmt::format("{} of {} do not enforce their host's partitions as expected",
                                 Grouped(result.violations), ports);
  } else if (told == Enforcement()) {
    result.summary = fmt::format("none of {} enforces partitions, as the SM was told", ports);
  } else {
    result.summary = fmt::format("{} hold their host's P_Keys, and {} enforce them", ports,
                                 any_can_enforce ? Grouped(enforcing) : "none can");
  }
  if (other) {
    result.advice =
        fmt::format("If OpenSM runs with part_enforce {0}, give --part-enforce {0}.", Name(*other));
  }
  return result;
}

}  // namespace ibverify
