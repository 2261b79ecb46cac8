// Child processes that never outlive their owner.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "src/process/wait.h"

namespace ibverify {

struct ProcessSpec {
  std::vector<std::string> words;  // The program is sought on PATH, then in /usr/sbin and /sbin.
  std::map<std::string, std::string> environment;  // Added to the caller's.
  std::string directory;                           // Empty for the caller's.
  std::string input;                               // Its standard input.
  bool interactive = false;  // Standard input stays open after `input`, for Process::Write().
};

struct ProcessResult {
  int exit_code = 0;  // 128 + N after signal N.
  bool timed_out = false;
  std::string out;
  std::string err;

  bool ok() const { return exit_code == 0 && !timed_out; }
};

// A command under way, here or on another host. Destroying it ends the command
// and all that the command started.
class Job {
 public:
  virtual ~Job() = default;

  virtual bool Running() = 0;
  // What it has printed so far.
  virtual std::string Out() = 0;
  virtual std::string Err() = 0;
  // Ends it if it is still running after `timeout`.
  virtual ProcessResult Wait(Duration timeout) = 0;
};

// A local child in a process group of its own. The group is killed when the
// Process is destroyed, and when its owner dies in any way.
class Process : public Job {
 public:
  // Throws std::runtime_error if the program cannot be started.
  explicit Process(const ProcessSpec& spec);
  ~Process() override;

  bool Running() override;
  std::string Out() override;
  std::string Err() override;
  ProcessResult Wait(Duration timeout) override;

  int pid() const;
  void Signal(int number);  // To the child alone.
  // For an interactive child. Write() throws if the child no longer reads.
  void Write(std::string_view bytes);
  void CloseInput();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

ProcessResult RunProcess(const ProcessSpec& spec, Duration timeout = kPatience);

// Throws std::runtime_error with `what`, how the command ended and what it printed last.
[[noreturn]] void Fail(const ProcessResult& result, std::string_view what);
// The standard output of a command that must succeed; otherwise Fail().
std::string OutputOf(ProcessResult result, std::string_view what);

// The words as one line that a POSIX shell splits into the same words.
std::string ShellQuoted(const std::vector<std::string>& words);

}  // namespace ibverify
