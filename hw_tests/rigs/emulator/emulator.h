// A subnet in this process, for real subnet managers to run on. Its tables can be read without a
// MAD, every MAD is seen, and any port can talk to the SA. No data moves, and a MAD that is
// addressed by LID arrives whatever the forwarding tables hold.
#pragma once

#include <infiniband/umad_sa.h>

#include <functional>
#include <list>
#include <map>
#include <optional>

#include "hw_tests/rigs/emulator/devices.h"
#include "hw_tests/rigs/emulator/sm_process.h"
#include "src/fabric/multicast/mft_trace.h"

namespace ibverify::emulator {

// The SMPs that reached a node's agent.
struct SmpTally {
  uint64_t gets = 0;
  std::map<uint16_t, uint64_t> sets;  // By attribute id.
  MftTrace mft_sets;
};

// SMs get answers only while a member function runs. Each of those throws SmFailure if an SM ends,
// or goes on working far longer than a fabric of this size can need.
class Emulator {
 public:
  Emulator(Topology design, std::set<Guid> older);

  Devices& devices() { return devices_; }
  SmpTally& tally() { return tally_; }

  SmProcess& StartSm(const ProcessSpec& spec, PortId port);
  void KillSm(SmProcess& sm);

  // Answers MADs until no SM has had anything to do for `quiet`.
  void Settle(Duration quiet = Duration(0));
  // Answers MADs until `done`. False if the SMs first stay idle for `quiet`.
  bool ServeUntil(const std::function<bool()>& done, Duration quiet);

  // Sends a generic trap from the switch or end port that has this LID.
  void SendTrap(SmProcess& sm, Lid from, uint16_t number);
  // The SA's whole answer, which is at least as long as its header.
  Packet AskSa(SmProcess& sm, Lid from, umad_sa_packet request);

 private:
  // A request from one SM to another, which has yet to answer.
  struct Relayed {
    SmProcess* from;
    SmProcess* to;
    Packet request;
  };

  bool Serve(std::chrono::microseconds wait, const std::function<bool()>& done);
  void Deliver(SmProcess& from, Packet packet);
  void DeliverAnswer(SmProcess& from, Packet packet);
  void Count(PortId entered_by, Packet& packet);
  bool ExpireRelayed();
  std::chrono::nanoseconds CpuTime();

  Devices devices_;
  std::list<SmProcess> sms_;
  std::list<Relayed> relayed_;
  SmpTally tally_;
  uint64_t mads_ = 0;
  uint64_t transaction_ = 0;
  std::optional<Packet> sa_answer_;
};

}  // namespace ibverify::emulator
