// A table of bytes with a row for each switch.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>

namespace ibverify::routing {

// The router walks these tables by column as well as by row. A large one lies on
// huge pages, which spares it most page faults and TLB misses.
class ByteRows {
 public:
  // The cells have no value yet.
  ByteRows(size_t rows, size_t columns);
  ByteRows(size_t rows, size_t columns, uint8_t value);
  ByteRows(const ByteRows& other);
  ByteRows(ByteRows&&) = default;
  ByteRows& operator=(ByteRows&&) = default;

  std::span<uint8_t> operator[](size_t row) { return Row(row); }
  std::span<const uint8_t> operator[](size_t row) const { return Row(row); }

 private:
  struct Free {
    void operator()(uint8_t* cells) const { std::free(cells); }
  };

  // As a subspan, so that the library's assertions check the row in builds that have them.
  std::span<uint8_t> Row(size_t row) const {
    return std::span(cells_.get(), rows_ * columns_).subspan(row * columns_, columns_);
  }

  size_t rows_;
  size_t columns_;
  std::unique_ptr<uint8_t, Free> cells_;
};

}  // namespace ibverify::routing
