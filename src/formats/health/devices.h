// What ibdiagnet records of devices and links, beyond cabling and error counters.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "src/fabric/ids.h"
#include "src/fabric/link_rate.h"

namespace ibverify {

struct NodeFirmware {
  Guid node{};
  uint16_t device_id = 0;
  std::string psid;                   // Names the board, and so the firmware image that fits it.
  std::array<uint32_t, 3> version{};  // All 0 where the node did not say.
  unsigned process_nm = 0;            // Of its chip: 16 or 7; 0 for any other.
};

struct FirmwareList {
  std::vector<NodeFirmware> nodes;
};

// Forward error correction. kPlr is any code together with physical-layer retransmission.
enum class Fec : uint8_t { kUnknown, kNone, kStandardRs, kLowLatencyRs, kKp4, kPlr };

struct PortBitErrors {
  Guid guid{};  // The port's.
  PortNum number = 0;
  Speed speed = Speed::kUnknown;
  Fec fec = Fec::kUnknown;
  // Before correction, after it, and after retransmission too.
  std::optional<double> raw, effective, symbol;
};

struct BitErrorRates {
  std::vector<PortBitErrors> ports;
};

enum class Medium : uint8_t { kUnknown, kCopper, kOptical };

struct CableMedia {
  struct End {
    Guid guid{};  // The port's.
    PortNum number = 0;
    Medium medium = Medium::kUnknown;
  };
  std::vector<End> ends;
};

struct IbdiagnetFinding {
  bool is_error = false;
  std::string name;  // The event, or in a log the stage.
  Guid node{};       // 0 if it is about no one node.
  PortNum port = 0;
  std::string text;  // With any key taken out, as are the details.
  uint64_t count = 1;
  std::vector<std::string> details;
};

struct IbdiagnetFindings {
  bool by_stage = false;  // The log's totals, rather than db_csv's row for each.
  std::vector<IbdiagnetFinding> findings;
};

}  // namespace ibverify
