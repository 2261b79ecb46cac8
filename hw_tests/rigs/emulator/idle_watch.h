// Tells whether another process has nothing to do, however busy the machine is.
#pragma once

#include <chrono>
#include <ctime>
#include <vector>

namespace ibverify::emulator {

class IdleWatch {
 public:
  explicit IdleWatch(int pid);
  IdleWatch(const IdleWatch&) = delete;
  ~IdleWatch() { CloseFiles(); }

  // Whether there was a moment during the call at which all its threads slept. A thread that waits
  // for a core or a disk does not sleep. Reads one file of /proc for each thread, twice.
  bool Idle();
  // The CPU time that it has used; 0 once it is gone.
  std::chrono::nanoseconds CpuTime() const;

 private:
  bool AllAsleep();
  void OpenFiles();
  void CloseFiles();

  int pid_;
  clockid_t clock_{};
  std::vector<int> stat_files_;  // One for each thread.
};

}  // namespace ibverify::emulator
