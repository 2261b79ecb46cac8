// What a lab.toml says: the hosts, how to reach them, and what tests may do there.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hw_tests/rigs/opensm.h"
#include "hw_tests/rigs/rig.h"
#include "verify/evidence/options.h"

namespace ibverify {

struct LabHost {
  Host host;
  std::string machine;              // An ssh destination, or a Slurm node.
  std::vector<std::string> prefix;  // Words that its shell is started with: sudo -n.
  std::map<std::string, std::string> environment;
  std::string directory;
  std::string program;  // Its own ibverify-hil. Empty if it needs a copy of ours.
};

struct Access {
  enum class Way : uint8_t { kSsh, kSlurm };
  Way through = Way::kSsh;
  std::vector<std::string> options;  // For ssh, or for salloc.
  std::chrono::seconds connect_timeout{30};
  std::chrono::seconds queue_timeout{600};
  // A host that hears nothing from us for this long takes us for dead.
  std::chrono::seconds silence_timeout{60};
};

// Two lines for a shell: one takes a step, the other takes it back.
struct SiteCommands {
  size_t host = 0;  // In Lab::hosts.
  std::string take;
  std::string take_back;
};

struct Lab {
  Access access;
  std::vector<LabHost> hosts;  // At least one; no two share a name.
  Capabilities capabilities;
  SmProgram opensm;
  std::optional<SiteCommands> site_sm;  // Stop and start.
  std::optional<SiteCommands> cables;   // Unplug and replug.
  // Floors and the like, as values of the suites' command-line options.
  Arguments suite_arguments;
};

// These throw InputError with the file and line of anything unknown, missing or out of range.
Lab ReadLab(const std::string& path);
Lab ParseLab(std::string_view text, const std::string& path);

}  // namespace ibverify
