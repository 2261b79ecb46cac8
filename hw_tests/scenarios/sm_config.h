// The settings that an SM runs with: opensm.conf, and the files that it names.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "hw_tests/rigs/opensm.h"

namespace ibverify::scenarios {

struct SmConfig {
  // By OpenSM's own names. One that is absent has OpenSM's default.
  std::map<std::string, std::string> settings;
  // The text of the file that a setting such as root_guid_file names, by that setting.
  std::map<std::string, std::string> files;

  std::string Text(const std::string& name, const std::string& otherwise = {}) const;
  bool Flag(const std::string& name, bool otherwise = false) const;
  uint64_t Number(const std::string& name, uint64_t otherwise = 0) const;
  // The names in routing_engine, in order; minhop if there are none.
  std::vector<std::string> Engines() const;
  // Whether the SM may leave the subnet down where none of those can route it.
  bool MayRefuseToRoute() const;

  void OverrideWith(const SmConfig& other);
};

inline constexpr char kPartitionFile[] = "partition_config_file";
inline constexpr char kRootsFile[] = "root_guid_file";

// Whether the setting names a file that OpenSM reads.
bool NamesInputFile(const std::string& setting);

// Reads an opensm.conf. Each file that it names is looked for beside it, then at its own path.
// Throws InputError if the text is no such configuration, or a file that OpenSM needs is missing.
SmConfig ReadSmConfig(const std::string& path);

// What the program's options change, as the program itself reports it. Runs it twice.
SmConfig SettingsOfOptions(const SmProgram& program);

// Writes opensm.conf and the files into `folder`, in which the SM must then run. Settings that
// would reach outside it, or start work on a timer, are replaced.
void WriteSmConfig(const SmConfig& config, const std::string& folder);

}  // namespace ibverify::scenarios
