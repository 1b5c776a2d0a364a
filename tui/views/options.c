/*
 * options.c - the form for the settings of a run. Its fields are the flags of `pxbench run`.
 */
#include "tui/views/views.h"

enum {
    LABEL_WIDTH = 11,
    VALUE_WIDTH = 18,
    FORM_WIDTH = 68,
};

static const struct {
    const char *label;
    const char *key; /* of a sweep */
    const char *hint;
} options[] = {
    { "DOP", "dop", "such as 4, or 1,2,4" },
    { "Pool size", "set.parallel_max_servers", "parallel_max_servers" },
    { "PGA", "set.pga_aggregate_target", "pga_aggregate_target, such as 300M" },
    { "Scale", "scale", "of the data; 0.1 is quick" },
    { "Emulation", "set.emulate", "native, 9i, 11g, 19c or 26ai" },
    { "Repeats", "repeat", "samples of each point" },
};

#define OPTION_COUNT ((int)G_N_ELEMENTS(options))

typedef struct {
    TuiField fields[G_N_ELEMENTS(options)];
    TuiList list;
} Form;

static void
init(Tui *tui)
{
    Form *form = tui->states[TUI_OPTIONS];

    for (int i = 0; i < OPTION_COUNT; i++)
        form->fields[i] = tui_field_new(false);
    form->list.count = OPTION_COUNT;
}

static void
clear(Tui *tui)
{
    for (int i = 0; i < OPTION_COUNT; i++)
        tui_field_clear(&((Form *)tui->states[TUI_OPTIONS])->fields[i]);
}

static char *
value_of(const PxSweep *choices, const char *key)
{
    if (g_str_equal(key, "repeat"))
        return choices->repeats > 0 ? g_strdup_printf("%d", choices->repeats) : NULL;
    return g_strdup(px_settings_get(choices->lists, key));
}

char *
tui_options_summary(const Tui *tui)
{
    GString *summary = g_string_new(NULL);

    for (int i = 0; i < OPTION_COUNT; i++) {
        g_autofree char *value = value_of(tui->choices, options[i].key);

        if (value != NULL)
            g_string_append_printf(summary, "%s%s %s", summary->len > 0 ? "; " : "",
                                   options[i].label, value);
    }
    return g_string_free(summary, FALSE);
}

void
tui_options_open(Tui *tui)
{
    Form *form = tui->states[TUI_OPTIONS];

    for (int i = 0; i < OPTION_COUNT; i++) {
        g_autofree char *value = value_of(tui->choices, options[i].key);

        tui_field_set(&form->fields[i], value);
    }
    form->list.selected = 0;
    tui_open(tui, TUI_OPTIONS);
}

/* What the command line chose and the form has no field for. */
static PxSweep *
other_choices(const PxSweep *choices)
{
    PxSweep *others = px_sweep_new();

    px_sweep_override(others, choices);
    others->repeats = -1;
    for (guint i = others->lists->len; i-- > 0;) {
        const PxSetting *list = others->lists->pdata[i];
        bool in_form = false;

        for (int j = 0; j < OPTION_COUNT; j++)
            in_form |= g_str_equal(list->name, options[j].key);
        if (in_form)
            g_ptr_array_remove_index(others->lists, i);
    }
    return others;
}

void
tui_options_accept(Tui *tui)
{
    Form *form = tui->states[TUI_OPTIONS];
    g_autoptr(PxSweep) choices = other_choices(tui->choices);
    g_autoptr(GError) error = NULL;

    for (int i = 0; i < OPTION_COUNT; i++) {
        g_autofree char *value = g_strstrip(g_strdup(form->fields[i].text->str));

        if (*value != '\0' && !px_sweep_set(choices, options[i].key, value, &error)) {
            form->list.selected = i;
            tui_say(tui, TUI_BAD, "%s: %s", options[i].label, error->message);
            return;
        }
    }
    if (!tui_console_configure(tui->console, choices, &error)) {
        tui_say_error(tui, error);
        return;
    }
    px_sweep_free(tui->choices);
    tui->choices = g_steal_pointer(&choices);
    tui_close(tui);
}

void
tui_options_next(Tui *tui)
{
    Form *form = tui->states[TUI_OPTIONS];

    form->list.selected = (form->list.selected + 1) % OPTION_COUNT;
}

static void
move(Tui *tui, TuiMotion motion)
{
    tui_list_move(&((Form *)tui->states[TUI_OPTIONS])->list, motion);
}

static TuiField *
field(Tui *tui)
{
    Form *form = tui->states[TUI_OPTIONS];

    return &form->fields[form->list.selected];
}

static void
draw_option(Form *form, int index)
{
    TuiArea row = form->list.area;
    bool focused = index == form->list.selected;

    tui_take_top(&row, index - form->list.top);
    row = tui_take_top(&row, 1);

    TuiPen pen = tui_pen(row, 0);

    tui_put(&pen, TUI_TITLE, focused ? tui_glyph(TUI_GLYPH_POINTER) : " ");
    tui_put_cell(&pen, focused ? TUI_TITLE : TUI_PLAIN, options[index].label, LABEL_WIDTH - 1,
                 false);
    tui_repeat(&pen, TUI_FAINT, "_", VALUE_WIDTH);
    tui_print(&pen, TUI_FAINT, "  %s", options[index].hint);
    tui_take_left(&row, LABEL_WIDTH);
    tui_field_draw(&form->fields[index], tui_take_left(&row, VALUE_WIDTH), focused);
}

static void
draw(Tui *tui, TuiArea area)
{
    Form *form = tui->states[TUI_OPTIONS];

    area = tui_box(area, OPTION_COUNT + 3, FORM_WIDTH, "Options");

    TuiArea note = tui_take_bottom(&area, MIN(2, area.height - OPTION_COUNT));
    int end = tui_place_list(tui, &form->list, area, OPTION_COUNT);
    TuiPen pen = tui_pen(note, 0);

    for (int i = form->list.top; i < end; i++)
        draw_option(form, i);
    tui_put(&pen, TUI_FAINT, " A list sweeps, and an empty field leaves the default.");
    pen = tui_pen(note, 1);
    tui_put(&pen, TUI_FAINT, " What a variant sets for itself wins.");
}

const TuiView tui_options_view = {
    .name = "Options",
    .state_size = sizeof(Form),
    .floats = true,
    .init = init,
    .clear = clear,
    .draw = draw,
    .move = move,
    .field = field,
};
