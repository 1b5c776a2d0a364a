#include "base/input.h"

#include "base/error.h"
#include "base/memory.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static bool
read_bytes(const char *path, unsigned limit_mb, GString *bytes, GError **error)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    char block[65536];

    if (file == NULL)
        return px_fail_input(error, "%s: %s", path, g_strerror(errno));
    /* The string doubles as it grows, and GLib aborts if it cannot. */
    limit_mb = (unsigned)MIN((int64_t)limit_mb, (px_memory_limit() / 4 >> 20) + 1);
    for (size_t count;
         bytes->len >> 20 < limit_mb && (count = fread(block, 1, sizeof block, file)) > 0;)
        g_string_append_len(bytes, block, (gssize)count);
    int failure = ferror(file) ? errno : 0;

    if (file != stdin)
        fclose(file);
    if (bytes->len >> 20 >= limit_mb)
        return px_fail_input(error, "%s: the file must be under %u MB", path, limit_mb);
    return failure == 0 || px_fail_input(error, "%s: %s", path, g_strerror(failure));
}

GString *
px_input_read(const char *path, unsigned limit_mb, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);

    if (!read_bytes(path, limit_mb, bytes, error))
        return NULL;
    if (g_str_has_prefix(bytes->str, "\xFF\xFE") || g_str_has_prefix(bytes->str, "\xFE\xFF")) {
        g_autofree char *text =
            g_convert(bytes->str, (gssize)bytes->len, "UTF-8", "UTF-16", NULL, NULL, NULL);

        if (text != NULL)
            g_string_assign(bytes, text);
    }
    return g_steal_pointer(&bytes);
}
