#include "verify/health/area.h"

#include <algorithm>

#include "src/fabric/input_error.h"
#include "src/formats/health/formats.h"

namespace ibverify {
namespace {

std::vector<CounterReading> ReadingsAt(const std::string& path) {
  const std::vector<Format> formats{SweepFormat(), PerfqueryFormat(), IbqueryerrorsFormat()};
  std::vector<CounterReading> readings =
      ReadDocuments(std::span(&path, 1), formats).documents.Take<CounterReading>();
  if (readings.empty()) throw InputError(path, "--since found no error counters here");
  return readings;
}

// Counts from 1. Standard input, which goes by another name, is where "-" is.
size_t ArgumentOf(const std::string& file, const std::vector<std::string>& paths) {
  auto found = std::ranges::find(paths, file);
  if (found == paths.end()) {
    found = std::ranges::find_if(paths, [&](const std::string& path) {
      return file.starts_with(path.ends_with('/') ? path : path + '/');
    });
  }
  if (found == paths.end()) found = std::ranges::find(paths, "-");
  return found - paths.begin() + 1;
}

void AssembleHealth(const HealthOptions& options, Documents& documents, Evidence& evidence) {
  Health health{.surveys = documents.Take<SmSurvey>(), .sweeps = documents.Take<SweepRecord>()};
  if (options.since) {
    for (CounterReading& reading : ReadingsAt(*options.since))
      health.readings.push_back({std::move(reading)});
  }
  for (CounterReading& reading : documents.Take<CounterReading>()) {
    const size_t argument = ArgumentOf(reading.file, options.reading_order);
    health.readings.push_back({std::move(reading), argument});
  }
  std::ranges::stable_sort(health.readings, {}, [](const OrderedReading& each) {
    return std::pair(each.reading.unix_ms, each.argument);
  });
  evidence.Attach(std::move(health));
}

}  // namespace

Area HealthArea(const HealthOptions& options) {
  return {.formats = {SweepFormat(), PerfqueryFormat(), IbqueryerrorsFormat(), SminfoFormat(),
                      SaquerySmInfoFormat()},
          .assemble = std::bind_front(AssembleHealth, options),
          .requirements = {{"topology.responsive", CheckResponsive},
                           {"port.errors", CheckPortErrors},
                           {"sm.single-master", CheckSingleMaster}}};
}

}  // namespace ibverify
