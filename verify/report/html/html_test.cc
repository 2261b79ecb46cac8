#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "src/fabric/generate/shapes.h"
#include "src/fabric/generate/wiring.h"
#include "verify/report/html/layout.h"
#include "verify/report/html/link_heat.h"
#include "verify/report/html/page.h"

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

std::string PageOf(const Report& report, Topology topology = {}, const TerminalStyle& style = {}) {
  const Fabric fabric{std::move(topology)};
  return RenderHtml(report, &fabric, style);
}

TEST(Page, RefersToNothingOutsideItself) {
  const std::string html = PageOf(ReportOf("route.reachable", {{"lost"}}), Ring(3));
  EXPECT_EQ(Occurrences(html, "href=\""), Occurrences(html, "href=\"#"));
  EXPECT_THAT(html, AllOf(Not(HasSubstr("src=")), Not(HasSubstr("url(")), Not(HasSubstr("://")),
                          HasSubstr("default-src 'none'")));
}

TEST(Page, HasNoScriptWithoutAFabric) {
  EXPECT_THAT(PageOf(ReportOf("route.reachable", {{"lost"}})),
              AllOf(Not(HasSubstr("<script")), HasSubstr("script-src 'none'")));
}

TEST(Page, NamesTheFabricAndTheDateOfItsEvidence) {
  Report report = ReportOf("route.reachable", {});
  report.provenance.sources = {{.path = "a", .used = true, .modified = 86'400},
                               {.path = "b", .used = true, .modified = 1'700'000'000},
                               {.path = "c", .used = false, .modified = 1'800'000'000}};
  const std::vector<std::string> paths{"/dumps/compute/"};
  EXPECT_THAT(PageOf(report, {}, {.evidence_paths = paths}),
              HasSubstr("<b>compute</b><span>evidence of 2023-11-14 22:13 UTC</span>"));
  report.provenance.labels = {{"fabric", "east"}, {"time", "2026-05-01"}};
  EXPECT_THAT(PageOf(report, {}, {.evidence_paths = paths}),
              AllOf(HasSubstr("<title>PASS: ibverify report on east</title>"),
                    HasSubstr("<b>east</b><span>2026-05-01</span>")));
}

TEST(Page, DrawsAnArrowForEachTurnOfALoop) {
  const Topology ring = Ring(5);
  Witness loop{"a loop"};
  for (NodeId at = 0; at < 5; ++at) loop.places.push_back({ring.node(at).guid, 2});
  EXPECT_EQ(Occurrences(PageOf(ReportOf("route.credit-loop-free", {loop}), ring), "class=\"head\""),
            5U);
}

TEST(Page, PassesOverPlacesThatTheFabricLacks) {
  const Topology ring = Ring(3);
  const Witness stray{.text = "stray", .places = {{Guid{1}, 1}, {ring.node(0).guid, 200}}};
  EXPECT_THAT(PageOf(ReportOf("topology.as-planned", {stray}), ring),
              AllOf(Not(HasSubstr("key fail")), Not(HasSubstr("data-finding=\""))));
}

TEST(Page, DrawsATickForEachSpanOfATimelineThatHasEvents) {
  Report report = ReportOf("flow.healthy", {});
  report.entries[0].tables = {{"timeline: a.pcap",
                               {"seconds", "goodput Gb/s", "CNPs", "pauses"},
                               {{"0", {90, 0, 0}}, {"1", {0, 7, 1}}, {"2", {45, 1, 0}}}}};
  const std::string html = PageOf(report);
  EXPECT_EQ(Occurrences(html, "class=\"event\""), 3U);
  EXPECT_THAT(html, AllOf(HasSubstr("1 seconds: 7 CNPs"), HasSubstr("2 seconds: 45 goodput Gb/s")));
}

TEST(Page, CarriesTheSectionsThatApply) {
  EXPECT_THAT(PageOf(ReportOf("route.reachable", {{"lost"}})),
              AllOf(HasSubstr("href=\"#route.reachable\""),
                    HasSubstr("<div id=\"route.reachable\"><p><strong>Holds when"),
                    Not(HasSubstr("id=\"packet.icrc\""))));
}

TEST(LinkHeat, SetsApartALinkWithTwiceTheUsualRoutes) {
  const Topology ring = Ring(5);
  std::vector<uint32_t> routes(ring.switch_port_count(), 100);
  const PortId busy = ring.PortOf(0, 2);
  routes[ring.port(busy).peer] = 200;
  const LinkHeat heat(ring, routes);
  EXPECT_EQ(heat.Describe(heat.ColourOf(busy)), "191 or more");
  EXPECT_EQ(heat.Describe(heat.ColourOf(ring.PortOf(3, 2))), "76 to 110");
}

TEST(Layout, GivesEachSwitchItsOwnPlaceOnThePage) {
  Wiring apart;
  apart.AddSwitch("alone");
  apart.Connect(apart.AddSwitch("leaf"), apart.AddHost());
  for (const Topology& topology :
       {Pgft(FatTreeShape(2, 8)), Pgft(FatTreeShape(3, 36)), Pgft(FatTreeShape(4, 4)),
        Torus({5, 5}), Dragonfly(4, 2), apart.Build()}) {
    const FabricLayout layout = LayOut(topology);
    std::set<std::pair<int, int>> places;
    for (const Point& at : layout.switches) {
      EXPECT_TRUE(at.x > 0 && at.x < FabricLayout::kWidth && at.y > 0 && at.y < layout.height);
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
