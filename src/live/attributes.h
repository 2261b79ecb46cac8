// The attributes that describe nodes and ports, decoded.
#pragma once

#include <array>
#include <cstdint>

#include "src/fabric/topology.h"
#include "src/formats/partitions/pkey_tables.h"
#include "src/formats/snapshot/sweep_details.h"

namespace ibverify {

struct NodeInfo {
  explicit NodeInfo(uint8_t* data);

  Guid guid;
  Guid port_guid;
  Guid system_guid;
  NodeType type;
  PortNum port_count;
  PortNum entry_port;  // The one that the request came in by.
  uint16_t device_id;
  uint32_t vendor_id;
  unsigned partition_capacity;
};

struct SwitchInfo {
  explicit SwitchInfo(uint8_t* data);

  Lid unicast_top;
  unsigned mlid_capacity;
  unsigned mlids_in_use;  // From the first on. All, where it keeps no MulticastFDBTop.
  unsigned partition_capacity;
  Enforcement can_enforce;
};

// The outer ports of a switch state no address and no capabilities: those of its port 0
// apply. That port is the `agent` below; an end port is its own.
class PortInfo {
 public:
  explicit PortInfo(const uint8_t* data);

  Lid lid() const;  // kNoLid for any that is not a unicast LID.
  uint8_t lmc() const;
  Lid sm_lid() const;
  bool has_sm() const;
  bool maps_sls() const;  // Whether it has an SLtoVLMappingTable.
  bool link_up() const;
  PortState state() const;
  Enforcement enforces() const;

  // FDR10 shows here as QDR. Only a vendor's attribute tells them apart.
  LinkRate Rate(const PortInfo& agent) const;
  RateCodes Supported(const PortInfo& agent) const;
  RateCodes Enabled(const PortInfo& agent) const;

 private:
  unsigned Field(int field) const;
  uint16_t Speeds(const PortInfo& agent, int base, int extended, unsigned extended_2) const;

  std::array<uint8_t, 64> bytes_;
};

}  // namespace ibverify
