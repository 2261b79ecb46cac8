#include "property_tests/perf/perftest_text.h"

#include <fmt/core.h>

#include <span>

namespace ibverify {

namespace {

std::string Average(const BandwidthRun& run, const BandwidthRun::Row& row) {
  const double value = run.in_gigabits ? row.gbps : row.gbps * 1e9 / 8 / 1024 / 1024;
  return fmt::format("{:.{}f}", value, run.in_gigabits && value < 0.1 ? 6 : 2);
}

std::string Rate(const BandwidthRun::Row& row) {
  return fmt::format("{:.6f}", row.gbps * 1e9 / 8 / static_cast<double>(row.bytes) / 1e6);
}

std::string Text(const BandwidthRun& run, bool server) {
  std::string text = fmt::format(
      "{0}                    RDMA_Write BW Test\n"
      " Dual-port       : OFF\t\tDevice         : {1}\n"
      " Number of qps   : {2}\t\tTransport type : IB\n"
      " Connection type : RC\t\tUsing SRQ      : OFF\n"
      "{3}"
      " Mtu             : {4}[B]\n"
      " Link type       : IB\n"
      " Max inline data : 0[B]\n"
      "{0}"
      " local address: LID {5:#06x} QPN {7:#06x} PSN 0x1f2e3d\n"
      " remote address: LID {6:#06x} QPN {7:#06x} PSN 0x1f2e3d\n"
      "{0}",
      kPerftestRule, run.device, run.queue_pairs, server ? "" : " TX depth        : 128\n", run.mtu,
      server ? 2 : 1, server ? 1 : 2, run.serial);
  const bool has_rate = run.version != PerftestVersion::kWithoutRate;
  const char* mebibytes = run.version == PerftestVersion::kCurrent ? "MiB" : "MB";
  text += fmt::format(" #bytes     #iterations    BW peak[{0}/sec]    BW average[{0}/sec]{1}\n",
                      run.in_gigabits ? "Gb" : mebibytes, has_rate ? "   MsgRate[Mpps]" : "");
  for (const BandwidthRun::Row& row : std::span(run.rows).last(server ? 1 : run.rows.size())) {
    text += fmt::format(" {:<10} 5000             0.00               {}\t\t   {}\n", row.bytes,
                        Average(run, row), has_rate ? Rate(row) : "");
  }
  return text + kPerftestRule;
}

}  // namespace

std::string BandwidthRun::ClientText() const { return Text(*this, /*server=*/false); }

std::string BandwidthRun::ServerText() const {
  return fmt::format("\n{0:*<36}\n* Waiting for client to connect... *\n{0:*<36}\n{1}", "",
                     Text(*this, /*server=*/true));
}

std::string BandwidthRun::ClientJson() const {
  const bool loose = version != PerftestVersion::kCurrent;
  std::string json = fmt::format(
      "{{\n'test_info': {{\n'test': 'RDMA_Write_BW_Test',\n'Dual_port': 'OFF',\n'Device': "
      "\"{0}\",\n"
      "'Number_of_qps': {1},\n'Connection_type': 'RC',\n'TX_depth' : 128,\n'Mtu': {2},\n"
      "'Link_type': 'IB'{6}\n}},\n'results': {{\n'MsgSize': {3},\n'n_iterations': 5000,\n"
      "'BW_peak': 0.00,\n'BW_average': {4},\n'MsgRate': {5}{6}\n}}{6}\n}}\n",
      device, queue_pairs, mtu, rows.back().bytes, Average(*this, rows.back()), Rate(rows.back()),
      loose ? "," : "");
  if (loose) std::erase(json, '\'');
  for (char& c : json) c = c == '\'' ? '"' : c;
  return json;
}

}  // namespace ibverify
