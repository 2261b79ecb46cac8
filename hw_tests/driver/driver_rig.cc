#include "hw_tests/driver/driver_rig.h"

#include <rapidcheck/detail/Configuration.h>

#include "hw_tests/rigs/registry.h"
#include "verify/gate/baseline_file.h"

namespace ibverify {
std::string_view LinuxBaseline();  // linux-baseline.toml
}

namespace ibverify::driver {
namespace {

SearchOptions SearchOptionsOf(const Arguments& arguments) {
  const SearchOptions usual;
  rc::detail::Configuration given{.testParams = {.seed = usual.seed, .maxSuccess = usual.cases}};
  if (const char* text = getenv("RC_PARAMS")) given = rc::detail::configFromString(text, given);
  const rc::detail::TestParams& params = given.testParams;
  const int cases = arguments.Whole("--cases", INT32_MAX).value_or(params.maxSuccess);
  if (cases < 1) throw std::runtime_error("the number of cases is 0; it must be at least 1");
  return {.seed = arguments.Whole("--seed").value_or(params.seed),
          .cases = cases,
          .shrink = !params.disableShrinking};
}

Baseline BaselineOf(const Arguments& arguments) {
  const std::optional<std::string> file = arguments.Text("--baseline");
  return file ? ReadBaseline(*file) : ParseBaseline("linux-baseline.toml", LinuxBaseline());
}

Image ImageOf(const Arguments& arguments) {
  const LinuxTree tree =
      FindLinuxTree(arguments.Text("--linux"), arguments.Text("--linux-headers"));
  fmt::print("Judging {}, against the headers in {}\n", tree.source.string(),
             tree.headers.string());
  return BuildImage(tree);
}

const bool kRegistered = RegisterRig(
    {.name = "driver",
     .summary = "A kernel tree's hfi1 and IPoIB code, in user space",
     .options = {{.name = "--linux",
                  .value = "TREE",
                  .help = "driver: the kernel tree, or 6.1 (the default) or 6.12 for Debian's"},
                 {.name = "--linux-headers",
                  .value = "DIR",
                  .help = "driver: a configured build folder, or 6.1 or 6.12, to compile against"},
                 {.name = "--baseline",
                  .value = "FILE",
                  .help = "driver: the faults to waive, in place of those known in Linux"},
                 {.name = "--seed",
                  .value = "N",
                  .help = "driver: the seed of its cases (default 1)"},
                 {.name = "--cases",
                  .value = "N",
                  .help = "driver: cases for each property (default 10000)"}},
     .make = [](const Arguments& arguments) -> std::unique_ptr<Rig> {
       return std::make_unique<DriverRig>(arguments);
     }});

}  // namespace

DriverRig::DriverRig(const Arguments& arguments)
    : search_options_(SearchOptionsOf(arguments)),
      baseline_(BaselineOf(arguments)),
      kernel_(ImageOf(arguments)) {}

std::unique_ptr<Job> DriverRig::Start(const Host&, const ProcessSpec&) {
  throw std::logic_error("the driver rig has no hosts");
}

}  // namespace ibverify::driver
