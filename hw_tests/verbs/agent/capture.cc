#include "hw_tests/verbs/agent/capture.h"

#include <fmt/core.h>
#include <pcap/pcap.h>

#include <fstream>

#include "src/formats/capture/pcap_writer.h"

namespace ibverify::verbs {

Capture::Capture(const Host& host, const Connection& connection) {
  std::string interface;
  if (!(std::ifstream(InterfaceFile(host)) >> interface)) {
    throw std::runtime_error(host.device + " has no Ethernet interface to capture on");
  }
  char error[PCAP_ERRBUF_SIZE];
  pcap_ = Own(pcap_create(interface.c_str(), error), pcap_close, "pcap_create");
  // Nothing is read until the end, so the kernel's buffer must hold it all.
  Require(pcap_set_snaplen(pcap_.get(), 4400) == 0 &&
          pcap_set_immediate_mode(pcap_.get(), 1) == 0 &&
          pcap_set_buffer_size(pcap_.get(), 8 << 20) == 0 && pcap_activate(pcap_.get()) >= 0 &&
          pcap_setnonblock(pcap_.get(), 1, error) == 0);
  const std::string filter =
      fmt::format("udp dst port 4791 and (udp[12:4] & 0xffffff = {} or udp[12:4] & 0xffffff = {})",
                  connection.requester_qp, connection.responder_qp);
  bpf_program program{};
  Require(pcap_compile(pcap_.get(), &program, filter.c_str(), 1, PCAP_NETMASK_UNKNOWN) == 0 &&
          pcap_setfilter(pcap_.get(), &program) == 0);
  pcap_freecode(&program);
}

std::string Capture::Finish() {
  std::string file = capture::PcapHeader(DLT_EN10MB);
  pcap_pkthdr* header = nullptr;
  const uint8_t* bytes = nullptr;
  while (const int found = pcap_next_ex(pcap_.get(), &header, &bytes)) {
    Require(found == 1);
    const auto time =
        std::chrono::seconds(header->ts.tv_sec) + std::chrono::microseconds(header->ts.tv_usec);
    capture::AppendPcapRecord(file, time, {bytes, header->caplen});
  }
  pcap_stat counts{};
  Require(pcap_stats(pcap_.get(), &counts) == 0);
  if (counts.ps_drop != 0) throw std::runtime_error("the capture missed packets");
  return file;
}

void Capture::Require(bool succeeded) const {
  if (!succeeded) throw std::runtime_error(fmt::format("capture: {}", pcap_geterr(pcap_.get())));
}

}  // namespace ibverify::verbs
