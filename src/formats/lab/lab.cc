#include "src/formats/lab/lab.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "src/fabric/input_error.h"
#include "src/formats/host_list/host_list.h"
#include "src/formats/input/whole_text.h"
#include "src/formats/lab/section.h"

namespace ibverify {
namespace {

constexpr int64_t kFormat = 1;
constexpr int64_t kMostSeconds = 7L * 24 * 3600;

// A letter, a digit or an underscore, then those or any of `others`.
bool IsName(std::string_view text, std::string_view others) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !text.empty() && is_plain(text[0]) && std::ranges::all_of(text, [&](char c) {
    return is_plain(c) || others.find(c) != std::string_view::npos;
  });
}

// Names reach the command lines of ssh, srun and perftest, where none may pass for an option.
const std::string& Name(const Section& section, std::string_view key, const std::string& text) {
  if (!IsName(text, "-.:@%")) section.Fail(key, fmt::format("cannot be {:?}", text));
  return text;
}

std::vector<std::string> Names(const Section& section, std::string_view key) {
  try {
    std::vector<std::string> names = ExpandHostList(section.RequiredText(key));
    if (names.empty()) section.Fail(key, "names no machine");
    for (const std::string& name : names) Name(section, key, name);
    return names;
  } catch (const std::invalid_argument& error) {
    section.Fail(key, fmt::format("cannot be read: {}", error.what()));
  }
}

Access ReadAccess(const Section& root) {
  Access access;
  const std::optional<Section> section = root.Table(
      "access", {"through", "options", "connect_timeout", "queue_timeout", "silence_timeout"});
  if (!section) return access;
  const std::string through = section->Text("through").value_or("ssh");
  if (through != "ssh" && through != "slurm") {
    section->Fail("through", R"(must be "ssh" or "slurm")");
  }
  access.through = through == "ssh" ? Access::Way::kSsh : Access::Way::kSlurm;
  access.options = section->Words("options").value_or(access.options);
  const auto read = [&](std::string_view key, std::chrono::seconds& timeout) {
    timeout = std::chrono::seconds(section->Whole(key, 1, kMostSeconds).value_or(timeout.count()));
  };
  read("connect_timeout", access.connect_timeout);
  read("queue_timeout", access.queue_timeout);
  read("silence_timeout", access.silence_timeout);
  return access;
}

// What [defaults] and [[host]] have in common, laid over `lab_host`.
LabHost WithSettings(LabHost lab_host, const Section& section) {
  LabPort& host = lab_host.host;
  if (const auto device = section.Text("device")) host.device = Name(section, "device", *device);
  host.port = section.Whole("port", 1, 254).value_or(host.port);
  if (const auto index = section.Whole("gid_index", 0, 255)) host.gid_index = *index;
  lab_host.prefix = section.Words("prefix").value_or(lab_host.prefix);
  lab_host.directory = section.Text("directory").value_or(lab_host.directory);
  lab_host.program = section.Text("program").value_or(lab_host.program);
  for (const auto& [name, value] : section.TextByName("environment")) {
    if (!IsName(name, "") || std::isdigit(name[0]) != 0) {
      section.Fail("environment", fmt::format("cannot set a variable named {:?}", name));
    }
    lab_host.environment[name] = value;
  }
  return lab_host;
}

std::vector<LabHost> HostsIn(const Section& section, const LabHost& defaults) {
  const LabHost settings = WithSettings(defaults, section);
  if (settings.host.device.empty()) section.Fail("device", "is missing, here and in [defaults]");
  std::vector<LabHost> hosts;
  for (const std::string& machine : Names(section, "name")) {
    LabHost& added = hosts.emplace_back(settings);
    added.machine = machine;
    added.host.address = added.host.name = machine.substr(machine.rfind('@') + 1);
    Name(section, "name", added.host.name);
  }
  if (!section.Has("address")) return hosts;
  const std::vector<std::string> addresses = Names(section, "address");
  if (addresses.size() != hosts.size()) {
    section.Fail("address", fmt::format("gives {} for {} names", addresses.size(), hosts.size()));
  }
  for (size_t i = 0; i < hosts.size(); ++i) hosts[i].host.address = addresses[i];
  return hosts;
}

std::string PortName(const LabPort& host) {
  return fmt::format("{}/{}/{}", host.name, host.device, host.port);
}

std::vector<LabHost> ReadHosts(const Section& root) {
  Section::Keys keys{"device",      "port",      "gid_index", "prefix",
                     "environment", "directory", "program"};
  const std::optional<Section> shared = root.Table("defaults", keys);
  const LabHost defaults = shared ? WithSettings({}, *shared) : LabHost{};
  keys.insert(keys.begin(), {"name", "address"});
  std::vector<LabHost> hosts;
  std::set<std::string> ports;
  std::map<std::string, unsigned> ports_of_machine;
  for (const Section& section : root.Tables("host", keys)) {
    for (LabHost& each : HostsIn(section, defaults)) {
      if (!ports.insert(PortName(each.host)).second) {
        section.Fail("name", fmt::format("lists {} a second time", PortName(each.host)));
      }
      ++ports_of_machine[each.host.name];
      hosts.push_back(std::move(each));
    }
  }
  if (hosts.empty()) root.Fail("host", "is missing: a lab needs at least one [[host]]");
  for (LabHost& each : hosts) {
    if (ports_of_machine[each.host.name] > 1) each.host.name = PortName(each.host);
  }
  return hosts;
}

bool IsInfiniBand(const Section& root) {
  const std::string link = root.RequiredText("link");
  if (link != "infiniband" && link != "roce") {
    root.Fail("link", R"(must be "infiniband" or "roce")");
  }
  return link == "infiniband";
}

Allowed ReadAllowed(const Section& root) {
  const bool subnet = IsInfiniBand(root);
  const std::optional<Section> allow =
      root.Table("allow", {"verbs", "restart_sm", "unplug", "join", "drop_packets", "capture"});
  const auto allows = [&](std::string_view step, bool possible = true) {
    const bool allowed = allow && allow->Flag(step).value_or(false);
    if (allowed && !possible)
      allow->Fail(step, fmt::format("has no meaning on {}", root.RequiredText("link")));
    return allowed;
  };
  return {.verbs = allows("verbs"),
          .restart_sm = allows("restart_sm", subnet),
          .unplug = allows("unplug", subnet),
          .join = allows("join", subnet),
          .drop_packets = allows("drop_packets", !subnet),
          .capture = allows("capture", !subnet)};
}

LabOpenSm ReadOpenSm(const Section& root) {
  LabOpenSm program;
  if (const std::optional<Section> section = root.Table("opensm", {"path", "options"})) {
    program.path = section->Text("path").value_or(program.path);
    program.options = section->Words("options").value_or(program.options);
  }
  return program;
}

std::optional<SiteCommands> ReadCommands(const Section& root, const std::vector<LabHost>& hosts,
                                         std::string_view table, std::string_view take,
                                         std::string_view take_back) {
  const std::optional<Section> section = root.Table(table, {"host", take, take_back});
  if (!section) return std::nullopt;
  const std::string name = section->Text("host").value_or(hosts[0].machine);
  const auto host = std::ranges::find_if(
      hosts, [&](const LabHost& each) { return each.machine == name || each.host.name == name; });
  if (host == hosts.end()) section->Fail("host", "is not the name of any [[host]]");
  return SiteCommands{.host = static_cast<size_t>(host - hosts.begin()),
                      .take = section->RequiredText(take),
                      .take_back = section->RequiredText(take_back)};
}

SuiteArguments ReadSuiteArguments(const Section& root) {
  SuiteArguments arguments;
  const auto add = [&](std::string_view option, const auto& number) {
    if (number) arguments.emplace_back(option, fmt::format("{}", *number));
  };
  if (const std::optional<Section> floors = root.Table("floors", {"min_gbps", "max_usec"})) {
    add("--min-gbps", floors->Positive("min_gbps"));
    add("--max-usec", floors->Positive("max_usec"));
  }
  if (const std::optional<Section> pairs = root.Table("pairs", {"rounds", "timeout", "options"})) {
    add("--pairs-rounds", pairs->Whole("rounds", 1, 100'000));
    add("--pairs-timeout", pairs->Whole("timeout", 1, kMostSeconds));
    for (const std::string& word : pairs->Words("options").value_or(std::vector<std::string>())) {
      arguments.emplace_back("--pairs-option", word);
    }
  }
  return arguments;
}

Lab LabIn(const toml::table& table, const std::string& path) {
  const Section root(table, path,
                     {"format", "link", "access", "defaults", "host", "floors", "allow", "opensm",
                      "site_sm", "cables", "pairs"});
  if (root.Whole("format", 1, INT32_MAX).value_or(kFormat) != kFormat) {
    root.Fail("format", fmt::format("is newer than this release, which reads {}", kFormat));
  }
  Lab lab{.access = ReadAccess(root),
          .hosts = ReadHosts(root),
          .infiniband = IsInfiniBand(root),
          .allowed = ReadAllowed(root),
          .opensm = ReadOpenSm(root),
          .suite_arguments = ReadSuiteArguments(root)};
  lab.site_sm = ReadCommands(root, lab.hosts, "site_sm", "stop", "start");
  lab.cables = ReadCommands(root, lab.hosts, "cables", "unplug", "replug");
  return lab;
}

}  // namespace

Lab ParseLab(std::string_view text, const std::string& path) {
  return LabIn(ParseToml(path, text), path);
}

Lab ReadLab(const std::string& path) { return ParseLab(WholeText(path), path); }

}  // namespace ibverify
