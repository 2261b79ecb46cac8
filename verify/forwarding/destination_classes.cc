#include "verify/forwarding/destination_classes.h"

#include <absl/container/flat_hash_map.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>

namespace ibverify {
namespace {

struct Member {
  Destination destination;
  uint32_t given_at;  // Its place among the destinations given.
  uint32_t first;     // The first member of its class, within its batch.
  bool adaptive = false;
};

// Names the next hops of one switch's entries by a number: equal numbers mean equal ports.
class EntryNumbers {
 public:
  EntryNumbers(const Forwarding& forwarding, NodeId at)
      : static_ports_(forwarding.fabric().unicast->row(at)), groups_(forwarding.GroupsOf(at)) {
    if (groups_ == nullptr) return;
    for (const PortNumSet& ports : groups_->sets()) {
      const PortNumSet working = ports & forwarding.graph().WorkingPorts(at);
      sets_.push_back({working, working.size()});
    }
  }

  // Also marks the members that have a choice here. The static port alone is its own number.
  void Number(std::span<Member> members, std::span<uint32_t> numbers) const {
    const PortNum* const static_ports = static_ports_.data();
    const std::span<const GroupNum> by_lid =
        groups_ == nullptr ? std::span<const GroupNum>() : groups_->by_lid;
    GroupNum group = kNoGroup;
    uint32_t index = 0;
    for (size_t i = 0; i < members.size(); ++i) {
      const size_t lid = Raw(members[i].destination.lid);
      const PortNum port = static_ports[lid];
      numbers[i] = port;
      if (lid >= by_lid.size() || by_lid[lid] == kNoGroup) continue;
      if (by_lid[lid] != group) index = groups_->SetIndex(group = by_lid[lid]);
      const bool in_group = sets_[index].working.Has(port);
      if (sets_[index].size == unsigned{in_group}) continue;
      numbers[i] = index << 9 | (in_group ? kStaticPortInGroup : port);
      members[i].adaptive = true;
    }
  }

 private:
  static constexpr uint32_t kStaticPortInGroup = 256;
  struct Set {
    PortNumSet working;
    unsigned size;
  };

  std::span<const PortNum> static_ports_;
  const AdaptiveGroups* groups_;
  std::vector<Set> sets_;
};

bool HomeDelivers(const Forwarding& forwarding, const Destination& destination) {
  if (destination.home == kNone) return false;
  const PortNum port = forwarding.fabric().unicast->Get(destination.home, destination.lid);
  return forwarding.HopsAt(destination.home, destination.lid).adaptive.empty() &&
         !forwarding.BlameForLastHop(destination.home, port, destination.port);
}

// Starts from one class for each switch and kind, and splits classes where a table tells their
// members apart. It goes table by table, as a column of the tables would miss the cache.
void Classify(const Forwarding& forwarding, bool may_share, std::span<Member> batch) {
  const auto place = [&](uint32_t i) {
    return std::pair(batch[i].destination.home, batch[i].destination.kind);
  };
  for (uint32_t i = 0, first = kNone; i < batch.size(); ++i) {
    batch[i].first = i;
    if (!may_share || !HomeDelivers(forwarding, batch[i].destination)) continue;
    if (first == kNone || place(first) != place(i)) first = i;
    batch[i].first = first;
  }
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint32_t> split_off;
  std::vector<uint32_t> numbers(batch.size());
  for (NodeId at = 0; at < forwarding.graph().switch_count(); ++at) {
    // No packet meets the table of a switch without links, such as one of another plane.
    if (forwarding.graph().WorkingPorts(at).empty()) continue;
    EntryNumbers(forwarding, at).Number(batch, numbers);
    split_off.clear();
    for (uint32_t i = 0; i < batch.size(); ++i) {
      Member& member = batch[i];
      if (numbers[i] != numbers[member.first] && at != member.destination.home) [[unlikely]] {
        member.first = split_off.try_emplace({member.first, numbers[i]}, i).first->second;
      }
    }
  }
}

}  // namespace

DestinationClasses::DestinationClasses(const Forwarding& forwarding,
                                       std::vector<Destination> destinations, bool ignore_sls) {
  if (!forwarding.has_groups()) {
    static_routes = std::move(destinations);
    return;
  }
  std::vector<Member> members;
  for (uint32_t i = 0; i < destinations.size(); ++i) {
    if (destinations[i].lid != kNoLid) members.push_back({destinations[i], i});
  }
  std::ranges::stable_sort(members, {}, [](const Member& member) {
    return std::pair(member.destination.home, member.destination.kind);
  });
  constexpr size_t kBatch = 2048;
  const bool private_tables = HasPrivateTables(forwarding.fabric());
  tbb::parallel_for(size_t{0}, members.size(), kBatch, [&](size_t first) {
    Classify(forwarding, !private_tables && (ignore_sls || !forwarding.sls_matter()),
             std::span(members).subspan(first, std::min(kBatch, members.size() - first)));
  });

  std::vector<bool> is_adaptive(destinations.size());
  std::vector<uint32_t> class_of(members.size());
  for (size_t i = 0; i < members.size(); ++i) {
    if (!members[i].adaptive && !private_tables) continue;
    is_adaptive[members[i].given_at] = true;
    const size_t first = i - i % kBatch + members[i].first;
    if (first == i) {
      class_of[i] = adaptive.size();
      adaptive.emplace_back();
    }
    adaptive[class_of[first]].push_back(members[i].destination);
  }
  for (size_t i = 0; i < destinations.size(); ++i) {
    if (!is_adaptive[i]) static_routes.push_back(destinations[i]);
  }
}

bool HasSameBranches(const Forwarding& forwarding, const BranchGraph& graph,
                     const Destination& explored, const Destination& other) {
  const UnicastTables& tables = *forwarding.fabric().unicast;
  return std::ranges::all_of(graph.switches_with_turns_back(), [&](NodeId at) {
    return tables.Get(at, explored.lid) == tables.Get(at, other.lid);
  });
}

}  // namespace ibverify
