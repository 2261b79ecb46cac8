// One case of a property that runs kernel code: what it did, and how it failed.
#pragma once

#include <fmt/core.h>

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "hw_tests/driver/kernel/kernel.h"

namespace ibverify::driver {

// Faults that Linux is known to have, by their keys in the shipped baseline.
// docs/driver-rig.md describes each.
namespace known {
inline constexpr std::string_view kPathBits = "9b-path-bits-unmasked";
inline constexpr std::string_view kAhgOffset = "16b-ahg-edits-wrong-word";
inline constexpr std::string_view kInvalidateRestart = "send-with-invalidate-restarts-wrongly";
inline constexpr std::string_view kLocalOperationStalls = "local-operation-stalls";
inline constexpr std::string_view kRnrStalls = "rnr-nak-leaves-read-wait";
inline constexpr std::string_view kTxreqStalls = "stalls-without-txreq";
inline constexpr std::string_view kTidReadMiscounted = "tid-read-resend-miscounts";
inline constexpr std::string_view kTidReadWrongPages = "tid-read-into-wrong-pages";
inline constexpr std::string_view kRingShrinks = "failed-post-shrinks-ring";
inline constexpr std::string_view kBusyPeerReaped = "busy-connection-reaped";
inline constexpr std::string_view kShortSrqUnmap = "short-srq-unmaps-unmapped-pages";
}  // namespace known

class Case {
 public:
  struct Failure : std::runtime_error {
    using std::runtime_error::runtime_error;
  };
  // Thrown by End(): the case has passed.
  struct Ended {};

  // Restarts the kernel. `sought` is the one known fault that is to fail the case, if any.
  Case(Kernel& kernel, std::string_view sought);

  Kernel& kernel() { return kernel_; }

  // Records a step, for the report of a failure.
  template <class... Values>
  void Log(fmt::format_string<Values...> format, Values&&... values) {
    steps_.push_back(fmt::format(format, std::forward<Values>(values)...));
  }

  void ForgetLastStep() { steps_.pop_back(); }  // For one that proved to do nothing.

  template <class... Values>
  [[noreturn]] static void Fail(fmt::format_string<Values...> format, Values&&... values) {
    throw Failure(fmt::format(format, std::forward<Values>(values)...));
  }

  // Fails with both values unless they are equal.
  template <class Found, class Expected>
  static void Compare(std::string_view what, const Found& in_linux, const Expected& in_reference) {
    if (in_linux != in_reference) {
      Fail("{} is {} in Linux and {} in the reference", what, in_linux, in_reference);
    }
  }

  // The kernel did exactly what a known fault predicts. The case goes on, so that the fault
  // hides no other, unless this is the fault sought.
  void Known(std::string_view fault, absl::FunctionRef<std::string()> describe) {
    known_faults_.insert(fault);
    if (fault == sought_) throw Failure(describe());
  }

  // For a known fault after which nothing more can be checked.
  [[noreturn]] static void End() { throw Ended(); }

  const std::vector<std::string>& steps() const { return steps_; }
  const std::set<std::string_view>& known_faults() const { return known_faults_; }

 private:
  Kernel& kernel_;
  std::string_view sought_;
  std::vector<std::string> steps_;
  std::set<std::string_view> known_faults_;
};

// The draws of one step of a case. Every step takes the same number, so that shrinking one
// leaves the others as they were.
class Step {
 public:
  Step();

  // Each call uses up some of the drawn bits, and shrinks towards 0. Together they may
  // pick among 2^64 values.
  uint32_t Below(uint32_t limit);
  bool OneIn(uint32_t chances) { return Below(chances) == chances - 1; }

  // Picks an index with these weights. Index 0, which shrinking prefers, should do nothing.
  size_t Kind(std::initializer_list<uint32_t> weights) const;

 private:
  uint32_t kind_;
  std::array<uint32_t, 2> details_;
  size_t calls_ = 0;
};

}  // namespace ibverify::driver
