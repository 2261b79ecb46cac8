// What the emulated devices hold, as the evidence that checkers take.
#pragma once

#include <vector>

#include "hw_tests/rigs/emulator/devices.h"
#include "hw_tests/scenarios/sm_config.h"
#include "src/fabric/multicast/multicast_tables.h"
#include "verify/evidence/evidence.h"
#include "verify/evidence/result.h"

namespace ibverify::scenarios {

// The part of the devices that the SM can reach. PortIds are those of Devices::design().
struct Reach {
  Reach(const emulator::Devices& devices, PortId sm_port);

  // "leaf-3 port 7"
  std::string NameOf(PortId id) const { return devices.design().PortName(id); }
  // Whether the port's table has a P_Key of the same partition as `key`.
  bool InPartition(PortId id, PKey key) const;

  const emulator::Devices& devices;
  const PortId sm_port;
  const std::vector<bool> ports;
  std::vector<PortId> end_ports;  // Those that have LIDs: adapters' ports and each port 0.
};

// Cabling, LIDs, unicast, multicast and P_Key tables, and what `config` says of partitions. Tables
// end at LinearFDBTop and MulticastFDBTop. With QoS on, it has the SL-to-VL tables too.
Evidence Observe(const Reach& reach, const SmConfig& config);

// The multicast tables of `topology`, which is the cabling that Observe() gave, less the blocks in
// SwitchRegisters::mft_unwritten.
MulticastTables WrittenMulticastTables(const emulator::Devices& devices, const Topology& topology);

// `key` names the kind of finding and not its place, so it stays the same as a case shrinks.
Witness Finding(std::string text, std::string key);

}  // namespace ibverify::scenarios
