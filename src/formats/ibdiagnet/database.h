// The sections of db_csv that are used, as plain tables. They refer to each other by GUID and may
// come in any order, so documents are made of them only once all are read. MKey and Sm_Key are
// never read.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string>
#include <vector>

#include "src/fabric/topology_builder.h"
#include "src/formats/health/devices.h"
#include "src/formats/health/health.h"
#include "src/formats/ibdiagnet/csv_section.h"
#include "src/formats/partitions/pkey_tables.h"
#include "src/formats/topology/switch_settings.h"

namespace ibverify {

struct Database {
  using PortName = std::pair<Guid, PortNum>;  // By the node's GUID.

  struct NodeRow {
    NodeFacts facts;
    std::string description;
    unsigned partition_capacity = 0;
    uint64_t line = 0;
  };
  struct LabelRow {
    PortName port;
    std::string label;
    uint8_t plane = 0;
    uint64_t line = 0;
  };
  struct PortRow {
    Guid guid{};
    Lid lid = kNoLid;
    std::optional<uint8_t> lmc;
    LinkRate rate;
    PortState state = PortState::kUnknown;
    RateSet supported;
    RateSet enabled;
    Fec fec = Fec::kUnknown;
    Enforcement enforces;
    const LabelRow* label = nullptr;  // Set once all sections are read.
  };
  struct LinkRow {
    PortName a, b;
    uint64_t line = 0;
  };
  struct SwitchRow {
    Guid guid{};
    std::optional<Lid> top;
    unsigned partition_capacity = 0;
    Enforcement can_enforce;
    uint64_t line = 0;
  };
  struct VirtualPortRow {
    PortName port;
    Guid guid{};
    Lid lid = kNoLid;
  };

  std::string file;
  std::optional<int64_t> unix_seconds;
  std::vector<NodeRow> nodes;
  absl::flat_hash_map<Guid, size_t> node_by_guid;
  absl::flat_hash_map<PortName, PortRow> ports;
  bool shows_enforcement = false;
  Lid sm_lid = kNoLid;
  std::vector<LinkRow> links;
  std::vector<SwitchRow> switches;
  std::vector<LabelRow> labels;
  std::vector<VirtualPortRow> virtual_ports;
  bool has_ar_info = false;  // Without rows, it says that no switch routes adaptively.
  AdaptiveSettings adaptive;
  PKeyTables pkeys;  // Only the entries.

  std::optional<CounterReading> totals, rises;
  std::optional<std::vector<std::pair<PortName, SmRecord>>> subnet_managers;  // Without LIDs.
  FirmwareList firmware;
  std::vector<std::pair<PortName, PortBitErrors>> bit_errors;  // Without speeds and FEC.
  CableMedia media;
  IbdiagnetFindings findings;
};

// Each adds the section's rows to `database` if the section is one of its own, and otherwise
// leaves it unread. They throw InputError.
void ReadFabricSection(CsvSection& section, Database& database);
void ReadHealthSection(CsvSection& section, Database& database);

}  // namespace ibverify
