/*
 * target_site.c - samples on another engine.
 *
 * Only SQL and DEFINE mean something there. Its tables cannot be forked, so a sample that writes,
 * together with its variant's own set-up, is undone afterwards.
 */
#include <string.h>

#include "base/clock.h"
#include "workloads/runner/site.h"
#include "workloads/script/reader.h"
#include "workloads/script/words.h"
#include "workloads/targets/target.h"

typedef struct {
    PxSite site;
    char *name;
    PxTarget *target;
    PxVariables *variables; /* as the set-up has left them */
    GPtrArray *stages;      /* those that have run, to be run again if the target is lost */
} TargetSite;

/* One pass over some sections. */
typedef struct {
    TargetSite *site;
    const PxCase *self;
    PxVariables *variables;
    PxSample *outcome;
    double timeout;
    PxCase *timed; /* set while the steps are being timed */
    bool answering;
} Pass;

/* It tunes Oracle or pxbench, and changes no result. */
static bool
is_housekeeping(const char *text)
{
    static const char pattern[] =
        "^(commit\\b|alter\\s+(session|system)\\b|alter\\s+table\\s+\\S+\\s+(no)?parallel\\b|"
        "(exec\\w*|begin)\\s+dbms_stats\\.[^;]*(;\\s*end;)?$)";

    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

static void
fail_step(Pass *pass, const PxScriptStep *step, PxRunStatus status, const char *message)
{
    g_autofree char *report = g_strdup_printf("%s:%d: %s", step->source, step->line, message);

    px_sample_fail(pass->outcome, status, report);
}

static void
execute(Pass *pass, const PxScriptStep *step, const char *sql)
{
    PxTarget *target = pass->site->target;
    PxControl *control = pass->site->site.runner->control;
    PxWatch watch = { .cancel = (void (*)(void *))target->driver->cancel, .subject = target };
    g_autoptr(PxAnswer) unwanted = px_answer_new();
    g_autoptr(GError) error = NULL;
    bool answering = pass->answering && px_script_is_query(sql);
    PxAnswer *answer = answering ? pass->outcome->answer : unwanted;
    int64_t started = px_clock_now();
    double milliseconds = 0;

    px_answer_reset(answer);
    px_control_watch(control, &watch, pass->timeout);
    if (!target->driver->execute(target, sql, answer, &milliseconds, &error))
        milliseconds = (double)(px_clock_now() - started) / 1e6;
    px_control_unwatch(control, &watch);
    pass->outcome->answered |= answering;
    if (pass->timed != NULL) {
        pass->outcome->milliseconds += milliseconds;
        px_case_note_statement(pass->timed, sql);
    }
    if (watch.verdict != PX_WATCH_QUIET)
        fail_step(pass, step, px_status_of_verdict(watch.verdict),
                  watch.verdict == PX_WATCH_STOPPED ? "interrupted" : "cancelled at the timeout");
    else if (error != NULL && (pass->answering || !px_step_may_fail(step)))
        fail_step(pass, step, PX_RUN_ERROR, error->message);
    else if (pass->timed != NULL && pass->timed->taken == 0 && answering) {
        g_free(pass->timed->run->target_plan);
        pass->timed->run->target_plan = target->driver->explain(target, sql);
    }
}

static void
run_step(Pass *pass, const PxScriptStep *step)
{
    const char *spelling =
        px_workload_spelling(pass->self->job->workload, step, pass->site->target->dialect);
    bool respelt = spelling != step->text;
    g_autoptr(GError) error = NULL;
    PxOffset fault;

    if (*spelling == '\0' || (!respelt && is_housekeeping(spelling)))
        return;

    g_autofree char *text = px_variables_expand(pass->variables, spelling, &fault, &error);

    if (text != NULL && (respelt || step->verb == PX_VERB_SQL))
        execute(pass, step, text);
    else if (text != NULL && step->verb == PX_VERB_DEFINE)
        px_variables_assign(pass->variables, px_script_arguments(text));
    else if (text != NULL && step->verb == PX_VERB_SET &&
             g_regex_match_simple("\\bdef\\w*\\s+off\\b", text, G_REGEX_CASELESS, 0))
        pass->variables->marker = '\0';
    else if (error != NULL)
        fail_step(pass, step, PX_RUN_ERROR, error->message);
}

static void
run_steps(Pass *pass, const GPtrArray *steps)
{
    for (guint i = 0; i < steps->len && pass->outcome->status == PX_RUN_OK; i++)
        run_step(pass, steps->pdata[i]);
}

static void
check(PxSample *outcome, GError **error)
{
    if (*error != NULL)
        px_sample_fail(outcome, PX_RUN_ERROR, (*error)->message);
    g_clear_error(error);
}

/* Opens the target if need be, and runs the stages from `first` on. */
static void
catch_up(TargetSite *site, const PxCase *self, guint first, PxSample *outcome)
{
    g_autoptr(GError) error = NULL;

    if (site->target == NULL || site->target->lost) {
        px_target_close(site->target);
        px_variables_free(site->variables);
        site->target = px_target_open(site->name, &error);
        site->variables = px_variables_new();
        px_case_pin_variables(self, site->variables);
        first = 0;
    }
    if (error != NULL)
        px_sample_fail(outcome, self->job->optional_targets ? PX_RUN_SKIPPED : PX_RUN_ERROR,
                       error->message);
    else if (first < site->stages->len)
        site->target->driver->set_dop(site->target, 0, NULL);

    Pass pass = { site, self, site->variables, outcome, .timeout = px_setup_timeout(self) };

    for (guint i = first; i < site->stages->len; i++)
        run_steps(&pass, site->stages->pdata[i]);
}

static void
advance(PxSite *base, const PxCase *self, const GPtrArray *stage, PxSample *outcome)
{
    TargetSite *site = (TargetSite *)base;
    int64_t started = px_clock_now();

    g_ptr_array_add(site->stages, (GPtrArray *)stage);
    catch_up(site, self, site->stages->len - 1, outcome);
    outcome->milliseconds = (double)(px_clock_now() - started) / 1e6;
}

static void
prepare(PxSite *base, PxCase *self, PxSample *outcome)
{
    TargetSite *site = (TargetSite *)base;

    catch_up(site, self, site->stages->len, outcome);
    if (site->target != NULL)
        self->run->target_version = g_strdup(site->target->version);
}

static bool
any_writes(const GPtrArray *steps)
{
    for (guint i = 0; i < steps->len; i++) {
        if (!px_script_is_query(((const PxScriptStep *)steps->pdata[i])->text))
            return true;
    }
    return false;
}

/* `timed` is NULL for the reference query. */
static void
visit(TargetSite *site, const PxCase *self, PxCase *timed, PxSample *outcome)
{
    const PxVariant *variant = self->variant;
    const GPtrArray *steps = timed != NULL ? self->timed : px_case_reference(self);
    bool writes = any_writes(variant->setup) || any_writes(variant->before) || any_writes(steps) ||
                  any_writes(variant->after);
    g_autoptr(PxVariables) variables = px_variables_new();
    g_autoptr(GError) error = NULL;
    Pass pass = { site, self, variables, outcome, .timeout = 0 };

    catch_up(site, self, site->stages->len, outcome);
    if (outcome->status != PX_RUN_OK)
        return;

    PxTarget *target = site->target;

    px_case_pin_variables(self, variables);
    px_variables_inherit(variables, site->variables);
    writes = target->driver->set_dop(target, self->run->point.dop, &error) && writes &&
             target->driver->mark(target, &error);
    check(outcome, &error);
    run_steps(&pass, variant->setup);
    run_steps(&pass, variant->before);
    pass.timeout = timed != NULL ? self->timeout : 0;
    pass.timed = timed;
    pass.answering = true;
    run_steps(&pass, steps);
    pass.timed = NULL;
    if (timed != NULL)
        run_steps(&pass, variant->after);
    if (writes && !target->lost)
        target->driver->restore(target, &error);
    check(outcome, &error);
}

static void
run_reference(PxSite *site, const PxCase *self, PxSample *outcome)
{
    visit((TargetSite *)site, self, NULL, outcome);
}

static void
take_sample(PxSite *site, PxCase *self, PxSample *sample)
{
    visit((TargetSite *)site, self, self, sample);
}

static const PxScriptStep *
find_client_step(const PxWorkload *workload, const GPtrArray *steps)
{
    for (guint i = 0; i < steps->len; i++) {
        const PxScriptStep *step = steps->pdata[i];
        PxScriptVerb verb = step->verb;
        bool needs_engine = verb == PX_VERB_SESSION || verb == PX_VERB_OPEN ||
                            verb == PX_VERB_START || verb == PX_VERB_VARIABLE ||
                            (verb == PX_VERB_EXECUTE && !is_housekeeping(step->text));

        if (needs_engine && !g_hash_table_contains(workload->spellings, step))
            return step;
    }
    return NULL;
}

static char *
objection(const PxCase *self)
{
    const PxWorkload *workload = self->job->workload;
    const PxVariant *variant = self->variant;
    const GPtrArray *own[] = { variant->setup, variant->before, variant->timed, variant->after };
    const PxScriptStep *step = NULL;

    for (guint i = 0; i < variant->terms.parameters->len; i++) {
        const PxSetting *setting = variant->terms.parameters->pdata[i];

        if (!g_str_equal(setting->name, "dop") && !g_str_equal(setting->value, "native"))
            return g_strdup_printf("It sets %s, which only pxbench's engine has.", setting->name);
    }
    if (variant->clients->len > 0)
        return g_strdup("Groups of clients run only on pxbench's engine.");
    for (guint i = 0; step == NULL && i <= variant->stage; i++)
        step = find_client_step(workload, workload->stages->pdata[i]);
    for (size_t i = 0; step == NULL && i < G_N_ELEMENTS(own); i++)
        step = find_client_step(workload, own[i]);
    if (step == NULL)
        return NULL;
    return g_strdup_printf("%s:%d: this client command runs only on pxbench's engine.",
                           step->source, step->line);
}

static void
free_site(PxSite *base)
{
    TargetSite *site = (TargetSite *)base;

    px_target_close(site->target);
    px_variables_free(site->variables);
    g_ptr_array_unref(site->stages);
    g_free(site->name);
    g_free(site);
}

PxSite *
px_target_site_new(const PxRunner *runner, const char *target)
{
    static const PxSiteOperations operations = {
        .advance = advance,
        .prepare = prepare,
        .run_reference = run_reference,
        .sample = take_sample,
        .free = free_site,
        .objection = objection,
    };
    TargetSite *site = g_new0(TargetSite, 1);

    site->site = (PxSite){ &operations, runner };
    site->name = g_strdup(target);
    site->stages = g_ptr_array_new();
    return &site->site;
}
