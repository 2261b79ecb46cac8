// Opens what users store evidence in: compressed files, archives, and text in
// any Unicode encoding.
#pragma once

#include <cstdint>
#include <functional>

#include "src/formats/input/input.h"

namespace ibverify {

// Far above the 5 GB of LFTs that fill the LID space, or any day's capture.
inline constexpr uint64_t kMaxExpansionRatio = 20'000;
inline constexpr uint64_t kMaxUnpackedBytes = uint64_t{1} << 40;
inline constexpr int kMaxArchiveDepth = 6;

// Calls `visit` with the plain content of `stored`, or with that of each file
// in it if it is an archive; `is_member` tells which. Throws InputError on
// damage and past the limits above.
void Unpack(Input& stored, const std::function<void(Input& plain, bool is_member)>& visit);

}  // namespace ibverify
