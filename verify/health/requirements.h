// The health requirements that only this area calls. Each is in the file of its name, and takes
// O(n log n) of what it judges.
#pragma once

#include <string>

#include "verify/health/area.h"

namespace ibverify {

Result CheckResponsive(const Subject& subject);
Result CheckFirmware(const Subject& subject);
Result CheckBitErrors(const Subject& subject);
Result CheckSingleMaster(const Subject& subject);
Result CheckEngine(const Subject& subject);
Result CheckIbdiagnetClean(const Subject& subject);

// The port with the far end of its cable, as well as the evidence can name them, and its key.
Witness WitnessAtPort(const Evidence& evidence, const CountedPort& port);
// A node, or one of its ports, by name if the topology has it and otherwise by GUID.
std::string NameOfPlace(const Evidence& evidence, Place place);

}  // namespace ibverify
