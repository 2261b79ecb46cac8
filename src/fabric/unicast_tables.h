// The linear forwarding tables of all switches.
#pragma once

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

  // Every port that the entry lets a packet take, the static one first. Static
  // tables name one at most; an adaptive entry would name its whole group.
  std::span<const PortNum> Choices(NodeId at, Lid lid) const {
    return Get(at, lid) == kNoRoute ? std::span<const PortNum>() : row(at).subspan(Raw(lid), 1);
  }

  bool operator==(const UnicastTables&) const = default;

 private:
  std::vector<std::vector<PortNum>> rows_;
  Lid top_ = kNoLid;
};

}  // namespace ibverify
