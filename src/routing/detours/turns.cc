#include "src/routing/detours/turns.h"

namespace ibverify::routing {

Turns::Turns(const Tree& tree, int64_t search_steps)
    : tree_(tree), verdicts_(tree.size()), in_use_(tree.size()), steps_left_(search_steps) {}

size_t Turns::Index(const PortGroup& in, const PortGroup& out) const {
  const std::span<const PortGroup> groups = tree_.groups(out.near);
  return (in.reverse - groups[0].id) * groups.size() + (out.id - groups[0].id);
}

bool Turns::Permitted(const PortGroup& in, const PortGroup& out) const {
  const int level = tree_.level(out.near);
  if (in.reverse == out.id || tree_.level(out.far) == level) return false;
  if (tree_.level(in.near) < level || tree_.level(out.far) < level) return true;
  return !verdicts_[out.near].empty() && verdicts_[out.near][Index(in, out)] == Verdict::kPermitted;
}

bool Turns::Request(const PortGroup& in, const PortGroup& out) {
  if (Permitted(in, out)) return true;
  if (steps_left_ <= 0) return false;
  const size_t groups = tree_.groups(out.near).size();
  verdicts_[out.near].resize(groups * groups);
  Verdict& verdict = verdicts_[out.near][Index(in, out)];
  if (verdict == Verdict::kRefused) return false;
  // Between two such turns a cycle only climbs and descends, so it stays above them.
  std::vector<bool> within = WithAncestors(out.near);
  verdict = Reaches(out, in, within) ? Verdict::kRefused : Verdict::kPermitted;
  if (verdict == Verdict::kPermitted) in_use_ = std::move(within);
  return verdict == Verdict::kPermitted;
}

std::vector<bool> Turns::WithAncestors(NodeId at) const {
  std::vector<bool> marked = in_use_;
  for (std::vector<NodeId> stack{at}; !stack.empty();) {
    const NodeId next = stack.back();
    stack.pop_back();
    if (marked[next]) continue;
    marked[next] = true;
    for (const PortGroup& group : tree_.up(next)) stack.push_back(group.far);
  }
  return marked;
}

bool Turns::Reaches(const PortGroup& from, const PortGroup& to, const std::vector<bool>& within) {
  std::vector<bool> seen(tree_.groups().size());
  std::vector<const PortGroup*> queue{&from};
  for (size_t i = 0; i < queue.size(); ++i) {
    const PortGroup& in = *queue[i];
    steps_left_ -= tree_.groups(in.far).size();
    for (const PortGroup& out : tree_.groups(in.far)) {
      if (!within[out.far] || seen[out.id] || !Permitted(in, out)) continue;
      if (out.id == to.id) return true;
      seen[out.id] = true;
      queue.push_back(&out);
    }
  }
  return false;
}

}  // namespace ibverify::routing
