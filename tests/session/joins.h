/*
 * joins.h - every kind of join, checked against a comparison of every pair of rows.
 */
#pragma once

#include <stdbool.h>

/* Whether the large tables get every combination, instead of a sample. */
extern bool checks_every_join;

/* Each method under every setting, with and without NULLs, and with an empty side. */
void test_small_joins(void **state);

/* Hash and merge joins of tables that spill, with one very hot key. */
void test_large_joins(void **state);
