/*
 * conclusion.c - the card that opens the report for each workload.
 */
#include "reports/html/sections.h"

#include "diagnosis/diagnosis.h"
#include "reports/text/wording.h"

#include <math.h>

enum {
    MOST_ROWS = 4,
    MOST_FIXES = 3
};

typedef struct {
    const PxResult *result;
    PxGain gain;
} Fix;

static const char *
title_of(const PxRun *run)
{
    return run->variant_title != NULL ? run->variant_title : run->variant;
}

static void
write_link(GString *page, const PxResult *result, const char *text)
{
    g_autofree char *anchor = px_html_anchor(result);

    px_html(page, "<a href=\"#%s\">%s</a>", anchor, text);
}

static double
merit(const Fix *fix)
{
    return fix->gain.tone == PX_TONE_GOOD ? fmax(fix->gain.factor, 1) : 0;
}

static int
compare_fixes(const void *left, const void *right)
{
    return (merit(left) < merit(right)) - (merit(left) > merit(right));
}

static void
clear_fix(void *fix)
{
    px_gain_clear(&((Fix *)fix)->gain);
}

/* Best first. */
static GArray *
fixes_of(const PxStudy *study, const PxResult *trouble)
{
    GArray *fixes = g_array_new(false, false, sizeof(Fix));

    g_array_set_clear_func(fixes, clear_fix);
    for (guint i = 0; i < study->results->len; i++) {
        Fix fix = { .result = study->results->pdata[i] };

        if (fix.result->trouble == trouble)
            fix.gain = px_gain_of(fix.result);
        if (fix.gain.headline != NULL)
            g_array_append_val(fixes, fix);
    }
    g_array_sort(fixes, compare_fixes);
    return fixes;
}

static bool
has_fixes(const PxStudy *study, const PxResult *result)
{
    g_autoptr(GArray) fixes = fixes_of(study, result);

    return fixes->len > 0;
}

static bool
is_troubled(const PxStudy *study, const PxResult *result)
{
    for (guint i = 0; result->trouble == NULL && i < result->run->findings->len; i++) {
        const PxFinding *finding = result->run->findings->pdata[i];

        if (finding->severity != PX_SEVERITY_INFO && !g_str_equal(finding->id, "oversubscribed"))
            return true;
    }
    return has_fixes(study, result) || px_run_failed(result->run);
}

/* Of a variant's points: a failure, else one with a fix, else the highest DOP within the cores. */
static bool
speaks_better(const PxStudy *study, const PxResult *candidate, const PxResult *current)
{
    if (px_run_failed(candidate->run) != px_run_failed(current->run))
        return px_run_failed(candidate->run);
    if (has_fixes(study, candidate) != has_fixes(study, current))
        return has_fixes(study, candidate);
    return candidate->run->point.dop > current->run->point.dop &&
           candidate->run->point.dop <= candidate->run->host.cores;
}

static int
failures_first(const void *left, const void *right)
{
    return px_run_failed((*(PxResult *const *)right)->run) -
           px_run_failed((*(PxResult *const *)left)->run);
}

/* One point of each variant that has something wrong. */
static GPtrArray *
troubles_of(const PxStudy *study)
{
    GPtrArray *troubles = g_ptr_array_new();

    for (guint i = 0; i < study->results->len; i++) {
        PxResult *result = study->results->pdata[i];
        const PxResult *last = troubles->len > 0 ? troubles->pdata[troubles->len - 1] : NULL;

        if (!is_troubled(study, result))
            continue;
        if (last == NULL || !g_str_equal(last->run->variant, result->run->variant))
            g_ptr_array_add(troubles, result);
        else if (speaks_better(study, result, last))
            troubles->pdata[troubles->len - 1] = result;
    }
    g_ptr_array_sort(troubles, failures_first);
    return troubles;
}

static void
write_problem(GString *page, const PxResult *trouble, const PxFinding *finding)
{
    const PxRun *run = trouble->run;

    g_string_append(page, "<div class=\"problem\"><p class=\"lead\">");
    write_link(page, trouble, title_of(run));
    g_string_append(page, "</p><p class=\"faint\">");
    if (px_run_failed(run))
        px_html_badge(page, PX_TONE_BAD, px_run_status_name(run->status));
    px_html_finding_badges(page, run);
    if (px_run_failed(run) && run->message != NULL)
        px_html(page, "%s", run->message);
    else if (finding != NULL && finding->evidence != NULL)
        px_html(page, "%s", finding->evidence);
    g_string_append(page, "</p></div>\n");
}

static void
write_trouble(GString *page, const PxStudy *study, const PxResult *trouble)
{
    g_autoptr(GArray) fixes = fixes_of(study, trouble);
    const GPtrArray *findings = trouble->run->findings;
    const PxFinding *finding = findings->len > 0 ? findings->pdata[0] : NULL;

    g_string_append(page, "<div class=\"case\">");
    write_problem(page, trouble, finding);
    g_string_append(page, "<div>");
    for (guint i = 0; i < MIN(fixes->len, MOST_FIXES); i++) {
        const Fix *fix = &g_array_index(fixes, Fix, i);

        g_string_append(page, "<div class=\"fix\"><p>");
        write_link(page, fix->result, title_of(fix->result->run));
        px_html(page, "</p><p class=\"gain\"><b class=\"%s\">%s</b> <span>%s%s</span></p></div>\n",
                px_html_tone(fix->gain.tone), fix->gain.headline, fix->gain.detail,
                px_run_oversubscribed(fix->result->run) ? "; oversubscribed" : "");
    }
    if (fixes->len > MOST_FIXES)
        px_html(page, "<p class=\"more\">%u more under Fixes, below.</p>", fixes->len - MOST_FIXES);
    if (fixes->len == 0 && finding != NULL && finding->advice != NULL)
        px_html(page, "<p class=\"advice\"><b>Advice, not measured here.</b> %s</p>",
                finding->advice);
    g_string_append(page, "</div></div>\n");
}

static void
write_all_clear(GString *page, const PxStudy *study)
{
    const PxResult *scaled = NULL;
    const PxResult *slowest = NULL;
    bool diagnosed = false;

    for (guint i = 0; i < study->results->len; i++) {
        const PxResult *result = study->results->pdata[i];

        diagnosed |= result->run->profiles->len > 0;
        if (result->speedup > (scaled != NULL ? scaled->speedup : 1))
            scaled = result;
        if (px_run_timed(result->run) &&
            (slowest == NULL || result->summary.median > slowest->summary.median))
            slowest = result;
    }
    px_html(page, "<p class=\"clear\">%s",
            diagnosed ? "None of the checks found a problem." : "No plan was there to diagnose.");
    if (slowest != NULL)
        px_html(page, " %s%s took %s.", study->results->len > 1 ? "The slowest point, " : "",
                slowest->name, px_milliseconds_text(slowest->summary.median).text);
    if (scaled != NULL)
        px_html(page, " The best speed-up was %s, by %s.", px_factor_text(scaled->speedup).text,
                scaled->name);
    g_string_append(page, "</p>\n");
}

void
px_html_conclusion(GString *page, const PxStudy *study, guint number)
{
    g_autoptr(GPtrArray) troubles = troubles_of(study);
    const PxRun *first = study->first;

    px_html(page, "<article class=\"card\"><h3><a href=\"#workload-%u\">%s</a> ", number,
            first->title != NULL ? first->title : first->workload);
    px_html(page, "<code>%s</code></h3>\n", first->workload);
    if (troubles->len == 0)
        write_all_clear(page, study);
    else
        g_string_append(page,
                        "<div class=\"case heads\"><div>What went wrong</div>"
                        "<div class=\"fix\"><p>Fix</p><p class=\"gain\">Gain</p></div></div>\n");
    for (guint i = 0; i < MIN(troubles->len, MOST_ROWS); i++)
        write_trouble(page, study, troubles->pdata[i]);
    if (troubles->len > MOST_ROWS)
        px_html(page, "<p class=\"more\"><a href=\"#workload-%u\">%u more with findings</a></p>\n",
                number, troubles->len - MOST_ROWS);
    g_string_append(page, "</article>\n");
}
