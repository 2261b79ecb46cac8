#include "verify/packets/read_ahead.h"

#include <oneapi/tbb/info.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <memory>
#include <thread>

namespace ibverify::packets {
namespace {

// What one thread writes lies on cache lines of its own.
constexpr size_t kApart = 128;

struct alignas(kApart) Worker {
  capture::FrameBatch frames;
  Inspector inspector;
  FactBatch facts;
};

// Batches have numbers, and a ring of slots puts them back in order.
class Pipeline {
 public:
  explicit Pipeline(capture::FrameReader& reader) : reader_(reader) {}

  // For the other threads. Returns at the end of the file, or after Stop().
  void Help(Worker& worker) {
    while (!ended_) {
      const uint32_t used = used_;
      if (!InspectNext(worker, /*may_wait=*/true) && !ended_) used_.wait(used);
    }
  }
  void Stop() {
    ended_ = true;
    ++used_;
    used_.notify_all();
  }

  // Gives the next batch to `use`. False at the end of the file.
  bool UseNext(Worker& worker, const std::function<void(const FactBatch&)>& use) {
    Slot& slot = slots_[used_ % kSlots];
    while (!slot.ready) {
      if (InspectNext(worker, /*may_wait=*/false)) continue;
      // Another thread has this batch, and needs little time unless the file is slow to come.
      for (int tries = 0; tries < kMostTries && !slot.ready && !CanRead(); ++tries) continue;
      if (!CanRead()) slot.ready.wait(false);
    }
    if (slot.failure) std::rethrow_exception(slot.failure);
    if (slot.is_end) return false;
    use(slot.facts);
    slot.ready = false;
    ++used_;
    used_.notify_all();
    return true;
  }

 private:
  static constexpr uint32_t kSlots = 32;
  static constexpr int kMostTries = 50'000;

  struct alignas(kApart) Slot {
    FactBatch facts;
    bool is_end = false;
    std::exception_ptr failure;
    std::atomic<bool> ready = false;
  };

  bool CanRead() const { return !reading_ && !ended_ && taken_ - used_ < kSlots; }

  // Gets the sole use of the reader.
  bool BeginReading(bool may_wait) {
    for (int tries = 0; reading_.exchange(true);) {
      if (!may_wait) return false;
      while (reading_ && ++tries < kMostTries) continue;
      reading_.wait(true);
    }
    return true;
  }
  void EndReading() {
    reading_ = false;
    reading_.notify_one();
  }

  // False if there is no frame, or no slot, for now.
  bool InspectNext(Worker& worker, bool may_wait) {
    if (!BeginReading(may_wait)) return false;
    if (ended_ || taken_ - used_ >= kSlots) {
      EndReading();
      return false;
    }
    Slot& slot = slots_[taken_++ % kSlots];
    try {
      slot.is_end = !reader_.Read(worker.frames);
    } catch (...) {
      slot.failure = std::current_exception();
    }
    const bool has_frames = !slot.is_end && !slot.failure;
    if (!has_frames) ended_ = true;
    EndReading();
    if (has_frames) {
      // Each small store to memory that another core has read would wait for that core. One large
      // copy does not.
      worker.inspector.Inspect(worker.frames.frames, worker.facts);
      slot.facts = worker.facts;
    }
    slot.ready = true;
    slot.ready.notify_one();
    return true;
  }

  capture::FrameReader& reader_;
  std::array<Slot, kSlots> slots_;
  alignas(kApart) std::atomic<bool> reading_ = false;
  std::atomic<bool> ended_ = false;
  std::atomic<uint32_t> taken_ = 0;
  alignas(kApart) std::atomic<uint32_t> used_ = 0;
};

}  // namespace

void ReadAhead(capture::FrameReader& reader, Inspector& totals,
               const std::function<void(const FactBatch&)>& use) {
  // With more, the flows' thread is the limit. Most captures in a folder are small, and need none.
  constexpr int kMostThreads = 3;
  constexpr int kBatchesAlone = 4;
  const auto pipeline = std::make_unique<Pipeline>(reader);
  std::vector<Worker> workers(std::min(tbb::info::default_concurrency(), kMostThreads));
  std::vector<std::jthread> helpers;
  try {
    for (uint64_t count = 1; pipeline->UseNext(workers[0], use); ++count) {
      for (size_t i = 1; count == kBatchesAlone && i < workers.size(); ++i) {
        helpers.emplace_back([&, i] { pipeline->Help(workers[i]); });
      }
    }
  } catch (...) {
    pipeline->Stop();
    throw;
  }
  pipeline->Stop();
  helpers.clear();
  for (const Worker& worker : workers) totals.Add(worker.inspector);
}

}  // namespace ibverify::packets
