// One run of ibsim, on sockets of its own.
#pragma once

#include <string>
#include <string_view>

#include "src/formats/input/local_files.h"
#include "src/process/process.h"

namespace ibverify {

class Ibsim {
 public:
  // `net` is ibnetdiscover output or an ibsim net file. Throws if ibsim refuses it.
  explicit Ibsim(std::string_view net);

  // `spec` as it must be to find this fabric from a node: its id or description,
  // or empty for the first.
  ProcessSpec Attached(ProcessSpec spec, const std::string& node) const;

  // Runs a line on ibsim's console, such as `Unlink "S-0002c90000200000"[3]`.
  // Throws if ibsim objects.
  void Command(const std::string& line);
  std::string Log() { return process_.Out(); }

 private:
  ProcessSpec Launch(std::string_view net) const;
  std::string AwaitPrompt(size_t from);

  TemporaryFolder folder_;
  std::string socket_name_;
  Process process_;
};

}  // namespace ibverify
