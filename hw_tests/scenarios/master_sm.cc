#include "hw_tests/scenarios/master_sm.h"

#include <fmt/core.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "src/formats/input/output_file.h"

namespace ibverify::scenarios {
namespace {

using emulator::SmFailure;
using emulator::SmProcess;

constexpr unsigned kLowPriority = 1;
constexpr unsigned kMasterPriority = 7;
constexpr unsigned kHighPriority = 14;

constexpr uint16_t kLinkStateChanged = 128;
constexpr uint16_t kBadQKey = 258;  // Like the sweep timer, it starts a light sweep.
constexpr unsigned kMostTraps = 8;  // OpenSM ignores a switch after ten in a short time.
constexpr unsigned kMostSweeps = 3;

}  // namespace

MasterSm::MasterSm(emulator::Emulator& emulator, ProcessSpec program, SmConfig config,
                   Duration quiet)
    : emulator_(emulator),
      program_(std::move(program)),
      config_(std::move(config)),
      quiet_(quiet) {}

// A standby polls often, but gives the master up only when told that it may. A busy machine
// therefore cannot bring a takeover about.
void MasterSm::Configure(const std::string& folder, unsigned priority, bool may_take_over) const {
  SmConfig config = config_;
  config.OverrideWith({.settings = {{"sm_priority", std::to_string(priority)},
                                    {"ignore_other_sm", "FALSE"},
                                    {"sminfo_polling_timeout", "10"},
                                    {"polling_retry_number", may_take_over ? "1" : "1000000"}}});
  WriteSmConfig(config, folder);
}

SmProcess& MasterSm::Launch(const std::string& folder, PortId port) {
  const Guid guid = emulator_.devices().design().port(port).guid;
  ProcessSpec spec = program_;
  spec.words.insert(spec.words.end(), {"--config=opensm.conf", fmt::format("--guid={}", guid)});
  spec.environment["OSM_CACHE_DIR"] = spec.environment["OSM_TMP_DIR"] = spec.directory = folder;
  return emulator_.StartSm(spec, port);
}

void MasterSm::Start(PortId port) {
  port_ = port;
  traps_sent_.clear();
  engine_.clear();
  Configure(folder(), kMasterPriority, false);
  process_ = &Launch(folder(), port);
  AwaitSweep();
}

void MasterSm::Restart(const Step& step) {
  emulator_.KillSm(*process_);
  if (step.lmc) config_.settings["lmc"] = std::to_string(*step.lmc);
  const std::string path = folder() + "/guid2lid";
  if (step.lid_file == LidFile::kLost) std::filesystem::remove(path);
  if (step.lid_file == LidFile::kStale) {
    std::string text;
    for (const LidRange& range : step.stale_lids) {
      text += fmt::format("{} {:#06x} {:#06x}\n\n", range.port, range.first, range.last);
    }
    WriteFile(path, text);
  }
  Start(port_);
}

void MasterSm::Replace(PortId successor, bool by_priority) {
  auto folder = std::make_unique<TemporaryFolder>();
  Configure(folder->path(), by_priority ? kHighPriority : kLowPriority, false);
  SmProcess& next = Launch(folder->path(), successor);
  emulator_.Settle();
  earlier_logs_ = Log();
  std::swap(folder_, folder);
  log_read_ = 0;
  traps_sent_.clear();
  const std::string log = NewLog();
  engine_ = LastEngineIn(log);
  if ((log.find("Entering MASTER state") != std::string::npos) != by_priority) {
    throw SmFailure(by_priority ? "the master did not hand over to an SM of higher priority"
                                : "an SM of lower priority did not stand by for the master");
  }
  emulator_.KillSm(*std::exchange(process_, &next));
  port_ = successor;
  Configure(this->folder(), kMasterPriority, true);
  process_->Signal(SIGHUP);
  if (!by_priority) {
    const uint64_t gets = emulator_.tally().gets;
    if (!emulator_.ServeUntil([&] { return emulator_.tally().gets > gets; },
                              std::chrono::seconds(2))) {
      throw SmFailure("the standby did not take over from a master that died");
    }
  }
  AwaitSweep();
  Configure(this->folder(), kMasterPriority, false);
}

void MasterSm::Repartition(const std::string& partitions) {
  config_.files[kPartitionFile] = partitions;
  Configure(folder(), kMasterPriority, false);
  Sweep();
}

void MasterSm::TellOfChange(Alert alert, const std::vector<bool>& known) {
  const emulator::Devices& devices = emulator_.devices();
  const std::vector<bool> reached = devices.ReachedFrom(port());
  const auto may_send_trap = [&](NodeId at) {
    const PortId self = devices.design().PortOf(at, 0);
    return known[self] && reached[self] && devices.port(self).lid() != kNoLid &&
           devices.switch_at(at).info.Get(IB_SW_STATE_CHANGE_F) != 0 &&
           traps_sent_[devices.port(self).lid()] < kMostTraps;
  };
  NodeId sender = 0;
  while (sender < devices.design().switch_count() && !may_send_trap(sender)) ++sender;
  if (alert == Alert::kSignal || sender == devices.design().switch_count() || !subnet_up_ ||
      !config_.Flag("sweep_on_trap", true)) {
    return Sweep();
  }
  const Lid lid = devices.port(devices.design().PortOf(sender, 0)).lid();
  const auto send = [&] {
    ++traps_sent_[lid];
    emulator_.SendTrap(*process_, lid, alert == Alert::kLightSweep ? kBadQKey : kLinkStateChanged);
  };
  send();
  const uint64_t gets = emulator_.tally().gets;
  if (alert == Alert::kTwoTraps &&
      emulator_.ServeUntil([&] { return emulator_.tally().gets > gets; }, quiet_)) {
    send();
  }
  AwaitSweep();
}

void MasterSm::Sweep() {
  process_->Signal(SIGHUP);
  AwaitSweep();
}

// After a sweep that ends in errors, OpenSM counts on its timer for another, and here it has none.
// A link that it takes down to change its MTU or its VLs makes a switch ask for another too.
void MasterSm::AwaitSweep() {
  const emulator::Devices& devices = emulator_.devices();
  for (unsigned sweeps = 1;; ++sweeps) {
    Settle();
    const std::string log = NewLog();
    if (std::string engine = LastEngineIn(log); !engine.empty()) engine_ = std::move(engine);
    subnet_up_ = log.find("SUBNET UP") != std::string::npos;
    bool again = !subnet_up_ && log.find("Errors during initialization") != std::string::npos;
    const std::vector<bool> reached = devices.ReachedFrom(port_);
    for (NodeId at = 0; subnet_up_ && at < devices.design().switch_count(); ++at) {
      again |= reached[devices.design().PortOf(at, 0)] &&
               devices.switch_at(at).info.Get(IB_SW_STATE_CHANGE_F) != 0;
    }
    if (!again || sweeps == kMostSweeps) return;
    process_->Signal(SIGHUP);
  }
}

std::string MasterSm::NewLog() {
  std::ifstream file(folder() + "/opensm.log");
  std::string text;
  std::getline(file.seekg(log_read_), text, '\0');
  log_read_ += text.size();
  return text;
}

std::string MasterSm::Version() const { return VersionIn(Log()); }

}  // namespace ibverify::scenarios
