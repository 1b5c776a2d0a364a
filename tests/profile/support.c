#include "tests/profile/support.h"

#include "profile/json.h"

#include <string.h>

char *
paste_text(const char *name)
{
    g_autofree char *path = g_build_filename(PX_SOURCE_DIR, "tests/profile/pastes", name, NULL);
    char *text = NULL;

    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

PxImport *
import_text(const char *text)
{
    PxImport *import = px_import_text(text, strlen(text), NULL);

    if (import == NULL)
        fail_msg("no plan in:\n%s", text);
    return import;
}

PxProfile *
import_one(const char *text)
{
    g_autoptr(PxImport) import = import_text(text);

    assert_int_equal(import->profiles->len, 1);
    return px_profile_copy(import->profiles->pdata[0]);
}

/* JSON with ' for ", or NULL. */
static json_t *
loose_json(const char *text)
{
    g_autofree char *strict = g_strdelimit(g_strdup(text), "'", '"');

    return json_loads(strict, JSON_DECODE_ANY, NULL);
}

static json_t *
sketch_line(const char *text, int id, int *ancestors)
{
    g_auto(GStrv) parts = g_strsplit(text, "; ", -1);
    int depth = (int)strspn(text, " ");
    json_t *line = json_pack("{sisiss}", "id", id, "depth", depth, "operation", parts[0] + depth);

    ancestors[depth] = id;
    if (depth > 0)
        json_object_set_new(line, "parent", json_integer(ancestors[depth - 1]));
    for (char **part = parts + 1; *part != NULL; part++) {
        g_auto(GStrv) setting = g_strsplit(*part, "=", 2);
        json_t *value = loose_json(setting[1]);

        json_object_set_new(line, setting[0], value != NULL ? value : json_string(setting[1]));
    }
    return line;
}

PxProfile *
sketch(const char *outline, const char *facts)
{
    g_auto(GStrv) texts = g_strsplit(outline, "\n", -1);
    g_autofree char *object = g_strdup_printf("{%s}", facts != NULL ? facts : "");
    g_autoptr(GError) error = NULL;
    json_t *json = json_pack("{sss[]}", "status", "DONE (ALL ROWS)", "operations");
    int ancestors[32];

    assert_int_equal(json_object_update_new(json, loose_json(object)), 0);
    for (int i = 0; texts[i] != NULL && texts[i][0] != '\0'; i++)
        json_array_append_new(json_object_get(json, "operations"),
                              sketch_line(texts[i], i, ancestors));
    PxProfile *profile = px_profile_from_json(json, &error);

    json_decref(json);
    if (profile == NULL)
        fail_msg("%s", error->message);
    return profile;
}

void
assert_contains(const char *text, const char *part)
{
    if (text == NULL || strstr(text, part) == NULL)
        fail_msg("\"%s\" is not in:\n%s", part, text != NULL ? text : "(nothing)");
}
