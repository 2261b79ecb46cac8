// A dense table of bytes, stored row by row.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace ibverify {

class ByteMatrix {
 public:
  ByteMatrix(size_t rows, size_t columns, uint8_t value)
      : columns_(columns), cells_(rows * columns, value) {}

  std::span<uint8_t> operator[](size_t row) { return {cells_.data() + row * columns_, columns_}; }
  std::span<const uint8_t> operator[](size_t row) const {
    return {cells_.data() + row * columns_, columns_};
  }

 private:
  size_t columns_;
  std::vector<uint8_t> cells_;
};

}  // namespace ibverify
