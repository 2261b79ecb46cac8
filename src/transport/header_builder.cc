#include "src/transport/header_builder.h"

#include <endian.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace ibverify::transport {
namespace {

constexpr uint32_t kLrhSize = 8;
constexpr uint32_t k16BSize = 16;
constexpr uint32_t kGrhSize = 40;
constexpr uint32_t kBthSize = 12;
constexpr uint32_t kIcrcSize = 4;
constexpr uint32_t kTailSize = 1;
constexpr uint32_t kPermissive16B = 0xFFFFFF;
constexpr uint32_t kFirstMulticast16B = 0xF00000;

template <class Word>
uint8_t* Put(uint8_t* to, Word word) {
  std::memcpy(to, &word, sizeof word);
  return to + sizeof word;
}
uint8_t* Put16(uint8_t* to, uint16_t value) { return Put<uint16_t>(to, htobe16(value)); }
uint8_t* Put32(uint8_t* to, uint32_t value) { return Put<uint32_t>(to, htobe32(value)); }
uint8_t* Put64(uint8_t* to, uint64_t value) { return Put<uint64_t>(to, htobe64(value)); }
// Unlike all that follows it, the 16B header is little-endian.
void PutLittle32(uint8_t* to, uint32_t value) { Put<uint32_t>(to, htole32(value)); }

void Validate(const Path& path) {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) throw std::invalid_argument(rule);
  };
  const uint32_t max_lid = path.format == HeaderFormat::k16B ? 0xFFFFFF : 0xFFFF;
  require(path.dlid <= max_lid && path.port.lid <= max_lid, "LIDs have 16 bits in 9B, 24 in 16B");
  require(path.port.lmc <= 7, "the LMC is at most 7");
  require(path.port.lid % (1U << path.port.lmc) == 0, "a base LID has its low LMC bits clear");
  require(path.sl < 16 && path.vl < 32, "the SL has 4 bits and the SC 5");
  require(path.destination_qp <= 0xFFFFFF, "a QP number has 24 bits");
  require(!path.global || path.global->flow_label <= 0xFFFFF, "a flow label has 20 bits");
}

bool CarriesGrh(const Path& path) {
  const bool multicast = path.dlid >= kFirstMulticast16B && path.dlid != kPermissive16B;
  return path.global && (path.format == HeaderFormat::k9B || multicast);
}

uint32_t SourceLid(const Path& path) {
  if (path.format == HeaderFormat::k16B && path.port.lid == 0) return kPermissive16B;
  return path.port.lid | (path.source_path_bits & ((1U << path.port.lmc) - 1));
}

void PutLrh(uint8_t* to, const Path& path) {
  const unsigned next_header = CarriesGrh(path) ? 3 : 2;
  Put16(to, (path.vl & 15) << 12 | path.sl << 4 | next_header);
  Put16(to + 2, path.dlid);
  Put16(to + 6, SourceLid(path));
}

void Put16B(uint8_t* to, const Path& path) {
  constexpr uint32_t kL2Type = 2;
  const uint32_t l4_type = CarriesGrh(path) ? 0x0A : 0x09;
  const uint32_t dlid = path.dlid;
  PutLittle32(to + 4, kL2Type << 29 | path.vl << 20 | (dlid & 0xFFFFF));
  PutLittle32(to + 8, uint32_t{path.pkey} << 16 | (dlid >> 20) << 12 |
                          (SourceLid(path) >> 20) << 8 | l4_type);
}

void PutGrh(uint8_t* to, const GlobalRoute& route) {
  constexpr uint8_t kNextHeaderBth = 0x1B;
  Put32(to, 6U << 28 | route.traffic_class << 20 | route.flow_label);
  to[6] = kNextHeaderBth;
  to[7] = route.hop_limit;
  std::ranges::copy(route.sgid, to + 8);
  std::ranges::copy(route.dgid, to + 24);
}

// Returns where the headers end.
[[gnu::always_inline]] inline uint8_t* PutExtensions(uint8_t* to, Operation operation,
                                                     const Extensions& from) {
  const auto target = [&] { return Put32(Put64(to, from.remote_address), from.rkey); };
  const auto reth = [&] { return Put32(target(), from.dma_length); };
  const auto aeth = [&] {
    return Put32(to, uint32_t{from.syndrome} << 24 | (from.msn & 0xFFFFFF));
  };
  switch (operation) {
    case Operation::kSendLastImmediate:
    case Operation::kSendOnlyImmediate:
    case Operation::kWriteLastImmediate:
      return Put32(to, from.immediate);
    case Operation::kSendLastInvalidate:
    case Operation::kSendOnlyInvalidate:
      return Put32(to, from.invalidate_rkey);
    case Operation::kWriteFirst:
    case Operation::kWriteOnly:
    case Operation::kReadRequest:
      return reth();
    case Operation::kWriteOnlyImmediate:
      return Put32(reth(), from.immediate);
    case Operation::kReadResponseFirst:
    case Operation::kReadResponseLast:
    case Operation::kReadResponseOnly:
    case Operation::kAcknowledge:
      return aeth();
    case Operation::kAtomicAcknowledge:
      return Put64(aeth(), from.original);
    case Operation::kCompareSwap:
    case Operation::kFetchAdd:
      return Put64(Put64(target(), from.swap_or_add), from.compare);
    default:
      return to;
  }
}

bool IsMiddle(Operation operation) {
  return operation == Operation::kSendMiddle || operation == Operation::kWriteMiddle ||
         operation == Operation::kReadResponseMiddle;
}

uint64_t Shape(const PacketFields& fields) {
  return uint64_t{fields.payload_size} << 16 | fields.solicited << 8 |
         static_cast<uint8_t>(fields.operation);
}

}  // namespace

HeaderBuilder::HeaderBuilder(const Path& path)
    : bth_word0_(static_cast<uint32_t>(path.service) << 24 | path.pkey),
      bth_word1_(path.destination_qp),
      has_grh_(CarriesGrh(path)) {
  Validate(path);
  header_.format = path.format;
  if (path.format == HeaderFormat::k9B) {
    PutLrh(header_.storage.data(), path);
    header_.bth_offset = kLrhSize;
  } else {
    Put16B(header_.storage.data(), path);
    header_.bth_offset = k16BSize;
    slid_low_ = SourceLid(path) & 0xFFFFF;
  }
  if (has_grh_) {
    PutGrh(&header_.storage[header_.bth_offset], *path.global);
    header_.bth_offset += kGrhSize;
  }
}

template <HeaderFormat kFormat>
[[gnu::always_inline]] inline void HeaderBuilder::Rebuild(const PacketFields& fields,
                                                          const Extensions& extensions) {
  constexpr bool kIs16B = kFormat == HeaderFormat::k16B;
  constexpr uint32_t kAlignment = kIs16B ? 8 : 4;
  constexpr uint32_t kTrailer = kIs16B ? kIcrcSize + kTailSize : kIcrcSize;
  // Byte stores may alias anything, so all else is read before the first.
  const PacketFields packet = fields;
  const uint32_t becn = becn_pending_;
  const uint32_t migrated = migrated_;
  const uint32_t bth_offset = header_.bth_offset;
  const bool may_reuse = IsMiddle(packet.operation) && migrated && !has_grh_ && !becn;
  reusable_shape_ = may_reuse ? Shape(packet) : kNoShape;
  becn_pending_ = false;

  uint8_t* const start = header_.storage.data();
  uint8_t* const bth = start + bth_offset;
  const uint32_t size = PutExtensions(bth + kBthSize, packet.operation, extensions) - start;
  const uint32_t unpadded = size + packet.payload_size + kTrailer;
  const uint32_t pad = -unpadded % kAlignment;
  const uint32_t total = unpadded + pad;
  const uint32_t word0 = bth_word0_ | static_cast<uint32_t>(packet.operation) << 24 |
                         packet.solicited << 23 | pad << 20;
  if constexpr (kIs16B) {
    // The third pad bit takes MigReq's place.
    PutLittle32(start, becn << 31 | total / 8 << 20 | slid_low_);
    Put32(Put32(bth, word0), bth_word1_ | migrated << 31);
  } else {
    Put16(start + 4, total / 4);
    Put32(Put32(bth, word0 | migrated << 22), bth_word1_ | becn << 30);
  }
  if (has_grh_) Put16(bth - kGrhSize + 4, total - bth_offset);
  header_.size = size;
  header_.pad = pad;
}

const Header& HeaderBuilder::Build(const PacketFields& fields, const Extensions& extensions) {
  if (Shape(fields) == reusable_shape_) {
    ++reused_;
  } else if (header_.format == HeaderFormat::k9B) {
    Rebuild<HeaderFormat::k9B>(fields, extensions);
  } else {
    Rebuild<HeaderFormat::k16B>(fields, extensions);
  }
  Put32(&header_.storage[header_.bth_offset + 8], uint32_t{fields.ack_request} << 31 | fields.psn);
  return header_;
}

void HeaderBuilder::RequestBecn() {
  becn_pending_ = true;
  reusable_shape_ = kNoShape;
}

void HeaderBuilder::SetMigration(Migration state) {
  migrated_ = state == Migration::kMigrated;
  reusable_shape_ = kNoShape;
}

}  // namespace ibverify::transport
