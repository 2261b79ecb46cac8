// The three driver.* requirements: the kernel's code does what the reference does.
#include <gtest/gtest.h>

#include "hw_tests/driver/driver_rig.h"
#include "hw_tests/driver/hfi1/properties.h"
#include "hw_tests/driver/ipoib/properties.h"
#include "hw_tests/publish/publish.h"
#include "hw_tests/rigs/keep.h"
#include "hw_tests/rigs/suite.h"
#include "src/formats/input/output_file.h"
#include "verify/gate/gate.h"

namespace ibverify::driver {
namespace {

std::string Told(const Witness& witness) {
  std::string text = fmt::format("{}: {}\n", witness.key, witness.text);
  for (const std::string& step : witness.steps) text += "    " + step + "\n";
  return text;
}

class Driver : public RigTest {
 protected:
  void SetUp() override {
    rig_ = dynamic_cast<DriverRig*>(&rig());
    if (rig_ == nullptr) GTEST_SKIP() << "this rig does not run a kernel tree's code";
  }

  void Judge(const std::string& id, const std::vector<Property>& properties) {
    const SearchOptions& options = rig_->search_options();
    Result result = Search(rig_->kernel(), properties, options);
    result.id = id;
    if (const std::optional<std::filesystem::path> folder = KeepFolder()) {
      for (const Witness& witness : result.witnesses) {
        WriteFile(*folder / fmt::format("{}.{}.txt", id, witness.key), Told(witness));
      }
    }
    Report report = ReportOn({std::move(result)}, nullptr);
    report.entries.at(0).rig = "driver";
    ApplyGate({.strict = ProgramArguments().Has("--strict"), .baseline = rig_->baseline()}, nullptr,
              report);
    const Entry& entry = report.entries.at(0);
    Publish(entry);
    RecordProperty("seed", std::to_string(options.seed));

    fmt::print("{}  {}  {}\n", Name(entry.status), id, entry.summary);
    for (const Waived& waived : entry.waived) {
      fmt::print("    waived {}: {}\n", waived.witness.key, waived.witness.text);
    }
    if (entry.status != Status::kFail) return;
    std::string findings;
    for (const Witness& witness : entry.witnesses) findings += Told(witness);
    for (const std::string& regression : entry.regressions) findings += regression + "\n";
    ADD_FAILURE() << fmt::format("{} fails with --seed {} --cases {}\n{}", id, options.seed,
                                 options.cases, findings);
  }

 private:
  DriverRig* rig_ = nullptr;
};

TEST_F(Driver, Headers) { Judge("driver.headers", HeaderProperties()); }
TEST_F(Driver, SendEngine) { Judge("driver.send-engine", SendEngineProperties()); }
TEST_F(Driver, IpoibReceive) { Judge("driver.ipoib-receive", IpoibProperties()); }

}  // namespace
}  // namespace ibverify::driver
