#include "hw_tests/scenarios/suite.h"

#include <fmt/format.h>

#include "hw_tests/campaign/search.h"
#include "hw_tests/publish/publish.h"
#include "hw_tests/rigs/sim/sim_rig.h"
#include "hw_tests/subnet/subnet_suite.h"
#include "src/fabric/input_error.h"
#include "src/formats/input/read_documents.h"
#include "src/formats/partitions/partition_config.h"
#include "src/formats/topology/formats.h"
#include "src/formats/topology/merge.h"

namespace ibverify::scenarios {
namespace {

constexpr uint64_t kDefaultSteps = 4000;
// A larger fabric gets fewer steps by default, as each takes longer.
constexpr uint64_t kUsualPorts = 400;

Topology ReadFabric(const std::string& path) {
  auto dumps = ReadDocuments({&path, 1}, TopologyFormats()).documents.Take<TopologyDump>();
  if (dumps.empty()) throw InputError(path, "holds no topology");
  const TopologyDump dump = MergeTopologies(std::move(dumps));
  const Topology& fabric = dump.topology;
  if (!fabric.defects().empty()) {
    const PortId port = fabric.defects().front().port;
    throw InputError(dump.file, dump.LineOf(port),
                     "the file contradicts itself about " + fabric.PortName(port));
  }
  if (fabric.hosts().empty()) throw InputError(path, "has no host for the SM to run on");
  return fabric;
}

// What the command line says, read once.
struct Given {
  explicit Given(const Arguments& arguments)
      : program(SmProgramFrom(arguments)), against(AgainstFrom(arguments)) {
    if (const auto path = arguments.Text("--topology")) site.fabric = ReadFabric(*path);
    if (const auto path = arguments.Text("--opensm-config")) site.config = ReadSmConfig(*path);
    if (site.config && site.config->files.contains(kPartitionFile)) {
      ParsePartitionConfig(kPartitionFile, site.config->files[kPartitionFile]);
    }
    site.overrides = SettingsOfOptions(program);
    const char* parameters = std::getenv("RC_PARAMS");
    const bool has_seed = parameters != nullptr && std::strstr(parameters, "seed=") != nullptr;
    seed = arguments.Whole("--seed").value_or(has_seed ? ConfiguredSeed() : 1);
    const uint64_t ports =
        std::max<uint64_t>(site.fabric ? site.fabric->ports().size() : 0, kUsualPorts);
    steps = arguments.Whole("--steps").value_or(kDefaultSteps * kUsualPorts / ports);
  }

  SmProgram program;
  std::optional<std::string> against;
  Site site;
  uint64_t seed;
  uint64_t steps;
};

const Given& CommandLine() {
  static const Given kGiven(ProgramArguments());
  return kGiven;
}

bool OnSimRig() { return ChosenRigKind().name == "sim"; }

// Bad input ends the program before any test.
void CheckCommandLine() {
  if (OnSimRig()) {
    CommandLine();
    return;
  }
  for (const char* option : {"--against", "--topology", "--opensm-config", "--steps"}) {
    if (ProgramArguments().Has(option)) throw InputError(option, "needs --rig sim");
  }
}

const bool kRegistered =
    RegisterOption(AgainstOption()) &&
    RegisterOption({.name = "--topology",
                    .value = "FILE",
                    .help = "The fabric for the state machine, in place of random ones"}) &&
    RegisterOption(
        {.name = "--opensm-config",
         .value = "FILE",
         .help = "The opensm.conf for the state machine, in place of random settings"}) &&
    RegisterOption({.name = "--steps",
                    .value = "N",
                    .help = "How many steps the state machine takes (default 4000)"}) &&
    RegisterOption(
        {.name = "--seed", .value = "N", .help = "The seed of the random cases (default 1)"}) &&
    RegisterPreparation(CheckCommandLine);

}  // namespace

Option AgainstOption() {
  return {.name = "--against",
          .value = "PATH",
          .help = "Fail if the OpenSM under test does worse than this one"};
}

std::optional<std::string> AgainstFrom(const Arguments& arguments) {
  const std::optional<std::string> path = arguments.Text("--against");
  if (!path) return std::nullopt;
  Arguments as_opensm;
  as_opensm.Add("--opensm", *path);
  return SmProgramFrom(as_opensm).path;
}

void ScenarioTest::SetUp() {
  if (!OnSimRig()) GTEST_SKIP() << "it brings its own emulated subnet, so it runs with --rig sim";
}

SearchOptions ScenarioTest::OptionsFor(unsigned share) {
  const Given& given = CommandLine();
  return {.run = {.program = given.program.path, .waivers = CurrentWaivers()},
          .against = given.against,
          .site = given.site,
          .seed = given.seed,
          .steps = std::max<uint64_t>((given.steps * share + 99) / 100, 2)};
}

void ScenarioTest::ExpectNoNewFault(const Theme& theme, const SearchOptions& options) {
  SearchResult result = Search(theme, options);
  RecordProperty("opensm_version", result.version);
  RecordProperty("seed", std::to_string(options.seed));
  RecordProperty("states", std::to_string(result.steps));
  fmt::print("{}: {} judged in {}, seed {}\n", result.version, Count(result.steps, "state"),
             Count(result.scenarios, "scenario"), options.seed);
  for (const auto& [name, scenarios] : result.known_faults) {
    fmt::print("  waived: {}, in {}\n", name, Count(scenarios, "scenario"));
  }
  if (options.against) {
    for (const std::string& line : result.comparison.Lines()) fmt::print("  {}\n", line);
    auto& [entry, states] = result.requirements["sm.no-worse"];
    if (states == 0) entry = Entry{Judged({})};
    entry.id = "sm.no-worse";
    entry.metrics = result.comparison.Metrics();
    states = result.steps;
  }
  for (auto& [id, judged] : result.requirements) {
    auto& [entry, states] = judged;
    if (entry.status == Status::kPass) entry.summary = "holds in " + Count(states, "state");
    entry.metrics.push_back({"states", static_cast<double>(states)});
    Publish(entry);
  }
  if (!result.failure.empty()) ADD_FAILURE() << result.failure;
}

}  // namespace ibverify::scenarios
