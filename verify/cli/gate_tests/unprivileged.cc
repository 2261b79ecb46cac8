// Linked into a test, this makes file permissions hold even when it runs as root.
#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

namespace {

// Before all else, as capabilities belong to a thread and pass to those that it starts.
[[gnu::constructor(101)]] void DropFileCapabilities() {
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3, .pid = 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  if (syscall(SYS_capset, &header, none.data()) != 0) std::abort();
}

}  // namespace
