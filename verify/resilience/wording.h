// What the results for named losses and for single losses say alike.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "src/fabric/fabric.h"
#include "verify/evidence/result.h"
#include "verify/resilience/bandwidth.h"
#include "verify/resilience/parts.h"

namespace ibverify {

// The servers of these host ports as a Slurm host list, which is never cut short. Ports whose
// descriptions name no server follow it in brackets.
std::string ServerList(const Topology& topology, std::span<const PortId> hosts);

std::string Percent(double share);  // "94.4%"

// "leaf-3 keeps 94.4% of its bandwidth (17 of 18 uplinks)"
std::string Describe(const Topology& topology, const KeptUplinks& kept);

// For the end of a summary: says so if the fabric is in parts before any loss; else empty.
std::string PartsBefore(const Topology& topology, const Connectivity& connectivity);

inline constexpr std::string_view kNoTree = "the fabric is not a tree, so it has no up and down";
inline constexpr std::string_view kNoUplinks = "no leaf has a link towards the hosts of another";

// Why the fabric's present routes are not known; empty if they are.
std::string WhyRoutesAreUnknown(const Fabric& fabric);

// Gives the four results their ids and limits.
std::vector<Result> Identified(const Fabric& fabric, Result connected, Result up_down,
                               Result interrupted, Result bandwidth);

}  // namespace ibverify
