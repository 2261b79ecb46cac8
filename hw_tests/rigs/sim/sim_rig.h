// The sim rig: real OpenSM and infiniband-diags on ibsim.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "hw_tests/rigs/sim/ibsim.h"
#include "hw_tests/rigs/subnet.h"
#include "verify/evidence/options.h"

namespace ibverify {

// Starts as a three-level fat tree of 16 hosts, with no SM.
class SimRig : public Rig {
 public:
  explicit SimRig(SmProgram program = {});
  ~SimRig() override;

  Capabilities capabilities() const override;
  std::vector<Host> hosts() override;
  std::unique_ptr<Job> Start(const Host& host, const ProcessSpec& spec) override;
  Subnet& subnet() override;

  // As Subnet::Recable(), for a file that ibsim loads. Its one host is the first node.
  void Load(std::string_view net);
  Ibsim& ibsim();

 private:
  class SimSubnet;
  void Load(const Topology& topology);

  std::unique_ptr<Ibsim> ibsim_;
  std::vector<Host> hosts_;
  std::map<std::string, std::string> node_ids_;  // By Host::name.
  std::unique_ptr<SimSubnet> subnet_;
};

// --opensm and --opensm-option.
std::vector<Option> SimOptions();
SmProgram SmProgramFrom(const Arguments& arguments);

}  // namespace ibverify
