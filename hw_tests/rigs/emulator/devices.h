// The switches, adapters and cables of an emulated subnet, with all that an SM can set in them.
#pragma once

#include <infiniband/mad.h>

#include <array>
#include <map>
#include <set>
#include <vector>

#include "src/fabric/multicast/mft_block.h"
#include "src/fabric/service_levels.h"
#include "src/fabric/topology.h"
#include "src/formats/partitions/pkey_tables.h"

namespace ibverify::emulator {

// The 64 bytes of an SMP's attribute, read and written by libibmad's field names.
struct Attribute {
  std::array<uint8_t, IB_SMP_DATA_SIZE> bytes{};

  uint32_t Get(MAD_FIELDS field) const { return mad_get_field(data(), 0, field); }
  uint64_t Get64(MAD_FIELDS field) const { return mad_get_field64(data(), 0, field); }
  void Set(MAD_FIELDS field, uint32_t value) { mad_set_field(data(), 0, field, value); }
  void Set64(MAD_FIELDS field, uint64_t value) { mad_set_field64(data(), 0, field, value); }

 private:
  uint8_t* data() const { return const_cast<uint8_t*>(bytes.data()); }
};

struct PortRegisters {
  Attribute info;  // PortInfo.
  std::vector<PKey> pkeys;
  std::vector<VlMap> sl2vl;  // For packets that leave here, by input port. An adapter has one.
  std::map<uint32_t, Attribute> vl_arbitration;  // By block.
  bool told_to_reregister = false;               // ClientReregister was set.

  bool vls_just_changed = false;  // OperationalVLs was, and PortInfo has not been read since.

  Lid lid() const { return static_cast<Lid>(info.Get(IB_PORT_LID_F)); }
  unsigned lmc() const { return info.Get(IB_PORT_LMC_F); }
  PortState state() const { return static_cast<PortState>(info.Get(IB_PORT_STATE_F)); }
  void set_state(PortState state) { info.Set(IB_PORT_STATE_F, Raw(state)); }
};

struct SwitchRegisters {
  Attribute info;  // SwitchInfo.
  std::vector<PortNum> lft;
  std::map<BlockAddress, MftBlock> mft;
  std::set<BlockAddress> mft_unwritten;  // A Set takes its block out. Users may put blocks in.
};

// NodeIds and PortIds are those of design(). Everything starts plugged in and powered on, as no SM
// has seen it.
class Devices {
 public:
  // Nodes in `older` have an MTU of 2048, 4 VLs and 32 P_Keys, where others have 4096, 8 and 64.
  // Older switches also lack an enhanced port 0, MulticastFDBTop and optimised SL-to-VL Sets.
  Devices(Topology design, std::set<Guid> older);

  const Topology& design() const { return design_; }
  PortRegisters& port(PortId id) { return ports_[id]; }
  const PortRegisters& port(PortId id) const { return ports_[id]; }
  SwitchRegisters& switch_at(NodeId id) { return switches_[id]; }
  const SwitchRegisters& switch_at(NodeId id) const { return switches_[id]; }
  Attribute NodeInfo(PortId entered_by) const;

  // The far end of a port's link, or kNone while that is down.
  PortId Peer(PortId id) const;
  // The rate that the port's link has here. Links run at EDR at most.
  LinkRate RateOf(PortId id) const;
  // By PortId: the ports of the switches, and the end ports, that a directed route reaches.
  std::vector<bool> ReachedFrom(PortId origin) const;

  // These have no effect on a port without a cable.
  void SetPlugged(PortId id, bool plugged);
  void SwapCables(PortId a, PortId b);
  // Takes the link down and up again, as a request for the state Down does.
  void Retrain(PortId id);
  // A node that loses power loses all that was set in it.
  void SetPowered(NodeId id, bool powered);
  void SetIsSm(PortId id, bool is_sm);

 private:
  bool IsOlder(NodeId id) const { return older_.contains(design_.node(id).guid); }
  void Reset(NodeId id);
  void ResetPort(PortId id);
  void UpdateLink(PortId id);
  void ShowLink(PortId id, bool up);

  Topology design_;
  std::set<Guid> older_;
  std::vector<PortRegisters> ports_;
  std::vector<SwitchRegisters> switches_;
  std::vector<PortId> cable_to_;
  std::vector<bool> plugged_;  // By port; the same at both ends.
  std::vector<bool> powered_;
};

}  // namespace ibverify::emulator
