#include "hw_tests/throughput/perftest_pair.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>

#include "src/formats/perftest/run.h"
#include "verify/cli/options/area_options.h"

namespace ibverify {
namespace {

using Clock = std::chrono::steady_clock;

// Not perftest's own 18515, where someone else's server may be waiting.
unsigned TcpPort(unsigned run) { return 20'000 + (getpid() * 101U + run) % 10'000; }

ProcessSpec CommandOn(const Host& host, const PerftestCommand& command, unsigned tcp_port) {
  // Line by line, so that we see the server wait, and keep what a hung run has printed.
  ProcessSpec spec{.words = {"stdbuf", "-oL", command.program, "-d", host.device, "-i",
                             std::to_string(host.port), "-p", std::to_string(tcp_port)}};
  if (host.gid_index) spec.words.insert(spec.words.end(), {"-x", std::to_string(*host.gid_index)});
  spec.words.insert(spec.words.end(), command.arguments.begin(), command.arguments.end());
  return spec;
}

bool Has(const std::string& text, std::string_view words) {
  return text.find(words) != std::string::npos;
}

void AddEnd(const std::string& name, const ProcessResult& result, Reading& reading) {
  const auto add = [&](const std::string& file, const std::string& bytes) {
    const Reading more = ReadDocuments(file, bytes, EvidenceFormats());
    reading.documents.Append(more.documents);
    reading.sources.insert(reading.sources.end(), more.sources.begin(), more.sources.end());
  };
  // One that never started may have printed anything, or nothing.
  const bool started = Has(result.out, " Test\n");
  if (started) add(name + ".txt", result.out);
  add(name + ".stderr.txt", result.err);
  if (started && result.ok()) return;
  const std::string fate =
      result.timed_out ? "timed out" : fmt::format("exited with {}", result.exit_code);
  const std::string first_line = result.err.substr(0, result.err.find('\n'));
  reading.documents.Add(PerftestNote{
      .subject = name,
      .failure = fmt::format("{} {}{}{}", name, fate, first_line.empty() ? "" : ": ", first_line),
      .stands_alone = true});
}

}  // namespace

PerftestOutput RunPerftest(Rig& rig, const Host& client, const Host& server,
                           const PerftestCommand& command) {
  static std::atomic<unsigned> runs = 0;
  const unsigned run = ++runs;
  ProcessSpec connect = CommandOn(client, command, TcpPort(run));
  connect.words.push_back(server.address);
  PerftestOutput output{
      .name = fmt::format("{} {} to {} #{}", command.program, client.name, server.name, run)};

  const std::unique_ptr<Job> listener = rig.Start(server, CommandOn(server, command, TcpPort(run)));
  const Clock::time_point deadline = Clock::now() + command.timeout;
  const auto time_left = [&] {
    return std::max(Duration(0), std::chrono::duration_cast<Duration>(deadline - Clock::now()));
  };
  WaitUntil([&] { return Has(listener->Out(), "Waiting for client") || !listener->Running(); },
            time_left());
  // The server says that it waits a moment before it listens.
  for (int tries = 0; tries < 3; ++tries) {
    output.client = rig.Run(client, connect, time_left());
    if (!Has(output.client.err, "Couldn't connect to") || !listener->Running()) break;
  }
  // A server whose client has failed may wait for ever.
  output.server = listener->Wait(output.client.ok() ? time_left() : Duration(0));
  return output;
}

Evidence PerftestEvidence(std::span<const PerftestOutput> runs, const Arguments& arguments) {
  Reading reading;
  for (const PerftestOutput& run : runs) {
    AddEnd(run.name, run.client, reading);
    AddEnd(run.name + ".server", run.server, reading);
  }
  return AssembleEvidence(std::move(reading), {.perf = ParsePerfOptions(arguments)});
}

}  // namespace ibverify
