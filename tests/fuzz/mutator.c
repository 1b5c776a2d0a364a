/*
 * mutator.c - changes that keep to word boundaries, for libFuzzer to use beside its own.
 *
 * Nearly every change of a byte is a syntax error, and so tests nothing beyond the parser.
 */
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_RUN 12 /* words */

/* libFuzzer gives the first, and calls the others. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor,
                                 size_t donor_size, uint8_t *output, size_t room, unsigned seed);

typedef struct {
    size_t start;
    size_t end;
} Span;

static size_t
below(unsigned *seed, size_t bound)
{
    return (size_t)rand_r(seed) % bound;
}

static bool
in_word(uint8_t byte)
{
    return g_ascii_isalnum(byte) || byte == '_';
}

/* The word, or the one other byte, that holds `place`. */
static Span
word_at(const uint8_t *data, size_t size, size_t place)
{
    Span word = { place, place + 1 };

    while (in_word(data[place]) && word.start > 0 && in_word(data[word.start - 1]))
        word.start--;
    while (in_word(data[place]) && word.end < size && in_word(data[word.end]))
        word.end++;
    return word;
}

static Span
lengthen(const uint8_t *data, size_t size, Span span, unsigned *seed)
{
    for (size_t more = below(seed, 1 + below(seed, LONGEST_RUN)); more > 0 && span.end < size;
         more--)
        span.end = word_at(data, size, span.end).end;
    return span;
}

/* Returns the new size, or the old one when the result would not fit. */
static size_t
replace(uint8_t *data, size_t size, size_t room, Span old, const void *text, size_t length)
{
    size_t new_size = size - (old.end - old.start) + length;

    if (new_size > room)
        return size;
    memmove(data + old.start + length, data + old.end, size - old.end);
    memcpy(data + old.start, text, length);
    return new_size;
}

size_t
LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    static const char *const extremes[] = {
        "0",     "-1",     "NULL",       "''",         "0.5",
        "32768", "65536",  "2147483647", "4294967296", "9223372036854775807",
        "9e125", "1e-130", "999P",       "18E",        "99999999999999999999",
    };

    if (size == 0 || below(&seed, 3) == 0)
        return LLVMFuzzerMutate(data, size, room);
    Span old = word_at(data, size, below(&seed, size));

    if (g_ascii_isdigit(data[old.start])) {
        const char *extreme = extremes[below(&seed, G_N_ELEMENTS(extremes))];

        return replace(data, size, room, old, extreme, strlen(extreme));
    }
    Span source = lengthen(data, size, word_at(data, size, below(&seed, size)), &seed);
    g_autofree uint8_t *copy = g_memdup2(data + source.start, source.end - source.start);

    return replace(data, size, room, lengthen(data, size, old, &seed), copy,
                   source.end - source.start);
}

/* What follows a word in one input is likely to make sense after the same word in another. */
size_t
LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor, size_t donor_size,
                          uint8_t *output, size_t room, unsigned seed)
{
    if (size == 0 || donor_size == 0 || size > room)
        return 0;
    Span old = word_at(data, size, below(&seed, size));
    size_t start = below(&seed, donor_size);
    const uint8_t *same =
        memmem(donor + start, donor_size - start, data + old.start, old.end - old.start);
    Span source = word_at(donor, donor_size, same != NULL ? (size_t)(same - donor) : start);

    source = lengthen(donor, donor_size, source, &seed);
    old = lengthen(data, size, old, &seed);
    if (below(&seed, 4) == 0) {
        old.end = size;
        source.end = donor_size;
    }
    memcpy(output, data, size);
    return replace(output, size, room, old, donor + source.start, source.end - source.start);
}
