/*
 * ordered.c - the aggregates that need all of a group's values in order: LISTAGG and percentiles.
 */
#include <math.h>

#include "exec/accumulator.h"

/* The collected columns: the group's number, the value, then the order keys. */
enum {
    GROUP,
    VALUE,
    KEYS
};

static PxValue
value_at(const PxAccumulator *accumulator, PxRow row)
{
    return px_vector_value(&accumulator->collected.vectors[VALUE],
                           accumulator->measure->argument->type.kind, row);
}

static bool
add_list(PxAccumulator *accumulator, const PxRow *rows, size_t count)
{
    g_autoptr(GString) list = g_string_new(NULL);

    for (size_t i = 0; i < count; i++) {
        PxValue item = value_at(accumulator, rows[i]);

        if (i > 0)
            px_value_append(list, &accumulator->measure->constant);
        px_value_append(list, &item);
        if (list->len > PX_TEXT_LIMIT)
            return px_fail(px_error_of(accumulator->self), 1489,
                           "result of string concatenation is too long");
    }
    return px_column_append_value(
        &accumulator->values,
        &(PxValue){ .kind = PX_TYPE_VARCHAR2, .text = px_text_make(list->str, list->len) });
}

static bool
interpolate(PxValue *low, const PxValue *high, PxNumber share, GError **error)
{
    PxNumber step;

    if (low->kind == PX_TYPE_NUMBER)
        return px_number_subtract(high->number, low->number, &step, error) &&
               px_number_multiply(step, share, &step, error) &&
               px_number_add(low->number, step, &low->number, error);
    if (low->kind == PX_TYPE_DOUBLE) {
        low->real += (high->real - low->real) * px_number_to_double(share);
        return true;
    }
    int64_t unit = low->kind == PX_TYPE_DATE ? G_USEC_PER_SEC : 1;
    int64_t units = (high->moment - low->moment) / unit;
    low->moment += llround((double)units * px_number_to_double(share)) * unit;
    return true;
}

static bool
add_percentile(PxAccumulator *accumulator, const PxRow *rows, size_t count)
{
    bool discrete = accumulator->measure->kind == PX_MEASURE_PERCENTILE_DISC;
    GError **error = px_error_of(accumulator->self);
    PxNumber place;
    PxNumber share;

    if (!px_number_multiply(accumulator->measure->constant.number,
                            px_number_from_scaled((int64_t)count - !discrete, 0), &place, error))
        return false;
    PxNumber whole = px_number_round(place, 0, discrete ? PX_ROUND_CEILING : PX_ROUND_FLOOR);
    size_t index = (size_t)MAX(px_number_to_integer(whole) - discrete, 0);
    PxValue value = value_at(accumulator, rows[index]);
    if (!discrete && px_number_compare(place, whole) != 0) {
        PxValue next = value_at(accumulator, rows[index + 1]);

        if (!px_number_subtract(place, whole, &share, error) ||
            !interpolate(&value, &next, share, error))
            return false;
    }
    return px_column_append_value(&accumulator->values, &value);
}

static PxRow *
sort_collected(PxAccumulator *accumulator)
{
    const PxMeasure *measure = accumulator->measure;
    size_t width = measure->order.count + 1;
    g_autofree PxVector *keys = g_new(PxVector, width);
    g_autofree PxDirection *directions = g_new0(PxDirection, width);

    keys[0] = accumulator->collected.vectors[GROUP];
    for (size_t i = 1; i < width; i++) {
        keys[i] = accumulator->collected.vectors[KEYS + i - 1];
        directions[i] = measure->directions[i - 1];
    }
    return px_sort_rows(accumulator->self->arena.account, keys, directions, width,
                        accumulator->collected.count, accumulator->self->worker->stop);
}

void
px_fold_collected(PxAccumulator *accumulator, size_t group_count)
{
    const int64_t *groups = accumulator->collected.vectors[GROUP].integers;
    PxRow *order = sort_collected(accumulator);
    bool fine = order != NULL;

    for (size_t group = 0, first = 0, end = 0; fine && group < group_count; group++, first = end) {
        while (end < accumulator->collected.count && groups[order[end]] == (int64_t)group)
            end++;
        if (end == first)
            fine = px_column_append_nulls(&accumulator->values, 1);
        else
            fine = (accumulator->measure->kind == PX_MEASURE_LISTAGG ? add_list : add_percentile)(
                accumulator, order + first, end - first);
    }
    px_free(order);
}
