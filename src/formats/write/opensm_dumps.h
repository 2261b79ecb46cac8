// Writes a fabric in the formats of OpenSM's dump files.
#pragma once

#include <filesystem>

#include "src/fabric/fabric.h"
#include "src/formats/output/outputs.h"

namespace ibverify {

// Like OpenSM, these leave out a switch that has no cable.
void WriteSubnetLst(const Topology& topology, const TextSink& sink);
void WriteFdbs(const Topology& topology, const UnicastTables& tables, const TextSink& sink);
// This is what OpenSM's `file` engine loads.
void WriteLfts(const Topology& topology, const UnicastTables& tables, const TextSink& sink);
void WriteCaOrder(const Topology& topology, std::span<const PortId> order, const TextSink& sink);

// How a file in a folder of dumps may be replaced: only if `ours`, and only if the run `renews`
// the folder where it also reads it.
Replacing AsDump(bool ours, bool renews);
// Whether WriteOpenSmDumps() wrote what is in the folder, rather than OpenSM or `snapshot`.
bool HoldsOurDumps(const std::filesystem::path& folder);

// The files are opensm-subnet.lst, opensm.fdbs, opensm-lfts.dump and opensm-ftree-ca-order.dump.
// `fabric` must have tables. These throw InputError.
void ClaimOpenSmDumps(const std::filesystem::path& folder, bool renews, Outputs& outputs);
void WriteOpenSmDumps(const Fabric& fabric, const std::filesystem::path& folder, Outputs& outputs);
// Claims, writes and commits them.
void WriteOpenSmDumps(const Fabric& fabric, const std::filesystem::path& folder);

}  // namespace ibverify
