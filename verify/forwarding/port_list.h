// Sets of port numbers, as people read them.
#pragma once

#include <string>

#include "src/fabric/unicast_tables.h"

namespace ibverify {

// "3,19-36"
inline std::string PortRanges(const PortNumSet& ports) {
  std::string text;
  ports.ForEach([&](PortNum port) {
    const bool first = port == 0 || !ports.Has(port - 1);
    const bool last = port == kNoRoute || !ports.Has(port + 1);
    if (first || last) text += (text.empty() ? "" : first ? "," : "-") + std::to_string(port);
  });
  return text;
}

// "port 3", "ports 3,19-36"
inline std::string PortList(const PortNumSet& ports) {
  return (ports.size() == 1 ? "port " : "ports ") + PortRanges(ports);
}

}  // namespace ibverify
