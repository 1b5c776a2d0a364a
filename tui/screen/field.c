#include "tui/screen/field.h"

#include <string.h>

TuiField
tui_field_new(bool multiline)
{
    return (TuiField){ .text = g_string_new(NULL), .multiline = multiline };
}

void
tui_field_clear(TuiField *field)
{
    g_string_free(field->text, TRUE);
}

void
tui_field_set(TuiField *field, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text != NULL ? text : "", -1);

    g_string_assign(field->text, valid);
    field->point = field->text->len;
}

void
tui_field_insert(TuiField *field, gunichar character)
{
    size_t before = field->text->len;

    if (character == 0 || !g_unichar_validate(character) ||
        (!field->multiline && g_unichar_iscntrl(character)))
        return;
    g_string_insert_unichar(field->text, (gssize)field->point, character);
    field->point += field->text->len - before;
}

static size_t
line_start(const TuiField *field, size_t place)
{
    const char *end = memrchr(field->text->str, '\n', place);

    return end != NULL ? (size_t)(end - field->text->str) + 1 : 0;
}

static size_t
line_end(const TuiField *field, size_t place)
{
    return place + strcspn(field->text->str + place, "\n");
}

static size_t
place_before(const TuiField *field, size_t place)
{
    return place > 0 ? (size_t)(g_utf8_prev_char(field->text->str + place) - field->text->str) : 0;
}

static size_t
place_after(const TuiField *field, size_t place)
{
    const char *text = field->text->str;

    return place < field->text->len ? (size_t)(g_utf8_next_char(text + place) - text) : place;
}

static size_t
word_start(const TuiField *field)
{
    size_t place = field->point;

    while (place > 0 && g_ascii_isspace(field->text->str[place - 1]))
        place--;
    while (place > 0 && !g_ascii_isspace(field->text->str[place - 1]))
        place--;
    return place;
}

void
tui_field_erase(TuiField *field, TuiErasure erasure)
{
    const size_t limits[] = {
        [TUI_ERASE_BEFORE] = place_before(field, field->point),
        [TUI_ERASE_AFTER] = place_after(field, field->point),
        [TUI_ERASE_WORD] = word_start(field),
        [TUI_ERASE_TO_START] = line_start(field, field->point),
        [TUI_ERASE_TO_END] = line_end(field, field->point),
    };
    size_t first = MIN(field->point, limits[erasure]);
    size_t end = MAX(field->point, limits[erasure]);

    g_string_erase(field->text, (gssize)first, (gssize)(end - first));
    field->point = first;
}

/* The place on the line that starts at `start` that is as far along as the cursor is on its own. */
static size_t
same_column(const TuiField *field, size_t start)
{
    size_t own_start = line_start(field, field->point);
    size_t end = line_end(field, start);
    long column = g_utf8_strlen(field->text->str + own_start, (gssize)(field->point - own_start));

    for (; column > 0 && start < end; column--)
        start = place_after(field, start);
    return start;
}

bool
tui_field_move(TuiField *field, TuiMotion motion)
{
    size_t before = field->point;
    size_t start = line_start(field, before);
    size_t end = line_end(field, before);

    if (motion == TUI_LEFT)
        field->point = place_before(field, before);
    else if (motion == TUI_RIGHT)
        field->point = place_after(field, before);
    else if (motion == TUI_FIRST)
        field->point = start;
    else if (motion == TUI_LAST)
        field->point = end;
    else if (motion == TUI_UP && start > 0)
        field->point = same_column(field, line_start(field, start - 1));
    else if (motion == TUI_DOWN && end < field->text->len)
        field->point = same_column(field, end + 1);
    return field->point != before;
}

typedef struct {
    int rows;
    int cursor_row;
    int cursor_column;
} Layout;

/* Lays the text out, and draws what falls in the area when it is scrolled up and to the left. */
static Layout
flow(const TuiField *field, TuiArea area, int top, int left)
{
    Layout layout = { 0 };
    int column = 0;

    for (size_t place = 0;; place = place_after(field, place)) {
        char character[8] = " ";
        char first = field->text->str[place];

        if (first != '\t' && first != '\n' && first != '\0')
            g_utf8_strncpy(character, field->text->str + place, 1);

        int width = g_ascii_isprint(*character) ? 1 : tui_text_width(character);

        if (field->multiline && column > 0 && column + width > area.width) {
            layout.rows++;
            column = 0;
        }
        if (place == field->point)
            layout = (Layout){ layout.rows, layout.rows, column };

        TuiPen pen = tui_pen(area, layout.rows - top);

        pen.column += column - left;
        tui_put(&pen, TUI_PLAIN, first != '\0' ? character : NULL);
        layout.rows += first == '\n' || first == '\0';
        column = first == '\n' ? 0 : column + width;
        if (first == '\0')
            return layout;
    }
}

int
tui_field_height(const TuiField *field, int width)
{
    return flow(field, (TuiArea){ .width = width }, 0, 0).rows;
}

void
tui_field_draw(TuiField *field, TuiArea area, bool focused)
{
    Layout layout = flow(field, (TuiArea){ .width = area.width }, 0, 0);
    int left = MAX(0, layout.cursor_column - area.width + 1);

    field->top = MIN(field->top, MIN(layout.cursor_row, layout.rows - area.height));
    field->top = MAX(field->top, MAX(layout.cursor_row - area.height + 1, 0));
    flow(field, area, field->top, left);
    if (focused && area.height > 0)
        tui_frame_place_cursor(area.top + layout.cursor_row - field->top,
                               area.left + layout.cursor_column - left);
}
