// Asks a running fabric about its own state.
#pragma once

#include "src/live/discovery.h"

namespace ibverify {

// Asks every port that claims an SM.
SmSurvey ReadSms(MadPort& port, const Discovery& fabric);

// Of both ends of every cable. Clears nothing.
CounterReading ReadErrorCounters(MadPort& port, const Discovery& fabric);

// libibnetdisc takes two nodes of one GUID for one, which leaves a live port
// without a peer. Asks behind each such port again, to tell a twin from silence.
void FindTwins(MadPort& port, Discovery& fabric);

}  // namespace ibverify
