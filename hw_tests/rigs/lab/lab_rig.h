// The lab rig: real hosts, reached through ssh or Slurm.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "hw_tests/rigs/lab/launcher.h"
#include "hw_tests/rigs/lab/machine_logs.h"
#include "hw_tests/rigs/rig.h"
#include "src/formats/lab/lab.h"

namespace ibverify {

class LabRig : public Rig {
 public:
  // Reaches no host before a test needs it.
  explicit LabRig(Lab lab);
  ~LabRig() override;

  Capabilities capabilities() const override;
  std::vector<Host> hosts() override;
  std::unique_ptr<Job> Start(const Host& host, const ProcessSpec& spec) override;
  Subnet& subnet() override;

  // Has the host run `undo` by itself if we die, or lose touch with it, while the
  // result lives. Returns once the host is ready to.
  std::unique_ptr<Job> Insure(const Host& host, const ProcessSpec& undo);

  // From now on, each test is also held to kernel.log-clean on the machines that it uses.
  void WatchKernelLogs();

  const Lab& lab() const { return lab_; }

 private:
  std::string ProgramOn(const Host& host) override;
  const LabHost& Find(const Host& host) const;
  std::unique_ptr<Job> Launch(const Host& host, const ProcessSpec& spec,
                              const ProcessSpec& fallback);

  const Lab lab_;
  const std::unique_ptr<Launcher> launcher_;
  std::mutex copies_mutex_;
  std::map<std::string, std::string> copies_;  // Of this program, by Host::name.
  std::vector<Undo> remove_copies_;
  std::unique_ptr<Subnet> subnet_;
  std::optional<MachineLogs> logs_;
};

}  // namespace ibverify
