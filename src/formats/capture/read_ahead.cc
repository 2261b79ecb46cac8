#include "src/formats/capture/read_ahead.h"

#include <oneapi/tbb/parallel_pipeline.h>

#include <array>
#include <vector>

namespace ibverify::capture {
namespace {

struct Batch {
  // Large enough to hide the hand-over, and small enough to stay in a core's cache.
  static constexpr size_t kBytes = 384 << 10;
  static constexpr size_t kFrames = 4096;

  // Takes frames from `next` on, and returns the first that it left.
  const Frame* Fill(const Frame* next, FrameReader& reader) {
    frames.clear();
    bytes.clear();
    bytes.reserve(std::max(kBytes, next->bytes.size()));
    for (; next != nullptr && frames.size() < kFrames; next = reader.Next()) {
      const size_t used = bytes.size();
      if (next->bytes.size() > bytes.capacity() - used) break;
      bytes.insert(bytes.end(), next->bytes.begin(), next->bytes.end());
      frames.push_back({next->number, next->time, next->link_type, std::span(bytes).subspan(used),
                        next->wire_size});
    }
    return next;
  }

  std::vector<Frame> frames;
  std::vector<uint8_t> bytes;
};

}  // namespace

void ReadAhead(FrameReader& reader, const std::function<void(std::span<const Frame>)>& visit) {
  // Batches finish in order, so the one after the latest is always free.
  std::array<Batch, 2> batches;
  size_t filled = 0;
  const Frame* next = reader.Next();
  const auto read = [&](tbb::flow_control& control) {
    Batch* batch = &batches[filled++ % batches.size()];
    if (next == nullptr) {
      control.stop();
    } else {
      next = batch->Fill(next, reader);
    }
    return batch;
  };
  constexpr auto kInOrder = tbb::filter_mode::serial_in_order;
  tbb::parallel_pipeline(
      batches.size(),
      tbb::make_filter<void, Batch*>(kInOrder, read) &
          tbb::make_filter<Batch*, void>(kInOrder, [&](Batch* batch) { visit(batch->frames); }));
}

}  // namespace ibverify::capture
