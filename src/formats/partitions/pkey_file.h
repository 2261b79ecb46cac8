// The file in which a snapshot holds P_Key tables.
#pragma once

#include <string>

#include "src/formats/input/format.h"
#include "src/formats/partitions/pkey_tables.h"

namespace ibverify {

inline constexpr std::string_view kPKeyFileName = "ibverify-pkeys.txt";

// Adds a PKeyTables.
Format PKeyFileFormat();
std::string FormatPKeyFile(const PKeyTables& tables);

}  // namespace ibverify
