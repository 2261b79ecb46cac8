#include "hw_tests/scenarios/lid_model.h"

#include <algorithm>

namespace ibverify::scenarios {
namespace {

unsigned LmcFor(const emulator::Devices& devices, PortId id, const SmConfig& config) {
  const NodeId at = devices.design().port(id).node;
  const bool has_lmc =
      !devices.design().IsSwitch(at) ||
      (config.Flag("lmc_esp0") && devices.switch_at(at).info.Get(IB_SW_ENHANCED_PORT0_F) != 0);
  return has_lmc ? config.Number("lmc") : 0;
}

}  // namespace

Result LidModel::Check(const Reach& reach, const SmConfig& config) {
  std::vector<Witness> witnesses;
  std::map<Lid, PortId> owners;
  for (const PortId id : reach.end_ports) {
    const Lid lid = reach.devices.port(id).lid();
    const unsigned lmc = reach.devices.port(id).lmc();
    const auto report = [&](const char* key, const std::string& what) {
      witnesses.push_back(
          Finding(fmt::format("{} has lid {}{}", reach.NameOf(id), lid, what), key));
    };
    const auto [before, is_new] = expected_.try_emplace(id, lid);
    if (lid == kNoLid || lid > kMaxUnicastLid || Raw(lid) % (1U << lmc) != 0) {
      report("invalid", fmt::format(", which is not valid with LMC {}", lmc));
    } else if (const unsigned wanted = LmcFor(reach.devices, id, config); lmc != wanted) {
      report("LMC", fmt::format(" with LMC {}, not {}", lmc, wanted));
    } else if (before->second != lid) {
      report("not kept", fmt::format(", not the lid {} that it should have kept", before->second));
    }
    before->second = lid;
    for (unsigned offset = 0; lid != kNoLid && offset < 1U << lmc; ++offset) {
      const auto [owner, is_free] = owners.try_emplace(lid + offset, id);
      if (is_free) continue;
      report("duplicate", fmt::format(" and LMC {}, but {} has lid {} too", lmc,
                                      reach.NameOf(owner->second), lid + offset));
      break;
    }
  }
  Result result = Judged(std::move(witnesses));
  result.summary = Count(result.violations, "wrong LID");
  return result;
}

void LidModel::LoseFile(const Reach& reach) {
  std::erase_if(expected_, [&](const auto& each) {
    return !reach.ports[each.first] || reach.devices.port(each.first).lid() != each.second;
  });
}

void LidModel::Restart(const Step& step, const Reach& reach, const SmConfig& config) {
  if (step.lmc.value_or(config.Number("lmc")) != config.Number("lmc") ||
      config.Flag("reassign_lids")) {
    return expected_.clear();
  }
  if (step.lid_file == LidFile::kKept) return;
  LoseFile(reach);
  if (step.lid_file == LidFile::kLost) return;
  // The file outranks what the ports hold.
  const auto size_of = [&](PortId id) { return 1U << LmcFor(reach.devices, id, config); };
  std::erase_if(expected_, [&](const auto& each) {
    const unsigned first = Raw(each.second);
    return std::ranges::any_of(step.stale_lids, [&](const LidRange& range) {
      return range.port == reach.devices.design().port(each.first).guid ||
             (range.first < first + size_of(each.first) && first <= range.last);
    });
  });
  for (const LidRange& range : step.stale_lids) {
    const PortId id = reach.devices.design().FindPort(range.port);
    if (id != kNone && range.last + 1U - range.first == size_of(id) &&
        range.first % size_of(id) == 0) {
      expected_[id] = Lid{range.first};
    }
  }
}

}  // namespace ibverify::scenarios
