// Uses the page in Chromium as a person would. The steps are in browser_test.js.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/shapes.h"
#include "src/process/process.h"
#include "verify/cli/scratch.h"
#include "verify/report/html/page.h"

namespace ibverify {
namespace {

using testing::HasSubstr;

void ExpectScenario(std::string_view scenario, const std::string& html) {
  const std::string folder = ScratchFolder();
  ScratchFile("report.html", html, folder);
  ScratchFile("steps.js", Slurp("verify/report/html/browser_test.js"), folder);
  const std::string driver = ScratchFile(
      "driver.html", "<meta charset=utf-8><body><script src=steps.js></script>", folder);
  EXPECT_THAT(
      OutputOf(
          RunProcess({.words = {"chromium", "--headless", "--no-sandbox", "--disable-gpu",
                                "--disable-dev-shm-usage", "--disable-background-networking",
                                "--host-resolver-rules=MAP * ~NOTFOUND",
                                "--allow-file-access-from-files", "--virtual-time-budget=60000",
                                "--dump-dom", fmt::format("file://{}#{}", driver, scenario)},
                      .environment = {{"HOME", folder}, {"TMPDIR", "/tmp"}}}),
          "chromium"),
      HasSubstr("outcome: done"));
}

Report ReportOf(std::vector<Witness> witnesses) {
  Report report{.entries = {{Judged(std::move(witnesses))}}};
  report.entries[0].id = "route.reachable";
  return report;
}

// Destination-mod-k routes to the hosts of the three-level tree of 36-port switches.
UnicastTables ModuloRoutes(const Topology& tree) {
  constexpr unsigned kHalf = 18;
  constexpr unsigned kPerLevel = 648;
  UnicastTables tables(tree.switch_count(), tree.top_lid());
  for (NodeId at = 0; at < tree.switch_count(); ++at) {
    const unsigned level = at / kPerLevel;
    const unsigned index = at % kPerLevel;
    for (unsigned host = 0; host < tree.hosts().size(); ++host) {
      const unsigned leaf = host / kHalf;
      const unsigned pod = leaf / kHalf;
      const unsigned port = level == 0   ? host % kHalf + (index == leaf ? 0 : kHalf)
                            : level == 1 ? leaf % kHalf + (index / kHalf == pod ? 0 : kHalf)
                                         : pod;
      tables.Set(at, tree.port(tree.hosts()[host]).lid, port + 1);
    }
  }
  return tables;
}

TEST(Browser, FindsThingsAmong11664HostsWithAFaultOnEverySwitch) {
  Fabric fabric{AssignLids(Pgft(FatTreeShape(3, 36)))};
  const Topology& tree = fabric.topology;
  fabric.unicast = ModuloRoutes(tree);
  std::vector<Witness> faults;
  for (NodeId at = 0; at < tree.switch_count(); ++at) {
    faults.push_back(
        {.text = "fault at " + tree.NodeName(at), .places = {{tree.node(at).guid, 20}}});
  }
  const std::string html = RenderHtml(ReportOf(faults), &fabric, {});
  EXPECT_LT(html.size(), 5'000'000U);
  EXPECT_NE(html.find("Not marked: 1,320 more findings"), std::string::npos);
  ExpectScenario("largeTree", html);
}

TEST(Browser, KeepsTheRoutesOfFindingsWhereTheTablesDoNotCompress) {
  Fabric fabric{AssignLids(Pgft(FatTreeShape(3, 28)))};
  const Topology& tree = fabric.topology;
  UnicastTables& tables = fabric.unicast.emplace(tree.switch_count(), tree.top_lid());
  std::minstd_rand random(1);
  for (NodeId at = 0; at < tree.switch_count(); ++at) {
    for (PortNum& port : tables.row(at)) port = 1 + random() % 28;
  }
  const Lid lost = tree.port(tree.hosts().back()).lid;
  tables.Set(0, lost, kNoRoute);
  const Witness witness{.text = "lost",
                        .places = {{tree.node(0).guid, 0}},
                        .trace = {"--from", fmt::format("{}", tree.port(tree.hosts()[0]).guid),
                                  "--to", fmt::format("{}", lost)}};
  const std::string html = RenderHtml(ReportOf({witness}), &fabric, {});
  EXPECT_LT(html.size(), 2'000'000U);
  ExpectScenario("routeOfAFinding", html);
}

TEST(Browser, NamesEverySwitchOfAClusterWithLongNamesWithScriptsOnOrOff) {
  const Topology plain = Pgft({.down = {18, 32}, .up = {1, 9}, .parallel = {1, 2}});
  const Fabric fabric{plain.Edited([](std::span<Node> nodes, std::span<Port>) {
    for (size_t i = 0; i < nodes.size(); ++i) {
      nodes[i].description =
          i < 41 ? fmt::format("MF0;ROW-1-RACK-IB{}-{}:MQM9700/U1", i < 32 ? "LEAF" : "SPINE", i)
                 : fmt::format("row-1-dgx-{:03} mlx5_{}", i / 8, i % 8);
    }
  })};
  std::vector<Witness> faults;
  for (NodeId id = 300; id < 305; ++id) {
    faults.push_back({.text = fabric.topology.NodeName(id) + " is on the wrong rail",
                      .places = {{fabric.topology.node(id).guid, 1}}});
  }
  ExpectScenario("longNames", RenderHtml(ReportOf(faults), &fabric, {}));
}

TEST(Browser, KeepsHostileDescriptionsAsText) {
  const std::string hostile =
      "</title></svg></pre></script>\"'><img src=x onerror=alert(1)><script>alert(2)</script>"
      "<!--\xff";
  const Fabric fabric{Ring(3).Edited([&](std::span<Node> nodes, std::span<Port>) {
    for (Node& node : nodes) node.description = hostile;
  })};
  const Witness witness{.text = hostile,
                        .steps = {hostile},
                        .places = {{fabric.topology.node(0).guid, 2}},
                        .trace = {hostile}};
  Report report = ReportOf({witness});
  Entry& entry = report.entries[0];
  entry.summary = entry.advice = entry.origin = hostile;
  entry.waived = {{witness, hostile}};
  entry.tables = {{"flows", {hostile}, {{hostile, {1}}}},
                  {"link load", {hostile, hostile}, {{hostile, {1}}}},
                  {"timeline: " + hostile, {hostile, hostile, hostile}, {{hostile, {1, 1}}}}};
  report.provenance = {.sources = {{hostile, hostile, true}},
                       .labels = {{hostile, hostile}, {"fabric", hostile}, {"time", hostile}}};
  report.notes = {hostile};
  const std::vector<std::string> paths{hostile};
  ExpectScenario("hostileText", RenderHtml(report, &fabric, {.evidence_paths = paths}));
}

}  // namespace
}  // namespace ibverify
