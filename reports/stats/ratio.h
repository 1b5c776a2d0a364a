/*
 * ratio.h - whether one set of timings is really slower than another. Any thread may call.
 *
 * The interval is Yuen's: Welch's t interval on the logarithms, after trimming a fifth of the
 * samples from each end, so that one stall neither raises an alarm nor hides a slowdown.
 */
#pragma once

#include <glib.h>

#define PX_FEWEST_SAMPLES 3

typedef enum {
    PX_VERDICT_UNKNOWN, /* a side has fewer than PX_FEWEST_SAMPLES */
    PX_VERDICT_UNCLEAR, /* the interval holds 1 */
    PX_VERDICT_FASTER,
    PX_VERDICT_SLOWER,
} PxVerdict;

typedef struct {
    PxVerdict verdict;
    double ratio; /* of the medians, after / before; negative when a side has no samples */
    double low;   /* the 95% interval; negative when the verdict is unknown */
    double high;
} PxRatio;

/* Each argument is a GArray of milliseconds. */
PxRatio px_ratio(const GArray *before, const GArray *after);
