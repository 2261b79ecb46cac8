// Forwarding tables, made small enough to go into a page.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "src/fabric/unicast_tables.h"

namespace ibverify {

inline constexpr uint32_t kRowsPerBlock = 64;

// The rows of each kRowsPerBlock switches, as gzip in Base64. Empty if together they would be
// longer than `most_bytes`. O(switches x LIDs), in parallel.
std::vector<std::string> PackTables(const UnicastTables& tables, size_t most_bytes);

}  // namespace ibverify
