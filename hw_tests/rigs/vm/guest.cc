#include "hw_tests/rigs/vm/guest.h"

#include <fmt/core.h>

#include <atomic>
#include <mutex>

#include "hw_tests/rigs/vm/boot_files.h"
#include "src/formats/input/local_files.h"
#include "src/formats/input/output_file.h"

namespace ibverify {
namespace {

namespace fs = std::filesystem;

// An instruction takes 2^N ns. perftest spins for fixed times to calibrate its
// clock, so a slower guest spends less of the host's time on that.
constexpr int kInstructionShift = 3;

ProcessSpec Qemu(const GuestOptions& options, const fs::path& folder) {
  const fs::path kernel = FindGuestKernel(options.kernel);
  ProcessSpec qemu{.words = {"qemu-system-x86_64", "-nodefaults", "-no-user-config", "-no-reboot"},
                   .directory = folder,
                   .interactive = true};
  const auto add = [&](const char* option, std::string value) {
    qemu.words.insert(qemu.words.end(), {option, std::move(value)});
  };
  add("-accel", "tcg");
  add("-cpu", "qemu64,+rdrand");
  add("-display", "none");
  add("-m", std::to_string(options.memory_mb));
  if (options.steady_clock) add("-icount", fmt::format("shift={}", kInstructionShift));
  add("-kernel", kernel / "vmlinuz");
  add("-initrd", WriteInitramfs(kernel, folder).filename());
  // A fixed layout keeps instruction counts the same from one boot to the next.
  add("-append",
      "console=ttyS0 loglevel=5 panic=-1 oops=panic nokaslr mitigations=off cryptomgr.notests");
  add("-serial", "file:console");
  add("-serial", "stdio");
  add("-virtfs", "local,mount_tag=host,path=/,readonly=on,security_model=none,multidevs=remap");
  fs::create_directory(folder / "jobs");
  add("-virtfs", "local,mount_tag=jobs,path=jobs,security_model=none");
  qemu.words.insert(qemu.words.end(), options.qemu_arguments.begin(), options.qemu_arguments.end());
  return qemu;
}

std::string Script(const ProcessSpec& spec) {
  // The shell that starts a job in the background has it ignore some signals.
  std::vector<std::string> words{
      "/usr/bin/env",     "--ignore-environment",
      "--default-signal", "--chdir=" + (spec.directory.empty() ? "/" : spec.directory),
      "HOME=/root",       "PATH=/usr/sbin:/usr/bin:/sbin:/bin"};
  for (const auto& [name, value] : spec.environment) words.push_back(name + "=" + value);
  words.insert(words.end(), spec.words.begin(), spec.words.end());
  return "exec " + ShellQuoted(words);
}

}  // namespace

// Requests go down a serial line; a job's input, output and fate are files in a
// shared folder. init.sh is the other side.
class Guest::Machine {
 public:
  explicit Machine(const GuestOptions& options) : qemu_(Qemu(options, folder_)) {
    if (!WaitUntil([&] { return Has("ready"); })) Fail("did not boot in time");
  }

  std::string Console() const { return Contents(folder_ / "console"); }
  std::string NewJobId() { return std::to_string(++jobs_); }
  fs::path File(const std::string& name) const { return folder_ / "jobs" / name; }

  void Request(std::string_view verb, std::string_view id) {
    const std::lock_guard lock(mutex_);
    if (qemu_.Running()) qemu_.Write(fmt::format("{} {}\n", verb, id));
  }

  // Whether the guest has written this one-line file. Throws if it never will.
  bool Has(const std::string& name) {
    if (Contents(File(name)).ends_with('\n')) return true;
    const std::lock_guard lock(mutex_);
    if (!qemu_.Running()) Fail("stopped");
    return false;
  }

  [[noreturn]] void Fail(std::string_view how) {
    throw std::runtime_error(fmt::format("the guest {}\n{}{}", how, qemu_.Err(), Console()));
  }

 private:
  const TemporaryFolder temporary_;
  const fs::path folder_ = temporary_.path();
  std::mutex mutex_;
  Process qemu_;
  std::atomic<unsigned> jobs_ = 0;
};

class Guest::GuestJob : public Job {
 public:
  GuestJob(Machine& machine, const ProcessSpec& spec) : machine_(machine) {
    WriteFile(machine_.File(id_ + ".sh"), Script(spec));
    WriteFile(machine_.File(id_ + ".in"), spec.input);
    machine_.Request("run", id_);
  }

  bool Running() override { return !machine_.Has(id_ + ".status"); }
  std::string Out() override { return Contents(machine_.File(id_ + ".out")); }
  std::string Err() override { return Contents(machine_.File(id_ + ".err")); }

  ProcessResult Wait(Duration timeout) override {
    const bool ended = WaitUntil([&] { return !Running(); }, timeout);
    end_.Now();
    return {.exit_code = std::stoi(Contents(machine_.File(id_ + ".status"))),
            .timed_out = !ended,
            .out = Out(),
            .err = Err()};
  }

 private:
  void End() {
    machine_.Request("end", id_);
    if (!WaitUntil([&] { return machine_.Has(id_ + ".ended"); })) machine_.Fail("hangs");
  }

  Machine& machine_;
  const std::string id_ = machine_.NewJobId();
  Undo end_{[this] { End(); }};
};

Guest::Guest(const GuestOptions& options) : machine_(std::make_unique<Machine>(options)) {}
Guest::~Guest() = default;

std::vector<Host> Guest::Hosts() {
  // GID 0 is link-local; GID 1 holds the IPv4 address.
  return {{.name = "vm-0", .device = "rxe0", .gid_index = 1, .address = "192.0.2.1"},
          {.name = "vm-1", .device = "rxe1", .gid_index = 1, .address = "192.0.2.2"}};
}

std::string Guest::Console() const { return machine_->Console(); }

std::unique_ptr<Job> Guest::Start(const ProcessSpec& spec) {
  if (spec.interactive) throw std::logic_error("a guest's command cannot be interactive");
  return std::make_unique<GuestJob>(*machine_, spec);
}

}  // namespace ibverify
