#include "hw_tests/subnet/subnet_suite.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <set>

#include "hw_tests/publish/publish.h"
#include "hw_tests/rigs/keep.h"
#include "hw_tests/subnet/waivers.h"
#include "src/fabric/generate/shapes.h"
#include "src/formats/multicast/opensm_log.h"
#include "verify/check.h"
#include "verify/diff/diff.h"

namespace ibverify {
namespace {

const bool kRegistered =
    RegisterOption(BaselineOption()) && RegisterPreparation([] { CurrentWaivers(); });

// Publishes the result as the waivers judge it. `key`, unless empty, names all its findings.
Entry JudgeAndPublish(const Result& result, const std::string& key) {
  Result named = result;
  for (Witness& witness : named.witnesses) witness.key = key;
  const Entry entry = CurrentWaivers().Judge(key.empty() ? result : named);
  Publish(entry.waived.empty() && entry.status == result.status ? Entry{result} : entry);
  return entry;
}

// Adds to a property of the running test that is a list of words.
void RecordWord(const std::string& key, const std::string& word) {
  const testing::TestResult& result =
      *testing::UnitTest::GetInstance()->current_test_info()->result();
  std::set<std::string> words{word};
  for (int i = 0; i < result.test_property_count(); ++i) {
    const testing::TestProperty& property = result.GetTestProperty(i);
    if (property.key() != key) continue;
    for (const absl::string_view each : absl::StrSplit(property.value(), ' ')) words.emplace(each);
  }
  testing::Test::RecordProperty(key, fmt::format("{}", fmt::join(words, " ")));
}

MATCHER_P(SatisfyGlobs, globs, "satisfy " + globs) {
  bool holds = true;
  for (const std::string& glob : std::vector<std::string>(absl::StrSplit(globs, ' '))) {
    bool found = false;
    for (const Result& result : arg) {
      if (!Selects({&glob, 1}, result.id)) continue;
      // A sound snapshot can lack the evidence for these.
      const bool optional = result.id == "route.adaptive-groups" || result.id == "sm.engine" ||
                            result.id == "route.management-credit-loop-free";
      if (optional && result.status == Status::kSkipped && glob != result.id) continue;
      found = true;
      const Status status = JudgeAndPublish(result, "").status;
      if (status == Status::kPass || status == Status::kWarn) continue;
      holds = false;
      *result_listener << Explain(result);
    }
    if (!found) *result_listener << "\n  no requirement is named " << glob;
    holds &= found;
  }
  return holds;
}

MATCHER_P2(PassOrBeWaived, fault, id, "pass " + id + ", or fail it as the known fault " + fault) {
  const Result& result = ResultOf(arg, id);
  *result_listener << Explain(result);
  const Status status = JudgeAndPublish(result, fault).status;
  if (status == Status::kPass) {
    RecordWord("mended_faults", fault);
    fmt::print("note: this OpenSM does not show the known fault {}\n", fault);
  } else {
    RecordWord("known_faults", fault);
  }
  return status == Status::kPass || status == Status::kWarn;
}

}  // namespace

void SubnetTest::SetUp() {
  REQUIRE_CAPABILITY(subnet);
  if (rig().capabilities().recable) subnet().Recable(Pgft(FatTreeShape(3, 4)));
}

void SubnetTest::TearDown() {
  if (HasFailure() && KeepFolder() && rig().capabilities().subnet) subnet().KeepSmLog();
  if (rig().capabilities().subnet && !rig().capabilities().recable) subnet().ReleaseSm();
}

const Waivers& CurrentWaivers() {
  static const Waivers kWaivers(ProgramArguments());
  return kWaivers;
}

Host SubnetTest::host(size_t n) {
  const std::vector<Host> hosts = rig().hosts();
  return hosts.at(n % hosts.size());
}

void SubnetTest::RestartSm(const SmSettings& settings, const Host& on) {
  subnet().RestartSm(settings, on);
  RecordProperty("opensm_version", subnet().sm().Version());
}

Topology TopologyOf(const EvidencePath& evidence) {
  return ReadEvidence({&evidence, 1}).fabric.value().topology;
}

Results Checked(const EvidencePath& evidence) { return Check(ReadEvidence({&evidence, 1})); }

Results Diffed(const EvidencePath& before, const EvidencePath& after, const EvidencePath& trace) {
  MftTrace sent;
  if (!trace.empty()) ReadTextFile(trace, [&](LineReader& lines) { ReadOpenSmLog(lines, sent); });
  return Diff(ReadEvidence({&before, 1}), ReadEvidence({&after, 1}),
              {.trace = trace.empty() ? nullptr : &sent});
}

const Result& ResultOf(const Results& results, std::string_view id) {
  const auto found = std::ranges::find(results, id, &Result::id);
  if (found == results.end()) throw std::logic_error(fmt::format("there is no result {}", id));
  return *found;
}

testing::Matcher<const Results&> Satisfy(const std::string& globs) { return SatisfyGlobs(globs); }

testing::Matcher<const Results&> ShowKnownFault(const std::string& fault, const std::string& id) {
  return PassOrBeWaived(fault, id);
}

void PrintTo(const Results& results, std::ostream* out) {
  *out << "failing:";
  for (const Result& result : results) {
    if (result.status == Status::kFail) *out << ' ' << result.id;
  }
}

}  // namespace ibverify
