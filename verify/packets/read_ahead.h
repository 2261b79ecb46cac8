// Overlaps the reading of a capture with the work on its flows.
#pragma once

#include <oneapi/tbb/concurrent_queue.h>

#include <array>
#include <exception>
#include <thread>

namespace ibverify::packets {

// Calls `fill(batch)` until it returns false, and `use(batch)` for each batch in order, that last
// one included. Passes on what either throws.
//
// `fill` runs on a thread of its own and `use` on the caller's. A task pool would move the flows'
// state from core to core with each batch, which costs more than the second core gives.
template <class Batch, class Fill, class Use>
void ReadAhead(Fill fill, Use use) {
  std::array<Batch, 8> batches;
  // Most captures in a folder are small, and need no thread.
  const bool has_more = fill(batches[0]);
  if (!has_more) return use(batches[0]);

  tbb::concurrent_bounded_queue<Batch*> empty, full;  // Null ends either.
  full.push(&batches[0]);
  for (size_t i = 1; i < batches.size(); ++i) empty.push(&batches[i]);
  std::exception_ptr failure;
  std::jthread reader([&] {
    try {
      Batch* batch = nullptr;
      for (bool more = true; more && (empty.pop(batch), batch != nullptr); full.push(batch)) {
        more = fill(*batch);
      }
    } catch (...) {
      failure = std::current_exception();
    }
    full.push(nullptr);
  });
  try {
    for (Batch* batch = nullptr; full.pop(batch), batch != nullptr; empty.push(batch)) use(*batch);
  } catch (...) {
    empty.push(nullptr);
    throw;
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace ibverify::packets
