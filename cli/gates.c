#include "cli/gates.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/input.h"
#include "cli/cli.h"
#include "diagnosis/diagnosis.h"
#include "reports/store/run_json.h"

#define LARGEST_BASELINE_MB 1024

/* How much is spilled depends on how the servers happen to share the rows. */
#define SPILL_TOLERANCE 1.5

bool
px_gates_forbid(PxGates *gates, char **lists, GError **error)
{
    g_autofree char *all = g_strjoinv(",", lists);

    gates->findings = g_strsplit(all, ",", -1);
    for (char **id = gates->findings; *id != NULL; id++) {
        g_autoptr(GString) known = g_string_new("any");

        if (px_finding_id_exists(g_strstrip(*id)) || g_str_equal(*id, "any"))
            continue;
        for (size_t i = 0; px_finding_id(i) != NULL; i++)
            g_string_append_printf(known, ", %s", px_finding_id(i));
        return px_fail_input(error, "there is no finding '%s'; there are %s", *id, known->str);
    }
    return *gates->findings != NULL || px_fail_input(error, "name a finding");
}

static char *
name_of(const PxRun *run)
{
    g_autofree char *point = px_point_describe(&run->point);

    return g_strdup_printf("%s %s (%s)", run->workload, run->variant, point);
}

static bool
index_runs(PxGates *gates, const json_t *runs, GError **error)
{
    gates->baseline =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)px_run_free);
    if (json_array_size(runs) == 0)
        return px_fail_input(error, "it has no runs; make one with pxbench run --format json");
    for (size_t i = 0; i < json_array_size(runs); i++) {
        PxRun *run = px_run_from_json(json_array_get(runs, i), error);

        if (run == NULL)
            return false;
        g_hash_table_insert(gates->baseline, name_of(run), run);
    }
    return true;
}

bool
px_gates_read_baseline(PxGates *gates, const char *path, GError **error)
{
    g_autoptr(GString) text = px_input_read(path, LARGEST_BASELINE_MB, error);
    json_error_t fault;

    if (text == NULL)
        return false;
    g_string_erase(text, 0, g_str_has_prefix(text->str, "\xEF\xBB\xBF") ? 3 : 0);

    json_t *json = json_loadb(text->str, text->len, 0, &fault);

    if (json == NULL)
        return px_fail_input(error, "%s:%d:%d: not JSON: %s", path, fault.line, fault.column,
                             fault.text);

    bool read = index_runs(gates, json_object_get(json, "runs"), error);

    json_decref(json);
    if (!read)
        g_prefix_error(error, "%s: ", path);
    return read;
}

static void
compare_figure(GString *faults, const char *name, int64_t before, int64_t after)
{
    if (before != after)
        g_string_append_printf(faults, "; %s changed from %" PRId64 " to %" PRId64, name, before,
                               after);
}

static void
compare_with(GString *faults, const PxRun *earlier, const PxRun *run)
{
    double smaller = (double)MIN(earlier->temp_bytes, run->temp_bytes);

    if (earlier->status != run->status) {
        g_string_append_printf(faults, "; the status changed from %s to %s",
                               px_run_status_name(earlier->status),
                               px_run_status_name(run->status));
        return;
    }
    if (g_strcmp0(earlier->plan_digest, run->plan_digest) != 0)
        g_string_append(faults, "; the plan changed");
    /* How far a stopped statement got, and who got the servers in a crowd, is up to the clock. */
    if (run->status == PX_RUN_TIMEOUT || run->client_groups->len > 0)
        return;
    compare_figure(faults, "the granted DOP", earlier->dop_granted, run->dop_granted);
    compare_figure(faults, "rows processed", earlier->rows_processed, run->rows_processed);
    if ((double)MAX(earlier->temp_bytes, run->temp_bytes) > MAX(smaller, 0) * SPILL_TOLERANCE)
        compare_figure(faults, "the spill in bytes", earlier->temp_bytes, run->temp_bytes);
}

static bool
is_forbidden(const PxGates *gates, const PxFinding *finding)
{
    const char *const *ids = (const char *const *)gates->findings;

    return ids != NULL && (g_strv_contains(ids, finding->id) ||
                           (g_strv_contains(ids, "any") && finding->severity > PX_SEVERITY_INFO));
}

static bool
passes(const PxGates *gates, const PxRun *run)
{
    g_autofree char *name = name_of(run);
    g_autoptr(GString) faults = g_string_new(NULL);
    const PxRun *earlier = gates->baseline ? g_hash_table_lookup(gates->baseline, name) : NULL;

    for (guint i = 0; i < run->findings->len; i++) {
        const PxFinding *finding = run->findings->pdata[i];

        if (is_forbidden(gates, finding))
            g_string_append_printf(faults, "; it has the finding %s", finding->id);
    }
    if (earlier != NULL)
        compare_with(faults, earlier, run);
    else if (gates->baseline != NULL && run->status != PX_RUN_SKIPPED)
        g_string_append(faults, "; the baseline has no run at this point");
    if (faults->len > 0)
        px_cli_note("%s fails the gate:%s", name, faults->str + 1);
    return faults->len == 0;
}

bool
px_gates_pass(const PxGates *gates, const GPtrArray *runs)
{
    bool all = true;

    for (guint i = 0; i < runs->len; i++)
        all &= passes(gates, runs->pdata[i]);
    return all;
}

void
px_gates_clear(PxGates *gates)
{
    g_strfreev(gates->findings);
    g_clear_pointer(&gates->baseline, g_hash_table_unref);
}
