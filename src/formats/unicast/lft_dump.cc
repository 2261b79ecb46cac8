#include "src/formats/unicast/lft_dump.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace ibverify {
namespace {

// Large enough to push any number that it is part of out of range.
constexpr uint32_t kNoDigit = 1 << 16;

constexpr std::array<uint32_t, 256> DigitValues(uint32_t base) {
  std::array<uint32_t, 256> values{};
  values.fill(kNoDigit);
  for (uint32_t digit = 0; digit < base; ++digit) {
    values["0123456789abcdef"[digit]] = values["0123456789ABCDEF"[digit]] = digit;
  }
  return values;
}

constexpr std::array kHex = DigitValues(16);
constexpr std::array kDecimal = DigitValues(10);

using Bytes16 = unsigned __int128;

Bytes16 Load(const void* from) {
  Bytes16 bytes;
  std::memcpy(&bytes, from, sizeof(bytes));
  return bytes;
}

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

void LftCollector::AddRowsLike(std::string_view row, size_t after_port) {
  constexpr size_t kLidAt = 2;
  constexpr size_t kFirstPortAt = 7;
  const size_t port_at = after_port - 3;
  if (after_port < kFirstPortAt + 3 || after_port >= sizeof(Bytes16)) return;

  // The bytes that every such row has: all but the digits, up to the first one
  // after the port. `row` is trimmed, but the line's own ending follows it.
  std::array<uint8_t, sizeof(Bytes16)> fixed{};
  std::fill_n(fixed.begin(), after_port + 1, 0xFF);
  std::fill_n(fixed.begin() + kLidAt, 4, 0);
  std::fill_n(fixed.begin() + port_at, 3, 0);
  if (row.size() <= after_port || kHex[static_cast<uint8_t>(row[kLidAt + 4])] != kNoDigit) return;
  const Bytes16 mask = Load(fixed.data());
  const Bytes16 pattern = Load(row.data()) & mask;

  Input& input = lines_.input();
  const std::string_view text = input.Peek();
  const auto* const begin = reinterpret_cast<const uint8_t*>(text.data());
  const uint8_t* const end = begin + text.size();
  PortNum* const ports = ports_.data();
  const uint8_t* next = begin;
  size_t end_lid = end_lid_;
  uint64_t rows = 0;
  while ((Load(next) & mask) == pattern) {
    const uint8_t* lid_digits = next + kLidAt;
    const uint8_t* port_digits = next + port_at;
    const uint32_t lid = (kHex[lid_digits[0]] << 12) + (kHex[lid_digits[1]] << 8) +
                         (kHex[lid_digits[2]] << 4) + kHex[lid_digits[3]];
    const uint32_t port =
        kDecimal[port_digits[0]] * 100 + kDecimal[port_digits[1]] * 10 + kDecimal[port_digits[2]];
    const void* line_end = std::memchr(next, '\n', end - next);
    if (line_end == nullptr || lid < end_lid || lid > Raw(kMaxUnicastLid) || port >= kNoRoute)
      break;
    ports[lid] = port;
    end_lid = lid + 1;
    ++rows;
    next = static_cast<const uint8_t*>(line_end) + 1;
  }
  input.Consume(next - begin);
  lines_.CountLines(rows);
  table_->last_line = lines_.line_number();
  end_lid_ = end_lid;
  row_count_ += rows;
}

}  // namespace ibverify
