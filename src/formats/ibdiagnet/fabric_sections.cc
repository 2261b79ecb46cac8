// The sections of db_csv that say how the fabric is cabled and set up.
#include <algorithm>
#include <array>

#include "src/formats/ibdiagnet/database.h"

namespace ibverify {
namespace {

// ibdiagnet packs the speed fields of PortInfo and its extensions into one number, a byte each.
RateSet RatesOfCodes(uint32_t widths, uint32_t speeds) {
  constexpr std::array<std::pair<uint32_t, Speed>, 9> kBits{{{1, Speed::kSdr},
                                                             {2, Speed::kDdr},
                                                             {4, Speed::kQdr},
                                                             {0x100, Speed::kFdr},
                                                             {0x200, Speed::kEdr},
                                                             {0x400, Speed::kHdr},
                                                             {0x800, Speed::kNdr},
                                                             {0x1'0000, Speed::kFdr10},
                                                             {0x100'0000, Speed::kXdr}}};
  RateSet rates;
  rates.AddWidthCodes(widths);
  for (const auto& [bit, speed] : kBits) {
    if ((speeds & bit) != 0) rates.AddSpeed(speed);
  }
  return rates;
}

Fec FecOfCode(std::optional<uint64_t> code) {
  constexpr std::array kStandard{Fec::kNone, Fec::kUnknown, Fec::kStandardRs, Fec::kLowLatencyRs,
                                 Fec::kKp4};
  if (!code) return Fec::kUnknown;
  if (*code == 13 || *code == 14) return Fec::kPlr;
  return *code < kStandard.size() ? kStandard[*code] : Fec::kUnknown;
}

void ReadNodes(CsvSection& section, Database& database) {
  const size_t guid = section.Column("NodeGUID");
  const size_t type = section.Column("NodeType");
  const size_t ports = section.Column("NumPorts");
  const size_t description = section.Column("NodeDesc");
  const auto device = section.FindColumn("DeviceID");
  const auto system = section.FindColumn("SystemImageGUID");
  const auto partitions = section.FindColumn("PartitionCap");
  constexpr std::array kTypes{NodeType::kCa, NodeType::kSwitch, NodeType::kRouter};
  while (section.NextRow()) {
    const unsigned code = section.Number<uint8_t>(type) - 1U;
    if (code >= kTypes.size()) section.Fail("NodeType is not 1, 2 or 3");
    const NodeFacts facts{.guid = section.Number<Guid>(guid),
                          .type = kTypes[code],
                          .port_count = section.Number<PortNum>(ports),
                          .device_id = section.Number<uint16_t>(device),
                          .system_guid = section.Number<Guid>(system)};
    database.node_by_guid.try_emplace(facts.guid, database.nodes.size());
    database.nodes.push_back({facts, std::string(section.Text(description)),
                              section.Number<uint16_t>(partitions), section.line_number()});
  }
}

void ReadPorts(CsvSection& section, Database& database) {
  const size_t node = section.Column("NodeGuid");
  const size_t guid = section.Column("PortGuid");
  const size_t number = section.Column("PortNum");
  const size_t lid = section.Column("LID");
  const auto lmc = section.FindColumn("LMC");
  const auto state = section.FindColumn("PortState");
  const auto sm_lid = section.FindColumn("MSMLID");
  const auto fec = section.FindColumn("FECActv");
  const auto inbound = section.FindColumn("PartEnfInb");
  const auto outbound = section.FindColumn("PartEnfOutb");
  const auto rate_columns = [&](std::string_view suffix) {
    return std::pair(section.FindColumn(fmt::format("LinkWidth{}", suffix)),
                     section.FindColumn(fmt::format("LinkSpeed{}", suffix)));
  };
  const auto rates = [&](const auto& columns) {
    return RatesOfCodes(section.Number<uint32_t>(columns.first),
                        section.Number<uint32_t>(columns.second));
  };
  const auto active = rate_columns("Actv");
  const auto supported = rate_columns("Sup");
  const auto enabled = rate_columns("En");
  database.ports.reserve(2 * database.nodes.size());
  database.shows_enforcement = inbound && outbound;
  while (section.NextRow()) {
    database.ports[{section.Number<Guid>(node), section.Number<PortNum>(number)}] = {
        .guid = section.Number<Guid>(guid),
        .lid = section.Number<Lid>(lid),
        .lmc = section.Value(lmc, sizeof(uint8_t)),
        .rate = {LanesOfWidthCode(section.Number<uint32_t>(active.first)),
                 rates(active).Best().speed},
        // State 5, ActiveDefer, still is Active to the subnet.
        .state = std::min(section.Number<PortState>(state), PortState::kActive),
        .supported = rates(supported),
        .enabled = rates(enabled),
        .fec = FecOfCode(section.Value(fec)),
        .enforces = {section.Number<bool>(inbound), section.Number<bool>(outbound)}};
    if (database.sm_lid == kNoLid && section.Number<Lid>(sm_lid) <= kMaxUnicastLid) {
      database.sm_lid = section.Number<Lid>(sm_lid);
    }
  }
}

void ReadLinks(CsvSection& section, Database& database) {
  const std::array columns{section.Column("NodeGuid1"), section.Column("PortNum1"),
                           section.Column("NodeGuid2"), section.Column("PortNum2")};
  while (section.NextRow()) {
    database.links.push_back(
        {{section.Number<Guid>(columns[0]), section.Number<PortNum>(columns[1])},
         {section.Number<Guid>(columns[2]), section.Number<PortNum>(columns[3])},
         section.line_number()});
  }
}

void ReadSwitches(CsvSection& section, Database& database) {
  const auto guid = section.FindColumn("NodeGUID");
  const auto top = section.FindColumn("LinearFDBTop");
  const auto partitions = section.FindColumn("PartEnfCap");
  const auto inbound = section.FindColumn("InbEnfCap");
  const auto outbound = section.FindColumn("OutbEnfCap");
  while (guid && section.NextRow()) {
    Database::SwitchRow row{
        .guid = section.Number<Guid>(guid),
        .partition_capacity = section.Number<uint16_t>(partitions),
        .can_enforce = {section.Number<bool>(inbound), section.Number<bool>(outbound)},
        .line = section.line_number()};
    if (section.Value(top)) row.top = section.Number<Lid>(top);
    database.switches.push_back(row);
  }
}

void ReadLabels(CsvSection& section, Database& database) {
  const auto node = section.FindColumn("NodeGUID");
  const auto number = section.FindColumn("PortNum");
  const auto label = section.FindColumn("Label");
  const auto plane = section.FindColumn("Plane");
  while (node && number && label && section.NextRow()) {
    const std::string_view text = section.Text(*label);
    database.labels.push_back({{section.Number<Guid>(node), section.Number<PortNum>(number)},
                               std::string(SameWord(text, "N/A") ? "" : text),
                               section.Number<uint8_t>(plane),
                               section.line_number()});
  }
}

void ReadVirtualPorts(CsvSection& section, Database& database) {
  const auto node = section.FindColumn("NodeGuid");
  const auto number = section.FindColumn("PortNum");
  const auto guid = section.FindColumn("VPortGuid");
  const auto lid = section.FindColumn("VPortLid");
  while (node && number && guid && section.NextRow()) {
    database.virtual_ports.push_back({{section.Number<Guid>(node), section.Number<PortNum>(number)},
                                      section.Number<Guid>(guid),
                                      section.Number<Lid>(lid)});
  }
}

void ReadAdaptiveRouting(CsvSection& section, Database& database) {
  const size_t guid = section.Column("NodeGUID");
  const size_t enabled = section.Column("e");
  database.has_ar_info = true;
  const auto shield = section.FindColumn("fr_enabled");
  const auto by_sl = section.FindColumn("by_sl_en");
  const auto sl_mask = section.FindColumn("enable_by_sl_mask");
  const auto hash_by_sl = section.FindColumn("by_sl_hbf_en");
  const auto hash_sl_mask = section.FindColumn("enable_by_sl_mask_hbf");
  const auto weighted_hash = section.FindColumn("whbf_en");
  while (section.NextRow()) {
    database.adaptive.switches.push_back(
        {.guid = section.Number<Guid>(guid),
         .enabled = section.Number<bool>(enabled),
         .shield = section.Number<bool>(shield),
         .by_sl = section.Number<bool>(by_sl),
         .sl_mask = section.Number<uint16_t>(sl_mask),
         .hash_by_sl = section.Number<bool>(hash_by_sl),
         .hash_sl_mask = section.Number<uint16_t>(hash_sl_mask),
         .weighted_hash = section.Number<bool>(weighted_hash),
         .where = fmt::format("{}:{}", database.file, section.line_number())});
  }
}

void ReadPKeys(CsvSection& section, Database& database) {
  constexpr size_t kBlockEntries = 32;
  constexpr size_t kBlocks = 2048;
  constexpr size_t kMaxEntries = 100'000'000;
  const auto node = section.FindColumn("NodeGUID");
  const auto number = section.FindColumn("LocalPortNum");
  const auto block = section.FindColumn("BlockNum");
  const auto index = section.FindColumn("Index");
  const auto key = section.FindColumn("PKey");
  const auto full = section.FindColumn("Membership");
  size_t entries = 0;
  while (node && number && block && index && key && full && section.NextRow()) {
    if (section.Number<size_t>(block) >= kBlocks ||
        section.Number<size_t>(index) >= kBlockEntries) {
      section.Fail("a P_Key table has blocks 0 to 2047, each with entries 0 to 31");
    }
    const size_t at = section.Number<size_t>(block) * kBlockEntries + section.Number<size_t>(index);
    std::vector<PKey>& table =
        database.pkeys.ports[{section.Number<Guid>(node), section.Number<PortNum>(number)}].table;
    if (at >= table.size()) {
      entries += at + 1 - table.size();
      if (entries > kMaxEntries) section.Fail("the P_Key tables have over 100 million entries");
      table.resize(at + 1);
    }
    table[at] = section.Number<PKey>(key) | (section.Number<bool>(full) ? kFullMembership : 0);
  }
}

}  // namespace

void ReadFabricSection(CsvSection& section, Database& database) {
  const std::string& name = section.name();
  if (name == "NODES") ReadNodes(section, database);
  if (name == "PORTS") ReadPorts(section, database);
  if (name == "LINKS") ReadLinks(section, database);
  if (name == "SWITCHES") ReadSwitches(section, database);
  if (name == "PORT_HIERARCHY_INFO") ReadLabels(section, database);
  if (name == "VPORTS") ReadVirtualPorts(section, database);
  if (name == "AR_INFO") ReadAdaptiveRouting(section, database);
  if (name == "PKEY") ReadPKeys(section, database);
}

}  // namespace ibverify
