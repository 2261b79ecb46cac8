// Shares the reading and inspecting of a capture among threads, and keeps its flows on one.
//
// A task pool would move the flows' state from core to core with each batch, which costs more than
// a second core gives. So the caller's thread alone uses the facts, and inspects when it has none.
#pragma once

#include <functional>

#include "src/formats/capture/frame_reader.h"
#include "verify/packets/inspector.h"

namespace ibverify::packets {

// Calls `use` with the facts of all the frames, a batch at a time and in order, and adds what was
// counted to `totals`. Passes on what the reader or `use` throws.
void ReadAhead(capture::FrameReader& reader, Inspector& totals,
               const std::function<void(const FactBatch&)>& use);

}  // namespace ibverify::packets
