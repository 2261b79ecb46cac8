#include "verify/evidence/unreadable.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

// What Debian, Ubuntu, RHEL and SLES keep from other users in /var/log.
constexpr std::array kSystemLogs{"anaconda",
                                 "apache2",
                                 "audit",
                                 "auth.log*",
                                 "boot.*",
                                 "btmp*",
                                 "chrony",
                                 "cloud-init*",
                                 "cron*",
                                 "daemon.log*",
                                 "debug*",
                                 "dmesg*",
                                 "exim4",
                                 "firewall*",
                                 "gdm*",
                                 "httpd",
                                 "insights-client",
                                 "installer",
                                 "journal",
                                 "kern.log*",
                                 "libvirt",
                                 "lost+found",
                                 "mail*",
                                 "messages*",
                                 "munge",
                                 "nginx",
                                 "private",
                                 "README",
                                 "rhsm",
                                 "samba",
                                 "secure*",
                                 "slurm*",
                                 "spooler*",
                                 "sssd",
                                 "sudo*",
                                 "syslog*",
                                 "tallylog",
                                 "ufw.log*",
                                 "unattended-upgrades",
                                 "user.log*",
                                 "warn*",
                                 "zypp*"};

bool IsSystemLog(const std::filesystem::path& path) {
  const auto named = [&](const char* glob) {
    return fnmatch(glob, path.filename().c_str(), 0) == 0;
  };
  // There, whatever is called a log is a daemon's. Elsewhere it may be a benchmark's.
  const bool in_var_log = path.lexically_normal().string().starts_with("/var/log/");
  return std::ranges::any_of(kSystemLogs, named) ||
         (in_var_log && (named("*.log") || named("*.log[.-]*")));
}

}  // namespace

void RefuseUnreadable(const Evidence& evidence) {
  const bool has_tables = evidence.fabric && evidence.fabric->unicast;
  for (const SourceFile& source : evidence.sources) {
    if (!source.unreadable) continue;
    if (source.format.empty() && (has_tables || IsSystemLog(source.path))) continue;
    throw InputError(source.path, source.note +
                                      ", and it may hold evidence; make it readable, or name the "
                                      "files to check");
  }
}

}  // namespace ibverify
