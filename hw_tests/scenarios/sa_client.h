// Requests to the SA from any port of an emulated subnet.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "hw_tests/scenarios/master_sm.h"
#include "hw_tests/scenarios/observe.h"

namespace ibverify::scenarios {

// The fields of an MCMemberRecord. `mtu` and `rate` are codes, without their selectors.
struct MemberRecord {
  Mgid mgid;
  Guid port{};
  JoinState join_state = 0;
  uint8_t scope = 0;
  Mlid mlid{};
  PKey pkey = 0;
  uint32_t qkey = 0;
  uint8_t mtu = 0;
  uint8_t rate = 0;
  uint8_t traffic_class = 0;
  uint32_t sl_flow_hop = 0;
};

struct PathRecord {
  Guid destination{};
  Lid dlid = kNoLid;
  PKey pkey = 0;
  uint8_t sl = 0;
  uint8_t mtu = 0;
  uint8_t rate = 0;
};

// The Gb/s that a rate code stands for; 0 for a code that has none.
double GbpsOfRate(uint8_t code);

// Each function throws SmFailure if the SA does not answer, or refuses a query.
class SaClient {
 public:
  SaClient(emulator::Emulator& emulator, const MasterSm& sm) : emulator_(emulator), sm_(sm) {}

  // Both give the SA's answer, or nothing if it refuses.
  std::optional<MemberRecord> Join(PortId from, const MemberRecord& record, Flaw flaw);
  std::optional<MemberRecord> Leave(PortId from, const MemberRecord& record);

  // Of the groups in the port's partitions: one record for each, or one for each member.
  std::vector<MemberRecord> Groups(PortId from) { return MemberRecords(from, 0); }
  std::vector<MemberRecord> Members(PortId from);

  // From the port's base LID to every LID.
  std::vector<PathRecord> PathsFrom(PortId from);

 private:
  std::optional<MemberRecord> Change(PortId from, uint8_t method, uint64_t components,
                                     const MemberRecord& record, bool impossible_mtu);
  std::vector<MemberRecord> MemberRecords(PortId from, uint64_t key);
  emulator::Packet Ask(PortId from, const umad_sa_packet& request);

  emulator::Emulator& emulator_;
  const MasterSm& sm_;
};

}  // namespace ibverify::scenarios
