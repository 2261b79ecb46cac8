// Arbitrary small fabrics with corrupted tables: parallel cables, switches cabled
// to themselves, dual-port adapters, routers, aggregation nodes, hosts back to
// back, links short of Active, LMC, path SLs, SL2VL tables and adaptive groups.
#pragma once

#include <rapidcheck/Gen.h>

#include <iosfwd>
#include <tuple>
#include <vector>

#include "src/fabric/fabric.h"

namespace ibverify {

// Any values make a fabric, as each is taken modulo what it picks from. So a
// failing recipe shrinks freely.
struct FabricRecipe {
  using Triple = std::tuple<unsigned, unsigned, unsigned>;

  unsigned switches = 0;
  std::vector<Triple> cables;       // Two switches, and a state.
  std::vector<Triple> end_nodes;    // A switch, a kind, and a state.
  std::vector<Triple> corruptions;  // A switch, a LID, and the port to put there.
  unsigned lmc = 0;
  unsigned lanes = 0;  // Bit 0 gives path SLs, bit 1 SL2VL tables, and bit 2 lets them use VL15.
  unsigned seed = 0;   // Of the choices among shortest routes, and of the SLs.
  // Not 0: each LID gets a group of the ports on shortest paths. 2: some switches use it on some
  // SLs only.
  unsigned adaptive = 0;
  std::vector<Triple> strays;  // A switch, a group, and a port to add to it.

  bool drops_on_vl15() const { return (lanes & 4) != 0; }
};

std::ostream& operator<<(std::ostream& out, const FabricRecipe& recipe);

rc::Gen<FabricRecipe> AnyFabricRecipe();
Fabric Cook(const FabricRecipe& recipe);

}  // namespace ibverify
