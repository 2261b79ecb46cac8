// ibverify sweep 1
// silent 0x0002c90000200000 port 7
// sm 0x0002c90000100001 lid 1 priority 0 state 3
// reading 1798861449450 unread 0
// port 0x0002c90000200000 1 errors 0 0 0 0 0 0 0 0 0 0 0 0
// end 4
#include <fmt/format.h>

#include <algorithm>

#include "src/formats/health/formats.h"
#include "src/formats/input/scanner.h"

namespace ibverify {
namespace {

constexpr unsigned kVersion = 1;
constexpr std::string_view kHeading = "ibverify sweep";

struct Sweep {
  SweepRecord record;
  SmSurvey survey{.complete = true};
  std::vector<CounterReading> readings;
};

bool ReadSilence(Scanner& scan, Silence& silence) {
  if (!scan.PrefixedHex(silence.node) || !scan.Take("port") || !scan.Decimal(silence.port)) {
    return false;
  }
  if (scan.Take("twin")) {
    silence.kind = Silence::Kind::kTwin;
    return scan.PrefixedHex(silence.twin);
  }
  if (std::string_view attribute; scan.Take("attribute") && scan.Word(attribute)) {
    silence.kind = Silence::Kind::kAttribute;
    silence.attribute = attribute;
  }
  return true;
}

bool ReadSm(Scanner& scan, SmRecord& sm) {
  if (!scan.PrefixedHex(sm.guid) || !scan.Take("lid") || !scan.Decimal(sm.lid)) return false;
  return scan.Take("silent") ||
         (scan.Take("priority") && scan.Decimal(sm.priority) && scan.Take("state") &&
          scan.Decimal(sm.state.emplace()) && sm.state <= SmState::kMaster);
}

bool ReadPort(Scanner& scan, CounterReading& reading) {
  CountedPort port;
  ErrorCounts counts{};
  return scan.PrefixedHex(port.guid) && scan.Decimal(port.number) && scan.Take("errors") &&
         std::ranges::all_of(counts, [&](uint64_t& count) { return scan.Decimal(count); }) &&
         reading.ports.emplace(port, counts).second;
}

bool ReadRecord(Scanner& scan, const std::string& file, Sweep& sweep) {
  if (scan.Take("port")) return !sweep.readings.empty() && ReadPort(scan, sweep.readings.back());
  if (scan.Take("silent")) return ReadSilence(scan, sweep.record.silences.emplace_back());
  if (scan.Take("sm")) return ReadSm(scan, sweep.survey.sms.emplace_back());
  if (scan.Take("reading")) {
    sweep.readings.push_back({.file = file, .tool = kSweepTool});
    CounterReading& reading = sweep.readings.back();
    return scan.Decimal(reading.unix_ms.emplace()) && reading.unix_ms >= 0 && scan.Take("unread") &&
           scan.Decimal(reading.ports_unread);
  }
  if (!scan.Take("note")) return false;
  sweep.record.notes.emplace_back(Trim(scan.rest()));
  scan = Scanner("");
  return true;
}

Sweep ReadOne(Scanner heading, LineReader& lines) {
  if (unsigned version = 0; !heading.Decimal(version) || version != kVersion) {
    lines.Fail(fmt::format("this release reads version {} of this format only", kVersion));
  }
  Sweep sweep;
  uint64_t records = 0;
  for (std::string_view line; lines.Next(line); ++records) {
    Scanner scan(line);
    if (scan.Take("end")) {
      if (uint64_t count = 0; scan.Decimal(count) && count == records) return sweep;
      lines.Fail(fmt::format("this is not the count of the {} records above", records));
    }
    if (!ReadRecord(scan, lines.name(), sweep) || !scan.AtEnd()) lines.Fail("a damaged record");
  }
  lines.Fail("the file is cut short: its last line is not `end`");
}

void Read(LineReader& lines, Documents& documents) {
  for (std::string_view line; lines.Next(line);) {
    Scanner scan(line);
    if (!scan.Take(kHeading)) {
      lines.Skip();
      continue;
    }
    Sweep sweep = ReadOne(scan, lines);
    documents.Add(std::move(sweep.record));
    documents.Add(std::move(sweep.survey));
    for (CounterReading& reading : sweep.readings) documents.Add(std::move(reading));
  }
}

bool Starts(std::string_view text) {
  Scanner scan(text);
  unsigned version = 0;
  return scan.Take(kHeading) && scan.Decimal(version);
}

std::string Line(const Silence& silence) {
  std::string line = fmt::format("silent {} port {}", silence.node, silence.port);
  if (silence.kind == Silence::Kind::kTwin) line += fmt::format(" twin {}", silence.twin);
  if (silence.kind == Silence::Kind::kAttribute) line += " attribute " + silence.attribute;
  return line + "\n";
}

std::string Line(const SmRecord& sm) {
  if (!sm.state) return fmt::format("sm {} lid {} silent\n", sm.guid, sm.lid);
  return fmt::format("sm {} lid {} priority {} state {}\n", sm.guid, sm.lid, sm.priority,
                     Raw(*sm.state));
}

}  // namespace

Format SweepFormat() {
  return {.name = kHeading, .starts = Starts, .read = Read, .file_names = {kSweepFileName}};
}

std::string FormatSweep(const SweepRecord& record, const SmSurvey& survey,
                        std::span<const CounterReading> readings) {
  std::string text;
  for (const std::string& note : record.notes) text += "note " + note + "\n";
  for (const Silence& silence : record.silences) text += Line(silence);
  for (const SmRecord& sm : survey.sms) text += Line(sm);
  for (const CounterReading& reading : readings) {
    text += fmt::format("reading {} unread {}\n", reading.unix_ms.value(), reading.ports_unread);
    for (const auto& [port, counts] : reading.ports) {
      text += fmt::format("port {} {} errors {}\n", port.guid, port.number, fmt::join(counts, " "));
    }
  }
  return fmt::format("{} {}\n{}end {}\n", kHeading, kVersion, text, std::ranges::count(text, '\n'));
}

}  // namespace ibverify
