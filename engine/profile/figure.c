#include "profile/figure.h"

#include <glib.h>
#include <inttypes.h>

PxFigureText
px_figure_count(int64_t count)
{
    PxFigureText result = { "?" };
    char digits[24];

    if (!px_known(count))
        return result;
    int length = g_snprintf(digits, sizeof digits, "%" PRId64, count);
    char *next = result.text;

    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits[i];
    }
    return result;
}

/* About three significant digits, whatever the locale. */
static PxFigureText
with_unit(double value, const char *unit)
{
    PxFigureText result;
    const char *format = value < 9.995 ? "%.2f" : value < 99.95 ? "%.1f" : "%.0f";

    g_ascii_formatd(result.text, sizeof result.text, format, value);
    g_strlcat(result.text, unit, sizeof result.text);
    return result;
}

PxFigureText
px_figure_bytes(int64_t bytes)
{
    static const char *const units[] = { " KB", " MB", " GB", " TB", " PB", " EB" };

    if (bytes < 1024) {
        PxFigureText result = px_figure_count(bytes);

        if (px_known(bytes))
            g_strlcat(result.text, " B", sizeof result.text);
        return result;
    }
    double value = (double)bytes / 1024;
    size_t unit = 0;

    for (; value >= 1024; unit++)
        value /= 1024;
    return with_unit(value, units[unit]);
}

PxFigureText
px_figure_time(int64_t nanoseconds)
{
    double seconds = (double)nanoseconds / 1e9;

    if (nanoseconds <= 0)
        return px_known(nanoseconds) ? (PxFigureText){ "0 s" } : (PxFigureText){ "?" };
    if (seconds < 0.9995e-3)
        return with_unit(seconds * 1e6, " us");
    if (seconds < 0.9995)
        return with_unit(seconds * 1e3, " ms");
    if (seconds < 600)
        return with_unit(seconds, " s");
    if (seconds < 7200)
        return with_unit(seconds / 60, " min");
    if (seconds < 72 * 3600)
        return with_unit(seconds / 3600, " h");
    return with_unit(seconds / 86400, " days");
}
