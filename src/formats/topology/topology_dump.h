// One file's account of the cabling, and what its readers share.
#pragma once

#include <string>
#include <vector>

#include "src/fabric/topology_builder.h"
#include "src/formats/input/format.h"
#include "src/formats/input/scanner.h"

namespace ibverify {

struct TopologyDump {
  // Where several files describe a fabric, the fullest leads.
  enum class Detail : uint8_t {
    kBareDesign,  // An ibsim net file that leaves GUIDs to be made up.
    kDesign,      // Cabling without addresses.
    kPortGuids,   // Each end port stands as a node of its own.
    kFull,
  };
  struct Record {
    Guid node;
    PortNum port;
    uint64_t line;
  };

  std::string file;
  Detail detail = Detail::kFull;
  Topology topology;
  std::vector<Record> records;

  bool is_design() const { return detail <= Detail::kDesign; }
  // The line that describes a port, or else its peer.
  uint64_t LineOf(PortId port) const;
};

// A TopologyBuilder that remembers where each port was described.
class DumpBuilder {
 public:
  // Ten times the ports of a fabric that fills the LID space.
  static constexpr size_t kMaxRecords = 4'000'000;

  explicit DumpBuilder(const LineReader& lines) : file_(lines.name()) {}

  void AddPort(const PortFacts& port, uint64_t line);
  void AddCableEnd(const PortFacts& port, const PortFacts& peer, uint64_t line);
  void AddCable(const PortFacts& a, const PortFacts& b, uint64_t line);
  void AddVirtualPort(const PortFacts& port, Guid guid, Lid lid);
  // Throws InputError if the file has described no cable.
  TopologyDump Finish(TopologyDump::Detail detail, uint64_t last_line) &&;

 private:
  void Check(const PortFacts& port, uint64_t line);

  std::string file_;
  TopologyBuilder builder_;
  std::vector<TopologyDump::Record> records_;
};

// "4x", or "??" for an unknown width.
bool TakeLanes(Scanner& scanner, LinkRate& rate);
// "4xEDR" or "4x EDR".
bool TakeRate(Scanner& scanner, LinkRate& rate);
// The Gb/s of one lane, such as "2.5" or "100", or a name such as "FDR10".
void TakeLaneSpeed(Scanner& scanner, LinkRate& rate);
// "ACT", "ARM", "INI", and "DWN" or "DOWN".
bool TakeShortState(Scanner& scanner, PortState& state);
// An adapter's label ends in the port's number: "1" or "B9D0F0/0/0/1".
bool AdapterPortOfLabel(std::string_view label, PortNum& number);
// "SW", "CA" or "RT".
bool TakeNodeType(Scanner& scanner, NodeType& type);

}  // namespace ibverify
