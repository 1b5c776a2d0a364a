/*
 * summary.h - statistics of one point's raw samples. Any thread may call.
 *
 * Samples are a GArray of double. A figure that the samples cannot give is negative.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    size_t count;
    double min;
    double p25;
    double median;
    double p75;
    double p95;
    double p99;
    double max;
    double mean;
    double deviation; /* standard, of the sample */
    double spread;    /* half the interquartile range, as a share of the median */

    /*
     * The true median lies between these two samples with probability `confidence`, whatever the
     * distribution. That is at least 95% from six samples on.
     */
    double low;
    double high;
    double confidence;

    bool noisy; /* the samples disagree too much to trust small differences */
} PxSummary;

PxSummary px_summarise(const GArray *samples);
double px_median(const GArray *samples);

/* A sorted copy, for the caller to free. */
double *px_sorted_samples(const GArray *samples);
