#include "hw_tests/rigs/lab/remote_job.h"

#include <fmt/core.h>

#include <random>
#include <system_error>

#include "src/formats/input/scanner.h"

namespace ibverify {

extern const char kSupervise[];

namespace {

constexpr int kOutOfReach = 255;

std::string NewToken() {
  std::random_device random;
  return fmt::format("ibverify-{:08x}{:08x}", random(), random());
}

std::string ShellFunction(std::string_view name, const ProcessSpec& spec) {
  if (spec.interactive) throw std::logic_error("a remote command cannot be interactive");
  if (spec.words.empty()) return fmt::format("{}() {{ :; }}\n", name);
  std::vector<std::string> variables{"export", "PATH"};
  for (const auto& [variable, value] : spec.environment) {
    variables.push_back(fmt::format("{}={}", variable, value));
  }
  return fmt::format("{}() {{ cd -- {} && {} && PATH=$PATH:/usr/sbin:/sbin && exec -- {}; }}\n",
                     name, ShellQuoted({spec.directory.empty() ? "." : spec.directory}),
                     ShellQuoted(variables), ShellQuoted(spec.words));
}

// One stream of the channel: chatter, the token on a line, and what the command
// printed. Standard error then has the token again, with the exit code.
struct Stream {
  Stream(std::string_view all, const std::string& token) {
    const size_t begin = all.find(token + '\n');
    started = begin != std::string_view::npos;
    if (!started) return;
    all.remove_prefix(begin + token.size() + 1);
    const size_t end = all.rfind(token + ' ');
    printed = all.substr(0, end);
    if (end == std::string_view::npos) return;
    if (int code = 0; Scanner(all.substr(end + token.size())).Decimal(code)) exit_code = code;
  }

  bool started = false;
  std::string printed;
  std::optional<int> exit_code;
};

}  // namespace

RemoteJob::RemoteJob(const RemoteChannel& channel, const ProcessSpec& spec,
                     const ProcessSpec& fallback)
    : machine_(channel.machine),
      token_(NewToken()),
      grace_(std::max<Duration>(channel.silence, std::chrono::minutes(1))),
      process_({.words = channel.words, .interactive = true}),
      feeder_([this](const std::stop_token& stop, const std::string& opening,
                     Duration heartbeat) { Feed(stop, opening, heartbeat); },
              fmt::format("{0}{1}{2}supervise {3} {4} {5}; exit\n{6}{3}\n", kSupervise,
                          ShellFunction("run", spec), ShellFunction("fall_back", fallback), token_,
                          channel.silence.count(), spec.input.size(), spec.input),
              channel.heartbeat),
      end_([this] {
        if (!End().timed_out) return;
        throw std::runtime_error(machine_ + " does not confirm that a command has ended");
      }) {}

void RemoteJob::Feed(const std::stop_token& stop, const std::string& opening, Duration heartbeat) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  try {
    process_.Write(opening);
    while (!sleeper.wait_for(lock, stop, heartbeat, [&] { return stop.stop_requested(); })) {
      process_.Write("\n");
    }
    process_.Write("end\n");
  } catch (const std::system_error&) {
    // The channel has closed. Wait() tells why.
  }
}

ProcessResult RemoteJob::End() {
  feeder_.request_stop();
  return process_.Wait(grace_);
}

std::string RemoteJob::Out() { return Stream(process_.Out(), token_).printed; }
std::string RemoteJob::Err() { return Stream(process_.Err(), token_).printed; }

ProcessResult RemoteJob::Wait(Duration timeout) {
  const bool ended = WaitUntil([&] { return !Running(); }, timeout);
  const ProcessResult channel = End();
  end_.Cancel();
  const Stream out(channel.out, token_);
  const Stream err(channel.err, token_);
  ProcessResult result{.exit_code = kOutOfReach, .timed_out = !ended, .out = out.printed};
  if (!out.started) {
    result.err = fmt::format("cannot reach {}: {}", machine_,
                             channel.err.empty() ? "no answer\n" : channel.err);
  } else if (!channel.ok() || !err.exit_code) {
    result.err = fmt::format("lost {} while a command ran there\n{}", machine_, err.printed);
  } else {
    result.exit_code = *err.exit_code;
    result.err = err.printed;
  }
  return result;
}

}  // namespace ibverify
