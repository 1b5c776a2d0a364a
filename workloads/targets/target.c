#include "workloads/targets/target.h"

static const PxTargetDriver *const drivers[] = {
    &px_duckdb_driver,
};

static const PxTargetDriver *
find_driver(const char *name, GError **error)
{
    g_autofree char *kind = g_strndup(name, strcspn(name, ":"));
    g_autoptr(GString) known = g_string_new(PX_BUILTIN_TARGET);

    for (size_t i = 0; i < G_N_ELEMENTS(drivers); i++) {
        if (g_str_equal(drivers[i]->name, kind))
            return drivers[i];
        g_string_append_printf(known, ", %s", drivers[i]->name);
    }
    px_fail_input(error, "there is no target '%s'; there are %s", kind, known->str);
    return NULL;
}

bool
px_target_check(const char *name, GError **error)
{
    return g_str_equal(name, PX_BUILTIN_TARGET) || find_driver(name, error) != NULL;
}

PxTarget *
px_target_open(const char *name, GError **error)
{
    const PxTargetDriver *driver = find_driver(name, error);
    const char *colon = strchr(name, ':');

    return driver != NULL ? driver->open(colon != NULL ? colon + 1 : NULL, error) : NULL;
}

void
px_target_close(PxTarget *target)
{
    if (target == NULL)
        return;
    g_free(target->version);
    target->driver->close(target);
}
