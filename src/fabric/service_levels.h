// Which service level each path uses, and which virtual lane each SL gets.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "src/fabric/topology.h"

namespace ibverify {

using SlMask = uint16_t;  // Bit n is SL n.
inline constexpr unsigned kSlCount = 16;
inline constexpr unsigned kManagementVl = 15;  // Data packets mapped to it are dropped.

// The SLs that the SA gives each source port for each destination LID.
class PathSls {
 public:
  explicit PathSls(const Topology& topology)
      : rows_(topology.ports().size()), lid_count_(Raw(topology.top_lid()) + 1U) {}

  // Ignores LIDs that the topology does not reach.
  void Add(PortId source, Lid destination, SlMask sls) {
    if (Raw(destination) >= lid_count_) return;
    rows_[source].resize(lid_count_);
    rows_[source][Raw(destination)] |= sls;
  }
  // The same for a whole row, by LID.
  void Add(PortId source, std::span<const SlMask> by_lid) {
    rows_[source].resize(lid_count_);
    SlMask* const row = rows_[source].data();
    for (size_t lid = 0, end = std::min(by_lid.size(), lid_count_); lid < end; ++lid) {
      row[lid] |= by_lid[lid];
    }
  }
  // 0 where no path is recorded.
  SlMask Get(PortId source, Lid destination) const {
    return Raw(destination) < rows_[source].size() ? rows_[source][Raw(destination)] : 0;
  }

  std::string origin;  // For messages: the file that these came from.

 private:
  std::vector<std::vector<SlMask>> rows_;
  size_t lid_count_;
};

// One SLtoVLMappingTable: the VL of SL n is in bits 4n+3 to 4n.
struct VlMap {
  uint64_t nibbles = 0xFEDCBA9876543210;  // SL n on VL n.

  unsigned Vl(unsigned sl) const { return (nibbles >> (4 * sl)) & 0xF; }
  void Set(unsigned sl, unsigned vl) {
    nibbles = (nibbles & ~(uint64_t{0xF} << (4 * sl))) | uint64_t{vl} << (4 * sl);
  }
  bool operator==(const VlMap&) const = default;
};

// A switch has a table for each input and output port. An end port has one,
// kept under input 0.
class Sl2VlTables {
 public:
  explicit Sl2VlTables(const Topology& topology) : by_output_(topology.ports().size()) {}

  void Set(PortNum input, PortId output, VlMap map) {
    if (by_output_[output].size() <= input) by_output_[output].resize(input + 1U);
    by_output_[output][input] = map;
  }
  std::optional<VlMap> Get(PortNum input, PortId output) const {
    return input < by_output_[output].size() ? by_output_[output][input] : std::nullopt;
  }

 private:
  std::vector<std::vector<std::optional<VlMap>>> by_output_;
};

}  // namespace ibverify
