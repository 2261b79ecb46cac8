#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/input_error.h"
#include "src/formats/capture/pcap_writer.h"
#include "src/formats/input/read_documents.h"
#include "src/formats/multicast/group_dump.h"
#include "src/formats/multicast/mad_trace.h"
#include "src/formats/multicast/mft_dump.h"
#include "src/formats/multicast/opensm_log.h"
#include "src/multicast/mft_smp.h"

namespace ibverify {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

auto Refuses(const std::string& cause) {
  return testing::ThrowsMessage<InputError>(HasSubstr(cause));
}

// Leaves 0x0002c90000200000 and ...01 have hosts on ports 1-17, and the spine ...02 on port 18.
const Topology& Tree() {
  static const Topology kTree = AssignLids(Pgft({{17, 2}, {1, 1}}));
  return kTree;
}
constexpr Guid kLeaf{0x0002c90000200000};

Documents Read(std::string_view text, const std::string& name = "dump") {
  const std::vector<Format> formats{McfdbsFormat(), IbrouteMulticastFormat(), SaDumpFormat(),
                                    SaqueryGroupsFormat()};
  return ReadDocuments(name, text, formats).documents;
}
MulticastTables Tables(std::string_view text, const std::string& name = "dump") {
  return AssembleMulticastTables(Tree(), Read(text, name).Take<MftDump>());
}
Membership Groups(std::string_view text) {
  return AssembleMembership(&Tree(), Read(text).Take<GroupDump>());
}

const std::string kMcfdbs =
    "\nSwitch 0x0002c90000200000\nLID    : Out Port(s)\n0xC001 : 0x000  0x00A  0x012 \n";

std::string Ibroute(const std::string& columns, const std::string& row) {
  std::string text;
  for (int at = 0; at < 3; ++at) {
    text += fmt::format(
        "Multicast mlids [0xc000-0xc3ff] of switch Lid 2 guid 0x0002c9000020000{} (L1_0):\n{}{}{} "
        "valid mlids dumped \n",
        at, columns, at == 0 ? row : "", at == 0 ? 1 : 0);
  }
  return text;
}
const std::string kColumns =
    "            0                   1                 \n"
    "     Ports: 0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 7 8 \n"
    " MLid\n";
const std::string kGrid = Ibroute(kColumns, "0xc001      x                   x               x \n");

TEST(Mcfdbs, ReadsPortsAsHexAndWritesThemBack) {
  const MulticastTables tables = Tables(kMcfdbs);
  EXPECT_THAT(tables.Bits(Mlid{0xC001}), ElementsAre(MftBit{0, 0}, MftBit{0, 10}, MftBit{0, 18}));
  EXPECT_EQ(FormatMcfdbs(Tree(), tables), kMcfdbs);
}

TEST(Mcfdbs, MayBeEmptyOrListSwitchesWithoutRows) {
  EXPECT_EQ(Tables("", "opensm.mcfdbs"), MulticastTables());
  EXPECT_EQ(Tables("# This database file was automatically generated\n", "ibdiagnet2.mcfdbs"),
            MulticastTables());
  EXPECT_EQ(Tables("Switch 0x0002c90000200001\nLID    : Out Port(s) \n" + kMcfdbs),
            Tables(kMcfdbs));
}

TEST(Mcfdbs, RefusesDamage) {
  EXPECT_THAT([] { Tables("junk\n", "opensm.mcfdbs"); }, Refuses("opensm.mcfdbs:1"));
  EXPECT_THAT([] { Tables(kMcfdbs + "Switch 0x0002c90000200001\n"); }, Refuses("dump:5"));
  EXPECT_THAT([] { Tables(kMcfdbs + "0xC001 : 0x001\n"); }, Refuses("second row"));
  EXPECT_THAT([] { Tables(kMcfdbs + "0xBFFF : 0x001\n"); }, Refuses("not a multicast LID"));
  EXPECT_THAT([] { Tables(kMcfdbs + "0xC002 : 0x0FF\n"); }, Refuses("port 255"));
  EXPECT_THAT([] { Tables("Switch 0x99\nLID : Out Port(s)\n"); }, Refuses("no switch"));
}

TEST(IbrouteMulticast, ReadsGridsAndMasks) {
  EXPECT_EQ(Tables(kGrid), Tables(kMcfdbs));
  EXPECT_EQ(Tables(Ibroute(" MLid       Port Mask\n", "0xc001      04010004\n")), Tables(kMcfdbs));
}

TEST(IbrouteMulticast, RefusesAGridThatLostItsSpacing) {
  EXPECT_THAT([] { Tables(Ibroute(kColumns, "0xc001 x x x\n")); }, Refuses("do not line up"));
}

TEST(IbrouteMulticast, RefusesAFileCutAtAnyLine) {
  for (size_t end = kGrid.find('\n'); end + 1 < kGrid.size(); end = kGrid.find('\n', end + 1)) {
    EXPECT_THROW(Tables(kGrid.substr(0, end + 1)), InputError) << end;
  }
}

TEST(MulticastTables, MustBeTheSameInEveryDump) {
  EXPECT_EQ(Tables(kMcfdbs + kGrid), Tables(kMcfdbs));
  EXPECT_THAT([] { Tables(kMcfdbs + "0xC002 : 0x001\n" + kGrid); },
              Refuses("L1_0 does not forward 0xC002 to port 1"));
}

const std::string kSaGroup =
    "MC Group 0xc001 : mgid=0xff12401b80010000:0x0000000000000001 "
    "port_gid=0xfe80000000000000:0x0002c90000100003 qkey=0x00000b1b mlid=0xc001 mtu=0x84 "
    "tclass=0x00 pkey=0x8001 rate=0x87 pkt_life=0x80 sl_flow_hop=0x30000000 scope_state=0x21 "
    "proxy_join=0x0\n\n";
std::string SaMember(std::string_view guid, std::string_view state) {
  return fmt::format("mcm_port: port_gid=0xfe80000000000000:{} scope_state={} proxy_join=0x0\n\n",
                     guid, state);
}
const std::string kSaDump = kSaGroup + SaMember("0x0002c90000100003", "0x24");

Membership Expected() {
  return {.groups = {{.mgid = {0xff12401b80010000, 1},
                      .mlid = Mlid{0xC001},
                      .pkey = 0x8001,
                      .sl = 3,
                      .members = {{Tree().hosts()[1], kSendOnlyNonMember}}}}};
}

TEST(SaDump, ReadsGroupsAndWritesThemBack) {
  EXPECT_EQ(Groups(kSaDump), Expected());
  EXPECT_EQ(Groups(FormatSaDump(Tree(), Expected())), Expected());
}

TEST(SaDump, FindsThePortBehindAnAlias) {
  EXPECT_EQ(
      Groups("GUIDInfo Record: base_guid=0x0002c90000100003 lid=0x0005 block_num=0x0 "
             "guid0=0x0002c90000100003 guid1=0x0014050000000001 guid2=0x0000000000000000\n\n" +
             kSaGroup + SaMember("0x0014050000000001", "0x24")),
      Expected());
}

TEST(SaDump, RefusesDamage) {
  EXPECT_THAT([] { Groups(kSaGroup); }, Refuses("cut short"));
  EXPECT_THAT([] { Groups(kSaDump.substr(0, kSaDump.size() - 20)); }, Refuses("dump:3"));
  EXPECT_THAT([] { Groups(kSaGroup + SaMember("0x99", "0x21")); }, Refuses("has no port"));
}

const std::string kSaqueryGroup =
    "MCMemberRecord group dump:\n\t\tMGID....................ff12:401b:8001::1\n"
    "\t\tMlid....................0xC001\n\t\tMtu.....................0x84\n"
    "\t\tpkey....................0x8001\n\t\tRate....................0x83\n"
    "\t\tSL......................0x3\n";
std::string SaqueryMember(std::string_view gid) {
  return fmt::format(
      "MCMemberRecord member dump:\n\t\tMGID....................ff12:401b:8001::1\n"
      "\t\tMlid....................0xC001\n\t\tPortGid.................{}\n"
      "\t\tScopeState..............0x24\n\t\tProxyJoin...............0x0\n"
      "\t\tNodeDescription.........H1 mlx5_0\n",
      gid);
}

TEST(Saquery, JoinsGroupsWithTheirMembers) {
  EXPECT_EQ(Groups(SaqueryMember("fe80::2:c900:10:3") + kSaqueryGroup), Expected());
}

TEST(Saquery, LeavesMembersUnknownWithoutTheKey) {
  EXPECT_FALSE(Groups(SaqueryMember("::")).members_known);
  EXPECT_FALSE(Groups(kSaqueryGroup).members_known);
}

TEST(Saquery, MustAgreeWithTheSaDump) {
  EXPECT_THAT([] { Groups(kSaDump + SaqueryMember("fe80::2:c900:10:5")); },
              Refuses("other members"));
}

MftTrace Log(std::string_view text) {
  Input input("opensm.log", text);
  LineReader lines(input);
  MftTrace trace;
  ReadOpenSmLog(lines, trace);
  return trace;
}
const std::string kLoggedSet =
    "Jan 02 02:57:35 921894 [DD6D36C0] 0x08 -> mcast_mgr_set_mft_block: Writing MFT block 3 "
    "position 1 to switch 0x2c90000200000\n";

TEST(OpenSmLog, CountsARepeatAsARetryOnlyAfterAFailure) {
  const std::string timeout =
      "Jan 02 02:57:36 000001 [DD6D36C0] 0x01 -> sm_mad_ctrl_send_err_cb: ERR 3113: MAD completed "
      "in error (IB_TIMEOUT): SubnSet(MulticastForwardingTable), attr_mod 0x10000003, TID 0x1234\n";
  const auto sends = Log(kLoggedSet + timeout + kLoggedSet + kLoggedSet).blocks.at({kLeaf, {3, 1}});
  EXPECT_EQ(sends.count, 3U);
  EXPECT_EQ(sends.retries, 1U);
}

TEST(OpenSmLog, RefusesALogThatCouldShowNoSet) {
  EXPECT_THAT([] { Log("Jan 02 03:23:52 671597 [88309740] 0x80 -> SUBNET UP\n"); },
              Refuses("-D 0x0b"));
  EXPECT_THAT([] { Log(kLoggedSet.substr(0, 100)); }, Refuses("opensm.log:1"));
}

// A Set to the spine, or its response, behind an LRH, a BTH and a DETH.
std::vector<uint8_t> Frame(uint32_t transaction, std::optional<uint8_t> status = {}) {
  std::vector<uint8_t> frame{0xF0, 2, 0xFF, 0xFF, 0, 72, 0xFF, 0xFF, 0x64};
  frame.resize(8 + 12 + 8);
  Mad mad = EncodeMftSet({transaction, {3, 0}, {0x0102}}, std::vector<PortNum>{1, 18}, 0);
  if (status) {
    mad[3] = 0x81;
    mad[5] = *status;
  }
  frame.insert(frame.end(), mad.begin(), mad.end());
  frame.resize(frame.size() + 6);
  return frame;
}

MftTrace::Sends Captured(const std::vector<std::vector<uint8_t>>& frames,
                         PortId sm = Tree().hosts()[0]) {
  std::string bytes = capture::PcapHeader(247);
  for (const auto& frame : frames) capture::AppendPcapRecord(bytes, {}, frame);
  Input input("mads.pcap", bytes);
  return ReadCapturedMftSets(input, Tree(), sm).blocks.at({Tree().node(2).guid, {3, 0}});
}

TEST(CapturedMads, FollowDirectedRoutesFromTheSm) {
  EXPECT_EQ(Captured({Frame(1), Frame(1, 0)}).last, MftBlock{0x0102});
  EXPECT_THAT([] { Captured({Frame(1)}, kNone); }, Refuses("--sm"));
  EXPECT_THAT([] { Captured({}); }, Refuses("no subnet management packet"));
}

TEST(CapturedMads, ShowWhichRepeatsAreRetries) {
  EXPECT_EQ(Captured({Frame(1), Frame(1), Frame(1, 0)}).retries, 1U);
  EXPECT_EQ(Captured({Frame(1), Frame(1, 0x1C), Frame(2), Frame(2, 0)}).retries, 1U);
  EXPECT_EQ(Captured({Frame(1), Frame(2), Frame(1, 0), Frame(2, 0)}).retries, 0U);
  EXPECT_EQ(Captured({Frame(1), Frame(2)}).retries, 0U);
}

}  // namespace
}  // namespace ibverify
