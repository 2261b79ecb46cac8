#include "hw_tests/scenarios/scenario_file.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "src/fabric/input_error.h"
#include "src/formats/input/read_documents.h"
#include "src/formats/input/scanner.h"
#include "src/formats/toml/toml.h"
#include "src/formats/topology/formats.h"
#include "src/formats/topology/topology_dump.h"
#include "src/formats/write/ibnetdiscover.h"

namespace ibverify::scenarios {
namespace {

constexpr int64_t kFormat = 1;
constexpr unsigned kMostGroupsInAStep = 1024;

// In the order of their enumerations.
using Names = std::span<const std::string_view>;
constexpr std::string_view kActions[] = {
    "unplug", "plug", "flap",  "swap",    "power-off", "power-on",  "reset",
    "sweep",  "join", "leave", "restart", "hand-over", "fail-over", "repartition"};
constexpr std::string_view kAlerts[] = {"signal", "trap", "two-traps", "light-sweep"};
constexpr std::string_view kFlaws[] = {
    "none",         "no-creation-fields", "impossible-mtu",  "wrong-qkey",
    "invalid-pkey", "unknown-port",       "for-another-port"};
constexpr std::string_view kLidFiles[] = {"kept", "lost", "stale"};

std::string Quoted(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value<std::string>(text),
                              toml::format_flags::allow_multi_line_strings |
                                  toml::format_flags::allow_literal_strings |
                                  toml::format_flags::allow_real_tabs_in_strings |
                                  toml::format_flags::allow_unicode_strings);
  return out.str();
}

template <class Items, class Show>
std::string List(const Items& items, Show show) {
  std::vector<std::string> words;
  for (const auto& item : items) words.push_back('"' + show(item) + '"');
  return fmt::format("[{}]", fmt::join(words, ", "));
}

std::string StepText(const Step& step, const Topology& fabric) {
  std::string text = fmt::format("\n[[step]]  # {}\naction = \"{}\"\n", Describe(step, fabric),
                                 kActions[Raw(step.action)]);
  const auto add = [&](bool needed, std::string_view key, const auto& value) {
    if (needed) text += fmt::format("{} = {}\n", key, value);
  };
  const auto name = [](Names names, auto value) { return Quoted(std::string(names[Raw(value)])); };
  add(!step.places.empty(), "at",
      List(step.places, [](Place place) { return fmt::format("{}/{}", place.node, place.port); }));
  add(ChangesCabling(step.action), "alert", name(kAlerts, step.alert));
  add(AsksTheSa(step.action), "mgid", Quoted(Name(step.mgid)));
  add(step.count != 1, "count", step.count);
  add(AsksTheSa(step.action), "pkey", fmt::format("{:#x}", step.pkey));
  add(AsksTheSa(step.action), "join_state", step.join_state);
  add(step.flaw != Flaw::kNone, "flaw", name(kFlaws, step.flaw));
  add(step.action == Action::kRestart, "lid_file", name(kLidFiles, step.lid_file));
  add(!step.stale_lids.empty(), "stale_lids", List(step.stale_lids, [](const LidRange& range) {
    return fmt::format("{} {} {}", range.port, range.first, range.last);
  }));
  add(step.lmc.has_value(), "lmc", step.lmc.value_or(0));
  add(step.action == Action::kRepartition, "partitions", Quoted(step.partitions));
  return text;
}

class Reader {
 public:
  explicit Reader(const std::string& file) : file_(file) {}

  Scenario Read(const toml::table& table) const {
    if (table["format"].value<int64_t>() != kFormat || !table.contains("fabric")) {
      throw InputError(file_, fmt::format("a case has `format = {}` and a `fabric`", kFormat));
    }
    Scenario scenario;
    for (const auto& [key, node] : table) {
      if (key == "fabric") {
        scenario.fabric = Fabric(node);
      } else if (key == "sm_port") {
        scenario.sm_port = GuidIn(node);
      } else if (key == "older") {
        for (const toml::node& each : Array(node)) scenario.older.insert(GuidIn(each));
      } else if (key == "settings" || key == "files") {
        for (const auto& [name, value] : Table(node)) {
          AddSetting(std::string(name.str()), value, key == "files", scenario.config);
        }
      } else if (key == "step") {
        for (const toml::node& each : Array(node)) scenario.steps.push_back(ReadStep(each));
      } else {
        Expect(key == "format", node, "a key that a case has");
      }
    }
    const PortId sm = scenario.fabric.FindPort(scenario.sm_port);
    if (std::ranges::count(scenario.fabric.hosts(), sm) == 0) {
      throw InputError(file_, fmt::format("sm_port {} is no host port", scenario.sm_port));
    }
    return scenario;
  }

 private:
  void Expect(bool holds, const toml::node& node, std::string_view what) const {
    if (!holds) throw InputError(file_, node.source().begin.line, fmt::format("expected {}", what));
  }
  const toml::array& Array(const toml::node& node) const {
    Expect(node.is_array(), node, "a list");
    return *node.as_array();
  }
  const toml::table& Table(const toml::node& node) const {
    Expect(node.is_table(), node, "a table");
    return *node.as_table();
  }
  const std::string& Text(const toml::node& node) const {
    Expect(node.is_string(), node, "a string");
    return node.as_string()->get();
  }
  unsigned Number(const toml::node& node, unsigned most) const {
    const int64_t value = node.value_or(int64_t{-1});
    Expect(value >= 0 && value <= most, node, fmt::format("a number from 0 to {}", most));
    return value;
  }
  template <class Enum>
  Enum Choice(const toml::node& node, Names names) const {
    const auto found = std::ranges::find(names, Text(node));
    Expect(found != names.end(), node, fmt::format("one of {}", fmt::join(names, ", ")));
    return static_cast<Enum>(found - names.begin());
  }
  Guid GuidIn(const toml::node& node) const {
    Guid guid{};
    Expect(Scanner(Text(node)).Hex(guid), node, "a GUID");
    return guid;
  }

  Topology Fabric(const toml::node& node) const {
    auto dumps = ReadDocuments(file_ + ": fabric", Text(node), TopologyFormats())
                     .documents.Take<TopologyDump>();
    Expect(dumps.size() == 1, node, "one topology");
    return std::move(dumps[0].topology);
  }

  // A name or a value that runs over its line would set something else in opensm.conf.
  void AddSetting(const std::string& name, const toml::node& value, bool is_file,
                  SmConfig& config) const {
    Expect(is_file == NamesInputFile(name), value,
           "the settings that name files under [files], and only those");
    Expect(name.find_first_of(" \t\n") == name.npos &&
               (is_file || Text(value).find('\n') == std::string::npos),
           value, "a setting of one line");
    (is_file ? config.files : config.settings)[name] = Text(value);
  }

  Step ReadStep(const toml::node& table) const {
    Expect(Table(table).contains("action"), table, "an action");
    Step step;
    for (const auto& [key, node] : Table(table)) {
      if (key == "action") {
        step.action = Choice<Action>(node, kActions);
      } else if (key == "at") {
        for (const toml::node& each : Array(node)) {
          Scanner text(Text(each));
          Place& place = step.places.emplace_back();
          Expect(text.Hex(place.node) && text.Take("/") && text.Decimal(place.port), each,
                 "GUID/PORT");
        }
      } else if (key == "alert") {
        step.alert = Choice<Alert>(node, kAlerts);
      } else if (key == "mgid") {
        const std::optional<Mgid> mgid = ParseGid(Text(node));
        Expect(mgid && IsMulticast(*mgid), node, "an MGID");
        step.mgid = *mgid;
      } else if (key == "count") {
        step.count = Number(node, kMostGroupsInAStep);
      } else if (key == "pkey") {
        step.pkey = Number(node, 0xFFFF);
      } else if (key == "join_state") {
        step.join_state = Number(node, 0xF);
      } else if (key == "flaw") {
        step.flaw = Choice<Flaw>(node, kFlaws);
      } else if (key == "lid_file") {
        step.lid_file = Choice<LidFile>(node, kLidFiles);
      } else if (key == "stale_lids") {
        for (const toml::node& each : Array(node)) {
          Scanner text(Text(each));
          LidRange& range = step.stale_lids.emplace_back();
          Expect(text.Hex(range.port) && text.Decimal(range.first) && text.Decimal(range.last),
                 each, "GUID FIRST_LID LAST_LID");
        }
      } else if (key == "lmc") {
        step.lmc = Number(node, kMaxLmc);
      } else {
        Expect(key == "partitions", node, "a key that a step has");
        step.partitions = Text(node);
      }
    }
    return step;
  }

  const std::string& file_;
};

std::string WithoutControlCodes(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c != '\n' && (c < ' ' || c > '~'); }, '?');
  return text;
}

}  // namespace

std::string Describe(const Step& step, const Topology& fabric) {
  constexpr size_t kMostNames = 6;
  std::string text(kActions[Raw(step.action)]);
  size_t names = 0;
  for (const Place& place : step.places) {
    const PortId id = PortOf(fabric, place);
    if (id == kNone || ++names > kMostNames) continue;
    text += (names > 1 ? ", " : " ") + fabric.PortName(id);
  }
  if (names > kMostNames) text += fmt::format(" and {} more", names - kMostNames);
  if (ChangesCabling(step.action)) text += fmt::format(" ({})", kAlerts[Raw(step.alert)]);
  if (AsksTheSa(step.action)) {
    text += fmt::format(": {}, JoinState {}", Name(step.mgid), step.join_state);
  }
  if (step.count != 1) text += fmt::format(", {}", Count(step.count, "group"));
  if (step.flaw != Flaw::kNone) text += fmt::format(", {}", kFlaws[Raw(step.flaw)]);
  if (step.action == Action::kRestart) {
    text += fmt::format(" with the LID file {}", kLidFiles[Raw(step.lid_file)]);
  }
  if (step.lmc) text += fmt::format(" and LMC {}", *step.lmc);
  std::ranges::replace(text, '\n', ' ');
  return WithoutControlCodes(text);
}

std::string ScenarioText(const Scenario& scenario, std::string_view remark) {
  std::string text = fmt::format(
      "# {}\n\nformat = {}\nsm_port = \"{}\"\nolder = {}\nfabric = {}\n",
      absl::StrReplaceAll(WithoutControlCodes(std::string(remark)), {{"\n", "\n# "}}), kFormat,
      scenario.sm_port, List(scenario.older, [](Guid guid) { return fmt::format("{}", guid); }),
      Quoted(IbnetdiscoverText(scenario.fabric)));
  for (const auto& [heading, values] :
       {std::pair("settings", &scenario.config.settings), {"files", &scenario.config.files}}) {
    if (!values->empty()) text += fmt::format("\n[{}]\n", heading);
    for (const auto& [name, value] : *values) text += fmt::format("{} = {}\n", name, Quoted(value));
  }
  for (const Step& step : scenario.steps) text += StepText(step, scenario.fabric);
  return text;
}

Scenario ParseScenario(const std::string& file, std::string_view text) {
  return Reader(file).Read(ParseToml(file, text));
}

}  // namespace ibverify::scenarios
