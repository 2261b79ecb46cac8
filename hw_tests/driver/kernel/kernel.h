// Runs an image's kernel code in this process, and turns its crashes into exceptions.
#pragma once

#include <absl/functional/function_ref.h>

#include <chrono>
#include <exception>
#include <functional>
#include <map>
#include <stdexcept>
#include <string_view>

#include "hw_tests/driver/bridge/bridge.h"
#include "hw_tests/driver/kernel/image.h"
#include "src/formats/input/local_files.h"

namespace ibverify::driver {

// An oops, a WARN, an endless loop, or a misuse that a stand-in noticed.
class KernelFault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// There can be one at a time, as an image has a fixed address. Not thread-safe.
class Kernel {
 public:
  // What the kernel code asks of the case that is running. Each may be left empty.
  struct Hooks {
    std::function<bool(std::string_view function)> should_fail;
    std::function<bool()> congested;
    std::function<void()> yield_cpu;
  };

  // Throws std::runtime_error if the image cannot be loaded.
  explicit Kernel(Image image);
  Kernel(const Kernel&) = delete;
  ~Kernel();

  // Puts all kernel memory back as it was loaded, and clears the hooks. Takes a microsecond.
  // The seed is that of the kernel's random numbers.
  void Restart(uint32_t seed);

  // Runs code that calls into the bridge. It must own nothing, as a fault skips its destructors.
  // Throws KernelFault, or whatever a Callback threw; the kernel then needs a Restart().
  void Call(absl::FunctionRef<void()> code);

  const bridge& entry() const { return *entry_; }
  Hooks& hooks() { return hooks_; }
  std::chrono::nanoseconds tick() const;
  // Jiffies wrap around soon after time 0, as they do after a boot.
  void SetTime(std::chrono::nanoseconds time);
  int endless_loops() const { return endless_loops_; }

  // For Callback: makes the innermost Call() throw.
  static void KeepException();
  [[noreturn]] static void Unwind();

 private:
  void Load();
  std::string DescribeFault();
  const std::string& Locate(uintptr_t address);

  void Fail(const char* what);
  int ShouldFail(const char* function);
  int Congested();
  void YieldCpu();

  const Image image_;
  const bridge* entry_ = nullptr;
  bridge_machine machine_{};
  std::vector<std::function<void()>> restore_data_;
  std::vector<std::function<void()>> undo_;
  Hooks hooks_;
  int endless_loops_ = 0;
  const TemporaryFolder folder_;  // For addr2line.
  std::map<uintptr_t, std::string> locations_;
};

// The object whose methods the bridge calls back.
template <class T>
inline T* callback_target = nullptr;

template <auto kMethod>
struct CallbackOf;

// Exceptions cannot pass through kernel code, so they are carried around it.
template <class T, class Result, class... Parameters, Result (T::*kMethod)(Parameters...)>
struct CallbackOf<kMethod> {
  static Result Call(Parameters... arguments) {
    try {
      return (callback_target<T>->*kMethod)(arguments...);
    } catch (...) {
      Kernel::KeepException();
    }
    Kernel::Unwind();
  }
};

// A plain function for the bridge that calls this method of its class's callback_target.
template <auto kMethod>
inline constexpr auto Callback = &CallbackOf<kMethod>::Call;

}  // namespace ibverify::driver
