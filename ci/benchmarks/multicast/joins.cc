// Makes the same joins under OpenSM on ibsim and under our manager, and counts the MFT Sets.
//
// usage: joins RADIX GROUPS MEMBERS    on a two-level tree
#include <algorithm>

#include "hw_tests/rigs/registry.h"
#include "hw_tests/rigs/sim/sim_rig.h"
#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/random.h"
#include "src/fabric/generate/shapes.h"
#include "src/formats/multicast/mad_trace.h"
#include "src/multicast/multicast_manager.h"
#include "src/routing/router.h"
#include "verify/diff/diff.h"

namespace ibverify {
namespace {

constexpr unsigned kIbsimMlids = 1024;

struct Join {
  Mgid mgid;
  size_t host;
};

std::vector<Join> PickJoins(size_t hosts, unsigned groups, unsigned members) {
  std::vector<size_t> all(hosts);
  std::ranges::generate(all, [next = 0]() mutable { return next++; });
  Random random(1);
  std::vector<Join> joins;
  for (unsigned group = 1; group <= groups; ++group) {
    for (const size_t host : random.Sample(all, std::min<size_t>(members, hosts))) {
      joins.push_back({{0xFF12'401B'FFFF'0000, group}, host});
    }
  }
  return joins;
}

uint64_t SentByOpenSm(const Topology& tree, std::span<const Join> joins) {
  SimRig rig;
  Subnet& subnet = rig.subnet();
  subnet.Recable(tree);
  subnet.RestartSm({.engine = "ftree", .trace_mads = true});
  const std::vector<Host> hosts = rig.hosts();
  const EvidencePath log = subnet.TraceMads([&] {
    for (const Join& join : joins) subnet.Join(hosts[join.host], {Name(join.mgid)}).leave.Cancel();
  });
  uint64_t sent = 0;
  for (const auto& [block, sends] : ReadMftTrace(log, tree).blocks) sent += sends.count;
  return sent;
}

// Sends what is due, and returns the state that this leaves the switches in.
Evidence Distribute(const Topology& tree, MftDistributor& distributor, MftTrace& trace) {
  while (const auto request = distributor.Next()) {
    const MftSmp smp = DecodeMftSmp(request->mad);
    MftTrace::Sends& sends = trace.blocks[{tree.node(request->to).guid, smp.address}];
    ++sends.count;
    sends.last = smp.masks;
    distributor.OnResponse(request->to, request->mad);
  }
  Evidence state;
  state.fabric = {.topology = tree};
  state.Attach(distributor.Wanted());
  return state;
}

// Throws unless each join sends exactly the blocks that it changed.
uint64_t SentByUs(const Topology& tree, std::span<const Join> joins) {
  MulticastManager manager(tree, Route(tree).tables, {});
  manager.distributor().Cover(MlidAt(kIbsimMlids - 1));
  MftTrace bring_up;
  Evidence before = Distribute(tree, manager.distributor(), bring_up);
  fmt::print("ibverify, clearing {} MLIDs once at bring-up: {} MADs\n", kIbsimMlids,
             bring_up.blocks.size());
  uint64_t sent = 0;
  for (const Join& join : joins) {
    manager.groups().Join({join.mgid, tree.hosts()[join.host]});
    MftTrace trace;
    Evidence after = Distribute(tree, manager.distributor(), trace);
    for (const Result& result : Diff(before, after, {.trace = &trace})) {
      if (result.id.starts_with("mft.") && result.status != Status::kPass) {
        throw std::runtime_error(result.summary);
      }
    }
    sent += trace.blocks.size();
    before = std::move(after);
  }
  return sent;
}

int Main(const std::vector<std::string>& words) {
  if (words.size() > 1 && words[0] == "agent") {
    return std::ranges::find(Registered().agents, words[1], &AgentKind::name)
        ->run({words.begin() + 2, words.end()});
  }
  CatchInterrupts();
  const Topology tree = Pgft(FatTreeShape(2, std::stoi(words.at(0))));
  const std::vector<Join> joins =
      PickJoins(tree.hosts().size(), std::stoi(words.at(1)), std::stoi(words.at(2)));
  fmt::print("{} joins on {} hosts, simulated\n", joins.size(), tree.hosts().size());
  const uint64_t ours = SentByUs(AssignLids(tree), joins);
  fmt::print("ibverify: {} MADs, each for a block that changed\n", ours);
  const uint64_t theirs = SentByOpenSm(tree, joins);
  fmt::print("OpenSM: {} MADs, {:.0f}x as many\n", theirs, static_cast<double>(theirs) / ours);
  return 0;
}

}  // namespace
}  // namespace ibverify

int main(int argc, char** argv) {
  try {
    return ibverify::Main({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "joins: {}\n", error.what());
    return 2;
  }
}
