// Captures the RoCEv2 packets of one connection, in both directions.
#pragma once

#include "hw_tests/verbs/agent/checked.h"
#include "hw_tests/verbs/transfer.h"

struct pcap;

namespace ibverify::verbs {

class Capture {
 public:
  Capture(const Host& host, const Connection& connection);

  // All since construction, as a pcap file. Throws if the kernel dropped any.
  std::string Finish();

 private:
  void Require(bool succeeded) const;

  Owned<pcap> pcap_;
};

}  // namespace ibverify::verbs
