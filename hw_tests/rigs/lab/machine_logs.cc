#include "hw_tests/rigs/lab/machine_logs.h"

#include <fmt/core.h>

#include "hw_tests/rigs/kernel_log/reports.h"

namespace ibverify {
namespace {

constexpr size_t kReadAtOnce = 32;

ProcessSpec Dmesg() { return {.words = {"dmesg"}}; }

}  // namespace

void MachineLogs::WillUse(const std::string& name, const Host& host) {
  std::unique_lock lock(mutex_);
  Machine& machine = machines_[name];
  machine.used = true;
  lock.unlock();
  std::call_once(machine.first_use, [&] {
    Take(launch_(host, Dmesg())->Wait(kPatience), machine);
    machine.host = host;
  });
}

// Returns what is new in it.
std::string MachineLogs::Take(const ProcessResult& dmesg, Machine& machine) {
  if (!dmesg.ok()) {
    machine.unreadable = dmesg.err.substr(0, dmesg.err.find('\n'));
    if (machine.unreadable.empty()) {
      machine.unreadable = fmt::format("dmesg exited with {}", dmesg.exit_code);
    }
    return "";
  }
  std::string added(LogAfter(dmesg.out, machine.last_line));
  if (added.size() > 1) machine.last_line = added.substr(added.rfind('\n', added.size() - 2) + 1);
  return added;
}

std::vector<KernelLog> MachineLogs::ReadUsed() {
  std::vector<KernelLog> logs;
  std::vector<std::pair<std::string, std::unique_ptr<Job>>> jobs;
  const auto collect = [&] {
    for (const auto& [name, job] : std::exchange(jobs, {})) {
      Machine& machine = machines_.at(name);
      std::string text = job ? Take(job->Wait(kPatience), machine) : "";
      logs.push_back({name, std::move(text), machine.unreadable});
    }
  };
  for (auto& [name, machine] : machines_) {
    // A first use that threw has left no host; no command ran there.
    if (!std::exchange(machine.used, false) || machine.host.name.empty()) continue;
    jobs.emplace_back(name, machine.unreadable.empty() ? launch_(machine.host, Dmesg()) : nullptr);
    if (jobs.size() == kReadAtOnce) collect();
  }
  collect();
  return logs;
}

}  // namespace ibverify
