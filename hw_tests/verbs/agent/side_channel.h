// The TCP connection over which two agents set up their queue pairs and keep in step.
#pragma once

#include <sys/socket.h>

#include <functional>
#include <string>

namespace ibverify::verbs {

// Throws std::runtime_error if the name is unknown.
sockaddr_storage Resolve(const std::string& address, const std::string& port = "0");

class SideChannel {
 public:
  // Listens on a free port of `address`, tells `announce` which, and waits for the peer.
  SideChannel(const std::string& address, const std::function<void(std::string port)>& announce);
  SideChannel(const std::string& address, const std::string& port);
  SideChannel(const SideChannel&) = delete;
  ~SideChannel();

  // Both ends call it with the same type. Throws if the peer has gone.
  template <class T>
  T Swap(T value) {
    SwapBytes(&value, sizeof value);
    return value;
  }
  void SwapBytes(void* bytes, size_t size);
  void Meet() { Swap('.'); }

 private:
  int socket_ = -1;
};

}  // namespace ibverify::verbs
