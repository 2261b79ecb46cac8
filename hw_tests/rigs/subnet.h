// What suites do to an InfiniBand subnet, written once over Rig::Start().
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "hw_tests/rigs/opensm.h"
#include "hw_tests/rigs/rig.h"
#include "src/fabric/topology.h"
#include "src/formats/input/local_files.h"

namespace ibverify {

// The path of a local file or archive that `ibverify check` takes.
using EvidencePath = std::string;

struct Joined {
  std::vector<Mlid> mlids;  // One for each group, as the SA answered.
  Undo leave;
};

// Commands run on the rig's first host unless one is given. A step that the
// rig's Capabilities do not allow throws, as does one that fails. A rig
// destroys its Subnet while it can still run commands.
class Subnet {
 public:
  Subnet(Rig& rig, SmProgram program) : rig_(rig), program_(std::move(program)) {}
  virtual ~Subnet() = default;

  // Replaces the whole fabric with one that no SM has seen.
  virtual void Recable(const Topology& topology);

  // Stops the SM in charge, starts ours, and waits for the subnet to come up.
  void RestartSm(const SmSettings& settings);
  void RestartSm(const SmSettings& settings, const Host& host);
  // Stops ours, and hands the fabric back to the site's own.
  void ReleaseSm();
  OpenSm& sm();
  // Starts one more beside it.
  std::unique_ptr<OpenSm> StartAnotherSm(const SmSettings& settings, const Host& host);

  // Takes the cables on these ports out, and later back in. Each time, our SM
  // sweeps, unless it was started to notice for itself.
  Undo Unplug(const Topology& topology, const std::vector<PortId>& ends);

  // Joins the host to groups, named by MGID, through the SA. When this returns,
  // and after leaving, our SM has sent its MFTs.
  Joined Join(const Host& host, const std::vector<std::string>& mgids);

  // What `ibverify snapshot` reads from the switches and the SA.
  EvidencePath Snapshot(const std::vector<std::string>& options = {});
  // What our SM says that it has done, as of its last sweep.
  EvidencePath SmDumps();
  // The MFT Sets that our SM sends during `action`. Needs SmSettings::trace_mads.
  EvidencePath TraceMads(const std::function<void()>& action);

  // Saves the log of our SM, if we have one, whether or not it still runs.
  void KeepSmLog();

  // `ibverify COMMAND -C DEVICE -P PORT ARGUMENT...`
  ProcessResult Ibverify(const std::string& command, const std::vector<std::string>& arguments);

 protected:
  // One end of a cable, and the directed route to its switch that avoids the outage: "0,1,19".
  struct CableEnd {
    Node node;
    PortNum port;
    std::string route;
  };
  // By default, through ibportstate. Returns when the link is down, or has trained.
  virtual void SetCable(const CableEnd& end, bool plugged);
  void AwaitCable(const CableEnd& end, bool plugged);

  // Called before our SM first starts. What it returns is undone by ReleaseSm().
  virtual Undo StopSiteSm() { return {}; }

  // Kills our SM, where the fabric is about to go too.
  void AbandonSm() { sm_.reset(); }

 private:
  void Require(bool allowed, std::string_view step) const;
  void Settle();
  std::string Ibportstate(const CableEnd& end, const std::string& operation);
  std::vector<Mlid> AskSa(const Host& host, const std::string& verb,
                          const std::vector<std::string>& mgids);
  EvidencePath Keep(std::string_view name, std::string_view bytes);

  Rig& rig_;
  SmProgram program_;
  TemporaryFolder evidence_;
  unsigned kept_ = 0;
  std::unique_ptr<Undo> restore_site_sm_;
  std::unique_ptr<OpenSm> sm_;
  bool sm_notices_ = false;
};

}  // namespace ibverify
