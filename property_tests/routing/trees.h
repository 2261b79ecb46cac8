#pragma once

#include "verify/generators/fabrics.h"
