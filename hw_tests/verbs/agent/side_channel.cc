#include "hw_tests/verbs/agent/side_channel.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <cstring>
#include <stdexcept>

#include "hw_tests/verbs/agent/checked.h"

namespace ibverify::verbs {
namespace {

int OpenSocket(const sockaddr_storage& address) {
  const int descriptor = socket(address.ss_family, SOCK_STREAM, 0);
  const int on = 1;
  Succeed(descriptor < 0 ? -1 : setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on),
          "socket");
  return descriptor;
}

}  // namespace

sockaddr_storage Resolve(const std::string& address, const std::string& port) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(address.c_str(), port.c_str(), &hints, &found)) {
    throw std::runtime_error(address + ": " + gai_strerror(error));
  }
  sockaddr_storage resolved{};
  std::memcpy(&resolved, found->ai_addr, found->ai_addrlen);
  freeaddrinfo(found);
  return resolved;
}

SideChannel::SideChannel(const std::string& address,
                         const std::function<void(std::string)>& announce) {
  sockaddr_storage local = Resolve(address);
  auto* name = reinterpret_cast<sockaddr*>(&local);
  socklen_t size = sizeof local;
  const int listener = OpenSocket(local);
  Succeed(bind(listener, name, size), "bind");
  Succeed(listen(listener, 1), "listen");
  Succeed(getsockname(listener, name, &size), "getsockname");
  char port[NI_MAXSERV];
  Succeed(getnameinfo(name, size, nullptr, 0, port, sizeof port, NI_NUMERICSERV), "getnameinfo");
  announce(port);
  socket_ = accept(listener, nullptr, nullptr);
  Succeed(socket_ < 0 ? -1 : close(listener), "accept");
}

SideChannel::SideChannel(const std::string& address, const std::string& port) {
  sockaddr_storage peer = Resolve(address, port);
  socket_ = OpenSocket(peer);
  Succeed(connect(socket_, reinterpret_cast<sockaddr*>(&peer), sizeof peer), "connect");
}

SideChannel::~SideChannel() { close(socket_); }

void SideChannel::SwapBytes(void* bytes, size_t size) {
  const auto whole = static_cast<ssize_t>(size);
  if (send(socket_, bytes, size, MSG_NOSIGNAL) != whole ||
      recv(socket_, bytes, size, MSG_WAITALL) != whole) {
    throw std::runtime_error("the other end has gone");
  }
}

}  // namespace ibverify::verbs
