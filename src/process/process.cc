#include "src/process/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/environment.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/search_path.hpp>
#include <csignal>
#include <mutex>
#include <system_error>

#include "src/formats/write/shell_quoted.h"

namespace ibverify {
namespace {

namespace bp = boost::process;

template <class T>
T Checked(T result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

struct Descriptor {
  int number = -1;

  Descriptor() = default;
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() { Close(); }
  void Close() {
    if (number >= 0) close(std::exchange(number, -1));
  }
};

// Unlike a pipe, a file in memory never blocks its writer.
void OpenMemoryFile(Descriptor& file) {
  file.number = Checked(memfd_create("output", MFD_CLOEXEC), "memfd_create");
  Checked(fcntl(file.number, F_SETFL, O_APPEND), "fcntl");
}

// Unlike a pipe, a socket can be written without risk of SIGPIPE.
void OpenChannel(Descriptor& ours, Descriptor& theirs) {
  int ends[2];
  Checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "socketpair");
  ours.number = ends[0];
  theirs.number = ends[1];
}

std::string Contents(const Descriptor& file) {
  std::string bytes;
  char buffer[1 << 16];
  while (const ssize_t count = pread(file.number, buffer, sizeof buffer, bytes.size())) {
    bytes.append(buffer, Checked(count, "pread"));
  }
  return bytes;
}

std::string Locate(const std::string& program) {
  if (program.find('/') != std::string::npos) return boost::filesystem::absolute(program).string();
  std::vector<boost::filesystem::path> folders = boost::this_process::path();
  folders.insert(folders.end(), {"/usr/sbin", "/sbin"});
  const boost::filesystem::path found = bp::search_path(program, folders);
  if (found.empty()) throw std::runtime_error(program + " is not installed");
  return found.string();
}

// Boost 1.74's environment class reads past the end of short variables.
std::vector<std::string> SettingsFor(const ProcessSpec& spec) {
  std::vector<std::string> settings;
  for (const auto& [name, value] : spec.environment) settings.push_back(name + "=" + value);
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string setting = *inherited;
    if (!spec.environment.contains(setting.substr(0, setting.find('='))))
      settings.push_back(setting);
  }
  return settings;
}

// Group 0 starts a new process group.
bp::child Spawn(const ProcessSpec& spec, pid_t group, int in, int out, int err) {
  // Boost's own pipe to the child would leak into a child forked at the same time.
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  std::vector<std::string> settings = SettingsFor(spec);
  std::vector<char*> environment;
  for (std::string& setting : settings) environment.push_back(setting.data());
  environment.push_back(nullptr);
  std::error_code error;
  bp::child child(
      bp::exe = Locate(spec.words.at(0)),
      bp::args = std::vector(spec.words.begin() + 1, spec.words.end()), error,
      bp::extend::on_exec_setup = [&](auto& executor) {
        executor.env = environment.data();
        if (setpgid(0, group) < 0 || dup2(in, 0) < 0 || dup2(out, 1) < 0 || dup2(err, 2) < 0 ||
            (!spec.directory.empty() && chdir(spec.directory.c_str()) < 0)) {
          executor.set_error(std::error_code(errno, std::generic_category()), "setup");
          _exit(127);
        }
      });
  if (error) throw std::system_error(error, "cannot start " + spec.words[0]);
  return child;
}

}  // namespace

struct Process::State {
  Descriptor out, err, input;
  // The leader of the group is a shell that kills it when this closes. That
  // holds however we die, and reaches grandchildren, as PR_SET_PDEATHSIG does not.
  Descriptor lifeline;
  bp::child leader;
  bp::child child;

  void KillGroup() {
    if (!leader.valid() || lifeline.number < 0) return;
    kill(-leader.id(), SIGKILL);
    lifeline.Close();
    std::error_code ignored;
    leader.wait(ignored);
    if (!child.valid()) return;
    if (child.running(ignored)) kill(child.id(), SIGKILL);  // It may have left the group.
    child.wait(ignored);
  }
  ~State() { KillGroup(); }
};

Process::Process(const ProcessSpec& spec) : state_(std::make_unique<State>()) {
  State& state = *state_;
  OpenMemoryFile(state.out);
  OpenMemoryFile(state.err);
  Descriptor watched, input;
  OpenChannel(state.lifeline, watched);
  state.leader = Spawn({.words = {"/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -KILL 0"}},
                       0, watched.number, watched.number, watched.number);
  if (spec.interactive) {
    OpenChannel(state.input, input);
  } else {
    OpenMemoryFile(input);
    Checked(pwrite(input.number, spec.input.data(), spec.input.size(), 0), "pwrite");
  }
  state.child = Spawn(spec, state.leader.id(), input.number, state.out.number, state.err.number);
  input.Close();
  if (spec.interactive) Write(spec.input);
}

Process::~Process() = default;

bool Process::Running() { return state_->child.running(); }
std::string Process::Out() { return Contents(state_->out); }
std::string Process::Err() { return Contents(state_->err); }
int Process::pid() const { return state_->child.id(); }

ProcessResult Process::Wait(Duration timeout) {
  const bool ended = WaitUntil([&] { return !Running(); }, timeout);
  state_->KillGroup();
  const int status = state_->child.native_exit_code();
  return {.exit_code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
          .timed_out = !ended,
          .out = Out(),
          .err = Err()};
}

void Process::Signal(int number) {
  if (Running()) kill(pid(), number);
}

void Process::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    bytes.remove_prefix(
        Checked(send(state_->input.number, bytes.data(), bytes.size(), MSG_NOSIGNAL),
                "cannot write to a child"));
  }
}

void Process::CloseInput() { state_->input.Close(); }

ProcessResult RunProcess(const ProcessSpec& spec, Duration timeout) {
  return Process(spec).Wait(timeout);
}

std::string OutputOf(ProcessResult result, std::string_view what) {
  if (!result.ok()) Fail(result, what);
  return std::move(result.out);
}

void Fail(const ProcessResult& result, std::string_view what) {
  const auto tail = [](std::string_view text) {
    return text.substr(text.size() - std::min<size_t>(text.size(), 2000));
  };
  throw std::runtime_error(
      fmt::format("{} {}\n{}{}", what,
                  result.timed_out ? "timed out" : fmt::format("exited with {}", result.exit_code),
                  tail(result.err), tail(result.out)));
}

std::string ShellQuoted(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + ShellQuotedWord(word);
  return line;
}

}  // namespace ibverify
