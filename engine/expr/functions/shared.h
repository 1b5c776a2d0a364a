/*
 * shared.h - parts of one section of the function table that another section uses.
 */
#pragma once

#include "expr/functions/definition.h"

/* datetime.c. A DATE and a number of days, in either order; `sign` is 1 or -1. */
bool px_date_add_row(const PxRowCall *row, int sign);
bool px_date_add_kernel(const PxBatchCall *batch, int sign);

/* datetime.c. The days between two DATEs. */
bool px_date_difference_row(const PxRowCall *row);
bool px_date_difference_kernel(const PxBatchCall *batch);

/* datetime.c. TRUNC and ROUND of a DATE. */
bool px_date_round_row(const PxRowCall *row, PxRounding rounding);
bool px_date_truncate_kernel(const PxBatchCall *batch);

/* rounding.c. The first argument, a NUMBER, rounded to constant places. */
bool px_round_kernel(const PxBatchCall *batch, int places, PxRounding rounding);

/* string_kernels.c */
bool px_concatenate_kernel(const PxBatchCall *batch);
bool px_substring_kernel(const PxBatchCall *batch);
bool px_length_kernel(const PxBatchCall *batch);
bool px_case_kernel(const PxBatchCall *batch);
bool px_position_kernel(const PxBatchCall *batch);
bool px_pad_kernel(const PxBatchCall *batch);
bool px_number_to_text_kernel(const PxBatchCall *batch);

/* Variants of SUBSTR, LENGTH and INSTR. */
enum {
    PX_IN_CHARACTERS,
    PX_IN_BYTES,
};

enum {
    PX_SIDE_LEFT = 1,
    PX_SIDE_RIGHT = 2,
};

enum {
    PX_CASE_UPPER,
    PX_CASE_LOWER,
    PX_CASE_INITIAL,
};

/* SUBSTR's rule for a text of `size` units. Returns the count taken and stores the first's index.
 */
static inline size_t
px_substring_span(int64_t size, int64_t position, int64_t length, size_t *first)
{
    int64_t start = position < 0 ? size + position : MAX(position - 1, 0);
    bool empty = start < 0 || start >= size || length < 1;

    *first = empty ? 0 : (size_t)start;
    return empty ? 0 : (size_t)MIN(length, size - start);
}
