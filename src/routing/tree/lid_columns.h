// Copies entries between a forwarding table, indexed by LID, and a row in another order.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "src/fabric/ids.h"

namespace ibverify::routing {

// Both copies cost O(columns). Runs of consecutive LIDs are copied as blocks.
class LidColumns {
 public:
  // `lids` has the LID of each column, or kNoLid.
  explicit LidColumns(std::vector<Lid> lids);

  std::span<const Lid> lids() const { return lids_; }

  // A column without a LID gets kNoRoute. `table` must cover every LID.
  void Read(std::span<const PortNum> table, std::span<PortNum> row) const;
  void Write(std::span<const PortNum> row, std::span<PortNum> table) const;

 private:
  struct Block {
    uint32_t column;
    uint32_t lid;
    uint32_t size;
  };

  std::vector<Lid> lids_;
  std::vector<Block> blocks_;
  std::vector<std::pair<uint32_t, uint32_t>> singles_;  // A column and its LID.
  std::vector<uint32_t> unaddressed_;
};

}  // namespace ibverify::routing
