#include "hw_tests/rigs/emulator/sm_process.h"

#include <endian.h>
#include <fmt/core.h>
#include <infiniband/umad_types.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <system_error>

#include "hw_tests/rigs/emulator/protocol.h"

namespace ibverify {
std::string_view EmulatorPreloadLibrary();  // Generated.
}

namespace ibverify::emulator {
namespace {

constexpr size_t kMadSize = 256;
constexpr size_t kLargestMessage = 2 << 20;

template <class T>
T Checked(T result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

// A file in memory needs no folder from which programs may be run.
const std::string& PreloadPath() {
  static const std::string kPath = [] {
    const std::string_view bytes = EmulatorPreloadLibrary();
    const int file = Checked(memfd_create("ibverify-emulator", MFD_CLOEXEC), "memfd_create");
    Checked(write(file, bytes.data(), bytes.size()), "write");
    return fmt::format("/proc/{}/fd/{}", getpid(), file);
  }();
  return kPath;
}

bool Readable(int descriptor, int milliseconds) {
  pollfd watched{.fd = descriptor, .events = POLLIN};
  return poll(&watched, 1, milliseconds) > 0;
}

}  // namespace

ProcessSpec WithEmulatedAdapter(ProcessSpec spec, const Port& port, const std::string& socket) {
  spec.environment["LD_PRELOAD"] = PreloadPath();
  spec.environment[kSocketVariable] = socket;
  spec.environment[kGuidVariable] = fmt::format("{}", port.guid);
  spec.environment[kPortVariable] = std::to_string(port.number);
  return spec;
}

SmProcess::Descriptor::~Descriptor() {
  if (number >= 0) close(number);
}

SmProcess::SmProcess(const ProcessSpec& spec, const Topology& design, PortId port)
    : port_(port), process_(WithEmulatedAdapter(spec, design.port(port), Listen())) {
  Accept();
  watch_.emplace(pid_);
}

// Given no name, the kernel binds a socket to a free abstract one.
std::string SmProcess::Listen() {
  listener_.number = Checked(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0), "socket");
  sockaddr_un address{.sun_family = AF_UNIX};
  auto* const name = reinterpret_cast<sockaddr*>(&address);
  socklen_t length = sizeof address;
  Checked(bind(listener_.number, name, sizeof address.sun_family), "bind");
  Checked(listen(listener_.number, 1), "listen");
  Checked(getsockname(listener_.number, name, &length), "getsockname");
  return address.sun_path + 1;
}

void SmProcess::Accept() {
  WaitUntil([&] { return Readable(listener_.number, 50) || !process_.Running(); });
  if (!Readable(listener_.number, 0)) {
    if (process_.Running()) throw SmFailure("the SM did not open its port");
    ReportEnd();
  }
  socket_.number = Checked(accept4(listener_.number, nullptr, nullptr, SOCK_CLOEXEC), "accept");
  ucred peer{};
  socklen_t length = sizeof peer;
  Checked(getsockopt(socket(), SOL_SOCKET, SO_PEERCRED, &peer, &length), "getsockopt");
  if (peer.uid != geteuid()) throw std::runtime_error("another user connected to the emulator");
  pid_ = peer.pid;
  const timeval patience{.tv_sec = kPatience / std::chrono::seconds(1)};
  for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO}) {
    Checked(setsockopt(socket(), SOL_SOCKET, option, &patience, sizeof patience), "setsockopt");
  }
  uint8_t header_size = 0;
  if (recv(socket(), &header_size, 1, 0) != 1) ReportEnd();
  header_size_ = std::min<size_t>(header_size, sizeof(ib_user_mad));
}

void SmProcess::ReportEnd() {
  const ProcessResult result = process_.Wait(kPatience);
  const std::string last_words = result.err.empty() ? result.out : result.err;
  const std::string_view tail =
      std::string_view(last_words)
          .substr(last_words.size() - std::min<size_t>(last_words.size(), 400));
  if (result.exit_code > 128) {
    throw SmFailure(fmt::format("the SM crashed: {} {}", strsignal(result.exit_code - 128),
                                result.err.empty() ? "" : tail));
  }
  throw SmFailure(fmt::format("the SM exited with {}: {}", result.exit_code, tail));
}

std::optional<Packet> SmProcess::Receive() {
  static thread_local std::vector<uint8_t> buffer(kLargestMessage);
  const ssize_t size = recv(socket(), buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (size < 0 && (errno == EAGAIN || errno == EINTR)) return std::nullopt;
  if (size <= static_cast<ssize_t>(header_size_)) ReportEnd();
  const auto& header = *reinterpret_cast<const ib_user_mad*>(buffer.data());
  Packet packet{.far_lid = Lid{be16toh(header.addr.lid)},
                .expects_answer = header.timeout_ms != 0,
                .mad = {buffer.data() + header_size_, buffer.data() + size}};
  // An SA's answer is as long as its records, and may be shorter than a MAD.
  const bool from_sa = packet.mad.size() >= sizeof(umad_hdr) &&
                       packet.As<umad_hdr>().mgmt_class == UMAD_CLASS_SUBN_ADM;
  if (!from_sa) packet.mad.resize(kMadSize);
  return packet;
}

void SmProcess::Send(const Packet& packet) {
  const uint8_t management_class = packet.mad[offsetof(umad_hdr, mgmt_class)];
  const bool is_smp = management_class == UMAD_CLASS_SUBN_LID_ROUTED ||
                      management_class == UMAD_CLASS_SUBN_DIRECTED_ROUTE;
  ib_user_mad header{};
  header.agent_id = AgentOf(management_class);
  header.status = packet.timed_out ? ETIMEDOUT : 0;
  header.length = header_size_ + packet.mad.size();
  header.addr.qpn = htobe32(is_smp ? 0 : 1);
  header.addr.lid = htobe16(Raw(packet.far_lid));
  iovec parts[] = {{&header, header_size_},
                   {const_cast<uint8_t*>(packet.mad.data()), packet.mad.size()}};
  const msghdr message{.msg_iov = parts, .msg_iovlen = std::size(parts)};
  if (sendmsg(socket(), &message, MSG_NOSIGNAL) >= 0) return;
  if (errno == EINTR) throw Interrupted();
  if (errno == EAGAIN) throw SmFailure("the SM no longer reads its MADs");
  ReportEnd();
}

void SmProcess::Signal(int number) const { kill(pid_, number); }

}  // namespace ibverify::emulator
