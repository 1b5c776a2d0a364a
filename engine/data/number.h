/*
 * number.h - NUMBER: exact decimal arithmetic to 38 significant digits.
 *
 * Results with more digits are rounded half away from zero. A magnitude of 1e126 or more is
 * ORA-01426, and one below 1e-130 is zero. Any thread may call.
 */
#pragma once

#include "base/compiler.h"
#include "base/error.h"

/* coefficient * 10^exponent. One value has many spellings: see px_number_normalize(). */
typedef struct {
    PxInt128 coefficient;
    int32_t exponent;
} PxNumber;

/* The most digits after the point that a scaled 64-bit integer may have. */
#define PX_LARGEST_SCALE 18

extern const int64_t px_powers_of_ten[PX_LARGEST_SCALE + 1];

/* value / 10^scale */
static inline PxNumber
px_number_from_scaled(int64_t value, int scale)
{
    return (PxNumber){ .coefficient = value, .exponent = -scale };
}

/* No trailing zeros in the coefficient; zero has exponent 0. Equal values become identical. */
PxNumber px_number_normalize(PxNumber number);

/* Stores number * 10^scale. False when that is not a whole number that fits. */
bool px_number_to_scaled(PxNumber number, int scale, int64_t *value);

int px_number_compare(PxNumber left, PxNumber right);

bool px_number_add(PxNumber left, PxNumber right, PxNumber *result, GError **error);
bool px_number_subtract(PxNumber left, PxNumber right, PxNumber *result, GError **error);
bool px_number_multiply(PxNumber left, PxNumber right, PxNumber *result, GError **error);
bool px_number_divide(PxNumber left, PxNumber right, PxNumber *result, GError **error);

double px_number_to_double(PxNumber number);

/* ORA-01722 for anything but a decimal number between optional blanks. */
bool px_number_parse(const char *text, size_t length, PxNumber *result, GError **error);
