// topology.rails. An adapter's slot is its PCIe address, or else its device name. Servers with the
// same slots are of one model, and only those are compared: a leaf is a rail for the slots that
// most of the model's adapters on it have.
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <boost/container/flat_map.hpp>
#include <boost/container/flat_set.hpp>
#include <map>
#include <set>

#include "src/formats/host_list/adapter_name.h"
#include "verify/evidence/witness.h"
#include "verify/topology/requirements.h"

namespace ibverify {
namespace {

// The names of slots are kept once each, as a cluster has few of them and many adapters.
class Slot {
 public:
  explicit Slot(const std::string& kept_name) : name_(&kept_name) {}

  const std::string& name() const { return *name_; }
  bool operator==(const Slot&) const = default;
  // As people count: mlx5_2 before mlx5_10.
  bool operator<(const Slot& other) const {
    if (name_ == other.name_) return false;
    return name().size() != other.name().size() ? name().size() < other.name().size()
                                                : name() < other.name();
  }

 private:
  const std::string* name_;
};
using Slots = boost::container::flat_set<Slot>;

struct Adapter {
  PortId port;
  NodeId leaf;
};

struct Server {
  std::string name;
  boost::container::flat_map<Slot, Adapter> adapters;
  bool name_is_shared = false;  // Two adapters have one slot, so this is several servers.
};

enum class SlotBy : uint8_t { kPcieAddress, kDeviceName };

// In an order that the evidence alone decides. An adapter that names no server, or one whose name
// others use too, stands alone and without a name; those come last. The slots point into `names`.
std::vector<Server> FindServers(const Topology& topology, SlotBy by, std::set<std::string>& names) {
  std::vector<Server> servers;
  absl::flat_hash_map<std::string, size_t> by_name;
  std::vector<std::pair<Slot, Adapter>> alone;
  for (const PortId id : topology.hosts()) {
    const Port& port = topology.port(id);
    const Adapter adapter{id, topology.Neighbour(id)};
    if (!topology.IsSwitch(adapter.leaf) || port.plane > 1) continue;
    std::string text(topology.PcieAddress(id));
    if (by == SlotBy::kPcieAddress && text.empty()) continue;
    const std::optional<AdapterName> name = ParseAdapterName(topology.node(port.node).description);
    if (by == SlotBy::kDeviceName) text = name ? name->device : "";
    if (text.empty()) continue;
    if (port.number > 1) text += fmt::format(" port {}", port.number);
    const Slot slot(*names.insert(text).first);
    if (name) {
      const auto [index, is_new] =
          by_name.try_emplace(absl::AsciiStrToLower(std::string(name->server)), servers.size());
      Server& server =
          is_new ? servers.emplace_back(Server{std::string(name->server)}) : servers[index->second];
      if (server.adapters.try_emplace(slot, adapter).second) continue;
      server.name_is_shared = true;
    }
    alone.emplace_back(slot, adapter);
  }
  for (const Server& server : servers) {
    if (server.name_is_shared)
      alone.insert(alone.end(), server.adapters.begin(), server.adapters.end());
  }
  std::erase_if(servers, [](const Server& server) { return server.name_is_shared; });
  std::ranges::sort(servers, {}, &Server::name);
  for (const auto& [slot, adapter] : alone) servers.push_back({.adapters = {{slot, adapter}}});
  return servers;
}

using Servers = std::vector<const Server*>;

// A server that has over half of a commoner or fuller model's slots, and no others, is of that
// model with some adapters down.
std::map<Slots, Servers> GroupByModel(const std::vector<Server>& servers) {
  constexpr size_t kMostModels = 64;
  std::map<Slots, Servers> by_slots;
  for (const Server& server : servers) {
    Slots slots;
    for (const auto& [slot, adapter] : server.adapters) slots.insert(slot);
    if (slots.size() >= 2) by_slots[slots].push_back(&server);
  }
  std::vector<const std::pair<const Slots, Servers>*> order;
  order.reserve(by_slots.size());
  for (const auto& each : by_slots) order.push_back(&each);
  std::ranges::stable_sort(order, std::greater(),
                           [](const auto* each) { return each->first.size(); });
  std::map<Slots, Servers> models;
  for (const auto* each : order) {
    const Slots& slots = each->first;
    Servers* best = nullptr;
    for (auto& [full, members] : models) {
      const bool fits =
          2 * slots.size() > full.size() && std::ranges::includes(full, slots, std::less<Slot>());
      if (fits && (best == nullptr || members.size() > best->size())) best = &members;
    }
    if (best == nullptr && (each->second.size() >= 2 || models.size() < kMostModels))
      best = &models[slots];
    if (best != nullptr) best->insert(best->end(), each->second.begin(), each->second.end());
  }
  return models;
}

// Which slots each leaf is the rail for, among some servers.
class Rails {
 public:
  // A leaf with over half of a server's `slot_count` slots holds whole servers, and is no rail.
  Rails(const Servers& servers, size_t slot_count) {
    for (const Server* server : servers) {
      for (const auto& [slot, adapter] : server->adapters) {
        Leaf& leaf = leaves_[adapter.leaf];
        ++leaf.counts[slot];
        ++leaf.adapters;
      }
    }
    for (auto& [id, leaf] : leaves_) {
      size_t most = 0;
      for (const auto& [slot, count] : leaf.counts) most = std::max(most, count);
      for (const auto& [slot, count] : leaf.counts) {
        if (most >= 2 && 2 * count > most) leaf.rail.insert(slot);
      }
      if (2 * leaf.rail.size() > slot_count) leaf.rail.clear();
      for (const auto& [slot, count] : leaf.counts) {
        if (leaf.rail.empty() && leaf.adapters > 1) continue;
        (leaf.rail.contains(slot) ? slots_[slot].on_rail : slots_[slot].elsewhere) += count;
      }
    }
  }

  const Slots& At(NodeId leaf) const { return leaves_.at(leaf).rail; }
  size_t AdaptersAt(NodeId leaf) const { return leaves_.at(leaf).adapters; }
  size_t CountAt(NodeId leaf, const Slot& slot) const { return leaves_.at(leaf).counts.at(slot); }
  // Whether few enough of a slot's adapters are elsewhere for those to be mistakes. A server's
  // storage adapters, for one, follow no rail.
  bool HasRail(const Slot& slot) const {
    const auto found = slots_.find(slot);
    return found != slots_.end() && found->second.on_rail >= 2 &&
           found->second.elsewhere <= std::max<size_t>(1, found->second.on_rail / 3);
  }
  // Whether there are rails, and most leaves agree on which slots share one. Chance gives each leaf
  // a mixture of its own.
  bool AreRegular() const {
    std::map<Slots, size_t> leaf_counts;
    size_t all = 0;
    for (const auto& [id, leaf] : leaves_) {
      if (!leaf.rail.empty()) ++leaf_counts[leaf.rail];
      all += !leaf.rail.empty();
    }
    std::multimap<size_t, const Slots*, std::greater<>> commonest_first;
    for (const auto& [rail, count] : leaf_counts) commonest_first.emplace(count, &rail);
    Slots taken;
    size_t irregular = 0;
    for (const auto& [count, rail] : commonest_first) {
      if (std::ranges::any_of(*rail, [&](const Slot& slot) { return taken.contains(slot); })) {
        irregular += count;
      } else {
        taken.insert(rail->begin(), rail->end());
      }
    }
    return leaf_counts.size() >= 2 && 4 * irregular < all;
  }

 private:
  struct Leaf {
    boost::container::flat_map<Slot, size_t> counts;
    size_t adapters = 0;
    Slots rail;
  };
  struct Placement {
    size_t on_rail = 0;
    size_t elsewhere = 0;
  };
  absl::flat_hash_map<NodeId, Leaf> leaves_;
  boost::container::flat_map<Slot, Placement> slots_;
};

struct Verdict {
  size_t on_rail = 0;
  std::vector<const std::pair<Slot, Adapter>*> misplaced;
};

// When an adapter fails, the devices after it take lower numbers, and stay in order.
bool MayBeRenumbered(const Server& server, const Rails& rails) {
  const Slot* last = nullptr;
  for (const auto& [slot, adapter] : server.adapters) {
    const Slots& rail = rails.At(adapter.leaf);
    if (rail.size() != 1 || *rail.begin() < slot || (last != nullptr && !(*last < *rail.begin())))
      return false;
    last = &*rail.begin();
  }
  return true;
}

Verdict JudgeServer(const Server& server, const Rails& rails) {
  Verdict verdict;
  for (const auto& [slot, adapter] : server.adapters)
    verdict.on_rail += rails.At(adapter.leaf).contains(slot);
  for (const auto& each : server.adapters) {
    if (verdict.on_rail == server.adapters.size()) break;
    const Slots& rail = rails.At(each.second.leaf);
    // The first server of a new rack is alone on all its leaves, and that is no mistake.
    const bool strayed =
        rails.AdaptersAt(each.second.leaf) == 1 && 2 * verdict.on_rail > server.adapters.size();
    if (rails.HasRail(each.first) && (rail.empty() ? strayed : !rail.contains(each.first))) {
      verdict.misplaced.push_back(&each);
    }
  }
  return verdict;
}

class Survey {
 public:
  explicit Survey(const Topology& topology)
      : topology_(topology), judged_(topology.ports().size()) {
    std::set<std::string> slot_names;
    for (const SlotBy by : {SlotBy::kPcieAddress, SlotBy::kDeviceName}) {
      if (adapters == topology.hosts().size()) break;
      const std::vector<Server> servers = FindServers(topology, by, slot_names);
      for (const auto& [slots, members] : GroupByModel(servers)) JudgeModel(slots, members, by);
      if (by == SlotBy::kPcieAddress) JudgeUnnamed(servers);
    }
  }

  std::vector<Witness> misplaced;
  size_t adapters = 0;
  absl::flat_hash_set<NodeId> leaves;

 private:
  void JudgeModel(const Slots& slots, const Servers& servers, SlotBy by) {
    // Storage and management servers have two adapters, on two leaves, in no fixed order.
    const bool two_slots = slots.size() == 2;
    if (servers.size() < 3 ||
        (two_slots && (servers.size() < 4 || 4 * servers.size() <= topology_.hosts().size())))
      return;
    const Rails rails(servers, slots.size());
    std::vector<Verdict> verdicts;
    size_t all = 0, on_rail = 0, sound = 0;
    for (const Server* server : servers) {
      const Verdict& verdict = verdicts.emplace_back(JudgeServer(*server, rails));
      all += server->adapters.size();
      on_rail += verdict.on_rail;
      sound +=
          verdict.on_rail == server->adapters.size() ||
          std::ranges::all_of(server->adapters, [&](const auto& each) {
            return !rails.HasRail(each.first) || rails.At(each.second.leaf).contains(each.first);
          });
    }
    const size_t railed =
        std::ranges::count_if(slots, [&](const Slot& slot) { return rails.HasRail(slot); });
    if (!rails.AreRegular() || 2 * railed <= slots.size() || 3 * on_rail < 2 * all ||
        12 * sound < (two_slots ? 9 : 8) * servers.size()) {
      return;
    }
    for (size_t i = 0; i < servers.size(); ++i) {
      const Server& server = *servers[i];
      const bool lacks_adapters = server.adapters.size() < slots.size();
      if (by == SlotBy::kDeviceName && lacks_adapters && !verdicts[i].misplaced.empty() &&
          MayBeRenumbered(server, rails)) {
        continue;
      }
      Record(server, verdicts[i], rails);
    }
  }

  // Without a server's name there is only ibdiagnet's rule: one PCIe address on each leaf.
  void JudgeUnnamed(const std::vector<Server>& servers) {
    if (servers.empty() || !servers.back().name.empty()) return;
    Servers all;
    Slots slots;
    size_t count = 0;
    for (const Server& server : servers) {
      all.push_back(&server);
      for (const auto& [slot, adapter] : server.adapters) slots.insert(slot);
      count += server.adapters.size();
    }
    const Rails rails(all, std::min<size_t>(slots.size(), 2));
    size_t on_rail = 0;
    for (const Server* server : all) on_rail += JudgeServer(*server, rails).on_rail;
    if (!rails.AreRegular() || 4 * on_rail < 3 * count) return;
    for (const Server* server : all) {
      if (server->name.empty()) Record(*server, JudgeServer(*server, rails), rails);
    }
  }

  void Record(const Server& server, const Verdict& verdict, const Rails& rails) {
    const auto was_judged = [&](const auto& each) { return judged_[each.second.port]; };
    if (std::ranges::any_of(server.adapters, was_judged)) return;
    for (const auto& [slot, adapter] : server.adapters) {
      if (!rails.At(adapter.leaf).contains(slot)) continue;
      judged_[adapter.port] = true;
      leaves.insert(adapter.leaf);
    }
    adapters += verdict.on_rail + verdict.misplaced.size();
    if (verdict.misplaced.empty()) return;
    Witness witness{.key = "rail", .violations = verdict.misplaced.size()};
    std::vector<std::string> names;
    for (const auto* each : verdict.misplaced) {
      const Adapter& adapter = each->second;
      judged_[adapter.port] = true;
      witness.key += " " + topology_.PortKey(adapter.port);
      witness.places.push_back(PlaceOf(topology_, adapter.port));
      witness.steps.push_back(Describe(each->first, adapter, rails));
      const auto name =
          ParseAdapterName(topology_.node(topology_.port(adapter.port).node).description);
      names.emplace_back(name && !name->device.empty() ? name->device : each->first.name());
    }
    const auto& wrong = verdict.misplaced;
    const bool crossed = wrong.size() == 2 &&
                         rails.At(wrong[0]->second.leaf).contains(wrong[1]->first) &&
                         rails.At(wrong[1]->second.leaf).contains(wrong[0]->first);
    witness.text = fmt::format(
        "{}: {} {}", server.name.empty() ? topology_.PortName(wrong[0]->second.port) : server.name,
        fmt::join(names, " and "),
        crossed             ? "are crossed"
        : wrong.size() == 1 ? "is on the wrong rail"
                            : "are on the wrong rails");
    misplaced.push_back(std::move(witness));
  }

  std::string Describe(const Slot& slot, const Adapter& adapter, const Rails& rails) const {
    const std::string cable = fmt::format("{} is cabled to {}", topology_.PortName(adapter.port),
                                          topology_.PortName(topology_.port(adapter.port).peer));
    const Slots& rail = rails.At(adapter.leaf);
    if (rail.empty()) return cable + ", which has no other adapter of such servers";
    return fmt::format("{}, where {} of {} adapters are {}, not {}", cable,
                       rails.CountAt(adapter.leaf, *rail.begin()), rails.AdaptersAt(adapter.leaf),
                       rail.begin()->name(), slot.name());
  }

  const Topology& topology_;
  std::vector<bool> judged_;  // By port.
};

}  // namespace

Result CheckRails(const Subject& subject) {
  Survey survey(subject.evidence.fabric->topology);
  if (survey.adapters == 0) {
    return Skipped(
        "the servers are not wired by rail, or their adapters have no names that show it");
  }
  Result result = Judged(std::move(survey.misplaced), Status::kWarn);
  const std::string all = fmt::format("{} on {}", Count(survey.adapters, "adapter"),
                                      Count(survey.leaves.size(), "leaf", "leaves"));
  result.summary = result.violations == 0
                       ? fmt::format("all {} are on their rails", all)
                       : fmt::format("{} of {} on the wrong rail", Grouped(result.violations), all);
  result.metrics = {{"adapters", static_cast<double>(survey.adapters)}};
  return result;
}

}  // namespace ibverify
