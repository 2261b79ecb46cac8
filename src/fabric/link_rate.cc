#include "src/fabric/link_rate.h"

#include <absl/strings/match.h>

#include <array>
#include <bit>

#include "src/fabric/ids.h"

namespace ibverify {
namespace {

struct Generation {
  const char* name;
  unsigned nominal_gbps;
  unsigned signalling_gbps;
};

// Indexed by Speed.
constexpr std::array<Generation, 10> kGenerations{{{"???", 0, 0},
                                                   {"SDR", 2, 2},
                                                   {"DDR", 5, 5},
                                                   {"QDR", 10, 10},
                                                   {"FDR10", 10, 10},
                                                   {"FDR", 14, 14},
                                                   {"EDR", 25, 25},
                                                   {"HDR", 50, 53},
                                                   {"NDR", 100, 106},
                                                   {"XDR", 200, 212}}};

template <class Predicate>
Speed FirstSpeed(Predicate matches) {
  for (size_t i = 0; i < kGenerations.size(); ++i) {
    if (matches(kGenerations[i])) return static_cast<Speed>(i);
  }
  return Speed::kUnknown;
}

}  // namespace

std::string_view Name(Speed speed) { return kGenerations.at(Raw(speed)).name; }

std::string_view Name(PortState state) {
  constexpr std::array kNames{"unknown", "Down", "Init", "Armed", "Active"};
  return kNames.at(Raw(state));
}

std::string Name(LinkRate rate) {
  return fmt::format("{}x{}", rate.lanes == 0 ? "?" : std::to_string(rate.lanes), Name(rate.speed));
}

Speed SpeedNamed(std::string_view name) {
  return FirstSpeed([&](const Generation& generation) {
    return absl::EqualsIgnoreCase({name.data(), name.size()}, generation.name);
  });
}

Speed SpeedOfLane(unsigned gbps) {
  return FirstSpeed([&](const Generation& generation) {
    return gbps == generation.nominal_gbps || gbps == generation.signalling_gbps;
  });
}

uint8_t LanesOfWidthCode(unsigned code) {
  constexpr std::array<uint8_t, 5> kLanesByBit{1, 4, 8, 12, 2};
  return std::has_single_bit(code) && code <= 16 ? kLanesByBit[std::countr_zero(code)] : 0;
}

}  // namespace ibverify
