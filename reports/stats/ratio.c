#include "reports/stats/ratio.h"

#include "reports/stats/summary.h"

#include <math.h>

/*
 * Samples of one run share a process and a moment, so they cannot show how far the next run would
 * drift: other memory, another clock speed, other neighbours. The interval allows this share of
 * the time for that, and this many milliseconds for where the scheduler puts the threads.
 */
#define DRIFT_SHARE 0.08
#define DRIFT_MS 0.1

/* A peer's timer may report zero, which has no logarithm. */
#define SHORTEST_MS 1e-3

typedef struct {
    double mean;
    double variance; /* of the mean */
    double freedom;
} Trimmed;

static Trimmed
trim_logarithms(const GArray *samples)
{
    g_autofree double *values = px_sorted_samples(samples);
    size_t count = samples->len;
    size_t cut = count / 5;
    double kept = (double)(count - 2 * cut);
    double winsorised_mean = 0;
    Trimmed trimmed = { .freedom = kept - 1 };

    for (size_t i = 0; i < count; i++)
        values[i] = log(MAX(values[i], SHORTEST_MS));
    for (size_t i = 0; i < count; i++) {
        if (i >= cut && i < count - cut)
            trimmed.mean += values[i] / kept;
        values[i] = CLAMP(values[i], values[cut], values[count - 1 - cut]);
        winsorised_mean += values[i] / (double)count;
    }
    for (size_t i = 0; i < count; i++)
        trimmed.variance += pow(values[i] - winsorised_mean, 2) / (kept * (kept - 1));
    return trimmed;
}

/* The 97.5th percentile of Student's t, by Fisher's expansion: within 1% from two degrees on. */
static double
critical_t(double freedom)
{
    return 1.95996 + 2.37227 / freedom + 2.82250 / pow(freedom, 2) + 2.55585 / pow(freedom, 3) +
           1.58953 / pow(freedom, 4);
}

static double
sampling_margin(Trimmed before, Trimmed after)
{
    double variance = before.variance + after.variance;

    if (variance < 1e-18)
        return 0;

    double freedom = pow(variance, 2) / (pow(before.variance, 2) / before.freedom +
                                         pow(after.variance, 2) / after.freedom);

    return critical_t(freedom) * sqrt(variance);
}

PxRatio
px_ratio(const GArray *before, const GArray *after)
{
    PxRatio result = { PX_VERDICT_UNKNOWN, -1, -1, -1 };
    double median_before = fmax(px_median(before), SHORTEST_MS);
    double median_after = fmax(px_median(after), SHORTEST_MS);

    if (before->len == 0 || after->len == 0)
        return result;
    result.ratio = median_after / median_before;
    if (before->len < PX_FEWEST_SAMPLES || after->len < PX_FEWEST_SAMPLES)
        return result;

    Trimmed first = trim_logarithms(before);
    Trimmed second = trim_logarithms(after);
    double drift = log1p(DRIFT_SHARE + DRIFT_MS / fmax(median_before, median_after));
    double margin = hypot(sampling_margin(first, second), drift);

    result.low = fmin(exp(second.mean - first.mean - margin), result.ratio);
    result.high = fmax(exp(second.mean - first.mean + margin), result.ratio);
    result.verdict = result.low > 1    ? PX_VERDICT_SLOWER
                     : result.high < 1 ? PX_VERDICT_FASTER
                                       : PX_VERDICT_UNCLEAR;
    return result;
}
