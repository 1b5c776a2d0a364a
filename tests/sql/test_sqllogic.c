/*
 * With no arguments this runs the project's case files and the shared sqllogictest suite.
 * With arguments it runs those files: test_sqllogic FILE...
 */
#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include <cmocka.h>

#include "tests/sql/logic_file.h"

static bool
run_file(const char *path)
{
    static const char *const dops[] = { "1", "4" };
    g_autoptr(GError) error = NULL;
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *text = NULL;
    bool passed = true;

    if (!g_file_get_contents(path, &text, NULL, &error)) {
        g_printerr("%s\n", error->message);
        return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(dops); i++) {
        g_autoptr(GString) report = g_string_new(NULL);
        LogicTally tally = logic_run(name, text, dops[i], report);

        printf("%s%s at DOP %s: %zu passed, %zu failed\n", report->str, name, dops[i], tally.passed,
               tally.failed);
        fflush(stdout);
        passed &= tally.failed == 0 && tally.passed > 0;
    }
    return passed;
}

static bool
run_files(char *const *paths, size_t count)
{
    bool passed = count > 0;

    for (size_t i = 0; i < count; i++)
        passed &= run_file(paths[i]);
    return passed;
}

static void
assert_files_pass(const char *pattern)
{
    glob_t found = { 0 };
    bool passed = glob(pattern, 0, NULL, &found) == 0 && run_files(found.gl_pathv, found.gl_pathc);

    globfree(&found);
    assert_true(passed);
}

static void
test_own_cases(void **state)
{
    (void)state;
    assert_files_pass(PX_SOURCE_DIR "/tests/sql/cases/*.test");
}

static void
test_shared_suite(void **state)
{
    (void)state;
    if (!g_file_test(PX_SHARED_DIR "/suites/sqllogictest", G_FILE_TEST_IS_DIR))
        skip();
    assert_files_pass(PX_SHARED_DIR "/suites/sqllogictest/*.test");
}

static void
test_runner_notices_faults(void **state)
{
    static const char *const wrong[] = {
        "query I\nSELECT 1 FROM dual\n----\n2",
        "query I\nSELECT 1 FROM dual\n----",
        "query I\nSELECT 1, 2 FROM dual\n----\n1\n2",
        "query I\nSELECT 1 FROM dual\n----\n1 values hashing to 0",
        "statement ok\nSELECT 1 FROM absent",
        "statement error\nSELECT 1 FROM dual",
        "statement error ORA-00904\nSELECT 1 FROM absent",
        "qeury I\nSELECT 1 FROM dual",
    };
    g_autoptr(GString) report = g_string_new(NULL);

    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_int_equal(logic_run("wrong", wrong[i], "1", report).failed, 1);
}

int
main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_runner_notices_faults),
        cmocka_unit_test(test_own_cases),
        cmocka_unit_test(test_shared_suite),
    };

    if (argc > 1)
        return run_files(argv + 1, (size_t)argc - 1) ? 0 : 1;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
