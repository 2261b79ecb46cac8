#include "src/fabric/link_rate.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <array>
#include <bit>

#include "src/fabric/ids.h"

namespace ibverify {
namespace {

// The rates are those of one lane.
struct Generation {
  const char* name;
  double nominal_gbps;
  unsigned signalling_gbps;
  double data_gbps;
};

// Indexed by Speed.
constexpr std::array<Generation, 10> kGenerations{{{"???", 0, 0, 0},
                                                   {"SDR", 2.5, 2, 2},
                                                   {"DDR", 5, 5, 4},
                                                   {"QDR", 10, 10, 8},
                                                   {"FDR10", 10, 10, 10},
                                                   {"FDR", 14, 14, 14.0625 * 64 / 66},
                                                   {"EDR", 25, 25, 25},
                                                   {"HDR", 50, 53, 50},
                                                   {"NDR", 100, 106, 100},
                                                   {"XDR", 200, 212, 200}}};

// Indexed by the bit of a width code. A RateSet keeps these bits, and a bit per Speed above them.
constexpr std::array<uint8_t, 5> kLanesByBit{1, 4, 8, 12, 2};
constexpr unsigned kWidthCodes = (1U << kLanesByBit.size()) - 1;

template <class Predicate>
Speed FirstSpeed(Predicate matches) {
  for (size_t i = 0; i < kGenerations.size(); ++i) {
    if (matches(kGenerations[i])) return static_cast<Speed>(i);
  }
  return Speed::kUnknown;
}

}  // namespace

void RateSet::AddSpeed(Speed speed) {
  if (speed != Speed::kUnknown) bits_ |= 1U << (kLanesByBit.size() + Raw(speed) - 1);
}

void RateSet::AddWidthCodes(unsigned codes) { bits_ |= codes & kWidthCodes; }

LinkRate RateSet::Best() const {
  LinkRate best{.speed = static_cast<Speed>(std::bit_width(unsigned{bits_} >> kLanesByBit.size()))};
  for (size_t bit = 0; bit < kLanesByBit.size(); ++bit) {
    if ((bits_ >> bit & 1) != 0) best.lanes = std::max(best.lanes, kLanesByBit[bit]);
  }
  return best;
}

RateSet RateSet::operator&(RateSet other) const {
  other.bits_ &= bits_;
  return other;
}

double DataGbps(LinkRate rate) { return rate.lanes * kGenerations.at(Raw(rate.speed)).data_gbps; }

double NominalGbps(LinkRate rate) {
  return rate.lanes * kGenerations.at(Raw(rate.speed)).nominal_gbps;
}

bool NarrowerOrSlower(LinkRate rate, LinkRate other) {
  return (rate.lanes != 0 && rate.lanes < other.lanes) ||
         (rate.speed != Speed::kUnknown && rate.speed < other.speed);
}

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
  return std::has_single_bit(code) && code <= 16 ? kLanesByBit[std::countr_zero(code)] : 0;
}

}  // namespace ibverify
