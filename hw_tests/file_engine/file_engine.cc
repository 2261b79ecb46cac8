// OpenSM's `file` engine loads the reference router's tables into the switches.
#include "hw_tests/subnet/subnet_suite.h"
#include "src/fabric/generate/tree_recipe.h"
#include "src/formats/write/opensm_dumps.h"
#include "src/routing/router.h"
#include "verify/check.h"

namespace ibverify {
namespace {

class FileEngine : public RigTest {
 protected:
  void SetUp() override { REQUIRE_CAPABILITY(recable); }

  static void ExpectLoaded(const TreeRecipe& recipe, Engine engine) {
    const Topology topology = Build(recipe);
    const UnicastTables tables = Route(topology, {.engine = engine}).tables;
    SmSettings settings{.engine = "file",
                        .options = {"--lfts_file=ours.dump", fmt::format("--lmc={}", recipe.lmc)}};
    WriteLfts(topology, tables,
              [&](std::string_view text) { settings.files["ours.dump"] += text; });
    Subnet& subnet = rig().subnet();
    subnet.Recable(topology);
    subnet.RestartSm(settings);
    ASSERT_EQ(subnet.sm().RoutedBy(), "file");

    const Evidence read_back = ReadEvidence(std::vector{subnet.Snapshot()});
    EXPECT_EQ(Differences(topology, tables, read_back.fabric.value()), 0);
    for (const Result& result : Check(read_back, std::vector<std::string>{"route.*"})) {
      if (result.id == "route.adaptive-groups") continue;  // The tables are static.
      EXPECT_TRUE(result.status == Status::kPass || result.status == Status::kWarn)
          << result.id << ": " << result.summary << result.reason;
    }
  }

 private:
  // By GUID, as OpenSM is free to choose other LIDs.
  static size_t Differences(const Topology& topology, const UnicastTables& tables,
                            const Fabric& read) {
    size_t count = 0;
    for (const Port& port : topology.ports()) {
      for (unsigned offset = 0; offset < port.lid_count(); ++offset) {
        const Lid lid = read.topology.port(read.topology.FindPort(port.guid)).lid + offset;
        for (NodeId at = 0; at < topology.switch_count(); ++at) {
          count += tables.Get(at, port.lid + offset) != read.unicast.value().Get(at, lid);
        }
      }
    }
    return count;
  }
};

TEST_F(FileEngine, LoadsAHealthyTree) {
  ExpectLoaded({.shape = FatTreeShape(3, 4)}, Engine::kFtree);
}

TEST_F(FileEngine, LoadsADamagedTree) {
  ExpectLoaded({.shape = FatTreeShape(3, 6), .seed = 1, .failed_switches = 1, .failed_cables = 6},
               Engine::kBalanced);
}

TEST_F(FileEngine, LoadsAnIrregularTreeWithAnLmc) {
  ExpectLoaded({.shape = {{6, 5}, {1, 3}, {1, 2}},
                .seed = 2,
                .absent_hosts = 4,
                .hosts_above_leaves = 2,
                .aggregation_nodes = true,
                .lmc = 1,
                .failed_cables = 3},
               Engine::kBalanced);
}

}  // namespace
}  // namespace ibverify
