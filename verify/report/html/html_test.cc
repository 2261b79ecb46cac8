#include <absl/strings/str_split.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "hw_tests/process/process.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/generate/wiring.h"
#include "verify/cli/testing.h"
#include "verify/report/html/layout.h"
#include "verify/report/html/page.h"
#include "verify/report/html/requirements.h"

namespace ibverify {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

size_t Occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1))
    ++count;
  return count;
}

Report ReportOf(std::string id, std::vector<Witness> witnesses) {
  Report report{.entries = {{Judged(std::move(witnesses))}}};
  report.entries[0].id = std::move(id);
  return report;
}

// The document as Chromium holds it once loaded.
std::string InChromium(const std::string& html) {
  const std::string folder = ScratchFolder();
  return OutputOf(
      RunProcess({.words = {"chromium", "--headless", "--no-sandbox", "--disable-gpu",
                            "--disable-dev-shm-usage", "--disable-background-networking",
                            "--host-resolver-rules=MAP * ~NOTFOUND", "--dump-dom",
                            "file://" + ScratchFile("report.html", html, folder)},
                  .environment = {{"HOME", folder}, {"TMPDIR", "/tmp"}}}),
      "chromium");
}

TEST(Page, KeepsHostileDescriptionsAsTextInChromium) {
  const std::string hostile =
      "</title></svg></pre>\"'><img src=x onerror=alert(1)><script>alert(2)</script><!--\xff";
  const Topology topology = Ring(3).Edited([&](std::span<Node> nodes, std::span<Port>) {
    for (Node& node : nodes) node.description = hostile;
  });
  const Witness witness{.text = hostile,
                        .steps = {hostile},
                        .places = {{topology.node(0).guid, 2}},
                        .trace = {hostile}};
  Report report = ReportOf("route.reachable", {witness});
  Entry& entry = report.entries[0];
  entry.summary = entry.advice = entry.origin = hostile;
  entry.waived = {{witness, hostile}};
  entry.tables = {{"flows", {hostile}, {{hostile, {1}}}},
                  {"link load", {hostile, hostile}, {{hostile, {1}}}}};
  report.provenance = {.sources = {{hostile, hostile, true}}, .labels = {{hostile, hostile}}};
  report.notes = {hostile};
  const std::vector<std::string> paths{hostile};

  const std::string html = RenderHtml(report, &topology, {.evidence_paths = paths});
  const std::string dom = InChromium(html);
  EXPECT_THAT(dom,
              AllOf(Not(HasSubstr("<img")), Not(HasSubstr("<script")), Not(HasSubstr("<!--"))));
  EXPECT_GT(Occurrences(html, "alert(2)"), 20U);
  EXPECT_EQ(Occurrences(dom, "&lt;script&gt;alert(2)&lt;/script&gt;"),
            Occurrences(html, "alert(2)"));
  EXPECT_THAT(dom, AllOf(HasSubstr("<div class=\"verdict\">FAIL</div>"),
                         HasSubstr("<section id=\"provenance\">")));
}

TEST(Page, RefersToNothingOutsideItself) {
  const Topology topology = Ring(3);
  const std::string html = RenderHtml(ReportOf("route.reachable", {{"lost"}}), &topology, {});
  EXPECT_EQ(Occurrences(html, "href=\""), Occurrences(html, "href=\"#"));
  EXPECT_THAT(
      html, AllOf(Not(HasSubstr("src=")), Not(HasSubstr("url(")), HasSubstr("default-src 'none'")));
}

TEST(Page, DrawsAnArrowForEachTurnOfALoop) {
  const Topology ring = Ring(5);
  Witness loop{"a loop"};
  for (NodeId at = 0; at < 5; ++at) loop.places.push_back({ring.node(at).guid, 2});
  EXPECT_EQ(Occurrences(RenderHtml(ReportOf("route.credit-loop-free", {loop}), &ring, {}),
                        "class=\"head\""),
            5U);
}

TEST(Page, PassesOverPlacesThatTheFabricLacks) {
  const Topology ring = Ring(3);
  const Witness stray{.text = "stray", .places = {{Guid{1}, 1}, {ring.node(0).guid, 200}}};
  EXPECT_THAT(RenderHtml(ReportOf("topology.as-planned", {stray}), &ring, {}),
              Not(HasSubstr("key fail")));
}

TEST(Page, StaysSmallAt11664HostsAndAFaultOnEverySwitch) {
  const Topology tree = Pgft(FatTreeShape(3, 36));
  std::vector<Witness> faults;
  for (NodeId at = 0; at < tree.switch_count(); ++at) {
    faults.push_back({.text = tree.NodeName(at), .places = {{tree.node(at).guid, 20}}});
  }
  const std::string html = RenderHtml(ReportOf("route.reachable", faults), &tree, {});
  EXPECT_EQ(Occurrences(html, "<rect"), 1620U);
  EXPECT_THAT(html, HasSubstr("Not marked: 1,320 more findings"));
  EXPECT_LT(html.size(), 400'000U);
}

TEST(Requirements, EachHasItsSectionAndEachSectionItsRequirement) {
  std::string results;
  for (std::vector<std::string> words : {std::vector<std::string>{"check", "examples/healthy"},
                                         {"diff", "examples/healthy", "examples/healthy"},
                                         {"route", "examples/healthy"},
                                         {"traffic", "examples/healthy", "--pattern", "shift"}}) {
    words.insert(words.end(), {"--json", "-"});
    results += RunIbverify(words).out;
  }
  const std::set<std::string> ids = absl::StrSplit(
      OutputOf(RunProcess({.words = {"jq", "-r", ".results[].id"}, .input = results}), "jq"), '\n',
      absl::SkipEmpty());
  for (const std::string& id : ids) {
    EXPECT_THAT(RequirementHtml(id),
                AllOf(HasSubstr("<strong>Holds when"), HasSubstr("<p><strong>Why it matters"),
                      HasSubstr("<p><strong>Source"), HasSubstr("<p><strong>To fix")))
        << id;
  }
  EXPECT_EQ(Occurrences(Slurp("docs/requirements.md"), "\n## "), ids.size());
}

TEST(Page, CarriesTheSectionsThatApply) {
  EXPECT_THAT(RenderHtml(ReportOf("route.reachable", {{"lost"}}), nullptr, {}),
              AllOf(HasSubstr("href=\"#route.reachable\""),
                    HasSubstr("<div id=\"route.reachable\"><p><strong>Holds when"),
                    Not(HasSubstr("id=\"packet.icrc\""))));
}

TEST(Layout, GivesEachSwitchItsOwnPlaceOnThePage) {
  Wiring apart;
  apart.AddSwitch("alone");
  apart.Connect(apart.AddSwitch("leaf"), apart.AddHost());
  for (const Topology& topology :
       {Pgft(FatTreeShape(2, 8)), Pgft(FatTreeShape(3, 36)), Pgft(FatTreeShape(4, 4)),
        Torus({5, 5}), Dragonfly(4, 2), apart.Build()}) {
    const Layout layout = LayOut(topology);
    std::set<std::pair<int, int>> places;
    for (const Point& at : layout.switches) {
      EXPECT_TRUE(at.x > 0 && at.x < Layout::kWidth && at.y > 0 && at.y < layout.height);
      places.emplace(at.x / 4, at.y / 4);
    }
    EXPECT_EQ(places.size(), topology.switch_count());
  }
}

TEST(Layout, GroupsATreeByPod) {
  // Six pods of two levels each, and the roots.
  EXPECT_EQ(LayOut(Pgft(FatTreeShape(3, 6))).blocks.size(), 6U * 2 + 1);
}

}  // namespace
}  // namespace ibverify
