#include "workloads/script/step.h"

#include <string.h>

/* Characters of a long line that are shown on each side of the caret. */
#define SHOWN_CHARACTERS 120

PxScriptStep *
px_script_step_new(PxScriptVerb verb, const char *text, const char *source, int line)
{
    PxScriptStep *step = g_new(PxScriptStep, 1);

    *step = (PxScriptStep){
        .verb = verb,
        .text = g_strdup(text),
        .source = source,
        .line = line,
        .column = 1,
    };
    return step;
}

PxScriptStep *
px_script_step_copy(const PxScriptStep *step)
{
    PxScriptStep *copy = px_script_step_new(step->verb, step->text, step->source, step->line);

    copy->column = step->column;
    copy->lead = g_strdup(step->lead);
    return copy;
}

void
px_script_step_free(PxScriptStep *step)
{
    if (step == NULL)
        return;
    g_free(step->text);
    g_free(step->lead);
    g_free(step);
}

GPtrArray *
px_script_steps_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)px_script_step_free);
}

/* `before` and `after` are the two sides of one line, parted at the caret. */
static void
append_excerpt(GString *report, const char *before, const char *after)
{
    long hidden = MAX(g_utf8_strlen(before, -1) - SHOWN_CHARACTERS, 0);
    g_autofree char *left =
        g_strconcat(hidden > 0 ? "..." : "", g_utf8_offset_to_pointer(before, hidden), NULL);
    long length = g_utf8_strlen(after, -1);
    g_autofree char *right = g_utf8_substring(after, 0, MIN(length, SHOWN_CHARACTERS));

    g_string_append_printf(report, "\n%s%s%s\n", left, right,
                           length > SHOWN_CHARACTERS ? "..." : "");
    for (const char *next = left; *next != '\0'; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);

        if (character == '\t')
            g_string_append_c(report, '\t');
        else if (!g_unichar_iszerowidth(character))
            g_string_append(report, g_unichar_iswide(character) ? "  " : " ");
    }
    g_string_append_c(report, '^');
}

char *
px_script_step_locate(const PxScriptStep *step, PxOffset offset, const char *message)
{
    const char *place = step->text + MIN((size_t)MAX(offset, 0), strlen(step->text));
    const char *line_start = step->text;
    int line = step->line;

    while (place > step->text && (*place & 0xC0) == 0x80)
        place--;
    for (const char *next = step->text; next < place; next++) {
        if (*next == '\n') {
            line++;
            line_start = next + 1;
        }
    }

    bool first = line == step->line;
    long column = g_utf8_strlen(line_start, place - line_start) + (first ? step->column : 1);
    g_autofree char *before = g_strdup_printf("%s%.*s", first && step->lead ? step->lead : "",
                                              (int)(place - line_start), line_start);
    g_autofree char *after = g_strndup(place, strcspn(place, "\n"));
    GString *report = g_string_new(NULL);

    g_string_printf(report, "%s:%d:%ld: %s", step->source, line, column, message);
    append_excerpt(report, before, after);
    return g_string_free(report, FALSE);
}
