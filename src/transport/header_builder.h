// Builds the headers of RC and UC packets, from the LRH to the last extension header.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "src/transport/path.h"

namespace ibverify::transport {

inline constexpr uint32_t kPsnMask = 0xFFFFFF;
inline constexpr uint32_t kMaxPayload = 10240;  // Omni-Path's largest MTU.

// The opcode's low five bits. UC has those up to kWriteOnlyImmediate.
enum class Operation : uint8_t {
  kSendFirst,
  kSendMiddle,
  kSendLast,
  kSendLastImmediate,
  kSendOnly,
  kSendOnlyImmediate,
  kWriteFirst,
  kWriteMiddle,
  kWriteLast,
  kWriteLastImmediate,
  kWriteOnly,
  kWriteOnlyImmediate,
  kReadRequest,
  kReadResponseFirst,
  kReadResponseMiddle,
  kReadResponseLast,
  kReadResponseOnly,
  kAcknowledge,
  kAtomicAcknowledge,
  kCompareSwap,
  kFetchAdd,
  kSendLastInvalidate = 0x16,
  kSendOnlyInvalidate,
};

// What differs from packet to packet.
struct PacketFields {
  Operation operation = Operation::kSendOnly;
  bool solicited = false;
  bool ack_request = false;
  uint32_t psn = 0;           // At most kPsnMask.
  uint32_t payload_size = 0;  // At most kMaxPayload, without padding.
};

// The fields of the extension headers. Each operation takes those that it has.
struct Extensions {
  uint64_t remote_address = 0;   // RETH, AtomicETH
  uint32_t rkey = 0;             // RETH, AtomicETH
  uint32_t dma_length = 0;       // RETH
  uint64_t swap_or_add = 0;      // AtomicETH
  uint64_t compare = 0;          // AtomicETH
  uint64_t original = 0;         // AtomicAckETH
  uint32_t immediate = 0;        // ImmDt
  uint32_t invalidate_rkey = 0;  // IETH
  uint32_t msn = 0;              // AETH
  uint8_t syndrome = 0;          // AETH
};

// On the wire come these bytes, the payload, `pad` zeros, the ICRC and, in 16B, a tail byte.
struct Header {
  alignas(16) std::array<uint8_t, 96> storage{};
  HeaderFormat format = HeaderFormat::k9B;
  uint8_t bth_offset = 0;
  uint8_t size = 0;
  uint8_t pad = 0;

  std::span<const uint8_t> bytes() const { return {storage.data(), size}; }
  // From the BTH on. In 9B, this is the part that RoCE shares.
  std::span<const uint8_t> transport() const { return bytes().subspan(bth_offset); }
};

// Lays down what the path fixes once, and edits that header for each packet.
class HeaderBuilder {
 public:
  // Throws std::invalid_argument on a value that does not fit its field.
  explicit HeaderBuilder(const Path& path);

  // The operation must be one of the path's service. The header stays as it is until the next call.
  const Header& Build(const PacketFields& fields, const Extensions& extensions = {});
  const Header& header() const { return header_; }

  // Sets BECN in the next header alone.
  void RequestBecn();
  // It starts as kMigrated, which sets MigReq.
  void SetMigration(Migration state);

  // How many headers were the previous one with a new PSN.
  uint64_t reused() const { return reused_; }

 private:
  template <HeaderFormat kFormat>
  void Rebuild(const PacketFields& fields, const Extensions& extensions);

  static constexpr uint64_t kNoShape = UINT64_MAX;

  Header header_;
  // The header's operation, flags and payload size if it may be reused, else kNoShape.
  uint64_t reusable_shape_ = kNoShape;
  uint64_t reused_ = 0;
  uint32_t bth_word0_;     // Service and P_Key.
  uint32_t bth_word1_;     // Destination QP.
  uint32_t slid_low_ = 0;  // It shares a word with the length in 16B.
  bool has_grh_;
  bool migrated_ = true;
  bool becn_pending_ = false;
};

}  // namespace ibverify::transport
