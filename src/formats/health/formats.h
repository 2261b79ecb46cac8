// The files that hold a fabric's health.
#pragma once

#include <span>
#include <string>

#include "src/formats/health/health.h"
#include "src/formats/input/format.h"

namespace ibverify {

// What `ibverify snapshot` saves beside the dumps. Adds a SweepRecord, an
// SmSurvey, and a CounterReading for each reading.
inline constexpr std::string_view kSweepFileName = "ibverify-sweep.txt";
Format SweepFormat();
std::string FormatSweep(const SweepRecord& record, const SmSurvey& survey,
                        std::span<const CounterReading> readings);

// Each adds a CounterReading, and one more each time that a file starts over.
Format PerfqueryFormat();
Format IbqueryerrorsFormat();

// Throws InputError at a line in which a topology, counter or SM tool says that it failed.
Format FailedQueryFormat();

// Each adds an SmSurvey.
Format SminfoFormat();
Format SaquerySmInfoFormat();  // `saquery SMIR`

}  // namespace ibverify
