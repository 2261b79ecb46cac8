// A throwaway Linux guest under QEMU, with two Soft-RoCE devices on one cable.
//
// It sees the host's files at their own paths, so it runs the host's programs,
// this one included. What it writes stays in its memory. It may not see a change
// that the host makes to a file or folder after the guest first looked at it.
// It has no network beyond its own cable, and does not use KVM.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "hw_tests/rigs/rig.h"

namespace ibverify {

struct GuestOptions {
  // An unpacked kernel package; empty for the one that ci/setup fetched.
  std::filesystem::path kernel;
  // While the guest is busy its clock counts instructions, whatever the host's load.
  bool steady_clock = true;
  unsigned memory_mb = 768;
  std::vector<std::string> qemu_arguments;  // Such as further devices.
};

class Guest {
 public:
  // Boots it. Throws std::runtime_error with the guest's console if that fails.
  explicit Guest(const GuestOptions& options = {});
  ~Guest();

  // The two ends of the cable: rxe0 at 192.0.2.1 and rxe1 at 192.0.2.2.
  static std::vector<Host> Hosts();

  // Runs a command as root, with none of our environment, in / unless it says
  // otherwise. It cannot be interactive. Thread-safe. The Job throws
  // std::runtime_error if the guest dies, and must not outlive the Guest.
  std::unique_ptr<Job> Start(const ProcessSpec& spec);
  ProcessResult Run(const ProcessSpec& spec, Duration timeout = kPatience) {
    return Start(spec)->Wait(timeout);
  }

  // The kernel's log: its warnings while it booted, and all that it has said since.
  std::string Console() const;

 private:
  class Machine;
  class GuestJob;
  std::unique_ptr<Machine> machine_;
};

}  // namespace ibverify
