/*
 * field.h - text that the user types, of one line or several. Main thread only.
 */
#pragma once

#include "tui/screen/widgets.h"

typedef struct {
    GString *text; /* valid UTF-8 */
    size_t point;  /* the cursor, in bytes */
    bool multiline;
    int top;
} TuiField;

typedef enum {
    TUI_ERASE_BEFORE,
    TUI_ERASE_AFTER,
    TUI_ERASE_WORD,
    TUI_ERASE_TO_START,
    TUI_ERASE_TO_END,
} TuiErasure;

TuiField tui_field_new(bool multiline);
void tui_field_clear(TuiField *field);

/* NULL empties it. The cursor goes to the end. */
void tui_field_set(TuiField *field, const char *text);
void tui_field_insert(TuiField *field, gunichar character);
void tui_field_erase(TuiField *field, TuiErasure erasure);

/* TUI_FIRST and TUI_LAST keep to the line. Returns whether the cursor moved. */
bool tui_field_move(TuiField *field, TuiMotion motion);

/* The rows that it takes in an area of this width. Only a multi-line field wraps. */
int tui_field_height(const TuiField *field, int width);

/* Scrolls to the cursor, and shows the cursor if the field has the focus. */
void tui_field_draw(TuiField *field, TuiArea area, bool focused);
