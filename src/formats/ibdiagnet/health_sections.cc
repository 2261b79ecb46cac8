// The sections of db_csv that say how well the fabric is.
#include <algorithm>
#include <array>
#include <cmath>

#include "src/formats/ibdiagnet/database.h"
#include "src/formats/ibdiagnet/readers.h"

namespace ibverify {
namespace {

// Most sections call it PortNum, and those of counters PortNumber.
size_t PortNumberColumn(const CsvSection& section) {
  return section.Column(section.FindColumn("PortNum") ? "PortNum" : "PortNumber");
}

CounterReading ReadCounters(CsvSection& section, const Database& database, bool rises) {
  const size_t guid = section.Column("PortGUID");
  const size_t number = PortNumberColumn(section);
  std::array<CsvSection::OptionalColumn, kErrorCounters.size()> narrow, wide;
  ErrorCounts hidden{};
  for (size_t i = 0; i < kErrorCounters.size(); ++i) {
    narrow[i] = section.FindColumn(kErrorCounters[i].name);
    wide[i] = section.FindColumn(fmt::format("{}Ext", kErrorCounters[i].name));
    if (!narrow[i] && !wide[i]) hidden[i] = UINT64_MAX;
  }
  CounterReading reading{
      .file = database.file, .tool = kIbdiagnetTool, .hidden = hidden, .rises = rises};
  if (rises) reading.ports_read = 0;
  PortTotals port;
  while (section.NextRow()) {
    for (size_t i = 0; i < kErrorCounters.size(); ++i) {
      port.narrow[i] = section.Value(narrow[i]).value_or(PortTotals::kNoValue);
      port.wide[i] = section.Value(wide[i]).value_or(PortTotals::kNoValue);
    }
    port.AddTo(reading,
               {.guid = section.Number<Guid>(guid), .number = section.Number<PortNum>(number)});
  }
  return reading;
}

void ReadSubnetManagers(CsvSection& section, Database& database) {
  const size_t node = section.Column("NodeGUID");
  const size_t guid = section.Column("PortGUID");
  const size_t number = PortNumberColumn(section);
  const size_t state = section.Column("SmState");
  const auto priority = section.FindColumn("Priority");
  auto& managers = database.subnet_managers.emplace();
  while (section.NextRow()) {
    SmRecord sm{.guid = section.Number<Guid>(guid), .priority = section.Number<uint8_t>(priority)};
    if (section.Value(state)) sm.state = section.Number<SmState>(state);
    if (sm.state > SmState::kMaster) section.Fail("SmState is not 0, 1, 2 or 3");
    managers.push_back({{section.Number<Guid>(node), section.Number<PortNum>(number)}, sm});
  }
}

void ReadFirmware(CsvSection& section, Database& database) {
  const size_t guid = section.Column("NodeGUID");
  const auto device = section.FindColumn("HWInfo_DeviceID");
  const auto psid = section.FindColumn("FWInfo_PSID");
  const auto technology = section.FindColumn("HWInfo_technology");
  const auto columns = [&](std::string_view prefix) {
    return std::array{section.FindColumn(fmt::format("{}Major", prefix)),
                      section.FindColumn(fmt::format("{}Minor", prefix)),
                      section.FindColumn(fmt::format("{}SubMinor", prefix))};
  };
  const auto version = [&](const auto& parts) {
    return std::array{section.Number<uint32_t>(parts[0]), section.Number<uint32_t>(parts[1]),
                      section.Number<uint32_t>(parts[2])};
  };
  const auto plain = columns("FWInfo_");
  const auto extended = columns("FWInfo_Extended_");
  while (device && psid && section.NextRow()) {
    database.firmware.nodes.push_back(
        {.node = section.Number<Guid>(guid),
         .device_id = section.Number<uint16_t>(device),
         .psid = std::string(section.Text(*psid)),
         .version = version(version(extended) == std::array<uint32_t, 3>{} ? plain : extended),
         .process_nm = ProcessOfTechnology(section.Number<uint32_t>(technology))});
  }
}

// Fields 12 to 17 are three pairs of a mantissa and a negated exponent.
void ReadBitErrors(CsvSection& section, Database& database) {
  const size_t node = section.Column("NodeGuid");
  const auto guid = section.FindColumn("PortGuid");
  const size_t number = PortNumberColumn(section);
  std::array<size_t, 6> fields{};
  for (size_t i = 0; i < fields.size(); ++i) {
    fields[i] = section.Column(fmt::format("field{}", 12 + i));
  }
  const auto rate = [&](size_t first) -> std::optional<double> {
    const std::optional<uint64_t> mantissa = section.Value(fields[first]);
    const std::optional<uint64_t> exponent = section.Value(fields[first + 1]);
    if (!mantissa || !exponent) return std::nullopt;
    return static_cast<double>(*mantissa) * std::pow(10.0, -static_cast<double>(*exponent));
  };
  while (section.NextRow()) {
    const PortBitErrors port{.guid = section.Number<Guid>(guid.value_or(node)),
                             .number = section.Number<PortNum>(number),
                             .raw = rate(0),
                             .effective = rate(2),
                             .symbol = rate(4)};
    if (!port.raw && !port.effective && !port.symbol) continue;
    database.bit_errors.push_back({{section.Number<Guid>(node), port.number}, port});
  }
}

// Vendors' text in this section may hold anything. A row that is lost only widens the BER limits.
void ReadMedia(CsvSection& section, Database& database) {
  const auto guid = section.FindColumn("PortGuid");
  const auto number = section.FindColumn("PortNum");
  const auto type = section.FindColumn("TypeDesc");
  while (guid && number && type && section.NextWholeRow()) {
    const auto has = [&](std::string_view word) {
      return Scanner(section.Text(*type)).SkipPast(word);
    };
    const Medium medium = has("copper") ? Medium::kCopper
                          : has("nm")   ? Medium::kOptical
                                        : Medium::kUnknown;
    database.media.ends.push_back(
        {section.Number<Guid>(guid), section.Number<PortNum>(number), medium});
  }
}

void ReadFindings(CsvSection& section, bool errors, Database& database) {
  const auto node = section.FindColumn("NodeGUID");
  const auto number = section.FindColumn("PortNumber");
  const auto event = section.FindColumn("EventName");
  const auto summary = section.FindColumn("Summary");
  // Whatever the columns are, each row is a finding.
  while (summary ? section.NextRowEndingInText() : section.NextRow()) {
    database.findings.findings.push_back(
        {.is_error = errors,
         .name = event ? std::string(section.Text(*event)) : section.name(),
         .node = section.Number<Guid>(node),
         .port = section.Number<PortNum>(number),
         .text = summary ? WithoutKeys(section.Text(*summary)) : ""});
  }
}

void ReadRunInfo(CsvSection& section, Database& database) {
  const auto date = section.FindColumn("Date");
  if (date && section.NextRowEndingInText()) {
    database.unix_seconds = ParseRunTime(section.Text(*date));
  }
}

}  // namespace

void PortTotals::AddTo(CounterReading& reading, const CountedPort& port) const {
  const auto all = [&](auto holds) {
    return std::ranges::all_of(narrow, holds) && std::ranges::all_of(wide, holds);
  };
  if (all([](uint64_t count) { return count == kNoValue; })) {
    ++reading.ports_unread;
    return;
  }
  if (reading.ports_read) {
    ++*reading.ports_read;
    if (all([](uint64_t count) { return count == 0 || count == kNoValue; })) return;
  }
  // Where two nodes share a GUID, which another requirement reports, the worse counts are kept.
  ErrorCounts& counts = reading.ports[port];
  bool saturated = false;
  bool blind = false;
  for (size_t i = 0; i < counts.size(); ++i) {
    // The two are cleared apart, so the wide one may be the lower. It then counts on from where the
    // narrow one stuck.
    const uint64_t low = narrow[i] == kNoValue ? 0 : narrow[i];
    const uint64_t high = wide[i] == kNoValue ? 0 : wide[i];
    const bool stuck = low == kErrorCounters[i].most;
    counts[i] = std::max(counts[i], stuck && high < low ? low + high : std::max(low, high));
    saturated |= stuck;
    blind |= stuck && wide[i] == kNoValue;
  }
  if (saturated && !blind) reading.extended.insert(port);
}

void ReadHealthSection(CsvSection& section, Database& database) {
  const std::string& name = section.name();
  if (name == "RUN_INFO") ReadRunInfo(section, database);
  if (name == "PM_INFO") database.totals = ReadCounters(section, database, /*rises=*/false);
  if (name == "PM_DELTA") database.rises = ReadCounters(section, database, /*rises=*/true);
  if (name == "SM_INFO") ReadSubnetManagers(section, database);
  if (name == "NODES_INFO") ReadFirmware(section, database);
  if (name == "PHY_DB16") ReadBitErrors(section, database);
  if (name == "CABLE_INFO") ReadMedia(section, database);
  if (name.starts_with("ERRORS_")) ReadFindings(section, /*errors=*/true, database);
  if (name.starts_with("WARNINGS_")) ReadFindings(section, /*errors=*/false, database);
}

}  // namespace ibverify
