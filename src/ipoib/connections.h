// The passive connections of an interface, and which of them have gone idle.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <chrono>
#include <cstdint>
#include <list>
#include <vector>

namespace ibverify::ipoib {

using Time = std::chrono::nanoseconds;  // On any clock that never runs backwards.

struct Ageing {
  uint32_t update_mask = 3;
  Time update_interval = std::chrono::seconds(256);
  Time timeout = std::chrono::seconds(512);
};

// Linux judges idleness by a connection's place in an LRU list that only some
// packets refresh, so it can reap a busy peer. Here that list only narrows the
// search: every packet leaves its time, and that decides.
class Connections {
 public:
  explicit Connections(const Ageing& ageing) : ageing_(ageing) {}

  // A known QP number starts afresh.
  void Add(uint32_t qp, Time now);
  void Remove(uint32_t qp);
  // A packet came in the buffer `work_request_id`. An unknown QP is ignored.
  void Heard(uint32_t qp, uint64_t work_request_id, Time now);
  // Removes and returns exactly those that have been idle for longer than the timeout.
  std::vector<uint32_t> Reap(Time now);

  // When its place in the list was last renewed. The QP must be known.
  Time Refreshed(uint32_t qp) const { return by_qp_.at(qp)->refreshed; }
  // The most recently refreshed first.
  std::vector<uint32_t> LruOrder() const;

 private:
  struct Connection {
    uint32_t qp;
    Time refreshed;
    Time heard;
  };

  Ageing ageing_;
  std::list<Connection> lru_;
  absl::flat_hash_map<uint32_t, std::list<Connection>::iterator> by_qp_;
};

}  // namespace ibverify::ipoib
