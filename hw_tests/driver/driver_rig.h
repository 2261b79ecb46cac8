// The driver rig: a kernel tree's hfi1 and IPoIB code, compiled into this process.
#pragma once

#include "hw_tests/driver/search.h"
#include "hw_tests/rigs/rig.h"
#include "verify/evidence/options.h"
#include "verify/gate/baseline.h"

namespace ibverify::driver {

// It has no hosts, and none of the capabilities that the other suites need.
class DriverRig final : public Rig {
 public:
  // Throws std::exception on a bad option, and with the compiler's message.
  explicit DriverRig(const Arguments& arguments);

  Capabilities capabilities() const override { return {}; }
  std::vector<Host> hosts() override { return {}; }
  std::unique_ptr<Job> Start(const Host& host, const ProcessSpec& spec) override;

  const SearchOptions& search_options() const { return search_options_; }
  const Baseline& baseline() const { return baseline_; }
  Kernel& kernel() { return kernel_; }

 private:
  const SearchOptions search_options_;
  const Baseline baseline_;
  Kernel kernel_;
};

}  // namespace ibverify::driver
