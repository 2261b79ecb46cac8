// Unaligned loads of the integers in packet headers.
#pragma once

#include <endian.h>

#include <cstdint>
#include <cstring>

namespace ibverify::capture {

template <class Word>
Word LoadNative(const uint8_t* from) {
  Word word;
  std::memcpy(&word, from, sizeof word);
  return word;
}

inline uint16_t Big16(const uint8_t* from) { return be16toh(LoadNative<uint16_t>(from)); }
inline uint32_t Big32(const uint8_t* from) { return be32toh(LoadNative<uint32_t>(from)); }
inline uint64_t Big64(const uint8_t* from) { return be64toh(LoadNative<uint64_t>(from)); }
inline uint32_t Little32(const uint8_t* from) { return le32toh(LoadNative<uint32_t>(from)); }

}  // namespace ibverify::capture
