#include "workloads/sizing/tally.h"

#include <string.h>

/* A double's exponent and first seven bits of fraction give 128 buckets for each doubling. */
#define BUCKET_SHIFT (52 - 7)
#define FIRST_BUCKET ((1023 - 24) * 128)

void
px_tally_add_latency(PxTally *tally, double seconds)
{
    int64_t bits;

    memcpy(&bits, &seconds, sizeof bits);

    int64_t index = CLAMP((bits >> BUCKET_SHIFT) - FIRST_BUCKET, 0, PX_TALLY_BUCKETS - 1);

    tally->buckets[index].count++;
    tally->buckets[index].sum += seconds;
}

void
px_tally_merge(PxTally *sum, const PxTally *part)
{
    sum->downgraded += part->downgraded;
    sum->serial += part->serial;
    sum->queued += part->queued;
    for (size_t i = 0; i < PX_TALLY_BUCKETS; i++) {
        sum->buckets[i].count += part->buckets[i].count;
        sum->buckets[i].sum += part->buckets[i].sum;
    }
}

/* The mean of the bucket that holds the rank. */
static double
latency_at(const PxTally *tally, double rank)
{
    size_t i = 0;

    for (int64_t seen = tally->buckets[0].count; (double)seen < rank;)
        seen += tally->buckets[++i].count;
    return tally->buckets[i].sum / (double)tally->buckets[i].count;
}

PxServiceFigures
px_tally_figures(const PxTally *tally, double seconds)
{
    double count = 0;
    double sum = 0;

    for (size_t i = 0; i < PX_TALLY_BUCKETS; i++) {
        count += (double)tally->buckets[i].count;
        sum += tally->buckets[i].sum;
    }
    if (count == 0)
        return (PxServiceFigures){ 0, 0, -1, -1, -1, -1, -1, -1, -1 };
    return (PxServiceFigures){
        .statements = count,
        .per_second = count / seconds,
        .downgraded_share = (double)tally->downgraded / count,
        .serial_share = (double)tally->serial / count,
        .queued_share = (double)tally->queued / count,
        .mean_seconds = sum / count,
        .median_seconds = latency_at(tally, count * 0.5),
        .p95_seconds = latency_at(tally, count * 0.95),
        .p99_seconds = latency_at(tally, count * 0.99),
    };
}
