// A hash that is the same in every run and release, as baselines store it.
#pragma once

#include <cstdint>

namespace ibverify {

// SplitMix64's finaliser. Sums of fingerprints identify sets.
constexpr uint64_t Fingerprint(uint64_t value, uint64_t salt) {
  value += 0x9e3779b97f4a7c15 * (salt + 1);
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

}  // namespace ibverify
