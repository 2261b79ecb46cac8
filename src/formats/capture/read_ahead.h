// Overlaps the reading of a capture with the work on its frames.
#pragma once

#include <functional>
#include <span>

#include "src/formats/capture/frame_reader.h"

namespace ibverify::capture {

// Visits all the frames in order, a batch at a time, while another core reads
// the next. Visits never overlap, but may come from any thread. Passes on what
// the reader or `visit` throws.
void ReadAhead(FrameReader& reader, const std::function<void(std::span<const Frame>)>& visit);

}  // namespace ibverify::capture
