#include "src/routing/tree/byte_rows.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>

#include "src/routing/tree/parallel.h"

namespace ibverify::routing {

ByteRows::ByteRows(size_t rows, size_t columns) : rows_(rows), columns_(columns) {
  constexpr size_t kHugePage = 2 << 20;
  constexpr size_t kCacheLine = 64;
  const size_t alignment = rows * columns < kHugePage ? kCacheLine : kHugePage;
  const size_t size = (rows * columns / alignment + 1) * alignment;
  cells_.reset(static_cast<uint8_t*>(std::aligned_alloc(alignment, size)));
  if (cells_ == nullptr) throw std::bad_alloc();
  if (alignment == kHugePage) madvise(cells_.get(), size, MADV_HUGEPAGE);
}

ByteRows::ByteRows(size_t rows, size_t columns, uint8_t value) : ByteRows(rows, columns) {
  ForEachIndex(rows, [&](size_t row) { std::ranges::fill((*this)[row], value); });
}

ByteRows::ByteRows(const ByteRows& other) : ByteRows(other.rows_, other.columns_) {
  ForEachIndex(rows_, [&](size_t row) { std::ranges::copy(other[row], (*this)[row].begin()); });
}

}  // namespace ibverify::routing
