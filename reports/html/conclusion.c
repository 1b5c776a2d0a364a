/*
 * conclusion.c - the card that opens the report for each workload.
 */
#include "reports/html/sections.h"

#include "diagnosis/diagnosis.h"
#include "reports/text/wording.h"

#include <math.h>

enum {
    MOST_ROWS = 4,
    MOST_FIXES = 2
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
    return (result->trouble == NULL && px_run_has_warning(result->run)) ||
           has_fixes(study, result) || px_run_failed(result->run);
}

/* A failure comes before a trouble with a measured fix, and that before one with only advice. */
static int
urgency(const PxStudy *study, const PxResult *result)
{
    return px_run_failed(result->run) ? 2 : has_fixes(study, result);
}

static int
compare_urgency(const void *left, const void *right, void *study)
{
    return urgency(study, *(PxResult *const *)right) - urgency(study, *(PxResult *const *)left);
}

/* Of a variant's points: the most urgent, else the highest DOP within the cores. */
static bool
speaks_better(const PxStudy *study, const PxResult *candidate, const PxResult *current)
{
    if (urgency(study, candidate) != urgency(study, current))
        return urgency(study, candidate) > urgency(study, current);
    return candidate->run->point.dop > current->run->point.dop &&
           candidate->run->point.dop <= candidate->run->host.cores;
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
    g_ptr_array_sort_with_data(troubles, compare_urgency, (void *)study);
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
        px_html(page, "</p><p class=\"gain\"><b class=\"%s\">%s</b> <span>%s</span></p></div>\n",
                px_html_tone(fix->gain.tone), fix->gain.headline, fix->gain.detail);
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
    guint shown = 0;

    px_html(page, "<article class=\"card\"><h3><a href=\"#workload-%u\">%s</a> ", number,
            first->title != NULL ? first->title : first->workload);
    px_html(page, "<code>%s</code></h3>\n", first->workload);
    if (troubles->len == 0)
        write_all_clear(page, study);
    else
        g_string_append(page,
                        "<div class=\"case heads\"><div>What went wrong</div>"
                        "<div class=\"fix\"><p>Fix</p><p class=\"gain\">Gain</p></div></div>\n");
    for (; shown < MIN(troubles->len, MOST_ROWS); shown++) {
        if (urgency(study, troubles->pdata[0]) > 0 && urgency(study, troubles->pdata[shown]) == 0)
            break;
        write_trouble(page, study, troubles->pdata[shown]);
    }
    for (guint i = shown; i < troubles->len; i++) {
        const PxResult *trouble = troubles->pdata[i];

        g_string_append(page, i == shown ? "<p class=\"more also\">Also see " : ", ");
        write_link(page, trouble, trouble->run->variant);
    }
    if (shown < troubles->len)
        g_string_append(page, ".</p>\n");
    g_string_append(page, "</article>\n");
}
