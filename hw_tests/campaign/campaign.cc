// Searches for fabrics that OpenSM brings up with broken routes, and keeps
// those found so far as known faults.
#include <fmt/core.h>

#include "hw_tests/campaign/case.h"
#include "hw_tests/campaign/saved_cases.h"
#include "hw_tests/campaign/search.h"
#include "hw_tests/rigs/keep.h"
#include "hw_tests/subnet/subnet_suite.h"
#include "src/formats/input/output_file.h"

namespace ibverify {
namespace {

// Each has a section in docs/opensm-faults.md, and a file in cases/.
struct KnownFault {
  std::string name;
  std::string setup;
  std::string routed_by;
  std::string requirement;
};
void PrintTo(const KnownFault& fault, std::ostream* out) { *out << fault.name; }

const std::vector<KnownFault> kKnownFaults{
    {"ftree-fallback-credit-loop", "ftree", "minhop", "route.credit-loop-free"},
    {"ftree-roots-fallback-credit-loop", "ftree+roots", "minhop", "route.credit-loop-free"},
    {"updn-fallback-credit-loop", "updn", "minhop", "route.credit-loop-free"},
    {"ftree-roots-unreachable", "ftree+roots", "ftree", "route.reachable"},
    {"updn-roots-unreachable", "updn+roots", "updn", "route.reachable"},
};

std::string Describe(std::string_view setup, std::string_view routed_by, std::string_view id) {
  return fmt::format("{}, routed by {}, fails {}", setup, routed_by, id);
}

bool IsKnown(const std::string& fault) {
  return std::ranges::any_of(kKnownFaults, [&](const KnownFault& known) {
    return fault == Describe(known.setup, known.routed_by, known.requirement);
  });
}

template <class Param>
std::string NameOf(const testing::TestParamInfo<Param>& info) {
  std::string name = testing::PrintToString(info.param);
  std::erase(name, '"');
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

class Campaign : public SubnetTest {
 protected:
  void SetUp() override { REQUIRE_CAPABILITY(recable); }

  // The first fault in the case that is of interest, or an empty string.
  static std::string FaultIn(const Case& each, bool (*of_interest)(const std::string&)) {
    BringUp(each, subnet());
    for (const Result& result : Checked(subnet().Snapshot())) {
      if (result.status != Status::kFail) continue;
      std::string fault = Describe(each.setup, subnet().sm().RoutedBy(), result.id);
      if (of_interest(fault)) return fault;
    }
    return "";
  }

  static std::optional<Counterexample> SearchWith(const std::string& setup, int cases,
                                                  bool (*of_interest)(const std::string&)) {
    RecordProperty("seed", std::to_string(ConfiguredSeed()));
    return Search(
        [&](const Topology& topology) {
          return FaultIn({setup, topology}, of_interest);
        },
        cases, ConfiguredSeed());
  }

  // Returns the path of the case's file.
  static std::string Save(const std::string& setup, const Counterexample& found) {
    const std::string path = KeepFailure(fmt::format("{}-{}.topo", setup, ConfiguredSeed()),
                                         CaseText({setup, found.topology}));
    fmt::print("After {}, {}. Shrunk from {} to {} hosts on {} switches. To see it:\n  {}\n",
               Count(found.cases_passed, "sound case"), found.fault, found.hosts_at_first,
               found.topology.hosts().size(), found.topology.switch_count(),
               ShellQuoted({"ibverify-hil", "replay", path}));
    return path;
  }
};

TEST_F(Campaign, FindsFtreesFallbackCreditLoopUnaided) {
  constexpr char kFault[] = "ftree-fallback-credit-loop";
  BringUp(ReadCase(kFault, kSavedCases.at(kFault)), subnet());
  if (ResultOf(Checked(subnet().Snapshot()), "route.credit-loop-free").status == Status::kPass) {
    GTEST_SKIP() << "this OpenSM has mended " << kFault;
  }
  const auto found = SearchWith("ftree", 1000, [](const std::string&) { return true; });
  ASSERT_TRUE(found);
  EXPECT_EQ(found->fault, "ftree, routed by minhop, fails route.credit-loop-free");
  EXPECT_LE(found->topology.hosts().size(), 16);

  // The fault is a known one, so its case is no evidence to keep.
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/case.topo";
  WriteFile(path, CaseText({"ftree", found->topology}));
  const ProcessResult replay =
      RunProcess({.words = {ThisProgram(), "replay", path, "--opensm",
                            ProgramArguments().Text("--opensm").value_or("opensm")}});
  EXPECT_EQ(replay.exit_code, 1) << replay.err;
  EXPECT_THAT(replay.out, testing::ContainsRegex("FAIL +route.credit-loop-free"));
}

class CampaignOn : public Campaign, public testing::WithParamInterface<std::string> {};

TEST_P(CampaignOn, FindsNoNewFault) {
  // A case takes a thousand times as long as one of a pure property.
  const int cases = std::clamp(ConfiguredCases() / 5, 1, 500);
  const auto found =
      SearchWith(GetParam(), cases, [](const std::string& fault) { return !IsKnown(fault); });
  if (found) ADD_FAILURE() << found->fault << "; see " << Save(GetParam(), *found);
}

// minhop is left out, as it does not claim to avoid credit loops.
INSTANTIATE_TEST_SUITE_P(, CampaignOn,
                         testing::Values("ftree", "ftree+roots", "updn", "updn+roots", "dfsssp",
                                         "lash"),
                         NameOf<std::string>);

class OpenSmFault : public Campaign, public testing::WithParamInterface<KnownFault> {};

TEST_P(OpenSmFault, StillShows) {
  const KnownFault& fault = GetParam();
  const Case saved = ReadCase(fault.name, kSavedCases.at(fault.name));
  ASSERT_EQ(saved.setup, fault.setup);
  BringUp(saved, subnet());
  RecordProperty("opensm_version", subnet().sm().Version());
  const Results results = Checked(subnet().Snapshot());
  if (ResultOf(results, fault.requirement).status == Status::kFail) {
    EXPECT_EQ(subnet().sm().RoutedBy(), fault.routed_by);
  }
  EXPECT_THAT(results, ShowKnownFault(fault.name, fault.requirement));
}

INSTANTIATE_TEST_SUITE_P(, OpenSmFault, testing::ValuesIn(kKnownFaults), NameOf<KnownFault>);

}  // namespace
}  // namespace ibverify
