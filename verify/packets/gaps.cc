#include "verify/packets/gaps.h"

#include <algorithm>
#include <utility>

namespace ibverify::packets {

size_t Gaps::FirstEndingAfter(Position position) const {
  return std::ranges::upper_bound(gaps_, position, {}, &Gap::end) - gaps_.begin();
}

const Gap* Gaps::At(Position position) const {
  const size_t index = FirstEndingAfter(position);
  return index < gaps_.size() && gaps_[index].begin <= position ? &gaps_[index] : nullptr;
}

void Gaps::Add(const Gap& gap) {
  if (At(gap.begin) == nullptr) gaps_.insert(gaps_.begin() + FirstEndingAfter(gap.begin), gap);
}

void Gaps::Fill(Position begin, Position end) {
  auto gap = gaps_.begin() + FirstEndingAfter(begin);
  if (gap != gaps_.end() && gap->begin < begin) {
    Gap before = *gap;
    before.end = gap->begin = begin;
    gap = gaps_.insert(gap, before) + 1;
  }
  gap = gaps_.erase(gap, gaps_.begin() + FirstEndingAfter(end));
  if (gap != gaps_.end()) gap->begin = std::max(gap->begin, end);
}

void Gaps::SkippedAgain(Position position) {
  const size_t index = FirstEndingAfter(position - 1);
  if (index < gaps_.size() && gaps_[index].end == position) gaps_[index].skipped_again = true;
}

std::vector<Gap> Gaps::TakeOverflow() {
  constexpr size_t kCapacity = 2048;
  if (gaps_.size() < kCapacity) return {};
  std::vector<Gap> older(gaps_.begin(), gaps_.begin() + kCapacity / 2);
  gaps_.erase(gaps_.begin(), gaps_.begin() + kCapacity / 2);
  return older;
}

std::vector<Gap> Gaps::TakeAll() { return std::exchange(gaps_, {}); }

}  // namespace ibverify::packets
