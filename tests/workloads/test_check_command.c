/*
 * `pxbench check`, driven as a user would.
 */
#include "tests/workloads/program.h"

#define TOTALS "SELECT owner, SUM(id) FROM t GROUP BY owner"

/* A control break that pipes its last group under the condition &last. */
static void
write_script(void)
{
    write_file(
        "totals.sql",
        "DROP TABLE t;\n"
        "CREATE TABLE t AS SELECT 'O' || TRUNC(level / 100) owner, level id FROM dual "
        "CONNECT BY level < 3000;\n"
        "CREATE PACKAGE p IS TYPE rows IS TABLE OF t%ROWTYPE; "
        "TYPE strong IS REF CURSOR RETURN t%ROWTYPE; END;\n/\n"
        "CREATE FUNCTION f(c p.strong) RETURN p.rows PIPELINED\n"
        "PARALLEL_ENABLE (PARTITION c BY HASH (owner)) &cluster IS r t%ROWTYPE; s t%ROWTYPE;\n"
        "BEGIN LOOP FETCH c INTO r; EXIT WHEN c%NOTFOUND;\n"
        "IF r.owner = s.owner THEN s.id := s.id + r.id;\n"
        "ELSE IF s.id > 0 THEN PIPE ROW (s); END IF; s := r; END IF; END LOOP;\n"
        "IF &last THEN PIPE ROW (s); END IF; END;\n/\n"
        "SELECT /*+ NO_PARALLEL */ * FROM TABLE(f(CURSOR(SELECT * FROM t)));\n"
        "SELECT * FROM TABLE(DBMS_XPLAN.DISPLAY_CURSOR);\n");
}

#define CLUSTERED "check totals.sql --define 'cluster=CLUSTER c BY (owner)' "
#define GUARDED "--define 'last=s.id > 0' "

static void
assert_checks(const char *arguments, int status, const char *output, const char *errors)
{
    g_auto(Finished) finished = run_program(arguments, NULL);

    assert_has(finished.output, output);
    assert_has(finished.errors, errors);
    assert_int_equal(finished.status, status);
}

static void
test_a_right_function_passes(G_GNUC_UNUSED void **state)
{
    write_script();
    assert_checks(CLUSTERED GUARDED "--reference '" TOTALS "'", 0, "the same in all 24 trials", "");
}

static void
test_the_row_from_an_idle_server_is_caught(G_GNUC_UNUSED void **state)
{
    write_script();
    assert_checks(CLUSTERED "--define last=TRUE --dop 2 --seed 0", 0, "the same", "");
    assert_checks(CLUSTERED "--define last=TRUE", 1, "  + ,   (all NULL)\n", "");
    assert_checks(CLUSTERED "--define last=TRUE --dop 2", 1,
                  "pxbench check totals.sql --dop 2 --seed 1\n", "");
    assert_checks(CLUSTERED "--define last=TRUE --dop 2 --seed 1", 1, "1 extra, 0 missing", "");
}

static void
test_luck_of_the_row_order_is_caught(G_GNUC_UNUSED void **state)
{
    write_script();

    g_autoptr(json_t) report =
        program_json("check totals.sql --define 'cluster= ' " GUARDED "--dop 1 --format json", 1);
    json_t *trials = json_object_get(report, "trials");
    json_t *difference = json_object_get(json_array_get(trials, 1), "against_serial");

    assert_int_equal(json_array_size(trials), 4);
    assert_int_equal(json_integer_value(json_object_get(json_array_get(trials, 0), "rows")), 30);
    assert_int_equal(json_integer_value(json_object_get(difference, "missing_count")), 30);
    assert_int_equal(json_array_size(json_object_get(difference, "extra")), 10);
}

static void
test_references_and_mistakes(G_GNUC_UNUSED void **state)
{
    write_file("twice.sql", "SELECT 1 n FROM dual UNION ALL SELECT 1 FROM dual;\n"
                            "--@ reference\nSELECT 1 FROM dual;\n");
    write_file("none.sql", "CREATE TABLE t (n NUMBER);\n");
    write_file("broken.sql", "BEGIN\n  x := 1;\nEND;\n/\nSELECT 1 FROM dual;\n");
    assert_checks("check twice.sql", 1, "against the reference:\n    N\n  + 1\n",
                  "never ran in parallel");
    assert_checks("check none.sql", 1, "", "no query to check");
    assert_checks("check broken.sql", 1, "", "broken.sql:2:3: ORA-06550");
    assert_checks("check twice.sql --reference 'SELECT * FROM nowhere'", 1, "", "ORA-00942");
    assert_checks("check twice.sql --seed -1", 2, "", "--seed");
    assert_checks("check", 2, "", "name one file");
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_right_function_passes),
        cmocka_unit_test(test_the_row_from_an_idle_server_is_caught),
        cmocka_unit_test(test_luck_of_the_row_order_is_caught),
        cmocka_unit_test(test_references_and_mistakes),
    };

    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
