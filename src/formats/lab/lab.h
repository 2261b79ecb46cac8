// What a lab.toml says: the hosts, how to reach them, and what tests may do there.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ibverify {

// One RDMA port.
struct LabPort {
  std::string name;  // The machine's, with the device and port if it has several in the lab.
  std::string device;
  unsigned port = 1;
  std::optional<unsigned> gid_index;
  std::string address;
};

struct LabHost {
  LabPort host;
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

// The steps that disturb a fabric, and whether tests may take them.
struct Allowed {
  bool verbs = false;
  bool restart_sm = false;
  bool unplug = false;
  bool join = false;
  bool drop_packets = false;
  bool capture = false;
};

struct LabOpenSm {
  std::string path = "opensm";
  std::vector<std::string> options;
};

// Pairs of a command-line option and its value.
using SuiteArguments = std::vector<std::pair<std::string, std::string>>;

struct Lab {
  Access access;
  std::vector<LabHost> hosts;  // At least one; no two share a name.
  bool infiniband = false;     // Or else RoCE.
  Allowed allowed;
  LabOpenSm opensm;
  std::optional<SiteCommands> site_sm;  // Stop and start.
  std::optional<SiteCommands> cables;   // Unplug and replug.
  // Floors and the like, as values of the suites' command-line options.
  SuiteArguments suite_arguments;
};

// These throw InputError with the file and line of anything unknown, missing or out of range.
Lab ReadLab(const std::string& path);
Lab ParseLab(std::string_view text, const std::string& path);

}  // namespace ibverify
