// One run of OpenSM on a host of a rig.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hw_tests/rigs/rig.h"
#include "src/fabric/ids.h"

namespace ibverify {

// Which OpenSM is under test.
struct SmProgram {
  std::string path = "opensm";
  std::vector<std::string> options;  // Given to every run, after the test's own.
};

struct SmSettings {
  std::string engine = "minhop";
  std::vector<std::string> options;          // It runs in its folder, beside `files`.
  std::map<std::string, std::string> files;  // By name: a roots file, torus-2QoS.conf.
  std::string folder;                        // On its host. Empty for a temporary one.
  bool sweep_on_trap = false;  // Without it, the fabric changes only when a test says so.
  bool trace_mads = false;     // Logs every MFT Set.
};

// Everything here throws std::runtime_error, with the end of the log, if OpenSM
// exits or does not get as far as it should.
class OpenSm {
 public:
  // Returns once it has brought the subnet up, or stands by for another SM.
  OpenSm(Rig& rig, Host host, const SmProgram& program, const SmSettings& settings);

  // Exits in good order. The destructor only kills it.
  void Stop();

  // Forces a heavy sweep, and waits for its end.
  void Sweep();
  // Runs `request`, which must give the SM one piece of work, and waits for the end of that.
  void AwaitWork(const std::function<void()>& request);

  std::string Log() { return job_->Out(); }
  bool StoodBy();
  std::string Version();  // "OpenSM 3.3.23"
  // The engine that made the present tables, which may not be the one asked for.
  std::string RoutedBy();
  // Its dump files as a tar archive.
  std::string Dumps();

 private:
  std::string InFolder(const std::string& script);
  std::string AwaitLog(size_t from, std::string_view begins);
  [[noreturn]] void GiveUp(const std::string& what);
  bool AwaitSweep(size_t from);  // Whether it went well.

  Rig& rig_;
  Host host_;
  std::string folder_;
  Undo remove_folder_;
  std::unique_ptr<Job> job_;
};

// From a piece of OpenSM's log; empty if it does not say.
std::string VersionIn(std::string_view log);  // "OpenSM 3.3.23"
std::string LastEngineIn(std::string_view log);

// Asks the host itself.
Guid PortGuidOf(Rig& rig, const Host& host);

}  // namespace ibverify
