// The OpenSM that is master of an emulated subnet, through restarts and handovers.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "hw_tests/rigs/emulator/emulator.h"
#include "hw_tests/scenarios/scenario.h"
#include "src/formats/input/local_files.h"

namespace ibverify::scenarios {

// Each function that gives the SM work returns once it is idle again, or throws SmFailure.
class MasterSm {
 public:
  // `quiet` is how long an SM must be idle before its work counts as done.
  MasterSm(emulator::Emulator& emulator, ProcessSpec program, SmConfig config, Duration quiet);

  void Start(PortId port);
  void Restart(const Step& step);
  // Starts a second SM, and lets it take over by its priority or after the master's death.
  void Replace(PortId successor, bool by_priority);
  void Repartition(const std::string& partitions);
  // `known` are the ports that the SM could reach before the change.
  void TellOfChange(Alert alert, const std::vector<bool>& known);
  void Sweep();
  void Settle() { emulator_.Settle(quiet_); }

  emulator::SmProcess& process() const { return *process_; }
  PortId port() const { return port_; }
  const SmConfig& config() const { return config_; }
  const std::string& folder() const { return folder_->path(); }
  // The engine that made the present tables, which may not be the one asked for.
  const std::string& engine() const { return engine_; }
  bool says_subnet_is_up() const { return subnet_up_; }
  std::string Version() const;
  std::string Log() const { return earlier_logs_ + Contents(folder() + "/opensm.log"); }

 private:
  emulator::SmProcess& Launch(const std::string& folder, PortId port);
  void Configure(const std::string& folder, unsigned priority, bool may_take_over) const;
  void AwaitSweep();
  std::string NewLog();

  emulator::Emulator& emulator_;
  const ProcessSpec program_;
  SmConfig config_;
  const Duration quiet_;
  std::unique_ptr<TemporaryFolder> folder_ = std::make_unique<TemporaryFolder>();
  emulator::SmProcess* process_ = nullptr;
  PortId port_ = kNone;
  std::map<Lid, unsigned> traps_sent_;
  size_t log_read_ = 0;
  std::string earlier_logs_;  // Of the masters on other hosts.
  std::string engine_;
  bool subnet_up_ = false;
};

}  // namespace ibverify::scenarios
