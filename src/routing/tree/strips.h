// Cuts the columns of a table into strips, which are worked on one at a time.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace ibverify::routing {

struct Strip {
  uint32_t first = 0;
  uint32_t size = 0;

  uint32_t end() const { return first + size; }
  template <class T>
  std::span<T> Of(std::span<T> row) const {
    return row.subspan(first, size);
  }
  bool operator==(const Strip&) const = default;
};

// The columns from `first` to below `end`, in order. Only the last strip may be narrower.
std::vector<Strip> Strips(uint32_t first, uint32_t end, uint32_t width);

}  // namespace ibverify::routing
