// One run of a subnet manager on a port of the emulator, and the socket that carries its MADs.
#pragma once

#include <infiniband/umad.h>

#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "hw_tests/rigs/emulator/idle_watch.h"
#include "src/fabric/topology.h"
#include "src/process/process.h"

namespace ibverify::emulator {

// The SM under test died, hung or did not answer. Trouble with the rig is any other exception.
class SmFailure : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

// A MAD with its addressing, as libibumad passes it to the kernel.
struct Packet {
  Lid far_lid = kNoLid;  // Its destination as sent, or its source as received.
  bool expects_answer = false;
  bool timed_out = false;  // It is a request, which returns to its sender.
  std::vector<uint8_t> mad;

  template <class Mad>
  Mad& As() {
    return *reinterpret_cast<Mad*>(mad.data());
  }
};

// `spec` as it must be for libibumad to see no adapter but an emulated one with this port.
ProcessSpec WithEmulatedAdapter(ProcessSpec spec, const Port& port, const std::string& socket = {});

class SmProcess {
 public:
  // Returns once the program has opened its port. Throws SmFailure if it never does.
  SmProcess(const ProcessSpec& spec, const Topology& design, PortId port);
  SmProcess(const SmProcess&) = delete;

  PortId port() const { return port_; }
  int socket() const { return socket_.number; }
  IdleWatch& watch() { return *watch_; }

  // Nothing if no MAD is waiting. Both throw SmFailure if the SM has ended.
  std::optional<Packet> Receive();
  void Send(const Packet& packet);
  void Signal(int number) const;

 private:
  struct Descriptor {
    int number = -1;
    ~Descriptor();
  };
  std::string Listen();
  void Accept();
  [[noreturn]] void ReportEnd();

  PortId port_;
  Descriptor listener_;
  Descriptor socket_;
  Process process_;
  int pid_ = 0;  // Not the child's, if that is a wrapper.
  size_t header_size_ = 0;
  std::optional<IdleWatch> watch_;
};

}  // namespace ibverify::emulator
