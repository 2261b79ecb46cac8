// What all the packets of one connected queue pair have in common.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace ibverify::transport {

enum class HeaderFormat : uint8_t {
  k9B,   // InfiniBand, and Omni-Path with 16-bit LIDs.
  k16B,  // Omni-Path with 24-bit LIDs.
};

// The opcode's top three bits.
enum class Service : uint8_t { kRc = 0x00, kUc = 0x20 };

enum class Migration : uint8_t { kMigrated, kRearm, kArmed };

struct LocalPort {
  uint32_t lid = 0;  // The base LID; 0 if it has none yet.
  uint8_t lmc = 0;
};

struct GlobalRoute {
  std::array<uint8_t, 16> sgid{};
  std::array<uint8_t, 16> dgid{};
  uint32_t flow_label = 0;
  uint8_t traffic_class = 0;
  uint8_t hop_limit = 0;
};

struct Path {
  HeaderFormat format = HeaderFormat::k9B;
  Service service = Service::kRc;
  LocalPort port;
  uint8_t source_path_bits = 0;  // Only the low LMC bits count.
  uint32_t dlid = 0;
  uint8_t sl = 0;  // 9B only.
  uint8_t vl = 0;  // Omni-Path's SC. 9B carries its low four bits.
  uint16_t pkey = 0xFFFF;
  uint32_t destination_qp = 0;
  // 16B carries it to a multicast DLID alone, as hfi1 does.
  std::optional<GlobalRoute> global;
};

}  // namespace ibverify::transport
