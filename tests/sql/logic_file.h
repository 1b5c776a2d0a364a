/*
 * logic_file.h - runs tests in the sqllogictest format, which docs/testing.md describes.
 */
#pragma once

#include <glib.h>
#include <stddef.h>

typedef struct {
    size_t passed;
    size_t failed;
} LogicTally;

/* Runs the records of `text` on a fresh instance, and describes each failure in `report`. */
LogicTally logic_run(const char *name, const char *text, const char *dop, GString *report);
