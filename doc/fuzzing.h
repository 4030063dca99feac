/* A submit within the limits may take seconds, and a fuzzer would spend all its time on those. */
#pragma once

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define VX_UNLESS_FUZZED(limit, lower) (lower)
#else
#define VX_UNLESS_FUZZED(limit, lower) (limit)
#endif
