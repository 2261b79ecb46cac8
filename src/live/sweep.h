// Reads a running fabric, part by part. Sends only Get and GetTable.
#pragma once

#include <optional>

#include "src/live/counters.h"
#include "src/live/discovery.h"
#include "src/live/live_state.h"
#include "src/live/sa_client.h"
#include "src/live/switch_tables.h"

namespace ibverify {

// Each step adds to state(), and draws on the steps above it where they were taken.
// Throws InputError if the local port is of no use.
class Sweep {
 public:
  // Reads the topology, and the states of the SMs.
  Sweep(const MadOptions& options, const MKeys& m_keys, uint64_t sa_key);

  void ReadPKeys();
  // With the switches' adaptive settings.
  void ReadUnicast();
  // The tables of the `wanted` port pairs, or of all if that is null. None is read twice.
  void ReadSl2Vl(const PortPairs* wanted);
  void ReadMulticast();
  // Takes one query for each host, which keeps the SA busy for long on a large fabric.
  // `dropped` holds the SLs that some table maps to VL15.
  void ReadPathSls(SlMask dropped);
  // Leaves out the ports for which a query or its answer would be discarded on the way.
  // `arrives` says whether the routes take a packet there.
  void ReadCounters(const std::function<bool(PortId from, Lid to)>& arrives);

  PortId local_port() const { return found_.local; }
  const LiveState& state() const& { return state_; }
  LiveState state() && { return std::move(state_); }

 private:
  void NoteSilences();
  void NoteAbsence(SweepPart part, const std::string& why);
  // Why a table is missing, in the words of the first silence that explains it.
  std::string SilenceOver(std::string_view table) const;
  void ReadGroups();

  MadPort port_;
  SaClient sa_;
  Discovery found_;
  std::optional<CounterReader> counters_;
  LiveState state_;
};

}  // namespace ibverify
