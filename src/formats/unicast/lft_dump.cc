#include "src/formats/unicast/lft_dump.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "src/formats/input/scanner.h"
#include "src/formats/unicast/digits.h"

namespace ibverify {
namespace {

constexpr size_t kLidAt = 2;
constexpr size_t kShapeSize = sizeof(__uint128_t);

__uint128_t Load(const void* from) {
  __uint128_t bytes;
  std::memcpy(&bytes, from, sizeof(bytes));
  return bytes;
}

uint32_t LidText(const uint8_t* row) {
  uint32_t text = 0;
  std::memcpy(&text, row + kLidAt, sizeof(text));
  return text;
}

using Bytes16 = uint8_t __attribute__((vector_size(16)));

Bytes16 LoadBytes(const void* from) { return std::bit_cast<Bytes16>(Load(from)); }

// All ones in the bytes that are line feeds.
Bytes16 LineFeeds(const uint8_t* text) { return std::bit_cast<Bytes16>(LoadBytes(text) == '\n'); }

}  // namespace

LftDump& LftCollector::Start(Guid guid) {
  End(/*closed=*/false);
  lines_.StartSection();
  if (++table_count_ > kMaxTables) lines_.Fail(fmt::format("over {} tables", kMaxTables));
  const uint64_t line = lines_.line_number();
  return table_.emplace(
      LftDump{.file = lines_.name(), .first_line = line, .last_line = line, .guid = guid});
}

void LftCollector::End(bool closed) {
  if (!table_) return;
  table_->closed = closed;
  table_->ports.assign(ports_.begin(), ports_.begin() + end_lid_);
  documents_.Add(*std::exchange(table_, std::nullopt));
  std::fill_n(ports_.begin(), end_lid_, kNoRoute);
  listed_empty_.reset();
  end_lid_ = row_count_ = 0;
}

void LftCollector::AddRow(Lid lid, PortNum port) {
  if (!table_) lines_.Fail("this row is outside any switch's table");
  lines_.ContinueSection();
  if (lid > kMaxUnicastLid) lines_.Fail("the LID is outside the unicast range");
  PortNum& entry = ports_[Raw(lid)];
  if (entry != port && (entry != kNoRoute || listed_empty_[Raw(lid)])) {
    lines_.Fail(fmt::format("the table of switch {} gives lid {} two ports, {} and {}",
                            table_->guid, lid, entry, port));
  }
  entry = port;
  if (port == kNoRoute) listed_empty_.set(Raw(lid));
  end_lid_ = std::max<size_t>(end_lid_, Raw(lid) + 1U);
  table_->last_line = lines_.line_number();
  ++row_count_;
}

void LftCollector::LearnRow(std::string_view row, size_t after_port) {
  constexpr size_t kFirstPortAt = 7;
  if (after_port < kFirstPortAt + 3 || after_port >= std::min(row.size() + 1, kShapeSize)) return;
  if (!IsBlank(row[kLidAt + 4])) return;
  port_at_ = after_port - 3;
  routed_ = Shape(row, after_port + 1, port_at_);
}

void LftCollector::LearnEmptyRow(std::string_view row) {
  if (row.size() >= kShapeSize && IsBlank(row[kLidAt + 4])) empty_ = Shape(row, kShapeSize, kLidAt);
}

// `row` is trimmed, but its line's ending still follows it.
LftCollector::Shape::Shape(std::string_view row, size_t size, size_t port_at) {
  std::array<uint8_t, kShapeSize> fixed{};
  std::fill_n(fixed.begin(), size, 0xFF);
  std::fill_n(fixed.begin() + kLidAt, 4, 0);
  std::fill_n(fixed.begin() + port_at, 3, 0);
  mask = Load(fixed.data());
  bytes = Load(row.data()) & mask;
}

// `text` starts with a row that was taken. Takes those after it that are as long, and are for the
// LIDs from `first_lid` on. Returns their number.
size_t LftCollector::AddRowsLike(std::span<const uint8_t> text, size_t length, size_t first_lid) {
  const Bytes16 mask = LoadBytes(&routed_.mask);
  const Bytes16 shape = LoadBytes(&routed_.bytes);
  const size_t port_at = port_at_;
  const uint64_t* const lid_texts = lid_texts_.data();
  PortNum* const ports = ports_.data();
  const size_t end_lid = std::min(first_lid + text.size() / length - 1, lid_texts_.size());
  const Bytes16 last_byte = LineFeeds(&text[length - kShapeSize]);
  size_t lid = first_lid;
  for (const uint8_t* row = text.data() + length; lid < end_lid; row += length, ++lid) {
    const uint8_t* const digits = row + port_at;
    const uint32_t port = kDecimalDigits[digits[0]] * 100 + kDecimalDigits[digits[1]] * 10 +
                          kDecimalDigits[digits[2]];
    const auto differences =
        std::bit_cast<std::array<uint64_t, 2>>(((LoadBytes(row) & mask) ^ shape) | LineFeeds(row) |
                                               (LineFeeds(row + length - kShapeSize) ^ last_byte));
    if ((differences[0] | differences[1] | (LidText(row) ^ lid_texts[lid])) != 0 ||
        port >= kNoRoute) {
      break;
    }
    ports[lid] = port;
  }
  return lid - first_lid;
}

void LftCollector::AddLearntRows() {
  Input& input = lines_.input();
  const std::string_view text = input.Peek();
  const auto* const begin = reinterpret_cast<const uint8_t*>(text.data());
  const uint8_t* const end = begin + text.size();
  const Shape routed = routed_;
  const size_t port_at = port_at_;
  PortNum* const ports = ports_.data();
  const uint8_t* next = begin;
  size_t end_lid = end_lid_;
  size_t length = 0;
  uint64_t rows = 0;
  for (;; next += length, ++rows) {
    // Guessing that the length repeats lets the processor start on the next
    // row before this search has ended.
    const auto* line_end = static_cast<const uint8_t*>(std::memchr(next, '\n', end - next));
    if (line_end == nullptr) break;
    if (line_end + 1 != next + length) [[unlikely]] {
      length = line_end + 1 - next;
      asm("" : "+r"(length));  // Keeps the compiler from dropping the guess.
    }
    const uint32_t lid = FourHexDigits(next + kLidAt);
    if (lid < end_lid || lid > Raw(kMaxUnicastLid)) break;
    if ((Load(next) & routed.mask) == routed.bytes) [[likely]] {
      const uint8_t* const digits = next + port_at;
      const uint32_t port = kDecimalDigits[digits[0]] * 100 + kDecimalDigits[digits[1]] * 10 +
                            kDecimalDigits[digits[2]];
      if (port >= kNoRoute) break;
      ports[lid] = port;
    } else if ((Load(next) & empty_.mask) == empty_.bytes) {
      listed_empty_.set(lid);
    } else {
      break;
    }
    end_lid = lid + 1;
    if (lid >= lid_texts_.size()) lid_texts_.resize(lid + 1, UINT64_MAX);
    lid_texts_[lid] = LidText(next);
    if (length > kShapeSize && length <= 2 * kShapeSize && ports[lid] != kNoRoute) {
      const size_t more = AddRowsLike({next, end}, length, end_lid);
      next += more * length;
      rows += more;
      end_lid += more;
    }
  }
  input.Consume(next - begin);
  lines_.CountLines(rows);
  table_->last_line = lines_.line_number();
  end_lid_ = end_lid;
  row_count_ += rows;
}

}  // namespace ibverify
