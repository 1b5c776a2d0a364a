#include "workloads/runner/point.h"

#include <string.h>

static void
free_setting(void *data)
{
    PxSetting *setting = data;

    g_free(setting->name);
    g_free(setting->value);
    g_free(setting);
}

GPtrArray *
px_settings_new(void)
{
    return g_ptr_array_new_with_free_func(free_setting);
}

void
px_settings_put(GPtrArray *settings, const char *name, const char *value)
{
    PxSetting *setting = g_new(PxSetting, 1);
    guint place = 0;

    setting->name = g_ascii_strdown(name, -1);
    setting->value = g_strdup(value);
    for (; place < settings->len; place++) {
        const PxSetting *other = settings->pdata[place];
        int order = strcmp(other->name, setting->name);

        if (order == 0)
            g_ptr_array_remove_index(settings, place);
        if (order >= 0)
            break;
    }
    g_ptr_array_insert(settings, (int)place, setting);
}

void
px_settings_put_all(GPtrArray *settings, const GPtrArray *others)
{
    for (guint i = 0; i < others->len; i++) {
        const PxSetting *setting = others->pdata[i];

        px_settings_put(settings, setting->name, setting->value);
    }
}

const char *
px_settings_get(const GPtrArray *settings, const char *name)
{
    for (guint i = 0; i < settings->len; i++) {
        const PxSetting *setting = settings->pdata[i];

        if (g_ascii_strcasecmp(setting->name, name) == 0)
            return setting->value;
    }
    return NULL;
}

void
px_point_init(PxPoint *point)
{
    *point = (PxPoint){
        .target = g_strdup("builtin"),
        .scale = 1,
        .parameters = px_settings_new(),
        .variables = px_settings_new(),
        .binds = px_settings_new(),
    };
}

void
px_point_copy(PxPoint *copy, const PxPoint *point)
{
    px_point_init(copy);
    g_free(copy->target);
    copy->target = g_strdup(point->target);
    copy->dop = point->dop;
    copy->scale = point->scale;
    copy->timeout_seconds = point->timeout_seconds;
    px_settings_put_all(copy->parameters, point->parameters);
    px_settings_put_all(copy->variables, point->variables);
    px_settings_put_all(copy->binds, point->binds);
}

void
px_point_clear(PxPoint *point)
{
    g_clear_pointer(&point->target, g_free);
    g_clear_pointer(&point->parameters, g_ptr_array_unref);
    g_clear_pointer(&point->variables, g_ptr_array_unref);
    g_clear_pointer(&point->binds, g_ptr_array_unref);
}

static void
describe_settings(GString *text, const char *sigil, const GPtrArray *settings)
{
    for (guint i = 0; i < settings->len; i++) {
        const PxSetting *setting = settings->pdata[i];

        g_string_append_printf(text, " %s%s=%s", sigil, setting->name, setting->value);
    }
}

char *
px_point_describe(const PxPoint *point)
{
    GString *text = g_string_new(NULL);
    char scale[G_ASCII_DTOSTR_BUF_SIZE];

    g_string_printf(text, "target=%s dop=%d scale=%s", point->target, point->dop,
                    g_ascii_formatd(scale, sizeof scale, "%.15g", point->scale));
    describe_settings(text, "", point->parameters);
    describe_settings(text, "&", point->variables);
    describe_settings(text, ":", point->binds);
    return g_string_free(text, FALSE);
}
