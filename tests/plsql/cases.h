/*
 * cases.h - tables of statements, each with what it should give.
 */
#pragma once

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

/* `expected` is a pattern in which * stands for any text. */
typedef struct {
    const char *text;
    const char *expected;
} Case;

/* Runs all the cases in turn, and then fails if any gave something else. */
void check_cases(const char *(*run)(void *state, const char *text), void *state, const Case *cases,
                 size_t count);

/* In a test whose file has a function `run`. */
#define CHECK(cases) check_cases(run, *state, cases, G_N_ELEMENTS(cases))
