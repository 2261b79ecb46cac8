// A command on another machine that does not outlive its owner here.
#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "src/process/process.h"

namespace ibverify {

// A way to a machine.
struct RemoteChannel {
  std::string machine;
  // A local command that joins its three streams to those of kRemoteShell over there.
  std::vector<std::string> words;
  Duration heartbeat;
  // With no heartbeat for this long, the far end gives us up, as we do if it will not end.
  std::chrono::seconds silence;
};

inline const std::vector<std::string> kRemoteShell{"bash", "--norc", "-s"};

// Neither ssh nor srun ends a command when it is itself killed or cut off, so a
// script supervises the command from the far end. Users' text travels inside
// that script: no login shell ever parses it. What login scripts, ssh and srun
// print is left out of the output.
class RemoteJob : public Job {
 public:
  // The machine runs `fallback` by itself unless this object ends the command:
  // when we are killed, say. The command cannot be interactive.
  RemoteJob(const RemoteChannel& channel, const ProcessSpec& spec,
            const ProcessSpec& fallback = {});

  bool Running() override { return process_.Running(); }
  std::string Out() override;
  std::string Err() override;
  // A machine that cannot be reached, or is lost, gives exit code 255 and says so in `err`.
  ProcessResult Wait(Duration timeout) override;

 private:
  void Feed(const std::stop_token& stop, const std::string& opening, Duration heartbeat);
  ProcessResult End();

  const std::string machine_;
  const std::string token_;
  const Duration grace_;
  Process process_;
  std::jthread feeder_;
  Undo end_;
};

}  // namespace ibverify
