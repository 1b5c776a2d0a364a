/*
 * The table of keys, and the text field.
 */
#include "tests/tui/pane.h"

#include "tui/bindings.h"

/* The views in which an earlier row always takes the key. */
static unsigned
shadowed_views(const TuiBinding *binding, int key)
{
    unsigned views = 0;

    for (const TuiBinding *earlier = tui_bindings; earlier < binding; earlier++) {
        for (int i = 0; i < TUI_MOST_KEYS; i++) {
            if (earlier->keys[i] == key && earlier->applies == NULL)
                views |= earlier->views;
        }
    }
    return views;
}

static void
every_key_can_be_reached(G_GNUC_UNUSED void **state)
{
    for (const TuiBinding *binding = tui_bindings; binding->views != 0; binding++) {
        assert_true((binding->act == NULL) != (binding->act_with == NULL));
        assert_in_range(strlen(binding->help), 1, 60); /* it fits the help at 80 columns */
        for (int i = 0; i < TUI_MOST_KEYS && binding->keys[i] != 0; i++) {
            if ((binding->views & ~shadowed_views(binding, binding->keys[i])) == 0)
                fail_msg("key %d of \"%s\" is taken", i + 1, binding->help);
        }
    }
}

static void
a_field_edits_by_character(G_GNUC_UNUSED void **state)
{
    TuiField field = tui_field_new(true);

    tui_field_set(&field, "héllo wörld\nßx");
    assert_true(tui_field_move(&field, TUI_UP));
    assert_false(tui_field_move(&field, TUI_UP));
    tui_field_erase(&field, TUI_ERASE_BEFORE);
    tui_field_insert(&field, 0x20ac);
    assert_string_equal(field.text->str, "h€llo wörld\nßx");
    tui_field_move(&field, TUI_LAST);
    tui_field_erase(&field, TUI_ERASE_WORD);
    tui_field_erase(&field, TUI_ERASE_AFTER);
    assert_string_equal(field.text->str, "h€llo ßx");
    assert_int_equal(tui_field_height(&field, 4), 3);
    tui_field_clear(&field);
}

static void
counts_fit_six_columns(G_GNUC_UNUSED void **state)
{
    static const struct {
        int64_t count;
        const char *text;
    } cases[] = {
        { PX_UNKNOWN, "" },  { 0, "0" },           { 99999, "99,999" },  { 100000, "100K" },
        { 999500, "1.00M" }, { 6543210, "6.54M" }, { 99960000, "100M" }, { INT64_MAX, "9.22E" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(tui_short_count(cases[i].count).text, cases[i].text);
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_key_can_be_reached),
        cmocka_unit_test(a_field_edits_by_character),
        cmocka_unit_test(counts_fit_six_columns),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
