// ibdiagnet2.pm, .sm and .nodes_info, which repeat db_csv's PM_INFO, SM_INFO and NODES_INFO:
//
//   Port=1 Lid=0x0004 GUID=0x0002c90000200000 Device=54002 Port Name=leaf/U1/P1
//   symbol_error_counter=0x00000000
//
//   SM - master
//     Port=0 lid=0x0004 guid=0x0002c90000200000 dev=54002 priority:12
//
//   Node Name=leaf/U1
//   GUID=0x0002c90000200000
//   FWInfo_Extended_Version=31.2012.1024
#include <algorithm>
#include <array>
#include <bitset>

#include "src/formats/health/devices.h"
#include "src/formats/health/health.h"
#include "src/formats/ibdiagnet/readers.h"

namespace ibverify {
namespace {

// The narrow and the wide counter, in the order of kErrorCounters.
constexpr std::array<std::array<std::string_view, 2>, kErrorCounters.size()> kPmNames{{
    {"symbol_error_counter", "symbol_error_counter_extended"},
    {"link_error_recovery_counter", "link_error_recovery_counter_extended"},
    {"link_down_counter", "link_downed_counter_extended"},
    {"port_rcv_errors", "port_rcv_errors_extended"},
    {"port_rcv_remote_physical_errors", "port_rcv_remote_physical_errors_extended"},
    {"port_rcv_switch_relay_errors", "port_rcv_switch_relay_errors_extended"},
    {"port_xmit_discard", "port_xmit_discards_extended"},
    {"port_xmit_constraint_errors", "port_xmit_constraint_errors_extended"},
    {"port_rcv_constraint_errors", "port_rcv_constraint_errors_extended"},
    {"local_link_integrity_errors", "local_link_integrity_errors_extended"},
    {"excessive_buffer_errors", "excessive_buffer_overrun_errors_extended"},
    {"vl15_dropped", "vl15_dropped_extended"},
}};

bool IsRule(Scanner scan) { return scan.Take("-----"); }

Scanner BelowRule(std::string_view text) {
  Scanner scan(text);
  if (IsRule(scan)) scan.NextLine();
  return scan;
}

bool TakePmHeading(Scanner scan, CountedPort& port) {
  return scan.Take("Port=") && scan.Decimal(port.number) && scan.Take("Lid=") &&
         scan.SkipPast("GUID=") && scan.Hex(port.guid) && scan.Take("Device=");
}

class PmReader {
 public:
  explicit PmReader(LineReader& lines)
      : lines_(lines), reading_{.file = lines.name(), .tool = kIbdiagnetTool} {}

  CounterReading Read() && {
    for (std::string_view line; lines_.Next(line);) {
      const size_t equals = line.find('=');
      if (CountedPort next; equals == 4 && TakePmHeading(Scanner(line), next)) {
        EndPort();
        lines_.StartSection();
        port_ = next;
      } else if (equals != std::string_view::npos && port_ && !line.starts_with('#')) {
        lines_.ContinueSection();
        ReadField(line.substr(0, equals), line.substr(equals + 1));
      } else if (!IsRule(Scanner(line))) {
        lines_.Skip();
      }
    }
    EndPort();
    return std::move(reading_);
  }

 private:
  struct Field {
    std::string name;
    std::optional<size_t> counter;
    bool wide = false;
  };

  // Each port has the same fields in the same order, so a name is looked up only once.
  const Field& FieldNamed(std::string_view name) {
    if (position_ == fields_.size()) fields_.emplace_back();
    Field& field = fields_[position_++];
    if (field.name == name) return field;
    field = {std::string(name)};
    for (size_t i = 0; i < kPmNames.size(); ++i) {
      field.wide |= SameWord(name, kPmNames[i][1]);
      if (SameWord(name, kPmNames[i][0]) || SameWord(name, kPmNames[i][1])) field.counter = i;
    }
    return field;
  }

  void ReadField(std::string_view name, std::string_view value) {
    constexpr size_t kMaxFields = 10'000;
    if (position_ == kMaxFields) lines_.Fail("one port has over 10,000 counters");
    const Field& field = FieldNamed(name);
    past_errors_ |= seen_.all();
    if (!field.counter) return;
    seen_.set(*field.counter);
    Scanner scan(value);
    if (uint64_t count = 0; scan.PrefixedHex(count) && scan.AtEnd()) {
      // The two highest values mean that there is none.
      if (count < UINT64_MAX - 1)
        (field.wide ? totals_.wide : totals_.narrow)[*field.counter] = count;
    } else if (!scan.Take("NA") && !scan.Take("N/A") && !scan.Take("ERR")) {
      lines_.Fail("the counter's value is no number");
    }
  }

  void EndPort() {
    if (port_ && !past_errors_) lines_.Fail("the counters of the last port are cut short");
    if (port_) totals_.AddTo(reading_, *port_);
    totals_ = {};
    seen_.reset();
    position_ = 0;
    past_errors_ = false;
  }

  LineReader& lines_;
  CounterReading reading_;
  std::vector<Field> fields_;
  std::optional<CountedPort> port_;
  size_t position_ = 0;
  PortTotals totals_;
  std::bitset<kErrorCounters.size()> seen_;
  bool past_errors_ = false;  // A later field shows that the last error count is whole.
};

bool TakeSmState(Scanner scan, std::optional<SmState>& state) {
  if (!scan.Take("SM -")) return false;
  state = scan.Take("master")    ? std::optional(SmState::kMaster)
          : scan.Take("standby") ? std::optional(SmState::kStandby)
          : scan.Take("di")      ? std::optional(SmState::kDiscovering)
          : scan.Take("not")     ? std::optional(SmState::kNotActive)
                                 : std::nullopt;
  return true;
}

void ReadFirmwareField(Scanner scan, NodeFirmware& node, const LineReader& lines) {
  bool whole = true;
  if (scan.Take("GUID=")) {
    whole = scan.PrefixedHex(node.node);
  } else if (scan.Take("HWInfo_DeviceID=")) {
    scan.Hex(node.device_id);
  } else if (unsigned code = 0; scan.Take("HWInfo_technology=") && scan.Decimal(code)) {
    node.process_nm = ProcessOfTechnology(code);
  } else if (scan.Take("FWInfo_PSID=")) {
    node.psid = Trim(scan.rest());
  } else if (scan.Take("FWInfo_Version=") || scan.Take("FWInfo_Extended_Version=")) {
    std::array<uint32_t, 3> version{};
    whole =
        scan.Take("N") || (scan.Decimal(version[0]) && scan.Take(".") && scan.Decimal(version[1]) &&
                           scan.Take(".") && scan.Decimal(version[2]));
    if (version != std::array<uint32_t, 3>{}) node.version = version;
  }
  if (!whole) lines.Fail("the field is damaged");
}

}  // namespace

bool StartsPm(std::string_view text) {
  CountedPort port;
  Scanner scan = BelowRule(text);
  return TakePmHeading(scan, port) && scan.NextLine() && scan.NextLine() &&
         scan.Take("link_down_counter=");
}

void ReadPm(LineReader& lines, RunFile& file) {
  CounterReading reading = PmReader(lines).Read();
  if (file.unix_seconds) reading.unix_ms = *file.unix_seconds * 1000;
  file.Add(Topic::kCounterTotals, std::move(reading));
}

bool StartsSm(std::string_view text) { return Scanner(text).Take("ibdiagnet fabric SM report"); }

void ReadSm(LineReader& lines, RunFile& file) {
  SmSurvey survey{.complete = true};
  std::optional<SmState> state;
  bool awaits_sm = false;
  for (std::string_view line; lines.Next(line);) {
    Scanner scan(line);
    if (TakeSmState(scan, state)) {
      awaits_sm = true;
    } else if (!line.starts_with('#') && scan.SkipPast("Port=")) {
      SmRecord& sm = survey.sms.emplace_back(SmRecord{.state = state});
      if (!scan.SkipPast("lid=") || !scan.Hex(sm.lid) || !scan.Take("guid=") ||
          !scan.Hex(sm.guid) || !scan.SkipPast("priority") || !scan.Maybe(":") ||
          !scan.Decimal(sm.priority)) {
        lines.Fail("the SM's line is cut short or damaged");
      }
      awaits_sm = false;
    } else if (!StartsSm(line)) {
      lines.Skip();
    }
  }
  if (awaits_sm) lines.Fail("the file is cut short: no SM follows the last heading");
  file.Add(Topic::kSubnetManagers, std::move(survey));
}

bool StartsNodesInfo(std::string_view text) {
  Scanner scan = BelowRule(text);
  return scan.Take("Node Name=") && scan.NextLine() && scan.NextLine() && scan.Take("GUID=");
}

void ReadNodesInfo(LineReader& lines, RunFile& file) {
  FirmwareList firmware;
  for (std::string_view line; lines.Next(line);) {
    if (Scanner(line).Take("Node Name=")) {
      firmware.nodes.emplace_back();
    } else if (!firmware.nodes.empty() && !line.starts_with('#') && line.find('=') != line.npos) {
      ReadFirmwareField(Scanner(line), firmware.nodes.back(), lines);
    } else if (!IsRule(Scanner(line))) {
      lines.Skip();
    }
  }
  file.Add(Topic::kFirmware, std::move(firmware));
}

}  // namespace ibverify
