#include "src/formats/unicast/far_rows.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "src/formats/unicast/digits.h"

namespace ibverify {
namespace {

constexpr ptrdiff_t kLidSize = 6;
constexpr size_t kWord = sizeof(uint64_t);

}  // namespace

// False unless the row ends in a group's number, and its middle is of a size that kWords can hold.
template <size_t kWords>
[[gnu::always_inline]] inline bool FarRowCache::Split(const char* row, const char* end,
                                                      Text& middle, uint32_t& group) {
  const char* const start = row + kLidSize;
  while (end > start && IsBlank(end[-1])) --end;
  if (end - start < static_cast<ptrdiff_t>(kWord)) return false;
  group = 0;
  uint32_t scale = 1;
  for (uint32_t digit = 0; scale <= 10'000 && (digit = static_cast<uint8_t>(end[-1] - '0')) < 10;
       --end, scale *= 10) {
    group += digit * scale;
  }
  middle.size = end - start;
  if (scale == 1 || group > kNoGroup || !IsBlank(end[-1]) || middle.size < kWord ||
      middle.size > kWords * kWord) {
    return false;
  }
#pragma GCC unroll 6
  for (size_t i = 0; i < kWords; ++i) {
    std::memcpy(&middle.words[i], start + std::min(i * kWord, middle.size - kWord), kWord);
  }
  return true;
}

[[gnu::always_inline]] inline size_t FarRowCache::SlotOf(const Text& text) {
  uint64_t sum = text.size;
#pragma GCC unroll 6
  for (size_t i = 0; i < text.words.size(); ++i) sum += std::rotl(text.words[i], 5 * i);
  return (sum ^ sum >> 31) * 0x9E3779B97F4A7C15 >> (64 - kSlotBits);
}

void FarRowCache::Learn(std::string_view row, PortNum port, bool adaptive) {
  Text middle;
  uint32_t group = 0;
  if (row.size() <= kLidSize || !IsBlank(row[kLidSize])) return;
  const char* const end = row.data() + row.size();
  if (long_texts_ || !Split<kFewWords>(row.data(), end, middle, group)) {
    if (!Split<kMostWords>(row.data(), end, middle, group)) return;
    if (!std::exchange(long_texts_, true)) Clear();
  }
  const size_t slot = SlotOf(middle);
  if (entries_[slot].text.size == 0) used_slots_.push_back(slot);
  entries_[slot] = {middle, port, adaptive ? GroupNum{0} : kNoGroup};
}

void FarRowCache::Clear() {
  for (const size_t slot : used_slots_) entries_[slot] = {};
  used_slots_.clear();
}

void FarRowCache::TakeRows(LineReader& lines, FarTable& table) const {
  long_texts_ ? TakeRowsOf<kMostWords>(lines, table) : TakeRowsOf<kFewWords>(lines, table);
}

template <size_t kWords>
void FarRowCache::TakeRowsOf(LineReader& lines, FarTable& table) const {
  Input& input = lines.input();
  const std::string_view text = input.Peek();
  const char* const end = text.data() + text.size();
  const Entry* const entries = entries_.data();
  PortNum* const ports = table.ports.data();
  GroupNum* const groups = table.groups.data();
  const char* next = text.data();
  size_t end_lid = table.end_lid;
  size_t length = 0;
  uint64_t rows = 0;
  for (;; next += length, ++rows) {
    // Guessing that the length repeats lets the processor start on the next row early.
    const auto* line_end = static_cast<const char*>(std::memchr(next, '\n', end - next));
    if (line_end == nullptr) break;
    if (line_end + 1 != next + length) [[unlikely]] {
      length = line_end + 1 - next;
      asm("" : "+r"(length));  // Keeps the compiler from dropping the guess.
    }
    Text middle;
    uint32_t group = 0;
    if (next[0] != '0' || (next[1] | 0x20) != 'x' ||
        !Split<kWords>(next, next + length - 1, middle, group)) {
      break;
    }
    const Entry& entry = entries[SlotOf(middle)];
    uint64_t differences = entry.text.size ^ middle.size;
#pragma GCC unroll 6
    for (size_t i = 0; i < kWords; ++i) {
      differences |= entry.text.words[i] ^ middle.words[i];
    }
    const uint32_t lid = FourHexDigits(reinterpret_cast<const uint8_t*>(next) + 2);
    if (differences != 0 || lid < end_lid || lid > Raw(kMaxUnicastLid)) break;
    ports[lid] = entry.port;
    groups[lid] = group | entry.static_mask;
    end_lid = lid + 1;
  }
  input.Consume(next - text.data());
  lines.CountLines(rows);
  table.end_lid = end_lid;
}

}  // namespace ibverify
