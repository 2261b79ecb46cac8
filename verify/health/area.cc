#include "verify/health/area.h"

#include <algorithm>
#include <map>

#include "src/fabric/input_error.h"
#include "src/formats/health/formats.h"
#include "src/formats/health/routing_log.h"
#include "src/formats/ibdiagnet/formats.h"
#include "verify/health/requirements.h"

namespace ibverify {
namespace {

std::vector<CounterReading> ReadingsAt(const std::string& path) {
  std::vector<Format> formats = IbdiagnetFormats();
  formats.insert(formats.end(),
                 {SweepFormat(), PerfqueryFormat(), IbqueryerrorsFormat(), FailedQueryFormat()});
  Reading found = ReadDocuments(std::span(&path, 1), formats);
  ChooseIbdiagnetRun(found.documents, found.sources);
  std::vector<CounterReading> readings = found.documents.Take<CounterReading>();
  std::erase_if(readings, [](const CounterReading& reading) { return reading.rises; });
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

std::vector<OrderedReading> OrderedReadings(const HealthOptions& options, Documents& documents) {
  std::vector<OrderedReading> readings;
  if (options.since) {
    for (CounterReading& reading : ReadingsAt(*options.since)) {
      readings.push_back({std::move(reading)});
    }
  }
  for (CounterReading& reading : documents.Take<CounterReading>()) {
    const size_t argument = ArgumentOf(reading.file, options.reading_order);
    readings.push_back({std::move(reading), argument});
  }
  std::ranges::stable_sort(readings, {}, [](const OrderedReading& each) {
    return std::pair(each.reading.unix_ms, each.argument);
  });
  return readings;
}

// Of a log and its rotated copies ("opensm.log.1.gz"), keeps the newest that shows a routing.
std::vector<RoutingLog> CurrentLogs(std::vector<RoutingLog> logs,
                                    std::vector<SourceFile>& sources) {
  std::map<std::string, std::pair<RoutingLog*, SourceFile*>> newest;
  const auto age = [](const SourceFile& source) {
    return std::pair(-source.modified.value_or(0), source.path.size());
  };
  const auto set_aside = [](SourceFile& source, std::string why) {
    source.used = source.format.find(',') != std::string::npos;
    source.note = std::move(why);
  };
  for (RoutingLog& log : logs) {
    const auto source = std::ranges::find(sources, log.file, &SourceFile::path);
    if (source == sources.end()) continue;
    if (log.engine.empty() && log.failures.empty()) {
      set_aside(*source, "shows no routing");
      continue;
    }
    auto& [kept, kept_source] = newest[log.file.substr(0, log.file.rfind(".log"))];
    if (kept != nullptr) {
      const bool is_newer = age(*source) < age(*kept_source);
      set_aside(is_newer ? *kept_source : *source, "a newer log shows the routing");
      if (!is_newer) continue;
    }
    kept = &log;
    kept_source = &*source;
  }
  std::vector<RoutingLog> current;
  current.reserve(newest.size());
  for (auto& [name, each] : newest) current.push_back(std::move(*each.first));
  return current;
}

template <class Document, class Row>
std::vector<Row> TakeRows(Documents& documents, std::vector<Row> Document::*rows) {
  std::vector<Row> all;
  for (Document& document : documents.Take<Document>()) {
    std::ranges::move(document.*rows, std::back_inserter(all));
  }
  return all;
}

void AssembleHealth(const HealthOptions& options, Documents& documents, Evidence& evidence) {
  evidence.Attach(Health{.readings = OrderedReadings(options, documents),
                         .has_since = options.since.has_value(),
                         .error_limits = options.error_limits,
                         .surveys = documents.Take<SmSurvey>(),
                         .sweeps = documents.Take<SweepRecord>(),
                         .firmware = TakeRows(documents, &FirmwareList::nodes),
                         .bit_errors = TakeRows(documents, &BitErrorRates::ports),
                         .media = TakeRows(documents, &CableMedia::ends),
                         .findings = documents.Take<IbdiagnetFindings>()});
  std::vector<RoutingLog> logs = CurrentLogs(documents.Take<RoutingLog>(), evidence.sources);
  if (!logs.empty()) evidence.Attach(std::move(logs));
}

template <auto member>
bool HasSome(const Evidence& evidence) {
  const Health* health = evidence.Find<Health>();
  return health != nullptr && !(health->*member).empty();
}

std::string AskedForCounters(const Evidence& evidence) {
  const Health* health = evidence.Find<Health>();
  if (health == nullptr) return "";
  if (health->has_since) return "--since";
  if (health->error_limits != ErrorLimits()) return "--error-limit";
  return NamedFile(evidence, {"perfquery", "ibqueryerrors"});
}

constexpr EvidenceKind kSweep{"needs --live or a snapshot", HasSome<&Health::sweeps>};
constexpr EvidenceKind kFirmware{"needs the firmware versions in ibdiagnet's db_csv",
                                 HasSome<&Health::firmware>};
constexpr EvidenceKind kBitErrors{"needs the bit error rates from ibdiagnet --get_phy_info",
                                  HasSome<&Health::bit_errors>};
constexpr EvidenceKind kSmSurveys{
    "needs --live, a snapshot, ibdiagnet's folder, or the output of `saquery SMIR` or sminfo",
    HasSome<&Health::surveys>, [](const Evidence& evidence) {
      return NamedFile(evidence, {"sminfo", "saquery SMIR"});
    }};
constexpr EvidenceKind kRoutingLog{"needs an OpenSM log that shows a routing",
                                   Has<std::vector<RoutingLog>>};
constexpr EvidenceKind kFindings{"needs ibdiagnet's db_csv or log", HasSome<&Health::findings>};

}  // namespace

constexpr EvidenceKind kCounterReadings{
    "needs two readings of the counters by one tool: see --since and --interval",
    HasSome<&Health::readings>, AskedForCounters};

Area HealthArea(const HealthOptions& options) {
  return {.formats = {SweepFormat(), PerfqueryFormat(), IbqueryerrorsFormat(), SminfoFormat(),
                      SaquerySmInfoFormat(), FailedQueryFormat(), RoutingLogFormat()},
          .assemble = std::bind_front(AssembleHealth, options),
          .requirements = {{"topology.responsive", CheckResponsive, {kSweep}},
                           {"node.firmware", CheckFirmware, {kFirmware}},
                           {"port.errors", CheckPortErrors, {kCounterReadings}},
                           {"port.ber", CheckBitErrors, {kBitErrors}},
                           {"sm.single-master", CheckSingleMaster, {kSmSurveys}},
                           {"sm.engine", CheckEngine, {kRoutingLog}},
                           {"ibdiagnet.clean", CheckIbdiagnetClean, {kFindings}}}};
}

}  // namespace ibverify
