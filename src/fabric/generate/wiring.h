// Builds a fabric cable by cable, for generators and tests.
#pragma once

#include <string>
#include <vector>

#include "src/fabric/topology.h"

namespace ibverify {

// Nodes get GUIDs in the order they are added, so the n-th switch has NodeId n.
// Port p of a CA has its node's GUID plus p, as in ibsim. Links are Active 4xQDR
// and no port has a LID.
class Wiring {
 public:
  using Handle = uint32_t;

  Handle AddSwitch(std::string name);
  Handle AddCa(std::string name);
  Handle AddHost() { return AddCa("H" + std::to_string(ca_count_)); }
  // Uses the next free port of each. Throws InputError if a node runs out of ports.
  void Connect(Handle a, Handle b);

  Topology Build() const;

 private:
  struct Box {
    std::string name;
    NodeType type;
    PortNum port_count = 0;
  };
  struct End {
    Handle box;
    PortNum port;
  };
  End NextPort(Handle box);

  std::vector<Box> boxes_;
  std::vector<std::pair<End, End>> cables_;
  uint32_t ca_count_ = 0;
};

}  // namespace ibverify
