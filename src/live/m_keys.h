// The management keys that ports demand.
#pragma once

#include <map>
#include <string>

#include "src/fabric/ids.h"

namespace ibverify {

struct MKeys {
  uint64_t common = 0;  // For the ports that are not listed.
  std::map<Guid, uint64_t> by_port_guid;
  // The port GUID at the far end of each cable. A port with a key does not tell its GUID
  // to a request without that key.
  std::map<std::pair<Guid, PortNum>, Guid> neighbours;

  uint64_t Of(Guid port_guid) const;
  uint64_t Behind(Guid port_guid, PortNum port) const;
};

// Reads the files guid2mkey and neighbors in an SM's cache folder. Throws InputError,
// whose text never holds a key.
MKeys ReadMKeyFiles(const std::string& folder);

}  // namespace ibverify
