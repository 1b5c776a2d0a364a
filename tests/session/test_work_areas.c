/*
 * Operators under pressure: little work area, no memory, no temp space, and cancellation.
 */
#include <signal.h>
#include <string.h>
#include <sys/resource.h>

#include "base/memory.h"
#include "tests/session/client.h"
#include "tests/session/joins.h"

#define ROWS 17000
#define TEXT "LPAD(id, 100, 'x')"

typedef struct {
    const char *sql;
    bool spills; /* with the least pga_aggregate_target */
} Statement;

/* Between them they have each operator that keeps rows. Their answers do not depend on the DOP. */
static const Statement statements[] = {
    { "SELECT SUM(ROWNUM * id) FROM (SELECT id FROM t ORDER BY k, " TEXT " DESC)", true },
    { "SELECT COUNT(*), SUM(n * ORA_HASH(text)) FROM (SELECT " TEXT
      " text, SUM(k) n FROM t GROUP BY " TEXT ")",
      true },
    { "SELECT SUM(n * k) FROM (SELECT k, COUNT(DISTINCT " TEXT ") n FROM t GROUP BY k)", true },
    { "SELECT SUM(ORA_HASH(list)) FROM (SELECT LISTAGG(name) WITHIN GROUP (ORDER BY id) list FROM "
      "t GROUP BY TRUNC(id / 3))",
      false },
    { "SELECT SUM(id * place) FROM (SELECT id, RANK() OVER (PARTITION BY k ORDER BY " TEXT
      ") place FROM t)",
      true },
    { "SELECT COUNT(*) FROM (SELECT " TEXT " FROM t MINUS SELECT " TEXT " FROM t WHERE k > 5)",
      true },
    { "SELECT /*+ USE_HASH(a b) */ SUM(a.k * b.id) FROM t a JOIN t b ON LPAD(a.id, 99) = LPAD(b.id "
      "+ 1, 99)",
      true },
    { "SELECT /*+ USE_MERGE(a b) NO_PARALLEL */ SUM(a.k * b.id) FROM t a JOIN t b ON LPAD(a.id, "
      "99) = LPAD(b.id + 1, 99)",
      true },
    { "SELECT /*+ LEADING(a b) PQ_DISTRIBUTE(b HASH HASH) */ SUM(ORA_HASH(text)) FROM (SELECT /*+ "
      "NO_MERGE */ DISTINCT a.name || b.name text FROM t a JOIN t b ON a.id = b.id + 1)",
      false },
    { "SELECT COUNT(*) FROM t WHERE name NOT IN (SELECT name || NULLIF(k, 1) FROM t)", false },
    { "SELECT SUM((SELECT MAX(b.k) FROM t b WHERE b.id = a.id + 1)) FROM t a", false },
    { "WITH w AS (SELECT /*+ MATERIALIZE */ id, " TEXT
      " text FROM t) SELECT MAX(text) FROM w UNION ALL SELECT MIN(text) FROM w ORDER BY 1",
      false },
    { "WITH r (id, path) AS (SELECT id, name FROM t WHERE id = 1 UNION ALL SELECT t.id, r.path || "
      "t.k FROM r JOIN t ON TRUNC(t.id / 2) = r.id) SELECT SUM(ORA_HASH(path)) FROM r",
      false },
    { "SELECT SUM(ORA_HASH(SYS_CONNECT_BY_PATH(k, '/'))) FROM t START WITH id = 1 CONNECT BY "
      "TRUNC(id / 2) = PRIOR id",
      false },
    { "CREATE TABLE copy PARTITION BY HASH (id) PARTITIONS 4 AS SELECT id, " TEXT " text FROM t",
      false },
    { "CREATE UNIQUE INDEX by_name ON t (name)", false },
    { "INSERT INTO t SELECT -id, k, name || '!' FROM t", false },
    { "UPDATE t SET name = name || k, id = id + 1", false },
    { "DELETE FROM t WHERE id IN (SELECT id + k FROM t)", false },
    { "MERGE INTO t USING (SELECT 2 * id id, name FROM t) s ON (t.id = s.id) WHEN MATCHED THEN "
      "UPDATE SET t.name = s.name "
      "WHEN NOT MATCHED THEN INSERT VALUES (s.id, 0, s.name)",
      false },
};

static const char *const modes[][2] = { { "native", "1" }, { "native", "3" }, { "11g", "2" } };

static char *
describe_tables(void)
{
    g_autoptr(GPtrArray) names = px_session_names(session);

    return answer(
        session,
        "SELECT /*+ NO_PARALLEL */ %u, COUNT(*), SUM(id * ORA_HASH(k || name, 999)) FROM t",
        names->len);
}

/* One try of a statement, on a fork of the test's instance so that every try starts alike. */
typedef struct {
    PxInstance *origin;
    PxSession *owner;
    char *tables;
    int64_t memory;
} Trial;

static int64_t
settled_memory(void)
{
    /* A session may keep the plan of its last statement, but not of a monitored one. */
    expect(session, "X", "SELECT /*+ MONITOR */ * FROM dual");
    return px_memory_used();
}

static Trial
trial_begin(size_t mode)
{
    Trial trial = { .origin = instance, .owner = session };

    instance = px_instance_fork(trial.origin);
    session = px_session_new(instance, "trial", NULL);
    set_session("emulate", modes[mode][0]);
    set_session("dop", modes[mode][1]);
    run(session, "ALTER SESSION ENABLE PARALLEL DML");
    trial.tables = describe_tables();
    trial.memory = settled_memory();
    return trial;
}

/* Returns the statement's answer and the state of the tables, or NULL when it had no answer. */
static char *
trial_end(Trial *trial, const char *sql, char *result)
{
    g_autofree char *tables = describe_tables();
    char *outcome = result != NULL ? g_strconcat(result, " leaving ", tables, NULL) : NULL;

    assert_int_equal(servers_held(), 0);
    if (result == NULL && strcmp(tables, trial->tables) != 0)
        fail_msg("%s\nfailed, but changed the tables", sql);
    /* A write may leave an index built, which goes with its table. */
    if (g_str_has_prefix(sql, "SELECT") && settled_memory() != trial->memory)
        fail_msg("%s\nleaked %" PRId64 " bytes", sql, px_memory_used() - trial->memory);
    g_free(result);
    g_free(trial->tables);
    px_session_free(session);
    px_instance_free(instance);
    instance = trial->origin;
    session = trial->owner;
    return outcome;
}

/* Runs the statement under a hardship that eases as `step` grows from 0. */
typedef char *(*Hardship)(const Statement *statement, int step, GError **error);

static char *
with_ease(const Statement *statement, G_GNUC_UNUSED int step, GError **error)
{
    return try_answer(session, statement->sql, error);
}

/* Returns NULL after the error `code`. */
static char *
undergo(const Statement *statement, size_t mode, Hardship hardship, int step, int code)
{
    g_autoptr(GError) error = NULL;
    Trial trial = trial_begin(mode);
    char *result = hardship(statement, step, &error);

    if (result == NULL && error->code != code)
        fail_msg("%s\nmode %zu, step %d: %s", statement->sql, mode, step, error->message);
    return trial_end(&trial, statement->sql, result);
}

/* Eases the hardship until each statement succeeds. Returns how many tries failed. */
static int
endure(Hardship hardship, int code, bool spillers_only)
{
    int64_t memory = settled_memory();
    int failures = 0;

    run(session,
        "CREATE TABLE t (id PRIMARY KEY, k, name) AS SELECT level, MOD(level * 7, 13), "
        "'a name too long to be inline ' || level FROM dual CONNECT BY level <= %d",
        ROWS);
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++) {
        if (spillers_only && !statements[i].spills)
            continue;
        g_autofree char *expected = undergo(&statements[i], 0, with_ease, 0, 0);

        for (size_t mode = SCALED(0, i % 3); mode < G_N_ELEMENTS(modes); mode += SCALED(1, 3)) {
            g_autofree char *outcome = NULL;

            for (int step = 0;
                 (outcome = undergo(&statements[i], mode, hardship, step, code)) == NULL;
                 step += SCALED(1, 3))
                failures++;
            if (strcmp(outcome, expected) != 0)
                fail_msg("%s\nmode %zu: %s instead of %s", statements[i].sql, mode, outcome,
                         expected);
        }
    }
    run(session, "DROP TABLE t");
    assert_int_equal(settled_memory(), memory);
    return failures;
}

static char *
with_small_work_areas(const Statement *statement, int step, GError **error)
{
    int64_t temp = 0;

    set_session("pga_aggregate_target", "1M");
    char *result = with_ease(statement, step, error);
    g_autoptr(PxProfile) profile = px_session_profile(session);
    for (guint i = 0; i < profile->lines->len; i++)
        temp += MAX(((PxPlanLine *)profile->lines->pdata[i])->temp, 0);
    if (result != NULL && statement->spills && temp == 0)
        fail_msg("%s\ndid not spill", statement->sql);
    return result;
}

static void
test_spilling(G_GNUC_UNUSED void **state)
{
    assert_int_equal(endure(with_small_work_areas, 0, false), 0);
}

/* The rows take 30 MB a side, nearly all of it text that the statement computes. */
static void
test_join_stays_within_target(G_GNUC_UNUSED void **state)
{
    run(session, "CREATE TABLE t AS SELECT level id FROM dual CONNECT BY level <= 30000");
    set_session("pga_aggregate_target", "40M");
    expect(session, "29999",
           "SELECT COUNT(*) FROM t a, t b WHERE LPAD(a.id, 999) = LPAD(b.id + 1, 999)");
    g_autoptr(PxProfile) profile = px_session_profile(session);

    assert_in_range(profile->memory, 1, profile->pga_target);
}

static char *
with_little_memory(const Statement *statement, int step, GError **error)
{
    g_autofree char *limit =
        g_strdup_printf("%" PRId64, MAX(px_memory_used(), 1 << 20) + (INT64_C(1) << (16 + step)));

    assert_in_range(step, 0, 14);
    set_system("memory_limit", limit);
    char *result = with_ease(statement, step, error);
    set_system("memory_limit", NULL);
    if (step == 0 && result != NULL)
        fail_msg("%s\nran with no memory", statement->sql);
    return result;
}

static void
test_out_of_memory(G_GNUC_UNUSED void **state)
{
    assert_true(endure(with_little_memory, PX_ORA_OUT_OF_MEMORY, false) > 0);
}

static char *
with_little_disk(const Statement *statement, int step, GError **error)
{
    struct rlimit usual;

    assert_in_range(step, 0, 9);
    set_session("pga_aggregate_target", "1M");
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ (rlim_t)20000 << (2 * step), usual.rlim_max });
    char *result = with_ease(statement, step, error);
    setrlimit(RLIMIT_FSIZE, &usual);
    if (step == 0 && result != NULL)
        fail_msg("%s\nran with no temp space", statement->sql);
    return result;
}

static void
test_full_temp_disk(G_GNUC_UNUSED void **state)
{
    signal(SIGXFSZ, SIG_IGN);
    assert_true(endure(with_little_disk, 1652, true) > 0);
}

typedef struct {
    gulong delay;
    atomic_bool ended;
} Canceller;

static void *
cancel_soon(void *data)
{
    Canceller *canceller = data;

    for (gulong slept = 0; !canceller->ended; slept += 100) {
        if (slept >= canceller->delay)
            px_session_cancel(session);
        g_usleep(100);
    }
    return NULL;
}

static char *
with_cancellation(const Statement *statement, int step, GError **error)
{
    Canceller canceller = { .delay = 200UL << step };
    pthread_t thread;

    assert_int_equal(pthread_create(&thread, NULL, cancel_soon, &canceller), 0);
    char *result = with_ease(statement, step, error);
    canceller.ended = true;
    pthread_join(thread, NULL);
    return result;
}

static void
test_cancel_at_any_moment(G_GNUC_UNUSED void **state)
{
    assert_true(endure(with_cancellation, PX_ORA_CANCELLED, false) > 0);
}

static bool
has_started(const char *sql)
{
    g_autoptr(PxProfile) profile = px_session_profile(session);

    return profile != NULL && strcmp(profile->sql, sql) == 0 && profile->elapsed > 20000000;
}

/* These would take hours, so they end only if the operator that loops looks for a cancel. */
static void
test_cancel_of_endless_work(G_GNUC_UNUSED void **state)
{
    static const char *const endless[] = {
        "SELECT /*+ USE_HASH(a b c) */ COUNT(*) FROM t a, t b, t c WHERE a.k = b.k AND b.k = c.k "
        "AND a.id + b.id + c.id < 0",
        "SELECT /*+ USE_MERGE(a b c) */ COUNT(*) FROM t a, t b, t c WHERE a.k = b.k AND b.k = c.k "
        "AND a.id + b.id + c.id < 0",
        "SELECT /*+ USE_NL(a b c) */ COUNT(*) FROM t a, t b, t c WHERE a.id + b.id + c.id < 0",
        "SELECT COUNT(*) FROM t a WHERE EXISTS (SELECT /*+ NO_UNNEST */ 1 FROM t b, t c WHERE a.id "
        "+ b.id + c.id < 0)",
        "SELECT COUNT(*) FROM t WHERE id > (SELECT MAX(a.id * b.id - c.id) FROM t a, t b, t c)",
        "SELECT COUNT(*) FROM (SELECT DISTINCT MOD(a.id + b.id + c.id, 5) FROM t a, t b, t c ORDER "
        "BY 1)",
        "SELECT MAX(SQRT(level)) FROM dual CONNECT BY level <= 1e13",
        "SELECT COUNT(*) FROM dual CONNECT BY level > 0",
        "WITH r (n) AS (SELECT id FROM t WHERE id = 1 UNION ALL SELECT n + 1 FROM r WHERE n > 0) "
        "SELECT COUNT(*) FROM r",
        "INSERT INTO t SELECT a.* FROM t a, t b, t c WHERE a.id + b.id + c.id < 0",
    };

    run(session, "CREATE TABLE t AS SELECT level id, 0 k FROM dual CONNECT BY level <= 30000");
    for (size_t i = 0; i < G_N_ELEMENTS(endless) * G_N_ELEMENTS(modes); i++) {
        const char *sql = endless[i / G_N_ELEMENTS(modes)];
        Call call;

        set_session("emulate", modes[i % G_N_ELEMENTS(modes)][0]);
        set_session("dop", modes[i % G_N_ELEMENTS(modes)][1]);
        call_start(&call, session, sql);
        AWAIT(has_started(sql) || call.ended);
        px_session_cancel(session);
        assert_int_equal(call_finish(&call), PX_ORA_CANCELLED);
        assert_int_equal(servers_held(), 0);
        expect(session, "30000", "SELECT COUNT(*) FROM t");
    }
}

int
main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        INSTANCE_TEST(test_small_joins),
        INSTANCE_TEST(test_large_joins),
        INSTANCE_TEST(test_spilling),
        INSTANCE_TEST(test_join_stays_within_target),
        INSTANCE_TEST(test_out_of_memory),
        INSTANCE_TEST(test_full_temp_disk),
        INSTANCE_TEST(test_cancel_at_any_moment),
        INSTANCE_TEST(test_cancel_of_endless_work),
    };

    checks_every_join = argc > 1 && strcmp(argv[1], "--every-join") == 0;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
