// topology.symmetric, with each of the rules in docs/plans.md on both sides of its limit.
#include <gmock/gmock.h>

#include "src/fabric/generate/shapes.h"
#include "verify/topology/testing.h"

namespace ibverify {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct Leaves {
  unsigned count, hosts, uplinks;
};

// Leaves leaf-0, leaf-1 and so on, whose uplinks go to the spines in turn.
class Tree {
 public:
  explicit Tree(const std::vector<Leaves>& batches, unsigned spines = 2) {
    for (unsigned leaf = 0; const auto& [count, hosts, uplinks] : batches) {
      for (const unsigned end = leaf + count; leaf < end; ++leaf) {
        const std::string name = fmt::format("leaf-{}", leaf);
        AddHosts(name, hosts);
        for (unsigned n = 0; n < uplinks; ++n) Connect(name, fmt::format("spine-{}", n % spines));
      }
    }
  }
  Tree& AddHosts(const std::string& at, unsigned count) {
    while (count-- > 0) cables_.push_back({{fmt::format("h{}", cables_.size())}, NextPort(at)});
    return *this;
  }
  Tree& Connect(const std::string& a, const std::string& b, unsigned count = 1) {
    while (count-- > 0) cables_.push_back({NextPort(a), NextPort(b)});
    return *this;
  }
  Result Judged() const { return Judge(Built(cables_)).at("topology.symmetric"); }

 private:
  End NextPort(const std::string& name) { return {Switch(name), ++ports_used_[name]}; }

  Cables cables_;
  std::map<std::string, PortNum> ports_used_;
};

Result Symmetric(const Cables& cables) { return Judge(Built(cables)).at("topology.symmetric"); }

TEST(Symmetric, NamesLeavesThatAreShortOfUplinks) {
  Cables cables = Cluster();
  EXPECT_EQ(Symmetric(cables).status, Status::kPass);
  cables.pop_back();
  EXPECT_THAT(Findings(Symmetric(cables)),
              ElementsAre("leaf-3 has 3 uplinks, where 3 of 4 such leaves have 4"));
  cables.resize(cables.size() - 2);
  EXPECT_EQ(Symmetric(cables).witnesses.at(0).size, 3);
}

TEST(Symmetric, HoldsOnEveryLevelOfATree) {
  const Topology tree = Pgft({.down = {2, 2, 4}, .up = {1, 2, 2}});
  EXPECT_EQ(Judge(tree).at("topology.symmetric").status, Status::kPass);
  for (PortId id = 0; id < tree.switch_port_count(); ++id) {
    if (!tree.IsSwitch(tree.Neighbour(id))) continue;
    EXPECT_EQ(Judge(tree.Unplugged({&id, 1})).at("topology.symmetric").violations, 1)
        << tree.PortName(id);
  }
}

TEST(Symmetric, ExpectsTheHighestCountThatAQuarterHave) {
  EXPECT_EQ(Tree({{2, 4, 4}, {6, 4, 3}}).Judged().summary,
            "an unusual number of uplinks on 6 of 8 switches");
  EXPECT_EQ(Tree({{2, 4, 4}, {7, 4, 3}}).Judged().violations, 2);
  EXPECT_THAT(Findings(Tree({{1, 4, 4}, {2, 4, 3}}).Judged()),
              ElementsAre("leaf-0 has 4 uplinks, where 2 of 3 such leaves have 3"));
  EXPECT_THAT(Findings(Tree({{1, 4, 4}, {1, 4, 3}}).Judged()),
              ElementsAre("leaf-1 has 3 uplinks, where 1 of 2 such leaves have 4"));
}

TEST(Symmetric, TakesALeafThatDiffersByOverAThirdOnBothSidesForAnotherDesign) {
  EXPECT_EQ(Tree({{3, 6, 6}, {1, 3, 3}}).Judged().summary,
            "each of 3 switches has as many uplinks as the others of its level");
  EXPECT_EQ(Tree({{3, 6, 6}, {1, 4, 3}}).Judged().violations, 1);
  EXPECT_EQ(Tree({{3, 6, 6}, {1, 3, 4}}).Judged().violations, 1);
  EXPECT_EQ(Tree({{3, 6, 6}, {1, 3, 3}, {1, 3, 2}}).Judged().summary,
            "an unusual number of uplinks on 1 of 5 switches");
  EXPECT_EQ(Tree({{1, 6, 6}, {1, 3, 3}}).Judged().status, Status::kSkipped);
}

TEST(Symmetric, CountsACableBetweenLeavesOnNeitherSide) {
  EXPECT_EQ(Tree({{3, 6, 6}, {1, 3, 3}}).Connect("leaf-0", "leaf-3").Judged().status,
            Status::kPass);
}

TEST(Symmetric, SizesASpineByItsCablesToLeaves) {
  const auto findings = [](unsigned downlinks) {
    Tree tree({{6, 4, 2}});
    tree.Connect("spine-0", "core", 6).Connect("spine-1", "core", 6).Connect("small", "core", 3);
    tree.AddHosts("far", 4).Connect("far", "small", downlinks);
    Texts texts = Findings(tree.Judged());
    std::erase_if(texts, [](const std::string& text) { return text.starts_with("far"); });
    return texts;
  };
  EXPECT_THAT(findings(3), IsEmpty());
  EXPECT_THAT(findings(4), ElementsAre("small has 3 uplinks, where 2 of 3 such switches have 6"));
}

TEST(Symmetric, CountsNoCableToASwitchWithHostsAndUnderAThirdOfASpinesCables) {
  const auto reported = [](unsigned leaves, unsigned hosts) {
    Tree tree({{leaves, 4, 2}});
    tree.AddHosts("side", hosts).Connect("leaf-0", "side");
    return tree.Judged().violations;
  };
  EXPECT_EQ(reported(4, 1), 0);
  EXPECT_EQ(reported(3, 1), 1);
  EXPECT_EQ(reported(4, 0), 1);
}

TEST(Symmetric, ComparesOnlySwitchesOfOneSizeWithOrWithoutAnAggregationNode) {
  const auto with_last_port = [](PortNum number) {
    Cables cables = Cluster();
    cables.pop_back();
    cables.back().lower.port = number;
    return Symmetric(cables).violations;
  };
  EXPECT_EQ(with_last_port(65), 1);
  EXPECT_EQ(with_last_port(80), 0);
}

TEST(Symmetric, IsSkippedWhereTheLevelsAreNotThoseOfATree) {
  EXPECT_EQ(Judge(Torus({3, 3})).at("topology.symmetric").reason, "the fabric is no tree");
  // Under one switch in five has hosts, and there is a third level.
  EXPECT_EQ(Tree({{2, 4, 8}}, 8).Connect("spine-0", "core").Judged().status, Status::kSkipped);
  EXPECT_EQ(Tree({{2, 4, 7}}, 7).Connect("spine-0", "core").Judged().status, Status::kPass);
  EXPECT_EQ(Tree({{2, 4, 9}}, 9).Judged().status, Status::kPass);
}

}  // namespace
}  // namespace ibverify
