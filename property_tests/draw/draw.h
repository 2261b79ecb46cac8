// The old path of src/draw/draw.h.
#pragma once

#include "src/draw/draw.h"
