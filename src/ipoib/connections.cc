#include "src/ipoib/connections.h"

namespace ibverify::ipoib {

void Connections::Add(uint32_t qp, Time now) {
  Remove(qp);
  by_qp_[qp] = lru_.insert(lru_.begin(), {.qp = qp, .refreshed = now, .heard = now});
}

void Connections::Remove(uint32_t qp) {
  if (const auto entry = by_qp_.extract(qp)) lru_.erase(entry.mapped());
}

void Connections::Heard(uint32_t qp, uint64_t work_request_id, Time now) {
  const auto found = by_qp_.find(qp);
  if (found == by_qp_.end()) return;
  const auto connection = found->second;
  connection->heard = now;
  if ((work_request_id & ageing_.update_mask) != 0) return;
  if (now - connection->refreshed < ageing_.update_interval) return;
  connection->refreshed = now;
  lru_.splice(lru_.begin(), lru_, connection);
}

std::vector<uint32_t> Connections::Reap(Time now) {
  std::vector<uint32_t> idle;
  for (auto oldest = lru_.rbegin();
       oldest != lru_.rend() && now - oldest->refreshed > ageing_.timeout; ++oldest) {
    if (now - oldest->heard > ageing_.timeout) idle.push_back(oldest->qp);
  }
  for (const uint32_t qp : idle) Remove(qp);
  return idle;
}

std::vector<uint32_t> Connections::LruOrder() const {
  std::vector<uint32_t> order;
  for (const Connection& connection : lru_) order.push_back(connection.qp);
  return order;
}

}  // namespace ibverify::ipoib
