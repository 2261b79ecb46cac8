// Errors for 0x2c90000200000 "leaf-0"
//    GUID 0x2c90000200000 port 3: [SymbolErrorCounter == 7] [PortXmitWait == 2]
//
// ## Summary: 40 nodes checked, 1 bad nodes found
// ##          128 ports checked, 1 ports have errors beyond threshold
// ## Thresholds: [SymbolErrorCounter = 10]
// ## Suppressed: PortRcvSwitchRelayErrors
#include <fmt/core.h>

#include <utility>

#include "src/formats/health/formats.h"
#include "src/formats/input/scanner.h"

namespace ibverify {
namespace {

bool IsNodeHeading(Scanner scan) {
  Guid guid{};
  return scan.Take("Errors for") &&
         (scan.Take("\"") || (scan.PrefixedHex(guid) && scan.Take("\"")));
}

bool IsSummary(Scanner scan) {
  uint64_t nodes = 0;
  return scan.Take("## Summary:") && scan.Decimal(nodes) && scan.Take("nodes checked");
}

// --counters lists traffic alone, under a summary that claims no errors.
bool IsTrafficHeading(Scanner scan) { return scan.Take("Data Counters for 0x"); }

bool Starts(std::string_view text) {
  const Scanner scan(text);
  return IsNodeHeading(scan) || IsSummary(scan) || IsTrafficHeading(scan);
}

ErrorCounts ReadCounts(Scanner scan, const LineReader& lines) {
  ErrorCounts counts{};
  while (!scan.AtEnd()) {
    std::string_view name;
    uint64_t value = 0;
    if (!scan.Take("[") || !scan.Until("=", name) || !scan.Maybe("=") || !scan.Decimal(value) ||
        !scan.SkipPast("]")) {
      lines.Fail("the port's counters are cut short or damaged");
    }
    if (const std::optional<size_t> counter = ErrorCounterNamed(name)) counts[*counter] = value;
  }
  return counts;
}

void ReadPort(Scanner scan, const std::string& description, const LineReader& lines,
              CounterReading& reading) {
  CountedPort port;
  if (!scan.PrefixedHex(port.guid) || !scan.Take("port")) lines.Fail("the line names no port");
  if (scan.Take("ALL:")) return;  // The sum of the lines below it.
  if (!scan.Decimal(port.number) || !scan.Take(":")) lines.Fail("the line names no port");
  reading.ports[port] = ReadCounts(scan, lines);
  if (!description.empty()) reading.descriptions.try_emplace(port.guid, description);
}

std::string DescriptionIn(Scanner heading) {
  std::string_view description;
  return std::string(heading.SkipPast("\"") && heading.UntilLast("\"", description) ? description
                                                                                    : "");
}

void ReadSuppressed(Scanner scan, CounterReading& reading) {
  for (std::string_view name; scan.Word(name);) {
    if (const auto counter = ErrorCounterNamed(name)) reading.hidden[*counter] = UINT64_MAX;
  }
}

void ReadSummary(Scanner scan, const LineReader& lines, CounterReading& reading) {
  if (scan.Take("Thresholds:")) reading.hidden = ReadCounts(scan, lines);
  uint64_t count = 0;
  if (!scan.Decimal(count)) return;
  if (scan.Take("PMA query failures")) {
    reading.ports_unread = count;
  } else if (uint64_t listed = 0; scan.Take("ports checked,") && scan.Decimal(listed)) {
    if (listed != reading.ports.size()) {
      lines.Fail(fmt::format("the summary counts {} ports with errors, but {} are listed", listed,
                             reading.ports.size()));
    }
    if (count == 0) lines.Fail("ibqueryerrors checked no port");
    reading.ports_read = count;
  }
}

void Read(LineReader& lines, Documents& documents) {
  const CounterReading blank{.file = lines.name(), .tool = "ibqueryerrors"};
  CounterReading reading = blank;
  std::string description;
  bool open = false;
  bool lists_traffic = false;
  const auto require = [&](bool whole) {
    if (!whole) lines.Fail("the output is cut short: it lacks the summary, or the end of it");
  };
  for (std::string_view line; lines.Next(line);) {
    Scanner scan(line);
    if (Starts(line)) {
      require(!reading.ports_read);
      open = true;
      description = DescriptionIn(scan);
      lists_traffic |= IsTrafficHeading(scan);
    } else if (scan.Take("GUID")) {
      open = true;
      if (!lists_traffic) ReadPort(scan, description, lines, reading);
    } else if (scan.Take("## Suppressed:")) {
      require(reading.ports_read.has_value());
      ReadSuppressed(scan, reading);
      if (!lists_traffic) documents.Add(std::move(reading));
      reading = blank;
      open = lists_traffic = false;
    } else if (scan.Take("##")) {
      ReadSummary(scan, lines, reading);
    } else if (!scan.Take("Link info:")) {
      lines.Skip();
    }
  }
  require(!open);
}

}  // namespace

Format IbqueryerrorsFormat() { return {.name = "ibqueryerrors", .starts = Starts, .read = Read}; }

}  // namespace ibverify
