#include "exec/merge.h"

typedef struct {
    PxRows *rows;
    const PxBatch *batch;
    size_t row;
    size_t rank;
} Run;

struct PxMerge {
    PxOperator *self;
    size_t key_width;
    const PxDirection *directions;
    Run **heap;
    size_t count;
    PxChunk *output;
};

static bool
comes_first(const PxMerge *merge, const Run *left, const Run *right)
{
    int order = px_sort_compare(left->batch->columns, left->row, right->batch->columns, right->row,
                                merge->directions, merge->key_width);

    return order != 0 ? order < 0 : left->rank < right->rank;
}

static void
sift_down(PxMerge *merge, size_t place)
{
    for (size_t child; (child = 2 * place + 1) < merge->count; place = child) {
        Run *run = merge->heap[place];

        child += child + 1 < merge->count &&
                 comes_first(merge, merge->heap[child + 1], merge->heap[child]);
        if (comes_first(merge, run, merge->heap[child]))
            return;
        merge->heap[place] = merge->heap[child];
        merge->heap[child] = run;
    }
}

PxMerge *
px_merge_new(PxOperator *self, const PxList *runs, size_t width, size_t key_width,
             const PxDirection *directions)
{
    PxMerge *merge = PX_NEW(&self->arena, PxMerge);

    *merge = (PxMerge){ self,       key_width,
                        directions, PX_NEW_ARRAY(&self->arena, Run *, runs->count),
                        0,          px_chunk_new(self->arena.account, width) };
    PX_EACH (PxRows, rows, runs) {
        Run *run = PX_NEW(&self->arena, Run);

        *run = (Run){ rows, px_rows_take(rows, self), 0, merge->count };
        if (run->batch != NULL)
            merge->heap[merge->count++] = run;
    }
    for (size_t place = merge->count; place-- > 0;)
        sift_down(merge, place);
    return merge;
}

const PxBatch *
px_merge_next(PxMerge *merge)
{
    px_chunk_reset(merge->output);
    while (merge->count > 0 && !px_chunk_is_full(merge->output)) {
        Run *run = merge->heap[0];

        px_chunk_append(merge->output, run->batch->columns, &px_all_rows()[run->row], 0, 1);
        if (++run->row == run->batch->count) {
            run->batch = px_rows_take(run->rows, merge->self);
            run->row = 0;
        }
        if (run->batch == NULL)
            merge->heap[0] = merge->heap[--merge->count];
        sift_down(merge, 0);
    }
    return merge->output->batch.count > 0 ? &merge->output->batch : NULL;
}
