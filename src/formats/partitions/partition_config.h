// OpenSM's partitions.conf.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "src/fabric/multicast/mgid.h"
#include "src/formats/partitions/pkey_tables.h"

namespace ibverify {

enum class PartitionMembership : uint8_t { kLimited, kFull, kBoth };

// One entry of a list of ports. It replaces what earlier entries gave the same ports
// in the same partition.
struct PartitionRule {
  enum class Ports : uint8_t { kOne, kAll, kCas, kSwitches, kRouters, kSm };

  PKey partition = 0;
  Ports ports = Ports::kOne;
  Guid guid{};  // The port GUID, for kOne.
  PartitionMembership membership = PartitionMembership::kLimited;
  bool first_in_table = false;  // indx0
  uint64_t line = 0;            // 0 for those that OpenSM adds itself.
};

struct Partition {
  PKey pkey = 0;  // Without the membership bit.
  std::string name;
  bool ipoib = false;       // It has a broadcast group.
  std::vector<Mgid> mgids;  // As written. OpenSM fills in the scope, and an IP group's P_Key.
};

struct PartitionConfig {
  std::string file;
  std::vector<Partition> partitions;  // The default partition is first.
  std::vector<PartitionRule> rules;   // In order, from those that OpenSM adds itself.
};

// What OpenSM does without a file: every port is a full member of the default partition.
PartitionConfig DefaultPartitionConfig();

// Reads as OpenSM does: keywords have a letter case and may be cut short, numbers may be
// octal, and a partition without a P_Key gets the lowest that is free. Throws InputError,
// naming `file`, where OpenSM would drop the whole file.
PartitionConfig ParsePartitionConfig(const std::string& file, std::string_view text);
PartitionConfig ReadPartitionConfig(const std::string& path);

}  // namespace ibverify
