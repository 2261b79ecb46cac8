// A lab's subnet, which has an SM of its own and must be left as it was found.
#pragma once

#include <map>
#include <memory>
#include <utility>

#include "hw_tests/rigs/lab/lab_rig.h"
#include "hw_tests/rigs/subnet.h"

namespace ibverify {

// Each step is insured: should we be killed, a host takes it back by itself.
class LabSubnet : public Subnet {
 public:
  explicit LabSubnet(LabRig& rig)
      : Subnet(rig, {.path = rig.lab().opensm.path, .options = rig.lab().opensm.options}),
        lab_rig_(rig) {}

 private:
  Undo StopSiteSm() override;
  void SetCable(const CableEnd& end, bool plugged) override;

  Host HostOf(const SiteCommands& commands) const;
  void AwaitMaster(bool present);

  LabRig& lab_rig_;
  std::map<std::pair<Guid, PortNum>, std::unique_ptr<Job>> insured_cables_;
};

}  // namespace ibverify
