// Runs a perftest program between two hosts of a rig.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "hw_tests/rigs/rig.h"
#include "verify/evidence/evidence.h"
#include "verify/evidence/options.h"

namespace ibverify {

struct PerftestCommand {
  std::string program = "ib_write_bw";
  // For both ends. The device, its port and GID, and the TCP port are added.
  std::vector<std::string> arguments;
  Duration timeout = kPatience;  // For the whole run; both ends are ended after it.
};

struct PerftestOutput {
  std::string name;  // "ib_write_bw node-1 to node-2 #7"; no two runs share it.
  ProcessResult client;
  ProcessResult server;
};

// A run that fails or hangs is in the output, not thrown. Thread-safe.
PerftestOutput RunPerftest(Rig& rig, const Host& client, const Host& server,
                           const PerftestCommand& command);

// The runs as `ibverify check` would read their output, stderr and exit statuses.
// Find<Measurements>() has the figures; `arguments` may hold --min-gbps and --max-usec.
Evidence PerftestEvidence(std::span<const PerftestOutput> runs, const Arguments& arguments = {});

}  // namespace ibverify
