#include "tests/reports/fixtures.h"

#include <signal.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* The rows of a query, as the sqlite3 shell would print them. */
static char *
query(const char *path, const char *sql)
{
    GString *text = g_string_new(NULL);
    sqlite3 *database;
    char **cells;
    int rows;
    int columns;

    assert_int_equal(sqlite3_open(path, &database), SQLITE_OK);
    if (sqlite3_get_table(database, sql, &cells, &rows, &columns, NULL) != SQLITE_OK)
        fail_msg("%s", sqlite3_errmsg(database));
    for (int i = columns; i < (rows + 1) * columns; i++)
        g_string_append_printf(text, "%s%c", cells[i] != NULL ? cells[i] : "",
                               (i + 1) % columns == 0 ? '\n' : '|');
    sqlite3_free_table(cells);
    sqlite3_close(database);
    return g_string_free(text, false);
}

static void
assert_query(const char *sql, const char *expected)
{
    g_autofree char *actual = query("runs.db", sql);

    assert_string_equal(actual, expected);
}

static char *
as_json(const PxRun *run)
{
    json_auto_t *json = px_run_to_json(run, PX_RUN_WHOLE);
    GString *text = g_string_new(NULL);

    px_json_append(text, json, 0);
    return g_string_free(text, false);
}

static void
assert_ids(const GPtrArray *runs, const char *expected)
{
    g_autoptr(GString) ids = g_string_new(NULL);

    assert_non_null(runs);
    for (guint i = 0; i < runs->len; i++)
        g_string_append_printf(ids, "%s%d", i > 0 ? " " : "", (int)((PxRun *)runs->pdata[i])->id);
    assert_string_equal(ids->str, expected);
}

static void
assert_holds_full_run(PxStore *store, int64_t id)
{
    g_autoptr(PxRun) saved = full_run(AWKWARD, 2, 100, AWKWARD);
    g_autoptr(PxRun) loaded = px_store_load(store, id, NULL);

    assert_non_null(loaded);
    saved->id = id;

    g_autofree char *expected = as_json(saved);
    g_autofree char *actual = as_json(loaded);

    assert_string_equal(actual, expected);
    assert_string_equal(loaded->script, AWKWARD);
    assert_int_equal(loaded->started_at, saved->started_at);
    assert_int_equal(loaded->rows_processed, INT64_C(5000000000));
}

static void
a_run_comes_back_as_it_was_saved(void **state)
{
    g_autoptr(PxStore) store = open_store("new/folder/runs.db");

    (void)state;
    assert_holds_full_run(store, save_run(store, full_run(AWKWARD, 2, 100, AWKWARD)));
}

static void
unknown_figures_stay_unknown_and_bad_bytes_do_no_harm(void **state)
{
    g_autoptr(PxStore) store = open_store("runs.db");
    PxRun *run = px_run_new();

    (void)state;
    run->workload = g_strdup("caf\xe9");
    run->variant = g_strdup("v");
    run->script = g_strdup("-- caf\xe9");
    save_run(store, run);

    g_autoptr(GPtrArray) runs =
        px_store_find(store, &(PxRunFilter){ .workload = "caf\xe9" }, PX_RUN_WHOLE, NULL);

    assert_ids(runs, "1");
    run = runs->pdata[0];
    assert_string_equal(run->script, "-- caf\xe9");
    assert_true(run->temp_bytes < 0 && run->setup_ms < 0 && run->projection.projected_ms < 0);
    assert_query("SELECT elapsed_ms IS NULL, temp_bytes IS NULL FROM runs", "1|1\n");
}

static void
the_views_show_what_was_saved(void **state)
{
    g_autoptr(PxStore) store = open_store("runs.db");

    (void)state;
    save_run(store, full_run("hinted", 2, 100, "x"));
    save_run(store, full_run("hinted", 4, 50, "x"));
    assert_query("PRAGMA journal_mode", "wal\n");
    assert_query(
        "SELECT id, variant, dop, elapsed_ms, finding_ids, cores, date(started_at) FROM runs",
        "1|hinted|2|100.0|px-skew|4|2027-01-15\n2|hinted|4|50.0|px-skew|4|2027-01-15\n");
    assert_query("SELECT * FROM samples WHERE run_id = 1 AND number = 2", "1|2|102.0|102.0\n");
    assert_query("SELECT * FROM findings WHERE run_id = 2", "2|px-skew|warning|3|x|x\n");
    assert_query("SELECT clients, p95_ms FROM client_groups WHERE run_id = 2", "8|100.0\n");
    assert_query(
        "SELECT operation, actual_rows, own_ms FROM operations WHERE run_id = 1 AND line = 3",
        "TABLE ACCESS FULL|1234567|30.0\n");
    assert_query("SELECT count(*) FROM script", "1\n");
}

/* Runs 1 to 5, an hour apart; 4 and 5 are the latest invocation. */
static PxStore *
store_of_five(void)
{
    static const char *const labels[] = { "base", "base", "2", "99", "last" };
    PxStore *store = open_store("runs.db");

    for (int i = 0; i < 5; i++) {
        PxRun *run = i == 2 ? full_run("b", 1, 10, "x") : plain_run(i % 2 ? "a" : "b", 1, 10);

        set_text(&run->label, labels[i]);
        set_text(&run->invocation, i < 3 ? "first" : "second");
        run->started_at = (i + 1) * G_TIME_SPAN_HOUR;
        run->status = i == 4 ? PX_RUN_ERROR : PX_RUN_OK;
        save_run(store, run);
    }
    return store;
}

static void
filters_and_names_choose_runs(void **state)
{
    static const struct {
        PxRunFilter filter;
        const char *ids;
    } filters[] = {
        { { .limit = 2 }, "4 5" },
        { { .variant = "b", .limit = 2 }, "3 5" },
        { { .label = "base" }, "1 2" },
        { { .label = "base' OR '1' = '1" }, "" },
        { { .workload = "other" }, "" },
        { { .status = "error" }, "5" },
        { { .finding = "px-skew" }, "3" },
        { { .finding = "skew" }, "" },
        { { .since = 2 * G_TIME_SPAN_HOUR, .before = 4 * G_TIME_SPAN_HOUR }, "2 3" },
    };
    static const char *const names[][2] = {
        { "2", "2" },      { "label:2", "3" }, { "99", "4" },         { "2..4", "2 3 4" },
        { "base", "1 2" }, { "last", "4 5" },  { "label:last", "5" },
    };
    g_autoptr(PxStore) store = store_of_five();
    g_autoptr(GError) error = NULL;

    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        g_autoptr(GPtrArray) runs = px_store_find(store, &filters[i].filter, PX_RUN_SUMMARY, NULL);

        assert_ids(runs, filters[i].ids);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GPtrArray) runs = px_store_select(store, names[i][0], NULL);

        assert_ids(runs, names[i][1]);
    }
    assert_null(px_store_load(store, 0, NULL));
    assert_null(px_store_select(store, "", NULL));
    assert_null(px_store_select(store, "6", &error));
    assert_contains(error->message, "no run or label '6'");
}

static void
deleting_leaves_nothing_behind_and_reuses_no_id(void **state)
{
    const PxRunFilter doomed[] = { { .first_id = 3 }, { .label = "99" } };
    g_autoptr(PxStore) store = store_of_five();

    (void)state;
    assert_int_equal(px_store_delete(store, doomed, 2, NULL), 3);
    assert_query("SELECT (SELECT count(*) FROM run_body), (SELECT count(*) FROM script)", "2|0\n");
    assert_int_equal(save_run(store, plain_run("a", 1, 1)), 6);
}

static void
assert_refused_untouched(const char *path, const char *reason)
{
    g_autofree char *before = NULL;
    size_t length;

    assert_true(g_file_get_contents(path, &before, &length, NULL));
    for (PxStoreMode mode = PX_STORE_READ; mode <= PX_STORE_WRITE; mode++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *after = NULL;
        g_autofree char *log = g_strconcat(path, "-wal", NULL);
        size_t new_length;

        assert_null(px_store_open(path, mode, &error));
        assert_contains(error->message, path);
        assert_contains(error->message, reason);
        assert_true(g_file_get_contents(path, &after, &new_length, NULL));
        assert_int_equal(new_length, length);
        assert_memory_equal(after, before, length);
        assert_false(g_file_test(log, G_FILE_TEST_EXISTS));
    }
}

static void
other_files_are_refused_untouched(void **state)
{
    (void)state;
    assert_true(
        g_file_set_contents("notes.txt", "These are my notes, and no database.\n", -1, NULL));
    assert_refused_untouched("notes.txt", "not a pxbench store");
    assert_true(g_file_set_contents("byte", "\n", -1, NULL));
    assert_refused_untouched("byte", "not a pxbench store");
    g_free(query("other.db", "PRAGMA journal_mode = WAL; CREATE TABLE run (id)"));
    assert_refused_untouched("other.db", "not a pxbench store");
    px_store_close(open_store("newer.db"));
    g_free(query("newer.db", "PRAGMA user_version = 1000"));
    assert_refused_untouched("newer.db", "newer pxbench");
    assert_null(px_store_open(".", PX_STORE_WRITE, NULL));
}

static void
reading_a_missing_store_creates_nothing(void **state)
{
    g_autoptr(PxStore) store = px_store_open("absent/runs.db", PX_STORE_READ, NULL);

    (void)state;
    assert_int_equal(px_store_count(store, &(PxRunFilter){ 0 }, NULL), 0);
    assert_false(g_file_test("absent", G_FILE_TEST_EXISTS));
}

/* Saves runs in another process, and writes a byte to `progress` after each. */
static pid_t
start_writer(int count, int progress)
{
    pid_t child = fork();

    if (child != 0)
        return child;

    PxStore *store = px_store_open("runs.db", PX_STORE_WRITE, NULL);
    PxRun *run = full_run(AWKWARD, 2, 100, AWKWARD);

    for (int i = 0; i < count; i++) {
        if (store == NULL || !px_store_save(store, run, NULL) || write(progress, "+", 1) != 1)
            _exit(1);
    }
    _exit(0);
}

static int64_t
count_whole_runs(void)
{
    g_autoptr(PxStore) store = open_store("runs.db");
    int64_t count = px_store_count(store, &(PxRunFilter){ 0 }, NULL);

    for (int64_t id = 1; id <= count; id++)
        assert_holds_full_run(store, id);
    assert_query("PRAGMA integrity_check", "ok\n");
    return count;
}

static void
processes_can_create_and_fill_one_store_together(void **state)
{
    pid_t writers[4];
    int progress[2];
    int status;

    (void)state;
    assert_int_equal(pipe(progress), 0);
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++)
        writers[i] = start_writer(8, progress[1]);
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++) {
        assert_int_equal(waitpid(writers[i], &status, 0), writers[i]);
        assert_int_equal(status, 0);
    }
    close(progress[0]);
    close(progress[1]);
    assert_int_equal(count_whole_runs(), 32);
}

static void
a_killed_writer_loses_no_finished_run(void **state)
{
    int64_t finished = 0;

    (void)state;
    for (gulong round = 0; round < 12; round++) {
        int progress[2];
        char byte;

        assert_int_equal(pipe(progress), 0);

        pid_t writer = start_writer(6, progress[1]);

        close(progress[1]);
        /* The first rounds strike while the store is being created, the others among the saves. */
        if (round >= 6)
            finished += read(progress[0], &byte, 1);
        g_usleep(round % 6 * 700);
        kill(writer, SIGKILL);
        waitpid(writer, NULL, 0);
        while (read(progress[0], &byte, 1) == 1)
            finished++;
        close(progress[0]);
    }
    assert_in_range(count_whole_runs(), finished, finished + 12);
    assert_true(finished >= 6);
}

static void
a_full_disk_fails_one_save_and_spoils_nothing(void **state)
{
    g_autoptr(PxStore) store = open_store("runs.db");
    g_autoptr(PxRun) large = plain_run("large", 1, 1);
    g_autoptr(GError) error = NULL;
    struct rlimit usual;

    (void)state;
    save_run(store, full_run(AWKWARD, 2, 100, AWKWARD));
    large->script = g_strnfill(1 << 20, '-');
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 1 << 18, usual.rlim_max });

    bool saved = px_store_save(store, large, &error);

    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(saved);
    assert_contains(error->message, "runs.db: ");
    save_run(store, full_run(AWKWARD, 2, 100, AWKWARD));
    assert_int_equal(count_whole_runs(), 2);
}

static void
a_damaged_run_is_named(void **state)
{
    g_autoptr(PxStore) store = store_of_five();
    g_autoptr(GError) error = NULL;

    (void)state;
    assert_query("UPDATE run_body SET summary = json_set(summary, '$.host.cores', 'many') "
                 "WHERE run_id = 2",
                 "");
    assert_null(px_store_load(store, 2, &error));
    assert_contains(error->message, "run 2 is damaged: host: cores: expected a whole number");
}

/* Every key that a stored body has must come back with its value, but for those worked out anew. */
static void
assert_body_survives(const PxRun *run, const char *column)
{
    g_autofree char *sql = g_strdup_printf("SELECT json_remove(%s, '$.statistics', '$.elapsed_ms') "
                                           "FROM run_body WHERE run_id = %d",
                                           column, (int)run->id);
    g_autofree char *stored_text = query("as-written.db", sql);
    json_auto_t *stored = json_loads(stored_text, 0, NULL);
    json_auto_t *loaded = px_run_to_json(run, PX_RUN_WHOLE);
    const char *key;
    json_t *value;

    assert_true(json_object_size(stored) > 0);
    json_object_foreach(stored, key, value)
    {
        if (!json_equal(value, json_object_get(loaded, key)))
            fail_msg("run %d lost or changed %s", (int)run->id, key);
    }
}

/* Never write the fixture again: it stands for the stores that people already have. */
static void
a_store_of_version_1_opens_whole(void **state)
{
    g_autofree char *bytes = NULL;
    size_t length;

    (void)state;
    assert_true(
        g_file_get_contents(PX_SOURCE_DIR "/tests/reports/version-1.db", &bytes, &length, NULL));
    assert_true(g_file_set_contents("runs.db", bytes, (gssize)length, NULL));
    assert_true(g_file_set_contents("as-written.db", bytes, (gssize)length, NULL));

    g_autoptr(PxStore) store = open_store("runs.db");
    g_autoptr(GPtrArray) runs = px_store_find(store, &(PxRunFilter){ 0 }, PX_RUN_WHOLE, NULL);

    assert_ids(runs, "1 2");
    for (guint i = 0; i < runs->len; i++) {
        assert_body_survives(runs->pdata[i], "summary");
        assert_body_survives(runs->pdata[i], "detail");
        assert_string_equal(((PxRun *)runs->pdata[i])->script, "some text");
    }
    assert_int_equal(save_run(store, plain_run("a", 1, 1)), 3);
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_run_comes_back_as_it_was_saved),
        SCRATCH_TEST(unknown_figures_stay_unknown_and_bad_bytes_do_no_harm),
        SCRATCH_TEST(the_views_show_what_was_saved),
        SCRATCH_TEST(filters_and_names_choose_runs),
        SCRATCH_TEST(deleting_leaves_nothing_behind_and_reuses_no_id),
        SCRATCH_TEST(other_files_are_refused_untouched),
        SCRATCH_TEST(reading_a_missing_store_creates_nothing),
        SCRATCH_TEST(processes_can_create_and_fill_one_store_together),
        SCRATCH_TEST(a_killed_writer_loses_no_finished_run),
        SCRATCH_TEST(a_full_disk_fails_one_save_and_spoils_nothing),
        SCRATCH_TEST(a_damaged_run_is_named),
        SCRATCH_TEST(a_store_of_version_1_opens_whole),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
