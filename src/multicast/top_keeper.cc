#include "src/multicast/top_keeper.h"

#include <utility>

namespace ibverify {

Mad TopKeeper::Send(uint16_t wanted, uint32_t transaction, std::span<const PortNum> route,
                    uint64_t m_key) {
  transaction_ = transaction;
  if (!read_) return EncodeSwitchInfoGet(transaction, route, m_key);
  return EncodeTopSet(transaction, *std::exchange(read_, std::nullopt), wanted, route, m_key);
}

void TopKeeper::OnResponse(uint16_t wanted, const SwitchInfoSmp& response) {
  if (transaction_ == 0 || response.transaction != transaction_) {
    // A Set that timed out took effect after all, perhaps on top of a newer one.
    if (response.status == 0 && response.top != wanted) Reset();
    return;
  }
  transaction_ = 0;
  if (response.status != 0) return;
  held_ = response.top;
  if (response.top != wanted) read_ = response.bytes;
}

void TopKeeper::OnTimeout(uint32_t transaction) {
  if (transaction == transaction_) Reset();
}

}  // namespace ibverify
