/*
 * The graph algorithms through SQL: against published results, against plain loops on a graph large
 * enough for several blocks and shards, and their two phases. tests/sql/cases/graphs.test has MATCH
 * and the errors.
 */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "session/engine.h"

#define GRAPHALYTICS PX_SHARED_DIR "/suites/graphalytics/"
#define OUTPUT "PROPERTY(VERTEX OUTPUT answer)"
#define WEIGHT "PROPERTY(EDGE INPUT weight)"
#define TEN_ROUNDS "PAGERANK(g, " OUTPUT ", 10, 0, 0.85, TRUE)"

#define VERTICES 70000
#define EDGES 300000

typedef struct {
    PxInstance *instance;
    PxSession *session;
} Database;

static int
connect_database(void **state)
{
    Database *database = *state = g_new(Database, 1);

    database->instance = px_instance_new();
    database->session = px_session_new(database->instance, "main", NULL);
    return 0;
}

static int
drop_database(void **state)
{
    Database *database = *state;

    px_session_free(database->session);
    px_instance_free(database->instance);
    g_free(database);
    return 0;
}

static PxCursor *
open_cursor(const Database *database, const char *sql)
{
    g_autoptr(GError) error = NULL;
    PxCursor *cursor = px_session_execute(database->session, sql, &error);

    if (cursor == NULL)
        fail_msg("%s\n%s", sql, error->message);
    return cursor;
}

G_GNUC_PRINTF(2, 3)
static void
run(const Database *database, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *sql = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    px_cursor_close(open_cursor(database, sql));
}

/* The answers by vertex: element 0 is that of the vertex whose n is 1. */
static GArray *
compute(const Database *database, const char *hint, const char *call, PxProfile **profile)
{
    g_autofree char *sql =
        g_strdup_printf("SELECT %s CAST(answer AS BINARY_DOUBLE) FROM GRAPH_TABLE (DBMS_OGA.%s "
                        "MATCH (v) COLUMNS (v.n, v.answer)) ORDER BY n",
                        hint, call);
    g_autoptr(PxCursor) cursor = open_cursor(database, sql);
    g_autoptr(GError) error = NULL;
    GArray *answers = g_array_new(FALSE, FALSE, sizeof(double));
    const PxBatch *batch;

    while ((batch = px_cursor_fetch(cursor, PX_BATCH_ROWS, &error)) != NULL)
        g_array_append_vals(answers, batch->columns[0].doubles, (guint)batch->count);
    assert_null(error);
    if (profile != NULL)
        *profile = px_cursor_profile(cursor);
    return answers;
}

static void
assert_answers(const Database *database, const char *call, const double *expected, size_t count,
               double relative, double absolute)
{
    g_autoptr(GArray) answers = compute(database, "", call, NULL);

    assert_int_equal(answers->len, count);
    for (size_t i = 0; i < count; i++) {
        double answer = g_array_index(answers, double, i);

        if (answer != expected[i] && (isinf(expected[i]) || !(fabs(answer - expected[i]) <=
                                                              relative * expected[i] + absolute)))
            fail_msg("%s: vertex %zu has %.17g, not %.17g", call, i + 1, answer, expected[i]);
    }
}

static void
define_graph(const Database *database)
{
    run(database, "CREATE OR REPLACE PROPERTY GRAPH g VERTEX TABLES (v KEY (id)) EDGE TABLES (e "
                  "SOURCE KEY (a) REFERENCES v (id) DESTINATION KEY (b) REFERENCES v (id))");
}

static void
start_small_graph(const Database *database)
{
    run(database, "DROP TABLE IF EXISTS v");
    run(database, "DROP TABLE IF EXISTS e");
    run(database, "CREATE TABLE v (n NUMBER, id NUMBER)");
    run(database, "CREATE TABLE e (a NUMBER, b NUMBER, weight NUMBER)");
    define_graph(database);
}

/* From Oracle's LiveLabs tutorial on graph algorithms, which gives four decimals. */
static void
test_eight_vertices(void **state)
{
    static const struct {
        const char *call;
        double answers[8];
    } cases[] = {
        { "PAGERANK(g, " OUTPUT ", 100, 1e-6, 0.85, TRUE)",
          { .1996, .1345, .2455, .0267, .0188, .1738, .1824, .0188 } },
        { "PERSONALIZED_PAGERANK(g, " OUTPUT ", 8, 100, 1e-6, 0.85, TRUE)",
          { 0, 0, 0, 0, 0, .3905, .4595, .15 } },
        { "PERSONALIZED_PAGERANK_SET(g, " OUTPUT ", JSON('[{\"ELEM_TABLE\": \"V\", \"KEY_VALUE\": "
          "{\"ID\": 1}}, 8, 8]'), 100, 1e-6, 0.85, TRUE)",
          { .2018, .0890, .2093, 0, 0, .1953, .2297, .075 } },
        { "WCC(g, " OUTPUT ")", { 1, 1, 1, 1, 1, 6, 6, 6 } },
    };

    start_small_graph(*state);
    run(*state, "INSERT INTO v SELECT level, level FROM dual CONNECT BY level <= 8");
    run(*state, "INSERT INTO e (a, b) VALUES (2, 1), (3, 1), (4, 1), (5, 1), (1, 3), (3, 2), "
                "(4, 2), (5, 4), (2, 3), (6, 7), (7, 6), (8, 7)");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_answers(*state, cases[i].call, cases[i].answers, 8, 0, 5.1e-5);
}

/* Each line as its words. */
static GPtrArray *
read_lines(const char *name)
{
    g_autofree char *path = g_strconcat(GRAPHALYTICS, name, NULL);
    g_autofree char *text = NULL;
    GPtrArray *lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);

    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) parts = g_strsplit(g_strstrip(text), "\n", -1);
    for (char **part = parts; *part != NULL; part++)
        g_ptr_array_add(lines, g_strsplit(g_strstrip(*part), " ", -1));
    return lines;
}

static void
check_graphalytics(const Database *database, const char *input, const char *output,
                   const char *call)
{
    g_autoptr(GPtrArray) edges = read_lines(input);
    g_autoptr(GPtrArray) vertices = read_lines(output);
    g_autofree double *expected = g_new(double, vertices->len);

    start_small_graph(database);
    for (guint i = 0; i < vertices->len; i++) {
        char **words = vertices->pdata[i];

        run(database, "INSERT INTO v VALUES (%u, %s)", i + 1, words[0]);
        expected[i] = g_ascii_strtod(words[1], NULL);
    }
    /* A component's label here is the place of its first vertex. */
    for (guint i = vertices->len; g_str_has_prefix(call, "WCC") && i-- > 0;) {
        guint first = 0;

        while (expected[first] != expected[i])
            first++;
        expected[i] = first + 1;
    }
    for (guint i = 0; i < edges->len; i++) {
        char **words = edges->pdata[i];

        if (g_str_has_suffix(input, ".e"))
            run(database, "INSERT INTO e VALUES (%s, %s, %s)", words[0], words[1], words[2]);
        for (size_t k = 1; !g_str_has_suffix(input, ".e") && words[k] != NULL; k++)
            run(database, "INSERT INTO e VALUES (%s, %s, 1)", words[0], words[k]);
    }
    assert_answers(database, call, expected, vertices->len, 1e-4, 0);
}

static void
test_graphalytics(void **state)
{
    if (!g_file_test(GRAPHALYTICS, G_FILE_TEST_IS_DIR))
        skip();
    check_graphalytics(*state, "pr-dir-input", "pr-dir-output",
                       "PAGERANK(g, " OUTPUT ", 14, 0, 0.85, TRUE)");
    check_graphalytics(*state, "wcc-dir-input", "wcc-dir-output", "WCC(g, " OUTPUT ")");
    check_graphalytics(*state, "sssp-dir-input.e", "sssp-dir-output",
                       "BELLMAN_FORD(g, 1, " WEIGHT ", " OUTPUT ")");
}

/*
 * The large graph, as both SQL and C work it out. Vertices count from 0 here. Half of the edges
 * go to the first thousand, some ends lie past the last vertex, and every 97th source is NULL.
 */
typedef struct {
    int64_t source;
    int64_t destination;
    double weight;
} Edge;

#define EDGE_SQL                                                                         \
    "SELECT CASE WHEN MOD(n, 97) > 0 THEN MOD(MOD(n * n, 1000003), 70100) END AS x, "    \
    "MOD(MOD(n * n * 7, 999983), CASE MOD(n, 2) WHEN 0 THEN 1000 ELSE 70100 END) AS y, " \
    "MOD(n, 13) / 4 AS weight FROM (SELECT level AS n FROM dual CONNECT BY level <= 300000)"

static GArray *
list_edges(void)
{
    GArray *edges = g_array_new(FALSE, FALSE, sizeof(Edge));

    for (int64_t n = 1; n <= EDGES; n++) {
        Edge edge = { n * n % 1000003 % 70100, n * n * 7 % 999983 % (n % 2 == 0 ? 1000 : 70100),
                      (double)(n % 13) / 4 };

        if (n % 97 > 0 && edge.source < VERTICES && edge.destination < VERTICES)
            g_array_append_val(edges, edge);
    }
    return edges;
}

/* A vertex's key is its number with `before` in front. */
static void
make_large_graph(const Database *database, const char *before)
{
    run(database, "DROP TABLE IF EXISTS v");
    run(database, "DROP TABLE IF EXISTS e");
    run(database,
        "CREATE TABLE v AS SELECT n + 1 AS n, %s n AS id "
        "FROM (SELECT level - 1 AS n FROM dual CONNECT BY level <= %d) ORDER BY n",
        before, VERTICES);
    run(database, "CREATE TABLE e AS SELECT %s x AS a, %s y AS b, weight FROM (%s)", before, before,
        EDGE_SQL);
    define_graph(database);
}

static double *
rank_plainly(const GArray *list)
{
    const Edge *edges = (const Edge *)list->data;
    g_autofree double *degrees = g_new0(double, VERTICES);
    double *ranks = g_new(double, VERTICES);

    for (guint i = 0; i < list->len; i++)
        degrees[edges[i].source]++;
    for (size_t v = 0; v < VERTICES; v++)
        ranks[v] = 1.0 / VERTICES;
    for (int round = 0; round < 10; round++) {
        g_autofree double *sums = g_new0(double, VERTICES);
        double dangling = 0;

        for (guint i = 0; i < list->len; i++)
            sums[edges[i].destination] += ranks[edges[i].source] / degrees[edges[i].source];
        for (size_t v = 0; v < VERTICES; v++)
            dangling += degrees[v] == 0 ? ranks[v] : 0;
        for (size_t v = 0; v < VERTICES; v++)
            ranks[v] = 0.15 / VERTICES + 0.85 * (sums[v] + dangling / VERTICES);
    }
    return ranks;
}

/* Lowers values along the edges until none falls: distances, or labels in both directions. */
static double *
relax_plainly(const GArray *list, bool labels)
{
    double *values = g_new(double, VERTICES);

    for (size_t v = 0; v < VERTICES; v++)
        values[v] = labels ? (double)v + 1 : v == 1 ? 0 : (double)INFINITY;
    for (bool fell = true; fell;) {
        fell = false;
        for (guint i = 0; i < list->len; i++) {
            const Edge *edge = &g_array_index(list, Edge, i);
            double *source = &values[edge->source];
            double *destination = &values[edge->destination];
            double offer = labels ? *source : *source + edge->weight;

            fell |= offer < *destination || (labels && offer > *destination);
            *destination = MIN(*destination, offer);
            *source = labels ? *destination : *source;
        }
    }
    return values;
}

static void
test_every_kind_of_key(void **state)
{
    static const char *const keys[] = {
        "",
        "-3 *",
        "2654435761 *",
        "0.25 *",
        "1e30 +",
        "'K' ||",
        "'a key too long to be inline ' ||",
    };
    g_autoptr(GArray) edges = list_edges();
    g_autofree double *ranks = rank_plainly(edges);

    run(*state, "ALTER SESSION SET dop = 3");
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        make_large_graph(*state, keys[i]);
        assert_answers(*state, TEN_ROUNDS, ranks, VERTICES, 1e-12, 0);
    }
}

static void
test_same_answers_at_any_dop(void **state)
{
    g_autoptr(GArray) edges = list_edges();
    g_autofree double *labels = relax_plainly(edges, true);
    g_autofree double *distances = relax_plainly(edges, false);

    make_large_graph(*state, "");
    /* An edge key that is no whole number puts its strip in another form, and matches nothing. */
    run(*state, "INSERT INTO e VALUES (0.5, 3, 1), (1e30, 3, 1)");
    g_autoptr(GArray) ranks = compute(*state, "/*+ NO_PARALLEL */", TEN_ROUNDS, NULL);
    for (int dop = 1; dop <= 16; dop *= 4) {
        run(*state, "ALTER SESSION SET dop = %d", dop);
        assert_answers(*state, TEN_ROUNDS, (double *)ranks->data, VERTICES, 0, 0);
        assert_answers(*state, "WCC(g, " OUTPUT ")", labels, VERTICES, 0, 0);
        assert_answers(*state, "BELLMAN_FORD(g, 1, " WEIGHT ", " OUTPUT ")", distances, VERTICES, 0,
                       0);
    }
}

static const PxPlanLine *
algorithm_line(const PxProfile *profile)
{
    for (guint i = 0; i < profile->lines->len; i++) {
        const PxPlanLine *line = profile->lines->pdata[i];

        if (strcmp(line->operation, "GRAPH ALGORITHM") == 0)
            return line;
    }
    fail();
    return NULL;
}

static void
test_dop_of_each_phase(void **state)
{
    static const struct {
        const char *change;
        const char *hint;
        int read;
        int compute;
    } steps[] = {
        { "ALTER SESSION SET emulate = 'native'", "/*+ PARALLEL(3) */", 3, 3 },
        { "ALTER SESSION SET emulate = '26ai'", "", 1, 1 },
        { "COMMIT", "/*+ PARALLEL(3) */", 3, 1 },
        { "ALTER TABLE e PARALLEL 2", "", 1, 2 },
        { "ALTER SESSION FORCE PARALLEL QUERY PARALLEL 4", "/*+ PARALLEL(3) */", 3, 4 },
        { "ALTER SYSTEM SET parallel_max_servers = 2", "/*+ NO_PARALLEL */", 1, 2 },
        { "ALTER SYSTEM SET parallel_max_servers = 0", "", 1, 1 },
    };

    start_small_graph(*state);
    run(*state, "INSERT INTO v VALUES (1, 1), (2, 2), (3, 3)");
    run(*state, "INSERT INTO e VALUES (1, 2, 1), (2, 1, 1), (3, 1, 1), (3, 4, 1)");
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_autoptr(PxProfile) profile = NULL;

        run(*state, "%s", steps[i].change);
        g_array_unref(compute(*state, steps[i].hint, TEN_ROUNDS, &profile));

        const PxPlanLine *line = algorithm_line(profile);
        const PxPhase *const *phases = (const PxPhase **)line->graph->phases->pdata;
        const PxBucket *first = line->series->buckets->pdata[0];
        assert_int_equal(phases[0]->dop, steps[i].read);
        assert_int_equal(phases[1]->dop, steps[i].compute);
        assert_true(phases[1]->time >= first->time && first->time > 0);
        assert_int_equal(line->graph->vertices, 3);
        assert_int_equal(line->graph->edges, 3);
        assert_int_equal(line->series->steps, 10);
        assert_true(fabs(first->residual - 2 * 0.85 / 3) < 1e-15);
    }
}

static void
test_plan_under_26ai(void **state)
{
    static const char *const operations[] = {
        "SELECT STATEMENT",      "COUNT STOPKEY",     "VIEW",
        "SORT ORDER BY STOPKEY", "GRAPH ALGORITHM",   "VIEW",
        "NESTED LOOPS",          "TABLE ACCESS FULL", "INDEX UNIQUE SCAN",
    };
    const char *sql =
        "SELECT id, rank FROM GRAPH_TABLE (DBMS_OGA.pagerank(g, PROPERTY(VERTEX OUTPUT "
        "rank), 10, 1.0, 0.85d, FALSE) MATCH (a IS v) COLUMNS (a.id, a.rank)) "
        "ORDER BY rank DESC FETCH FIRST 5 ROWS ONLY";
    g_autoptr(GError) error = NULL;

    start_small_graph(*state);
    run(*state, "INSERT INTO v SELECT level, level FROM dual CONNECT BY level <= 400");
    run(*state, "ALTER TABLE v ADD PRIMARY KEY (id)");
    run(*state, "ALTER SESSION SET emulate = '26ai'");
    g_autoptr(PxCursor) cursor = open_cursor(*state, sql);
    g_autoptr(PxProfile) profile = px_cursor_profile(cursor);
    PxPlanLine **lines = (PxPlanLine **)profile->lines->pdata;

    assert_int_equal(profile->lines->len, G_N_ELEMENTS(operations));
    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++)
        assert_string_equal(lines[i]->operation, operations[i]);
    assert_string_equal(lines[4]->name, "PAGERANK");
    assert_string_equal(lines[5]->name, "G");
    assert_true(g_str_has_prefix(lines[7]->name, "SYS_TEMP_"));

    run(*state, "ALTER SESSION SET emulate = '19c'");
    assert_null(px_session_execute(((Database *)*state)->session, sql, &error));
    assert_int_equal(error->code, 904);
}

static void *
cancel_when_computing(void *data)
{
    const Database *database = data;

    for (bool computing = false; !computing; g_usleep(1000)) {
        g_autoptr(PxProfile) profile = px_session_profile(database->session);

        for (guint i = 0; profile != NULL && i < profile->lines->len; i++) {
            const PxSeries *rounds = ((PxPlanLine *)profile->lines->pdata[i])->series;

            computing |= rounds != NULL && rounds->steps > 0;
        }
    }
    px_session_cancel(database->session);
    return NULL;
}

/* Undamped, rank goes round a ring for ever. */
static void
test_cancel_gives_back_servers_and_memory(void **state)
{
    const Database *database = *state;
    g_autoptr(GError) error = NULL;
    pthread_t canceller;

    start_small_graph(database);
    run(database, "INSERT INTO v SELECT level, level FROM dual CONNECT BY level <= %d", VERTICES);
    run(database, "INSERT INTO e VALUES (1, 2, 1), (2, 1, 1)");
    int64_t memory = px_memory_used();
    pthread_create(&canceller, NULL, cancel_when_computing, *state);
    assert_null(px_session_execute(
        database->session,
        "SELECT /*+ PARALLEL(4) */ * FROM GRAPH_TABLE (DBMS_OGA.PERSONALIZED_PAGERANK(g, " OUTPUT
        ", 1, 1e9, 0, 1, FALSE) MATCH (v) COLUMNS (v.answer))",
        &error));
    pthread_join(canceller, NULL);
    assert_int_equal(error->code, PX_ORA_CANCELLED);
    assert_true(px_memory_used() < memory + VERTICES * (int64_t)sizeof(double));

    g_autoptr(PxSnapshot) snapshot = px_instance_snapshot(database->instance);
    assert_int_equal(snapshot->servers->len, 4);
    for (guint i = 0; i < snapshot->servers->len; i++)
        assert_int_equal(((PxServerInfo *)snapshot->servers->pdata[i])->state, PX_SERVER_FREE);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, connect_database, drop_database)

int
main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_eight_vertices),
        TEST(test_graphalytics),
        TEST(test_every_kind_of_key),
        TEST(test_same_answers_at_any_dop),
        TEST(test_dop_of_each_phase),
        TEST(test_plan_under_26ai),
        TEST(test_cancel_gives_back_servers_and_memory),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
