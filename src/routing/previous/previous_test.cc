// An earlier state of a fabric, as the present one sees it.
#include "src/routing/previous/previous.h"

#include <gtest/gtest.h>

#include "src/fabric/generate/failures.h"
#include "src/routing/testing.h"

namespace ibverify::routing {
namespace {

using Names = std::vector<std::string>;

Names NamesOf(const Topology& topology, std::span<const PortId> links) {
  Names names;
  for (const PortId link : links) names.push_back(topology.PortName(link));
  return names;
}

Fabric WithRandomTables(const Topology& topology, uint64_t seed = 1) {
  Random random(seed);
  Fabric fabric{.topology = topology,
                .unicast = UnicastTables(topology.switch_count(), topology.top_lid())};
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    for (PortNum& entry : fabric.unicast->row(at)) entry = 1 + random.Below(3);
  }
  return fabric;
}

PortNum EntryByGuid(const Fabric& earlier, const Topology& now, NodeId at, Lid lid) {
  if (now.PortAt(lid) == kNone) return kNoRoute;
  const Port& port = now.port(now.PortAt(lid));
  const NodeId then = earlier.topology.FindNode(now.node(at).guid);
  const PortId was = earlier.topology.FindPort(port.guid);
  const unsigned offset = Raw(lid) - Raw(port.lid);
  if (then == kNone || was == kNone || offset >= earlier.topology.port(was).lid_count()) {
    return kNoRoute;
  }
  return earlier.unicast->Get(then, earlier.topology.port(was).lid + offset);
}

TEST(Previous, MatchesEntriesByGuidWhateverTheLids) {
  // Over 448 LIDs, as the differences are counted in blocks.
  const Topology whole = Pgft({{80, 3}, {1, 2}});
  const Topology smaller = WithoutNodes(whole, std::vector<NodeId>{3, 9});
  const std::vector states{AssignLids(whole), AssignLids(whole, 1), AssignLids(smaller),
                           AssignLids(smaller, 1)};
  for (const Topology& then : states) {
    for (const Topology& now : states) {
      const Fabric earlier = WithRandomTables(then);
      const UnicastTables tables = *WithRandomTables(now, 2).unicast;
      const Previous previous(earlier, now);
      uint64_t differences = 0;
      for (NodeId at = 0; at < now.switch_count(); ++at) {
        for (Lid lid{1}; lid <= now.top_lid(); lid = lid + 1) {
          const PortNum expected = EntryByGuid(earlier, now, at, lid);
          ASSERT_EQ(previous.Get(at, Raw(lid)), expected);
          differences += tables.Get(at, lid) != expected;
        }
      }
      EXPECT_EQ(previous.Differences(tables), differences);
    }
  }
}

TEST(Previous, HasNoEntryAboveTheTopOfTheEarlierTables) {
  const Topology topology = AssignLids(Pgft({{2, 2}, {1, 2}}));
  const Fabric earlier{
      .topology = topology,
      .unicast = UnicastTables(std::vector(4, std::vector<PortNum>(9, 1)), Lid{3})};
  EXPECT_EQ(Previous(earlier, topology).Get(0, 3), 1);
  EXPECT_EQ(Previous(earlier, topology).Get(0, 4), kNoRoute);
}

TEST(Previous, HasAnIdleSlotForAHostThatHasGone) {
  Fabric earlier = WithRandomTables(AssignLids(Pgft({{2, 2}, {1, 2}})));
  const std::span<const PortId> hosts = earlier.topology.hosts();
  earlier.ca_order = {hosts[2], kNone, hosts[0], hosts[1]};
  const Topology now = WithoutNodes(earlier.topology, std::vector<NodeId>{4});
  EXPECT_EQ(Previous(earlier, now).ca_order(),
            (std::vector{now.hosts()[1], kNone, kNone, now.hosts()[0]}));
}

TEST(Previous, CallsALinkNewIfItDidNotLeadToTheSameSwitch) {
  const auto new_links = [](const Topology& then, const Topology& now) {
    return NamesOf(now, Previous(WithRandomTables(then), now).new_links());
  };
  const Topology two = Cabled({0, 0, 0}, {{0, 1}, {0, 2}});
  const Names second{"S0 port 2", "S2 port 1"};
  EXPECT_EQ(new_links(two, two), Names());
  EXPECT_EQ(new_links(two.Unplugged(std::vector{two.PortOf(0, 2)}), two), second);
  EXPECT_EQ(new_links(Cabled({0, 0}, {{0, 1}}), two), second);
  EXPECT_EQ(new_links(Cabled({0, 0, 0}, {{0, 2}, {0, 1}}), two), (Names{"S0 port 1", "S0 port 2"}));
}

TEST(Previous, CallsAFasterLinkNewAndASlowerOneSlowed) {
  const Topology cabled = Cabled({0, 0}, {{0, 1}});
  const auto new_and_slowed = [&](LinkRate then, LinkRate now) {
    const Fabric earlier = WithRandomTables(WithRate(cabled, 1, then));
    const Previous previous(earlier, WithRate(cabled, 1, now));
    return fmt::format("{} {}", previous.new_links().size(), previous.slowed_links().size());
  };
  const LinkRate wide{4, Speed::kQdr}, narrow{2, Speed::kQdr};
  EXPECT_EQ(new_and_slowed(narrow, wide), "2 0");
  EXPECT_EQ(new_and_slowed(wide, narrow), "0 2");
  EXPECT_EQ(new_and_slowed(narrow, {4, Speed::kDdr}), "0 0");
  EXPECT_EQ(new_and_slowed({}, wide), "0 0");
  EXPECT_EQ(new_and_slowed(wide, {}), "0 0");
}

TEST(Previous, HasMuchChangedWhenOver150CablesCameOrWent) {
  const Topology whole = AssignLids(Pgft({{1, 16}, {1, 16}}));
  const std::vector<PortId> cables = SwitchCables(whole);
  const auto much_changed = [&](size_t came, size_t went) {
    const Fabric earlier = WithRandomTables(whole.Unplugged(std::span(cables).first(came)));
    return Previous(earlier, whole.Unplugged(std::span(cables).last(went))).much_changed();
  };
  EXPECT_FALSE(much_changed(100, 50));
  EXPECT_TRUE(much_changed(101, 50));
  EXPECT_TRUE(much_changed(100, 51));
}

}  // namespace
}  // namespace ibverify::routing
