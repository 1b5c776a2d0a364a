#include "tests/plsql/cases.h"

void
check_cases(const char *(*run)(void *state, const char *text), void *state, const Case *cases,
            size_t count)
{
    int failures = 0;

    for (size_t i = 0; i < count; i++) {
        const char *found = run(state, cases[i].text);

        if (!g_pattern_match_simple(cases[i].expected, found)) {
            print_error("%s\n  expected: %s\n  found:    %.2000s\n", cases[i].text,
                        cases[i].expected, found);
            failures++;
        }
    }
    assert_int_equal(failures, 0);
}
