#include "hw_tests/rigs/emulator/idle_watch.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <filesystem>

namespace ibverify::emulator {

IdleWatch::IdleWatch(int pid) : pid_(pid) { clock_getcpuclockid(pid, &clock_); }

// One thread could wake another that was already seen asleep, and then sleep before it is looked
// at. That would move the CPU clock.
bool IdleWatch::Idle() {
  const std::chrono::nanoseconds before = CpuTime();
  for (int pass = 0; pass < 2; ++pass) {
    if (!AllAsleep()) return false;
  }
  return CpuTime() == before;
}

std::chrono::nanoseconds IdleWatch::CpuTime() const {
  timespec time{};
  clock_gettime(clock_, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

bool IdleWatch::AllAsleep() {
  if (stat_files_.empty()) OpenFiles();
  for (const int file : stat_files_) {
    // "PID (NAME) STATE", sixteen numbers, then the number of threads. See proc(5).
    char line[512]{};
    const char* fields =
        pread(file, line, sizeof line - 1, 0) > 0 ? std::strrchr(line, ')') : nullptr;
    char state = 0;
    size_t threads = 0;
    if (fields != nullptr) {
      std::sscanf(fields,
                  ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %zu",
                  &state, &threads);
    }
    if (threads != stat_files_.size()) {
      CloseFiles();
      return false;
    }
    if (state != 'S' && state != 'T') return false;
  }
  return !stat_files_.empty();
}

void IdleWatch::OpenFiles() {
  std::error_code gone;
  for (std::filesystem::directory_iterator task(fmt::format("/proc/{}/task", pid_), gone), end;
       !gone && task != end; task.increment(gone)) {
    stat_files_.push_back(open((task->path() / "stat").c_str(), O_RDONLY | O_CLOEXEC));
  }
}

void IdleWatch::CloseFiles() {
  for (const int file : stat_files_) close(file);
  stat_files_.clear();
}

}  // namespace ibverify::emulator
