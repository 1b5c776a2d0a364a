/*
 * run_json.h - a run to and from JSON: the one form that the store keeps and commands print.
 *
 * Every key of the parts asked for is written, as null when it is unknown. Any thread may call.
 */
#pragma once

#include "workloads/runner/run.h"

#include <jansson.h>

typedef enum {
    PX_RUN_SUMMARY = 1 << 0, /* settings, samples, answer, findings, build and host */
    PX_RUN_DETAIL = 1 << 1,  /* explanations, the statement, profiles and the timeline */
    PX_RUN_SCRIPT = 1 << 2,
    PX_RUN_WHOLE = PX_RUN_SUMMARY | PX_RUN_DETAIL | PX_RUN_SCRIPT,
} PxRunParts;

/* Returns a new reference. */
json_t *px_run_to_json(const PxRun *run, PxRunParts parts);

/* Reads whichever parts are there. Returns NULL with an error that names the key at fault. */
PxRun *px_run_from_json(const json_t *json, GError **error);

/* A JSON string with invalid UTF-8 replaced, or null for NULL. Returns a new reference. */
json_t *px_json_text(const char *text);

/* A JSON number, or null for a figure that is negative or not finite. Likewise. */
json_t *px_json_figure(double figure);

/* Appends JSON. `flags` are Jansson's, such as JSON_INDENT(2). */
void px_json_append(GString *output, const json_t *json, size_t flags);

/* As 2027-01-02T06:18:24.000123Z, which sorts as text. The caller frees it. */
char *px_timestamp_text(int64_t microseconds);
