#include "hw_tests/scenarios/sm_config.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "hw_tests/rigs/emulator/sm_process.h"
#include "src/formats/input/local_files.h"
#include "src/formats/input/scanner.h"
#include "src/formats/input/whole_text.h"

namespace ibverify::scenarios {
namespace {

namespace fs = std::filesystem;

// OpenSM names these by default, under /etc/opensm, and runs without them.
constexpr const char* kOptionalFiles[] = {kPartitionFile, "qos_policy_file", "prefix_routes_file",
                                          "torus_config"};
constexpr const char* kOtherFiles[] = {kRootsFile,
                                       "cn_guid_file",
                                       "io_guid_file",
                                       "ids_guid_file",
                                       "guid_routing_order_file",
                                       "port_prof_ignore_file",
                                       "hop_weights_file",
                                       "dimn_ports_file",
                                       "port_search_ordering_file",
                                       "lid_matrix_dump_file",
                                       "lfts_file"};

const std::map<std::string, std::string> kRigSettings{
    {"accum_log_file", "TRUE"},
    {"congestion_control", "FALSE"},
    {"console", "off"},
    {"daemon", "FALSE"},
    {"dump_files_dir", "."},
    {"event_db_dump_file", "(null)"},
    {"force_log_flush", "TRUE"},
    {"fsync_high_avail_files", "FALSE"},
    {"guid", "0"},
    {"log_file", "opensm.log"},
    {"log_flags", "0x03"},
    {"log_max_size", "0"},
    {"max_msg_fifo_timeout", "0"},  // Or a busy machine would make the SA drop requests.
    {"max_wire_smps", "32"},
    {"max_wire_smps2", "32"},
    {"node_name_map_name", "(null)"},
    {"per_module_logging_file", "none"},
    {"perfmgr", "FALSE"},
    {"sa_db_dump", "FALSE"},
    {"sa_db_file", "(null)"},
    {"single_thread", "TRUE"},  // So that a replay handles the MADs in the same order.
    {"sm_inactive", "FALSE"},
    {"sweep_interval", "0"}};

bool IsAmong(std::span<const char* const> names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

std::map<std::string, std::string> ReadSettings(const std::string& path) {
  std::map<std::string, std::string> settings;
  const std::string text = WholeText(path);
  uint64_t number = 0;
  for (const absl::string_view each : absl::StrSplit(text, '\n')) {
    ++number;
    const std::string_view line(each.data(), each.size());
    Scanner scanner(line.substr(0, line.find('#')));
    std::string_view name;
    if (!scanner.Word(name)) continue;
    if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != name.npos) {
      throw InputError(path, number,
                       "expected a line of opensm.conf, such as `routing_engine ftree`");
    }
    std::string_view value = Trim(scanner.rest());
    if (value.size() >= 2 && value.front() == value.back() && std::strchr("\"'", value.front())) {
      value = value.substr(1, value.size() - 2);
    }
    settings[std::string(name)] = value;
  }
  std::erase_if(settings, [](const auto& setting) { return setting.second == "(null)"; });
  return settings;
}

SmConfig WithFilesRead(const std::map<std::string, std::string>& settings,
                       const std::string& origin, const fs::path& folder) {
  SmConfig config;
  for (const auto& [name, value] : settings) {
    if (!NamesInputFile(name)) {
      config.settings[name] = value;
      continue;
    }
    const fs::path beside = folder / fs::path(value).filename();
    const fs::path path =
        fs::path(value).is_absolute() && fs::exists(beside) ? beside : folder / value;
    if (fs::exists(path)) {
      config.files[name] = WholeText(path);
    } else if (!IsAmong(kOptionalFiles, name) || !value.starts_with("/")) {
      throw InputError(origin, fmt::format("{} is {}, but there is no such file, nor {}", name,
                                           value, beside.string()));
    } else if (name == kPartitionFile) {
      fmt::print("note: there is no {}, so every port is in the default partition\n", value);
    }
  }
  return config;
}

// A stream is enough, as only the SM reads these, and only once it is told to.
void Write(const std::string& folder, const std::string& name, const std::string& text) {
  std::ofstream file(fs::path(folder) / name);
  if (!(file << text).flush()) throw std::runtime_error("cannot write to " + folder);
}

}  // namespace

std::string SmConfig::Text(const std::string& name, const std::string& otherwise) const {
  const auto found = settings.find(name);
  return found == settings.end() ? otherwise : found->second;
}

bool SmConfig::Flag(const std::string& name, bool otherwise) const {
  return Text(name, otherwise ? "TRUE" : "FALSE") == "TRUE";
}

uint64_t SmConfig::Number(const std::string& name, uint64_t otherwise) const {
  return settings.contains(name) ? std::strtoull(Text(name).c_str(), nullptr, 0) : otherwise;
}

std::vector<std::string> SmConfig::Engines() const {
  std::vector<std::string> names =
      absl::StrSplit(Text("routing_engine"), absl::ByAnyChar(", \t"), absl::SkipEmpty());
  if (names.empty()) names.emplace_back("minhop");
  return names;
}

bool SmConfig::MayRefuseToRoute() const {
  return std::ranges::count(Engines(), "no_fallback") != 0;
}

void SmConfig::OverrideWith(const SmConfig& other) {
  for (const auto& [name, value] : other.settings) settings[name] = value;
  for (const auto& [name, text] : other.files) files[name] = text;
}

bool NamesInputFile(const std::string& setting) {
  return IsAmong(kOptionalFiles, setting) || IsAmong(kOtherFiles, setting);
}

SmConfig ReadSmConfig(const std::string& path) {
  return WithFilesRead(ReadSettings(path), path, fs::path(path).parent_path());
}

SmConfig SettingsOfOptions(const SmProgram& program) {
  if (program.options.empty()) return {};
  const TemporaryFolder folder;
  const std::string file = folder.path() + "/opensm.conf";
  const auto settings_with = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {program.path, "--config=/dev/null"});
    words.push_back("--create-config=" + file);
    OutputOf(RunProcess(emulator::WithEmulatedAdapter({.words = words}, {})),
             "OpenSM, asked for its settings,");
    return ReadSettings(file);
  };
  std::map<std::string, std::string> changed = settings_with(program.options);
  for (const auto& [name, value] : settings_with({})) {
    if (changed.contains(name) && changed[name] == value) changed.erase(name);
  }
  return WithFilesRead(changed, "--opensm-option", ".");
}

void WriteSmConfig(const SmConfig& config, const std::string& folder) {
  std::map<std::string, std::string> settings = kRigSettings;
  for (const char* name : kOptionalFiles) settings[name] = name;
  for (const auto& [name, text] : config.files) {
    settings[name] = name;
    Write(folder, name, text);
  }
  settings.insert(config.settings.begin(), config.settings.end());
  std::string text;
  for (const auto& [name, value] : settings) text += fmt::format("{} {}\n", name, value);
  Write(folder, "opensm.conf", text);
}

}  // namespace ibverify::scenarios
