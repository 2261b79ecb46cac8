// ibdiagnet2.db_csv. Any section can be switched off; the cabling needs NODES and LINKS.
#include <absl/strings/ascii.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <array>

#include "src/fabric/input_error.h"
#include "src/formats/ibdiagnet/database.h"
#include "src/formats/ibdiagnet/readers.h"
#include "src/formats/topology/topology_dump.h"

namespace ibverify {
namespace {

using PortName = Database::PortName;

constexpr std::string_view kIndexPromise = "# INDEX_TABLE offset:";

template <class Map, class Key>
const typename Map::mapped_type* Find(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

const Database::NodeRow* FindNode(const Database& database, Guid guid) {
  const size_t* index = Find(database.node_by_guid, guid);
  return index == nullptr ? nullptr : &database.nodes[*index];
}

PortFacts BareFacts(const Database::NodeRow& node, PortNum number) {
  PortFacts port{.node = node.facts, .number = number};
  port.node.description = node.description;
  return port;
}

PortFacts Facts(const Database::NodeRow& node, PortNum number, const Database::PortRow* row) {
  PortFacts port = BareFacts(node, number);
  if (row == nullptr) return port;
  port.guid = row->guid;
  if ((node.facts.type == NodeType::kSwitch) == (number == 0)) port.lid = row->lid;
  port.lmc = row->lmc;
  port.rate = row->rate;
  port.state = row->state;
  port.supported = row->supported;
  port.enabled = row->enabled;
  if (row->label != nullptr) {
    port.label = row->label->label;
    port.plane = row->label->plane;
  }
  return port;
}

PortFacts LinkEnd(const Database& database, PortName name, uint64_t line) {
  const Database::NodeRow* node = FindNode(database, name.first);
  const Database::PortRow* row = Find(database.ports, name);
  if (node == nullptr || (row == nullptr && !database.ports.empty())) {
    throw InputError(database.file, line,
                     fmt::format("{} port {} is not in NODES and PORTS", name.first, name.second));
  }
  return Facts(*node, name.second, row);
}

TopologyDump Cabling(Database& database, const LineReader& lines) {
  std::vector<const Database::LabelRow*> of_ports_down;
  for (const Database::LabelRow& row : database.labels) {
    const auto port = database.ports.find(row.port);
    if (port != database.ports.end() && port->second.state > PortState::kDown) {
      port->second.label = &row;
    } else {
      of_ports_down.push_back(&row);
    }
  }
  DumpBuilder dump(lines);
  for (const Database::NodeRow& node : database.nodes) {
    dump.AddPort(Facts(node, 0, Find(database.ports, PortName(node.facts.guid, 0))), node.line);
  }
  for (const Database::LinkRow& link : database.links) {
    dump.AddCable(LinkEnd(database, link.a, link.line), LinkEnd(database, link.b, link.line),
                  link.line);
  }
  for (const Database::LabelRow* row : of_ports_down) {
    const Database::NodeRow* node = FindNode(database, row->port.first);
    if (node == nullptr || row->port.second > node->facts.port_count) continue;
    PortFacts port = BareFacts(*node, row->port.second);
    port.label = row->label;
    dump.AddPort(port, row->line);
  }
  for (const Database::VirtualPortRow& row : database.virtual_ports) {
    const Database::NodeRow* node = FindNode(database, row.port.first);
    const Database::PortRow* physical = Find(database.ports, row.port);
    if (node == nullptr || physical == nullptr || row.port.second > node->facts.port_count)
      continue;
    // The first virtual port is the physical port itself.
    if (row.guid == physical->guid || row.guid == Guid{}) continue;
    dump.AddVirtualPort(Facts(*node, row.port.second, physical), row.guid, row.lid);
  }
  using Detail = TopologyDump::Detail;
  return std::move(dump).Finish(database.ports.empty() ? Detail::kDesign : Detail::kFull,
                                lines.line_number());
}

void AddSwitchSettings(Database& database, RunFile& file) {
  FdbTops tops;
  for (const Database::SwitchRow& row : database.switches) {
    const Database::PortRow* self = Find(database.ports, PortName(row.guid, 0));
    if (row.top > kNoLid) {
      tops.by_switch.emplace_back(row.guid, row.top.value_or(kNoLid));
    } else if (row.top && self != nullptr && self->lid != kNoLid) {
      // A switch that routes by private tables reports 0.
      database.adaptive.switches.push_back(
          {.guid = row.guid,
           .private_tables = true,
           .where = fmt::format("{}:{}", database.file, row.line)});
    }
  }
  file.Add(Topic::kOther, std::move(tops));
  if (database.has_ar_info || !database.adaptive.switches.empty()) {
    file.Add(Topic::kOther, std::move(database.adaptive));
  }
}

void CompletePKeys(Database& database) {
  absl::flat_hash_map<Guid, const Database::SwitchRow*> switches;
  for (const Database::SwitchRow& row : database.switches) switches[row.guid] = &row;
  for (auto& [name, port] : database.pkeys.ports) {
    const auto* const* owner = name.second == 0 ? nullptr : Find(switches, name.first);
    if (owner == nullptr) {
      const Database::NodeRow* node = FindNode(database, name.first);
      port.capacity = node == nullptr ? 0 : node->partition_capacity;
      continue;
    }
    port.capacity = (*owner)->partition_capacity;
    const Database::PortRow* row = Find(database.ports, name);
    if (row == nullptr || !database.shows_enforcement) continue;
    port.can_enforce = (*owner)->can_enforce;
    port.enforces = row->enforces;
  }
  database.pkeys.file = database.file;
  database.pkeys.sm_lid = database.sm_lid;
}

void AddHealth(Database& database, RunFile& file) {
  for (const auto& [topic, reading] : {std::pair(Topic::kCounterTotals, &database.totals),
                                       std::pair(Topic::kCounterRises, &database.rises)}) {
    if (!*reading || (*reading)->ports_read.value_or((*reading)->ports.size()) == 0) continue;
    if (database.unix_seconds) (*reading)->unix_ms = *database.unix_seconds * 1000;
    file.Add(topic, std::move(**reading));
  }
  if (database.subnet_managers) {
    SmSurvey survey{.complete = true};
    for (auto& [name, sm] : *database.subnet_managers) {
      if (const Database::PortRow* row = Find(database.ports, name)) sm.lid = row->lid;
      survey.sms.push_back(sm);
    }
    file.Add(Topic::kSubnetManagers, std::move(survey));
  }
  BitErrorRates rates;
  for (auto& [name, port] : database.bit_errors) {
    if (const Database::PortRow* row = Find(database.ports, name)) {
      if (row->state == PortState::kDown) continue;
      port.guid = row->guid;
      port.speed = row->rate.speed;
      port.fec = row->fec;
    } else if (!database.ports.empty()) {
      continue;  // PORTS leaves out the ports that are down, whose rates mean nothing.
    }
    rates.ports.push_back(port);
  }
  if (!rates.ports.empty()) file.Add(Topic::kBitErrors, std::move(rates));
  if (!database.firmware.nodes.empty()) file.Add(Topic::kFirmware, std::move(database.firmware));
  file.Add(Topic::kOther, std::move(database.media));
}

// The first line says where the index is, which ibdiagnet writes last. It says 0 until then.
void RequireIndex(std::optional<uint64_t> promised_line, const LineReader& lines) {
  if (promised_line == 0) lines.Fail("the file is cut short: ibdiagnet did not finish writing it");
  if (promised_line > lines.line_number()) {
    lines.Fail(fmt::format("the file is cut short: it should go on to an index at line {}",
                           promised_line.value_or(0)));
  }
}

void ReadSection(Database& database, CsvSection& section) {
  ReadFabricSection(section, database);
  ReadHealthSection(section, database);
  section.SkipRows();
}

// These are large, the cabling needs none of them, and each fills a table of its own.
bool CanBeReadAside(std::string_view section) {
  return section == "PM_INFO" || section == "PM_DELTA" || section == "PKEY" ||
         section == "NODES_INFO";
}

// Throws what the first of the jobs to fail threw, so that the message is always the same.
void RunSideBySide(const std::vector<std::function<void()>>& jobs) {
  std::vector<std::exception_ptr> failures(jobs.size());
  tbb::parallel_for(
      tbb::blocked_range<size_t>(0, jobs.size(), 1),
      [&](const tbb::blocked_range<size_t>& range) {
        try {
          jobs[range.begin()]();
        } catch (const InputError&) {
          failures[range.begin()] = std::current_exception();
        }
      },
      tbb::simple_partitioner());
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void Read(LineReader& lines, Documents& documents) {
  std::map<std::string, KeptSection> aside;
  Database database{.file = lines.name()};
  std::optional<uint64_t> index_line;
  bool has_end = false;
  bool is_whole_run = false;
  for (std::string_view line; lines.Next(line);) {
    Scanner scanner(line);
    if (uint64_t at = 0; scanner.Take(kIndexPromise)) {
      index_line = scanner.SkipPast("line:") && scanner.Decimal(at) ? at : 0;
    } else if (scanner.Take("START_")) {
      const std::string name = absl::AsciiStrToUpper(std::string(scanner.rest()));
      if ((name == "RUN_INFO" && is_whole_run) || aside.contains(name)) {
        lines.Fail(
            fmt::format("section {} comes twice; give each db_csv as a file of its own", name));
      }
      has_end |= name == "INDEX_TABLE" || name == "STAGE_PERF_INFO";
      is_whole_run |= name == "RUN_INFO";
      if (CanBeReadAside(name)) {
        aside.try_emplace(name, lines, name);
      } else {
        CsvSection section(lines, name);
        ReadSection(database, section);
      }
    } else {
      lines.Skip();
    }
  }
  if (!has_end) RequireIndex(index_line, lines);

  RunFile file{.path = lines.name(), .unix_seconds = database.unix_seconds};
  std::vector<std::function<void()>> jobs{[&] {
    if (!database.nodes.empty() && !database.links.empty())
      AddCabling(Cabling(database, lines), file);
  }};
  for (const auto& named : aside) {
    jobs.emplace_back([&] {
      named.second.Read(std::bind_front(ReadSection, std::ref(database)));
      if (named.first == "PKEY") CompletePKeys(database);
    });
  }
  RunSideBySide(jobs);
  AddSwitchSettings(database, file);
  if (!database.pkeys.ports.empty()) file.Add(Topic::kOther, std::move(database.pkeys));
  AddHealth(database, file);
  // Sections picked out of a database do not show that it had no findings.
  if (is_whole_run || has_end || !database.findings.findings.empty()) {
    file.Add(Topic::kOther, std::move(database.findings));
  }
  documents.Add(std::move(file));
}

// OpenSM's own database has sections of the same names, with other columns.
bool StartsSection(Scanner scanner) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kTellingColumns{
      {{"RUN_INFO", "IBDIAGNET_Version"},
       {"NODES", "NodeDesc"},
       {"PORTS", "LinkWidthActv"},
       {"SWITCHES", "LinearFDBTop"},
       {"AR_INFO", "NodeGUID"},
       {"PM_INFO", "SymbolErrorCounter"},
       {"PM_DELTA", "SymbolErrorCounter"},
       {"PHY_DB16", "field12"}}};
  std::string_view name;
  if (!scanner.Take("START_") || !scanner.Word(name) || !scanner.AtEnd() || !scanner.NextLine()) {
    return false;
  }
  if (Scanner(scanner).Take("Scope,NodeGUID")) return true;
  if (SameWord(name, "NODES")) return scanner.Take("NodeDesc") || scanner.SkipPast("ClassVersion");
  return std::ranges::any_of(kTellingColumns, [&](const auto& telling) {
    return SameWord(name, telling.first) && Scanner(scanner).SkipPast(telling.second);
  });
}

bool Starts(std::string_view text) {
  const bool heading = Scanner(text).Take(kIndexPromise) || Scanner(text).Take(kIbdiagnetBanner);
  return StartsSection(Scanner(heading ? BelowComments(text) : text));
}

}  // namespace

Format DbCsvFormat() {
  return {
      .name = "db_csv", .starts = Starts, .read = Read, .file_names = {"*.db_csv"}, .bulky = true};
}

}  // namespace ibverify
