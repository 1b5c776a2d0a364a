/*
 * peers.h - each run on another engine, beside the same run on pxbench's. Any thread may call.
 */
#pragma once

#include "reports/stats/ratio.h"
#include "workloads/runner/run.h"

typedef struct {
    const PxRun *own;
    const PxRun *peer; /* it gave the right answer, or was stopped at its time limit */
    PxRatio ratio;     /* the peer's time over ours */
} PxPeerPair;

/* An array of PxPeerPair, which borrows the runs. */
GArray *px_peer_pairs_new(const GPtrArray *runs);
