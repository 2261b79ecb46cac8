// The vm rig: Debian's kernel with Soft-RoCE, under QEMU.
#include <mutex>

#include "hw_tests/rigs/registry.h"
#include "hw_tests/rigs/vm/guest.h"

namespace ibverify {
namespace {

class VmRig : public Rig {
 public:
  explicit VmRig(GuestOptions options) : options_(std::move(options)) {}

  Capabilities capabilities() const override {
    return {.verbs = true, .drop_packets = true, .capture = true, .steady_clock = true};
  }
  std::vector<Host> hosts() override { return Guest::Hosts(); }

  std::unique_ptr<Job> Start(const Host&, const ProcessSpec& spec) override {
    const std::lock_guard lock(mutex_);
    if (!guest_) guest_.emplace(options_);
    return guest_->Start(spec);
  }

 private:
  GuestOptions options_;
  std::mutex mutex_;
  std::optional<Guest> guest_;
};

const bool kRegistered =
    RegisterRig({.name = "vm",
                 .summary = "A Linux guest with Soft-RoCE, under QEMU",
                 .options = {{.name = "--kernel",
                              .value = "DIR",
                              .help = "vm: boot DIR/vmlinuz, with the modules in DIR/lib/modules"}},
                 .make = [](const Arguments& arguments) -> std::unique_ptr<Rig> {
                   return std::make_unique<VmRig>(
                       GuestOptions{.kernel = arguments.Text("--kernel").value_or("")});
                 }});

}  // namespace
}  // namespace ibverify
