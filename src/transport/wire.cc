#include "src/transport/wire.h"

#include <isa-l/crc.h>

#include <algorithm>

namespace ibverify::transport {
namespace {

// The header with ones in every field that a switch or router may change.
Header Invariant(Header header) {
  constexpr size_t kLrhSize = 8;
  uint8_t* const bytes = header.storage.data();
  bytes[0] |= 0xF0;  // VL
  if (header.bth_offset > kLrhSize) {
    std::fill_n(bytes, kLrhSize, 0xFF);
    uint8_t* const grh = bytes + kLrhSize;
    grh[0] |= 0x0F;  // Traffic class and flow label.
    std::fill_n(grh + 1, 3, 0xFF);
    grh[7] = 0xFF;  // Hop limit.
  }
  bytes[header.bth_offset + 4] = 0xFF;  // FECN and BECN.
  return header;
}

}  // namespace

void AppendPacket(const Header& header, std::span<const uint8_t> payload,
                  std::vector<uint8_t>& wire) {
  wire.insert(wire.end(), header.bytes().begin(), header.bytes().end());
  const size_t body = wire.size();
  wire.insert(wire.end(), payload.begin(), payload.end());
  wire.insert(wire.end(), header.pad, 0);
  if (header.format == HeaderFormat::k16B) {
    wire.insert(wire.end(), 5, 0);
    return;
  }
  uint32_t crc = crc32_gzip_refl(0, Invariant(header).storage.data(), header.size);
  crc = crc32_gzip_refl(crc, wire.data() + body, wire.size() - body);
  for (int shift = 0; shift < 32; shift += 8) wire.push_back(crc >> shift);
}

}  // namespace ibverify::transport
