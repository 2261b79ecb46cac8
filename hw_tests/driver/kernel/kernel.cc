#include "hw_tests/driver/kernel/kernel.h"

#include <absl/strings/str_split.h>
#include <elf.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/time.h>

#include <csetjmp>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <span>

#include "src/formats/input/output_file.h"
#include "src/process/process.h"

namespace ibverify::driver {
namespace {

constexpr uintptr_t kPageSize = 4096;
constexpr size_t kHeapSize = 32 << 20;
// As in link.sh.
constexpr uintptr_t kImageStart = 0x4f000000;
constexpr uintptr_t kFirstMissingSymbol = 0x50000000;
constexpr uintptr_t kMissingSymbolSize = 0x100000;

// A call takes microseconds. One that sees this many ticks of CPU time will never end.
constexpr timeval kWatchdogTick{.tv_usec = 25'000};
constexpr int kMostTicks = 4;

// What the signal handler shares with Call().
struct Shared {
  sigjmp_buf* volatile innermost = nullptr;
  volatile int ticks = 0;
  volatile int signal = 0;
  volatile uintptr_t instruction = 0;
  volatile uintptr_t address = 0;
  std::exception_ptr exception;
  struct sigaction previous[NSIG];
} shared;

bool InImage(uintptr_t address) { return address >= kImageStart && address < kFirstMissingSymbol; }

void OnSignal(int signal, siginfo_t* info, void* context) {
#ifdef __x86_64__
  const greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  uintptr_t instruction = registers[REG_RIP];
  if (signal == SIGVTALRM) {
    if (shared.innermost == nullptr) return;
    shared.ticks = shared.ticks + 1;
    if (shared.ticks < kMostTicks || !InImage(instruction)) return;
  } else if (shared.innermost == nullptr) {
    sigaction(signal, &shared.previous[signal], nullptr);  // It is our own crash.
    return;
  }
  shared.address = reinterpret_cast<uintptr_t>(info->si_addr);
  // After a call to nowhere, the caller's address is on top of the stack.
  if (signal == SIGSEGV && shared.address == instruction) {
    instruction = *reinterpret_cast<const uintptr_t*>(registers[REG_RSP]) - 1;
  }
  shared.instruction = instruction;
  shared.signal = signal;
  Kernel::Unwind();
#else
  static_cast<void>(signal), static_cast<void>(info), static_cast<void>(context);
#endif
}

uint8_t* Map(uintptr_t address, size_t size) {
  void* const start =
      mmap(reinterpret_cast<void*>(address), size, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | (address != 0 ? MAP_FIXED_NOREPLACE : 0), -1, 0);
  if (start == MAP_FAILED) throw std::system_error(errno, std::system_category(), "mmap");
  return static_cast<uint8_t*>(start);
}

}  // namespace

Kernel::Kernel(Image image) : image_(std::move(image)) {
  Load();
  machine_ = {.fail = Callback<&Kernel::Fail>,
              .should_fail = Callback<&Kernel::ShouldFail>,
              .workqueue_congested = Callback<&Kernel::Congested>,
              .yield_cpu = Callback<&Kernel::YieldCpu>,
              .heap = Map(0, kHeapSize),
              .heap_size = kHeapSize};
  undo_.emplace_back([this] { munmap(machine_.heap, kHeapSize); });
  callback_target<Kernel> = this;

  // The handler has a stack of its own, in case the kernel code has overrun ours.
  static std::array<char, 256 << 10> stack;
  const stack_t alternate{.ss_sp = stack.data(), .ss_size = stack.size()};
  sigaltstack(&alternate, nullptr);
  struct sigaction action {};
  action.sa_sigaction = OnSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGVTALRM}) {
    sigaction(signal, &action, &shared.previous[signal]);
    undo_.emplace_back([signal] { sigaction(signal, &shared.previous[signal], nullptr); });
  }
  const itimerval ticking{.it_interval = kWatchdogTick, .it_value = kWatchdogTick};
  setitimer(ITIMER_VIRTUAL, &ticking, nullptr);
  undo_.emplace_back([] {
    const itimerval stopped{};
    setitimer(ITIMER_VIRTUAL, &stopped, nullptr);
  });
}

Kernel::~Kernel() {
  for (auto step = undo_.rbegin(); step != undo_.rend(); ++step) (*step)();
}

// The image is static and has no relocations, so loading is copying. The dynamic loader cannot
// do it: kernel code does not compile as position-independent.
void Kernel::Load() {
  const char* const file = image_.elf.data();
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(file);
#ifdef __x86_64__
  const bool can_run = image_.elf.size() >= sizeof *header && header->e_machine == EM_X86_64;
#else
  const bool can_run = false;
#endif
  if (!can_run) throw std::runtime_error("the driver rig needs an x86-64 machine and kernel");
  const auto* segments = reinterpret_cast<const Elf64_Phdr*>(file + header->e_phoff);
  for (const Elf64_Phdr& segment : std::span(segments, header->e_phnum)) {
    if (segment.p_type != PT_LOAD) continue;
    const size_t skipped = segment.p_vaddr % kPageSize;
    const size_t size = skipped + segment.p_memsz;
    uint8_t* const start = Map(segment.p_vaddr - skipped, size);
    undo_.emplace_back([=] { munmap(start, size); });
    const auto fill = [=] {
      std::memcpy(start + skipped, file + segment.p_offset, segment.p_filesz);
      std::memset(start + skipped + segment.p_filesz, 0, segment.p_memsz - segment.p_filesz);
    };
    fill();
    if ((segment.p_flags & PF_W) != 0) {
      restore_data_.emplace_back(fill);
    } else {
      mprotect(start, size, PROT_READ | ((segment.p_flags & PF_X) != 0 ? PROT_EXEC : 0));
    }
  }
  entry_ = reinterpret_cast<const bridge*>(header->e_entry);
}

void Kernel::Restart(uint32_t seed) {
  for (const std::function<void()>& restore : restore_data_) restore();
  hooks_ = {};
  machine_.random_seed = seed;
  entry_->start(&machine_);
  SetTime({});
}

std::chrono::nanoseconds Kernel::tick() const {
  return std::chrono::nanoseconds(std::chrono::seconds(1)) / entry_->hz;
}

void Kernel::SetTime(std::chrono::nanoseconds time) {
  *entry_->jiffies = (time - std::chrono::minutes(5)) / tick();
}

void Kernel::Call(absl::FunctionRef<void()> code) {
  sigjmp_buf here;
  sigjmp_buf* const outer = shared.innermost;
  if (sigsetjmp(here, 0) == 0) {
    if (outer == nullptr) shared.ticks = 0;
    shared.innermost = &here;
    code();
    entry_->check_unlocked();
    shared.innermost = outer;
    return;
  }
  shared.innermost = outer;
  if (shared.exception) std::rethrow_exception(std::exchange(shared.exception, nullptr));
  throw KernelFault(DescribeFault());
}

void Kernel::KeepException() { shared.exception = std::current_exception(); }

void Kernel::Unwind() { siglongjmp(*shared.innermost, 1); }

std::string Kernel::DescribeFault() {
  const uintptr_t address = shared.address;
  const std::string& place = Locate(shared.instruction);
  if (shared.signal == SIGVTALRM) {
    ++endless_loops_;
    return "an endless loop in " + place;
  }
  if (shared.signal == SIGILL || shared.signal == SIGTRAP) return "WARNING or BUG in " + place;
  if (shared.signal == SIGFPE) return "divide error in " + place;
  const size_t symbol = (address - kFirstMissingSymbol) / kMissingSymbolSize;
  if (symbol < image_.missing_symbols.size()) {
    return fmt::format("{} uses {}, which has no stand-in", place, image_.missing_symbols[symbol]);
  }
  return "oops: a NULL or invalid pointer in " + place;
}

// As "skb_put_frags (ipoib_cm.c:541) from ipoib_cm_handle_rx_wc (ipoib_cm.c:664)".
const std::string& Kernel::Locate(uintptr_t address) {
  const auto [known, is_new] = locations_.try_emplace(InImage(address) ? address : 0);
  std::string& place = known->second;
  if (!is_new) return place;
  if (!InImage(address)) return place = "what the driver handed over";
  const std::string file = folder_.path() + "/image";
  WriteFile(file, image_.elf);
  const std::vector<std::string> lines = absl::StrSplit(
      OutputOf(RunProcess({.words = {"addr2line", "--functions", "--inlines", "--basenames",
                                     "--exe", file, fmt::format("{:#x}", address)}}),
               "addr2line"),
      '\n');
  for (size_t i = 0; i + 1 < lines.size(); i += 2) {
    const std::string line = lines[i + 1].substr(0, lines[i + 1].find(' '));
    place += fmt::format("{}{} ({})", i == 0 ? "" : " from ", lines[i], line);
  }
  return place;
}

void Kernel::Fail(const char* what) { throw KernelFault(what); }

int Kernel::ShouldFail(const char* function) {
  return hooks_.should_fail && hooks_.should_fail(function);
}

int Kernel::Congested() { return hooks_.congested && hooks_.congested(); }

void Kernel::YieldCpu() {
  if (hooks_.yield_cpu) hooks_.yield_cpu();
}

}  // namespace ibverify::driver
