// partition.as-configured: each port's P_Key table is what partitions.conf says.
#include <algorithm>

#include "verify/partitions/area.h"
#include "verify/partitions/port_pkeys.h"

namespace ibverify {
namespace {

using Ports = PartitionRule::Ports;

struct Expectation {
  std::map<PKey, const PartitionRule*> rules;  // The last for each partition.
  PKey first_in_table = 0;                     // 0 where any may be.

  void Apply(const PartitionRule& rule) {
    rules[rule.partition] = &rule;
    if (rule.first_in_table) {
      first_in_table = rule.partition;
    } else if (first_in_table == rule.partition) {
      first_in_table = 0;
    }
  }
};

bool Covers(Ports ports, NodeType type) {
  return ports == Ports::kAll || (ports == Ports::kCas && type == NodeType::kCa) ||
         (ports == Ports::kSwitches && type == NodeType::kSwitch) ||
         (ports == Ports::kRouters && type == NodeType::kRouter);
}

class Comparison {
 public:
  Comparison(const Topology& topology, const PartitionPolicy& policy, PortId sm)
      : policy_(policy), config_(*policy.config), expected_(topology.ports().size()) {
    for (const Partition& partition : config_.partitions) names_[partition.pkey] = partition.name;
    std::multimap<Guid, PortId> by_guid;  // The planes of an adapter share one GUID.
    for (PortId id = 0; id < topology.ports().size(); ++id) {
      if (!topology.IsAddressable(id)) continue;
      ports_.push_back(id);
      by_guid.emplace(topology.port(id).guid, id);
    }
    for (const PartitionRule& rule : config_.rules) {
      if (rule.ports == Ports::kOne || rule.ports == Ports::kSm) {
        const Guid guid = rule.ports == Ports::kSm ? topology.port(sm).guid : rule.guid;
        auto [port, end] = by_guid.equal_range(guid);
        if (port == end) ++absent_;
        for (; port != end; ++port) expected_[port->second].Apply(rule);
        continue;
      }
      for (const PortId id : ports_) {
        if (Covers(rule.ports, topology.node(topology.port(id).node).type)) {
          expected_[id].Apply(rule);
        }
      }
    }
  }

  const std::vector<PortId>& ports() const { return ports_; }
  uint64_t absent() const { return absent_; }

  std::vector<std::string> FaultsOf(PortId id, const PortPKeys& port) const {
    const Expectation& expectation = expected_[id];
    const Memberships found = MembershipsOf(port);
    const Memberships expected = ExpectedOf(expectation, found);
    std::vector<std::string> faults;
    ForEachDifference(found, expected, [&](PKey partition, auto held, auto wanted) {
      faults.push_back(fmt::format("is {} of {}, and should be {}{}", Describe(held),
                                   NameOf(partition), Describe(wanted),
                                   WhereStated(expectation, partition)));
    });
    const PKey first = port.table.empty() ? 0 : PartitionOf(port.table.front());
    if (expectation.first_in_table != 0 && first != expectation.first_in_table) {
      faults.push_back(fmt::format("has {} at index 0, and should have {}{}", NameOf(first),
                                   NameOf(expectation.first_in_table),
                                   WhereStated(expectation, expectation.first_in_table)));
    }
    if (!faults.empty() && port.capacity != 0 && expected.size() > port.capacity) {
      faults.insert(faults.begin(), fmt::format("has room for {}, and is given {}",
                                                Count(port.capacity, "P_Key"), expected.size()));
    }
    return faults;
  }

 private:
  Memberships ExpectedOf(const Expectation& expectation, const Memberships& found) const {
    Memberships expected;
    for (const auto& [partition, rule] : expectation.rules) {
      const auto held = found.find(partition);
      const bool holds_both = held != found.end() && held->second == PartitionMembership::kBoth;
      const bool only_full = rule->membership == PartitionMembership::kBoth &&
                             !policy_.allow_both_pkeys.value_or(holds_both);
      expected[partition] = only_full ? PartitionMembership::kFull : rule->membership;
    }
    return expected;
  }

  std::string NameOf(PKey partition) const {
    const auto name = names_.find(partition);
    if (name == names_.end() || name->second.empty()) {
      return fmt::format("partition {:#06x}", partition);
    }
    return fmt::format("partition {} ({:#06x})", name->second, partition);
  }

  std::string WhereStated(const Expectation& expectation, PKey partition) const {
    const auto rule = expectation.rules.find(partition);
    if (rule == expectation.rules.end() || rule->second->line == 0) return "";
    return fmt::format(" ({}:{})", config_.file, rule->second->line);
  }

  const PartitionPolicy& policy_;
  const PartitionConfig& config_;
  std::map<PKey, std::string_view> names_;
  std::vector<PortId> ports_;
  std::vector<Expectation> expected_;  // By PortId.
  uint64_t absent_ = 0;                // Rules for GUIDs that no port has.
};

bool AllAreUnpartitioned(const PKeyTables& tables) {
  const Memberships unpartitioned{{kDefaultPartition, PartitionMembership::kFull}};
  return std::ranges::all_of(
      tables.ports, [&](const auto& each) { return MembershipsOf(each.second) == unpartitioned; });
}

}  // namespace

Result CheckPartitionsAsConfigured(const Subject& subject) {
  const Topology& topology = subject.evidence.fabric->topology;
  const auto& tables = *subject.evidence.Find<PKeyTables>();
  const PortId sm = topology.PortAt(tables.sm_lid);
  if (sm == kNone) return Skipped("the port of the SM is not known, and its P_Keys are special");

  const Comparison comparison(topology, *subject.evidence.Find<PartitionPolicy>(), sm);
  std::vector<Witness> witnesses;
  std::vector<PortId> unread;
  for (const PortId id : comparison.ports()) {
    const PortPKeys* port = PKeysOf(tables, topology, id);
    if (port == nullptr) {
      unread.push_back(id);
    } else if (auto faults = comparison.FaultsOf(id, *port); !faults.empty()) {
      witnesses.push_back(PortWitness(topology, id, std::move(faults)));
    }
  }
  if (witnesses.empty() && !unread.empty()) return SkippedForUnread(topology, unread);

  Result result = Judged(std::move(witnesses));
  const uint64_t ports = comparison.ports().size() - unread.size();
  result.metrics = {{"ports", static_cast<double>(ports)}};
  result.summary = result.violations == 0
                       ? fmt::format("the P_Keys of {} are as configured", Count(ports, "port"))
                       : fmt::format("the P_Keys of {} of {} are not as configured",
                                     Grouped(result.violations), Count(ports, "port"));
  if (comparison.absent() != 0) {
    result.summary += fmt::format("; the file also lists {} not in the fabric",
                                  Count(comparison.absent(), "GUID that is", "GUIDs that are"));
  }
  if (result.violations != 0) {
    result.advice =
        AllAreUnpartitioned(tables)
            ? "Every port is a full member of the default partition only. OpenSM does that when "
              "it cannot open or parse the file, as with Windows line endings or a `;` alone on a "
              "line. See its log."
            : "OpenSM reads the file on each heavy sweep. If the file changed since, send OpenSM "
              "SIGHUP.";
  }
  return result;
}

}  // namespace ibverify
