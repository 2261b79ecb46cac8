#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <mutex>
#include <set>
#include <system_error>

#include "hw_tests/rigs/lab/launcher.h"
#include "src/formats/input/scanner.h"

namespace ibverify {
namespace {

// Holds the allocation until it reads a line. If we die instead, the steps get
// to take back what they did before Slurm kills them. The two variables are
// the filters with which squeue would hide those steps.
constexpr char kHold[] = R"(
  unset SQUEUE_PARTITION SQUEUE_USERS
  echo "job $SLURM_JOB_ID"
  read -r _ || while squeue --steps --jobs="$SLURM_JOB_ID" --format=%j | grep -qx ibverify-step; do
    sleep 2
  done)";

// salloc would wait for a node that is down or drained, and so hold up all the others.
std::vector<std::string> InService(const std::set<std::string>& machines) {
  const std::string states = OutputOf(
      RunProcess({.words = {"sinfo", "--all", "--noheader", "--Node", "--format=%N %t"}}), "sinfo");
  std::set<std::string> usable;
  Scanner line(states);
  do {
    std::string_view node, state;
    if (!line.Word(node) || !line.Word(state) || state.ends_with('*')) continue;
    const auto is = [&](std::string_view out) { return state.starts_with(out); };
    const auto out_of_service = {"down", "drain", "drng", "fail", "futr", "inval", "unk"};
    if (std::ranges::none_of(out_of_service, is)) usable.emplace(node);
  } while (line.NextLine());
  std::vector<std::string> nodes;
  std::ranges::set_intersection(machines, usable, std::back_inserter(nodes));
  if (nodes.empty()) throw std::runtime_error("Slurm has none of the lab's hosts in service");
  return nodes;
}

class Allocation {
 public:
  Allocation(const Access& access, const std::vector<std::string>& nodes)
      : salloc_(Command(access, nodes)) {
    const auto granted = [&] {
      const std::string out = salloc_.Out();
      Scanner line(out);
      return out.ends_with('\n') && line.Take("job") && line.Decimal(job_);
    };
    WaitUntil([&] { return granted() || !salloc_.Running(); }, access.queue_timeout + kPatience);
    if (job_ != 0) return;
    release_.Now();
    Fail(salloc_.Wait(Duration(0)), "salloc");
  }

  std::string job() const { return std::to_string(job_); }

 private:
  // salloc and srun get a session of their own, so that they survive our being
  // killed. They then see their input end, and wind up in good order.
  static ProcessSpec Command(const Access& access, const std::vector<std::string>& nodes) {
    std::vector<std::string> words{"setsid", "salloc", "--job-name=ibverify", "--no-kill"};
    words.insert(words.end(), {fmt::format("--nodelist={}", fmt::join(nodes, ",")),
                               fmt::format("--nodes={}", nodes.size()),
                               fmt::format("--immediate={}", access.queue_timeout.count())});
    words.insert(words.end(), access.options.begin(), access.options.end());
    words.insert(words.end(), {"sh", "-c", kHold});
    return {.words = words, .interactive = true};
  }

  void Release() {
    // On a signal, salloc takes a waiting job off the queue.
    if (job_ == 0) salloc_.Signal(SIGTERM);
    try {
      salloc_.Write("\n");
    } catch (const std::system_error&) {
      // It has ended already.
    }
    salloc_.Wait(kPatience);
  }

  Process salloc_;
  uint32_t job_ = 0;
  Undo release_{[this] { Release(); }};
};

class Slurm : public Launcher {
 public:
  Slurm(Access access, const std::vector<LabHost>& hosts) : access_(std::move(access)) {
    for (const LabHost& host : hosts) machines_.insert(host.machine);
  }

  std::vector<std::string> CommandFor(const std::string& machine,
                                      const std::vector<std::string>& words) override {
    std::vector<std::string> command{"setsid", "env"};
    // With these, srun would change the streams or send them elsewhere.
    for (const char* variable :
         {"SLURM_LABELIO", "SLURM_UNBUFFEREDIO", "SLURM_STDINMODE", "SLURM_STDOUTMODE",
          "SLURM_STDERRMODE", "SRUN_INPUT", "SRUN_OUTPUT", "SRUN_ERROR"}) {
      command.push_back(fmt::format("--unset={}", variable));
    }
    // A node runs OpenSM and its clients at once, so steps overlap. They would inherit a
    // batch job's --export=NONE, and have no PATH.
    command.insert(command.end(),
                   {"srun", "--jobid=" + JobId(), "--nodelist=" + machine, "--nodes=1",
                    "--ntasks=1", "--overlap", "--mpi=none", "--cpu-bind=none", "--export=ALL",
                    "--quiet", "--job-name=ibverify-step",
                    fmt::format("--immediate={}", access_.connect_timeout.count())});
    command.insert(command.end(), words.begin(), words.end());
    return command;
  }

 private:
  std::string JobId() {
    if (const char* job = std::getenv("SLURM_JOB_ID")) return job;
    const std::lock_guard lock(mutex_);
    // Having been refused once, we do not queue again for every command.
    if (refusal_) std::rethrow_exception(refusal_);
    try {
      if (!allocation_) allocation_.emplace(access_, InService(machines_));
    } catch (const std::exception&) {
      refusal_ = std::current_exception();
      throw;
    }
    return allocation_->job();
  }

  const Access access_;
  std::set<std::string> machines_;
  std::mutex mutex_;
  std::optional<Allocation> allocation_;
  std::exception_ptr refusal_;
};

}  // namespace

std::unique_ptr<Launcher> MakeSlurmLauncher(const Access& access,
                                            const std::vector<LabHost>& hosts) {
  return std::make_unique<Slurm>(access, hosts);
}

}  // namespace ibverify
