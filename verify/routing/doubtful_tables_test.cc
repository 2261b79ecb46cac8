// Tables that are stale, missing because their tool failed, or of an LMC that no file records.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <filesystem>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/shapes.h"
#include "src/formats/write/opensm_dumps.h"
#include "verify/cli/scratch.h"
#include "verify/routing/testing.h"

namespace ibverify {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

std::string Sample(const std::string& name) { return Slurp("verify/routing/testdata/" + name); }

class Folder : public testing::Test {
 protected:
  void Add(const std::string& name, const std::string& bytes, std::chrono::minutes age = 0min) {
    const std::string path = ScratchFile(name, bytes, folder);
    std::filesystem::last_write_time(path, std::filesystem::last_write_time(path) - age);
  }
  Evidence Read() const {
    const std::vector areas{TopologyArea(), RoutingArea()};
    return Assemble(areas, ReadDocuments({&folder, 1}, FormatsOf(areas)));
  }
  std::string Refused() const try {
    Read();
    return "";
  } catch (const InputError& error) {
    return error.what();
  }

  std::string folder = ScratchFolder();
};

TEST_F(Folder, OldTablesBesideANewTopologyAreRefusedWithBothDates) {
  Add("opensm-subnet.lst", Sample("opensm-subnet.lst"));
  Add("opensm.fdbs", Sample("opensm.fdbs"), 60min);
  EXPECT_THAT(Refused(),
              ContainsRegex("opensm.fdbs: these tables are stale: it dates from "
                            "2[-0-9 :]+ UTC, but opensm-subnet.lst from 2[-0-9 :]+ UTC"));
}

TEST_F(Folder, FilesThatWereCopiedOneAfterAnotherAreNotStale) {
  Add("opensm-subnet.lst", Sample("opensm-subnet.lst"), 1000min);
  Add("opensm.fdbs", Sample("opensm.fdbs"), 1005min);
  Add("opensm-lfts.dump", Sample("opensm-lfts.dump"));
  EXPECT_EQ(Refused(), "");
}

TEST_F(Folder, AnOldCaOrderIsLeftOut) {
  Add("opensm-subnet.lst", Sample("opensm-subnet.lst"));
  Add("opensm-ftree-ca-order.dump", "0x0002\tH1\n0x0001\tH0\n");
  EXPECT_EQ(Read().fabric->ca_order.size(), 2);
  Add("opensm-ftree-ca-order.dump", "0x0002\tH1\n0x0001\tH0\n", 60min);
  const Evidence evidence = Read();
  EXPECT_TRUE(evidence.fabric->ca_order.empty());
  EXPECT_THAT(evidence.sources.at(0).note, HasSubstr("a stale CA order"));
}

TEST_F(Folder, ALogThatQuotesAFailureIsNoEvidence) {
  Add("opensm-subnet.lst", Sample("opensm-subnet.lst"));
  Add("cron.log", "bash: dump_fts: command not found\n" + std::string(30, '\n') + "done\n");
  EXPECT_EQ(Refused(), "");
  Add("tables.txt", "bash: dump_fts: command not found\n");
  EXPECT_THAT(Refused(), HasSubstr("tables.txt:1: the tool that was to dump the tables failed"));
}

TEST(ToolFailures, AreRefusedUnlessASecondAttemptWorked) {
  const std::string topology = Sample("ibnetdiscover.txt");
  const std::string tables = Sample("dump_fts.txt");
  for (const std::string failure :
       {"ibwarn: [7] mad_rpc_open_port: can't open UMAD port\nFailed to discover fabric\n",
        "bash: line 1: dump_fts: command not found\n", "sh: 1: dump_fts: not found\n",
        "zsh: command not found: dump_fts\n", "ibroute: iberror: failed: dump tables\n",
        "/usr/sbin/dump_fts: error while loading shared libraries: libibmad.so.5\n"}) {
    const auto names_it = AllOf(HasSubstr("stdin:"), HasSubstr("to dump the tables failed"));
    EXPECT_THAT(Refusal({{"stdin", topology + failure}}), names_it);
    EXPECT_THAT(Refusal({{"stdin", failure + topology}}), names_it);
    EXPECT_THAT(Refusal({{"stdin", (topology + tables).append(failure)}}), names_it);
    EXPECT_EQ(Refusal({{"stdin", (topology + failure).append(tables)}}), "");
  }
}

TEST(ToolFailures, ThatNameNoToolAreRefusedAfterATopology) {
  for (const char* topology : {"ibnetdiscover.txt", "iblinkinfo.txt", "ports.txt"}) {
    for (const char* failure : {"sudo: a password is required\n", "Killed\n",
                                "run.sh: line 2:  4711 Segmentation fault      $dump\n",
                                "ssh: connect to host sm port 22: Connection refused\n"}) {
      EXPECT_THAT(Refusal({{"stdin", Sample(topology) + failure}}), HasSubstr("a command failed"));
    }
    EXPECT_EQ(Refusal({{"stdin", Sample(topology) + "sudo: unable to resolve host sm\n"}}), "");
  }
}

TEST(ToolFailures, AfterATablesLastRowLoseNothing) {
  const std::string failure =
      "/usr/sbin/ibroute: iberror: failed: dump tables: linear forwarding table get failed\n";
  const std::string tables = Sample("dump_fts.txt");
  const auto refusal_if_cut_at = [&](std::string_view line) {
    return Refusal({{"topology", Sample("ibnetdiscover.txt")},
                    {"tables", tables.substr(0, tables.rfind(line)) + failure}});
  };
  EXPECT_EQ(refusal_if_cut_at("10 valid"), "");
  EXPECT_THAT(refusal_if_cut_at("0x000a"), HasSubstr("is cut short"));
}

// Eight hosts on one switch, with four LIDs each, of which the table routes the first alone.
Files ThreeLidsOfFourUnrouted(bool list_last_lids) {
  const Topology topology = AssignLids(Pgft({{8}, {1}}), 2).Edited([](auto, std::span<Port> ports) {
    ports[0].lid = Lid{1};
  });
  Files files;
  WriteSubnetLst(topology, [&](std::string_view text) { files["opensm-subnet.lst"] += text; });
  std::string& fdbs = files["opensm.fdbs"];
  fdbs = fmt::format("dump_ucast_routes: Switch {}\n0x0001 : 000 : 00\n", topology.node(0).guid);
  for (const PortId host : topology.hosts()) {
    const Port& port = topology.port(host);
    fdbs += fmt::format("0x{:04X} : {:03} : 01\n", Raw(port.lid), topology.port(port.peer).number);
  }
  if (list_last_lids) fdbs += fmt::format("0x{:04X} : UNREACHABLE\n", Raw(topology.top_lid()));
  return files;
}

TEST(Lmc, ShowsInTheLidsThatTheSubnetManagerLists) {
  EXPECT_EQ(JudgeRouting(ThreeLidsOfFourUnrouted(true))["route.reachable"].violations, 8 * 7 * 3);
}

TEST(Lmc, ThatTheTablesLeaveInDoubtIsNoPassUntilItIsGiven) {
  const auto status = [](std::optional<unsigned> lmc) {
    const Evidence evidence = RoutingEvidence(ThreeLidsOfFourUnrouted(!!lmc), {}, {.lmc = lmc});
    return JudgeRouting(evidence)["route.reachable"].status;
  };
  EXPECT_EQ(status(std::nullopt), Status::kWarn);
  EXPECT_EQ(status(0), Status::kPass);
  EXPECT_EQ(status(2), Status::kFail);
  EXPECT_THROW(status(3), InputError);
}

TEST(Lmc, MustNotContradictTheEvidence) {
  EXPECT_THROW(RoutingEvidence({{"a", Sample("ibnetdiscover.txt")}}, {}, {.lmc = 1}), InputError);
}

}  // namespace
}  // namespace ibverify
