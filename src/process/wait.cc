#include "src/process/wait.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <thread>

namespace ibverify {
namespace {

std::atomic<bool> interrupted = false;
std::atomic<int> undo_failures = 0;
thread_local int undo_depth = 0;

}  // namespace

bool WaitUntil(const std::function<bool()>& condition, Duration timeout) {
  using std::chrono::steady_clock;
  const steady_clock::time_point start = steady_clock::now();
  while (true) {
    if (interrupted && undo_depth == 0 && std::uncaught_exceptions() == 0) throw Interrupted();
    const steady_clock::duration waited = steady_clock::now() - start;
    if (condition()) return true;
    if (waited >= timeout) return false;
    std::this_thread::sleep_for(
        std::clamp<steady_clock::duration>(waited / 8, Duration(1), Duration(200)));
  }
}

void CatchInterrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    std::signal(number, [](int) { interrupted = true; });
  }
}

bool WasInterrupted() { return interrupted; }

Undo::~Undo() {
  try {
    Now();
  } catch (const std::exception& error) {
    ++undo_failures;
    std::fprintf(stderr, "could not undo a step: %s\n", error.what());
  }
}

void Undo::Now() {
  struct Shield {
    Shield() { ++undo_depth; }
    ~Shield() { --undo_depth; }
  } shield;
  if (const std::function<void()> step = std::exchange(step_, nullptr)) step();
}

int Undo::failures() { return undo_failures; }

}  // namespace ibverify
