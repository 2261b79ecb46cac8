#include "src/formats/unicast/far_rows.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "src/formats/unicast/digits.h"

namespace ibverify {
namespace {

constexpr ptrdiff_t kLidSize = 6;
constexpr size_t kWord = sizeof(uint64_t);

uint64_t WordAt(const char* text) {
  uint64_t word = 0;
  std::memcpy(&word, text, kWord);
  return word;
}

}  // namespace

// `text.size` is set, to at least a word. The last words overlap.
template <size_t kWords>
[[gnu::always_inline]] inline void FarRowCache::Load(const char* start, Text& text) {
#pragma GCC unroll 6
  for (size_t i = 0; i < kWords; ++i) {
    text.words[i] = WordAt(start + std::min(i * kWord, text.size - kWord));
  }
}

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
  Load<kWords>(start, middle);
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
  uint64_t rows = 0;
  Text middle;
  uint32_t group = 0;
  const auto take = [&](const char* row) __attribute__((always_inline)) {
    const Entry& entry = entries[SlotOf(middle)];
    uint64_t differences =
        (entry.text.size ^ middle.size) | (row[0] ^ '0') | ((row[1] | 0x20) ^ 'x');
#pragma GCC unroll 6
    for (size_t i = 0; i < kWords; ++i) differences |= entry.text.words[i] ^ middle.words[i];
    const uint32_t lid = FourHexDigits(reinterpret_cast<const uint8_t*>(row) + 2);
    if (differences != 0 || lid < end_lid || lid > Raw(kMaxUnicastLid)) return false;
    ports[lid] = entry.port;
    groups[lid] = group | entry.static_mask;
    end_lid = lid + 1;
    ++rows;
    return true;
  };
  while (const auto* line_end = static_cast<const char*>(std::memchr(next, '\n', end - next))) {
    if (!Split<kWords>(next, line_end, middle, group) || !take(next)) break;
    const size_t length = line_end + 1 - next;
    const uint64_t ending = WordAt(line_end + 1 - kWord);
    next += length;
    if (length > kLidSize + middle.size + kWord) continue;
    // Rows that end in the same group at the same place need no search for their end.
    for (; length <= static_cast<size_t>(end - next) && WordAt(next + length - kWord) == ending;
         next += length) {
      Load<kWords>(next + kLidSize, middle);
      if (!take(next)) break;
    }
  }
  input.Consume(next - text.data());
  lines.CountLines(rows);
  table.end_lid = end_lid;
}

}  // namespace ibverify
