#include "hw_tests/scenarios/shrink.h"

#include <algorithm>

#include "src/fabric/generate/failures.h"

namespace ibverify::scenarios {
namespace {

using Edit = std::function<void(Scenario&)>;

template <class Items, class Locate>
void AddRemovals(const Items& items, size_t fewest_left, Locate locate, std::vector<Edit>& edits) {
  for (size_t count = items.size() - std::min(items.size(), fewest_left); count > 0; count /= 2) {
    for (size_t first = 0; first + count <= items.size(); first += count) {
      edits.emplace_back([=](Scenario& scenario) {
        Items& shorter = locate(scenario);
        shorter.erase(shorter.begin() + first, shorter.begin() + first + count);
      });
    }
  }
}

void AddFabricEdits(const Scenario& scenario, std::vector<Edit>& edits) {
  const Topology& fabric = scenario.fabric;
  const NodeId sm = fabric.port(fabric.FindPort(scenario.sm_port)).node;
  const auto remove = [&](const std::vector<NodeId>& nodes) {
    edits.emplace_back([nodes](Scenario& each) { each.fabric = WithoutNodes(each.fabric, nodes); });
  };
  // One host less on every leaf leaves a regular tree regular.
  std::map<NodeId, NodeId> one_on_each;
  for (const PortId host : fabric.hosts()) {
    if (fabric.port(host).node != sm) one_on_each[fabric.Neighbour(host)] = fabric.port(host).node;
  }
  std::vector<NodeId> hosts;
  for (const auto& [leaf, host] : one_on_each) hosts.push_back(host);
  if (!hosts.empty()) remove(hosts);

  std::vector<NodeId> nodes;
  for (NodeId id = 0; id < fabric.nodes().size(); ++id) {
    if (id != sm) nodes.push_back(id);
  }
  for (size_t count = std::max<size_t>(nodes.size() / 4, 1); count > 0; count /= 2) {
    for (size_t first = 0; first + count <= nodes.size(); first += count) {
      remove({nodes.begin() + first, nodes.begin() + first + count});
    }
  }
  for (const PortId cable : SwitchCables(fabric)) {
    edits.emplace_back([cable](Scenario& each) {
      each.fabric = WithoutNodes(each.fabric.Unplugged({&cable, 1}), {});
    });
  }
}

void AddStepEdits(const Step& step, size_t index, std::vector<Edit>& edits) {
  const auto at = [index](Scenario& scenario) -> Step& { return scenario.steps[index]; };
  AddRemovals(
      step.places, 1, [at](Scenario & each) -> auto& { return at(each).places; }, edits);
  AddRemovals(
      step.stale_lids, 0, [at](Scenario & each) -> auto& { return at(each).stale_lids; }, edits);
  if (step.count > 1) edits.emplace_back([at](Scenario& each) { at(each).count = 1; });
  if (step.lmc) edits.emplace_back([at](Scenario& each) { at(each).lmc.reset(); });
  if (step.alert != Alert::kSignal) {
    edits.emplace_back([at](Scenario& each) { at(each).alert = Alert::kSignal; });
  }
}

// Each makes the scenario smaller in one way. Those that gain the most come first.
std::vector<Edit> EditsOf(const Scenario& scenario) {
  std::vector<Edit> edits;
  AddRemovals(
      scenario.steps, 0, [](Scenario & each) -> auto& { return each.steps; }, edits);
  for (const auto& [name, value] : scenario.config.settings) {
    edits.emplace_back([name = name](Scenario& each) { each.config.settings.erase(name); });
  }
  for (const auto& [name, text] : scenario.config.files) {
    edits.emplace_back([name = name](Scenario& each) { each.config.files.erase(name); });
  }
  if (!scenario.older.empty()) edits.emplace_back([](Scenario& each) { each.older.clear(); });
  AddFabricEdits(scenario, edits);
  for (size_t i = 0; i < scenario.steps.size(); ++i) AddStepEdits(scenario.steps[i], i, edits);
  return edits;
}

// Drops what refers to nodes that are gone.
Scenario Tidied(Scenario scenario) {
  const Topology& fabric = scenario.fabric;
  std::erase_if(scenario.older, [&](Guid node) { return fabric.FindNode(node) == kNone; });
  for (Step& step : scenario.steps) {
    std::erase_if(step.places, [&](Place place) { return PortOf(fabric, place) == kNone; });
  }
  return scenario;
}

}  // namespace

// After an edit that works, the search goes on from that edit, as those before it were just tried.
Scenario Shrink(const Scenario& scenario, const std::function<bool(const Scenario&)>& still_fails,
                unsigned most_tries) {
  Scenario best = scenario;
  std::vector<Edit> edits = EditsOf(best);
  for (size_t next = 0, in_vain = 0; in_vain < edits.size() && most_tries > 0;) {
    Scenario smaller = best;
    edits[next %= edits.size()](smaller);
    smaller = Tidied(std::move(smaller));
    const Topology& fabric = smaller.fabric;
    const bool has_sm = std::ranges::count(fabric.hosts(), fabric.FindPort(smaller.sm_port)) != 0;
    most_tries -= has_sm;
    if (has_sm && still_fails(smaller)) {
      best = std::move(smaller);
      edits = EditsOf(best);
      in_vain = 0;
    } else {
      ++next;
      ++in_vain;
    }
  }
  return best;
}

}  // namespace ibverify::scenarios
