// Decides whether what could not be read in a folder may have been evidence.
#pragma once

#include "verify/evidence/evidence.h"

namespace ibverify {

// /var/log holds files and folders that only root may read, so those are passed over: any of them
// beside a fabric that has its forwarding tables, and otherwise those named like a system's logs.
// Throws InputError on the first of the rest, and on any whose name promises a format.
void RefuseUnreadable(const Evidence& evidence);

}  // namespace ibverify
