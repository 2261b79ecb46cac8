// Waiting on a condition, and cleaning up when the user will wait no longer.
#pragma once

#include <chrono>
#include <functional>
#include <stdexcept>
#include <utility>

namespace ibverify {

using Duration = std::chrono::milliseconds;
// For steps that take a moment on a quiet machine, and must not fail on a busy one.
inline constexpr Duration kPatience = std::chrono::minutes(3);

// Polls, ever less often. False if `timeout` passes first. After an interrupt it
// throws Interrupted, except during an Undo or while the stack unwinds.
bool WaitUntil(const std::function<bool()>& condition, Duration timeout = kPatience);

class Interrupted : public std::runtime_error {
 public:
  Interrupted() : runtime_error("interrupted") {}
};

// From now on SIGINT, SIGTERM and SIGHUP end waits rather than the program, so
// that destructors run.
void CatchInterrupts();
bool WasInterrupted();

// Takes a step back on scope exit, whether by return, failure or interrupt.
class [[nodiscard]] Undo {
 public:
  Undo() = default;
  explicit Undo(std::function<void()> step) : step_(std::move(step)) {}
  Undo(Undo&& other) noexcept : step_(std::exchange(other.step_, nullptr)) {}
  // A step that fails here is told on standard error, and counted.
  ~Undo();

  // Takes the step early, and lets its failure through.
  void Now();
  void Cancel() { step_ = nullptr; }

  // How many destructors could not take their step.
  static int failures();

 private:
  std::function<void()> step_;
};

}  // namespace ibverify
