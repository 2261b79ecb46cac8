#include "hw_tests/rigs/lab/lab_rig.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <filesystem>

#include "hw_tests/rigs/lab/lab_subnet.h"
#include "hw_tests/rigs/lab/remote_job.h"
#include "hw_tests/rigs/registry.h"
#include "src/fabric/input_error.h"
#include "src/formats/input/local_files.h"

namespace ibverify {
namespace {

constexpr int kHeartbeatsPerSilence = 6;

constexpr char kStoreProgram[] =
    R"(f=$(mktemp -t ibverify-hil-XXXXXX) && { cat >"$f" && chmod 700 "$f" && printf %s "$f" )"
    R"(|| { rm -f "$f"; exit 1; }; })";

// Each machine costs several descriptors, and the usual soft limit is 1,024.
void AllowManyFiles() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 1 << 20));
  setrlimit(RLIMIT_NOFILE, &files);
}

ProcessSpec AsOn(const LabHost& host, ProcessSpec spec) {
  spec.environment.insert(host.environment.begin(), host.environment.end());
  if (spec.directory.empty()) spec.directory = host.directory;
  return spec;
}

// A lab cannot boot another kernel, so it is compared with what an earlier run kept.
void CheckKeptRun(const Arguments& arguments) {
  namespace fs = std::filesystem;
  const std::optional<std::string> kept = arguments.Text("--against-kernel");
  if (!kept) return;
  if (!fs::is_directory(*kept) || fs::exists(fs::path(*kept) / "vmlinuz")) {
    throw InputError(*kept, "is not a folder that --keep filled under the other kernel");
  }
  if (arguments.Has("--keep") && fs::equivalent(*kept, *arguments.Text("--keep"))) {
    throw InputError(*kept, "holds the runs to compare with; give --keep another folder");
  }
}

std::unique_ptr<Rig> Make(const Arguments& arguments) {
  const char* from_environment = std::getenv("IBVERIFY_LAB");
  if (from_environment == nullptr && !arguments.Has("--lab")) {
    throw InputError("name a lab.toml, with --lab or in $IBVERIFY_LAB");
  }
  Lab lab = ReadLab(arguments.Has("--lab") ? *arguments.Text("--lab") : from_environment);
  std::erase_if(lab.suite_arguments, [&](const auto& each) { return arguments.Has(each.first); });
  for (const auto& [option, value] : lab.suite_arguments) ProgramArguments().Add(option, value);
  CheckKeptRun(arguments);
  auto rig = std::make_unique<LabRig>(std::move(lab));
  rig->WatchKernelLogs();
  return rig;
}

const bool kRegistered =
    RegisterRig({.name = "lab",
                 .summary = "Real hosts, through ssh or Slurm",
                 .options = {{.name = "--lab",
                              .value = "FILE",
                              .help = "lab: its lab.toml (default $IBVERIFY_LAB)"}},
                 .make = Make});

}  // namespace

LabRig::LabRig(Lab lab)
    : lab_(std::move(lab)),
      launcher_(lab_.access.through == Access::Way::kSsh
                    ? MakeSshLauncher(lab_.access)
                    : MakeSlurmLauncher(lab_.access, lab_.hosts)) {
  AllowManyFiles();
  if (lab_.infiniband) subnet_ = std::make_unique<LabSubnet>(*this);
}

LabRig::~LabRig() {
  if (subnet_) const Undo release([this] { subnet_->ReleaseSm(); });
  subnet_.reset();
  remove_copies_.clear();
  logs_.reset();
}

Capabilities LabRig::capabilities() const {
  const Allowed& allowed = lab_.allowed;
  return {.subnet = lab_.infiniband,
          .verbs = allowed.verbs,
          .restart_sm = allowed.restart_sm,
          .unplug = allowed.unplug,
          .join = allowed.join,
          .drop_packets = allowed.drop_packets,
          .capture = allowed.capture};
}

void LabRig::WatchKernelLogs() {
  logs_.emplace(
      [this](const Host& host, const ProcessSpec& spec) { return Launch(host, spec, {}); });
}

std::vector<Host> LabRig::hosts() {
  std::vector<Host> hosts;
  for (const LabHost& each : lab_.hosts) {
    const LabPort& port = each.host;
    hosts.push_back({port.name, port.device, port.port, port.gid_index, port.address});
  }
  return hosts;
}

Subnet& LabRig::subnet() { return subnet_ ? *subnet_ : Rig::subnet(); }

const LabHost& LabRig::Find(const Host& host) const {
  const auto found = std::ranges::find_if(
      lab_.hosts, [&](const LabHost& each) { return each.host.name == host.name; });
  if (found == lab_.hosts.end()) throw std::logic_error(host.name + " is no host of this lab");
  return *found;
}

std::unique_ptr<Job> LabRig::Launch(const Host& host, const ProcessSpec& spec,
                                    const ProcessSpec& fallback) {
  const LabHost& target = Find(host);
  // The prefix comes before the supervisor, which could not kill a command of another user.
  std::vector<std::string> shell = target.prefix;
  shell.insert(shell.end(), kRemoteShell.begin(), kRemoteShell.end());
  const std::chrono::seconds silence = lab_.access.silence_timeout;
  const RemoteChannel channel{.machine = target.machine,
                              .words = launcher_->CommandFor(target.machine, shell),
                              .heartbeat = Duration(silence) / kHeartbeatsPerSilence,
                              .silence = silence};
  return std::make_unique<RemoteJob>(channel, AsOn(target, spec), AsOn(target, fallback));
}

std::unique_ptr<Job> LabRig::Start(const Host& host, const ProcessSpec& spec) {
  if (logs_) logs_->WillUse(Find(host).machine, host);
  return Launch(host, spec, {});
}

std::unique_ptr<Job> LabRig::Insure(const Host& host, const ProcessSpec& undo) {
  // The pause lets our other commands die first: our SM must let go of its port.
  ProcessSpec fallback = undo;
  fallback.words.insert(fallback.words.begin(), {"sh", "-c", R"(sleep 2; exec "$@")", "sh"});
  std::unique_ptr<Job> job =
      Launch(host, {.words = {"sh", "-c", "echo ready && exec sleep infinity"}}, fallback);
  WaitUntil([&] { return !job->Out().empty() || !job->Running(); });
  if (job->Out().empty()) Fail(job->Wait(Duration(0)), "a watch on " + host.name);
  return job;
}

std::string LabRig::ProgramOn(const Host& host) {
  if (const std::string& own = Find(host).program; !own.empty()) return own;
  const std::lock_guard lock(copies_mutex_);
  if (!copies_.contains(host.name)) {
    const std::string path = OutputOf(
        Run(host, {.words = {"sh", "-c", kStoreProgram}, .input = Contents("/proc/self/exe")}),
        "copying this program to " + host.name);
    remove_copies_.emplace_back([this, host, path] {
      OutputOf(Run(host, {.words = {"rm", "-f", path}}), fmt::format("rm on {}", host.name));
    });
    copies_[host.name] = path;
  }
  return copies_[host.name];
}

}  // namespace ibverify
