// What a suite may ask of the thing that it runs on, whether that is a
// simulator, a virtual machine or a lab.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "src/process/process.h"

namespace ibverify {

class Subnet;  // See subnet.h.

// One RDMA port, and the machine that it is in.
struct Host {
  std::string name;
  std::string device;  // "mlx5_0", "rxe0"
  unsigned port = 1;
  std::optional<unsigned> gid_index;  // RoCE needs one.
  std::string address;                // Where its peers reach it over IP.
};

// All that rigs differ in. A suite asks for these, never for a rig's name.
struct Capabilities {
  bool subnet = false;  // It is an InfiniBand subnet that answers MADs.
  bool verbs = false;   // Its hosts move data through libibverbs.

  // Steps that disturb a fabric, which a lab has to allow.
  bool restart_sm = false;
  bool unplug = false;
  bool join = false;
  bool drop_packets = false;

  bool recable = false;       // It can become any topology.
  bool capture = false;       // A host can capture its own RDMA packets.
  bool steady_clock = false;  // Its clock counts instructions, so throughput repeats.
};

class Rig {
 public:
  virtual ~Rig() = default;

  virtual Capabilities capabilities() const = 0;
  virtual std::vector<Host> hosts() = 0;

  // Starts a command on a host. May be called from several threads. Throws
  // std::runtime_error, or gives a Job that fails, if the host is out of reach.
  virtual std::unique_ptr<Job> Start(const Host& host, const ProcessSpec& spec) = 0;
  ProcessResult Run(const Host& host, const ProcessSpec& spec, Duration timeout = kPatience) {
    return Start(host, spec)->Wait(timeout);
  }

  // The command that runs one of this program's agents (see registry.h) on a host.
  ProcessSpec Agent(const Host& host, const std::string& name, std::vector<std::string> arguments);

  // Throws std::logic_error without Capabilities::subnet.
  virtual Subnet& subnet();

 protected:
  // Where a host finds this program. By default, where we do.
  virtual std::string ProgramOn(const Host& host);
};

// The path of the running program.
std::string ThisProgram();

}  // namespace ibverify
