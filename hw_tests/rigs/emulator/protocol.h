// What the preloaded library and the emulator agree on. MADs cross a SOCK_SEQPACKET socket in the
// form that they have on /dev/infiniband/umad0. The first message is one byte: umad_size().
#pragma once

#include <cstdint>

namespace ibverify::emulator {

inline constexpr char kSocketVariable[] = "IBVERIFY_EMULATOR_SOCKET";   // An abstract name.
inline constexpr char kGuidVariable[] = "IBVERIFY_EMULATOR_PORT_GUID";  // In hexadecimal.
inline constexpr char kPortVariable[] = "IBVERIFY_EMULATOR_PORT";

// The id of the agent that is registered for a management class. OpenSM takes ids below 32.
constexpr uint32_t AgentOf(uint8_t management_class) {
  return management_class < 0x20 ? management_class % 16 : 16 + management_class / 16;
}

}  // namespace ibverify::emulator
