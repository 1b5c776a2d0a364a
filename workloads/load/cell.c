#include "workloads/load/cell.h"

#include "data/calendar.h"

#define LONGEST_NUMBER 160

typedef struct {
    const char *next;
    const char *end;
} Scan;

static inline bool
take(Scan *scan, char character)
{
    bool found = scan->next < scan->end && *scan->next == character;

    scan->next += found;
    return found;
}

static bool
take_text(Scan *scan, const char *text)
{
    size_t length = strlen(text);
    bool found = (size_t)(scan->end - scan->next) >= length &&
                 g_ascii_strncasecmp(scan->next, text, length) == 0;

    scan->next += found ? length : 0;
    return found;
}

static inline bool
at_digit(const Scan *scan)
{
    return scan->next < scan->end && (uint8_t)(*scan->next - '0') <= 9;
}

/* Accountants and ledgers write a negative number as (12) or 12-. */
static bool
take_minus(Scan *scan)
{
    if (take(scan, '-') || take_text(scan, "\u2212"))
        return true;
    if (scan->next == scan->end)
        return false;

    bool negative = scan->end[-1] == '-' || (scan->end[-1] == ')' && take(scan, '('));

    scan->end -= negative;
    return negative;
}

static int
copy_digits(Scan *scan, char **output)
{
    int count = 0;

    for (; at_digit(scan); count++)
        *(*output)++ = *scan->next++;
    return count;
}

/* A plain space parts a telephone number too, so it counts only before a fraction. */
static bool
take_thousands_mark(Scan *scan, char mark)
{
    return take(scan, mark == '.' ? ',' : '.') || take(scan, '\'') || take_text(scan, "\u00A0") ||
           take_text(scan, "\u202F") ||
           (memchr(scan->next, mark, (size_t)(scan->end - scan->next)) != NULL && take(scan, ' '));
}

PxCellFit
px_cell_any_number(PxCell cell, char mark, PxNumber *number)
{
    char plain[LONGEST_NUMBER + 1];
    char *output = plain;
    Scan scan = { cell.text, cell.text + cell.length };

    if (cell.length >= LONGEST_NUMBER || g_ascii_isalpha(*cell.text))
        return PX_CELL_UNFIT;

    bool plus = take(&scan, '+');

    if (!plus && take_minus(&scan))
        *output++ = '-';

    const char *first = output;
    int lead = copy_digits(&scan, &output);

    while (lead >= 1 && lead <= 3 && *first != '0' && take_thousands_mark(&scan, mark)) {
        if (copy_digits(&scan, &output) != 3)
            return PX_CELL_UNFIT;
    }

    bool grouped = output - first > lead;
    bool fraction = take(&scan, mark);
    bool code = (lead > 1 && *first == '0') || (!fraction && (plus || lead > PX_NUMBER_DIGITS));

    if (fraction)
        *output++ = '.';
    if ((fraction ? copy_digits(&scan, &output) : lead) == 0)
        return PX_CELL_UNFIT;
    if (scan.next < scan.end && g_ascii_tolower(*scan.next) != 'e')
        return PX_CELL_UNFIT;
    output = mempcpy(output, scan.next, (size_t)(scan.end - scan.next));
    if (!px_number_parse(plain, (size_t)(output - plain), number, NULL))
        return PX_CELL_UNFIT;
    if (code)
        return PX_CELL_CODE;
    return grouped || fraction ? PX_CELL_CONVENTION : PX_CELL_CERTAIN;
}

/* Returns how many digits there were, up to nine. */
static inline int
take_integer(Scan *scan, int *value)
{
    int count = 0;

    for (*value = 0; count < 9 && at_digit(scan); count++)
        *value = *value * 10 + (*scan->next++ - '0');
    return count;
}

static int
take_month_name(Scan *scan)
{
    size_t length = 0;

    while (scan->next + length < scan->end && g_ascii_isalpha(scan->next[length]))
        length++;
    for (int month = 0; length >= 3 && month < 12; month++) {
        if ((*scan->next | ' ') == (*px_month_names[month] | ' ') &&
            g_ascii_strncasecmp(scan->next, px_month_names[month], length) == 0) {
            scan->next += length;
            return month + 1;
        }
    }
    return 0;
}

/* Two digits follow Oracle's RR rule for this half of the century. */
static int
full_year(int year, int digits)
{
    if (digits == 2)
        return year + (year < 50 ? 2000 : 1900);
    return digits == 4 ? year : 0;
}

static PxCellFit
take_date(Scan *scan, PxDateOrder order, PxDate *date)
{
    int first;
    int last;
    int first_digits = take_integer(scan, &first);

    if (first_digits == 0 || scan->next == scan->end)
        return PX_CELL_UNFIT;

    char separator = *scan->next++;
    int middle_digits = take_integer(scan, &date->month);
    bool named = middle_digits == 0;

    if (named)
        date->month = take_month_name(scan);
    if (!(separator == '-' || separator == '/' || separator == '.' ||
          (named && separator == ' ')) ||
        middle_digits > 2 || !take(scan, separator))
        return PX_CELL_UNFIT;

    int last_digits = take_integer(scan, &last);

    if (first_digits == 4 || (order == PX_DATES_YMD && !named)) {
        *date = (PxDate){ full_year(first, first_digits), date->month, last };
        return last_digits <= 2 ? PX_CELL_CERTAIN : PX_CELL_UNFIT;
    }
    *date = (PxDate){ full_year(last, last_digits), date->month, first };

    /* 1.2.10 is a version. */
    if (first_digits > 2 || (separator == '.' && first_digits + middle_digits + last_digits < 6))
        return PX_CELL_UNFIT;
    if (named)
        return PX_CELL_CERTAIN;
    if (order == PX_DATES_MDY)
        *date = (PxDate){ date->year, date->day, date->month };
    return PX_CELL_CONVENTION;
}

static int64_t
take_microseconds(Scan *scan)
{
    int fraction;
    int digits = take_integer(scan, &fraction);

    return (fraction * px_powers_of_ten[9 - digits] + 500) / 1000;
}

/* Microseconds since midnight, or a negative number. Oracle's timestamps have 13.45.10. */
static int64_t
take_time(Scan *scan)
{
    int hour;
    int minute;
    int second = 0;
    int64_t fraction = 0;

    if (!(take(scan, ' ') || take(scan, 'T')) || take_integer(scan, &hour) == 0 ||
        !(take(scan, ':') || take(scan, '.')) || take_integer(scan, &minute) != 2)
        return -1;
    if ((take(scan, ':') || take(scan, '.')) && take_integer(scan, &second) != 2)
        return -1;
    if (take(scan, '.') || take(scan, ','))
        fraction = take_microseconds(scan);
    if (scan->next < scan->end && !take(scan, 'Z')) {
        take(scan, ' ');

        bool afternoon = take_text(scan, "PM");

        if ((!afternoon && !take_text(scan, "AM")) || hour > 12)
            return -1;
        hour = hour % 12 + (afternoon ? 12 : 0);
    }
    if (scan->next < scan->end || hour > 23 || minute > 59 || second > 59)
        return -1;
    return hour * PX_HOUR + minute * PX_MINUTE + second * PX_SECOND + fraction;
}

PxCellFit
px_cell_moment(PxCell cell, PxDateOrder order, const PxDateFormat *model, int64_t *moment)
{
    /* A model without a year or a century takes them from a moment in this half of the century. */
    const int64_t now = px_date_to_day((PxDate){ 2000, 1, 1 }) * PX_DAY;
    Scan scan = { cell.text, cell.text + cell.length };
    PxDate date = { 0, 0, 0 };

    if (order == PX_DATES_MODEL &&
        px_date_format_read(model, cell.text, cell.length, now, moment, NULL))
        return PX_CELL_CERTAIN;

    PxCellFit fit = take_date(&scan, order, &date);

    if (fit == PX_CELL_UNFIT || (fit == PX_CELL_CONVENTION && order == PX_DATES_MODEL) ||
        date.year < 1 || date.month < 1 || date.month > 12 || date.day < 1 ||
        (date.day > 28 && date.day > px_month_length(date)))
        return PX_CELL_UNFIT;

    int64_t time = scan.next < scan.end ? take_time(&scan) : 0;

    *moment = px_date_to_day(date) * PX_DAY + time;
    return time >= 0 && *moment <= PX_LAST_MOMENT ? fit : PX_CELL_UNFIT;
}
