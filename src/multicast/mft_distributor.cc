#include "src/multicast/mft_distributor.h"

#include <algorithm>
#include <utility>

namespace ibverify {

const MftDistributor::Masks& MftDistributor::Slot::Read() const {
  static constexpr Masks kZeros;
  return masks ? *masks : kZeros;
}

MftDistributor::Masks& MftDistributor::Slot::Write() {
  if (!masks) masks = std::make_unique<Masks>();
  return *masks;
}

BlockAddress MftDistributor::Switch::AddressOf(uint32_t index) const {
  return {static_cast<uint16_t>(index / positions()), static_cast<uint8_t>(index % positions())};
}

bool MftDistributor::Switch::IsDue(uint32_t index) const {
  const Slot& slot = slots[index];
  if (slot.transaction != 0) return false;
  const bool in_table = AddressOf(index).block * kMlidsPerBlock < limits.mlid_capacity;
  const bool differs = slot.Read().wanted != slot.Read().acknowledged;
  return in_table && (slot.doubtful || !slot.ever_sent || differs);
}

MftDistributor::MftDistributor(std::span<const SwitchLimits> switches, const Options& options)
    : m_key_(options.m_key), switches_(switches.size()) {
  for (NodeId at = 0; at < switches.size(); ++at) {
    switches_[at].limits = switches[at];
    switches_[at].untouched_blocks_empty = options.switches_start_empty;
  }
}

void MftDistributor::SetRoute(NodeId at, std::optional<std::vector<PortNum>> route) {
  if (route && route->size() > kMaxDirectedHops) route.reset();
  switches_[at].route = std::move(route);
  Schedule(at);
}

void MftDistributor::ManageTop(NodeId at) {
  switches_[at].top.emplace();
  Schedule(at);
}

uint16_t MftDistributor::WantedTop(const Switch& target) const {
  const unsigned count =
      std::min({block_count_ * kMlidsPerBlock, target.limits.mlid_capacity, kMlidCount});
  return Raw(kFirstMlid) + count - 1;
}

bool MftDistributor::TopIsDue(const Switch& target) const {
  return target.top && target.blocks_in_flight == 0 && target.top->IsDue(WantedTop(target));
}

void MftDistributor::Cover(Mlid top) {
  const unsigned blocks = IndexOf(top) / kMlidsPerBlock + 1;
  if (blocks <= block_count_) return;
  block_count_ = blocks;
  for (NodeId at = 0; at < switches_.size(); ++at) {
    Switch& target = switches_[at];
    while (target.slots.size() < size_t{blocks} * target.positions()) {
      target.slots.push_back({.ever_sent = target.untouched_blocks_empty});
      Consider(at, target.slots.size() - 1);
    }
    Schedule(at);
  }
}

void MftDistributor::Set(Mlid mlid, MftBit bit, bool set) {
  Switch& target = switches_[bit.at];
  if (IndexOf(mlid) >= target.limits.mlid_capacity || bit.port > target.limits.port_count) return;
  Cover(mlid);
  const uint32_t index = target.IndexOf(BlockAddress::Of(mlid, bit.port));
  Slot& slot = target.slots[index];
  const unsigned row = IndexOf(mlid) % kMlidsPerBlock;
  const unsigned mask = 1U << bit.port % kPortsPerPosition;
  if (((slot.Read().wanted[row] & mask) != 0) == set) return;
  slot.Write().wanted[row] ^= mask;
  Consider(bit.at, index);
}

void MftDistributor::Reset(NodeId at) {
  Switch& target = switches_[at];
  target.untouched_blocks_empty = false;
  for (uint32_t index = 0; index < target.slots.size(); ++index) {
    target.slots[index].doubtful = true;
    Consider(at, index);
  }
  if (target.top) target.top->Reset();
  Schedule(at);
}

void MftDistributor::Consider(NodeId at, uint32_t index) {
  Switch& target = switches_[at];
  if (!target.IsDue(index) || std::exchange(target.slots[index].queued, true)) return;
  target.queue.push_back(index);
  Schedule(at);
}

void MftDistributor::Schedule(NodeId at) {
  Switch& target = switches_[at];
  const bool has_work = !target.queue.empty() || TopIsDue(target);
  if (has_work && !std::exchange(target.waiting, true)) round_.push_back(at);
}

std::optional<MftDistributor::Request> MftDistributor::Next() {
  while (!round_.empty()) {
    const NodeId at = round_.front();
    round_.pop_front();
    Switch& target = switches_[at];
    target.waiting = false;
    while (target.route && !target.queue.empty()) {
      const uint32_t index = target.queue.front();
      target.queue.pop_front();
      target.slots[index].queued = false;
      if (!target.IsDue(index)) continue;  // It changed back while it waited.
      Schedule(at);
      return Send(at, index);
    }
    if (target.route && TopIsDue(target)) {
      return Request{at,
                     target.top->Send(WantedTop(target), NextTransaction(), *target.route, m_key_)};
    }
  }
  return std::nullopt;
}

uint32_t MftDistributor::NextTransaction() {
  if (++last_transaction_ == 0) ++last_transaction_;
  return last_transaction_;
}

MftDistributor::Request MftDistributor::Send(NodeId at, uint32_t index) {
  Switch& target = switches_[at];
  Slot& slot = target.slots[index];
  ++target.blocks_in_flight;
  if (target.top) target.top->ReadAgain();
  slot.transaction = NextTransaction();
  slot.was_doubtful = std::exchange(slot.doubtful, false);
  if (slot.masks) slot.masks->in_flight = slot.masks->wanted;
  const MftSmp smp{slot.transaction, target.AddressOf(index), slot.Read().wanted};
  return {at, EncodeMftSet(smp, *target.route, m_key_)};
}

void MftDistributor::OnResponse(NodeId from, const Mad& response) {
  Switch& target = switches_[from];
  if (const std::optional<SwitchInfoSmp> info = DecodeSwitchInfoSmp(response)) {
    if (target.top) target.top->OnResponse(WantedTop(target), *info);
  } else {
    OnBlockResponse(from, DecodeMftSmp(response));
  }
  Schedule(from);
}

void MftDistributor::OnBlockResponse(NodeId from, const MftSmp& smp) {
  Switch& target = switches_[from];
  if (smp.address.position >= target.positions() || smp.address.block >= block_count_) return;
  const uint32_t index = target.IndexOf(smp.address);
  Slot& slot = target.slots[index];
  const bool is_awaited = slot.transaction != 0 && slot.transaction == smp.transaction;
  target.blocks_in_flight -= is_awaited;
  if (!is_awaited) {
    if (smp.status != 0) return;
    // A Set that timed out took effect after all, perhaps on top of its retry.
    const Masks& masks = slot.Read();
    slot.doubtful |= smp.masks != (slot.transaction != 0 ? masks.in_flight : masks.acknowledged);
    slot.was_doubtful = true;
  } else if (smp.status != 0) {
    slot.transaction = 0;
    slot.doubtful |= slot.was_doubtful;
  } else {
    slot.transaction = 0;
    slot.ever_sent = true;
    if (smp.masks != slot.Read().acknowledged) slot.Write().acknowledged = smp.masks;
  }
  Consider(from, index);
}

void MftDistributor::OnTimeout(const Request& request) {
  Switch& target = switches_[request.to];
  if (const std::optional<SwitchInfoSmp> info = DecodeSwitchInfoSmp(request.mad)) {
    target.top->OnTimeout(info->transaction);
    return Schedule(request.to);
  }
  const MftSmp smp = DecodeMftSmp(request.mad);
  const uint32_t index = target.IndexOf(smp.address);
  Slot& slot = target.slots[index];
  if (slot.transaction != smp.transaction) return;
  --target.blocks_in_flight;
  slot.transaction = 0;
  slot.doubtful = true;  // It may be only the response that was lost.
  Consider(request.to, index);
}

MulticastTables MftDistributor::Wanted() const {
  MulticastTables tables;
  for (NodeId at = 0; at < switches_.size(); ++at) {
    const Switch& target = switches_[at];
    for (uint32_t index = 0; index < target.slots.size(); ++index) {
      const Slot& slot = target.slots[index];
      if (slot.masks) tables.SetBlock(at, target.AddressOf(index), slot.masks->wanted);
    }
  }
  return tables;
}

}  // namespace ibverify
