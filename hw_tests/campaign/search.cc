#include "hw_tests/campaign/search.h"

#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <algorithm>
#include <map>
#include <set>

#include "hw_tests/subnet/spare.h"
#include "src/fabric/generate/failures.h"
#include "src/fabric/generate/shapes.h"
#include "src/formats/write/ibnetdiscover.h"

namespace ibverify {
namespace {

// Damage is kept as a list, so that shrinking can take it back.
struct DamagedTree {
  Topology whole;
  std::vector<PortId> cuts;
  std::vector<NodeId> absent;

  Topology Build() const { return WithoutNodes(whole.Unplugged(cuts), absent); }
  bool Usable() const {
    const Topology topology = Build();
    return topology.hosts().size() >= 2 && InOnePiece(topology) && EveryLeafHasAHost(topology);
  }

 private:
  static bool EveryLeafHasAHost(const Topology& topology) {
    std::set<NodeId> with_hosts;
    for (const PortId host : topology.hosts()) with_hosts.insert(topology.Neighbour(host));
    const auto is_leaf = [](const Node& node) { return node.description.starts_with("L1_"); };
    return std::cmp_equal(std::ranges::count_if(topology.nodes(), is_leaf), with_hosts.size());
  }
};

unsigned Between(unsigned least, unsigned most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

DamagedTree PickTree() {
  PgftShape shape{.down = {Between(1, 4), Between(2, 4)},
                  .up = {1, Between(2, 3)},
                  .parallel = {1, Between(0, 4) == 4 ? 2U : 1U}};
  if (Between(0, 3) != 0) {
    shape.down.push_back(Between(2, 4));
    shape.up.push_back(Between(1, 3));
    shape.parallel.push_back(1);
  }
  DamagedTree tree{.whole = Pgft(shape)};
  const std::vector<PortId> cables = SwitchCables(tree.whole);
  for (unsigned count = Between(0, 5); count > 0; --count) {
    const PortId cable = cables[Between(0, cables.size() - 1)];
    if (IsSpare(tree.whole.Unplugged(tree.cuts), cable)) tree.cuts.push_back(cable);
  }
  return tree;
}

// The same tree less one switch, one host or one cut.
rc::Seq<DamagedTree> Smaller(const DamagedTree& tree) {
  std::vector<DamagedTree> smaller;
  const size_t nodes = tree.Build().nodes().size();
  // Those just tried in vain come last.
  const NodeId first = tree.absent.empty() ? 0 : tree.absent.back();
  for (NodeId i = 0; i < tree.whole.nodes().size(); ++i) {
    DamagedTree without = tree;
    without.absent.push_back((first + i) % tree.whole.nodes().size());
    if (without.Build().nodes().size() < nodes) smaller.push_back(std::move(without));
  }
  for (size_t i = 0; i < tree.cuts.size(); ++i) {
    std::vector<PortId>& cuts = smaller.emplace_back(tree).cuts;
    cuts.erase(cuts.begin() + i);
  }
  std::erase_if(smaller, [](const DamagedTree& each) { return !each.Usable(); });
  return rc::seq::fromContainer(std::move(smaller));
}

}  // namespace

std::optional<Counterexample> Search(const FaultFinder& find_fault, int cases, uint64_t seed) {
  std::optional<Counterexample> found;
  std::exception_ptr trouble;                 // With the rig, which must not pass for a fault.
  std::map<std::string, std::string> faults;  // Shrinking comes by the same fabric often.
  int passed = 0;
  const auto property = [&] {
    const Topology topology = (*rc::gen::shrink(rc::gen::exec(PickTree), &Smaller)).Build();
    const auto [known, is_new] = faults.try_emplace(IbnetdiscoverText(topology));
    std::string& fault = known->second;
    try {
      if (is_new && !trouble) fault = find_fault(topology);
    } catch (const std::exception&) {
      trouble = std::current_exception();
    }
    passed += !found && fault.empty();
    if (fault.empty() || (found && fault != found->fault)) return true;
    if (!found) found = {fault, topology, topology.hosts().size(), passed};
    found->topology = topology;
    return false;
  };
  rc::detail::TestParams params;
  params.seed = seed;
  params.maxSuccess = cases;
  rc::detail::TestListenerAdapter silent;
  const auto result =
      rc::detail::checkTestable(property, rc::detail::TestMetadata(), params, silent);
  if (trouble) std::rethrow_exception(trouble);
  if (!found && !result.is<rc::detail::SuccessResult>()) {
    throw std::logic_error("rapidcheck could not generate the cases");
  }
  return found;
}

uint64_t ConfiguredSeed() { return rc::detail::configuration().testParams.seed; }
int ConfiguredCases() { return rc::detail::configuration().testParams.maxSuccess; }

}  // namespace ibverify
