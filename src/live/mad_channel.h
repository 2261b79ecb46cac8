// Sends requests through libibumad, several at a time, until each is answered or given up.
#pragma once

#include <infiniband/mad.h>
#include <infiniband/umad.h>

#include <array>
#include <chrono>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "src/live/mad_port.h"

namespace ibverify {

class MadChannel {
 public:
  // libibumad's header, and then one MAD.
  struct alignas(ib_user_mad) Packet : std::array<uint8_t, sizeof(ib_user_mad) + IB_MAD_SIZE> {
    uint8_t* mad() { return static_cast<uint8_t*>(umad_get_mad(data())); }
  };
  // Fills a zeroed packet, or returns false to leave that index out.
  using Build = std::function<bool(size_t index, Packet& packet)>;
  // `mad` is empty if no answer came, or none but Busy.
  using Handle = std::function<void(size_t index, std::span<uint8_t> mad)>;

  MadChannel(const LocalPort& local, const MadOptions& options);

  // All the requests of one call must be of one management class.
  void Exchange(size_t count, const Build& build, const Handle& handle);

 private:
  using Clock = std::chrono::steady_clock;

  class Descriptor {
   public:
    explicit Descriptor(const DevicePort& port);
    Descriptor(const Descriptor&) = delete;
    ~Descriptor();
    int get() const { return number_; }

   private:
    int number_;
  };
  struct Agent {
    int descriptor = -1;
    int id = -1;
  };
  struct Request {
    size_t index = 0;
    uint32_t serial = 0;
    Packet packet{};
    unsigned losses = 0;
    unsigned busy_answers = 0;
    bool waits_to_resend = false;
    Clock::time_point due;  // When to send it again, or to take it as lost.

    uint32_t transaction() const;
  };

  void Register(const DevicePort& port, int management_class, int version, int rmpp_version);
  const Agent& AgentOf(Request& request) const;
  size_t Window() const;
  void Send(Request& request);
  // The next MAD, valid until the next call; empty if none comes in time.
  std::span<uint8_t> Receive(int descriptor, Clock::time_point deadline);
  // Each returns whether the request is still under way.
  bool OnLoss(Request& request, const Handle& handle);
  bool OnReceived(Request& request, std::span<uint8_t> mad, const Handle& handle);

  MadOptions options_;
  std::map<std::string, Descriptor> descriptors_;  // By device.
  std::map<int, Agent> agents_;                    // By management class.
  std::vector<uint8_t> received_;
  uint32_t last_serial_ = 0;
  unsigned dropped_smps_ = 0;  // Lost once, and answered when sent again.
};

}  // namespace ibverify
