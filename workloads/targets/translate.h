/*
 * translate.h - a statement as it is sent to another engine. Any thread may call.
 *
 * It changes single words only: a few of Oracle's that have an exact equal there, claimed names,
 * and bind variables. Anything more takes a workload's "--@ on DIALECT:".
 */
#pragma once

#include "workloads/targets/scratch.h"

/* Gives the text of a bind variable, or NULL. */
typedef const char *PxBindLookup(const void *binds, const char *name);

typedef struct {
    const char *dialect;
    const PxScratch *scratch;
    PxBindLookup *lookup;
    const void *binds;
} PxTranslation;

/* The caller frees it. */
char *px_translate(const PxTranslation *translation, const char *sql);
