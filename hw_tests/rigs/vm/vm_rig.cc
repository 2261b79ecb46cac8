// The vm rig: Debian's kernel with Soft-RoCE, under QEMU.
#include <mutex>

#include "hw_tests/rigs/kernel_log/watch.h"
#include "hw_tests/rigs/registry.h"
#include "hw_tests/rigs/vm/boot_files.h"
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
    used_ = true;
    return guest_->Start(spec);
  }

 private:
  std::vector<KernelLog> NewLog() {
    if (!std::exchange(used_, false)) return {};
    const std::string console = guest_->Console();
    const size_t whole_lines = console.rfind('\n') + 1;
    const size_t start = std::exchange(console_read_, whole_lines);
    return {{.machine = "vm", .text = console.substr(start, whole_lines - start)}};
  }

  GuestOptions options_;
  std::mutex mutex_;
  std::optional<Guest> guest_;
  bool used_ = false;
  size_t console_read_ = 0;
  KernelLogWatch watch_{[this] { return NewLog(); }};
};

std::unique_ptr<Rig> Make(const Arguments& arguments) {
  // A folder that holds no kernel is refused before any test.
  for (const char* option : {"--kernel", "--against-kernel"}) {
    if (arguments.Has(option)) FindGuestKernel(*arguments.Text(option));
  }
  return std::make_unique<VmRig>(GuestOptions{.kernel = arguments.Text("--kernel").value_or("")});
}

const bool kRegistered =
    RegisterRig({.name = "vm",
                 .summary = "A Linux guest with Soft-RoCE, under QEMU",
                 .options = {{.name = "--kernel",
                              .value = "DIR",
                              .help = "vm: boot DIR/vmlinuz, with the modules in DIR/lib/modules"}},
                 .make = Make});

}  // namespace
}  // namespace ibverify
