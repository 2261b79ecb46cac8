#include "verify/packets/gaps.h"

#include <algorithm>

namespace ibverify::packets {

const Gap* Gaps::At(Position position) const {
  const auto gap = gaps_.upper_bound(position);
  return gap != gaps_.end() && gap->second.begin <= position ? &gap->second : nullptr;
}

void Gaps::Add(const Gap& gap) {
  if (At(gap.begin) == nullptr) open_in_capture_ += gaps_.try_emplace(gap.end, gap).second;
}

void Gaps::Fill(Position begin, Position end) {
  auto gap = gaps_.upper_bound(begin);
  if (gap != gaps_.end() && gap->second.begin < begin) {
    Gap before = gap->second;
    before.end = gap->second.begin = begin;
    gap = std::next(gaps_.insert(gap, {begin, before}));
    ++open_in_capture_;
  }
  for (; gap != gaps_.end() && gap->first <= end; --open_in_capture_) gap = gaps_.erase(gap);
  if (gap != gaps_.end()) gap->second.begin = std::max(gap->second.begin, end);
}

void Gaps::SkippedAgain(Position position) {
  if (const auto gap = gaps_.find(position); gap != gaps_.end()) gap->second.skipped_again = true;
}

std::vector<Gap> Gaps::TakeOverflow(Position highest) {
  constexpr size_t kAlwaysKept = 1024;
  constexpr size_t kKeptInCapture = kFar / 2;
  std::vector<Gap> oldest;
  while (gaps_.size() > kAlwaysKept &&
         (open_in_capture_ > kKeptInCapture || gaps_.begin()->first < highest - kFar)) {
    oldest.push_back(TakeOldest());
  }
  return oldest;
}

std::vector<Gap> Gaps::TakeAll() {
  std::vector<Gap> all;
  while (!gaps_.empty()) all.push_back(TakeOldest());
  return all;
}

Gap Gaps::TakeOldest() {
  --open_in_capture_;
  return gaps_.extract(gaps_.begin()).mapped();
}

}  // namespace ibverify::packets
