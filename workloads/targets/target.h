/*
 * target.h - another SQL engine that a workload can run on.
 *
 * A target is named NAME or NAME:ARGUMENT. To add one, define a driver and list it in target.c. One
 * thread at a time may use a target, except to cancel. Errors are PX_INPUT_ERROR.
 */
#pragma once

#include "workloads/targets/answer.h"

typedef struct PxTargetDriver PxTargetDriver;

/* The first member of a driver's own state. */
typedef struct {
    const PxTargetDriver *driver;
    const char *dialect; /* picks a workload's "--@ on DIALECT:" spellings */
    char *version;
    bool lost; /* it has died with its tables, and can only be closed */
} PxTarget;

struct PxTargetDriver {
    const char *name;
    PxTarget *(*open)(const char *argument, GError **error); /* the argument may be NULL */
    void (*close)(PxTarget *target);
    bool (*set_dop)(PxTarget *target, int dop, GError **error);

    /* Adds any rows to `answer`, and gives the statement's time as the engine reports it. */
    bool (*execute)(PxTarget *target, const char *sql, PxAnswer *answer, double *milliseconds,
                    GError **error);

    /* The engine's own plan text, for the caller to free, or NULL. */
    char *(*explain)(PxTarget *target, const char *sql);

    /* They bracket a sample that writes: `restore` undoes all that was done since `mark`. */
    bool (*mark)(PxTarget *target, GError **error);
    bool (*restore)(PxTarget *target, GError **error);

    /* Makes the `execute` in progress fail. Any thread, and perhaps several times. */
    void (*cancel)(PxTarget *target);
};

extern const PxTargetDriver px_duckdb_driver;

/* The name of pxbench's own engine, which needs no driver. */
#define PX_BUILTIN_TARGET "builtin"

/* Whether there is such a target, installed or not. */
bool px_target_check(const char *name, GError **error);

PxTarget *px_target_open(const char *name, GError **error);
void px_target_close(PxTarget *target);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PxTarget, px_target_close)
