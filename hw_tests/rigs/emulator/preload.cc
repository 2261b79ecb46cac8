// Preloaded into a subnet manager, this makes libibumad see one adapter, whose device file is a
// socket to the emulator. umad_send() and umad_recv() stay the library's own.
#include <endian.h>
#include <infiniband/umad.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "hw_tests/rigs/emulator/protocol.h"

namespace ibverify::emulator {
namespace {

constexpr char kAdapter[] = "emulated0";

const char* Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

uint64_t PortGuid() { return htobe64(std::strtoull(Variable(kGuidVariable), nullptr, 16)); }
int PortNumber() { return std::atoi(Variable(kPortVariable)); }

}  // namespace

extern "C" {

int umad_get_cas_names(char names[][UMAD_CA_NAME_LEN], int) {
  std::strcpy(names[0], kAdapter);
  return 1;
}

int umad_get_ca_portguids(const char*, __be64* guids, int max) {
  if (PortNumber() >= max) return -ENOMEM;
  for (int number = 0; number < PortNumber(); ++number) guids[number] = 0;
  guids[PortNumber()] = PortGuid();
  return PortNumber() + 1;
}

int umad_get_port(const char*, int, umad_port_t* port) {
  constexpr unsigned kInit = 2;
  constexpr unsigned kLinkUp = 5;
  *port = {.portnum = PortNumber(), .state = kInit, .phys_state = kLinkUp, .port_guid = PortGuid()};
  std::strcpy(port->ca_name, kAdapter);
  std::strcpy(port->link_layer, "InfiniBand");
  return 0;
}

int umad_get_ca(const char*, umad_ca_t* adapter) {
  static umad_port_t port;
  if (PortNumber() >= UMAD_CA_MAX_PORTS) return -ENODEV;
  umad_get_port(kAdapter, PortNumber(), &port);
  *adapter = {.node_type = 1, .numports = PortNumber()};
  std::strcpy(adapter->ca_name, kAdapter);
  adapter->ports[PortNumber()] = &port;
  return 0;
}

int umad_release_ca(umad_ca_t*) { return 0; }
int umad_release_port(umad_port_t*) { return 0; }

// The emulator sets IsSM for as long as the socket is open.
int umad_get_issm_path(const char*, int, char path[], int max) {
  std::snprintf(path, max, "/dev/null");
  return 0;
}

int umad_open_port(const char*, int) {
  sockaddr_un address{.sun_family = AF_UNIX};
  std::strncpy(address.sun_path + 1, Variable(kSocketVariable), sizeof address.sun_path - 2);
  const socklen_t length = offsetof(sockaddr_un, sun_path) + 1 + std::strlen(address.sun_path + 1);
  const int descriptor = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  const int buffer_size = 1 << 20;  // An SA's answer of many records is one message.
  const uint8_t header_size = umad_size();
  if (descriptor >= 0 &&
      setsockopt(descriptor, SOL_SOCKET, SO_SNDBUF, &buffer_size, sizeof buffer_size) == 0 &&
      connect(descriptor, reinterpret_cast<sockaddr*>(&address), length) == 0 &&
      write(descriptor, &header_size, 1) == 1) {
    return descriptor;
  }
  close(descriptor);
  return -EIO;
}

int umad_register(int, int management_class, int, uint8_t, long[16 / sizeof(long)]) {
  return AgentOf(management_class);
}
int umad_unregister(int, int) { return 0; }

// Thousands of emulated sweeps do not belong in the system's log.
void syslog(int, const char*, ...) {}
void __syslog_chk(int, int, const char*, ...) {}

// dfsssp seeds its choice of SLs from the clock. A replay must get the same ones.
void srand(unsigned) noexcept { srandom(1); }

}  // extern "C"
}  // namespace ibverify::emulator
