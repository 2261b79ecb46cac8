#include "verify/report/html/fabric_data.h"

#include <absl/strings/str_replace.h>

#include <map>
#include <nlohmann/json.hpp>

#include "src/formats/input/scanner.h"
#include "verify/report/html/label_text.h"
#include "verify/report/html/packed_tables.h"
#include "verify/report/printable.h"

namespace ibverify {
namespace {

using Json = nlohmann::json;

// With these, a page on 11,664 hosts stays under 5 MB, and so can be mailed.
constexpr size_t kMostTextBytes = 400'000;     // Of findings.
constexpr size_t kUsualDataBytes = 3'400'000;  // The whole tables are added only within this.
constexpr size_t kDataBytesPerNode = 256;      // For a fabric that is larger still.
constexpr size_t kMostLidsOfFindings = 128;    // For tables that do not fit whole.

std::string Digits(Guid guid) { return fmt::format("{:016x}", Raw(guid)); }

Json NodeColumns(const Topology& topology, const FabricLayout& layout) {
  std::vector<std::string> names;
  std::vector<std::string> descriptions;  // Empty where the name says it all.
  std::vector<std::string> guids;
  std::vector<PortId> first_ports;
  for (NodeId id = 0; id < topology.nodes().size(); ++id) {
    const Node& node = topology.node(id);
    const std::string name = topology.NodeName(id);
    names.push_back(Printable(name));
    descriptions.push_back(name.starts_with(node.description) ? "" : Printable(node.description));
    guids.push_back(Digits(node.guid));
    first_ports.push_back(node.first_port);
  }
  first_ports.push_back(topology.ports().size());
  Json columns;
  columns["name"] = names;
  columns["description"] = descriptions;
  columns["guid"] = guids;
  columns["firstPort"] = first_ports;
  columns["row"] = layout.row_of;
  return columns;
}

std::string LinkText(const Topology& topology, PortId id) {
  if (!topology.port(id).cabled()) return "";
  const LinkRate rate = topology.RateOf(id);
  const std::string text = rate == LinkRate() ? "rate unknown" : Name(rate);
  return topology.CarriesData(id) ? text : text + ", not Active";
}

// Adds "ports", and "texts": the few different texts that ports have, which they refer to by index.
void AddPorts(const FabricView& view, Json& data) {
  const Topology& topology = view.fabric.topology;
  std::vector<std::string> texts;
  std::map<std::string, uint32_t> index_of;
  const auto index = [&](std::string text) {
    const auto [found, added] = index_of.try_emplace(std::move(text), texts.size());
    if (added) texts.push_back(Printable(found->first));
    return found->second;
  };
  std::vector<int64_t> peers;
  std::vector<uint32_t> links;
  std::vector<uint32_t> labels;
  std::vector<PortId> inactive;
  for (PortId id = 0; id < topology.ports().size(); ++id) {
    const Port& port = topology.port(id);
    peers.push_back(port.cabled() ? int64_t{port.peer} : -1);
    links.push_back(index(LinkText(topology, id)));
    if (!topology.Label(id).empty()) {
      labels.resize(id, index(""));
      labels.push_back(index(std::string(topology.Label(id))));
    }
    if (port.cabled() && !topology.CarriesData(id)) inactive.push_back(id);
  }
  Json& columns = data["ports"];
  columns["peer"] = peers;
  columns["link"] = links;
  columns["label"] = labels;
  columns["inactive"] = inactive;
  columns["routes"] = std::vector(view.heat.routes().begin(), view.heat.routes().end());
  data["texts"] = texts;
}

// The ports that can have a LID, which are those of the switches and then the cabled end ports.
std::vector<PortId> AddressablePorts(const Topology& topology) {
  std::vector<PortId> ports;
  for (PortId id = 0; id < topology.ports().size(); ++id) {
    if (topology.IsAddressable(id)) ports.push_back(id);
  }
  return ports;
}

Json PointColumns(const Topology& topology, const FabricLayout& layout,
                  const std::vector<PortId>& points) {
  Json columns;
  columns["port"] = points;
  for (const PortId id : points) {
    const Port& port = topology.port(id);
    const std::optional<Point> at = layout.PointOf(topology, id);
    columns["x"].push_back(at ? Json(Rounded(at->x)) : Json());
    columns["y"].push_back(at ? Json(Rounded(at->y)) : Json());
    columns["guid"].push_back(port.guid == topology.node(port.node).guid ? "" : Digits(port.guid));
    columns["lid"].push_back(Raw(port.lid));
    columns["lmc"].push_back(port.lmc);
  }
  return columns;
}

// [point, LID] for a finding that `ibverify trace --from GUID --to LID` shows; else null.
Json RouteOf(const Topology& topology, const std::vector<PortId>& points, const Witness& witness) {
  const std::vector<std::string>& words = witness.trace;
  Guid from{};
  Lid to = kNoLid;
  if (words.size() != 4 || words[0] != "--from" || !Scanner(words[1]).PrefixedHex(from) ||
      words[2] != "--to" || !Scanner(words[3]).Decimal(to) || topology.PortAt(to) == kNone) {
    return {};
  }
  const auto point = std::ranges::lower_bound(points, topology.FindPort(from));
  if (point == points.end() || *point != topology.FindPort(from)) return {};
  return std::vector<int64_t>{point - points.begin(), Raw(to)};
}

// Adds "findings", and "results": what the findings of one entry have in common.
void AddFindings(const FabricView& view, const std::vector<PortId>& points, Json& data) {
  // The worst findings of every requirement keep their texts before the lesser ones of any.
  std::map<size_t, size_t> bytes_by_rank;
  for (const PlacedFinding& finding : view.findings.all()) {
    bytes_by_rank[finding.rank] += finding.witness->text.size();
  }
  size_t ranks_with_text = 0;
  for (size_t total = 0; const auto& [rank, bytes] : bytes_by_rank) {
    if ((total += bytes) <= kMostTextBytes) ranks_with_text = rank + 1;
  }
  Json& results = data["results"] = Json::array();
  Json& findings = data["findings"] = Json::array();
  for (const PlacedFinding* last = nullptr; const PlacedFinding& finding : view.findings.all()) {
    if (last == nullptr || last->entry != finding.entry || last->waived != finding.waived) {
      Json& result = results.emplace_back();
      result["id"] = Printable(finding.entry->id);
      result["status"] = Name(finding.status());
      result["anchor"] = AnchorOf(view.report, *finding.entry);
    }
    last = &finding;
    Json& row = findings.emplace_back();
    row.push_back(results.size() - 1);
    row.push_back(finding.ports);
    if (finding.rank >= ranks_with_text) continue;
    row.push_back((finding.waived ? "Waived: " : "") + Printable(finding.witness->text));
    row.push_back(RouteOf(view.fabric.topology, points, *finding.witness));
  }
}

// The destinations of the worst findings' routes.
std::vector<uint16_t> LidsOfFindings(const FabricView& view, const std::vector<PortId>& points) {
  std::multimap<size_t, const Witness*> by_rank;
  for (const PlacedFinding& finding : view.findings.all()) {
    if (finding.rank < kMostLidsOfFindings) by_rank.emplace(finding.rank, finding.witness);
  }
  std::vector<uint16_t> lids;
  for (const auto& [rank, witness] : by_rank) {
    const Json route = RouteOf(view.fabric.topology, points, *witness);
    if (route.is_null() || lids.size() == kMostLidsOfFindings) continue;
    const uint16_t lid = route[1];
    if (std::ranges::count(lids, lid) == 0) lids.push_back(lid);
  }
  return lids;
}

// Tables with a column for each of `lids`, which is not empty.
UnicastTables ColumnsOf(const UnicastTables& tables, const std::vector<uint16_t>& lids) {
  std::vector<std::vector<PortNum>> rows(tables.switch_count());
  for (NodeId at = 0; at < rows.size(); ++at) {
    for (const uint16_t lid : lids) rows[at].push_back(tables.Get(at, Lid{lid}));
  }
  return {std::move(rows), static_cast<Lid>(lids.size() - 1)};
}

// Comes last, as it takes the room that is left.
void AddTables(const FabricView& view, const std::vector<PortId>& points, Json& data) {
  const Fabric& fabric = view.fabric;
  Json& tables = data["tables"];
  if (!fabric.unicast) {
    data["tablesNote"] = "No routes are shown, as the evidence has no forwarding tables.";
    return;
  }
  const size_t most = std::max(kUsualDataBytes, kDataBytesPerNode * fabric.topology.nodes().size());
  std::vector<std::string> blocks =
      PackTables(*fabric.unicast, most - std::min(most, data.dump().size()));
  size_t row_length = Raw(fabric.unicast->top()) + 1;
  std::string note =
      fabric.adaptive_routing.empty() && fabric.groups.empty()
          ? ""
          : "Routes here follow the static ports. Adaptive routing may choose others. ";
  if (blocks.empty()) {
    note +=
        "The forwarding tables are too large for this page, which has only the routes of the worst "
        "findings. ibverify trace shows any route.";
    const std::vector<uint16_t> lids = LidsOfFindings(view, points);
    if (!lids.empty()) blocks = PackTables(ColumnsOf(*fabric.unicast, lids), SIZE_MAX);
    tables["onlyLids"] = lids;
    row_length = lids.size();
  }
  tables["blocks"] = blocks;
  tables["rowsPerBlock"] = kRowsPerBlock;
  tables["rowLength"] = row_length;
  tables["noRoute"] = kNoRoute;
  data["tablesNote"] = note;
}

void AddLayout(const FabricLayout& layout, Json& data) {
  data["width"] = FabricLayout::kWidth;
  data["height"] = layout.height;
  data["tree"] = !layout.blocks.empty();
  data["switchSize"] = layout.switch_size;
  data["hostSize"] = layout.host_size;
  data["hostStep"] = layout.host_step;
  data["hostGap"] = layout.host_gap;
  data["longestLabel"] = kLongestLabel;
  for (const LabelRow& row : layout.rows) {
    Json& added = data["rows"].emplace_back();
    added["flatZoom"] = row.flat_zoom;
    added["uprightZoom"] = row.upright_zoom;
    added["lowest"] = row.lowest;
  }
}

}  // namespace

std::string FabricData(const FabricView& view) {
  const Topology& topology = view.fabric.topology;
  const std::vector<PortId> points = AddressablePorts(topology);
  Json data;
  data["switchCount"] = topology.switch_count();
  data["nodes"] = NodeColumns(topology, view.layout);
  data["points"] = PointColumns(topology, view.layout, points);
  data["heatLimits"] = std::vector(view.heat.limits().begin(), view.heat.limits().end());
  AddPorts(view, data);
  AddFindings(view, points, data);
  AddLayout(view.layout, data);
  AddTables(view, points, data);
  return absl::StrReplaceAll(data.dump(), {{"<", "\\u003c"}});
}

}  // namespace ibverify
