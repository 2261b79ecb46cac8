#include "src/live/explore.h"

#include <infiniband/mad.h>

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

// A node that has left this many requests unanswered is asked no more, as each takes seconds.
constexpr unsigned kMostSilences = 3;

// A request for the NodeInfo of whatever is behind a port.
struct Probe {
  FoundEnd from;
  SmpTarget target;
  std::optional<NodeInfo> answer;
};

struct Question {
  FoundEnd about;
  uint16_t attribute;
};

std::string NameOf(uint16_t attribute) {
  if (attribute == IB_ATTR_NODE_DESC) return "NodeDescription";
  return attribute == IB_ATTR_SWITCH_INFO ? "SwitchInfo" : "PortInfo";
}

class Explorer {
 public:
  Explorer(MadPort& port, const MKeys& keys) : port_(port), keys_(keys) {}

  Exploration Run() && {
    std::vector<Probe> probes{{.target = {.m_key = keys_.Of(port_.local().smi.guid)}}};
    Send(probes);
    if (!probes[0].answer) {
      throw InputError(fmt::format("{} port {} does not answer; does it need --m-key?",
                                   port_.local().smi.device, port_.local().smi.number));
    }
    found_.local = Add(probes[0]);
    std::vector<FoundEnd> entries{found_.local};
    while (!entries.empty()) {
      Ask(std::exchange(questions_, {}));
      probes = ProbesFrom(entries);
      Send(probes);
      entries = Record(probes);
    }
    FindFdr10();
    return std::move(found_);
  }

 private:
  FoundPort& At(FoundEnd end) { return found_.nodes[end.node].ports[end.port]; }

  void Send(std::vector<Probe>& probes) {
    port_.GetAll(
        probes.size(),
        [&](size_t i) -> std::optional<Get> {
          if (probes[i].target.route.size() > kMaxRouteLength) return std::nullopt;
          return Get{&probes[i].target, IB_ATTR_NODE_INFO};
        },
        [&](size_t i, Answer answer) {
          if (answer.data == nullptr) return;
          const NodeInfo info(answer.data);
          if (info.entry_port <= info.port_count) probes[i].answer = info;
        });
  }

  // Adds the node if it is new, and queues the questions that its answer raises.
  FoundEnd Add(const Probe& probe) {
    const NodeInfo& info = *probe.answer;
    const auto [entry, is_new] = by_guid_.try_emplace(info.guid, found_.nodes.size());
    const FoundEnd end{entry->second, info.entry_port};
    if (is_new) {
      found_.nodes.push_back({.info = info, .ports = std::vector<FoundPort>(info.port_count + 1)});
      silence_counts_.push_back(0);
      questions_.push_back({end, IB_ATTR_NODE_DESC});
    }
    FoundNode& node = found_.nodes[end.node];
    FoundPort& agent = node.ports[node.is_switch() ? 0 : end.port];
    if (agent.target) return end;
    agent.guid = info.port_guid;
    agent.target = probe.target;
    if (!node.is_switch()) {
      questions_.push_back({end, IB_ATTR_PORT_INFO});
      return end;
    }
    questions_.push_back({end, IB_ATTR_SWITCH_INFO});
    for (unsigned number = 0; number <= info.port_count; ++number) {
      node.ports[number].guid = info.port_guid;
      questions_.push_back({{end.node, static_cast<PortNum>(number)}, IB_ATTR_PORT_INFO});
    }
    return end;
  }

  void Store(const Question& question, uint8_t* data) {
    FoundNode& node = found_.nodes[question.about.node];
    const char* text = reinterpret_cast<const char*>(data);
    switch (question.attribute) {
      case IB_ATTR_NODE_DESC:
        node.description.assign(text, strnlen(text, IB_SMP_DATA_SIZE));
        break;
      case IB_ATTR_SWITCH_INFO:
        node.switch_info.emplace(data);
        break;
      case IB_ATTR_PORT_INFO:
        At(question.about).info.emplace(data);
        break;
      default:
        At(question.about).fdr10 = mad_get_field(data, 0, IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F) & 1;
    }
  }

  void Ask(const std::vector<Question>& questions) {
    port_.GetAll(
        questions.size(),
        [&](size_t i) -> std::optional<Get> {
          const auto [about, attribute] = questions[i];
          const bool of_port = attribute != IB_ATTR_NODE_DESC && attribute != IB_ATTR_SWITCH_INFO;
          if (silence_counts_[about.node] < kMostSilences) {
            return Get{&*found_.nodes[about.node].AgentOf(about.port).target, attribute,
                       of_port ? about.port : 0U};
          }
          NoteSilence(questions[i]);
          return std::nullopt;
        },
        [&](size_t i, Answer answer) {
          if (answer.data != nullptr) return Store(questions[i], answer.data);
          silence_counts_[questions[i].about.node] += !answer.refused;
          NoteSilence(questions[i]);
        });
  }

  void NoteSilence(const Question& question) {
    if (question.attribute == IB_ATTR_MLNX_EXT_PORT_INFO) return;  // A node need not have it.
    found_.silences.push_back({.kind = Silence::Kind::kAttribute,
                               .node = found_.nodes[question.about.node].info.guid,
                               .attribute = NameOf(question.attribute)});
  }

  bool MayRunAtFdr10(FoundEnd end) {
    const FoundNode& node = found_.nodes[end.node];
    const std::optional<PortInfo>& info = At(end).info;
    const std::optional<PortInfo>& agent = node.AgentOf(end.port).info;
    return info && agent && info->link_up() && HasNvidiaAttributes(node.info) &&
           info->Rate(*agent).speed == Speed::kQdr;
  }

  // Both ends of a cable run at one speed, so only one of them is asked.
  void FindFdr10() {
    std::vector<Question> questions;
    for (size_t node = 0; node < found_.nodes.size(); ++node) {
      for (PortNum number = 1; number <= found_.nodes[node].info.port_count; ++number) {
        const FoundEnd end{node, number};
        const std::optional<FoundEnd> peer = At(end).peer;
        if (!peer || !MayRunAtFdr10(end) || (peer->node < node && MayRunAtFdr10(*peer))) continue;
        questions.push_back({end, IB_ATTR_MLNX_EXT_PORT_INFO});
      }
    }
    // Neighbours in this order are on different nodes, so no agent is swamped.
    std::ranges::stable_sort(questions, {}, [](const Question& each) { return each.about.port; });
    Ask(questions);
    for (const Question& each : questions) At(*At(each.about).peer).fdr10 |= At(each.about).fdr10;
  }

  // Only where a link is up, as an SMP sent into any other port counts as a discard.
  std::vector<Probe> ProbesFrom(const std::vector<FoundEnd>& entries) {
    std::vector<Probe> probes;
    for (const FoundEnd entry : entries) {
      const FoundNode& node = found_.nodes[entry.node];
      if (!node.is_switch() && entry != found_.local) continue;
      for (PortNum number = 1; number <= node.info.port_count; ++number) {
        const FoundPort& port = node.ports[number];
        if (port.peer || !port.info || !port.info->link_up()) continue;
        SmpTarget target{node.AgentOf(number).target->route, keys_.Behind(port.guid, number)};
        target.route.push_back(number);
        probes.push_back({{entry.node, number}, std::move(target)});
      }
    }
    return probes;
  }

  // Whether what answered has the GUID of another node, which was found before.
  bool IsTwin(const Probe& probe) {
    const auto known = by_guid_.find(probe.answer->guid);
    if (known == by_guid_.end()) return false;
    const FoundNode& node = found_.nodes[known->second];
    if (node.info.type != probe.answer->type || node.info.port_count != probe.answer->port_count) {
      return true;
    }
    const FoundEnd end{known->second, probe.answer->entry_port};
    const FoundPort& port = At(end);
    if (At(probe.from).peer) return At(probe.from).peer != end;
    if (port.peer || (port.info && !port.info->link_up())) return true;
    // That port was probed at the same time, and leads to some other node.
    const auto own = leads_to_.find(&port);
    return own != leads_to_.end() && own->second != found_.nodes[probe.from.node].info.guid;
  }

  // Returns where the new nodes and end ports were entered.
  std::vector<FoundEnd> Record(const std::vector<Probe>& probes) {
    leads_to_.clear();
    for (const Probe& probe : probes) {
      if (probe.answer) leads_to_[&At(probe.from)] = probe.answer->guid;
    }
    std::vector<FoundEnd> entries;
    for (const Probe& probe : probes) {
      if (!probe.answer) continue;
      if (IsTwin(probe)) {
        NoteBehind(probe, Silence::Kind::kTwin);
        continue;
      }
      const size_t asked = questions_.size();
      const FoundEnd end = Add(probe);
      if (questions_.size() > asked) entries.push_back(end);
      At(probe.from).peer = end;
      At(end).peer = probe.from;
    }
    for (const Probe& probe : probes) {
      if (!probe.answer) unanswered_.push_back(probe);
    }
    if (entries.empty()) NoteUnanswered();
    return entries;
  }

  // A cable that was found from its other end is no silence.
  void NoteUnanswered() {
    for (const Probe& probe : unanswered_) {
      if (!At(probe.from).peer) NoteBehind(probe, Silence::Kind::kPeer);
    }
  }

  void NoteBehind(const Probe& probe, Silence::Kind kind) {
    found_.silences.push_back({.kind = kind,
                               .node = found_.nodes[probe.from.node].info.guid,
                               .port = probe.from.port,
                               .twin = probe.answer ? probe.answer->guid : Guid{}});
  }

  MadPort& port_;
  const MKeys& keys_;
  Exploration found_;
  std::unordered_map<Guid, size_t> by_guid_;
  std::vector<unsigned> silence_counts_;  // By node.
  std::vector<Question> questions_;
  std::vector<Probe> unanswered_;
  std::unordered_map<const FoundPort*, Guid> leads_to_;  // From the latest probes.
};

}  // namespace

// Bull's devices have NVIDIA's chips, and a simulator states no vendor.
bool HasNvidiaAttributes(const NodeInfo& node) {
  constexpr uint32_t kMellanox = 0x0002C9;
  constexpr uint32_t kBull = 0x00119F;
  return node.vendor_id == kMellanox || node.vendor_id == kBull || node.vendor_id == 0;
}

Exploration Explore(MadPort& port, const MKeys& keys) { return Explorer(port, keys).Run(); }

}  // namespace ibverify
