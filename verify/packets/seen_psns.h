// Which PSNs a flow has used, exactly, as far back as a packet of one connection can be late.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace ibverify::packets {

// A ring of one bit for each position. It grows with the range of positions, up to 64 KiB.
class SeenPsns {
 public:
  // A position that has left the ring counts as seen. O(1).
  bool Contains(int64_t position) const {
    const int64_t word = position >> 6;
    if (word > highest_ || word < lowest_) return false;
    return highest_ - word >= std::ssize(words_) ||
           (words_[Index(word)] >> (position & 63) & 1) != 0;
  }

  // O(1), amortised over the positions stepped over.
  void Add(int64_t position) {
    const int64_t word = position >> 6;
    if (word != highest_ && !Reach(word)) return;
    words_[Index(word)] |= uint64_t{1} << (position & 63);
  }

 private:
  static constexpr size_t kMostWords = 1 << 13;

  size_t Index(int64_t word) const { return word & (words_.size() - 1); }

  // Makes room for the word. False if it is too far back.
  [[gnu::noinline]] bool Reach(int64_t word) {
    if (words_.empty()) lowest_ = highest_ = word;
    lowest_ = std::min(lowest_, word);
    const size_t span = std::max(highest_, word) - lowest_ + 1;
    if (const size_t size = std::min(std::bit_ceil(span), kMostWords); size > words_.size()) {
      std::vector<uint64_t> grown(size);
      for (int64_t kept = highest_; kept > highest_ - std::ssize(words_); --kept) {
        grown[kept & (size - 1)] = words_[Index(kept)];
      }
      words_.swap(grown);
    }
    for (int64_t fresh = word; fresh > std::max(highest_, word - std::ssize(words_)); --fresh) {
      words_[Index(fresh)] = 0;
    }
    highest_ = std::max(highest_, word);
    return highest_ - word < std::ssize(words_);
  }

  std::vector<uint64_t> words_;
  int64_t lowest_ = 0;  // Of the words in use.
  int64_t highest_ = INT64_MIN;
};

}  // namespace ibverify::packets
