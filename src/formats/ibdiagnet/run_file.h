// One file of an ibdiagnet run, as its reader leaves it for ChooseIbdiagnetRun.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "src/formats/input/format.h"
#include "src/formats/topology/topology_dump.h"

namespace ibverify {

// Where several files of a run hold the same thing, the first in this order is used.
enum class RunFileKind : uint8_t {
  kDatabase,
  kIbnetdiscover,
  kLst,
  kNetDump,
  kNetDumpExt,
  kIblinkinfo,
  kPm,
  kSm,
  kNodesInfo,
  kLog,
};

enum class Topic : uint8_t {
  kCabling,
  kCounterTotals,
  kCounterRises,
  kSubnetManagers,
  kBitErrors,
  kFirmware,
  kStageTotals,
  kOther,  // What only db_csv has.
};

struct RunFile {
  struct Part {
    Documents documents;
    std::exception_ptr damage;  // Thrown only if no better file has the topic.
  };

  template <class T>
  void Add(Topic topic, T document) {
    parts[topic].documents.Add(std::move(document));
  }

  std::string path;
  RunFileKind kind = RunFileKind::kDatabase;
  std::optional<int64_t> unix_seconds;  // When the run began. Old versions do not say.
  std::map<Topic, Part> parts;
  // Set while only the heading has been read. `parts` are then empty, and name what it may hold.
  std::function<RunFile()> read_later;
  std::vector<uint64_t> node_guids;  // Sorted. Tells one fabric from another.
};

void AddCabling(TopologyDump cabling, RunFile& file);

// The tool's name in a CounterReading.
inline constexpr std::string_view kIbdiagnetTool = "ibdiagnet";

// From "2025-03-31 23:43:18 UTC +0000".
std::optional<int64_t> ParseRunTime(std::string_view text);
// From the first line of `text` that gives the "Running timestamp".
std::optional<int64_t> FindRunTime(std::string_view text);

// `text` with "<hidden>" in place of each number that may be an M_Key, an SM_Key or another secret.
std::string WithoutKeys(std::string_view text);

}  // namespace ibverify
