#include <fmt/core.h>

#include <mutex>

#include "hw_tests/rigs/lab/launcher.h"
#include "src/formats/input/local_files.h"

namespace ibverify {
namespace {

// A socket's path has 108 bytes, and ssh first binds one that is 17 longer.
constexpr size_t kLongestControlPath = 90;

class Ssh : public Launcher {
 public:
  explicit Ssh(Access access) : access_(std::move(access)) {}

  std::vector<std::string> CommandFor(const std::string& machine,
                                      const std::vector<std::string>& words) override {
    // Should the master refuse one more session, or be gone, ssh connects by itself.
    std::vector<std::string> command = Command(machine, ControlPath(machine), "ControlMaster=no");
    command.push_back(ShellQuoted(words));
    return command;
  }

 private:
  struct Master {
    std::mutex mutex;
    std::string socket;
    std::optional<Process> process;
  };

  // Of two values for one -o option ssh takes the first, so the user's stand
  // after those that we depend on, and before our defaults.
  std::vector<std::string> Command(const std::string& machine, const std::string& socket,
                                   const std::string& role) const {
    std::vector<std::string> words{"ssh", "-T", "-S", socket};
    const auto set = [&](const std::vector<std::string>& options) {
      for (const std::string& option : options) words.insert(words.end(), {"-o", option});
    };
    set({role, "BatchMode=yes", "ControlPersist=no", "RemoteCommand=none",
         "ClearAllForwardings=yes", "ForwardX11=no"});
    words.insert(words.end(), access_.options.begin(), access_.options.end());
    set({fmt::format("ConnectTimeout={}", access_.connect_timeout.count()),
         fmt::format("ServerAliveInterval={}", access_.silence_timeout.count() / 3 + 1)});
    words.insert(words.end(), {"--", machine});
    return words;
  }

  Master& MasterOf(const std::string& machine) {
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] = masters_.try_emplace(machine);
    if (is_new) entry->second.socket = fmt::format("{}/{}", sockets_.path(), masters_.size());
    return entry->second;
  }

  std::string ControlPath(const std::string& machine) {
    Master& master = MasterOf(machine);
    // ssh would expand a % or a ${ in the path.
    if (master.socket.size() > kLongestControlPath ||
        master.socket.find_first_of("%$") != std::string::npos) {
      return "none";
    }
    const std::lock_guard lock(master.mutex);
    if (!master.process) {
      std::vector<std::string> words = Command(machine, master.socket, "ControlMaster=yes");
      words.insert(words.begin() + 1, "-N");
      master.process.emplace(ProcessSpec{.words = words});
      WaitUntil(
          [&] { return std::filesystem::exists(master.socket) || !master.process->Running(); },
          access_.connect_timeout);
    }
    return master.socket;
  }

  const Access access_;
  const TemporaryFolder sockets_;
  std::mutex mutex_;
  std::map<std::string, Master> masters_;
};

}  // namespace

std::unique_ptr<Launcher> MakeSshLauncher(const Access& access) {
  return std::make_unique<Ssh>(access);
}

}  // namespace ibverify
