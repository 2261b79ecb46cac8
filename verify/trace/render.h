// Journeys as text for a terminal, and as JSON.
#pragma once

#include <span>
#include <string>

#include "verify/trace/journey.h"

namespace ibverify {

// One journey is shown hop by hop. Of several, those that arrive get a line each.
std::string RenderJourneys(const Topology& topology, std::span<const Journey> journeys);
std::string RenderJourneysJson(const Topology& topology, std::span<const Journey> journeys);

}  // namespace ibverify
