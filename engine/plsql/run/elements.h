/*
 * elements.h - a collection's elements by key, with none of PL/SQL's rules. For collection.c.
 *
 * A key is an INTEGER or text cell.
 */
#pragma once

#include "plsql/run/collection.h"

PxCollection *px_elements_new(PxAccount *account, size_t width);
void px_elements_free(PxCollection *collection);

/* Removes all elements and keeps the array. */
void px_elements_clear(PxCollection *collection);

/* These two return NULL at the memory limit. */
PxCollection *px_elements_copy(PxAccount *account, const PxCollection *origin);
PxCell *px_elements_add(PxAccount *account, PxCollection *collection, const PxCell *key);

/* Adds elements with consecutive keys that are not in use. False at the memory limit. */
bool px_elements_add_run(PxAccount *account, PxCollection *collection, int64_t first, size_t count);

PxCell *px_elements_find(const PxCollection *collection, const PxCell *key);

/* Does nothing if there is no such key. False at the memory limit. */
bool px_elements_remove(PxAccount *account, PxCollection *collection, const PxCell *key);

/*
 * The nearest key after or before `key`, or from the far end if that is NULL. It borrows its text
 * from the collection, and is NULL when there is none.
 */
PxCell px_elements_neighbour(const PxCollection *collection, const PxCell *key, bool after);
