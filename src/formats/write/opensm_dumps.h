// Writes a fabric in the formats of OpenSM's dump files.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "src/fabric/fabric.h"

namespace ibverify {

// Takes a file in large pieces.
using TextSink = std::function<void(std::string_view)>;

// Like OpenSM, these leave out a switch that has no cable.
void WriteSubnetLst(const Topology& topology, const TextSink& sink);
void WriteFdbs(const Topology& topology, const UnicastTables& tables, const TextSink& sink);
// This is what OpenSM's `file` engine loads.
void WriteLfts(const Topology& topology, const UnicastTables& tables, const TextSink& sink);
void WriteCaOrder(const Topology& topology, std::span<const PortId> order, const TextSink& sink);

// Writes opensm-subnet.lst, opensm.fdbs, opensm-lfts.dump and
// opensm-ftree-ca-order.dump, creating the folder if need be. No file is
// replaced until all are written. `fabric` must have tables. Throws InputError.
void WriteOpenSmDumps(const Fabric& fabric, const std::filesystem::path& folder);

}  // namespace ibverify
