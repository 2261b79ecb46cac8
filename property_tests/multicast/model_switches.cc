#include "property_tests/multicast/model_switches.h"

#include <infiniband/umad_sm.h>
#include <infiniband/umad_types.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace ibverify {
namespace {

void Require(bool holds, const char* otherwise) {
  if (!holds) throw std::logic_error(otherwise);
}

MftBlock MasksOf(const Mad& mad) {
  const auto smp = std::bit_cast<umad_smp>(mad);
  MftBlock masks;
  for (size_t row = 0; row < masks.size(); ++row)
    masks[row] = smp.data[2 * row] << 8 | smp.data[2 * row + 1];
  return masks;
}

}  // namespace

ModelSwitches::ModelSwitches(const Topology& topology, std::vector<unsigned> capacities,
                             MftDistributor& distributor)
    : topology_(topology), capacities_(std::move(capacities)), distributor_(distributor) {}

void ModelSwitches::Cover(Mlid top) { managed_mlids_ = std::max(managed_mlids_, IndexOf(top) + 1); }

void ModelSwitches::Reboot(NodeId at) {
  std::erase_if(written_, [&](const auto& entry) { return entry.first.first == at; });
  std::erase_if(known_, [&](const Block& block) { return block.first == at; });
}

std::vector<ModelSwitches::Block> ModelSwitches::ManagedBlocks() const {
  std::vector<Block> blocks;
  for (NodeId at = 0; at < topology_.switch_count(); ++at) {
    for (uint16_t block = 0; block * 32U < std::min(managed_mlids_, capacities_[at]); ++block) {
      for (uint8_t position = 0; position * 16 <= topology_.node(at).port_count; ++position) {
        blocks.push_back({at, {block, position}});
      }
    }
  }
  return blocks;
}

MftBlock ModelSwitches::Content(const Block& block) const {
  const auto found = written_.find(block);
  return found == written_.end() ? MftBlock{0x0003, 0x0001} : found->second;
}

ModelSwitches::Block ModelSwitches::Receive(const MftDistributor::Request& request) const {
  const auto smp = std::bit_cast<umad_smp>(request.mad);
  Require(smp.base_version == UMAD_BASE_VERSION && smp.class_version == 1 &&
              smp.mgmt_class == UMAD_CLASS_SUBN_DIRECTED_ROUTE && smp.method == UMAD_METHOD_SET &&
              be16toh(smp.attr_id) == UMAD_SM_ATTR_MCAST_FT && smp.status == 0 &&
              smp.hop_ptr == 0 && smp.dr_slid == 0xFFFF && smp.dr_dlid == 0xFFFF,
          "the MAD is no directed-route Set of the MFT");
  NodeId at = topology_.port(topology_.hosts().front()).node;
  for (unsigned hop = 1; hop <= smp.hop_cnt; ++hop) {
    const PortId exit = topology_.PortOf(at, smp.initial_path[hop]);
    Require(exit != kNone && topology_.port(exit).cabled(), "the route takes a port with no cable");
    at = topology_.Neighbour(exit);
  }
  Require(at == request.to, "the route ends at another node");
  const uint32_t block = be32toh(smp.attr_mod) & 0x0FFF'FFFF;
  const uint32_t position = be32toh(smp.attr_mod) >> 28;
  Require(block * 32 < capacities_[at], "the block is beyond the switch's capacity");
  Require(block * 32 < managed_mlids_, "the block is past the table's end");
  Require(position * 16 <= topology_.node(at).port_count, "the switch has no such ports");
  return {at, {static_cast<uint16_t>(block), static_cast<uint8_t>(position)}};
}

void ModelSwitches::Answer(const MftDistributor::Request& request, uint16_t status) {
  auto smp = std::bit_cast<umad_smp>(request.mad);
  smp.method = UMAD_METHOD_GET_RESP;
  smp.status = htobe16(UMAD_SMP_DIRECTION | status);
  smp.tid |= htobe64(uint64_t{7} << 32);  // As the kernel does.
  distributor_.OnResponse(request.to, std::bit_cast<Mad>(smp));
}

bool ModelSwitches::Send(MadFate fate) {
  const std::optional<MftDistributor::Request> request = distributor_.Next();
  if (!request) return false;
  const Block block = Receive(*request);
  if (fate == MadFate::kRejected) {
    Answer(*request, UMAD_STATUS_INVALID_ATTR_VALUE);
    return true;
  }
  if (fate != MadFate::kLost && fate != MadFate::kLate) written_[block] = MasksOf(request->mad);
  if (fate == MadFate::kLate) late_.emplace_back(block, *request);
  known_.insert(block);
  if (fate == MadFate::kAnswered) {
    Answer(*request, 0);
  } else if (fate == MadFate::kAnswerSlow) {
    slow_.push_back(*request);
  } else {
    known_.erase(block);
    distributor_.OnTimeout(*request);
  }
  return true;
}

bool ModelSwitches::DeliverLate() {
  if (late_.empty()) return false;
  const auto [block, request] = late_.back();
  late_.pop_back();
  if (Content(block) != MasksOf(request.mad)) known_.erase(block);
  written_[block] = MasksOf(request.mad);
  Answer(request, 0);
  return true;
}

bool ModelSwitches::DeliverSlowAnswer() {
  if (slow_.empty()) return false;
  Answer(slow_.back(), 0);
  slow_.pop_back();
  return true;
}

size_t ModelSwitches::LowerBound(const MulticastTables& wanted) const {
  return std::ranges::count_if(ManagedBlocks(), [&](const Block& block) {
    return !known_.contains(block) || Content(block) != wanted.Block(block.first, block.second);
  });
}

MulticastTables ModelSwitches::Tables() const {
  MulticastTables tables;
  for (const Block& block : ManagedBlocks())
    tables.SetBlock(block.first, block.second, Content(block));
  return tables;
}

}  // namespace ibverify
