// A message's memory, in unaligned parts with guard bytes around each.
#pragma once

#include "hw_tests/verbs/agent/endpoint.h"

namespace ibverify::verbs {

class ScatteredBuffer {
 public:
  // A part is never empty, so a small buffer may have fewer.
  ScatteredBuffer(const Endpoint& endpoint, uint32_t capacity, uint32_t parts);

  void Fill(std::span<const uint8_t> bytes);
  // As it stands if `length` bytes were written to it.
  Arrival Inspect(uint32_t length) const;

  std::vector<ibv_sge>& list() { return list_; }
  RemoteBuffer remote() const;  // Of a buffer in one part.

 private:
  size_t OffsetOf(const ibv_sge& part) const {
    return part.addr - reinterpret_cast<uintptr_t>(memory_.data());
  }

  std::vector<uint8_t> memory_;
  Owned<ibv_mr> region_;
  std::vector<ibv_sge> list_;
};

}  // namespace ibverify::verbs
