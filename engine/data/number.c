#include "data/number.h"

#include "data/wide.h"

#define LARGEST_ORDER 126
#define SMALLEST_ORDER (-129)
#define COEFFICIENT_BOUND ((PxUint128)10000000000000000000U * 10000000000000000000U)

const int64_t px_powers_of_ten[PX_LARGEST_SCALE + 1] = {
    1,
    10,
    100,
    1000,
    10000,
    100000,
    1000000,
    10000000,
    100000000,
    1000000000,
    10000000000,
    100000000000,
    1000000000000,
    10000000000000,
    100000000000000,
    1000000000000000,
    10000000000000000,
    100000000000000000,
    1000000000000000000,
};

static inline bool
is_short(PxInt128 coefficient)
{
    return coefficient == (int64_t)coefficient;
}

static inline PxNumber
make_number(bool negative, PxUint128 magnitude, int exponent)
{
    return (PxNumber){ negative ? -(PxInt128)magnitude : (PxInt128)magnitude, exponent };
}

int
px_number_order(PxNumber number)
{
    return px_digit_count(px_magnitude(number.coefficient)) + number.exponent;
}

/*
 * A multiple of 5^n, times the inverse of 5^n modulo 2^128, is the quotient; any other value gives
 * more than the largest quotient. So zeros come off without a division.
 */
#define FIFTH_1 (~(PxUint128)0 / 5 * 4 + 1)
#define FIFTH_2 (FIFTH_1 * FIFTH_1)
#define FIFTH_4 (FIFTH_2 * FIFTH_2)
#define FIFTH_8 (FIFTH_4 * FIFTH_4)
#define FIFTH_16 (FIFTH_8 * FIFTH_8)

PX_INLINE bool
strip_zeros(PxUint128 *magnitude, int *exponent, int zeros, PxUint128 inverse, uint64_t fives)
{
    PxUint128 quotient = (*magnitude >> zeros) * inverse;

    if (((uint64_t)*magnitude & ((1U << zeros) - 1)) != 0 || quotient > ~(PxUint128)0 / fives)
        return false;
    *magnitude = quotient;
    *exponent += zeros;
    return true;
}

PxNumber
px_number_normalize(PxNumber number)
{
    PxUint128 magnitude = px_magnitude(number.coefficient);
    int exponent = number.exponent;

    if (magnitude == 0)
        return (PxNumber){ 0 };
    if (!strip_zeros(&magnitude, &exponent, 1, FIFTH_1, 5))
        return number;
    while (strip_zeros(&magnitude, &exponent, 16, FIFTH_16, 152587890625))
        continue;
    strip_zeros(&magnitude, &exponent, 8, FIFTH_8, 390625);
    strip_zeros(&magnitude, &exponent, 4, FIFTH_4, 625);
    strip_zeros(&magnitude, &exponent, 2, FIFTH_2, 25);
    strip_zeros(&magnitude, &exponent, 1, FIFTH_1, 5);
    return make_number(number.coefficient < 0, magnitude, exponent);
}

bool
px_number_to_scaled(PxNumber number, int scale, int64_t *value)
{
    if (number.exponent + scale < 0 || number.coefficient == 0)
        number = px_number_normalize(number);

    int shift = number.coefficient == 0 ? 0 : number.exponent + scale;
    return shift >= 0 && shift <= PX_LARGEST_SCALE && is_short(number.coefficient) &&
           !__builtin_mul_overflow((int64_t)number.coefficient, px_powers_of_ten[shift], value);
}

static int
compare_magnitudes(PxNumber left, PxNumber right)
{
    int left_order = px_number_order(left);
    int right_order = px_number_order(right);

    if (left_order != right_order)
        return left_order < right_order ? -1 : 1;

    int exponent = MIN(left.exponent, right.exponent);
    PxWide first = px_wide_shift(px_magnitude(left.coefficient), left.exponent - exponent);
    PxWide second = px_wide_shift(px_magnitude(right.coefficient), right.exponent - exponent);
    return px_wide_below(second, first) - px_wide_below(first, second);
}

int
px_number_compare(PxNumber left, PxNumber right)
{
    if (left.exponent == right.exponent || left.coefficient == 0 || right.coefficient == 0 ||
        (left.coefficient < 0) != (right.coefficient < 0))
        return (left.coefficient > right.coefficient) - (left.coefficient < right.coefficient);
    return left.coefficient < 0 ? compare_magnitudes(right, left) : compare_magnitudes(left, right);
}

/* `number` has at most 38 digits. */
static inline bool
check_range(PxNumber number, PxNumber *result, GError **error)
{
    *result = number;
    if (number.exponent <= LARGEST_ORDER - PX_NUMBER_DIGITS && number.exponent >= SMALLEST_ORDER)
        return true;
    if (number.coefficient == 0 || px_number_order(number) < SMALLEST_ORDER)
        *result = (PxNumber){ 0 };
    else if (px_number_order(number) > LARGEST_ORDER)
        return px_fail(error, 1426, "numeric overflow");
    return true;
}

/* `quotient` has at most 38 digits, and rest / divisor is the fraction that follows them. */
static inline PxNumber
round_quotient(bool negative, PxUint128 quotient, PxUint128 rest, PxUint128 divisor, int exponent)
{
    quotient += rest >= divisor - rest;
    if (quotient == COEFFICIENT_BOUND)
        return make_number(negative, 1, exponent + PX_NUMBER_DIGITS);
    return make_number(negative, quotient, exponent);
}

/* Rounds a magnitude below 10^76. */
static bool
finish(bool negative, PxWide magnitude, int exponent, PxNumber *result, GError **error)
{
    if (magnitude.high == 0 && magnitude.low < COEFFICIENT_BOUND)
        return check_range(make_number(negative, magnitude.low, exponent), result, error);

    /* 2^128 is 3.4e38, so the high half tells the excess digits to within one. */
    int excess = MAX(px_digit_count(magnitude.high), 1);
    if (!px_wide_below(magnitude, px_wide_product(COEFFICIENT_BOUND, px_wide_powers[excess])))
        excess++;

    PxUint128 rest;
    PxUint128 divisor = px_wide_powers[excess];
    PxUint128 quotient = px_wide_divide(magnitude, divisor, &rest);
    return check_range(round_quotient(negative, quotient, rest, divisor, exponent + excess), result,
                       error);
}

bool
px_number_check(PxNumber number, PxNumber *result, GError **error)
{
    PxWide magnitude = { .low = px_magnitude(number.coefficient) };

    return finish(number.coefficient < 0, magnitude, number.exponent, result, error);
}

/* Neither is zero, and `coarse` has the larger exponent. */
static bool
add_wide(PxNumber coarse, PxNumber fine, PxNumber *result, GError **error)
{
    bool negative = coarse.coefficient < 0;
    bool opposed = negative != (fine.coefficient < 0);
    PxUint128 leading = px_magnitude(coarse.coefficient);
    PxWide second = { .low = px_magnitude(fine.coefficient) };
    int gap = coarse.exponent - fine.exponent;
    int shift = MIN(gap, 75 - px_digit_count(leading));
    PxWide first = px_wide_shift(leading, shift);

    /* Digits that far down only decide the rounding, for which the sum's floor is enough. */
    if (gap > shift) {
        second.low -= opposed;
        second.low = gap - shift > 38 ? 0 : second.low / px_wide_powers[gap - shift];
        second.low += opposed;
    }
    if (!opposed) {
        first.low += second.low;
        first.high += first.low < second.low;
    } else if (px_wide_below(first, second)) {
        first.low = second.low - first.low;
        negative = !negative;
    } else {
        first.high -= first.low < second.low;
        first.low -= second.low;
    }
    return finish(negative, first, coarse.exponent - shift, result, error);
}

bool
px_number_add(PxNumber left, PxNumber right, PxNumber *result, GError **error)
{
    PxNumber coarse = left.exponent >= right.exponent ? left : right;
    PxNumber fine = left.exponent >= right.exponent ? right : left;
    int gap = coarse.exponent - fine.exponent;
    PxNumber sum = fine;

    if (gap > 0 && gap <= PX_LARGEST_SCALE && is_short(coarse.coefficient)) {
        coarse.coefficient = (PxInt128)(int64_t)coarse.coefficient * px_powers_of_ten[gap];
        coarse.exponent = fine.exponent;
    }
    if (coarse.exponent == fine.exponent &&
        !__builtin_add_overflow(coarse.coefficient, fine.coefficient, &sum.coefficient) &&
        px_magnitude(sum.coefficient) < COEFFICIENT_BOUND)
        return check_range(sum, result, error);
    if (coarse.coefficient == 0 || fine.coefficient == 0)
        return px_number_check(coarse.coefficient == 0 ? fine : coarse, result, error);
    return add_wide(coarse, fine, result, error);
}

bool
px_number_subtract(PxNumber left, PxNumber right, PxNumber *result, GError **error)
{
    return px_number_add(left, px_number_negate(right), result, error);
}

bool
px_number_multiply(PxNumber left, PxNumber right, PxNumber *result, GError **error)
{
    int exponent = left.exponent + right.exponent;

    if (is_short(left.coefficient) && is_short(right.coefficient)) {
        PxInt128 product = (PxInt128)(int64_t)left.coefficient * (int64_t)right.coefficient;

        return check_range((PxNumber){ product, exponent }, result, error);
    }
    return finish((left.coefficient < 0) != (right.coefficient < 0),
                  px_wide_product(px_magnitude(left.coefficient), px_magnitude(right.coefficient)),
                  exponent, result, error);
}

bool
px_number_divide(PxNumber left, PxNumber right, PxNumber *result, GError **error)
{
    PxUint128 dividend = px_magnitude(left.coefficient);
    PxUint128 divisor = px_magnitude(right.coefficient);

    if (divisor == 0)
        return px_fail(error, 1476, "divisor is equal to zero");
    /* A sum kept in 128 bits can have a 39th digit. */
    if (dividend >= COEFFICIENT_BOUND || divisor >= COEFFICIENT_BOUND)
        return px_number_check(left, &left, error) && px_number_check(right, &right, error) &&
               px_number_divide(left, right, result, error);

    /* Shift so that the quotient has exactly 38 digits. */
    int dividend_room = PX_NUMBER_DIGITS - px_digit_count(dividend);
    int divisor_room = PX_NUMBER_DIGITS - px_digit_count(divisor);
    PxUint128 aligned = dividend * px_wide_powers[dividend_room];
    int shift = PX_NUMBER_DIGITS - divisor_room -
                (aligned >= divisor * px_wide_powers[divisor_room] ? 1 : 0);
    PxUint128 rest;
    PxUint128 digits =
        px_wide_divide(px_wide_product(aligned, px_wide_powers[shift]), divisor, &rest);
    PxNumber quotient =
        round_quotient((left.coefficient < 0) != (right.coefficient < 0), digits, rest, divisor,
                       left.exponent - right.exponent - dividend_room - shift);

    return check_range(rest == 0 ? px_number_normalize(quotient) : quotient, result, error);
}

PxNumber
px_number_round(PxNumber number, int places, PxRounding rounding)
{
    int dropped = -places - number.exponent;

    if (dropped <= 0)
        return number;

    bool negative = number.coefficient < 0;
    PxUint128 rest = px_magnitude(number.coefficient);
    PxUint128 kept = 0;
    if (dropped <= PX_NUMBER_DIGITS) {
        kept = px_wide_divide((PxWide){ .low = rest }, px_wide_powers[dropped], &rest);
        kept += rounding == PX_ROUND_HALF_AWAY && rest >= px_wide_powers[dropped] / 2;
    }
    kept += rest != 0 && rounding == (negative ? PX_ROUND_FLOOR : PX_ROUND_CEILING);
    return make_number(negative, kept, -places);
}

PxNumber
px_number_modulo(PxNumber left, PxNumber right)
{
    if (left.exponent == right.exponent && right.coefficient != 0)
        return (PxNumber){ left.coefficient % right.coefficient, left.exponent };
    if (left.coefficient == 0 || right.coefficient == 0 || compare_magnitudes(left, right) < 0)
        return left;

    int exponent = MIN(left.exponent, right.exponent);
    PxUint128 divisor = px_magnitude(right.coefficient) * px_wide_powers[right.exponent - exponent];
    PxUint128 rest = px_magnitude(left.coefficient) % divisor;
    for (int gap = left.exponent - exponent; gap > 0; gap -= PX_NUMBER_DIGITS)
        px_wide_divide(px_wide_shift(rest, MIN(gap, PX_NUMBER_DIGITS)), divisor, &rest);
    return make_number(left.coefficient < 0, rest, exponent);
}

int64_t
px_number_to_integer(PxNumber number)
{
    int64_t integer;

    if (px_number_to_scaled(px_number_round(number, 0, PX_ROUND_TO_ZERO), 0, &integer))
        return integer;
    return number.coefficient < 0 ? INT64_MIN : INT64_MAX;
}
