#include <gmock/gmock.h>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/input_error.h"
#include "src/formats/partitions/pkey_file.h"
#include "verify/partitions/area.h"

namespace ibverify {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr Enforcement kBothWays{true, true};

// A tree of four hosts, as OpenSM leaves it without a partitions file. The SM is on host 0.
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

  const Topology topology_ = AssignLids(Pgft({.down = {2, 2}, .up = {1, 1}}));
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
  EXPECT_EQ(Enforced().status, Status::kSkipped);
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
