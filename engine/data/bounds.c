#include "data/bounds.h"

#include "base/compiler.h"

PX_KERNEL static PxBounds
find_bounds(const int64_t *values, size_t count)
{
    int64_t lowest = INT64_MAX;
    int64_t highest = INT64_MIN;

    for (size_t i = 0; i < count; i++) {
        lowest = values[i] < lowest ? values[i] : lowest;
        highest = values[i] > highest ? values[i] : highest;
    }
    return (PxBounds){ lowest, highest };
}

PxBounds
px_bounds_of(const int64_t *values, size_t count)
{
    return find_bounds(values, count);
}
