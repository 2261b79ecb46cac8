// The two ways to a lab's machines.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "src/formats/lab/lab.h"
#include "src/process/process.h"

namespace ibverify {

class Launcher {
 public:
  virtual ~Launcher() = default;

  // The local command that runs `words` on a machine, with its three streams
  // passed through. It may wait for a connection or for the queue. Thread-safe.
  virtual std::vector<std::string> CommandFor(const std::string& machine,
                                              const std::vector<std::string>& words) = 0;
};

// Keeps one connection to each machine that is used, for all its commands.
std::unique_ptr<Launcher> MakeSshLauncher(const Access& access);

// Runs steps of the job that we are in. Outside one, it allocates the machines
// on first use, and holds them while it lives.
std::unique_ptr<Launcher> MakeSlurmLauncher(const Access& access,
                                            const std::vector<LabHost>& hosts);

}  // namespace ibverify
