#include "src/formats/unicast/sl2vl.h"

#include <algorithm>

#include "src/fabric/input_error.h"
#include "src/formats/input/scanner.h"
#include "src/formats/unicast/formats.h"

namespace ibverify {
namespace {

using Row = Sl2VlDump::Row;

constexpr size_t kMaxRows = 100'000'000;

void AddRow(Row row, const LineReader& lines, Sl2VlDump& dump) {
  lines.ContinueSection();
  if (dump.rows.size() == kMaxRows) lines.Fail(fmt::format("over {} rows", kMaxRows));
  row.line = lines.line_number();
  dump.rows.push_back(row);
}

// Reads the VLs at the end of a row. A switch has thousands of rows but few
// distinct tables, so text that repeats is not parsed again.
class MapCache {
 public:
  explicit MapCache(bool (*parse)(Scanner, VlMap&)) : parse_(parse) {}

  bool Parse(std::string_view text, VlMap& map) {
    if (text_.empty() || text != text_) {
      if (!parse_(Scanner(text), map_)) return false;
      text_ = text;
    }
    map = map_;
    return true;
  }

 private:
  bool (*parse_)(Scanner, VlMap&);
  std::string text_;
  VlMap map_;
};

// Switch 0x0002c90000200000, base LID 2, "leaf"
bool TakeOpenSmHeading(Scanner scanner, Guid& guid) {
  return (scanner.Take("Switch") || scanner.Take("Channel Adapter") || scanner.Take("Router")) &&
         scanner.PrefixedHex(guid) && scanner.Take(", base LID");
}

// Sixteen VLs in decimal.
bool ParseOpenSmMap(Scanner scanner, VlMap& map) {
  for (unsigned sl = 0, vl = 0; sl < kSlCount; ++sl) {
    if (!scanner.Decimal(vl) || vl > kManagementVl) return false;
    map.Set(sl, vl);
  }
  return scanner.AtEnd();
}

void ReadOpenSm(LineReader& lines, Documents& documents) {
  Sl2VlDump dump{.file = lines.name(), .covers_end_ports = true};
  MapCache maps(ParseOpenSmMap);
  Row row{};
  for (std::string_view line; lines.Next(line);) {
    Scanner scanner(line);
    if (scanner.Decimal(row.input) && scanner.Decimal(row.output)) {
      if (!scanner.Take(":") || !maps.Parse(scanner.rest(), row.map)) {
        lines.Fail("the row is cut short or damaged: expected IN OUT : and 16 VLs");
      }
      AddRow(row, lines, dump);
    } else if (TakeOpenSmHeading(Scanner(line), row.guid)) {
      lines.StartSection();
    } else {
      lines.Skip();
    }
  }
  documents.Add(std::move(dump));
}

// Eight bytes, each with the even SL in its high half.
bool ParseSlvlMap(Scanner scanner, VlMap& map) {
  for (unsigned sl = 0; sl < kSlCount; sl += 2) {
    std::string_view word;
    uint8_t vls = 0;
    if (!scanner.Word(word)) return false;
    Scanner byte(word);
    if (word.size() != 4 || !byte.PrefixedHex(vls) || !byte.AtEnd()) return false;
    map.Set(sl, vls >> 4);
    map.Set(sl + 1, vls & 0xF);
  }
  return scanner.AtEnd();
}

bool TakeSlvlPorts(Scanner& scanner, Row& row) {
  return scanner.PrefixedHex(row.guid) && scanner.Decimal(row.input) && scanner.Decimal(row.output);
}

void ReadSlvl(LineReader& lines, Documents& documents) {
  Sl2VlDump dump{.file = lines.name()};
  MapCache maps(ParseSlvlMap);
  for (std::string_view line; lines.Next(line);) {
    Scanner scanner(line);
    if (Row row{}; TakeSlvlPorts(scanner, row) && maps.Parse(scanner.rest(), row.map)) {
      AddRow(row, lines, dump);
    } else if (Scanner(line).Take("0x")) {
      lines.Reject("the row is cut short or damaged: expected 0xGUID IN OUT and 8 bytes");
    } else {
      lines.Skip();
    }
  }
  documents.Add(std::move(dump));
}

// Tables come under a switch's GUID, an end port's, or that port's node's.
void AddTables(const Sl2VlDump& dump, const Topology& topology, Sl2VlTables& tables) {
  Guid guid{};
  PortId port = kNone;
  NodeId node = kNone;
  for (const Row& row : dump.rows) {
    if (row.guid != guid || node == kNone) {
      guid = row.guid;
      port = topology.FindPort(guid);
      node = port != kNone ? topology.port(port).node : topology.FindNode(guid);
    }
    if (node == kNone) {
      throw InputError(dump.file, row.line, fmt::format("the topology has no node {}", guid));
    }
    const PortNum input = topology.IsSwitch(node) ? row.input : 0;
    const PortId output = row.output == 0 ? port : topology.PortOf(node, row.output);
    if (output == kNone) continue;
    if (tables.Get(input, output).value_or(row.map) != row.map) {
      throw InputError(dump.file, row.line,
                       fmt::format("the evidence has another SL2VL table for {} from port {}",
                                   topology.PortName(output), row.input));
    }
    tables.Set(input, output, row.map);
  }
}

void RequireWhole(const Sl2VlTables& tables, const Sl2VlDump& last, const Topology& topology) {
  const auto require = [&](PortNum input, PortId output) {
    if (tables.Get(input, output)) return;
    throw InputError(last.file, last.rows.empty() ? 1 : last.rows.back().line,
                     fmt::format("no SL2VL table is given for {} from port {}; is it cut short?",
                                 topology.PortName(output), input));
  };
  for (PortId output = 0; output < topology.switch_port_count(); ++output) {
    if (!topology.CarriesData(output)) continue;
    const Port& out = topology.port(output);
    for (const Port& in : topology.PortsOf(out.node)) {
      if (&in != &out && in.cabled()) require(in.number, output);
    }
  }
  if (!last.covers_end_ports) return;
  for (const PortId host : topology.hosts()) {
    // An adapter's XDR planes share a GUID, under which only one table can be listed.
    const bool listed = topology.FindPort(topology.port(host).guid) == host;
    if (listed && topology.CarriesData(host)) require(0, host);
  }
}

}  // namespace

Format OpenSmSl2VlFormat() {
  return {.name = "SL2VL dump",
          .starts =
              [](std::string_view text) {
                Guid guid{};
                return TakeOpenSmHeading(Scanner(text), guid);
              },
          .read = ReadOpenSm,
          .file_names = {"*sl2vl.dump"},
          .bulky = true};
}

Format SlvlFormat() {
  return {.name = "slvl",
          .starts =
              [](std::string_view text) {
                Scanner scanner(text);
                Row row{};
                return TakeSlvlPorts(scanner, row) && ParseSlvlMap(scanner, row.map);
              },
          .read = ReadSlvl,
          .file_names = {"*.slvl", "sl2vl.txt"},
          .bulky = true};
}

Sl2VlTables AssembleSl2Vl(const std::vector<Sl2VlDump>& dumps, const Topology& topology) {
  Sl2VlTables tables(topology);
  for (const Sl2VlDump& dump : dumps) AddTables(dump, topology, tables);
  RequireWhole(tables, *std::ranges::max_element(dumps, {}, &Sl2VlDump::covers_end_ports),
               topology);
  return tables;
}

}  // namespace ibverify
