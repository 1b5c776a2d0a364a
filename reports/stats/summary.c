#include "reports/stats/summary.h"

#include "workloads/runner/run.h"

#include <math.h>
#include <stdlib.h>

#define WANTED_CONFIDENCE 0.95
#define NOISY_SPREAD 0.10
/* Below this many milliseconds, scatter comes from the scheduler on even the quietest machine. */
#define NOISY_RANGE_MS 2.0

double *
px_sorted_samples(const GArray *samples)
{
    double *sorted = g_memdup2(samples->data, samples->len * sizeof(double));

    if (samples->len > 0)
        qsort(sorted, samples->len, sizeof(double), px_compare_times);
    return sorted;
}

/* Interpolates between neighbours, as PERCENTILE_CONT does. */
static double
percentile(const double *sorted, size_t count, double share)
{
    double place = share * (double)(count - 1);
    size_t below = (size_t)place;
    size_t above = MIN(below + 1, count - 1);

    return sorted[below] + (sorted[above] - sorted[below]) * (place - (double)below);
}

double
px_median(const GArray *samples)
{
    g_autofree double *sorted = px_sorted_samples(samples);

    return samples->len > 0 ? percentile(sorted, samples->len, 0.5) : -1;
}

/* Each sample falls below the true median with even odds, so the count that do is binomial. */
static void
bound_median(PxSummary *summary, const double *sorted)
{
    size_t count = summary->count;
    double log_chance = -(double)count * G_LN2; /* that exactly `dropped` samples fall below */
    double tail = exp(log_chance);
    size_t dropped = 0;

    for (;; dropped++) {
        log_chance += log((double)(count - dropped) / (double)(dropped + 1));
        if (2 * (tail + exp(log_chance)) > 1 - WANTED_CONFIDENCE)
            break;
        tail += exp(log_chance);
    }
    summary->low = sorted[dropped];
    summary->high = sorted[count - 1 - dropped];
    summary->confidence = 1 - 2 * tail;
}

static void
add_moments(PxSummary *summary, const double *sorted)
{
    double count = (double)summary->count;
    double sum = 0;
    double squares = 0;

    for (size_t i = 0; i < summary->count; i++)
        sum += sorted[i];
    summary->mean = sum / count;
    for (size_t i = 0; i < summary->count; i++)
        squares += (sorted[i] - summary->mean) * (sorted[i] - summary->mean);
    if (summary->count > 1)
        summary->deviation = sqrt(squares / (count - 1));
}

PxSummary
px_summarise(const GArray *samples)
{
    PxSummary summary = { samples->len, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, false };
    g_autofree double *sorted = px_sorted_samples(samples);
    size_t count = samples->len;

    if (count == 0)
        return summary;
    summary.min = sorted[0];
    summary.p25 = percentile(sorted, count, 0.25);
    summary.median = percentile(sorted, count, 0.5);
    summary.p75 = percentile(sorted, count, 0.75);
    summary.p95 = percentile(sorted, count, 0.95);
    summary.p99 = percentile(sorted, count, 0.99);
    summary.max = sorted[count - 1];
    add_moments(&summary, sorted);
    if (count == 1)
        return summary;

    double range = summary.p75 - summary.p25;

    bound_median(&summary, sorted);
    summary.spread = summary.median > 0 ? range / 2 / summary.median : 0;
    summary.noisy = summary.spread > NOISY_SPREAD && range > NOISY_RANGE_MS;
    return summary;
}
