/*
 * study.h - runs set beside each other: by workload, with speed-ups and each fix beside the
 * trouble that it cures. The terminal and the HTML report both draw on it.
 *
 * A study borrows its runs, which must outlive it. Any thread may call.
 */
#pragma once

#include "reports/stats/summary.h"
#include "workloads/runner/run.h"

typedef struct PxResult PxResult;

struct PxResult {
    const PxRun *run;
    PxSummary summary;
    char *settings; /* those, but for the DOP, in which the study's runs differ; may be empty */
    char *name;     /* the variant, with the settings and DOP that tell it from the others */

    const PxResult *trouble; /* the variant that this one fixes, at the same point, or NULL */
    const PxResult *base;    /* this variant at the sweep's lowest DOP, or NULL with no sweep */
    double speedup;          /* over the base; negative when there is none */
    double efficiency; /* speed-up per multiple of DOP; negative where the DOP granted is fixed */
};

typedef struct {
    const PxRun *first; /* for the workload's name, title and explanation */
    GPtrArray *results; /* PxResult: variants in the order first run, then settings, then DOP */
} PxStudy;

/* One PxStudy for each workload among the runs, in an array that frees them. */
GPtrArray *px_studies_new(const GPtrArray *runs);

/* Whether the run finished, so that its samples are timings and not a time limit. */
bool px_run_timed(const PxRun *run);

/* Whether more threads worked at once than the machine has cores. */
bool px_run_oversubscribed(const PxRun *run);

/* Whether a finding warns of the statement itself, and not merely of the machine. */
bool px_run_has_warning(const PxRun *run);

/* Whether other programs were using most of the machine when the run's invocation began. */
bool px_run_crowded(const PxRun *run);

/* The point's settings that are not the defaults, without the DOP. The caller frees them. */
char *px_unusual_settings(const PxRun *run);
