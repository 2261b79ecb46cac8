#include "src/live/adaptive.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace ibverify {
namespace {

constexpr uint16_t kPrivateLftInfo = 0xFF10;
constexpr uint16_t kArInfo = 0xFF20;

// A simulated switch hands an attribute that it does not know to the SM that runs on it,
// which logs an error and never answers.
bool MayPassOnToItsSm(const FoundNode& node) {
  return node.info.vendor_id == 0 && node.ports[0].info && node.ports[0].info->has_sm();
}

// Calls `take` for each switch that answers, if only with a refusal. A silence takes
// seconds, so a model of switch that has only ever been silent is soon left alone.
void AskSwitches(MadPort& port, const Discovery& fabric, uint16_t attribute,
                 const std::function<void(NodeId, Answer)>& take) {
  constexpr unsigned kMostSilences = 3;
  struct Model {
    unsigned silences = 0;
    bool answers = false;
  };
  std::map<uint16_t, Model> models;  // By device id.
  std::vector<NodeId> order(fabric.topology.switch_count());
  std::iota(order.begin(), order.end(), 0);
  const auto doubtful = std::stable_partition(
      order.begin(), order.end(), [&](NodeId at) { return !MayPassOnToItsSm(fabric.nodes[at]); });
  const auto ask = [&](std::span<const NodeId> switches, unsigned most_silences) {
    port.GetAll(
        switches.size(),
        [&](size_t i) -> std::optional<Get> {
          const NodeInfo& node = fabric.nodes[switches[i]].info;
          const Model& model = models[node.device_id];
          if (!HasNvidiaAttributes(node)) {
            take(switches[i], {.refused = true});
          } else if (model.answers || model.silences < most_silences) {
            return Get{&fabric.TargetOfSwitch(switches[i]), attribute};
          }
          return std::nullopt;
        },
        [&](size_t i, Answer answer) {
          Model& model = models[fabric.nodes[switches[i]].info.device_id];
          if (answer.data == nullptr && !answer.refused) {
            ++model.silences;
            return;
          }
          model.answers = true;
          take(switches[i], answer);
        });
  };
  ask({order.begin(), doubtful}, kMostSilences);
  ask({doubtful, order.end()}, 0);
}

}  // namespace

AdaptiveSettings ReadAdaptiveSettings(MadPort& port, const Discovery& fabric) {
  const Topology& topology = fabric.topology;
  std::map<NodeId, AdaptiveSettings::Switch> known;
  AskSwitches(port, fabric, kArInfo, [&](NodeId at, Answer answer) {
    if (answer.refused) return;
    const uint8_t* info = answer.data;
    known[at] = {.enabled = (info[3] & 0x01) != 0,
                 .shield = (info[3] & 0x10) != 0,
                 .by_sl = (info[0] & 0x10) != 0,
                 .sl_mask = static_cast<uint16_t>(info[8] << 8 | info[9])};
  });

  // Where the switch does not say, a LinearFDBTop of 0 shows private tables, provided that
  // an SM has been there.
  std::vector<bool> has_private_tables(topology.switch_count());
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    const std::optional<SwitchInfo>& info = fabric.nodes[at].switch_info;
    has_private_tables[at] =
        info && info->unicast_top == kNoLid && topology.PortsOf(at)[0].lid != kNoLid;
  }
  AskSwitches(port, fabric, kPrivateLftInfo, [&](NodeId at, Answer answer) {
    has_private_tables[at] = !answer.refused && answer.data[3] != 0;
  });

  AdaptiveSettings settings;
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    if (!known.contains(at) && !has_private_tables[at]) continue;
    AdaptiveSettings::Switch& each = settings.switches.emplace_back(known[at]);
    each.guid = topology.node(at).guid;
    each.private_tables = has_private_tables[at];
    each.where = SettingsOrigin(each.guid);
  }
  return settings;
}

}  // namespace ibverify
