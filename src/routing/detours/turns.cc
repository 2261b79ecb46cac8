#include "src/routing/detours/turns.h"

namespace ibverify::routing {

Turns::Turns(const Tree& tree, int64_t search_steps)
    : tree_(&tree), verdicts_(tree.size()), in_use_(tree.size()), steps_left_(search_steps) {}

bool Turns::Open(const PortGroup& in, const PortGroup& out) const {
  const int level = tree_->level(out.near);
  if (in.reverse == out.id || tree_->level(in.near) <= level || tree_->level(out.far) <= level) {
    return false;
  }
  return verdicts_[out.near].empty() || verdicts_[out.near][Index(in, out)] == Verdict::kUnasked;
}

bool Turns::Request(const PortGroup& in, const PortGroup& out) {
  const Turn turn{&in, &out};
  return Permitted(in, out) || (Open(in, out) && RequestAll({&turn, 1}));
}

bool Turns::RequestAll(std::span<const Turn> turns) {
  if (turns.empty()) return true;
  if (steps_left_ <= 0) return false;
  // Between two such turns a cycle only climbs and descends, so it stays above them.
  std::vector<uint8_t> within = WithAncestors(turns);
  Record(turns, Verdict::kPermitted);
  if (LeadToACycle(turns, within)) {
    Record(turns, turns.size() == 1 ? Verdict::kRefused : Verdict::kUnasked);
    return false;
  }
  in_use_ = std::move(within);
  return true;
}

void Turns::RequestEach(std::span<const Turn> turns) {
  if (RequestAll(turns) || turns.size() == 1) return;
  RequestEach(turns.first(turns.size() / 2));
  RequestEach(turns.subspan(turns.size() / 2));
}

void Turns::Record(std::span<const Turn> turns, Verdict verdict) {
  for (const auto& [in, out] : turns) {
    const size_t groups = tree_->groups(out->near).size();
    verdicts_[out->near].resize(groups * groups);
    verdicts_[out->near][Index(*in, *out)] = verdict;
  }
}

std::vector<uint8_t> Turns::WithAncestors(std::span<const Turn> turns) const {
  std::vector<uint8_t> marked = in_use_;
  std::vector<NodeId> stack;
  for (const Turn& turn : turns) stack.push_back(turn.out->near);
  while (!stack.empty()) {
    const NodeId next = stack.back();
    stack.pop_back();
    if (std::exchange(marked[next], 1) != 0) continue;
    for (const PortGroup& group : tree_->up(next)) stack.push_back(group.far);
  }
  return marked;
}

// A depth-first search over groups. There was no cycle before, so any has one of `turns` in it.
bool Turns::LeadToACycle(std::span<const Turn> turns, std::span<const uint8_t> within) {
  enum class Mark : uint8_t { kNew, kOnPath, kDone };
  struct Step {
    const PortGroup* in;
    std::span<const PortGroup> untried;
  };
  std::vector<Mark> marks(tree_->groups().size());
  std::vector<Step> path;
  const auto enter = [&](const PortGroup& group) {
    marks[group.id] = Mark::kOnPath;
    path.push_back({&group, tree_->groups(group.far)});
    steps_left_ -= std::ssize(path.back().untried);
  };
  for (const Turn& turn : turns) {
    if (marks[turn.in->id] == Mark::kNew) enter(*turn.in);
    while (!path.empty()) {
      auto& [in, untried] = path.back();
      if (untried.empty()) {
        marks[in->id] = Mark::kDone;
        path.pop_back();
        continue;
      }
      const PortGroup& out = untried.front();
      untried = untried.subspan(1);
      if (within[out.far] == 0 || marks[out.id] == Mark::kDone || !Permitted(*in, out)) continue;
      if (marks[out.id] == Mark::kOnPath) return true;
      enter(out);
    }
  }
  return false;
}

}  // namespace ibverify::routing
