// The unicast forwarding tables of all switches: static ports, and adaptive routing's groups.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <utility>
#include <vector>

#include "src/fabric/topology.h"

namespace ibverify {

// One dense row per switch, indexed by LID. kNoRoute marks an empty entry, and
// every LID above a switch's LinearFDBTop.
class UnicastTables {
 public:
  UnicastTables() = default;
  // Empty tables for LIDs up to `top`.
  UnicastTables(uint32_t switch_count, Lid top)
      : UnicastTables(std::vector<std::vector<PortNum>>(switch_count), top) {}
  // Takes over rows of any length, padding or trimming them to `top`.
  UnicastTables(std::vector<std::vector<PortNum>> rows, Lid top)
      : rows_(std::move(rows)), top_(top) {
    for (auto& row : rows_) row.resize(Raw(top) + 1U, kNoRoute);
  }

  uint32_t switch_count() const { return rows_.size(); }
  Lid top() const { return top_; }

  std::span<const PortNum> row(NodeId at) const { return rows_[at]; }
  std::span<PortNum> row(NodeId at) { return rows_[at]; }

  // The static entry.
  PortNum Get(NodeId at, Lid lid) const { return lid <= top_ ? rows_[at][Raw(lid)] : kNoRoute; }
  void Set(NodeId at, Lid lid, PortNum port) { rows_[at][Raw(lid)] = port; }

  bool operator==(const UnicastTables&) const = default;

 private:
  std::vector<std::vector<PortNum>> rows_;
  Lid top_ = kNoLid;
};

// A set of one switch's port numbers.
struct PortNumSet {
  std::array<uint64_t, 4> words{};

  void Add(PortNum port) { words[port / 64] |= uint64_t{1} << port % 64; }
  void Remove(PortNum port) { words[port / 64] &= ~(uint64_t{1} << port % 64); }
  bool Has(PortNum port) const { return (words[port / 64] >> port % 64 & 1) != 0; }
  bool empty() const { return (words[0] | words[1] | words[2] | words[3]) == 0; }
  unsigned size() const {
    unsigned count = 0;
    for (const uint64_t word : words) count += std::popcount(word);
    return count;
  }
  // Calls `visit(PortNum)` in rising order.
  template <class Visit>
  void ForEach(Visit visit) const {
    for (unsigned i = 0; i < words.size(); ++i) {
      for (uint64_t bits = words[i]; bits != 0; bits &= bits - 1) {
        visit(static_cast<PortNum>(64 * i + std::countr_zero(bits)));
      }
    }
  }

  friend PortNumSet operator|(PortNumSet a, const PortNumSet& b) {
    for (unsigned i = 0; i < a.words.size(); ++i) a.words[i] |= b.words[i];
    return a;
  }
  friend PortNumSet operator&(PortNumSet a, const PortNumSet& b) {
    for (unsigned i = 0; i < a.words.size(); ++i) a.words[i] &= b.words[i];
    return a;
  }
  friend PortNumSet operator-(PortNumSet a, const PortNumSet& b) {
    for (unsigned i = 0; i < a.words.size(); ++i) a.words[i] &= ~b.words[i];
    return a;
  }
  bool operator==(const PortNumSet&) const = default;
};

using GroupNum = uint16_t;  // As the switch numbers its port groups.
inline constexpr GroupNum kNoGroup = 0xFFFF;

// One switch's adaptive routing: its groups of ports, and the group that each LID may use
// besides its static port.
class AdaptiveGroups {
 public:
  // Sets a group's ports. `group` is not kNoGroup.
  void Define(GroupNum group, const PortNumSet& ports) {
    // Many groups have the same ports, and are defined close together.
    constexpr size_t kMostCompared = 64;
    const auto recent = std::span(sets_).last(std::min(sets_.size(), kMostCompared));
    const size_t index =
        sets_.size() - recent.size() + (std::ranges::find(recent, ports) - recent.begin());
    if (index == sets_.size()) sets_.push_back(ports);
    if (group >= set_of_.size()) set_of_.resize(group + 1U);
    set_of_[group] = index;
  }
  // Every defined group is below this.
  size_t group_limit() const { return set_of_.size(); }
  // Empty for kNoGroup, and for a group that was not defined.
  const PortNumSet& Ports(GroupNum group) const { return sets_[SetIndex(group)]; }

  // The sets of ports in use, the empty one first. Groups with the same ports mostly share one.
  std::span<const PortNumSet> sets() const { return sets_; }
  uint32_t SetIndex(GroupNum group) const { return group < set_of_.size() ? set_of_[group] : 0; }

  GroupNum GroupOf(Lid lid) const { return Raw(lid) < by_lid.size() ? by_lid[Raw(lid)] : kNoGroup; }

  bool operator==(const AdaptiveGroups&) const = default;

  // Of any length. kNoGroup marks a static entry.
  std::vector<GroupNum> by_lid;

  // A switch with several private tables (dragonfly+) chooses among them by the port of arrival
  // and the SL. Its first is in UnicastTables and `by_lid`; these are the others, by LID.
  struct PrivateTable {
    std::vector<PortNum> static_ports;
    std::vector<GroupNum> groups;
    bool operator==(const PrivateTable&) const = default;
  };
  std::vector<PrivateTable> further_tables;

 private:
  std::vector<PortNumSet> sets_{PortNumSet()};
  std::vector<uint32_t> set_of_;
};

}  // namespace ibverify
