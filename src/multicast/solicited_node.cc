#include "src/multicast/solicited_node.h"

#include <array>

namespace ibverify {

std::optional<SharingKey> SharingKeyOf(Mgid mgid) {
  std::array<uint16_t, 8> words{};  // As IPv6 notation shows them.
  for (unsigned i = 0; i < 4; ++i) {
    words[i] = mgid.high >> (48 - 16 * i);
    words[4 + i] = mgid.low >> (48 - 16 * i);
  }
  const bool is_ipv6_group = words[0] >> 4 == 0xFF1 && words[1] == 0x601B;
  const bool is_solicited =
      words[3] == 0 && words[4] == 0 && words[5] == 1 && words[6] >> 8 == 0xFF;
  if (!is_ipv6_group || !is_solicited) return std::nullopt;
  const uint8_t scope = words[0] & 0xF;
  return SharingKey{.scope = scope, .pkey = words[2]};
}

}  // namespace ibverify
