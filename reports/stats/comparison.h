/*
 * comparison.h - two sets of runs, paired point by point, and the gate that CI puts on them.
 *
 * Where a set holds a point twice, its latest run counts. Runs pair when their workload, variant
 * and point are equal. Of what is left, a variant that each side has exactly once pairs as unlike,
 * and so do two sets of one run each. Pairs borrow the runs. Any thread may call.
 */
#pragma once

#include "reports/stats/ratio.h"
#include "workloads/runner/run.h"

typedef struct {
    const PxRun *before; /* NULL when only the other side has the point */
    const PxRun *after;  /* likewise */
    bool alike;
    PxRatio ratio; /* unknown unless both runs finished */
} PxPair;

/* Returns PxPair, in the order of `before`, in an array that frees them. */
GPtrArray *px_pairs_new(const GPtrArray *before, const GPtrArray *after);

typedef struct {
    double percent;     /* the slowdown that is tolerated */
    bool allows_unlike; /* the user chose the two runs, and so knows how they differ */
} PxGate;

/* Why the pair fails the gate, or NULL when it passes. */
const char *px_gate_judge(const PxGate *gate, const PxPair *pair);

bool px_pair_plan_changed(const PxPair *pair);

/* How the two runs differ in ways that cloud their times: sentences, in an array that frees them.
 */
GPtrArray *px_pair_warnings(const PxPair *pair);
