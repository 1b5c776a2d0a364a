/*
 * hardship.h - a statement for each operator that keeps rows, run while something goes wrong.
 *
 * Every attempt must give the right answer or the expected error, leave the tables as they were if
 * it fails, leak no memory and hold no server. For the test's own thread.
 */
#pragma once

#include "tests/session/client.h"

typedef struct {
    const char *sql;
    bool spills; /* with the least pga_aggregate_target */
} Statement;

typedef struct {
    const Statement *statement;
    int step;
    GError *error;
    bool was_struck; /* there is another step to try, even if the statement survived this one */
} Attempt;

/* Runs the statement under a hardship that eases as the step grows from 0. Returns its answer. */
typedef char *(*Hardship)(Attempt *attempt);
char *with_ease(Attempt *attempt);

/* Eases the hardship until each statement succeeds. Returns how many attempts failed with `code`.
 */
int endure(Hardship hardship, int code, bool spillers_only);

/* Sets the session to run serially, natively in parallel, or in parallel under emulation. */
#define MODE_COUNT 3
void choose_mode(size_t mode);
