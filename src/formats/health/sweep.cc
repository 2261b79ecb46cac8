// ibverify sweep 2
// silent 0x0002c90000200000 port 7
// sm 0x0002c90000100001 lid 1 priority 0 state 3
// reading 1798861449450 unread 0
// port 0x0002c90000200000 1 errors 0 0 0 0 0 0 0 0 0 0 0 0
// port 0x0002c90000200000 2 errors 0 0 0 70000 0 0 0 0 0 0 0 0 extended
// end 5
//
// Version 1 has no `extended`.
#include <fmt/format.h>

#include <algorithm>

#include "src/formats/health/formats.h"
#include "src/formats/snapshot/record_file.h"

namespace ibverify {
namespace {

constexpr RecordFile kFile{"ibverify sweep", 2};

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
  if (!scan.PrefixedHex(port.guid) || !scan.Decimal(port.number) || !scan.Take("errors") ||
      !std::ranges::all_of(counts, [&](uint64_t& count) { return scan.Decimal(count); })) {
    return false;
  }
  if (scan.Take("extended")) reading.extended.insert(port);
  return reading.ports.emplace(port, counts).second;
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
  sweep.record.notes.push_back(TakeRest(scan));
  return true;
}

void Read(LineReader& lines, Documents& documents) {
  Sweep sweep;
  kFile.Read(
      lines, [&](Scanner& scan) { return ReadRecord(scan, lines.name(), sweep); },
      [&] {
        documents.Add(std::move(sweep.record));
        documents.Add(std::move(sweep.survey));
        for (CounterReading& reading : sweep.readings) documents.Add(std::move(reading));
        sweep = {};
      });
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
  return {.name = kFile.heading,
          .starts = [](std::string_view text) { return kFile.Starts(text); },
          .read = Read,
          .file_names = {kSweepFileName}};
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
      text +=
          fmt::format("port {} {} errors {}{}\n", port.guid, port.number, fmt::join(counts, " "),
                      reading.extended.contains(port) ? " extended" : "");
    }
  }
  return kFile.Framed(text);
}

}  // namespace ibverify
