// One run of a perftest program, such as ib_write_bw or ib_send_lat, or of nccl-tests.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ibverify {

enum class PerftestKind : uint8_t { kUnknown, kBandwidth, kLatency };

// What makes two runs alike. A member is empty where the output does not say.
struct PerftestSetup {
  std::string test;  // "RDMA Write Bidirectional BW"
  std::string device;
  std::string link_type;
  std::string connection;
  std::string mtu;
  std::string queue_pairs;
  std::string tx_depth;  // Only a sender prints it.
  std::string post_list;
  std::string inline_bytes;
  std::string outstanding_reads;
  std::string shared_receive_queue;
  std::string dual_port;
  std::string collective;     // Of nccl-tests: "16 ranks on 2 hosts, float, sum".
  bool mean_latency = false;  // A timed run has no median.

  PerftestKind Kind() const;
  // Baselines store this, so its wording must not change.
  std::string Label() const;
};

// The figures for one message size.
struct PerftestRow {
  uint64_t line = 0;
  uint64_t bytes = 0;
  uint64_t iterations = 0;
  // The average bandwidth in 10^9 bit/s, or the typical latency in microseconds.
  double value = 0;
  // The same, from the message rate where that was printed with more digits.
  double precise_value = 0;
  // nccl-tests alone: the same two for the collective in place, where it ran both ways, and the
  // longer of its times in microseconds. Its bandwidths may round to 0.
  std::optional<double> in_place_value;
  double precise_in_place_value = 0;
  double microseconds = 0;
  std::string fault;  // Why its figures are not real, with file and line; empty if they are.
};

enum class Completion : uint8_t { kUnknown, kFinished, kCutShort };

struct PerftestRun {
  std::string file;
  uint64_t line = 0;
  PerftestSetup setup;
  std::vector<PerftestRow> rows;
  Completion completion = Completion::kUnknown;
  std::string failure;  // The first sign of one, with file and line; empty if there is none.

  bool is_endless = false;  // With --run_infinitely, it prints rows until it is stopped.
  bool is_collective = false;
  bool values_unchecked = false;  // nccl-tests ran with -c 0.

  // These tell the copies of one run from the repeats of it.
  bool is_server = false;
  bool is_json = false;
  std::string local_address;
  std::string remote_address;

  bool Failed() const { return !failure.empty() || completion == Completion::kCutShort; }
};

// What another file says of the runs in the output `subject`.
struct PerftestNote {
  std::string subject;  // A path, with or without extensions.
  std::string failure;
  std::optional<int> exit_status;
  bool is_listed = false;     // It is a line in a list, which may cover runs that were not given.
  bool stands_alone = false;  // It shows a failed run even if no such output is given.
};

}  // namespace ibverify
