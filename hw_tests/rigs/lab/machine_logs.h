// Reads the kernel logs of the lab's machines with dmesg.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "hw_tests/rigs/kernel_log/watch.h"
#include "hw_tests/rigs/rig.h"

namespace ibverify {

class MachineLogs {
 public:
  using Launch = std::function<std::unique_ptr<Job>(const Host&, const ProcessSpec&)>;

  explicit MachineLogs(Launch launch) : launch_(std::move(launch)) {}

  // Call before each command on the machine. The first call notes where its log ends, so that
  // older reports do not count. Thread-safe.
  void WillUse(const std::string& machine, const Host& host);

 private:
  struct Machine {
    std::once_flag first_use;
    Host host;
    std::string last_line;
    std::string unreadable;
    bool used = false;
  };

  std::vector<KernelLog> ReadUsed();
  static std::string Take(const ProcessResult& dmesg, Machine& machine);

  const Launch launch_;
  std::mutex mutex_;
  std::map<std::string, Machine> machines_;
  KernelLogWatch watch_{[this] { return ReadUsed(); }};
};

}  // namespace ibverify
