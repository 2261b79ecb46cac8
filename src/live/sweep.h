// Reads a running fabric, in the order that disturbs it least. Sends only Get and GetTable.
#pragma once

#include <optional>
#include <vector>

#include "src/fabric/fabric.h"
#include "src/fabric/multicast/membership.h"
#include "src/fabric/multicast/multicast_tables.h"
#include "src/live/discovery.h"

namespace ibverify {

// What could not be read whole is absent, and `record` says why.
struct LiveState {
  Fabric fabric;
  std::optional<MulticastTables> multicast;
  std::optional<Membership> membership;
  SweepRecord record;
  SmSurvey sms;
  std::vector<CounterReading> readings;
};

// Each step adds to state(). Throws InputError if the local port is of no use.
class Sweep {
 public:
  // Reads the topology, and the states of the SMs.
  explicit Sweep(const MadOptions& options);

  void ReadUnicast();
  void ReadMulticast(uint64_t sa_key);
  // Path SLs and SL2VL tables, which take a query for each host and each pair of ports.
  void ReadServiceLevels();
  void ReadCounters();

  const LiveState& state() const { return state_; }

 private:
  Sweep(const LocalPort& local, const MadOptions& options);
  // Notes the reason why `what` is absent.
  void Note(std::string_view what, std::string_view why);
  bool RoutesThroughSilence(const UnicastTables& tables) const;

  Discovery found_;
  MadPort port_;
  LiveState state_;
  bool partly_hidden_ = false;
};

}  // namespace ibverify
