// The values of digits, for readers that take rows without a Scanner.
#pragma once

#include <array>
#include <cstdint>

namespace ibverify {

// Large enough to push any number that it is part of out of range.
inline constexpr uint32_t kNoDigit = 1 << 16;

constexpr std::array<uint32_t, 256> DigitValues(uint32_t base) {
  std::array<uint32_t, 256> values{};
  values.fill(kNoDigit);
  for (uint32_t digit = 0; digit < base; ++digit) {
    values["0123456789abcdef"[digit]] = values["0123456789ABCDEF"[digit]] = digit;
  }
  return values;
}

inline constexpr std::array kHexDigits = DigitValues(16);
inline constexpr std::array kDecimalDigits = DigitValues(10);

// kNoDigit or more unless all four are hex digits.
inline uint32_t FourHexDigits(const uint8_t* text) {
  return (kHexDigits[text[0]] << 12) + (kHexDigits[text[1]] << 8) + (kHexDigits[text[2]] << 4) +
         kHexDigits[text[3]];
}

}  // namespace ibverify
