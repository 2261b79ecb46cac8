// kernel.log-clean: after each test, judges what the kernels that it used have logged.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "verify/evidence/result.h"

namespace ibverify {

struct KernelLog {
  std::string machine;
  std::string text;        // What it has logged since it was last read.
  std::string unreadable;  // Why that is not known; or empty.
};

// A rig holds one of these for as long as its kernels can be read. A report then fails the
// running test, and each test publishes kernel.log-clean.
class KernelLogWatch {
 public:
  // `read` gives the logs of the machines that have been used since its last call.
  explicit KernelLogWatch(std::function<std::vector<KernelLog>()> read);
  KernelLogWatch(const KernelLogWatch&) = delete;
  // Reads once more, for the end of the running test.
  ~KernelLogWatch();

  // Judges all that is unread, and keeps it under --keep. Nothing if no machine was used.
  static std::optional<Result> Judge();
  // Forgets the logs of the watches that have been destroyed.
  static void DiscardEnded();

 private:
  std::function<std::vector<KernelLog>()> read_;
};

}  // namespace ibverify
