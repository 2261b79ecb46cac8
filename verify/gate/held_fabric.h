// The cabling that a baseline holds, and `topology.unchanged` against it.
#pragma once

#include <compare>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "src/fabric/topology.h"
#include "verify/report/report.h"

namespace ibverify {

inline constexpr std::string_view kUnchangedId = "topology.unchanged";

struct HeldFabric {
  // A port by its own GUID, which every topology format gives; a switch's ports share one.
  struct End {
    Guid guid{};
    PortNum port = 0;
    auto operator<=>(const End&) const = default;
  };
  struct Cable {
    End a;
    End b;
    LinkRate rate;
  };

  std::map<Guid, std::string> names;  // To name what is gone. They play no part in matching.
  std::vector<Cable> cables;          // Those that carried data, in the order of their ends.
};

HeldFabric Hold(const Topology& topology);

// Warns of each held cable that is gone, carries no data or is slower. A node that lost all its
// cables is one finding. New cables are no finding. O(cables x log cables).
Result CompareWithHeld(const HeldFabric& held, const Topology& topology);

// For a run whose topology is not at hand: passes, with its counts as metrics that may not fall.
Result CountsOf(const FabricCounts& fabric);

}  // namespace ibverify
