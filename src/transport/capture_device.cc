#include "src/transport/capture_device.h"

#include <endian.h>

#include <cstring>
#include <stdexcept>

#include "src/transport/wire.h"

namespace ibverify::transport {
namespace {

enum class ErfType : uint8_t { kInfiniBand = 21, kOpaSnoop = 28, kOpa9B = 29 };

struct ErfHeader {
  uint64_t time;  // Seconds in 32.32 fixed point, little-endian. The rest is big-endian.
  ErfType type;
  uint8_t flags = 0x04;  // Records vary in length.
  uint16_t record_size;
  uint16_t lost = 0;
  uint16_t wire_size;
};

// hfi1's snoop header, the only framing that marks a packet as 16B. Little-endian.
struct SnoopHeader {
  uint8_t port = 1;
  uint8_t inbound = 0;
  std::array<uint8_t, 6> reserved{};
  uint64_t pbc;
};

}  // namespace

void MakeErfRecord(Link link, std::chrono::microseconds time, const OutgoingPacket& packet,
                   std::vector<uint8_t>& record) {
  const bool is_16b = packet.header->format == HeaderFormat::k16B;
  if (link == Link::kInfiniBand && (is_16b || packet.payload.size() > 4096)) {
    throw std::invalid_argument("InfiniBand carries 9B packets of up to 4096 payload bytes");
  }
  const size_t framing = sizeof(ErfHeader) + (is_16b ? sizeof(SnoopHeader) : 0);
  record.assign(framing, 0);
  AppendPacket(*packet.header, packet.payload, record);
  if (link == Link::kInfiniBand) record.insert(record.end(), 2, 0);
  if (is_16b) {
    constexpr uint64_t kBypass = 1 << 28;
    const uint64_t words = (sizeof(SnoopHeader::pbc) + record.size() - framing) / 4;
    const SnoopHeader snoop{.pbc = htole64(kBypass | words)};
    std::memcpy(&record[sizeof(ErfHeader)], &snoop, sizeof snoop);
  }
  const uint64_t microseconds = time.count();
  const ErfHeader erf{
      .time =
          htole64(microseconds / 1'000'000 << 32 | (microseconds % 1'000'000 << 32) / 1'000'000),
      .type = link == Link::kInfiniBand ? ErfType::kInfiniBand
                                        : (is_16b ? ErfType::kOpaSnoop : ErfType::kOpa9B),
      .record_size = htobe16(record.size()),
      .wire_size = htobe16(record.size() - sizeof(ErfHeader))};
  std::memcpy(record.data(), &erf, sizeof erf);
}

bool CaptureDevice::Send(const OutgoingPacket& packet) {
  MakeErfRecord(link_, ++time_, packet, record_);
  writer_.Write(time_, record_);
  return true;
}

}  // namespace ibverify::transport
