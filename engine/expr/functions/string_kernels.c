/*
 * string_kernels.c - the string functions that queries spend their time in.
 *
 * Most decline a batch that holds text outside ASCII.
 */
#include "data/digits.h"
#include "expr/functions/characters.h"
#include "expr/functions/shared.h"

static const PxText no_text;

static inline const PxText *
text_at(const PxVector *vector, size_t row)
{
    return px_vector_is_null(vector, row) ? &no_text : &vector->texts[row];
}

/* Copies whole words, so up to 12 bytes after the text are overwritten. */
static inline char *
copy_text(char *target, const PxText *text)
{
    size_t length = text->length;

    if (length <= PX_TEXT_INLINE) {
        memcpy(target, text->inlined, PX_TEXT_INLINE);
    } else if (length <= 24) {
        memcpy(target, text->pointer, 12);
        memcpy(target + length - 12, text->pointer + length - 12, 12);
    } else {
        memcpy(target, text->pointer, length);
    }
    return target + length;
}

/* Lays each row's arguments end to end in the result's memory. NULL if a row would be too long. */
PX_INLINE char *
lay_out(const PxBatchCall *batch, size_t *lengths, size_t *total)
{
    size_t width = batch->call->argument_count;
    size_t rows = batch->rows;
    size_t longest = 0;
    size_t sum = 0;

    memset(lengths, 0, rows * sizeof *lengths);
    for (size_t k = 0; k < width; k++) {
        const PxVector vector = *batch->arguments[k];

        for (size_t i = 0; i < rows; i++)
            lengths[i] += text_at(&vector, i)->length;
    }
    for (size_t i = 0; i < rows; i++) {
        longest = MAX(longest, lengths[i]);
        sum += lengths[i];
    }
    if (longest > PX_TEXT_LIMIT)
        return NULL;
    px_batch_prepare(batch, PX_FORM_TEXT);

    char *bytes = px_arena_bytes(&batch->result->strings, sum + PX_TEXT_INLINE);
    char *next = bytes;
    for (size_t i = 0; i < rows; i++) {
        for (size_t k = 0; k < width; k++)
            next = copy_text(next, text_at(batch->arguments[k], i));
    }
    *total = sum;
    return bytes;
}

PX_INLINE void
cut_into_texts(const PxBatchCall *batch, const char *bytes, const size_t *lengths)
{
    PxText *result = batch->result->vector.texts;

    for (size_t i = 0, rows = batch->rows; i < rows; i++) {
        result[i] = px_text_make_padded(bytes, lengths[i]);
        bytes += lengths[i];
        if (lengths[i] == 0)
            px_column_nulls(batch->result)[i] = 1;
    }
}

PX_KERNEL bool
px_concatenate_kernel(const PxBatchCall *batch)
{
    size_t lengths[PX_BATCH_ROWS];
    size_t total;
    const char *bytes = lay_out(batch, lengths, &total);

    if (bytes != NULL)
        cut_into_texts(batch, bytes, lengths);
    return bytes != NULL;
}

PX_KERNEL bool
px_case_kernel(const PxBatchCall *batch)
{
    uint8_t first = batch->variant == PX_CASE_UPPER ? 'a' : 'A';
    size_t lengths[PX_BATCH_ROWS];
    size_t total = 0;
    uint8_t *bytes = (uint8_t *)lay_out(batch, lengths, &total);
    uint8_t bits = 0;

    for (size_t i = 0; i < total; i++) {
        bits |= bytes[i];
        bytes[i] ^= (uint8_t)((uint8_t)(bytes[i] - first) < 26 ? 'a' - 'A' : 0);
    }
    if (bytes == NULL || bits >= 0x80)
        return false;
    cut_into_texts(batch, (char *)bytes, lengths);
    return true;
}

static bool
is_whole(const PxVector *vector)
{
    return vector->form == PX_FORM_INTEGER && vector->scale == 0;
}

PX_KERNEL bool
px_substring_kernel(const PxBatchCall *batch)
{
    const PxVector source = *batch->arguments[0];
    bool has_length = batch->call->argument_count > 2;

    if (!is_whole(batch->arguments[1]) || (has_length && !is_whole(batch->arguments[2])))
        return false;

    const int64_t *positions = batch->arguments[1]->integers;
    const int64_t *lengths = has_length ? batch->arguments[2]->integers : NULL;
    PxText *result = px_batch_prepare(batch, PX_FORM_TEXT)->texts;
    batch->result->vector.transient = source.transient;
    for (size_t i = 0, rows = batch->rows; i < rows; i++) {
        const PxText *text = text_at(&source, i);
        size_t first;
        size_t taken = px_substring_span(text->length, positions[i],
                                         has_length ? lengths[i] : PX_TEXT_LIMIT, &first);

        if (!px_text_is_ascii(text))
            return false;
        result[i] = px_text_slice(text, first, taken);
        if (taken == 0)
            px_column_nulls(batch->result)[i] = 1;
    }
    return true;
}

PX_KERNEL bool
px_length_kernel(const PxBatchCall *batch)
{
    const PxVector source = *batch->arguments[0];
    int64_t *result = px_batch_prepare(batch, PX_FORM_INTEGER)->integers;
    bool in_bytes = batch->variant == PX_IN_BYTES;

    for (size_t i = 0, rows = batch->rows; i < rows; i++) {
        const PxText *text = text_at(&source, i);

        result[i] = (int64_t)(in_bytes ? text->length : px_text_characters(text));
    }
    return true;
}

PX_KERNEL bool
px_position_kernel(const PxBatchCall *batch)
{
    const PxVector source = *batch->arguments[0];

    if (batch->call->argument_count > 2 || !px_batch_is_constant(batch, 1))
        return false;

    const PxText sought = batch->arguments[1]->texts[0];
    int64_t *result = px_batch_prepare(batch, PX_FORM_INTEGER)->integers;
    for (size_t i = 0, rows = batch->rows; i < rows; i++) {
        const PxText *text = text_at(&source, i);

        if (!px_text_is_ascii(text))
            return false;
        result[i] = px_text_find(text, 0, px_text_bytes(&sought), sought.length) + 1;
    }
    return true;
}

/* For 0 to 10^12 - 1, whose text is inline. */
static inline PxText
short_integer_text(uint64_t value)
{
    PxUint128 digits = (PxUint128)px_eight_digits((uint32_t)(value % PX_EIGHT_DIGITS_BOUND)) << 32;
    size_t zeros;

    if (value < PX_EIGHT_DIGITS_BOUND) {
        zeros = 4 + (size_t)__builtin_ctzll((uint64_t)(digits >> 32) | UINT64_C(1) << 56) / 8;
    } else {
        digits |= px_eight_digits((uint32_t)(value / PX_EIGHT_DIGITS_BOUND)) >> 32;
        zeros = (size_t)__builtin_ctz((uint32_t)digits) / 8;
    }
    digits |= (PxUint128)PX_EIGHT_ZEROS << 32 | PX_EIGHT_ZEROS;
    digits >>= 8 * zeros;
    return (PxText){ .head = (PX_TEXT_INLINE - zeros) | (uint64_t)digits << 32,
                     .tail = (uint64_t)(digits >> 32) };
}

PX_KERNEL bool
px_number_to_text_kernel(const PxBatchCall *batch)
{
    const PxVector source = *batch->arguments[0];
    PxText *result = px_batch_prepare(batch, PX_FORM_TEXT)->texts;
    bool whole = is_whole(&source);
    char text[PX_NUMBER_TEXT_SIZE] = "";

    for (size_t i = 0, rows = batch->rows; i < rows; i++) {
        if (whole && (uint64_t)source.integers[i] < 1000000000000) {
            result[i] = short_integer_text((uint64_t)source.integers[i]);
            continue;
        }

        size_t length = px_number_to_text(px_vector_number(&source, i), text);
        result[i] = length <= PX_TEXT_INLINE ? px_text_make_padded(text, length)
                                             : px_text_copy(&batch->result->strings, text, length);
    }
    return true;
}
