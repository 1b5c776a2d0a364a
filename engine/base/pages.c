/*
 * Small blocks come from malloc. Medium ones are carved, by size class, from slabs. Slabs and
 * large blocks are runs of huge pages. Free runs are kept in address order and joined with
 * their neighbours, so memory freed in one shape serves the next request in another.
 */
#include "base/pages.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)
#define SLAB_HEADER ((size_t)64)
#define HEADROOM ((size_t)512)
#define LARGEST_MEDIUM (((size_t)1 << 20) + HEADROOM)
#define CLASS_COUNT 96

/* What is left over at a slab's end is then a small share of it. */
#define FEWEST_SLAB_BLOCKS 15

/* A medium block is preceded by its slab's address, padded to a cache line. */
#define SLAB_LINK ((size_t)64)

/* Sanitizers watch malloc's blocks only. */
#ifdef PX_SANITIZED
#define LARGEST_SMALL SIZE_MAX
#else
#define LARGEST_SMALL ((size_t)8 << 10)
#endif

typedef struct Run {
    struct Run *next;
    size_t size;
} Run;

typedef struct Slab {
    struct Slab *next; /* among its class's slabs that have room */
    struct Slab *previous;
    void *free_blocks;
    size_t size;
    size_t carved; /* offset of the first byte never handed out */
    size_t live;
} Slab;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Run *free_runs;
static Slab *open_slabs[CLASS_COUNT];
static atomic_size_t kept_bytes;

static size_t
whole_pages(size_t size)
{
    return (size + HUGE_PAGE - 1) & ~(HUGE_PAGE - 1);
}

static Slab **
slab_link(void *block)
{
    return (Slab **)((char *)block - SLAB_LINK);
}

static void *
map_run(size_t size)
{
    char *mapped =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (mapped == MAP_FAILED)
        return NULL;
    size_t lead = -(uintptr_t)mapped & (HUGE_PAGE - 1);
    if (lead > 0)
        munmap(mapped, lead);
    munmap(mapped + lead + size, HUGE_PAGE - lead);
    madvise(mapped + lead, size, MADV_HUGEPAGE);
    return mapped + lead;
}

static void
unmap_runs_beyond(size_t bytes)
{
    while (free_runs != NULL && kept_bytes > bytes) {
        Run *run = free_runs;

        free_runs = run->next;
        kept_bytes -= run->size;
        munmap(run, run->size);
    }
}

static void *
split_run(Run **link, size_t size)
{
    Run *run = *link;

    run->size -= size;
    kept_bytes -= size;
    if (run->size == 0)
        *link = run->next;
    return (char *)run + run->size;
}

static void give_run(void *block, size_t size);

/* Kept pages that lie in the wrong shape are moved into a new run, which is far cheaper than a
 * fault. */
static void *
assemble_run(size_t size)
{
    char *run = map_run(size);

    if (run == NULL) {
        unmap_runs_beyond(0);
        return map_run(size);
    }
    for (size_t offset = 0; offset < size && free_runs != NULL; offset += HUGE_PAGE) {
        void *page = split_run(&free_runs, HUGE_PAGE);

        if (mremap(page, HUGE_PAGE, HUGE_PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, run + offset) ==
            MAP_FAILED) {
            give_run(page, HUGE_PAGE);
            break;
        }
    }
    return run;
}

static void *
take_run(size_t size)
{
    Run **best = NULL;

    for (Run **link = &free_runs; *link != NULL; link = &(*link)->next) {
        if ((*link)->size >= size && (best == NULL || (*link)->size < (*best)->size))
            best = link;
        if (best != NULL && (*best)->size == size)
            break;
    }
    return best != NULL ? split_run(best, size) : assemble_run(size);
}

static void
join_with_next(Run *run)
{
    if ((char *)run + run->size != (char *)run->next)
        return;
    run->size += run->next->size;
    run->next = run->next->next;
}

static void
give_run(void *block, size_t size)
{
    Run *run = block;
    Run *before = NULL;
    Run **link = &free_runs;

    while (*link != NULL && (uintptr_t)*link < (uintptr_t)run) {
        before = *link;
        link = &before->next;
    }
    run->size = size;
    run->next = *link;
    *link = run;
    kept_bytes += size;
    join_with_next(run);
    if (before != NULL)
        join_with_next(before);
}

/* Four classes per doubling, each with room for headers on top. Rounds *size up to its class. */
static size_t
size_class(size_t *size)
{
    size_t last_byte = *size - HEADROOM - 1;
    unsigned shift = g_bit_storage(last_byte) - 3;
    size_t steps = (last_byte >> shift) + 1;

    *size = (steps << shift) + HEADROOM;
    return (size_t)shift * 4 + steps - 5;
}

static bool
slab_is_full(const Slab *slab, size_t size)
{
    return slab->free_blocks == NULL && slab->carved + SLAB_LINK + size > slab->size;
}

static void
open_slab(Slab *slab, size_t class)
{
    slab->previous = NULL;
    slab->next = open_slabs[class];
    if (slab->next != NULL)
        slab->next->previous = slab;
    open_slabs[class] = slab;
}

static void
close_slab(Slab *slab, size_t class)
{
    if (slab->next != NULL)
        slab->next->previous = slab->previous;
    if (slab->previous != NULL)
        slab->previous->next = slab->next;
    else
        open_slabs[class] = slab->next;
}

static void *
take_medium(size_t *size)
{
    size_t class = size_class(size);
    Slab *slab = open_slabs[class];

    if (slab == NULL) {
        size_t slab_size = whole_pages(SLAB_HEADER + FEWEST_SLAB_BLOCKS * (SLAB_LINK + *size));

        slab = take_run(slab_size);
        if (slab == NULL)
            return NULL;
        *slab = (Slab){ .size = slab_size, .carved = SLAB_HEADER };
        open_slab(slab, class);
    }
    void *block = slab->free_blocks;
    if (block != NULL) {
        slab->free_blocks = *(void **)block;
    } else {
        block = (char *)slab + slab->carved + SLAB_LINK;
        *slab_link(block) = slab;
        slab->carved += SLAB_LINK + *size;
    }
    slab->live++;
    if (slab_is_full(slab, *size))
        close_slab(slab, class);
    return block;
}

static void
give_medium(void *block, size_t size)
{
    size_t class = size_class(&size);
    Slab *slab = *slab_link(block);

    if (slab_is_full(slab, size))
        open_slab(slab, class);
    *(void **)block = slab->free_blocks;
    slab->free_blocks = block;
    if (--slab->live == 0) {
        close_slab(slab, class);
        give_run(slab, slab->size);
    }
}

void *
px_pages_take(size_t *size)
{
    void *block;

    if (*size <= LARGEST_SMALL)
        return malloc(*size);
    pthread_mutex_lock(&lock);
    if (*size <= LARGEST_MEDIUM) {
        block = take_medium(size);
    } else {
        *size = whole_pages(*size);
        block = take_run(*size);
    }
    pthread_mutex_unlock(&lock);
    return block;
}

void
px_pages_give(void *block, size_t size)
{
    if (size <= LARGEST_SMALL) {
        free(block);
        return;
    }
    pthread_mutex_lock(&lock);
    if (size <= LARGEST_MEDIUM)
        give_medium(block, size);
    else
        give_run(block, size);
    pthread_mutex_unlock(&lock);
}

void
px_pages_trim(size_t bytes)
{
    pthread_mutex_lock(&lock);
    unmap_runs_beyond(bytes);
    pthread_mutex_unlock(&lock);
}

size_t
px_pages_kept(void)
{
    return atomic_load_explicit(&kept_bytes, memory_order_relaxed);
}
