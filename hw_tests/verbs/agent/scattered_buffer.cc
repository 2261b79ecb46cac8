#include "hw_tests/verbs/agent/scattered_buffer.h"

#include <algorithm>

namespace ibverify::verbs {
namespace {

constexpr uint32_t kGuardSize = 13;
constexpr uint8_t kGuard = 0xA5;

}  // namespace

ScatteredBuffer::ScatteredBuffer(const Endpoint& endpoint, uint32_t capacity, uint32_t parts)
    : memory_(capacity + (parts + 1) * kGuardSize, kGuard), region_(endpoint.Register(memory_)) {
  // Parts grow in size, so that their ends fall everywhere in a packet.
  const auto start = [&](uint64_t part) { return capacity * part * part / parts / parts; };
  for (uint32_t part = 0; part < parts; ++part) {
    const auto size = static_cast<uint32_t>(start(part + 1) - start(part));
    const uint8_t* address = &memory_[start(part) + uint64_t{part + 1} * kGuardSize];
    if (size > 0) list_.push_back({reinterpret_cast<uintptr_t>(address), size, region_->lkey});
  }
}

void ScatteredBuffer::Fill(std::span<const uint8_t> bytes) {
  for (const ibv_sge& part : list_) {
    std::ranges::copy(bytes.first(part.length), &memory_[OffsetOf(part)]);
    bytes = bytes.subspan(part.length);
  }
}

Arrival ScatteredBuffer::Inspect(uint32_t length) const {
  const auto changed = [](std::span<const uint8_t> bytes) {
    return static_cast<uint32_t>(bytes.size() - std::ranges::count(bytes, kGuard));
  };
  Arrival arrival{.length = length, .stray_bytes = changed(memory_)};
  for (const ibv_sge& part : list_) {
    const std::span written(&memory_[OffsetOf(part)], std::min(length, part.length));
    arrival.crc = Crc(written, arrival.crc);
    arrival.stray_bytes -= changed(written);
    length -= written.size();
  }
  return arrival;
}

RemoteBuffer ScatteredBuffer::remote() const {
  return {reinterpret_cast<uintptr_t>(&memory_[kGuardSize]), region_->rkey};
}

}  // namespace ibverify::verbs
