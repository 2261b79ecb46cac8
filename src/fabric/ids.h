// The identifiers of an InfiniBand subnet, as distinct types.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <type_traits>

namespace ibverify {

enum class Guid : uint64_t {};  // Formats as 0x0002c90000100001.
enum class Lid : uint16_t {};   // Formats in decimal. 0 means unassigned.
enum class Mlid : uint16_t {};  // Formats as 0xC000.
using PortNum = uint8_t;        // Port 0 of a switch is the switch itself.

template <class Id>
constexpr std::underlying_type_t<Id> Raw(Id id) {
  return static_cast<std::underlying_type_t<Id>>(id);
}

constexpr Lid operator+(Lid base, unsigned offset) { return static_cast<Lid>(Raw(base) + offset); }

inline constexpr Lid kNoLid{0};
inline constexpr Lid kMaxUnicastLid{0xBFFF};
inline constexpr Mlid kFirstMlid{0xC000};
inline constexpr Mlid kLastMlid{0xFFFE};
inline constexpr PortNum kMaxPortNum = 254;
inline constexpr PortNum kNoRoute = 255;
inline constexpr unsigned kMaxLmc = 7;

}  // namespace ibverify

template <>
struct fmt::formatter<ibverify::Guid> : fmt::formatter<fmt::string_view> {
  auto format(ibverify::Guid guid, format_context& context) const {
    return fmt::format_to(context.out(), "0x{:016x}", ibverify::Raw(guid));
  }
};

template <>
struct fmt::formatter<ibverify::Lid> : fmt::formatter<fmt::string_view> {
  auto format(ibverify::Lid lid, format_context& context) const {
    return fmt::format_to(context.out(), "{}", ibverify::Raw(lid));
  }
};

template <>
struct fmt::formatter<ibverify::Mlid> : fmt::formatter<fmt::string_view> {
  auto format(ibverify::Mlid mlid, format_context& context) const {
    return fmt::format_to(context.out(), "0x{:04X}", ibverify::Raw(mlid));
  }
};
