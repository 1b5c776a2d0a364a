#include "data/calendar.h"

int32_t
px_date_to_day(PxDate date)
{
    /* Four hundred years on, so that no division sees a negative year. */
    int year = date.year - (date.month <= 2) + 400;
    int month = (date.month + 9) % 12;
    int julian = year * 1461 / 4 - 146100 + (153 * month + 2) / 5 + date.day - 1 - PX_EPOCH_DAYS;
    int gregorian = julian - (year / 100 - year / 400 - 5);

    return gregorian >= PX_FIRST_GREGORIAN_DAY ? gregorian : julian;
}

int
px_month_length(PxDate date)
{
    PxDate next = { .year = date.year + date.month / 12, .month = date.month % 12 + 1, .day = 1 };

    return px_day_to_date(px_date_to_day(next) - 1).day;
}

int
px_day_of_week(int32_t day)
{
    return (day % 7 + 11) % 7;
}

int32_t
px_iso_year_start(int32_t day)
{
    int32_t thursday = day - (px_day_of_week(day) + 6) % 7 + 3;
    int32_t fourth = px_date_to_day((PxDate){ px_day_to_date(thursday).year, 1, 4 });

    return fourth - (px_day_of_week(fourth) + 6) % 7;
}

bool
px_moment_check(int64_t moment, GError **error)
{
    if (moment >= PX_FIRST_MOMENT && moment <= PX_LAST_MOMENT)
        return true;
    return px_fail(error, 1841, "(full) year must be between 1 and 9999");
}

int64_t
px_moment_now(void)
{
    int64_t now = g_get_real_time();
    time_t seconds = now / PX_SECOND;
    struct tm local;

    localtime_r(&seconds, &local);
    return now + local.tm_gmtoff * PX_SECOND;
}
