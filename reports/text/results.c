/*
 * results.c - what `run` prints when it has finished.
 */
#include "reports/text/results.h"

#include "diagnosis/diagnosis.h"
#include "reports/text/tables.h"
#include "reports/text/wording.h"

#include <inttypes.h>

enum {
    INDENT = 2,
    HANGING_INDENT = 4
};

static void
write_extra_grid(GString *output, const PxGrid *grid, const PxStyle *style)
{
    if (grid == NULL)
        return;
    g_string_append_c(output, '\n');
    px_grid_write(grid, output, style, INDENT);
}

static void
write_subject(GString *output, const PxStyle *style, PxTone tone, const char *subject,
              const PxResult *result)
{
    g_string_append_printf(output, "\n%*s", INDENT, "");
    px_append_toned(output, style, tone, "%s", subject);
    px_append_toned(output, style, PX_TONE_PLAIN, " in %s", result->name);
    if (result->run->id > 0)
        px_append_toned(output, style, PX_TONE_FAINT, " (run %" PRId64 ")", result->run->id);
    g_string_append_c(output, '\n');
}

static void
write_mishap(GString *output, const PxResult *result, const PxStyle *style)
{
    const PxRun *run = result->run;
    g_autofree char *status = px_status_text(run);
    g_autofree char *projection = px_projection_text(run);

    if (run->status == PX_RUN_OK || (run->message == NULL && projection == NULL))
        return;
    write_subject(output, style, px_status_tone(run), status, result);
    if (run->message != NULL)
        px_append_indented(output, HANGING_INDENT, run->message);
    if (projection != NULL)
        px_append_wrapped(output, style, HANGING_INDENT, projection);
}

/* The table says which runs have which finding, so each kind is explained once. */
static void
write_new_findings(GString *output, const PxResult *result, GHashTable *explained,
                   const PxStyle *style)
{
    for (guint i = 0; i < result->run->findings->len; i++) {
        const PxFinding *finding = result->run->findings->pdata[i];

        if (!g_hash_table_add(explained, finding->id))
            continue;

        g_autofree char *advice = g_strconcat("Advice: ", finding->advice, NULL);
        bool critical = finding->severity == PX_SEVERITY_CRITICAL;

        write_subject(output, style, critical ? PX_TONE_BAD : PX_TONE_WARNING, finding->id, result);
        if (finding->evidence != NULL)
            px_append_wrapped(output, style, HANGING_INDENT, finding->evidence);
        if (finding->advice != NULL)
            px_append_wrapped(output, style, HANGING_INDENT, advice);
    }
}

static void
write_study(GString *output, const PxStudy *study, const PxStyle *style)
{
    g_autoptr(PxGrid) results = px_results_grid(study);
    g_autoptr(PxGrid) clients = px_clients_grid(study);
    g_autoptr(PxGrid) gains = px_gains_grid(study);
    g_autoptr(GPtrArray) cautions = px_study_cautions(study);
    g_autoptr(GHashTable) explained = g_hash_table_new(g_str_hash, g_str_equal);
    const PxRun *first = study->first;

    px_append_toned(output, style, PX_TONE_STRONG, "%s", first->workload);
    if (first->title != NULL && !g_str_equal(first->title, first->workload))
        px_append_toned(output, style, PX_TONE_PLAIN, ": %s", first->title);
    if (first->setup_ms > 0)
        px_append_toned(output, style, PX_TONE_FAINT, " (set-up %s)",
                        px_milliseconds_text(first->setup_ms).text);
    g_string_append(output, "\n\n");
    px_grid_write(results, output, style, INDENT);
    write_extra_grid(output, clients, style);
    write_extra_grid(output, gains, style);
    for (guint i = 0; i < study->results->len; i++) {
        write_mishap(output, study->results->pdata[i], style);
        write_new_findings(output, study->results->pdata[i], explained, style);
    }
    if (cautions->len > 0)
        g_string_append_c(output, '\n');
    for (guint i = 0; i < cautions->len; i++)
        px_append_wrapped(output, style, INDENT, cautions->pdata[i]);
}

void
px_write_results(GString *output, const GPtrArray *runs, const PxStyle *style)
{
    if (style->format != PX_OUTPUT_TABLE) {
        px_write_listing(output, runs, style, PX_RUN_SUMMARY);
        return;
    }

    g_autoptr(GPtrArray) studies = px_studies_new(runs);

    for (guint i = 0; i < studies->len; i++) {
        if (i > 0)
            g_string_append_c(output, '\n');
        write_study(output, studies->pdata[i], style);
    }
}
