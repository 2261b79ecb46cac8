#include "src/formats/partitions/pkey_tables.h"

#include "src/formats/input/scanner.h"

namespace ibverify {

std::string_view Name(Enforcement enforcement) {
  if (enforcement.inbound) return enforcement.outbound ? "both" : "in";
  return enforcement.outbound ? "out" : "off";
}

std::optional<Enforcement> EnforcementNamed(std::string_view name) {
  for (const bool inbound : {false, true}) {
    for (const bool outbound : {false, true}) {
      const Enforcement enforcement{inbound, outbound};
      if (SameWord(name, Name(enforcement))) return enforcement;
    }
  }
  return std::nullopt;
}

}  // namespace ibverify
