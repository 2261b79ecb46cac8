#include "hw_tests/rigs/opensm.h"

#include <fmt/core.h>

#include <atomic>

#include "hw_tests/rigs/keep.h"
#include "src/formats/input/scanner.h"

namespace ibverify {
namespace {

// The state manager does one piece of work at a time, and logs these around it
// at the FUNCS level. By the second, all its MADs have been answered.
constexpr std::string_view kWorkBegins = "osm_state_mgr_process: [";
constexpr std::string_view kWorkEnds = "osm_state_mgr_process: ]";
constexpr std::string_view kSweepBegins = "INITIATING HEAVY SWEEP";
constexpr std::string_view kSubnetUp = "SUBNET UP";
constexpr std::string_view kStandby = "ENTERING STANDBY STATE";
constexpr int kSweepTries = 3;

// OpenSM writes a pid file only as a daemon, which would outlive its Job.
constexpr char kNotePid[] = R"(echo $$ >opensm.pid && PATH=$PATH:/usr/sbin exec "$@")";

std::map<std::string, std::string> FilesFor(const SmSettings& settings) {
  std::map<std::string, std::string> files = settings.files;
  files["modules.conf"] += "osm_state_mgr.c 0x14\n";
  if (settings.trace_mads) files["modules.conf"] += "osm_mcast_mgr.c 0x08\n";
  files["opensm.conf"] += fmt::format(
      "force_log_flush TRUE\n"
      "per_module_logging_file modules.conf\n"
      "sa_db_dump TRUE\n"
      "sweep_on_trap {}\n",
      settings.sweep_on_trap ? "TRUE" : "FALSE");
  return files;
}

// 0x40 turns the table dumps on. The long timeout is for busy machines.
std::vector<std::string> CommandFor(const SmProgram& program, const SmSettings& settings) {
  std::vector<std::string> words{"sh", "-c", kNotePid, "sh", program.path, "--config=opensm.conf"};
  words.insert(words.end(), {"--log_file=stdout", "-D", "0x43", "--dump_files_dir=.", "--sweep=0",
                             "--timeout=10000", "--routing_engine=" + settings.engine});
  words.insert(words.end(), settings.options.begin(), settings.options.end());
  words.insert(words.end(), program.options.begin(), program.options.end());
  return words;
}

std::string MakeFolder(Rig& rig, const Host& host) {
  const std::string line =
      OutputOf(rig.Run(host, {.words = {"mktemp", "-d", "--tmpdir", "opensm-XXXXXX"}}), "mktemp");
  return line.substr(0, line.find('\n'));
}

}  // namespace

OpenSm::OpenSm(Rig& rig, Host host, const SmProgram& program, const SmSettings& settings)
    : rig_(rig),
      host_(std::move(host)),
      folder_(settings.folder.empty() ? MakeFolder(rig, host_) : settings.folder),
      remove_folder_([this, temporary = settings.folder.empty()] {
        if (temporary) OutputOf(rig_.Run(host_, {.words = {"rm", "-rf", folder_}}), "rm");
      }) {
  std::string script = "true";
  for (const auto& [name, text] : FilesFor(settings)) {
    script += fmt::format(" && printf %s {} >{}", ShellQuoted({text}), ShellQuoted({name}));
  }
  InFolder(script);
  ProcessSpec command{.words = CommandFor(program, settings),
                      .environment = {{"OSM_CACHE_DIR", folder_}, {"OSM_TMP_DIR", folder_}},
                      .directory = folder_};
  if (!host_.device.empty()) {
    command.words.push_back(fmt::format("--guid={}", PortGuidOf(rig, host_)));
  }
  job_ = rig.Start(host_, command);
  if (!AwaitSweep(0)) Sweep();
}

std::string OpenSm::InFolder(const std::string& script) {
  return OutputOf(rig_.Run(host_, {.words = {"sh"}, .directory = folder_, .input = script}),
                  fmt::format("on {}, a script in OpenSM's folder", host_.name));
}

// Waits for `begins` after `from`, then for the end of that piece of work. Returns its log.
std::string OpenSm::AwaitLog(size_t from, std::string_view begins) {
  std::string work;
  const auto logged = [&] {
    const std::string log = Log();
    const size_t begin = log.find(begins, from);
    const size_t end = log.find(kWorkEnds, begin);
    if (end != std::string::npos) work = log.substr(begin, end - begin);
    return !work.empty();
  };
  // Routing ten thousand hosts and dumping the tables takes OpenSM minutes.
  WaitUntil([&] { return logged() || !job_->Running(); }, 10 * kPatience);
  if (work.empty()) GiveUp("OpenSM on " + host_.name);
  return work;
}

bool OpenSm::AwaitSweep(size_t from) {
  const std::string work = AwaitLog(from, kSweepBegins);
  return work.find(kSubnetUp) != std::string::npos || work.find(kStandby) != std::string::npos;
}

void OpenSm::Stop() {
  if (job_->Running()) InFolder("kill -TERM $(cat opensm.pid)");
  job_->Wait(kPatience);
}

// A sweep that loses a MAD ends in errors, and with no timer OpenSM does not try again.
void OpenSm::Sweep() {
  for (int tries = 0; tries < kSweepTries; ++tries) {
    const size_t from = Log().size();
    InFolder("kill -HUP $(cat opensm.pid)");
    if (AwaitSweep(from)) return;
  }
  Stop();
  GiveUp(fmt::format("OpenSM on {} did not bring the subnet up, and", host_.name));
}

// The message holds only the end of the log, and a constructor that throws leaves no OpenSm to ask.
void OpenSm::GiveUp(const std::string& what) {
  static std::atomic<unsigned> failures = 0;
  const ProcessResult result = job_->Wait(Duration(0));
  if (KeepFolder()) {
    KeepFailure(fmt::format("stopped-opensm-{}.log", ++failures), result.out + result.err);
  }
  Fail(result, what);
}

void OpenSm::AwaitWork(const std::function<void()>& request) {
  const size_t from = Log().size();
  request();
  AwaitLog(from, kWorkBegins);
}

bool OpenSm::StoodBy() { return Log().find(kStandby) != std::string::npos; }

std::string OpenSm::Version() { return VersionIn(Log()); }
std::string OpenSm::RoutedBy() { return LastEngineIn(Log()); }

std::string OpenSm::Dumps() {
  return InFolder("tar -c $(ls opensm-subnet.lst opensm.*fdbs opensm-sa.dump opensm-sl2vl.dump)");
}

std::string VersionIn(std::string_view log) {
  const size_t begin = log.find("OpenSM ");
  if (begin == std::string::npos) return "";
  return std::string(log.substr(begin, log.find('\n', begin) - begin));
}

std::string LastEngineIn(std::string_view log) {
  const size_t end = log.rfind(" tables configured on all switches");
  if (end == std::string::npos) return "";
  const size_t begin = log.rfind(' ', end - 1) + 1;
  return std::string(log.substr(begin, end - begin));
}

Guid PortGuidOf(Rig& rig, const Host& host) {
  const std::string text = OutputOf(
      rig.Run(host, {.words = {"ibstat", host.device, std::to_string(host.port)}}), "ibstat");
  Scanner scanner(text);
  do {
    if (Guid guid; scanner.Take("Port GUID:") && scanner.Hex(guid)) return guid;
  } while (scanner.NextLine());
  throw std::runtime_error(fmt::format("ibstat on {} names no port GUID:\n{}", host.name, text));
}

}  // namespace ibverify
