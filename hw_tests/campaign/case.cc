#include "hw_tests/campaign/case.h"

#include "src/fabric/input_error.h"
#include "src/formats/input/read_documents.h"
#include "src/formats/input/scanner.h"
#include "src/formats/topology/formats.h"
#include "src/formats/topology/topology_dump.h"
#include "src/formats/write/ibnetdiscover.h"

namespace ibverify {
namespace {

constexpr std::string_view kHeading = "# ibverify case 1:";
constexpr std::string_view kWithRoots = "+roots";

std::string RootsFile(const Topology& topology) {
  std::map<unsigned, std::string> by_level{{0, ""}};
  for (const Node& node : topology.nodes().first(topology.switch_count())) {
    Scanner name(node.description);
    if (unsigned level = 0; name.Take("L") && name.Decimal(level)) {
      by_level[level] += fmt::format("{}\n", node.guid);
    }
  }
  return by_level.rbegin()->second;
}

SmSettings SettingsFor(const Case& each) {
  // Without --qos, the engines that use SLs cannot map them to VLs.
  SmSettings settings{.engine = each.setup, .options = {"--qos"}};
  if (each.setup.ends_with(kWithRoots)) {
    settings.engine.resize(each.setup.size() - kWithRoots.size());
    settings.options.emplace_back("--root_guid_file=roots");
    settings.files["roots"] = RootsFile(each.topology);
  }
  return settings;
}

}  // namespace

std::string CaseText(const Case& each) {
  return fmt::format("{} {}\n{}", kHeading, each.setup, IbnetdiscoverText(each.topology));
}

bool IsCampaignCase(std::string_view text) { return Scanner(text).Take(kHeading); }

Case ReadCase(const std::string& name, std::string_view text) {
  Scanner heading(text);
  std::string_view setup;
  if (!heading.Take(kHeading) || !heading.Word(setup)) {
    throw InputError(name, 1, fmt::format("a case starts with `{} ENGINE`", kHeading));
  }
  std::vector<TopologyDump> dumps =
      ReadDocuments(name, text, TopologyFormats()).documents.Take<TopologyDump>();
  return {std::string(setup), std::move(dumps.at(0).topology)};
}

void BringUp(const Case& each, Subnet& subnet) {
  subnet.Recable(each.topology);
  subnet.RestartSm(SettingsFor(each));
}

}  // namespace ibverify
