// Adaptive routing, from the text of a .far to the findings.
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/shapes.h"
#include "src/formats/fabric_files.h"
#include "src/formats/write/ibnetdiscover.h"
#include "verify/forwarding/forwarding.h"
#include "verify/routing/testing.h"

namespace ibverify {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

// Leaves 0 to 2 have hosts on ports 1 and 2, and spines 3 and 4 on ports 3 and 4. Port n + 1 of a
// spine leads to leaf n. The hosts have LIDs 1 to 6, and the switches 7 to 11.
class Adaptive : public testing::Test {
 protected:
  Adaptive() {
    for (NodeId at = 0; at < 5; ++at) {
      groups[at] = at < 3 ? "1       0           1      3,4,\n1       1           0\n" : "";
      for (unsigned lid = 1; lid <= 11; ++lid) rows[at].push_back(Row(at, lid));
    }
  }

  static std::string Entry(unsigned port, std::string_view state = "Static", unsigned group = 0) {
    return fmt::format("{:<14}{:<12}{}", port, state, group);
  }
  static std::string Row(NodeId at, unsigned lid) {
    const NodeId home = lid <= 6 ? (lid - 1) / 2 : lid - 7;
    if (at == home) return Entry(lid <= 6 ? (lid - 1) % 2 + 1 : 0);
    if (at >= 3) return Entry(home < 3 ? home + 1 : kNoRoute);
    return lid <= 6 ? Entry(3 + lid % 2, "Free", 1) : Entry(std::max(home, 3U));
  }

  std::string Table(NodeId at, unsigned number = 0) const {
    std::string text = fmt::format(
        "PLFT_NUM: {}, top: 0x000b\nLID      Static Port   Lid State   Group\n--------\n", number);
    for (size_t i = 0; i < 11; ++i) text += fmt::format("0x{:04x}   {}\n", i + 1, rows[at][i]);
    return text;
  }
  std::string Far() const {
    std::string text = "# Generated\n\nFile version: 2\n";
    for (NodeId at = 0; at < 5; ++at) {
      text += fmt::format(
          "\nSwitch {}\nen: 1, fr_en: 0\nGroups Definition:\nGroup   Sub Group   WHBF   Ports\n"
          "--------\n{}\nLFT Definition:\n{}",
          topology.node(at).guid, groups[at], Table(at));
    }
    return text;
  }
  Files FilesWith(const std::string& far) const {
    return {{"fabric.txt", IbnetdiscoverText(topology)}, {"ibdiagnet2.far", far}};
  }
  Results Judge() const { return JudgeRouting(FilesWith(Far())); }

  // The same, with these settings in every switch.
  Results JudgeWith(AdaptiveSettings::Switch each, SlMask path_sls = 0) const {
    Evidence evidence = RoutingEvidence(FilesWith(Far()));
    Fabric& fabric = *evidence.fabric;
    for (NodeId at = 0; at < 5; ++at) {
      each.guid = topology.node(at).guid;
      ApplyAdaptiveSettings({{each}}, fabric);
    }
    if (path_sls != 0) fabric.path_sls.emplace(fabric.topology);
    for (const PortId host : fabric.topology.hosts()) {
      if (path_sls != 0) fabric.path_sls->Add(host, std::vector<SlMask>(12, path_sls));
    }
    return JudgeRouting(evidence);
  }
  // The first leaf may send to one of its own hosts what is meant for others.
  void AddStrayHostPort() { groups[0] += "1 2 1 2,\n"; }

  const Topology topology = AssignLids(Pgft({{2, 3}, {1, 2}}));
  std::array<std::string, 5> groups;
  std::array<std::vector<std::string>, 5> rows;
};

TEST_F(Adaptive, ASoundTreePassesWithoutAnFdbs) {
  Results results = Judge();
  for (const auto& [id, result] : results) {
    if (id.starts_with("route.")) {
      EXPECT_EQ(result.status, Status::kPass) << id;
    }
  }
  EXPECT_EQ(results["route.reachable"].summary, "all 30 pairs arrive, over every adaptive branch");
  EXPECT_EQ(MetricOf(results["route.balanced"], "max_routes_per_link"), 4);
}

TEST_F(Adaptive, AStrayPortFailsThePairsThatMayTakeIt) {
  AddStrayHostPort();
  Results results = Judge();
  // The host on that port is not sent its own packets.
  EXPECT_EQ(results["route.reachable"].violations, 4);
  EXPECT_THAT(results["route.reachable"].witnesses.at(0).text,
              HasSubstr("may send lid 3 (H2 port 1) and 3 more LIDs to adaptive port 2"));
  EXPECT_THAT(results["route.adaptive-groups"].witnesses.at(0).text,
              HasSubstr("holds port 2, which is on no best path"));
}

TEST_F(Adaptive, EveryStateButStaticUsesItsGroup) {
  AddStrayHostPort();
  const auto lost = [&](const char* state) {
    const std::string far = absl::StrReplaceAll(Far(), {{"Free", state}});
    return JudgeRouting(FilesWith(far))["route.reachable"].violations;
  };
  EXPECT_EQ(lost("Bounded"), 4);
  EXPECT_EQ(lost("HBF"), 4);
  EXPECT_EQ(lost("Static"), 0);
}

TEST_F(Adaptive, TheSettingsSayWhatIsOnAndOnWhichSls) {
  AddStrayHostPort();
  const auto lost = [&](const AdaptiveSettings::Switch& settings, SlMask path_sls = 0) {
    return JudgeWith(settings, path_sls)["route.reachable"].violations;
  };
  EXPECT_EQ(lost({}), 0);
  EXPECT_EQ(lost({.enabled = true}), 4);
  EXPECT_EQ(lost({.shield = true}), 4);
  EXPECT_EQ(lost({.hash_by_sl = true, .hash_sl_mask = 1}), 4);
  const AdaptiveSettings::Switch on_sl_1{.enabled = true, .by_sl = true, .sl_mask = 2};
  EXPECT_EQ(lost(on_sl_1, 1), 0);
  EXPECT_EQ(lost(on_sl_1, 2), 4);
  EXPECT_EQ(lost(on_sl_1), 4);
  EXPECT_EQ(lost({.enabled = true, .sl_mask = 2}, 1), 4);
}

TEST_F(Adaptive, WithoutItsGroupsACreditLoopIsNotRuledOut) {
  Evidence evidence = RoutingEvidence(FilesWith(Far()));
  evidence.fabric->groups.clear();
  Results results = JudgeRouting(evidence);
  EXPECT_EQ(results["route.credit-loop-free"].status, Status::kWarn);
  EXPECT_THAT(results["route.reachable"].summary, HasSubstr("adaptive ports not checked"));
  EXPECT_THAT(results["route.management-credit-loop-free"].reason,
              StartsWith("adaptive routing is on"));
}

TEST_F(Adaptive, ALoopThatNeedsGroupPortsIsAPossibleDeadlock) {
  // The first spine may send lid 3 down to leaf 0, and the second lid 5 down to leaf 1, where they
  // turn up towards the other spine. Lid 1 goes by static ports.
  groups[3] = "1 0 1 1,2,\n";
  rows[3][2] = Entry(2, "Free", 1);
  rows[0][2] = Entry(4);
  groups[4] = "1 0 1 2,3,\n";
  rows[4][4] = Entry(3, "Free", 1);
  rows[1][4] = Entry(3);
  Results results = Judge();
  EXPECT_EQ(results["route.reachable"].status, Status::kPass);
  EXPECT_EQ(results["route.credit-loop-free"].status, Status::kFail);
  const Witness& loop = results["route.credit-loop-free"].witnesses.at(0);
  EXPECT_THAT(loop.text, StartsWith("a possible deadlock"));
  EXPECT_GE(loop.size, 4);
  EXPECT_EQ(results["route.minimal"].status, Status::kWarn);
}

TEST_F(Adaptive, AMissingOrDeadPortOnlyWarns) {
  groups[0] = "1 0 1 3,\n";
  groups[1] = "1 0 1 3,4,9,\n";
  Results results = Judge();
  EXPECT_EQ(results["route.reachable"].status, Status::kPass);
  const Result& result = results["route.adaptive-groups"];
  EXPECT_EQ(result.status, Status::kWarn);
  EXPECT_EQ(result.violations, 2);
  EXPECT_EQ(result.witnesses.at(0).text,
            "on L1_0, group 1 for lid 3 (H2 port 1) lacks port 4, which is as good");
  EXPECT_THAT(result.witnesses.at(1).text, HasSubstr("holds port 9, which has no working link"));
}

TEST_F(Adaptive, PrivateTablesCanProveAPassButNoFailure) {
  const std::string far = Far();
  const auto unproven = [&] {
    std::string ids;
    for (const auto& [id, result] : JudgeRouting(FilesWith(far + Table(4, 1)))) {
      EXPECT_EQ(result.violations, 0) << id;
      if (result.reason.starts_with("switches have several private tables")) ids += id.substr(5);
    }
    return ids;
  };
  EXPECT_EQ(unproven(), "");
  rows[4][10] = Entry(kNoRoute);
  EXPECT_EQ(unproven(), ".management-credit-loop-free.switch-reachable");
  // The pairs that seem lost may really arrive, and close a credit loop or take a detour.
  rows[4][10] = Row(4, 11);
  rows[4][0] = Entry(kNoRoute);
  EXPECT_EQ(unproven(), ".balanced.credit-loop-free.management-credit-loop-free.minimal.reachable");
}

TEST_F(Adaptive, HowTheFileIsSpacedMakesNoDifference) {
  AddStrayHostPort();
  const Fabric clean = *RoutingEvidence(FilesWith(Far())).fabric;
  const auto replacing = [&](const char* from, const char* to) {
    return absl::StrReplaceAll(Far(), {{from, to}});
  };
  const std::string without_whbf = absl::StrReplaceAll(
      Far(), {{"WHBF", ""}, {"1      3,", "3,"}, {"1           0\n", "1\n"}, {" 1 2,", " 2,"}});
  for (const std::string& far :
       {replacing("\n", "\r\n"), replacing("\n", " \n\n  "), replacing("   ", "\t"),
        replacing("  ", " "), replacing(" ", "   "), replacing(",4,", ", 4"), without_whbf,
        absl::AsciiStrToUpper(Far()), "\xef\xbb\xbf[root@sm ~]# cat\n" + Far() + "[root@sm ~]# "}) {
    const Fabric fabric = *RoutingEvidence(FilesWith(far)).fabric;
    EXPECT_TRUE(fabric.unicast == clean.unicast && fabric.groups == clean.groups) << far;
  }
}

TEST_F(Adaptive, AFileThatIsCutShortIsRefused) {
  const std::string far = Far();
  for (size_t size = 0; size + 1 < far.size(); size += size + 100 < far.size() ? 13 : 1) {
    EXPECT_THAT(Refusal(FilesWith(far.substr(0, size))), StartsWith("ibdiagnet2.far:")) << size;
  }
}

TEST_F(Adaptive, DamageAndOtherLayoutsAreRefusedWithTheCause) {
  const auto refusal = [&](const std::string& from, const std::string& to) {
    std::string far = Far();
    return Refusal(FilesWith(far.replace(far.rfind(from), from.size(), to)));
  };
  EXPECT_THAT(refusal("version: 2", "version: 1"), HasSubstr(":3: this is not a .far of file ver"));
  EXPECT_THAT(Refusal(FilesWith("dump_ar: Switch 0x1\nGroups\n")), HasSubstr("older layout"));
  EXPECT_THAT(refusal("Free", "Lost"), HasSubstr("state is not Static, Free"));
  EXPECT_THAT(refusal("3,4,", "3,x,"), HasSubstr("expected a group and its ports"));
  EXPECT_THAT(refusal("1       0 ", "1a      0 "), HasSubstr("expected a group and its ports"));
  EXPECT_THAT(refusal("0x0004", "garbage\n0x0004"), HasSubstr("in the middle of the data"));
  EXPECT_THAT(refusal("0x0004", "0x0001"), HasSubstr("two entries for lid 1"));
  EXPECT_THAT(refusal("0x0004", "0xC004"), HasSubstr("outside the unicast range"));
  Files twice = FilesWith(Far());
  AddStrayHostPort();
  twice["other.far"] = Far();
  EXPECT_THAT(Refusal(twice), AllOf(StartsWith("other.far:5"), HasSubstr("groups of L1_0 differ")));
}

}  // namespace
}  // namespace ibverify
