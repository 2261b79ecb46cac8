// Carries directed-route SMPs from a host of the rig to its switches, and keeps a capture.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hw_tests/rigs/rig.h"
#include "src/multicast/mft_smp.h"

namespace ibverify {

class Wire {
 public:
  Wire(Rig& rig, Host host);

  // Sends each SMP once, in order. Gives its answer, or nothing where none came.
  // `quirks` are those of the sim rig's equipment layer.
  std::vector<std::optional<Mad>> Send(const std::vector<Mad>& smps,
                                       const std::string& quirks = "");

  // All that was sent and received since the last call, as a pcap file.
  std::string TakeCapture();

 private:
  void Capture(const Mad& mad);

  Rig& rig_;
  Host host_;
  std::string records_;
};

}  // namespace ibverify
