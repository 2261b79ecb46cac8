#include <gmock/gmock.h>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/input_error.h"
#include "src/formats/partitions/pkey_file.h"
#include "verify/partitions/area.h"

namespace ibverify {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using testing::ThrowsMessage;

constexpr Enforcement kBothWays{true, true};

// A tree of four hosts, as OpenSM leaves it without a partitions file. The SM is on host 0, and the
// last is a router.
class Partitions : public testing::Test {
 protected:
  Partitions() {
    tables_.sm_lid = topology_.port(host(0)).lid;
    for (PortId id = 0; id < topology_.ports().size(); ++id) {
      if (topology_.IsAddressable(id)) At(id) = {.table = {0xFFFF}, .capacity = 8};
    }
    for (const PortId id : topology_.hosts()) {
      At(topology_.port(id).peer) = {{0xFFFF}, 4, kBothWays, kBothWays};
    }
  }

  PortId host(size_t n) const { return topology_.hosts()[n]; }
  Guid guid(size_t n) const { return topology_.port(host(n)).guid; }
  std::pair<Guid, PortNum> NameOf(PortId id) const {
    return {topology_.node(topology_.port(id).node).guid, topology_.port(id).number};
  }
  PortPKeys& At(PortId id) { return tables_.ports[NameOf(id)]; }
  PortPKeys& SwitchPortOf(size_t n) { return At(topology_.port(host(n)).peer); }

  Result Checked(size_t requirement) const {
    Evidence evidence;
    evidence.fabric = Fabric{.topology = topology_};
    evidence.Attach(tables_);
    evidence.Attach(policy_);
    return Judge(PartitionArea().requirements.at(requirement), Subject(evidence));
  }
  Result AsConfigured(const std::string& text) {
    policy_.config = ParsePartitionConfig("p.conf", text);
    return Checked(0);
  }
  Result Enforced() const { return Checked(1); }

  void SetSwitchPorts(Enforcement can_enforce, Enforcement enforces) {
    for (size_t n = 0; n < 4; ++n) SwitchPortOf(n) = {{0xFFFF}, 4, can_enforce, enforces};
  }

  Topology topology_ =
      AssignLids(Pgft({.down = {2, 2}, .up = {1, 1}})).Edited([](std::span<Node> nodes, auto) {
        nodes.back().type = NodeType::kRouter;
      });
  PKeyTables tables_;
  PartitionPolicy policy_;
};

TEST_F(Partitions, OnlyTheSmIsAFullMemberWhereTheFileHasNoDefaultPartition) {
  const Result result = AsConfigured("a=1 : NONE;");
  EXPECT_EQ(result.violations, 3 + topology_.switch_count());
  EXPECT_THAT(result.witnesses.back().text,
              HasSubstr("is a full member of partition Default (0x7fff), and should be a limited"));
  EXPECT_THAT(result.advice, HasSubstr("cannot open or parse"));
}

TEST_F(Partitions, FindsAMissingAnExtraAndAWrongMembership) {
  const std::string text = fmt::format("Default : ALL=full;\na=1 : {}=full, {};", guid(1), guid(2));
  At(host(1)).table = {0xFFFF, 0, 0x8001};
  At(host(2)).table = {0x0001, 0xFFFF};
  EXPECT_EQ(AsConfigured(text).status, Status::kPass);
  At(host(1)).table = {0xFFFF};
  At(host(2)).table = {0xFFFF, 0x8001};
  At(host(3)).table = {0xFFFF, 0x0002};
  const Result result = AsConfigured(text);
  ASSERT_EQ(result.violations, 3);
  EXPECT_THAT(
      result.witnesses[0].text,
      HasSubstr("no member of partition a (0x0001), and should be a full member (p.conf:2)"));
  EXPECT_THAT(result.witnesses[1].text, HasSubstr("and should be a limited member"));
  EXPECT_THAT(result.witnesses[2].text, HasSubstr("partition 0x0002, and should be no member"));
}

TEST_F(Partitions, EachKeywordCoversThePortsOfItsKind) {
  const auto lacking = [&](const char* keyword) {
    std::string nodes;
    for (const Result result = AsConfigured(fmt::format("Default : ALL=full; a=1 : {};", keyword));
         const Witness& witness : result.witnesses) {
      nodes += witness.text.substr(0, witness.text.find(' ') + 1);
    }
    return nodes;
  };
  EXPECT_EQ(lacking("ALL_CAS"), "H0 H1 H2 ");
  EXPECT_EQ(lacking("ALL_SWITCHES"), "L1_0 L1_1 L2_0 ");
  EXPECT_EQ(lacking("ALL_ROUTERS"), "H3 ");
  EXPECT_EQ(lacking("SELF"), "H0 ");
}

TEST_F(Partitions, TheSummaryCountsThePortsReadAndTheGuidsThatAreAbsent) {
  const Result sound = AsConfigured(fmt::format("Default : ALL=full, {}=full;", guid(1)));
  EXPECT_EQ(sound.summary, "the P_Keys of 7 ports are as configured");
  EXPECT_EQ(sound.advice, "");
  tables_.ports.erase(NameOf(host(2)));
  At(host(1)).table.push_back(0x8005);
  const Result result = AsConfigured("Default : ALL=full, 0x77, 0x78;");
  EXPECT_EQ(result.summary,
            "the P_Keys of 1 of 6 ports are not as configured; the file also lists 2 GUIDs that "
            "are not in the fabric");
  EXPECT_THAT(result.advice, HasSubstr("SIGHUP"));
  tables_.sm_lid = kNoLid;
  EXPECT_THAT(AsConfigured("Default : ALL=full;").reason, StartsWith("the port of the SM"));
}

TEST_F(Partitions, AFindingCitesALineAndANameOnlyWhereTheFileHasOne) {
  EXPECT_THAT(AsConfigured("a=1 : NONE;").witnesses.at(0).text, EndsWith("a limited member"));
  EXPECT_THAT(AsConfigured("Default : ALL=full; =1 : SELF;").witnesses.at(0).text,
              EndsWith("no member of partition 0x0001, and should be a limited member (p.conf:1)"));
}

TEST_F(Partitions, SaysWhenATableHasNoRoomForWhatItIsGiven) {
  const auto finding = [&](unsigned capacity) {
    At(host(0)).capacity = capacity;
    return AsConfigured("Default : ALL=full; a=1 : SELF;").witnesses.at(0).text;
  };
  EXPECT_EQ(finding(1), "H0 port 1 has room for 1 P_Key, and is given 2");
  EXPECT_THAT(finding(2), StartsWith("H0 port 1 is no member"));
  EXPECT_THAT(finding(0), StartsWith("H0 port 1 is no member"));
  At(host(0)) = {.table = {0xFFFF, 1}, .capacity = 1};
  EXPECT_EQ(AsConfigured("Default : ALL=full; a=1 : SELF;").status, Status::kPass);
}

TEST_F(Partitions, AFindingHasEightLinesAtMost) {
  const auto steps = [&](PKey extra_keys) {
    At(host(1)).table = {0xFFFF};
    for (PKey key = 1; key <= extra_keys; ++key) At(host(1)).table.push_back(key);
    return AsConfigured("Default : ALL=full;").witnesses.at(0).steps;
  };
  EXPECT_THAT(steps(2), ElementsAre(HasSubstr("0x0002")));
  EXPECT_THAT(steps(8).at(6), HasSubstr("0x0008"));
  EXPECT_EQ(steps(9).size(), 7);
  EXPECT_EQ(steps(9).back(), "and 2 more");
}

TEST_F(Partitions, OnlyALaterEntryInTheSamePartitionTakesIndx0Back) {
  const std::string text = "Default : ALL=full; a=1,indx0 : SELF;";
  At(host(0)).table = {0xFFFF, 0x0001};
  EXPECT_EQ(AsConfigured(text + "Default : SELF=full;").violations, 1);
  EXPECT_EQ(AsConfigured(text + "a=1 : SELF;").status, Status::kPass);
}

TEST_F(Partitions, HoldsIndexZeroToIndx0) {
  const std::string text = fmt::format("Default : ALL=full; a=1,indx0 : {}=full;", guid(1));
  At(host(1)).table = {0xFFFF, 0x8001};
  EXPECT_THAT(AsConfigured(text).witnesses.at(0).text, HasSubstr("at index 0"));
  At(host(1)).table = {0x8001, 0xFFFF};
  EXPECT_EQ(AsConfigured(text).status, Status::kPass);
}

TEST_F(Partitions, BothNeedsTheLimitedKeyOnlyWhereTheSmAllowsIt) {
  At(host(1)).table = {0xFFFF, 0x7FFF};
  EXPECT_EQ(AsConfigured("Default : ALL=both;").status, Status::kPass);
  policy_.allow_both_pkeys = false;
  EXPECT_EQ(AsConfigured("Default : ALL=both;").violations, 1);
  policy_.allow_both_pkeys = true;
  EXPECT_EQ(AsConfigured("Default : ALL=both;").violations, 3 + topology_.switch_count());
}

TEST_F(Partitions, AnUnreadTableIsNoPassAndHidesNoFault) {
  tables_.ports.erase(NameOf(host(2)));
  EXPECT_EQ(AsConfigured("Default : ALL=full;").status, Status::kSkipped);
  EXPECT_THAT(Enforced().reason, EndsWith("missing for 1 port, such as H2 port 1"));
  At(host(1)).table.push_back(0x8005);
  EXPECT_EQ(AsConfigured("Default : ALL=full;").violations, 1);
  EXPECT_EQ(Enforced().violations, 1);
}

TEST_F(Partitions, ASwitchPortMustAdmitNoMoreAndNoLessThanItsHostHolds) {
  At(host(0)).table = {0xFFFF, 0x7FFF};
  EXPECT_EQ(Enforced().status, Status::kPass);
  At(host(1)).table = {0x7FFF};
  SwitchPortOf(2).table = {0xFFFF, 0x0009};
  SwitchPortOf(3).enforces.outbound = false;
  const Result result = Enforced();
  EXPECT_EQ(result.status, Status::kFail);
  EXPECT_EQ(result.violations, 3);
}

TEST_F(Partitions, ASwitchPortWithTooSmallATableMustNotEnforce) {
  At(host(1)).table = {0xFFFF, 1, 2, 3, 4};
  EXPECT_THAT(Enforced().witnesses.at(0).text, HasSubstr("no room"));
  SwitchPortOf(1).enforces = {};
  EXPECT_EQ(Enforced().status, Status::kPass);
}

TEST_F(Partitions, EnforcementIsHeldToWhatTheSmWasTold) {
  policy_.enforcement = Enforcement();
  EXPECT_EQ(Enforced().violations, 4);
  for (size_t n = 0; n < 4; ++n) SwitchPortOf(n).enforces = {};
  EXPECT_EQ(Enforced().status, Status::kPass);
  policy_.enforcement = kBothWays;
  EXPECT_EQ(Enforced().status, Status::kFail);
  policy_.enforcement.reset();
  EXPECT_EQ(Enforced().status, Status::kWarn);
  EXPECT_THAT(Enforced().advice, HasSubstr("--part-enforce off"));
  policy_.config = DefaultPartitionConfig();
  EXPECT_EQ(Enforced().status, Status::kFail);
}

TEST_F(Partitions, ASwitchPortThatJustHoldsItsHostsKeysMustEnforce) {
  At(host(1)).table = SwitchPortOf(1).table = {0xFFFF, 1, 2, 3};
  EXPECT_EQ(Enforced().status, Status::kPass);
  SwitchPortOf(1).enforces = {};
  EXPECT_EQ(Enforced().summary,
            "1 of 4 switch ports do not enforce their host's partitions as expected");
  EXPECT_EQ(Enforced().witnesses.at(0).text,
            "L1_0 port 2 enforces the partitions of H1 port 1 in no direction, and should do so in "
            "both directions");
}

TEST_F(Partitions, APortMustEnforceJustWhereItCanAndWasToldTo) {
  const auto ways = [](unsigned bits) { return Enforcement{(bits & 1) != 0, (bits & 2) != 0}; };
  for (unsigned i = 0; i < 64; ++i) {
    const unsigned can = i % 4, does = i / 4 % 4, told = i / 16;
    SetSwitchPorts(ways(can), ways(does));
    policy_.enforcement = ways(told);
    const Result result = Enforced();
    EXPECT_EQ(result.status, (can & does) == (can & told) ? Status::kPass : Status::kFail) << i;
    EXPECT_EQ(result.metrics.at(1).value, (can & does) != 0 ? 4 : 0) << i;
    EXPECT_EQ(result.advice, "");
  }
}

TEST_F(Partitions, TheSummarySaysHowManyPortsEnforce) {
  SwitchPortOf(0).can_enforce = {};
  EXPECT_EQ(Enforced().summary, "4 switch ports hold their host's P_Keys, and 3 enforce them");
  SetSwitchPorts({}, {});
  EXPECT_EQ(Enforced().summary,
            "4 switch ports hold their host's P_Keys, and none can enforce them");
  // OpenSM then leaves the switch ports' tables alone.
  policy_.enforcement = Enforcement();
  At(host(1)).table = {0x7FFF};
  EXPECT_EQ(Enforced().summary, "none of 4 switch ports enforces partitions, as the SM was told");
}

TEST_F(Partitions, SuggestsASettingOnlyIfItExplainsEveryPort) {
  SetSwitchPorts(kBothWays, {.inbound = true});
  EXPECT_THAT(Enforced().advice, HasSubstr("--part-enforce in."));
  EXPECT_THAT(Enforced().witnesses.at(0).text, HasSubstr(" inbound only, and"));
  SetSwitchPorts(kBothWays, {.outbound = true});
  EXPECT_THAT(Enforced().advice, HasSubstr("--part-enforce out."));
  SwitchPortOf(0).enforces = {};
  EXPECT_EQ(Enforced().status, Status::kFail);
  EXPECT_EQ(Enforced().advice, "");
}

TEST_F(Partitions, SwitchesThatCannotEnforceFailOnlyIfTheirTablesWereSet) {
  SetSwitchPorts({}, {});
  At(host(1)).table = {0x7FFF};
  EXPECT_THAT(Enforced().reason, StartsWith("no switch can enforce partitions"));
  SwitchPortOf(1).table = {0x8001};
  EXPECT_EQ(Enforced().status, Status::kFail);
}

TEST_F(Partitions, OnlyActiveLinksToSwitchPortsWithTablesAreJudged) {
  At(host(0)).table = At(host(1)).table = {0x8001};
  SwitchPortOf(0).capacity = 0;
  topology_ = topology_.Edited(
      [&](auto, std::span<Port> ports) { ports[host(1)].state = PortState::kInit; });
  EXPECT_THAT(Enforced().summary, StartsWith("2 switch ports hold"));
  SwitchPortOf(2).capacity = SwitchPortOf(3).capacity = 0;
  EXPECT_THAT(Enforced().reason, StartsWith("no host has an Active link"));
  tables_.ports.erase(NameOf(topology_.port(host(3)).peer));
  EXPECT_THAT(Enforced().reason, EndsWith("such as L1_1 port 2"));
}

TEST_F(Partitions, AreAskedForByTheirOptions) {
  EXPECT_EQ(Checked(0).reason, "no --partitions file was given");
  EXPECT_THAT(Checked(0).asked_by, IsEmpty());
  policy_.enforcement = kBothWays;
  EXPECT_THAT(AsConfigured("a=1 : ALL;").asked_by, ElementsAre("--partitions", "--part-enforce"));
}

TEST_F(Partitions, TwoFilesMustHoldTheSameTables) {
  const auto assemble = [](const PKeyTables& first, const PKeyTables& second) {
    Reading reading;
    reading.documents.Add(first);
    reading.documents.Add(second);
    return Assemble(std::vector{PartitionArea()}, std::move(reading));
  };
  const PKeyTables earlier = tables_;
  EXPECT_TRUE(Has<PKeyTables>(assemble(earlier, tables_)));
  At(host(1)).table = {0x7FFF};
  EXPECT_THROW(assemble(earlier, tables_), InputError);
}

TEST_F(Partitions, TheSnapshotFileHoldsAllOfIt) {
  At(host(1)).table = {};
  SwitchPortOf(2) = {{0x8001, 0, 0x7FFF}, 32, {true, false}, {false, true}};
  const std::vector formats{PKeyFileFormat()};
  const std::string text = FormatPKeyFile(tables_);
  const PKeyTables read = ReadDocuments("f", text, formats).documents.Take<PKeyTables>().at(0);
  EXPECT_TRUE(read.ports == tables_.ports);
  EXPECT_EQ(read.sm_lid, tables_.sm_lid);
  EXPECT_THROW(ReadDocuments("f", text.substr(0, text.rfind("end")), formats), InputError);
}

TEST(PartitionConfig, RefusesWhatOpenSmRefusesAndNamesTheLine) {
  for (const char* text : {"\na=1 ALL;", "a=1 : ALL\nb=2 : ALL;", "\na=x : ALL;", "\na=1 : all;",
                           "\na=1 : 0;", "\na=1 : ALL;;"}) {
    EXPECT_THAT([&] { ParsePartitionConfig("p.conf", text); },
                ThrowsMessage<InputError>(HasSubstr("p.conf:2:")))
        << text;
  }
}

}  // namespace
}  // namespace ibverify
