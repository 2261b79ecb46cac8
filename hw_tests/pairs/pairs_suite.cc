// Runs ib_write_bw between all pairs of hosts, and names the host or cable that is slow.
#include <fmt/core.h>

#include <algorithm>
#include <future>

#include "hw_tests/pairs/blame.h"
#include "hw_tests/rigs/subnet.h"
#include "hw_tests/rigs/suite.h"
#include "hw_tests/throughput/perftest_pair.h"
#include "verify/check.h"
#include "verify/perf/measurements.h"
#include "verify/report/printable.h"

namespace ibverify::pairs {
namespace {

constexpr size_t kMostWitnessesShown = 50;

const bool kRegistered =
    RegisterOption({.name = "--pairs-rounds",
                    .value = "N",
                    .help = "Measure only the first N rounds of host pairs"}) &&
    RegisterOption({.name = "--pairs-timeout",
                    .value = "SECONDS",
                    .help = "How long one pair's run may take (default 180)"}) &&
    RegisterOption({.name = "--pairs-option",
                    .value = "WORD",
                    .help = "An option for ib_write_bw in place of --duration=4; may be repeated",
                    .repeats = true});

PerftestCommand ChosenCommand(Rig& rig) {
  PerftestCommand command{.arguments = ProgramArguments().All("--pairs-option")};
  if (command.arguments.empty()) {
    // Long enough for the runs of a round to overlap.
    command.arguments = {rig.capabilities().steady_clock ? "--iters=50" : "--duration=4"};
  }
  if (const auto seconds = ProgramArguments().Whole("--pairs-timeout", INT32_MAX)) {
    command.timeout = std::chrono::seconds(*seconds);
  }
  return command;
}

Measurement Judge(const PerftestOutput& output) {
  const Evidence evidence = PerftestEvidence({&output, 1}, ProgramArguments());
  const Result valid = Check(evidence, std::vector<std::string>{"perf.valid"}).at(0);
  Measurement measured;
  if (valid.status != Status::kPass) {
    measured.failure = valid.summary + valid.reason;
    for (const Witness& witness : valid.witnesses) measured.failure += "; " + witness.text;
    return measured;
  }
  for (const PerftestRun& run : evidence.Find<Measurements>()->runs) {
    for (const PerftestRow& row : run.rows) measured.gbps = std::max(measured.gbps, row.value);
  }
  const Status floor = Check(evidence, std::vector<std::string>{"perf.bandwidth"}).at(0).status;
  if (floor != Status::kSkipped) measured.meets_floor = floor == Status::kPass;
  return measured;
}

// Each of the others fails the test once, rather than in every round.
std::vector<Host> HostsThatAnswer(Rig& rig) {
  const std::vector<Host> all = rig.hosts();
  std::vector<std::future<ProcessResult>> probes;
  probes.reserve(all.size());
  for (const Host& host : all) {
    probes.push_back(std::async(std::launch::async, [&] { return rig.Run(host, {{"true"}}); }));
  }
  std::vector<Host> hosts;
  for (size_t i = 0; i < all.size(); ++i) {
    if (const ProcessResult probe = probes[i].get(); probe.ok()) {
      hosts.push_back(all[i]);
    } else {
      ADD_FAILURE() << "host " << all[i].name << " is left out: " << Printable(probe.err);
    }
  }
  return hosts;
}

// Reads the routes into `evidence`. The pairs' findings stand without them.
void AddRoutes(Rig& rig, const std::vector<Host>& hosts, Evidence& evidence, Layout& layout) try {
  const EvidencePath snapshot = rig.subnet().Snapshot();
  evidence = ReadEvidence({&snapshot, 1});
  const Fabric& fabric = evidence.fabric.value();
  if (!fabric.adaptive_routing.empty()) throw std::runtime_error("routing is adaptive");
  for (const Host& host : hosts) {
    layout.ports.push_back(fabric.topology.FindPort(PortGuidOf(rig, host)));
  }
  layout.fabric = &fabric;
} catch (const Interrupted&) {
  throw;
} catch (const std::exception& error) {
  fmt::print("No cable between switches can be named: {}\n", Printable(error.what()));
}

void ExpectNone(const std::vector<Witness>& witnesses) {
  for (size_t i = 0; i < std::min(witnesses.size(), kMostWitnessesShown); ++i) {
    ADD_FAILURE() << Printable(witnesses[i].text);
  }
  if (witnesses.size() <= kMostWitnessesShown) return;
  ADD_FAILURE() << "and " << witnesses.size() - kMostWitnessesShown << " more";
}

using AllPairs = RigTest;

TEST_F(AllPairs, NoHostOrCableIsSlow) {
  REQUIRE_CAPABILITY(verbs);
  if (rig().hosts().size() < 2) GTEST_SKIP() << "this rig has fewer than two hosts";
  RecordProperty("requirements",
                 ProgramArguments().Has("--min-gbps") ? "perf.valid perf.bandwidth" : "perf.valid");
  const PerftestCommand command = ChosenCommand(rig());
  const uint64_t most_rounds = ProgramArguments().Whole("--pairs-rounds").value_or(UINT64_MAX);
  const std::vector<Host> hosts = HostsThatAnswer(rig());
  std::vector<Round> rounds = AllPairRounds(hosts.size());
  rounds.resize(std::min<uint64_t>(rounds.size(), most_rounds));
  ASSERT_FALSE(rounds.empty()) << "there is no pair to measure";

  const Survey survey = SurveyPairs(hosts.size(), rounds, [&](Pair pair) {
    return Judge(RunPerftest(rig(), hosts[pair.from], hosts[pair.to], command));
  });
  fmt::print("{} of {} measured in {}; upper quartile {:.4g} Gb/s\n",
             Grouped(survey.outcomes.size()), Count(hosts.size() * (hosts.size() - 1), "pair"),
             Count(rounds.size(), "round"), survey.quartile_gbps);
  RecordProperty("pairs_measured", std::to_string(survey.outcomes.size()));
  RecordProperty("pairs_quartile_gbps", fmt::format("{:.6g}", survey.quartile_gbps));

  Layout layout;
  for (const Host& host : hosts) layout.hosts.push_back(host.name);
  Evidence routes;
  const auto is_bad = [](const Outcome& outcome) { return outcome.slow || outcome.failed(); };
  if (rig().capabilities().subnet && std::ranges::any_of(survey.outcomes, is_bad)) {
    AddRoutes(rig(), hosts, routes, layout);
  }
  ExpectNone(BlameFailedPairs(survey, layout));
  ExpectNone(BlameSlowPairs(survey, layout));
}

}  // namespace
}  // namespace ibverify::pairs
