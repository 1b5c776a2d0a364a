/*
 * ranges.c - the boundaries of a PX SEND RANGE. A sort must read all its input anyway, so they
 * are drawn from an even sample of all of it, and stay fair on input that is already in order.
 */
#include "exec/exchange.h"

#define ROWS_PER_SAMPLE 256

static bool
pick_splitters(PxOperator *send, PxExchangeState *state)
{
    size_t width = send->node->keys.count;
    PxFlatRows all = px_flat_rows_new(&send->arena, width);

    state->splitters = px_flat_rows_new(&send->arena, width);
    PX_EACH (PxFlatRows, samples, &state->samples) {
        if (!px_flat_rows_append(&all, samples->vectors, NULL, samples->count))
            return false;
    }
    PxRow *order = px_sort_rows(send->arena.account, all.vectors, send->node->directions, width,
                                all.count, send->worker->stop);
    for (size_t i = 1; order != NULL && all.count > 0 && i < state->consumers; i++)
        px_flat_rows_append(&state->splitters, all.vectors,
                            &order[i * all.count / state->consumers], 1);
    return order != NULL;
}

bool
px_choose_ranges(PxOperator *send, const PxPick *keys, PxRows *rows, PxFlatRows *samples)
{
    PxExecution *execution = send->worker->execution;
    PxExchangeState *state = px_exchange_state(send->worker, send->node);
    PxVector *key_vectors = PX_NEW_ARRAY(&send->arena, PxVector, keys->width);
    size_t next_sample = 0;
    const PxBatch *batch;

    *samples = px_flat_rows_new(&send->arena, keys->width);
    while ((batch = px_next(send->children[0])) != NULL &&
           px_rows_append(rows, send, batch, NULL, batch->count)) {
        px_pick(keys, batch->columns, NULL, batch->count, key_vectors);
        for (; next_sample < batch->count; next_sample += ROWS_PER_SAMPLE + 1)
            px_flat_rows_append(samples, key_vectors, &(PxRow){ (PxRow)next_sample }, 1);
        next_sample -= batch->count;
    }
    pthread_mutex_lock(&execution->lock);
    px_list_add(&execution->shared_arena, &state->samples, samples);
    pthread_mutex_unlock(&execution->lock);
    if (px_team_lead(send)) {
        pick_splitters(send, state);
        px_team_release(send);
    }
    return !px_failed(send);
}

static bool
plain_integers(const PxVector *keys, const PxVector *splitters)
{
    return keys->form == PX_FORM_INTEGER && splitters->form == PX_FORM_INTEGER &&
           keys->scale == splitters->scale && keys->nulls == NULL && splitters->nulls == NULL;
}

/* For one integer key and few ranges: counts the splitters passed, and notes the rows that tie. */
PX_KERNEL static void
count_passed(const int64_t *keys, size_t count, int64_t splitter, bool descending,
             uint32_t *restrict ranges, uint8_t *restrict ties)
{
    for (size_t row = 0; row < count; row++) {
        ranges[row] += descending ? keys[row] < splitter : keys[row] > splitter;
        ties[row] |= keys[row] == splitter;
    }
}

void
px_find_ranges(const PxOperator *send, const PxFlatRows *splitters, const PxVector *keys,
               size_t count, uint32_t *ranges)
{
    const PxDirection *directions = send->node->directions;
    bool by_first_key = splitters->count < 32 && plain_integers(keys, splitters->vectors);
    uint8_t undecided[PX_BATCH_ROWS];
    PxRow rows[PX_SELECTION_ROOM];

    memset(ranges, 0, count * sizeof(uint32_t));
    memset(undecided, !by_first_key, count);
    for (size_t i = 0; by_first_key && i < splitters->count; i++)
        count_passed(keys->integers, count, splitters->vectors->integers[i], directions->descending,
                     ranges, undecided);
    count = px_select_mask(undecided, count, true, rows);
    for (size_t i = 0; i < count; i++) {
        uint32_t *range = &ranges[rows[i]];

        for (uint32_t high = (uint32_t)splitters->count; *range < high;) {
            uint32_t middle = (*range + high) / 2;

            if (px_sort_compare(keys, rows[i], splitters->vectors, middle, directions,
                                splitters->width) >= 0)
                *range = middle + 1;
            else
                high = middle;
        }
    }
}
