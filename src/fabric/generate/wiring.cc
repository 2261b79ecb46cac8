#include "src/fabric/generate/wiring.h"

#include "src/fabric/input_error.h"
#include "src/fabric/topology_builder.h"

namespace ibverify {
namespace {

constexpr uint64_t kFirstCaGuid = 0x0002c90000100000;
constexpr uint64_t kFirstSwitchGuid = 0x0002c90000200000;

}  // namespace

Wiring::Handle Wiring::AddSwitch(std::string name) {
  boxes_.push_back({std::move(name), NodeType::kSwitch});
  return boxes_.size() - 1;
}

Wiring::Handle Wiring::AddCa(std::string name) {
  ++ca_count_;
  boxes_.push_back({std::move(name), NodeType::kCa});
  return boxes_.size() - 1;
}

Wiring::End Wiring::NextPort(Handle box) {
  if (boxes_[box].port_count == kMaxPortNum) {
    throw InputError(fmt::format("{} would need over {} ports", boxes_[box].name, kMaxPortNum));
  }
  return {box, ++boxes_[box].port_count};
}

void Wiring::Connect(Handle a, Handle b) {
  const End first = NextPort(a);
  cables_.emplace_back(first, NextPort(b));
}

Topology Wiring::Build() const {
  std::vector<NodeFacts> nodes;
  uint64_t next_ca = kFirstCaGuid;
  uint64_t next_switch = kFirstSwitchGuid;
  for (const Box& box : boxes_) {
    const uint64_t guid = box.type == NodeType::kSwitch
                              ? next_switch++
                              : std::exchange(next_ca, next_ca + box.port_count + 1);
    nodes.push_back({Guid{guid}, box.type, box.name, box.port_count});
  }
  const auto facts = [&](End end) {
    const NodeFacts& node = nodes[end.box];
    return PortFacts{.node = node,
                     .number = end.port,
                     .guid = Guid{Raw(node.guid) + (node.type == NodeType::kCa ? end.port : 0)},
                     .rate = {4, Speed::kQdr},
                     .state = PortState::kActive};
  };
  TopologyBuilder builder;
  for (const NodeFacts& node : nodes) {
    if (node.type == NodeType::kSwitch) builder.AddPort({.node = node});
  }
  for (const auto& [a, b] : cables_) builder.AddCable(facts(a), facts(b));
  return builder.Build();
}

}  // namespace ibverify
