// One fabric and one way to run OpenSM on it: what the campaign tries, shrinks and saves.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hw_tests/rigs/subnet.h"

namespace ibverify {

struct Case {
  // An engine; with "+roots", it is told that the switches of the top level are the roots.
  std::string setup;
  Topology topology;  // Switches are named L<level>_<n>, as Pgft() names them.
};

// A topology file that ibsim loads, with the set-up in its first line.
std::string CaseText(const Case& each);
bool IsCampaignCase(std::string_view text);
// Throws InputError.
Case ReadCase(const std::string& name, std::string_view text);

// Recables the subnet, and has OpenSM route it.
void BringUp(const Case& each, Subnet& subnet);

}  // namespace ibverify
