#include "hw_tests/rigs/sim/sim_rig.h"

#include <fmt/core.h>

#include "hw_tests/rigs/registry.h"
#include "src/fabric/generate/shapes.h"
#include "src/formats/write/ibnetdiscover.h"

namespace ibverify {
namespace {

std::unique_ptr<Rig> Make(const Arguments& arguments) {
  return std::make_unique<SimRig>(SmProgramFrom(arguments));
}

const bool kRegistered = RegisterRig(
    {.name = "sim", .summary = "Real OpenSM on ibsim", .options = SimOptions(), .make = Make});

}  // namespace

class SimRig::SimSubnet : public Subnet {
 public:
  SimSubnet(SimRig& rig, SmProgram program) : Subnet(rig, std::move(program)), sim_(rig) {}

  void Recable(const Topology& topology) override { sim_.Load(topology); }
  using Subnet::AbandonSm;

 private:
  // ibsim accepts a request to disable a port, but leaves the link up.
  void SetCable(const CableEnd& end, bool plugged) override {
    sim_.ibsim().Command(fmt::format("{} \"{}\"[{}]", plugged ? "ReLink" : "Unlink",
                                     IbnetdiscoverId(end.node), end.port));
  }

  SimRig& sim_;
};

SimRig::SimRig(SmProgram program)
    : subnet_(std::make_unique<SimSubnet>(*this, std::move(program))) {}

SimRig::~SimRig() { subnet_.reset(); }

Capabilities SimRig::capabilities() const {
  return {.subnet = true, .restart_sm = true, .unplug = true, .join = true, .recable = true};
}

std::vector<Host> SimRig::hosts() {
  ibsim();
  return hosts_;
}

std::unique_ptr<Job> SimRig::Start(const Host& host, const ProcessSpec& spec) {
  const Ibsim& fabric = ibsim();
  return std::make_unique<Process>(fabric.Attached(spec, node_ids_.at(host.name)));
}

Subnet& SimRig::subnet() { return *subnet_; }

Ibsim& SimRig::ibsim() {
  if (!ibsim_) Load(Pgft(FatTreeShape(3, 4)));
  return *ibsim_;
}

void SimRig::Load(std::string_view net) {
  subnet_->AbandonSm();
  ibsim_ = std::make_unique<Ibsim>(net);
  hosts_ = {{.name = "the first node", .port = 0}};
  node_ids_ = {{hosts_[0].name, ""}};
}

void SimRig::Load(const Topology& topology) {
  Load(IbnetdiscoverText(topology));
  hosts_.clear();
  for (const PortId id : topology.hosts()) {
    const Port& port = topology.port(id);
    if (port.number != 1) continue;  // ibsim attaches programs to first ports only.
    hosts_.push_back({.name = topology.NodeName(port.node), .device = "ibsim0"});
    node_ids_[hosts_.back().name] = IbnetdiscoverId(topology.node(port.node));
  }
}

std::vector<Option> SimOptions() {
  return {{.name = "--opensm", .value = "PATH", .help = "The OpenSM to test on the sim rig"},
          {.name = "--opensm-option",
           .value = "WORD",
           .help = "An argument to give that OpenSM; may be repeated",
           .repeats = true}};
}

SmProgram SmProgramFrom(const Arguments& arguments) {
  std::string path = arguments.Text("--opensm").value_or("opensm");
  if (path.find('/') != std::string::npos) path = std::filesystem::absolute(path);
  // Only looked for: started outside the simulator, it might take over a real fabric.
  const char* look_for = R"(PATH=$PATH:/usr/sbin; f=$(command -v "$0") && test -f "$f" -a -x "$f")";
  if (!RunProcess({.words = {"sh", "-c", look_for, path}}).ok()) {
    throw std::runtime_error(fmt::format("there is no program {}; see --opensm", path));
  }
  return {.path = path, .options = arguments.All("--opensm-option")};
}

}  // namespace ibverify
