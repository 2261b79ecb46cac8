#include "src/routing/tree/lid_columns.h"

#include <algorithm>

namespace ibverify::routing {

LidColumns::LidColumns(std::vector<Lid> lids) : lids_(std::move(lids)) {
  constexpr uint32_t kShortestBlock = 16;
  for (uint32_t column = 0, size = 1; column < lids_.size(); column += size) {
    const Lid first = lids_[column];
    size = 1;
    if (first == kNoLid) {
      unaddressed_.push_back(column);
      continue;
    }
    while (column + size < lids_.size() && lids_[column + size] == first + size) ++size;
    if (size >= kShortestBlock) {
      blocks_.push_back({column, Raw(first), size});
    } else {
      for (uint32_t i = 0; i < size; ++i) singles_.emplace_back(column + i, Raw(first) + i);
    }
  }
}

void LidColumns::Read(std::span<const PortNum> table, std::span<PortNum> row) const {
  for (const Block& block : blocks_) std::copy_n(&table[block.lid], block.size, &row[block.column]);
  for (const auto& [column, lid] : singles_) row[column] = table[lid];
  for (const uint32_t column : unaddressed_) row[column] = kNoRoute;
}

void LidColumns::Write(std::span<const PortNum> row, std::span<PortNum> table) const {
  for (const Block& block : blocks_) std::copy_n(&row[block.column], block.size, &table[block.lid]);
  for (const auto& [column, lid] : singles_) table[lid] = row[column];
}

}  // namespace ibverify::routing
