#include "src/fabric/multicast/multicast_tables.h"

#include <algorithm>
#include <bit>

namespace ibverify {

void MulticastTables::Set(Mlid mlid, MftBit bit) {
  if (by_mlid_.size() <= IndexOf(mlid)) by_mlid_.resize(IndexOf(mlid) + 1);
  std::vector<MftBit>& bits = by_mlid_[IndexOf(mlid)];
  if (bits.empty() || bits.back() < bit) return bits.push_back(bit);
  const auto place = std::ranges::lower_bound(bits, bit);
  if (*place != bit) bits.insert(place, bit);
}

void MulticastTables::SetBlock(NodeId at, BlockAddress address, const MftBlock& block) {
  const unsigned first = address.block * kMlidsPerBlock;
  for (unsigned index = first; index < std::min(first + kMlidsPerBlock, kMlidCount); ++index) {
    for (unsigned mask = block[index - first]; mask != 0; mask &= mask - 1) {
      const unsigned port = address.position * kPortsPerPosition + std::countr_zero(mask);
      Set(MlidAt(index), {at, static_cast<PortNum>(port)});
    }
  }
}

void MulticastTables::Clear(Mlid mlid, MftBit bit) {
  if (IndexOf(mlid) < by_mlid_.size()) std::erase(by_mlid_[IndexOf(mlid)], bit);
  while (!by_mlid_.empty() && by_mlid_.back().empty()) by_mlid_.pop_back();
}

std::span<const MftBit> MulticastTables::Bits(Mlid mlid) const {
  if (IndexOf(mlid) >= by_mlid_.size()) return {};
  return by_mlid_[IndexOf(mlid)];
}

std::span<const MftBit> MulticastTables::Bits(Mlid mlid, NodeId at) const {
  const std::span<const MftBit> bits = Bits(mlid);
  return {std::ranges::lower_bound(bits, at, {}, &MftBit::at),
          std::ranges::upper_bound(bits, at, {}, &MftBit::at)};
}

bool MulticastTables::Has(Mlid mlid, MftBit bit) const {
  return std::ranges::binary_search(Bits(mlid), bit);
}

MftBlock MulticastTables::Block(NodeId at, BlockAddress address) const {
  MftBlock block{};
  for (unsigned row = 0; row < kMlidsPerBlock; ++row) {
    for (const MftBit bit : Bits(MlidAt(address.block * kMlidsPerBlock + row), at)) {
      if (bit.port / kPortsPerPosition != address.position) continue;
      block[row] |= 1U << bit.port % kPortsPerPosition;
    }
  }
  return block;
}

std::vector<Mlid> MulticastTables::Mlids() const {
  std::vector<Mlid> mlids;
  for (unsigned index = 0; index < by_mlid_.size(); ++index) {
    if (!by_mlid_[index].empty()) mlids.push_back(MlidAt(index));
  }
  return mlids;
}

}  // namespace ibverify
