/*
 * bounds.h - the least and greatest of some integers. Any thread may call.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    int64_t lowest;
    int64_t highest;
} PxBounds;

/* For no values, lowest is above highest. */
PxBounds px_bounds_of(const int64_t *values, size_t count);
