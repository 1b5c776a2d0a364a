/*
 * stop.h - the flag through which any thread asks long work to give up.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

typedef atomic_bool PxStop;

/* Rows between two looks at the flag, in loops that are not cut into batches anyway. */
#define PX_STOP_STRIDE ((size_t)1 << 18)

static inline bool
px_stopped(const PxStop *stop)
{
    return atomic_load_explicit(stop, memory_order_relaxed);
}
