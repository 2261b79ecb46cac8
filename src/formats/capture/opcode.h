// What a BTH opcode says about its packet.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ibverify::capture {

// The opcode's top three bits.
enum class Transport : uint8_t { kRc, kUc, kRd, kUd, kCnp, kXrc, kVendor };

enum class Verb : uint8_t {
  kUndefined,  // Reserved, or of a transport whose headers we do not know.
  kSend,
  kWrite,
  kRead,
  kAtomic,
  kFlush,
  kAtomicWrite,
  kReadResponse,
  kAcknowledge,
  kAtomicAcknowledge,
};

enum class Part : uint8_t { kOnly, kFirst, kMiddle, kLast };

// The extension headers, as bits in the order in which they follow the BTH.
enum Extension : uint16_t {
  kDeth = 1 << 0,
  kXrcEth = 1 << 1,
  kFeth = 1 << 2,
  kReth = 1 << 3,
  kAtomicEth = 1 << 4,
  kAeth = 1 << 5,
  kAtomicAckEth = 1 << 6,
  kImmDt = 1 << 7,
  kIeth = 1 << 8,
};

// The bytes that a set of extension headers takes.
constexpr uint8_t SizeOf(unsigned extensions) {
  constexpr std::array<uint8_t, 9> kSizes{8, 4, 4, 16, 28, 4, 8, 4, 4};
  uint8_t size = 0;
  for (unsigned bit = 0; bit < kSizes.size(); ++bit) size += (extensions >> bit & 1) * kSizes[bit];
  return size;
}

struct Opcode {
  std::string_view name = "reserved opcode";
  Verb verb = Verb::kUndefined;
  Part part = Part::kOnly;
  uint16_t extensions = 0;
  Transport transport = Transport::kVendor;
  uint8_t extensions_size = 0;
  uint8_t reth_offset = 0;  // From the end of the BTH.

  bool has(Extension extension) const { return (extensions & extension) != 0; }
  bool starts_message() const { return part == Part::kOnly || part == Part::kFirst; }
  bool ends_message() const { return part == Part::kOnly || part == Part::kLast; }
  bool is_response() const { return verb >= Verb::kReadResponse; }
  bool is_connected() const {
    return transport == Transport::kRc || transport == Transport::kUc ||
           transport == Transport::kXrc;
  }
};

// By the opcode's low five bits, as RC defines them.
inline constexpr std::array<Opcode, 32> kOperations{{
    {"Send First", Verb::kSend, Part::kFirst},
    {"Send Middle", Verb::kSend, Part::kMiddle},
    {"Send Last", Verb::kSend, Part::kLast},
    {"Send Last with Immediate", Verb::kSend, Part::kLast, kImmDt},
    {"Send Only", Verb::kSend, Part::kOnly},
    {"Send Only with Immediate", Verb::kSend, Part::kOnly, kImmDt},
    {"Write First", Verb::kWrite, Part::kFirst, kReth},
    {"Write Middle", Verb::kWrite, Part::kMiddle},
    {"Write Last", Verb::kWrite, Part::kLast},
    {"Write Last with Immediate", Verb::kWrite, Part::kLast, kImmDt},
    {"Write Only", Verb::kWrite, Part::kOnly, kReth},
    {"Write Only with Immediate", Verb::kWrite, Part::kOnly, kReth | kImmDt},
    {"Read Request", Verb::kRead, Part::kOnly, kReth},
    {"Read Response First", Verb::kReadResponse, Part::kFirst, kAeth},
    {"Read Response Middle", Verb::kReadResponse, Part::kMiddle},
    {"Read Response Last", Verb::kReadResponse, Part::kLast, kAeth},
    {"Read Response Only", Verb::kReadResponse, Part::kOnly, kAeth},
    {"Acknowledge", Verb::kAcknowledge, Part::kOnly, kAeth},
    {"Atomic Acknowledge", Verb::kAtomicAcknowledge, Part::kOnly, kAeth | kAtomicAckEth},
    {"Compare and Swap", Verb::kAtomic, Part::kOnly, kAtomicEth},
    {"Fetch and Add", Verb::kAtomic, Part::kOnly, kAtomicEth},
    {},
    {"Send Last with Invalidate", Verb::kSend, Part::kLast, kIeth},
    {"Send Only with Invalidate", Verb::kSend, Part::kOnly, kIeth},
    {},
    {},
    {},
    {},
    {"Flush", Verb::kFlush, Part::kOnly, kFeth | kReth},
    {"Atomic Write", Verb::kAtomicWrite, Part::kOnly, kReth},
    {},
    {},
}};

constexpr Opcode Describe(uint8_t code) {
  const auto transport = code >= 0xC0 ? Transport::kVendor : static_cast<Transport>(code >> 5);
  const unsigned operation = code & 31;
  const bool defined = transport == Transport::kRc || transport == Transport::kXrc ||
                       (transport == Transport::kUc && operation <= 11) ||
                       (transport == Transport::kUd && (operation == 4 || operation == 5));
  Opcode opcode = defined ? kOperations[operation] : Opcode();
  opcode.transport = transport;
  if (opcode.verb == Verb::kUndefined) return opcode;
  if (transport == Transport::kUd) opcode.extensions |= kDeth;
  if (transport == Transport::kXrc && opcode.verb < Verb::kReadResponse) {
    opcode.extensions |= kXrcEth;
  }
  opcode.extensions_size = SizeOf(opcode.extensions);
  opcode.reth_offset = SizeOf(opcode.extensions & (kReth - 1));
  return opcode;
}

inline constexpr std::array<Opcode, 256> kOpcodes = [] {
  std::array<Opcode, 256> opcodes;
  for (unsigned code = 0; code < opcodes.size(); ++code) opcodes[code] = Describe(code);
  return opcodes;
}();

}  // namespace ibverify::capture
